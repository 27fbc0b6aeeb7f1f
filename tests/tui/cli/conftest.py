import io
import json
import re
import sys
from dataclasses import dataclass

import pytest

import textclf
from textclf_tui.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        [value] = self.lines
        return value


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs the real entry point in this process, which spares each test the imports."""

    def run(*arguments, stdin=b"", columns=None):
        """With `columns`, standard output is a terminal of that width."""
        monkeypatch.setenv("COLUMNS", str(columns or 80))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: bool(columns))
        monkeypatch.setattr(sys, "argv", ["textclf-tui", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return Outcome(ending.value.code, re.sub(r"\x1b\[\d+m", "", out) if columns else out, err)

    return run


@pytest.fixture(scope="session")
def trained(topics_csv, tmp_path_factory):
    return textclf.train(
        topics_csv, model="cnn", epochs=4, threads=1, sessions=tmp_path_factory.mktemp("runs")
    ).session
