"""The open run and the open data: together by default, and plainly apart otherwise."""

import shutil

import pytest

import textclf
from textclf.sessions import Session
from tui.app.driving import using


async def open_newest(user):
    await user.until(lambda: user.app.dataset is not None)
    await user.burst("5\r")
    await user.until(lambda: user.app.tab == "evaluate")


@pytest.mark.parametrize("key", "16t")
async def test_an_opened_session_brings_its_data_in_place_of_the_sample(store, saved, key):
    manifest = saved().manifest
    async with using(store) as user:
        await open_newest(user)
        assert user.app.dataset.name == "sample"
        await user.press(key)
        if key == "t":
            await user.until(lambda: len(store.listings()) == 2)
            assert store.listings()[0].session.manifest.source == manifest.source
        else:
            await user.sees(f"{manifest.data_name} · " + ("Likely wrong" if key == "6" else ""))
            await user.until(lambda: user.app.dataset is not None)
            assert user.app.dataset.source == manifest.source and "The open run" not in await user.look()


async def test_a_replay_reads_its_data_only_when_asked(store, saved):
    session = saved()
    async with using(store, session=session, replay_speed=1) as user:
        await user.press("3", "2")
        assert "data" not in user.app.panes
        await user.press("6")
        await user.sees(f"{session.manifest.data_name} · Likely wrong")


async def test_chosen_data_stays_and_the_difference_is_shown(store, saved):
    manifest = saved().manifest
    async with using(store, "sample") as user:
        await open_newest(user)
        await user.press("6")
        await user.sees(f"The open run is of {manifest.data_name}, not sample.", "sample · Likely wrong")
        assert "The open run" in user.lines[1] and "Likely wrong" in user.lines[2]
        await user.press("O")
        await user.sees(f"{manifest.data_name} · Likely wrong")
        assert "The open run" not in await user.look()


async def test_t_does_not_fall_back_to_the_sample_when_the_runs_data_is_gone(store, topics_csv, tmp_path):
    path = tmp_path / "gone.csv"
    shutil.copy(topics_csv, path)
    textclf.train(path, sessions=store.root, model="cnn", epochs=1, threads=1)
    path.unlink()
    async with using(store) as user:
        await open_newest(user)
        await user.press("t")
        await user.sees("The run's data cannot be read", "not sample.")
        assert len(store.listings()) == 1 and not user.app.runs.trainer.busy


async def test_a_run_in_the_background_is_announced_until_it_ends(store, saved, monkeypatch):
    session = saved()
    session.status_file.write_text('{"state": "running"}')
    running = [True]
    monkeypatch.setattr(Session, "is_running", lambda _: running[0])
    async with using(store) as user:
        await user.sees("topics is running in the background", "● 1 running")
        running[0] = False
        await user.until(lambda: "running" not in user.lines[0])
