"""Whether a cell can be expected to fit its time and the memory, from the cells before it."""

from everything.cells import FEATURES

SESSION_ALLOWANCES = 8  # Every other cell of a model waits on the command that trains it.
DATA_ALLOWANCES = 3  # Cells with no model are few, and their fixed costs make estimates far too high.


def allowance_of(cell, allowance):
    return allowance * (SESSION_ALLOWANCES if cell.makes_session else 1 if cell.model else DATA_ALLOWANCES)


def reason_to_skip(cell, results, allowance, memory):
    """A result that says why, or None. A cell with no smaller one to go by is always tried."""
    training = results.get(cell.but(feature="train", interface="command"))
    if FEATURES[cell.feature].needs_session and training and training["state"] != "done":
        return _skipped(training.get("why", "no model"), "its model was not trained")
    as_command = results.get(cell.but(interface="command")) if cell.interface != "command" else None
    if cell.grows and as_command and as_command.get("seconds", 0) > allowance_of(cell, allowance):
        return _skipped("time", f"the command took {as_command['seconds']:.0f} s")
    if not (smaller := results.smaller(cell)):
        return None
    if not results.done(smaller):
        return _skipped(results[smaller].get("why", "not tried"), "the smaller size was not timed")
    seconds = (as_command or {}).get("seconds") if cell.grows else None
    if (seconds := seconds or _seconds(cell, smaller, results)) > allowance_of(cell, allowance):
        return _skipped("time", f"about {seconds:.0f} s")
    if (peak := _along_its_line(cell, smaller, results, "peak")) > memory:
        return _skipped("memory", f"about {peak / 1e9:.0f} GB")
    return None


def _seconds(cell, smaller, results):
    """A small cell is mostly start-up. With one size to go by, a warm Python call says how much of it grows."""
    if not cell.grows or results.done(results.smaller(smaller)):
        return _along_its_line(cell, smaller, results, "seconds")
    call = results.done(smaller.but(interface="python")) or results[smaller]
    return results[smaller]["seconds"] + call["seconds"] * (cell.rows / smaller.rows - 1)


def _along_its_line(cell, smaller, results, figure):
    last, smallest = results[smaller][figure], results.smaller(smaller)
    if not results.done(smallest):
        return last
    slope = max(last - results[smallest][figure], 0) / (smaller.rows - smallest.rows)
    return last + slope * (cell.rows - smaller.rows)


def _skipped(why, detail):
    return {"state": "skipped", "why": why, "detail": detail}
