import math
import shutil

import pytest

import textclf
from textclf.sessions import Timeline
from textclf.sessions.events import Progress, Resumed
from textclf.sessions.files import append_record
from textclf_tui.screens.compare.looks import telling_part
from textclf_tui.widgets.plot import Plot, Series
from topics import topic_rows
from tui.app.conftest import HOSTILE
from tui.app.driving import LARGE, using


@pytest.fixture(scope="module")
def lineup(tmp_path_factory):
    root = tmp_path_factory.mktemp("lineup")
    rows = [(f"[/b] {text}", HOSTILE if label == "login" else label) for text, label in topic_rows(450)]
    for name, settings in {
        "poor": {"max_features": 8, "char_ngrams": 0},
        "good": {},
        "[b]last": {"cost": 2},
    }.items():
        textclf.train(
            *zip(*rows, strict=True), model="ngram", threads=1, name=name, sessions=root, **settings
        )
    return root


@pytest.fixture
def store(store, lineup):
    shutil.copytree(lineup, store.root)
    return store


async def compare(user, *keys):
    await user.press("5")
    await user.sees("▌   [b]last")
    await user.press(*keys, "v")
    await user.sees("More than noise?", "✓ finished")


async def test_with_no_marks_a_run_meets_the_one_before_it(store):
    async with using(store) as user:
        await compare(user, "down")
        await user.sees("A poor  B good", "good is better than poor", "max_features")
        await user.press("b")
        await user.sees("poor is worse than good")
        await user.press("b")
        await user.sees("good is better than poor")
        await user.click("Classes")
        await user.sees("F1 by class", "B − A")
        await user.press("d", "n", "r")
        await user.sees("Disagreements", "✗", "✓", "[/b]")
        assert "\x1b" not in await user.look() and len(user.app.screen_stack) == 1
        text = user.app.panes["sessions"].text_to_copy()
        await user.press("f", "f")
        await user.sees("Broken: A right, B wrong", "There is no such row")
        await user.press("f", "enter")
        await user.sees("≠ they disagree", text[:30])
        await user.press("escape", "escape")
        await user.sees("Sessions · 3", "▌   good")


async def test_marked_runs_share_curves_and_a_prompt(store):
    shutil.rmtree(store.open("poor").model_folder)
    async with using(store, size=LARGE) as user:
        await compare(user, "m", "m", "m")
        await user.sees("corrected for testing 3")
        await user.press("right_square_bracket", "right", "right")
        second = [Timeline(store.open(name)).view().progress[1] for name in ("poor", "good")]
        await user.sees(f"A {second[0].loss:.3f}  B {second[1].loss:.3f}")
        await user.press("h", "s", "g", "i", "z")
        await user.sees("smoothed 3% · log · ×2 · step 2")
        assert "Validation loss" not in await user.look()
        await user.press("down", "home")
        await user.sees("Validation loss", "log · step · ← →")
        await user.pilot.click(offset=(LARGE[0] - 3, 20))
        await user.sees("log · step 16")
        await user.press("p", *"fee")
        await user.sees("= they agree", "▸ billing", "No model was kept")
        await user.press("escape", "escape")
        await user.sees("◆ 3 marked")
        await user.press("u")
        await user.until(lambda: "3 marked" not in user.screen)


async def test_the_comparison_follows_a_log_as_it_grows(store):
    session = store.open("[b]last")
    async with using(store) as user:
        await compare(user)
        await user.sees("test rows")
        step = Timeline(session).view().step
        append_record(session.events_file, Resumed(step=step))
        report = Progress(step=step + 1, rows=1, seconds=1, loss=7.654, accuracy=1, learning_rate=1)
        append_record(session.events_file, report)
        await user.sees("validation rows", "did not finish")
        await user.press("right_square_bracket")
        await user.sees("B 7.654")


async def test_a_run_alone_on_its_data_says_what_to_do(store):
    for name in ("poor", "good"):
        store.open(name).delete()
    async with using(store) as user:
        await user.press("5")
        await user.sees("▌   [b]last")
        await user.press("v")
        await user.sees("No other run has this data")


@pytest.mark.parametrize(
    "values", [[5, 0, -1, math.nan, 0.02], [1e-20, 1e20], [0.3], [0.31, 0.32], [1, 1], [0.9, 0.2]]
)
def test_a_log_scale_survives_any_numbers(values):
    drawing = Plot([Series(list(enumerate(values)), marker="●")], log=True, cursor=0).draw(60, 12)
    text = "\n".join(line.plain for line in drawing.lines)
    assert text.count("●") == sum(value > 0 for value in values) and "▲" in text
    ticks = [float(line.split("┤")[0]) for line in text.splitlines() if "┤" in line]
    assert ticks[-1] <= min(value for value in values if value > 0) and max(values) <= ticks[0]


@pytest.mark.parametrize(
    ("names", "clipped"),
    [
        (["packages-ngram-1", "packages-ngram-2"], ["…kages-ngram-1", "…kages-ngram-2"]),
        (["packages-ngram-1", "old-packages-ngram-1"], ["packages-ngra…", "old-packages-…"]),
        (["all-summaries-of-a-packages-ngram-1", "b-packages-ngram-1"], ["…mmaries-of-a…", "b-packages-ng…"]),
    ],
)
def test_clipped_names_still_differ(names, clipped):
    assert [telling_part(name, names, 14) for name in names] == clipped
