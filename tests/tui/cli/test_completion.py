import os
import re
import shutil
from pathlib import Path

import pytest

from tui.app.terminal import COMMAND, Terminal

SHELLS = {
    "bash": ("--norc", 'eval "$(textclf-tui completion bash)"'),
    "zsh": ("-f", 'bindkey -e; autoload -U compinit; compinit -uD; eval "$(textclf-tui completion zsh)"'),
    "fish": ("--no-config", "textclf-tui completion fish | source"),
}
COMPLETED = {
    "train --model=hy\t": "<train><--model=hybrid>",
    "train --set learn\t0.1": "<train><--set><learning_rate=0.1>",
    "train --config=two\t": "<train><--config=two words.csv>",
    "data.csv --enco\t": "<data.csv><--encoding>",
    "--sessions runs replay lat\t": "<--sessions><runs><replay><latest>",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(shell, tmp_path, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    monkeypatch.chdir(tmp_path)
    Path("two words.csv").touch()
    option, setup = SHELLS[shell]
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"HOME": str(tmp_path), "PATH": path, "TERM": "dumb"}
    with Terminal(option, command=(shell,), environment=environment, size=(200, 40)) as terminal:
        terminal.press(f"{setup}; printf '<%s>' ready\r", until="<ready>")
        for typed, words in COMPLETED.items():
            terminal.press(f"textclf-tui {typed}\x01printf '<%s>' \r", until=re.escape(words))
