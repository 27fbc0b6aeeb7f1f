import subprocess
import sys
import threading

from textclf import data
from textclf.data.source import ReadOptions
from textclf_tui.screens.dialogs import ErrorDialog


async def open_path(visitor, path):
    await visitor.press("o")
    await visitor.enter(path)
    await visitor.press("enter")


def test_importing_the_pane_loads_nothing_heavy():
    heavy = {"numpy", "pyarrow", "plotext", "torch"}
    code = f"import sys, textclf_tui.screens.data.screen; print(*{heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


async def test_with_no_data_the_sample_is_ready_to_train_on(visit):
    async with visit() as visitor:
        await visitor.sees("model-written", "t trains on it")
        assert visitor.app.dataset.name == "sample"
        await visitor.press("o", *"bank")
        await visitor.sees("banking77", "77 intents")


async def test_a_path_is_completed_and_several_files_open_as_one_set(visit, write, fruit, tmp_path):
    write("exports/one.csv", [(f"first file {n}", "ab"[n % 2]) for n in range(20)])
    write("exports/two.csv", [(f"second file {n}", "ab"[n % 2]) for n in range(10)])
    async with visit(fruit) as visitor:
        await visitor.press("o")
        await visitor.enter(tmp_path / "exp")
        await visitor.sees("exports/")
        await visitor.press("tab")
        await visitor.sees("Open this folder", "one.csv")
        await visitor.press("down", "down", "ctrl+n", "down", "enter")
        await visitor.loaded("one")
        assert len(visitor.app.dataset) == 30


async def test_a_bad_source_is_reported_and_what_was_open_stays(visit, fruit, tmp_path):
    async with visit(fruit) as visitor:
        await open_path(visitor, tmp_path / "missing.csv")
        await visitor.sees("No such file")
        assert isinstance(visitor.app.screen, ErrorDialog)
        await visitor.press("escape")
        await visitor.sees("fruit · 300 rows")
        assert visitor.app.dataset.name == "fruit"


async def test_with_nothing_open_the_pane_names_the_next_key(visit, tmp_path):
    async with visit(tmp_path / "missing.csv", wait=False) as visitor:
        await visitor.sees("No such file")
        await visitor.press("escape", *"csdbgpzvmn", "slash", "enter", "down")
        await visitor.sees("No data is open", "o Open data")
        assert visitor.app.dataset is None


async def test_first_rows_show_before_the_whole_and_escape_cancels(visit, write, fruit, monkeypatch):
    other = write("other.csv", [(f"other text {n}", "ab"[n % 2]) for n in range(500)])
    load, released = data.load, threading.Event()
    async with visit(fruit) as visitor:
        monkeypatch.setattr(data, "load", lambda *a, **k: released.wait(30) and load(*a, **k))
        await open_path(visitor, other)
        await visitor.sees("the first 200 rows", "other text 0", "Reading other.csv")
        assert visitor.app.dataset is None
        await visitor.press("t", "escape")
        released.set()
        await visitor.sees("fruit · 300 rows")
        assert visitor.app.dataset.name == "fruit"
        assert not visitor.app.runs.trainer.busy


async def test_an_ambiguous_reading_is_asked_about(visit, write):
    rows = [(f"a message of some length {n}", "ab"[n % 2], "xyz"[n % 3]) for n in range(60)]
    async with visit(write("two.csv", rows, ("text", "colour", "shape")), wait=False) as visitor:
        await visitor.sees("Choose the label", "colour", "shape")
        await visitor.press("s", "enter")
        await visitor.loaded()
        assert visitor.app.dataset.labels == ("x", "y", "z")


async def test_the_reading_is_changed_with_a_live_preview(visit, write):
    rows = [(f"a message of some length {n}", "ab"[n % 2], ("red", "blue")[n % 2]) for n in range(60)]
    async with visit(write("set.csv", rows, ("text", "label", "colour"))) as visitor:
        await visitor.press("r")
        await visitor.sees(
            "auto: label", *(name.replace("_", " ").capitalize() for name in ReadOptions.model_fields)
        )
        await visitor.press("down")
        await visitor.enter("nothing")
        await visitor.sees("No such column")
        await visitor.enter("")
        await visitor.press("left")
        await visitor.sees("blue  a message of some length 1")
        await visitor.press("down", "down", "x", "enter")
        await visitor.sees("Bad option")
        await visitor.enter("20")
        await visitor.press("enter")
        await visitor.sees("set · 20 rows", "text → colour")
        assert visitor.app.dataset.source.options == ReadOptions(label=("colour",), limit=20)


async def test_skipped_rows_are_listed_with_their_reason_and_line(visit, write):
    rows = [(f"some text {n}" * (n != 4), "ab"[n % 2]) for n in range(20)]
    async with visit(write("gaps.csv", rows)) as visitor:
        await visitor.press("n")
        await visitor.sees("Skipped 1 row", "(line 6)", "Header yes")
        assert not visitor.table.is_on_screen


async def test_notices_name_fields_and_not_options(visit, write):
    rows = [(f"a story about crate number {n}", "ab"[n % 2]) for n in range(40)]
    async with visit(write("bare.csv", rows[1:], header=rows[0]), size=(160, 45)) as user:
        await user.press("n")
        await user.sees("with “Header”. Press r for that field.")
        await user.press("r")
        await user.sees("with “Header”. That field is above.")
