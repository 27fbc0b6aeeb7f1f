import pytest

from textclf.sessions.files import append_record
from textclf.sessions.session import SEARCH_LOG
from textclf.tuning import Board, Trial
from textclf.tuning.board import Standing
from textclf_tui.wording.searches import passed_over_text
from topics import topic_rows, write_rows
from tui.app.driving import LARGE, using


async def test_a_search_is_followed_opened_stopped_and_read_again(store):
    async with using(store) as user:
        await user.choose(threads=1, metric="loss", name="best")
        await user.press("u", *"soon", "enter")
        await user.sees("Bad budget", "keeps threads=1")
        await user.press("ctrl+u", *"1h", "tab", *"ngram", "enter")
        await user.sees("● tuning", "◆ best", "val loss")
        runs = user.app.runs
        await user.until(lambda: runs.board.standing.leader > 1 and runs.open.session.manifest.trial > 1)
        await user.choose(name="next")
        await user.press("t")
        await user.sees("Queue this run?")
        await user.press("y")
        await user.sees("next is queued")
        assert store.open("next").status().state == "queued"
        await user.press("s")
        await user.sees("End the search?")
        await user.press("s")
        await user.sees("next · ngram", "✓ finished")
    board = Board(store.open("best"))
    assert (board.state, board.winner.status().split) == ("stopped", "test")
    async with using(store, session=store.open("best"), size=LARGE) as user:
        await user.click("Leaderboard")
        await user.sees("◆ winner", "flattered", "The winner's test accuracy", "textclf-tui train sample")
        await user.press("down")
        loser = board.ranked()[1]
        await user.sees(f"Trial {loser.number} ")
        await user.press("y")
        assert user.app.clipboard.startswith("textclf-tui train sample")
        await user.press("enter")
        await user.sees(f"{loser.name} · ngram", "This trial lost")
        await user.press("b")
        await user.sees("◆ winner")
        await user.press("a")
        await user.sees("Open its data?")
        assert user.app.settings.chosen() == board.session_of(loser).manifest.settings


async def test_train_again_fills_the_form_and_opens_the_data(store, saved):
    session = saved()
    async with using(store, session=session) as user:
        await user.sees("a Again")
        await user.press("a")
        await user.sees("Open its data?")
        await user.press("o")
        await user.sees("topics · 240 rows", "cnn ▾", "3 *")
        assert user.app.settings.chosen() == session.manifest.settings
        await user.press("a")
        await user.sees("The form has the settings of topics.")


async def test_the_positive_class_is_chosen_among_the_classes(store, tmp_path):
    rows = [(text, "auto" if label == "login" else "[b]ike") for text, label in topic_rows()]
    async with using(store, write_rows(tmp_path / "two.csv", rows)) as user:
        await user.choose()
        await user.sees("two · 240 rows")
        form = user.app.panes["train"].form
        form.table.move_to(next(row for row, each in enumerate(form.table.rows) if "positive" in repr(each)))
        await user.press("enter")
        await user.sees("(auto)", "[b]ike")
        await user.press("end", "enter")
        await user.until(lambda: user.app.settings.positive == "auto")
        await user.press("right")
        await user.until(lambda: user.app.settings.positive is None)


def won_by_trial_2(session, other):
    session.trials_folder.mkdir()
    session.replace_manifest(session.manifest.model_copy(update={"trial": 2}))
    winner = Trial(number=2, model="cnn", settings={}, state="finished", score=0.9108)
    for record in (other, winner, Standing(state="finished", budget=60, leader=2)):
        append_record(session.trials_folder / SEARCH_LOG, record)
    return Board(session)


@pytest.mark.parametrize(
    ("number", "model", "state", "score", "reason"),
    [
        (3, "hybrid", "cut", 0.95, "hybrid must finish to win"),
        (3, "cnn", "finished", 0.95, "it left no time for its test"),
        (1, "ngram", "finished", 0.95, "its model was not asked for"),
        (3, "cnn", "cut", 0.9, ""),
        (3, "cnn", "failed", None, ""),
    ],
)
def test_a_better_score_that_lost_has_its_reason(saved, number, model, state, score, reason):
    trial = Trial(number=number, model=model, settings={}, state=state, score=score)
    assert passed_over_text(won_by_trial_2(saved(), trial), trial).partition("but ")[2] == reason


async def test_the_leaderboard_says_why_a_better_score_lost(store, saved):
    session = saved()
    won_by_trial_2(session, Trial(number=3, model="cnn", settings={}, state="cut", score=0.9133))
    async with using(store, session=session) as user:
        await user.click("Leaderboard")
        await user.sees("91.33%", "Trial 3 scored better, but one cut short must lead by 0.50")
