"""Whether a cell can be expected to fit its time and the memory, from the cells before it."""

from everything.cells import FEATURES

SESSION_ALLOWANCES = 4  # Every other cell of a model waits on the command that trains it.


def allowance_of(cell, allowance):
    return allowance * (SESSION_ALLOWANCES if cell.makes_session else 1)


def reason_to_skip(cell, results, allowance, memory):
    """A result that says why, or None. A cell with no smaller one to go by is always tried."""
    training = results.get(cell.but(feature="train", interface="command"))
    if FEATURES[cell.feature].needs_session and training and training["state"] != "done":
        return _skipped(training.get("why", "no model"), "its model was not trained")
    if not (smaller := results.smaller(cell)):
        return None
    if not results.done(smaller):
        return _skipped(results[smaller].get("why", "not tried"), "the smaller size was not timed")
    if (seconds := _seconds(cell, smaller, results)) > allowance_of(cell, allowance):
        return _skipped("time", f"about {seconds:.0f} s")
    if (peak := _along_its_line(cell, smaller, results, "peak")) > memory:
        return _skipped("memory", f"about {peak / 1e9:.0f} GB")
    return None


def _seconds(cell, smaller, results):
    """A small cell is mostly start-up, so only the warm Python call's time is taken to grow."""
    if (
        cell.grows
        and (as_command := results.done(cell.but(interface="command")))
        and cell.interface != "command"
    ):
        return as_command["seconds"]
    if (
        cell.grows
        and not results.smaller(smaller)
        and (call := results.done(smaller.but(interface="python")))
    ):
        return results[smaller]["seconds"] + call["seconds"] * (cell.rows / smaller.rows - 1)
    return _along_its_line(cell, smaller, results, "seconds")


def _along_its_line(cell, smaller, results, figure):
    last, smallest = results[smaller][figure], results.smaller(smaller)
    if not results.done(smallest):
        return last
    slope = max(last - results[smallest][figure], 0) / (smaller.rows - smallest.rows)
    return last + slope * (cell.rows - smaller.rows)


def _skipped(why, detail):
    return {"state": "skipped", "why": why, "detail": detail}
