"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import gc
import io
import os
import signal
import sys

INTERRUPTED = 130


def main() -> None:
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
    gc.freeze()  # Or the interpreter walks every object of torch or numba on its way out.
    sys.exit(status)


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
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        complain(str(TextclfError.wrap(error)))
        return 1
    return int(status or 0)
