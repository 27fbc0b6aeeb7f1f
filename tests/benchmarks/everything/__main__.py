"""Time every feature through the app, the command and Python, for each model, length and size.

    python tests/benchmarks/everything
    python tests/benchmarks/everything --features audit --interfaces command --sizes 100000 --lengths short

Progress goes to standard error, and the tables to standard output. Results are added to a file as they come,
and the tables show the newest result in it for every cell. The exit status is 1 if a chosen cell has failed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import psutil
from everything.allowing import allowance_of, reason_to_skip
from everything.cells import ENCODERS, FEATURES, INTERFACES, MODELS, WORDS, Cell, plan
from everything.report import print_report, progress_line
from everything.results import Results
from everything.running import Bench
from measuring import ENCODER, PROGRAM, measure

LEAST_PATIENCE = 300  # Seconds. A cell has failed once it has taken this long, and three allowances.


def parse():
    parser = argparse.ArgumentParser(
        "everything", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    usual = [name for name, feature in FEATURES.items() if feature.by_default]
    for name, choices, default in (
        ("features", FEATURES, usual),
        ("interfaces", INTERFACES, INTERFACES),
        ("models", MODELS, MODELS),
        ("lengths", WORDS, list(WORDS)),
    ):
        parser.add_argument(
            f"--{name}", nargs="+", choices=choices, default=default, metavar="NAME", help=", ".join(choices)
        )
    add = parser.add_argument
    add(
        "--sizes", nargs="+", type=int, metavar="ROWS", help="1000 100000 1000000, and 10000 for the encoders"
    )
    add(
        "--allowance",
        type=float,
        default=25,
        metavar="SECONDS",
        help="for a cell; 3 times that with no model, and 8 times for `train` as a command",
    )
    add("--minutes", type=float, default=30, help="after which no cell is begun; --continue goes on")
    add("--memory", type=float, default=min(20, psutil.virtual_memory().available / 1.1e9), metavar="GB")
    add(
        "--scratch",
        type=Path,
        default=Path(tempfile.gettempdir(), "textclf-everything"),
        help="keeps texts and sessions",
    )
    add("--results", type=Path, help="by default, results.jsonl in the scratch folder")
    add("--continue", dest="continuing", action="store_true", help="leave out the cells that are done")
    add("--print", action="store_true", help="time nothing, and print the results")
    add("--cpu", action="store_true", help="report CPU seconds, for a busy machine")
    return parser.parse_args()


def time_cells(cells, results, options):
    memory, deadline = options.memory * 1e9, time.monotonic() + options.minutes * 60
    bench = Bench(options.scratch.resolve(), memory)
    if any(cell.model in ENCODERS for cell in cells):
        measure([PROGRAM, "fetch", ENCODER], sys.stderr)
    bench.result_of(
        Cell("train", "python", "ngram"), LEAST_PATIENCE
    )  # Or the app would compile beside a cell.
    for number, cell in enumerate(cells, 1):
        if time.monotonic() > deadline:
            print(f"Out of time, with {len(cells) - number + 1} cells left for --continue.", file=sys.stderr)
            break
        patience = max(LEAST_PATIENCE, 3 * allowance_of(cell, options.allowance))
        result = reason_to_skip(cell, results, options.allowance, memory) or bench.result_of(cell, patience)
        results.add(cell, result)
        print(f"{number}/{len(cells)} {progress_line(cell, result)}", file=sys.stderr, flush=True)


def main():
    options = parse()
    results = Results(options.results or options.scratch / "results.jsonl")
    cells = plan(options.features, options.interfaces, options.models, options.lengths, options.sizes)
    if not options.print:
        time_cells(
            [cell for cell in cells if not (options.continuing and results.done(cell))], results, options
        )
    if options.cpu:
        results.update(
            {cell: each | {"seconds": each["cpu"]} for cell, each in results.items() if "cpu" in each}
        )
    print_report(results)
    return any(results[cell]["state"] == "failed" for cell in cells if cell in results)


if __name__ == "__main__":
    sys.exit(main())
