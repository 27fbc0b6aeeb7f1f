"""The results as Markdown."""

from everything import gaps
from everything.cells import FEATURES, MODELS, WITHOUT_DATA, WORDS, Cell
from everything.gaps import shown

COLUMNS = ("app", "command", "python")
PARTS = {
    "read": {"first": "read: the first rows"},
    "search": {"again": "search: a pattern"},
    "browse": {"again": "browse: one page"},
    "predict-one": {"again": "predict-one: the next text"},
}
LISTS = {
    "Growing faster than the rows": gaps.faster_than_the_rows,
    "Growing with the rows, though the result does not": gaps.growing_for_a_fixed_job,
    "Much slower than Python": gaps.slower_than_python,
    f"The app stalls for over {gaps.LONGEST_STALL} s": gaps.stalls,
}
LEGEND = """Each entry is app / command / Python in seconds, and then the largest of their peaks in GB. – means that there is
no such interface, and · that it was not run. *time* and *memory* mark what was skipped for want of them."""


def progress_line(cell, result):
    if result["state"] != "done":
        return f"{cell}: {result['state']}, {result['detail'].splitlines()[-1]}"
    extras = [
        f"{name} {shown(name, result[name])}"
        for name in ("cpu", "peak", "stall", "first", "again")
        if name in result
    ]
    return f"{cell}: {', '.join([shown('seconds', result['seconds']), *extras])}"


def print_report(results):
    print(LEGEND)
    for model in ("", *MODELS):
        _print_model(results, model)
    limits = [
        (name, shown("seconds", seconds), f"{most} s", "pass" if seconds < most else "**miss**")
        for name, seconds, most in gaps.limits(results)
    ]
    _print_table(["Start-up", "Time", "Limit", ""], limits)
    for title, find in LISTS.items():
        lines = [f"- {line}" for _, line in sorted(find(results), reverse=True)]
        print(f"\n### {title}\n", *lines or ["None."], sep="\n")
    failed = [(cell, result) for cell, result in results.items() if result["state"] == "failed"]
    if failed:
        print(
            "\n### Failed\n",
            *(f"- {cell}: {result['detail'].splitlines()[-1]}" for cell, result in failed),
            sep="\n",
        )


def _print_model(results, model):
    own = [cell for cell in results if cell.model == model and cell.feature not in WITHOUT_DATA]
    tried = {(cell.length, cell.rows) for cell in own if results[cell]["state"] != "skipped"}
    columns = sorted(tried, key=lambda column: (list(WORDS).index(column[0]), column[1]))
    rows = []
    for name in FEATURES:
        for figure, title in {"seconds": name, **PARTS.get(name, {})}.items():
            if any(cell.feature == name for cell in own):
                cells = (Cell(name, "", model, *column) for column in columns)
                rows.append([title, *(_entry(results, cell, figure, figure == "seconds") for cell in cells)])
    _print_table(
        [f"`{model}`" if model else "Any model", *(f"{rows:,} {length}" for length, rows in columns)], rows
    )
    if skipped := sorted({(cell.length, cell.rows) for cell in own} - tried):
        print(f"\nAll skipped: {', '.join(f'{rows:,} {length}' for length, rows in skipped)}.")


def _entry(results, cell, figure, with_peak):
    cells = [cell.but(interface=interface) for interface in COLUMNS]
    peaks = [results[each]["peak"] for each in cells if results.done(each)]
    times = " / ".join(_time(results, each, figure) for each in cells)
    return f"{times} ({max(peaks) / 1e9:.1f})" if peaks and with_peak else times


def _time(results, cell, figure):
    if cell.interface not in FEATURES[cell.feature].interfaces:
        return "–"
    if not (result := results.get(cell)):
        return "·"
    if result["state"] == "done":
        return shown("seconds", result[figure]).removesuffix(" s") if figure in result else "–"
    return "**failed**" if result["state"] == "failed" else f"*{result['why']}*"


def _print_table(heading, rows):
    if rows:
        print()
        for row in (heading, ["---"] * len(heading), *rows):
            print(f"| {' | '.join(row)} |")
