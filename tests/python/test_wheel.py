"""Builds a wheel from a git URL, and uses it outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import SOURCES

USE = """
import ssl, sqlite3, networkx as nx, pandas as pd, understudy as us

class Sum(us.Actor):
    def superstep(self, step):
        self.total = step.all_reduce(self.worker)
        step.halt()

    def finish(self):
        return self.total

assert "/venv/" in us.__file__
assert us.run(Sum(), workers=3, fault="kill:1@0").values == [3, 3, 3]
assert nx.core_number(nx.complete_graph(3), backend="understudy") == {0: 2, 1: 2, 2: 2}
pd.DataFrame({"u": [1], "v": [2]}).to_parquet("edges.parquet")
"""


def run(*words, **options):
    ended = subprocess.run(words, capture_output=True, text=True, **options)
    assert ended.returncode == 0, ended.stdout[-3000:] + ended.stderr[-3000:]
    return ended.stdout


def test_a_wheel_carries_its_libraries_its_types_and_the_command(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    shutil.copytree(
        SOURCES, "source", ignore=lambda at, _: [".git", "build"] * (at == str(SOURCES))
    )
    git = "git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@localhost"
    for words in ["init"], ["add", "."], ["commit", "-m", "Test"]:
        run(*git, *words)
    offline = "--no-deps", "--no-index"
    url = f"git+file://{tmp_path}/source"
    run(sys.executable, "-m", "pip", "wheel", *offline, "--no-build-isolation", url)
    shutil.rmtree("source")

    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    (packages,) = Path("venv/lib").glob("python*/site-packages")
    (packages / "dependencies.pth").write_text(
        "\n".join(p for p in sys.path if "site-packages" in p)
    )
    run("venv/bin/python", "-m", "pip", "install", *offline, *Path().glob("understudy_bsp-*.whl"))
    run("venv/bin/python", "-c", USE)
    assert run("venv/bin/understudy", "run", "wcc", "edges.parquet") == "1\t1\n2\t1\n"

    package = packages / "understudy"
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    for binary in package / "bin/understudy", *package.glob("_native*.so"):
        outside = {
            n
            for n, at in re.findall(r"(\S+)\.so\S* => (\S+)", run("ldd", binary))
            if "venv/" not in at
        }
        assert outside <= {"libc", "libm", "libdl", "libgcc_s", "libstdc++", "libpthread", "librt"}
