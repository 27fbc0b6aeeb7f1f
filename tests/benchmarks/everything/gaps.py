"""What the results say: the start-up limits, and the cells that cost more than their job should."""

from everything.cells import FEATURES, SMALLEST, Cell

LIMITS = {
    "`--help`": (Cell("start-up", "command"), 0.5),
    "`sessions`, listing 100": (Cell("sessions", "command"), 0.5),
    "The app's first paint": (Cell("start-up", "app"), 1),
    "`predict`, one text, the slowest `ngram` session": (Cell("predict-one", "command", "ngram"), 1.5),
}
# A difference must pass both a ratio and a floor, or it may be noise.
GROWTH_RATIO, INTERFACE_RATIO, FLAT_RATIO = 1.25, 1.5, 2
LEAST = {"seconds": 0.5, "peak": 100e6}
LONGEST_STALL = 0.25


def shown(figure, value):
    if figure == "peak":
        return f"{value / 1e6:,.0f} MB"
    return f"{value:.{3 if value < 0.1 else 2 if value < 1 else 1 if value < 100 else 0}f} s"


def limits(results):
    """Each limit's name, its slowest time and its seconds allowed."""
    for name, (limited, most) in LIMITS.items():
        alike = [cell for cell in results if cell.but(length="short", rows=SMALLEST) == limited]
        if times := [results[cell]["seconds"] for cell in alike if results.done(cell)]:
            yield name, max(times), most


def faster_than_the_rows(results):
    for cell, smaller, figure, before, after in _steps(results):
        expected = before * cell.rows / smaller.rows
        if after > max(expected * GROWTH_RATIO, expected + LEAST[figure]):
            yield after / expected, _step(cell, smaller, figure, before, after)


def growing_for_a_fixed_job(results):
    for cell, smaller, figure, before, after in _steps(results):
        fixed = not FEATURES[cell.feature].grows
        if fixed and after > max(before * FLAT_RATIO, before + LEAST[figure]):
            yield after / before, _step(cell, smaller, figure, before, after)


def slower_than_python(results):
    for cell in filter(results.done, results):
        call = results.done(cell.but(interface="python"))
        if not call or cell.interface in ("python", *FEATURES[cell.feature].unlike):
            continue
        seconds, loading = results[cell]["seconds"], _loading(cell, results)
        expected = call["seconds"] + loading
        if seconds > max(expected * INTERFACE_RATIO, expected + LEAST["seconds"]):
            times = (shown("seconds", value) for value in (seconds, call["seconds"], loading))
            yield seconds - expected, "{}: {}, against {} and {} of loading".format(cell, *times)


def stalls(results):
    for cell, result in results.items():
        if result.get("stall", 0) > LONGEST_STALL:
            yield result["stall"], f"{cell}: {shown('seconds', result['stall'])}"


def _loading(cell, results):
    """What a Python cell leaves out: the libraries of its model, or else of the package."""
    if cell.feature == "predict-one":
        return 0
    uses_model = cell.model and cell.feature not in ("compare", "replay")
    cold = Cell("predict-one", "python", cell.model) if uses_model else Cell("start-up", "python")
    return results[cold]["seconds"] if results.done(cold) else 0


def _steps(results):
    for cell in filter(results.done, results):
        if results.done(smaller := results.smaller(cell)):
            for figure in LEAST:
                yield cell, smaller, figure, results[smaller][figure], results[cell][figure]


def _step(cell, smaller, figure, before, after):
    return f"{cell}: {shown(figure, after)}, from {shown(figure, before)} at {smaller.rows:,} rows"
