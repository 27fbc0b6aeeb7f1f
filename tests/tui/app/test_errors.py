"""From a score to its rows, its curves and its thresholds, in the Evaluate pane."""

import json
import shutil
from pathlib import Path

import pytest

import textclf
from textclf.edits import Editor
from textclf.evaluating.mistakes import SplitReview
from textclf.sessions.events import Tested as Scored
from textclf.sessions.files import append_record
from textclf.sessions.thresholds import read_thresholds
from textclf_tui import key_order
from textclf_tui.display import percent
from textclf_tui.wording.scores import percent_range
from topics import topic_rows
from tui.app.conftest import HOSTILE
from tui.app.driving import LARGE, using

TESTS = Path(__file__).parents[2]


@pytest.fixture
def recorded(store):
    def copy(name="example"):
        folder = TESTS.parent / "sessions" if name == "example" else TESTS / "engine/runs/format-1"
        return store.open(shutil.copytree(folder / name, store.root / name))

    return copy


async def test_a_cell_leads_to_its_rows_and_a_row_to_predict(store, recorded):
    session = recorded()
    async with using(store) as user:
        await user.open(session, "evaluate")
        scores = user.view.test
        await user.sees(percent_range(scores.intervals()["accuracy"]))
        pair, labels = scores.confused_pairs()[0], list(scores.per_class)
        await user.press(*["down"] * labels.index(pair.true), *["right"] * labels.index(pair.predicted), "r")
        await user.sees(f"[{pair.share:.0%}]")
        await user.press("enter")
        worst = SplitReview.of(session).find(pair.true, pair.predicted)[0]
        await user.sees(f"1 of {pair.rows}", worst.text[:30], percent(worst.confidence))
        await user.press("enter")
        await user.until(lambda: user.app.tab == "predict" and worst.text[:30] in user.screen)
        await user.press("f3")
        await user.sees("most confident mistake first")
        await user.press("escape", "r")
        await user.click(f"[{pair.rows}]")
        await user.sees(f"1 of {pair.rows}")


@pytest.mark.parametrize("data", [None, "sample"])
async def test_mistakes_go_to_audit_to_be_relabelled(store, data, monkeypatch):
    monkeypatch.setattr(key_order, "PATIENCE_SECONDS", 60)
    session = store.open(textclf.train("sample", seed=7, test_share=0.3, threads=1, sessions=store.root))
    mistakes = SplitReview.of(session).find()
    async with using(store, data, session=None if data else session) as user:
        await user.open(session, "evaluate")
        await user.burst("mjllother\r")
        await user.sees(f"Mistakes · {len(mistakes)} rows")
        pane, source = user.app.panes["audit"], user.app.dataset
        assert [source.texts[row] for row in pane.table.worklist.rows] == list(mistakes.texts)
        assert {pane.review.split(row) for row in pane.table.worklist.rows} == {"test"}
        labelling = Editor(source, store).labelling
        [row] = labelling.relabelled.nonzero()[0]
        assert (source.texts[row].as_py(), labelling.label_of(row)) == (mistakes[1].text, "other")
        await user.burst("d3jld")  # Back to the row that has just been dropped.
        await user.sees("This row is dropped")
        assert Editor(source, store).labelling.dropped.sum() == 1
        await user.burst("/zzz\r")
        await user.sees("Search", "No row matches")


async def test_mistakes_that_are_not_in_the_open_data_are_found_in_the_runs_own(store, topics_csv):
    session = store.open(textclf.train("sample", limit=150, threads=1, sessions=store.root))
    async with using(store, topics_csv) as user:
        await user.open(session, "evaluate")
        await user.burst("ml")
        await user.sees("None of those rows is here", "opens its data")
        await user.press("O")
        await user.sees(f"Mistakes · {len(SplitReview.of(session).find())} rows")


async def test_a_list_that_another_run_closes_gives_up_the_keys(store, recorded):
    async with using(store) as user:
        await user.open(recorded(), "evaluate")
        await user.press("m")
        await user.sees("Try in Predict")
        user.app.runs.open_session(recorded("cnn"))  # As when a search's lead changes.
        await user.until(lambda: "Confusion" in user.screen and "Try in Predict" not in user.screen)


async def test_many_classes_lead_with_the_confused_pairs(store):
    rows = topic_rows(600)
    labels = [f"{HOSTILE} {label} {index % 5}" for index, (_, label) in enumerate(rows)]
    textclf.train(
        [f"{HOSTILE} {text}" for text, _ in rows],
        labels,
        sessions=store.root,
        model="cnn",
        epochs=1,
        threads=1,
    )
    async with using(store) as user:
        await user.open(store.open("latest"), "evaluate")
        await user.sees("Most confused")
        await user.press("down", "enter")
        await user.sees(f"1 of {user.view.test.confused_pairs()[1].rows}", "[/url]␛]0;owned␇")
        await user.press("escape", "c", "end")
        await user.sees("Confusion", "15 [/url]")
        await user.press("v")
        await user.sees("Thresholds · on", "ROC-AUC")
        assert "\x1b" not in await user.look()


async def test_a_labels_false_positives_and_misses(store, recorded):
    session = recorded("ngram")
    async with using(store) as user:
        await user.open(session, "evaluate")
        await user.press("enter")
        await user.sees("billing: false positives and misses")
        await user.press("f", "f")
        await user.sees("billing: misses")
        missed = SplitReview.of(session).find(true="billing")
        await user.sees(f"1 of {len(missed)}" if missed else "There are no such rows.")


async def test_another_epoch_gives_way_to_the_one_whose_rows_are_kept(store, recorded):
    async with using(store) as user:
        await user.open(recorded(), "evaluate")
        await user.press("right_square_bracket", "right_square_bracket", "m")
        wrong = round((1 - user.view.best.validation.accuracy) * user.view.best.validation.rows)
        await user.sees(
            f"Validation split · epoch {user.view.best.epoch}", "Only the best epoch has its rows"
        )
        await user.sees(f"1 of {wrong}")


async def test_a_threshold_is_moved_on_validation_saved_and_cleared(store, recorded):
    session = recorded("cnn")
    async with using(store, size=LARGE) as user:
        await user.open(session, "evaluate")
        await user.press("v")
        await user.sees("Test split", "ROC · area", "Calibration · error", "as trained", "▌True")
        assert "● threshold" not in await user.look()
        await user.press("left", "left")
        await user.sees("Validation split", "0.400", "0.600", "not saved", "● threshold")
        await user.press("escape")
        await user.sees("changed but not saved", "Test split")
        await user.press("v", "w")
        await user.sees("Saved: predictions follow", "rows · saved")
        assert read_thresholds(session).thresholds == {"False": 0.6, "True": 0.4}
        await user.press("escape")
        await user.sees("without the saved thresholds")
        assert "Saved: predictions" not in await user.look()
        await user.press("v", "d")
        await user.sees("Clear the saved thresholds?")
        await user.press("d")
        await user.sees("as trained")
        assert not session.thresholds_file.exists()


async def test_a_target_and_its_saving_can_be_typed_ahead(store, recorded):
    session = recorded()
    async with using(store) as user:
        await user.open(session, "evaluate")
        await user.burst("v\rcoverage 80%\rw")
        await user.sees("Saved: predictions follow")
    assert {str(target) for target in read_thresholds(session).targets.values()} == {"80% coverage"}


async def test_a_typed_target_can_be_refused_met_and_undone(store, recorded):
    async with using(store) as user:
        await user.open(recorded(), "evaluate")
        await user.press("v")
        await user.sees("answers every row")
        await user.press("enter")
        await user.sees("Target for all labels")
        await user.press("9", "enter")
        await user.sees("Give a share from 0 to 1")
        await user.press("backspace", *"c .5", "enter")
        await user.sees("abstains on 48.6% of rows", "50% coverage")
        await user.press("u")
        await user.sees("answers every row", "as trained")


async def test_missing_rows_are_explained_and_unedited_labels_are_scored(store, recorded):
    session = recorded()
    result = textclf.evaluate(session)
    append_record(session.events_file, Scored(scores=result.test, original=result.validation))
    session.predictions_file("test").unlink()
    async with using(store) as user:
        await user.open(session, "evaluate")
        await user.sees(f"Unedited: accuracy {percent(result.validation.accuracy)}")
        await user.press("m")
        await user.sees("No test rows", "esc go back")


def train_with_mistakes(store, wrong, multilabel=False):
    """`wrong` are test rows that the topics' words contradict."""
    rows = [(text, [label] if multilabel else label) for text, label in topic_rows()]
    train, test = (store.root.with_name(f"{split}.jsonl") for split in ("train", "test"))
    for file, pairs in ((train, rows), (test, wrong)):
        file.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in pairs))
    textclf.train(train, test=test, sessions=store.root, name="run", threads=1)
    return store.open("run")


async def test_copies_share_a_line_and_still_add_up(store):
    wrong = [("invoice refund", "login")] * 3 + [("invoice refund", "delivery"), ("parcel", "login")]
    session = train_with_mistakes(store, wrong)
    found, copies = SplitReview.of(session).find().without_copies()
    lines = {(row.text, row.true): count for row, count in zip(found.first(9), copies, strict=True)}
    assert lines == {row: wrong.count(row) for row in wrong}
    async with using(store) as user:
        await user.open(session, "evaluate")
        await user.press("m")
        await user.sees("×3", " of 5 ")
        await user.press("end")
        await user.sees("5 of 5 ")


async def test_a_retried_miss_brings_its_labels_until_the_text_is_replaced(store):
    session = train_with_mistakes(store, [("invoice refund", ["billing", "login"])], multilabel=True)
    async with using(store) as user:
        await user.open(session, "evaluate")
        await user.press("m")
        await user.sees("missed login")
        await user.press("enter")
        await user.sees("✓ true billing, login", "✓ ▸ billing", "✓   login", "toward login")
        await user.press(*" payment")
        pane = user.app.panes["predict"]
        await user.until(lambda: pane.explanation.text == "invoice refund payment")
        await user.sees("✓   login", "toward login")
        await user.press("enter", *"invoice")
        await user.sees("toward billing")
        assert "✓ true" not in await user.look() and "✓   login" not in user.screen
