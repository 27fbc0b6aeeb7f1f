"""Keys typed ahead, the function keys, the help and the palette."""

from pkgutil import resolve_name

import pytest

from textclf_tui.app import TABS
from textclf_tui.screens.help import NOT_NOW, KeyList
from textclf_tui.screens.palette import MAIN_ACTIONS, main_bindings
from tui.app.driving import using


async def test_a_burst_reaches_the_search_field_whole(store):
    async with using(store) as user:
        await user.until(lambda: user.app.dataset is not None)
        await user.burst("/TCP/IP")
        assert user.app.panes["data"].rows.field.value == "TCP/IP"


async def test_a_burst_goes_through_panes_and_dialogs_in_order(store, saved):
    saved()
    async with using(store) as user:
        await user.burst("5nquiet-day\rnqt\x1b")
        assert [listing.session.name for listing in store.listings()] == ["quiet-day"]
        assert user.app.tab == "sessions" and len(user.app.screen_stack) == 1


async def test_a_list_dialog_goes_to_the_typed_name_and_refuses_an_unknown_one(store):
    async with using(store) as user:
        await user.burst("2\rcnnx\r")
        await user.sees("No name has “cnnx”")
        await user.burst("\b\r")
        await user.until(lambda: user.app.settings.model == "cnn")


async def test_function_keys_work_from_the_prompt_but_not_through_a_dialog(store, saved):
    async with using(store) as user:
        await user.open(saved(), "predict")
        await user.until(lambda: "F6 Audit" in user.screen)
        await user.press("f7")
        dialog = user.app.screen
        await user.press("f6", "f7")
        assert user.app.screen_stack[1:] == [dialog] and user.app.tab == "predict"
        await user.press("escape", "f6")
        assert user.app.tab == "audit"


@pytest.mark.parametrize("tab", MAIN_ACTIONS)
def test_the_palettes_main_commands_exist(tab):
    assert tuple(each.action for each in main_bindings(tab, resolve_name(TABS[tab]))) == MAIN_ACTIONS[tab]


async def test_the_palette_finds_commands_by_name_and_in_other_panes(store, saved):
    session = saved()
    async with using(store) as user:
        firsts = {"tune": "Train: Tune", "theme": "Theme", "threshold": "Evaluate: Curves"}
        for typed, name in firsts.items():
            await user.burst(f"\x10{typed}")
            assert user.app.screen.menu.selected.name == name
            await user.press("escape")
        await user.burst("\x10threshold\r")
        await user.sees("Curves does not apply now")
        await user.burst("\x10rename\rother\r")
        assert user.app.tab == "sessions" and (session.path.parent / "other").exists()


async def test_help_starts_with_what_works_and_wraps_clear_of_the_keys(store, saved):
    async def help_text():
        await user.press("question_mark")
        await user.sees("Tab moves")
        text = user.app.screen.query_one(KeyList).content.plain
        await user.press("escape")
        return text

    async with using(store, size=(72, 24)) as user:
        await user.open(saved(), "evaluate")
        await user.until(lambda: user.app.panes["evaluate"].chosen)
        await user.press("v")
        text = await help_text()
        assert text.index("lower this one") < text.index("Go back to the scores") < text.index("Everywhere")
        assert text.index(NOT_NOW) < text.index("Pause the run")
        await user.press("5", "m")
        text = await help_text()
        assert "prompt" not in text
        lines = text.splitlines()
        at = next(at for at, line in enumerate(lines) if "Compare the marked" in line)
        assert lines[at + 1].index(lines[at + 1].strip()) == lines[at].index("Compare")
