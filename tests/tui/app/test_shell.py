import re

from textclf_tui.screens.dialogs import ErrorDialog
from textclf_tui.threads import run_in_thread
from tui.app.driving import using


async def test_empty_panes_name_the_next_key_and_the_key_bar_fits(store):
    async with using(store) as user:
        for key in "345":
            await user.press(key)
            await user.sees("t train a model")
            assert user.lines[-1].rstrip().endswith("t Train  ? Help  q Quit")


async def test_the_mouse_alone_reaches_tabs_help_and_quit(store):
    async with using(store) as user:
        await user.click("Evaluate")
        await user.click("open a saved session")
        await user.until(lambda: user.app.tab == "sessions")
        await user.click("? Help")
        await user.sees("Go to Data")
        await user.click("esc Close")
        await user.click("q Quit")
        await user.until(lambda: user.app.return_code == 0)


async def test_the_palette_runs_what_the_keys_do(store):
    async with using(store) as user:
        await user.press("ctrl+p", *"dark")
        await user.sees("Switch between dark and light")
        await user.press("enter")
        await user.until(lambda: not user.app.current_theme.dark)


async def test_a_light_terminal_gets_the_light_theme(store, monkeypatch):
    monkeypatch.setenv("COLORFGBG", "0;15")
    async with using(store) as user:
        assert not user.app.current_theme.dark


async def test_a_small_terminal_says_so_until_it_grows(store):
    async with using(store, size=(50, 12)) as user:
        await user.sees("Terminal too small", "50×12")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("Sessions")
        assert "too small" not in await user.look()


async def test_a_failure_on_a_thread_is_shown_as_text(store):
    def work():
        raise ValueError("[/url]\x1b[2J")

    async with using(store) as user:
        run_in_thread(user.app, work)
        await user.sees("ValueError: [/url]␛[2J")
        await user.press("enter")
        await user.until(lambda: not isinstance(user.app.screen, ErrorDialog))


async def test_a_narrow_top_row_keeps_the_end_of_a_long_name_and_the_progress(store, saved):
    session = saved(name="support-tickets-of-last-year-cnn-12")
    async with using(store, session=session, replay_speed=0.001) as user:
        await user.sees("▶ Replay")
        await user.press("space", "greater_than_sign")
        await user.until(lambda: re.search(r"6 Audit +….*year-cnn-12 ● \d+% $", user.lines[0]))
        await user.press("x", "4")
        await user.until(lambda: re.search(r"F6 Audit +….*year-cnn-12 ✓ $", user.lines[0]))
