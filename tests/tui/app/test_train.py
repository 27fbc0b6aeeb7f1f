import json
from types import SimpleNamespace

import textclf
from textclf.sessions.events import PauseChanged, Phase, Queued, Resumed
from textclf.sessions.files import append_record
from textclf.sessions.liveness import RunLock
from textclf.settings import RECIPES
from textclf_tui.screens.train import progress
from textclf_tui.screens.train.choices import PRESETS
from topics import write_rows
from tui.app.driving import LARGE, using

QUICK = {"model": "cnn", "threads": 1, "hidden_size": 8, "embedding_size": 8}
ENDLESS = QUICK | {"epochs": 100_000, "patience": 0}


async def test_one_key_trains_on_the_sample(store):
    async with using(store) as user:
        await user.choose(**QUICK, epochs=1, name="first")
        await user.press("1", "t")
        await user.sees("✓ finished", "Test accuracy", "CPU", "validation")
        assert user.view.data.name == "sample"
        assert store.open("first").status().state == "finished"
        assert user.app.panes["train"].form.choices.name is None


async def test_the_form_checks_what_is_typed_and_offers_every_recipe(store):
    async with using(store) as user:
        await user.press("2", "down", "down", "enter", *"q1", "enter")
        await user.sees("Bad setting")
        await user.press("backspace", "backspace", "7", "enter")
        await user.sees("7 *")
        assert user.app.settings.epochs == 7
        await user.press("delete")
        await user.until(lambda: "epochs" not in user.app.settings.model_fields_set)
        await user.press("home", "enter")
        await user.sees(*RECIPES)
        await user.press("end", "enter")
        await user.until(lambda: user.app.settings.recipe == list(PRESETS)[-1])


async def test_a_run_pauses_predicts_and_stops(store, topics_csv):
    async with using(store, topics_csv, size=LARGE) as user:
        await user.choose(**ENDLESS)
        await user.press("t")
        await user.sees("◆ best")
        await user.press("4", *"parcel", "enter")
        await user.until(lambda: user.view.prompts)
        assert user.view.state == "running"
        await user.press("f2", "p")
        await user.sees("‖ paused")
        await user.press("p")
        await user.sees("● training")
        await user.press("s", "s")
        await user.sees("■ stopped", "Test accuracy")


async def test_quitting_during_a_run_asks_first(store, topics_csv):
    async with using(store, topics_csv) as user:
        await user.choose(**ENDLESS)
        await user.press("t")
        await user.sees("● training")
        await user.press("q")
        await user.sees("Stop and save")
        await user.press("enter")
        await user.until(lambda: "Stop and save" not in user.screen)
        assert user.app.runs.trainer.busy and not user.app.runs.trainer.stopping
        await user.press("q", "s")
        await user.until(lambda: user.app.return_code == 0)
        assert user.app.runs.trainer.stopping
    assert store.open("latest").status().state == "stopped"


async def test_a_run_that_diverges_shows_its_cause_and_the_app_goes_on(store, topics_csv):
    async with using(store, topics_csv) as user:
        await user.choose(**QUICK, optimizer="sgd", learning_rate=1e30, embedding_rate=0, warmup=0)
        await user.press("t")
        await user.sees("esc Close")
        assert user.app.screen.error.title == user.view.error.title
        await user.press("escape")
        await user.sees("✗ failed", user.view.error.title, "t Train")


async def test_a_run_that_cannot_start_says_why_and_leaves_nothing(store, tmp_path):
    data = write_rows(tmp_path / "few.csv", [("good", "a"), ("fine", "a"), ("bad", "b"), ("poor", "b")])
    async with using(store, data) as user:
        await user.choose(**QUICK, device="cuda:99")
        await user.press("t")
        await user.sees("cuda:99", "esc Close")
        await user.press("escape")
        await user.sees("Next run")
        assert not store.listings() and not user.app.runs.trainer.busy


async def test_a_second_run_queues_and_is_shown_when_its_turn_comes(store, topics_csv):
    async with using(store, topics_csv, size=LARGE) as user:
        await user.choose(**ENDLESS, name="first")
        await user.sees("takes about")
        await user.press("t")
        await user.sees("● training")
        await user.choose(epochs=1, name="second")
        await user.press("t")
        await user.sees("Queue this run?")
        await user.press("y")
        await user.sees("second is queued", "1 queued")
        assert store.open("second").status().state == "queued"
        await user.press("s", "s")
        await user.sees("second · cnn", "✓ finished")


async def test_a_session_trains_on_from_the_list(store, saved):
    session = saved()
    async with using(store) as user:
        await user.press("5")
        await user.sees("Continue")
        await user.press("c")
        await user.sees("how many epochs")
        await user.press("4", "enter")
        await user.sees("✓ finished", "epoch 4/4")
    assert session.status().epoch == 4


async def test_charts_can_do_without_braille_and_scores_can_be_copied(store, saved):
    def has_braille():
        return any("\u2801" <= character <= "\u28ff" for character in user.screen)

    async with using(store, session=saved()) as user:
        await user.until(has_braille)
        await user.press("ctrl+b")
        await user.until(lambda: not has_braille() and "**" in user.screen)
        await user.press("3")
        await user.sees("Confusion")
        await user.press("y")
        assert json.loads(user.app.clipboard)["accuracy"] == user.view.test.accuracy


async def test_a_linear_model_keeps_its_last_epoch_and_says_that_it_was_refitted(store, topics_csv):
    textclf.train(topics_csv, sessions=store.root, name="linear", threads=1)
    async with using(store, topics_csv, size=LARGE) as user:
        await user.open(store.open("linear"), "train")
        last, rows = user.view.epochs[-1].epoch, user.view.data.rows
        learned = rows["train"] + rows["validation"]
        await user.sees(f"{last} ◆ kept", f"kept epoch {last}", f"refitted with validation: {learned} rows")
        assert "◆ best" not in await user.look()
        await user.press("4", *"parcel", "ctrl+o", "ctrl+o")
        await user.sees(f"among {learned} training and validation rows")


async def test_changed_settings_are_listed_by_the_button_and_reset_together(store):
    async with using(store) as user:
        await user.choose(model="cnn", class_weights="true", seed=5)
        await user.sees("2 changed: class_weights=true seed=5")
        await user.press("R")
        await user.until(lambda: user.app.settings.chosen() == {"model": "cnn"})
        assert "changed:" not in await user.look()


async def test_a_continued_run_prepares_from_nothing_and_its_clock_goes_on(store, saved, monkeypatch):
    session = saved()
    lock, preparing = RunLock(session.lock_file), Phase(name="Preparing")
    for event in (Queued(), Resumed(step=10_000), preparing):
        append_record(session.events_file, event)
    clock = SimpleNamespace(time=lambda: preparing.time)
    monkeypatch.setattr(progress, "time", clock)
    async with using(store) as user:
        await user.open(session, "train")
        await user.sees("● preparing", " 0%", "time left –")
        clock.time = lambda: preparing.time + 7200
        await user.sees("elapsed 2h")
        append_record(session.events_file, PauseChanged(paused=True))
        await user.sees("‖ paused")
        assert "elapsed 2h" not in await user.look()
    lock.release()
