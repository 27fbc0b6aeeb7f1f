"""Each feature in the app, by its keys and by what is painted. Each gives back its screen's figures."""

import os
import time

from everything.job import require
from everything.screen import Screen, paste

from textclf.exporting.formats import FORMATS
from textclf.settings import MODELS
from tui.app.terminal import DOWN, ENTER, HOME

END, PAGE_DOWN, CTRL_L, CTRL_O = "\x1b[F", "\x1b[6~", "\x0c", "\x0f"
ANSWER = r"▸ [a-z]+ "


def start_up(job):
    with Screen(job, watched=False) as screen, screen.timed(from_launch=True):
        screen.wait_for("Quit")
    return screen.figures


def read(job):
    with Screen(job, job.data) as screen, screen.timed(from_launch=True):
        first_rows = screen.wait_for("Row 1 · ") - screen.started
        _wait_for_rows(job, screen)
    return screen.figures | {"first": first_rows}


def browse(job):
    with Screen(job, job.data) as screen:
        _wait_for_rows(job, screen)
        with screen.timed(again=True):
            screen.press(PAGE_DOWN, until=r"Row \d\d · ")
        with screen.timed():
            screen.press(END, until=f"Row {job.cell.rows:,} ")
            screen.press("b", until="Sort by")
            screen.press(f"text{ENTER}", until="Text ?▲")
    return screen.figures


def search(job):
    with Screen(job, job.data) as screen:
        _wait_for_rows(job, screen)
        screen.press("/", until="Regex")
        with screen.timed():
            screen.press(
                paste(job.facts["searched"]), until=f"{job.facts['matches']:,} of {job.cell.rows:,} rows"
            )
    return screen.figures


def audit(job):
    with Screen(job, job.data) as screen:
        _wait_for_rows(job, screen)
        with screen.timed():
            since = len(screen.chunks)
            screen.press("6", until="given label wrong|No label looks wrong")
            screen.wait_for(r"Near-duplicates \d", since)
    return screen.figures


def tokenise(job):
    """The Data pane tokenises a sample anew for each model, and says where its texts would be cut."""
    linear = job.cell.model in ("ngram", "hybrid")
    with Screen(job, job.data) as screen:
        _wait_for_rows(job, screen)
        if linear:
            _choose_model(screen, "cnn")
            screen.press("1", until="cut at")
        with screen.timed():
            _choose_model(screen, job.cell.model)
            screen.press("1", until="never cut" if linear else "cut at")
    return screen.figures


def train(job):
    """The form's default encoder on a CPU is the one that the other interfaces name."""
    with Screen(job, job.data) as screen:
        _wait_for_rows(job, screen)
        _choose_model(screen, job.cell.model)
        if epochs := job.settings.get("epochs"):
            screen.press(DOWN * 2, until="Most passes")
            screen.press(ENTER, until="OK")
            screen.press(f"{epochs}{ENTER}", until=rf"{epochs} \*")
        with screen.timed():
            screen.press("t", until="✓ finished")
    [session] = job.store.glob(f"*-{job.cell.model}-1")
    log = (session / "events.jsonl").read_text()
    require('"tested"' in log and job.settings.get("encoder", "") in log, "train and test that model")
    return screen.figures


def predict_one(job):
    first, second = job.facts["prompts"]
    with _with_session(job) as screen:
        with screen.timed():
            screen.press("4", until="Prompt")
            screen.press(paste(first), until=ANSWER)
        screen.press(CTRL_L, until="Type")
        time.sleep(0.5)  # Or a late paint of the first answer would pass for the second.
        with screen.timed(again=True):
            screen.press(paste(second), until=ANSWER)
    return screen.figures


def evaluate(job):
    """The app scores no other data: this is the saved scores, and then the mistakes."""
    with _with_session(job) as screen, screen.timed():
        screen.press("3", until="95%: ")
        screen.press("m", until=r"1(–\d+)? of \d|no such rows")
    return screen.figures


def explain(job):
    with _with_session(job) as screen:
        screen.press("4", until="Prompt")
        screen.press(paste("A first text"), until=ANSWER)
        screen.press(CTRL_L, until="Type")
        with screen.timed():
            screen.press(paste(job.facts["prompts"][0]), until=r"toward [a-z]+ against")
            screen.press(CTRL_O * 2, until=r"▌ ?0\.\d\d +[a-z]+ ")
    return screen.figures


def compare(job):
    job.list_in_store(job.baseline)
    job.list_in_store(job.session)
    with Screen(job) as screen:
        screen.wait_for("Quit")
        screen.press("5", until="Sessions · 2")
        with screen.timed():
            screen.press("v", until=r"Scores · [\d,]+ test rows")
    return screen.figures


def replay(job):
    job.list_in_store(job.session)
    with Screen(job) as screen:
        screen.wait_for("Quit")
        screen.press("5", until="Sessions · 1")
        with screen.timed():
            screen.press("r", until="End replay")
        screen.press(">" * 20 + "." * 20, until="Test accuracy")
    return screen.figures


def export(job):
    job.exports.mkdir()
    os.chdir(job.exports)
    with _with_session(job) as screen:
        screen.press("E", until="Save as")
        if steps := list(FORMATS).index(job.format):
            screen.press(DOWN * steps, until=f"▌{job.format}")
        with screen.timed():
            screen.press(ENTER, until="✓ Wrote")
    job.require_export()
    return screen.figures


export_html = export_onnx = export


def _wait_for_rows(job, screen):
    """Until all are read, and the first has its split."""
    screen.wait_for(f"· {job.cell.rows:,} rows")
    screen.wait_for(r"Row 1 · [a-z]+ · (train|validation|test)")


def _choose_model(screen, model):
    screen.press("2", until="Next run")
    screen.press(ENTER, until="Choose")
    screen.press(HOME + DOWN * list(MODELS).index(model) + ENTER, until=f"{model} ▾")


def _with_session(job):
    screen = Screen(job, "attach", job.session)
    screen.wait_for("Test accuracy")
    return screen
