"""What only a process of its own can show: its imports, a terminal, and signals."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from textclf.sessions import SessionStore, read_result
from topics import write_rows

PROGRAM = str(Path(sys.executable).with_name("textclf-tui"))
EXAMPLE = Path(__file__).parents[3] / "sessions" / "example"


@pytest.mark.parametrize(
    ("arguments", "forbidden"),
    [
        (["--help"], {"numpy", "pyarrow", "textual"}),
        (["sessions"], {"numpy", "pyarrow", "textual"}),
        (["replay", EXAMPLE], {"torch", "numba"}),
        (["evaluate", EXAMPLE], {"torch", "numba"}),
        (["inspect", "sample"], {"torch", "datasets", "pandas"}),
        (["predict", EXAMPLE, "hello"], {"sklearn", "textual", "transformers", "torch._dynamo"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, forbidden):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", PROGRAM, *arguments], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & forbidden


def test_a_terminal_gets_a_bar_and_ctrl_c_saves_the_run(topics_csv):
    screen, terminal = pty.openpty()
    arguments = [
        "train",
        topics_csv,
        "--model",
        "cnn",
        "--epochs",
        "100000",
        "--set",
        "patience=0",
        "--set",
        "threads=1",
    ]
    with subprocess.Popen(
        [PROGRAM, *arguments], stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as run:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 4096)
        run.send_signal(signal.SIGINT)
        while b"Best epoch" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert run.returncode == 130
    assert "━" in shown.decode(errors="ignore")
    result = read_result(SessionStore().open("latest"))
    assert (result.state, result.test.rows) == ("stopped", 24)


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [PROGRAM, "inspect", "sample", "--rows"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert b"Error" not in run.stderr.read()


@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("arguments", ["inspect sample --rows", "settings --model cnn"])
def test_output_that_does_not_all_fit_is_a_failure(tmp_path, arguments, unbuffered):
    run = subprocess.run(
        ["sh", "-c", f'ulimit -f 1; "$0" {arguments} > "$1"', PROGRAM, tmp_path / "out"],
        capture_output=True,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
    )
    assert (run.returncode, run.stderr) == (1, b"Error: File too large.\n")


def test_json_is_utf_8_in_any_locale(tmp_path):
    data = write_rows(tmp_path / "data.csv", [("un café très bon 好", "été"), ("a plain one", "b")] * 2)
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = subprocess.run([PROGRAM, "inspect", data, "--rows"], capture_output=True, env=environment)
    assert json.loads(run.stdout.splitlines()[0]) == {"text": "un café très bon 好", "label": "été"}
