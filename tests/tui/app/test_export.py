import threading

import pytest

import textclf
from textclf.exporting.snapshot import Snapshot
from textclf_tui.screens.export import ExportDialog
from tui.app.driving import using


@pytest.fixture
def here(tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    return folder


async def test_enter_writes_a_bundle_and_asks_before_replacing_it(store, saved, here):
    saved(name="[b]old")
    async with using(store) as user:
        await user.press("5")
        await user.sees("[b]old")
        await user.press("E")
        await user.sees("Export [b]old", "[b]old-bundle", "Not for cnn.")
        await user.press("enter")
        await user.sees("✓ Wrote", "It answers as the session does")
        assert textclf.load(here / "[b]old-bundle").labels == ["billing", "delivery", "login"]
        await user.press("ctrl+y")
        assert user.app.clipboard == str(here / "[b]old-bundle")
        first = (here / "[b]old-bundle").stat().st_ino
        for key, replaced in (("escape", False), ("r", True)):
            await user.press("enter")
            await user.sees("The output exists")
            await user.press(key)
            await user.sees("✓ Wrote" if replaced else "choose the format")
            assert ((here / "[b]old-bundle").stat().st_ino != first) == replaced


async def test_the_format_and_the_name_follow_each_other(store, saved, here):
    async with using(store, size=(72, 20)) as user:
        await user.app.push_screen(ExportDialog(saved()))
        await user.press("down", "down", "enter")
        await user.sees("topics-hf", "✗ No hf export")
        await user.click("One page with")
        await user.sees("topics.html")
        await user.press("ctrl+u", *"a.csv")
        await user.click("enter Export")
        await user.sees("✓ Wrote")
        assert [path.read_text()[:5] for path in here.iterdir()] == ["kind,"]
        await user.press("down")
        await user.sees("a.toml")
        await user.press("escape")
        assert not isinstance(user.app.screen, ExportDialog)


async def test_escape_cancels_and_leaves_nothing(store, saved, here, monkeypatch):
    pressed, expected = threading.Event(), Snapshot.expected
    monkeypatch.setattr(Snapshot, "expected", lambda self: pressed.wait(30) and expected(self))
    async with using(store) as user:
        await user.app.push_screen(ExportDialog(saved()))
        await user.press("enter")
        await user.sees("Checking its answers…", "esc Cancel")
        await user.press("escape")
        pressed.set()
        await user.sees("Cancelled. Nothing was written.")
        assert not list(here.iterdir())
