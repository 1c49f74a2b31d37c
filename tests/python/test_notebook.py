"""A job that is defined in a cell, under a real Jupyter kernel."""

import nbformat
from nbclient import NotebookClient

CELLS = [
    """
import os, signal, time
import numpy as np
import understudy as us

def gradient(weights):
    return weights - np.random.random(len(weights))

class Descent(us.Actor):
    def __init__(self, rate, kills):
        self.rate, self.kills = rate, kills
    def load(self):
        self.weights = np.zeros(1000)
    def superstep(self, step):
        if self.kills and (self.worker, step.number) == (1, 30) and not os.path.exists("killed"):
            open("killed", "w").close()
            time.sleep(1.5)  # A call shows its progress only after a second.
            os.kill(os.getpid(), signal.SIGKILL)
        self.weights -= self.rate * step.all_reduce(gradient(self.weights))
        if step.number == 60:
            step.halt()
    def finish(self):
        return self.weights
""",
    "result = us.run(Descent(0.1, True), workers=3, checkpoint_every=7)\nresult",
    """
calm = us.run(Descent(0.1, False), workers=3)
print(np.array_equal(calm.values, result.values), result.report["recoveries"][0]["workers"])
""",
    """
class Broken(us.Actor):
    def superstep(self, step):
        raise us.FatalError("a line of this cell")

us.run(Broken(), workers=1)
""",
]


def test_a_job_from_a_cell_survives_a_kill_and_displays_its_timeline(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=300, kernel_name="python3", allow_errors=True).execute()
    _, struck, compared, broken = (cell.outputs for cell in notebook.cells)
    shown = {output.output_type: output for output in struck}
    assert "descent: succeeded after 61 supersteps" in shown["display_data"].data["text/plain"]
    assert "recovered worker 1" in shown["stream"].text
    assert "Timeline" in shown["execute_result"].data["text/html"]
    assert [o.text for o in compared if o.output_type == "stream"] == ["True [1]\n"]
    assert 'raise us.FatalError("a line of this cell")' in broken[-1].evalue
