"""Child processes that run one of our modules."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any


def start_python(module: str, arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Neither Ctrl-C nor a hang-up reaches it, and it imports nothing from the current folder."""
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, start_new_session=True, **quiet | options)
