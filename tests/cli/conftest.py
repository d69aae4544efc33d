import shutil
from pathlib import Path

import pytest

from graphssl.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    shutil.copytree(Path(__file__).parents[2] / "examples/data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        found = main(line.split())
        out, err = capsys.readouterr()
        assert found == status, err
        return out, err

    return run
