from textclf.sessions import Timeline
from textclf.sessions.events import Prediction
from textclf_tui.open_run import OpenRun
from tui.app.driving import using


async def test_open_rename_and_delete(store, saved):
    saved()
    async with using(store) as user:
        await user.press("5")
        await user.sees("▌   topics", "✓ finished")
        await user.press("enter")
        await user.sees("Test split")
        await user.press("5", "n", *"a/b", "enter")
        await user.sees("Bad session name")
        await user.press("ctrl+u", *"kept", "enter")
        await user.until(lambda: user.app.runs.open and user.app.runs.open.session.name == "kept")
        await user.sees("▸ kept")
        await user.press("d", "enter")
        await user.until(lambda: "gone for good" not in user.screen)
        assert [listing.session.name for listing in store.listings()] == ["kept"]
        await user.press("d", "y")
        await user.sees("There is none yet")
        assert not store.listings() and user.app.runs.open is None


async def test_a_damaged_session_does_not_hide_the_others(store, saved):
    saved()
    saved(name="broken").manifest_file.write_text("{")
    async with using(store) as user:
        await user.press("5")
        await user.sees("topics", "✗ damaged")
        await user.press("down", "enter")
        await user.sees("Cannot open the session")


async def test_a_replay_shows_each_moment_as_it_was(store, saved):
    session = saved()
    session.record_prompt(
        "where is it", Prediction(label="delivery", confidence=0.75, probabilities={"delivery": 0.75}), 3
    )
    async with using(store, session=session, replay_speed=0.001) as user:
        await user.sees("▶ Replay")
        await user.press("space", "3")
        await user.sees("‖ Replay", "when the first epoch ends")
        await user.press("greater_than_sign", "greater_than_sign")
        await user.sees("Validation split · epoch 2")
        await user.press("4")
        await user.sees("No text had been tried")
        await user.press(*["plus"] * 6, "space")
        await user.sees("where is it", "75.0%", "✓")
        await user.click("━━━")
        await user.until(lambda: not user.view.prompts)
        await user.press("x")
        await user.until(lambda: "Replay" not in user.screen)
        assert user.view.state == "finished"
    assert len(Timeline(session).view().prompts) == 1


def test_the_replay_clock_keeps_within_the_run(saved):
    replay = OpenRun(saved(), replay_speed=3).replay
    replay.skip(-1)
    replay.change_speed(-1)
    assert (replay.at, replay.speed) == (0, 2)
    replay.advance(1e6)
    assert replay.at == replay.timeline.duration and not replay.playing
    replay.toggle()
    assert replay.at == 0 and replay.playing


async def test_train_again_fills_the_form_with_a_sessions_settings(store, saved):
    session = saved(name="old")
    async with using(store) as user:
        await user.press("5")
        await user.sees("old")
        await user.press("a")
        await user.sees("The form has the settings of old")
        assert user.app.tab == "train"
        assert user.app.settings.model == session.manifest.settings["model"] != "ngram"
