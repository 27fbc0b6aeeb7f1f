import json
import threading

import pytest

from textclf import auditing
from textclf.data import Source, Split, load, make_splits
from textclf.edits import Editor, editor
from textclf.errors import DataError
from textclf.settings import Settings
from topics import topic_rows, write_rows
from tui.app.conftest import HOSTILE
from tui.app.driving import using

ROWS = [(f"{text} n{number}", label) for number, (text, label) in enumerate(topic_rows(150))]
WRONG = [(f"invoice refund payment fee {word}", "login") for word in ("card", "price", "receipt", "charged")]


@pytest.fixture
def tickets(tmp_path):
    return write_rows(tmp_path / "tickets.csv", [*ROWS, *WRONG, ROWS[0], (ROWS[1][0], "login")])


async def audit(user):
    await user.until(lambda: user.app.dataset is not None)
    await user.press("6")
    await user.until(lambda: user.app.tab == "audit")
    pane = user.app.panes["audit"]
    await user.until(lambda: pane.review and "overlap" in pane.review.lists, seconds=120)
    return pane


def saved_labels(path, store):
    labelling = Editor(load(Source(data=(str(path),))), store).labelling
    rows = range(len(labelling.source))
    return ["dropped" if labelling.dropped[row] else labelling.label_of(row) for row in rows]


async def test_a_burst_of_keys_lands_on_the_rows_in_order(store, tickets):
    async with using(store, tickets) as user:
        pane = await audit(user)
        rows = pane.table.worklist.rows.tolist()
        assert set(range(150, 154)) <= set(rows[:6])
        before, suggested = saved_labels(tickets, store), pane.review.opinion(rows[0]).suggested
        await user.burst("alquiet dx\ba\rdudl\x1bldel\r")
        changes = dict(zip(rows, [*suggested, "quiet da", "dropped", "delivery"], strict=False))
        after = saved_labels(tickets, store)
        assert [after[row] for row in changes] == list(changes.values())
        assert after[2:150] == before[2:150]
        assert pane.table.worklist.rows.tolist() == rows and pane.table.cursor == 4


async def test_held_out_rows_are_known_before_the_labels_are_judged(store, tickets, monkeypatch):
    released, judge = threading.Event(), auditing.judge_labels
    monkeypatch.setattr(auditing, "judge_labels", lambda *a, **k: released.wait(60) and judge(*a, **k))
    splits = make_splits(load(Source(data=(str(tickets),))), seed=Settings().seed)
    async with using(store, tickets) as user:
        await user.until(lambda: user.app.dataset is not None)
        try:
            await user.burst("6/e\rD")
            await user.sees(f" {(splits.membership != Split.TRAIN).sum()} in validation or test")
        finally:
            released.set()


async def test_keys_past_the_end_of_a_list_edit_nothing(store, tickets):
    async with using(store, tickets) as user:
        pane = await audit(user)
        await user.burst("/n149\rdddalbug\r")
        await user.sees("End of the list")
        assert len(pane.review.editor.edits) == 1 and saved_labels(tickets, store)[149] == "dropped"


async def test_a_search_is_labelled_or_dropped_as_one_edit(store, tickets):
    async with using(store, tickets) as user:
        await audit(user)
        before = saved_labels(tickets, store)
        found = {row for row, text in enumerate(user.app.dataset.texts.to_pylist()) if "depot" in text}
        for typed, label in (("/depot\rLlost\r", "lost"), ("Dy", "dropped")):
            await user.burst(typed)
            assert {row for row, own in enumerate(saved_labels(tickets, store)) if own == label} == found
        await user.burst("uu")
        assert saved_labels(tickets, store) == before


async def test_conflicts_and_copies_are_settled_with_one_key(store, tickets):
    async with using(store, tickets) as user:
        await audit(user)
        await user.click("Conflicts 1")
        await user.press("enter")
        await user.click("Duplicates 2")
        await user.press("d", "d")
        await user.sees("Conflicts 0", "Duplicates 0", "2 rows dropped")
        labels = saved_labels(tickets, store)
        assert labels[:2] + labels[-2:] == ["billing", "delivery", "dropped", "dropped"]


async def test_classes_are_created_renamed_and_merged(store, tickets):
    async with using(store, tickets) as user:
        pane = await audit(user)
        await user.burst("cother\rcbil\rmoney\rclog\rdelivery\ry")
        assert pane.review.labelling.labels == ["money", "delivery", "other"]
        assert set(saved_labels(tickets, store)) == {"money", "delivery"}


async def test_multilabel_rows_are_ticked(store, tmp_path):
    path = tmp_path / "tags.jsonl"
    rows = [{"text": text, "labels": [label, "money"][: 1 + (label == "billing")]} for text, label in ROWS]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    async with using(store, path) as user:
        await audit(user)
        await user.burst("/n147\rlmon\tlog\turgent\r")
        assert saved_labels(path, store)[147] == ["billing", "login", "urgent"]
        await user.burst("/n14\rLurg\tdel\t\t\r")
        assert saved_labels(path, store)[147:] == [
            ["billing", "login", "urgent"],
            ["urgent"],
            ["login", "urgent"],
        ]


async def test_data_with_no_labels_is_labelled_from_nothing(store, tmp_path):
    path = write_rows(tmp_path / "new.csv", [(text,) for text, _ in ROWS], header=("text",))
    async with using(store, path) as user:
        pane = await audit(user)
        await user.press("a")
        await user.sees("There is no suggestion")
        rows = []
        while len(rows) < 30:  # Three rows are read, and then typed while the list learns from the last.
            rows += (read := pane.table.worklist.rows[len(rows) :][:3].tolist())
            await user.burst("".join(f"l{ROWS[row][1][: 2 if len(rows) > 15 else None]}\r" for row in read))
        await user.until(lambda: pane.review.judgement.audited.dataset.labelled.sum() == 30)
        await user.sees("Unlabelled 120", "Suggested ", "t retrains with 30 rows labelled")
        labels = saved_labels(path, store)
        assert [labels[row] for row in rows] == [ROWS[row][1] for row in rows]
        rest = pane.table.worklist.rows[60:].tolist()
        assert sum(pane.review.opinion(row).suggested == [ROWS[row][1]] for row in rest) > 0.8 * len(rest)


async def test_an_edit_that_cannot_be_saved_is_not_made(store, tickets, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device", "tickets.edits.jsonl")

    async with using(store, tickets) as user:
        pane = await audit(user)
        monkeypatch.setattr(editor, "append_record", full_disk)
        await user.press("a")
        await user.sees("The edit was not saved", "No space left")
        await user.press("escape")
        await user.sees("Edits 0")
        assert pane.table.cursor == 0 and not pane.review.labelling.reviewed.any()


async def test_data_says_that_it_has_edits_and_t_trains_with_them(store, tickets):
    Editor(load(Source(data=(str(tickets),))), store).drop([150, 151])
    async with using(store, tickets) as user:
        await user.sees("Runs use your edits: 2 rows dropped")
        await audit(user)
        await user.press("d", "t")
        await user.until(lambda: user.app.runs.open)
        assert user.app.runs.open.session.manifest.edits == user.app.edits != "2 rows dropped"


async def test_export_spares_the_source_and_asks_before_replacing(store, tickets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (other := tmp_path / "old.csv").write_text("mine")
    source = tickets.read_bytes()
    async with using(store, tickets) as user:
        await audit(user)
        await user.burst("/n149\rdetickets.csv\r")
        await user.sees("would overwrite an input")
        await user.burst("\x1beold.csv\r")
        await user.sees("Replace the file?")
        assert other.read_text() == "mine"
        await user.press("y")
        await user.sees("Wrote 155 rows")
    assert tickets.read_bytes() == source and "n148" in other.read_text() and "n149" not in other.read_text()


async def test_opening_other_data_drops_the_audit(store, tickets, topics_csv, monkeypatch):
    stopped = threading.Event()

    def endless(*_, cancelled, **__):
        while not cancelled():
            stopped.wait(0.01)
        stopped.set()
        raise DataError("Stopped")

    monkeypatch.setattr(auditing, "judge_labels", endless, raising=False)
    async with using(store, tickets) as user:
        await user.press("6")
        await user.sees("Auditing…")
        await user.press("1")
        user.app.panes["data"].opener.open(Source(data=(str(topics_csv),)))
        await user.until(stopped.is_set)
        assert user.app.panes["audit"].review is None


async def test_a_failed_audit_says_why_and_can_be_run_again(store, tickets, monkeypatch):
    async with using(store, tickets) as user:
        with monkeypatch.context() as patch:
            patch.setattr(auditing, "judge_labels", lambda *_, **__: 1 / 0, raising=False)
            await user.press("6")
            await user.sees("ZeroDivisionError", "r try again")
        await user.press("r")
        await user.sees("suspects are wrong", "Conflicts 1")


async def test_every_list_fits_the_smallest_screen_and_shows_text_as_text(store, hostile_csv):
    async with using(store, hostile_csv, size=(72, 20)) as user:
        await audit(user)
        await user.burst("/owned\rl")
        await user.sees("[/url]␛")
        await user.burst("\x1bd")
        await user.sees("6 Audit", "Near-duplicates", "Edits 1")
        for _ in range(8):
            await user.press("right")
            assert HOSTILE not in await user.look() and "\x1b" not in user.screen


async def test_the_mouse_and_the_palette_reach_the_picker(store, tickets):
    async with using(store, tickets) as user:
        pane = await audit(user)
        row = pane.table.row
        await user.click("l Label")
        await user.sees("Label row")
        place = [entry.value for entry in pane.picker.menu.entries].index("delivery")
        for _ in range(1 + bool(place)):
            await user.pilot.click(pane.picker.menu, offset=(3, place))
        await user.sees("Edits 1")
        assert saved_labels(tickets, store)[row] == "delivery"
        await user.press("ctrl+p", *"merge")
        await user.sees("Create, rename or merge classes")
        await user.press("enter")
        await user.sees("Pick one to rename")
        await user.burst("new\r")
        await user.sees("New class new")
