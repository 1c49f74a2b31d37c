import importlib.util

import pytest


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test has its own registry and working folder."""
    monkeypatch.setenv("UNDERSTUDY_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


def pytest_configure(config):
    if importlib.util.find_spec("understudy"):
        config.addinivalue_line("filterwarnings", "error::understudy.RunWarning")
