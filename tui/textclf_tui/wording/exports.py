"""What the command and the dialog say of a finished export."""

import shlex
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textclf.exporting import Exported

_NEXT_COMMANDS = {
    "bundle": 'textclf-tui predict {} "A text"',
    "onnx": 'python {}/predict.py "A text"',
    "toml": "textclf-tui train --config {}",
}


def summary(exported: "Exported") -> list[str]:
    from rich.filesize import decimal

    lines = [f"Wrote {exported.output} ({exported.format}, {decimal(exported.bytes)})"]
    if check := exported.check:
        lines.append(
            f"It answers as the session does on {check.saved_rows:,} saved rows and {check.awkward_texts} "
            f"awkward texts. The largest difference in a probability is {check.largest_difference:.2g}."
        )
    if command := _NEXT_COMMANDS.get(exported.format):
        lines.append(f"Try: {command.format(shlex.quote(exported.output))}")
    return lines
