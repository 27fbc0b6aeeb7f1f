"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import gc
import io
import os
import signal
import sys

INTERRUPTED = 130


def main() -> None:
    _buffer_output()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Nothing here gives NumPy's BLAS enough work to pay for starting its threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(
        signal.SIGTERM, lambda number, _: sys.exit(128 + number)
    )  # So that scratch files are removed.
    try:
        status = _run()
    except KeyboardInterrupt:
        status = INTERRUPTED
    _drop_unwritable_output()
    gc.freeze()  # Or the interpreter walks every object of torch or numba on its way out.
    sys.exit(status)


def _buffer_output() -> None:
    """PYTHONUNBUFFERED gives a raw stream, which may take part of a write. A buffer takes all, or fails."""
    given = sys.stdout
    if isinstance(getattr(given, "buffer", None), io.RawIOBase):
        sys.stdout = open(given.fileno(), "w", buffering=1, encoding=given.encoding, closefd=False)  # noqa: SIM115


def _drop_unwritable_output() -> None:
    """After a failure. Or the interpreter would try again on its way out, and report it a second time."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run() -> int:
    """Every failure becomes one line and an exit status."""
    import click

    from textclf import TextclfError
    from textclf_tui.cli.console import complain
    from textclf_tui.cli.group import commands

    try:
        status = commands.main(prog_name="textclf-tui", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        complain(error.format_message())
        return error.exit_code
    except click.Abort:
        return INTERRUPTED
    except BrokenPipeError:
        return 1
    except Exception as error:
        complain(str(TextclfError.wrap(error)))
        return 1
    return int(status or 0)
