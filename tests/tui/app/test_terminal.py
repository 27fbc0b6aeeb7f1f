"""What only a real process on a real terminal can show."""

import re
import signal
import sys

from textclf.sessions import Timeline
from tui.app.terminal import DOWN, ENTER, Terminal

ONE_THREAD = {"OMP_NUM_THREADS": "1"}
REPORTING_IMPORTS = """
import sys
from textclf.sessions import SessionStore
from textclf_tui.launch import run_app

store = SessionStore(sys.argv[1])
run_app(store=store, session=store.open("latest"), replay_speed=100)
print("heavy:", sorted({"torch", "numpy", "pyarrow"} & set(sys.modules)))
"""


def start_training(terminal, epochs):
    terminal.wait_for("240 rows")
    terminal.set_up_run("sentiment-cnn", epochs)
    terminal.press("t", until="p Pause")


def test_a_run_finishes_after_the_terminal_has_gone_even_if_paused(store, topics_csv):
    with Terminal(topics_csv, "--sessions", store.root, environment=ONE_THREAD) as terminal:
        start_training(terminal, 6)
        terminal.press("p", until="paused")
        terminal.hang_up()
        assert terminal.process.wait(90) == 0
    view = Timeline(store.open("latest")).view()
    assert (view.state, len(view.epochs)) == ("finished", 6)


def test_sigterm_stops_and_saves_and_no_escape_bytes_get_out(store, hostile_csv):
    with Terminal(hostile_csv, "--sessions", store.root, environment=ONE_THREAD) as terminal:
        start_training(terminal, 9999)
        terminal.press("3", until=r"\[/url\]␛")
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.process.wait(90) == 0
        assert b"\x1b]0;owned" not in terminal.output() and b"Traceback" not in terminal.output()
    view = Timeline(store.open("latest")).view()
    assert view.state == "stopped" and view.test


def test_keys_that_arrive_together_keep_their_order(store, saved):
    older, newer = saved(name="older"), saved("binary")
    if older.manifest.created > newer.manifest.created:
        older, newer = newer, older
    with Terminal("--sessions", store.root, environment=ONE_THREAD) as terminal:
        terminal.wait_for("Quit")
        terminal.press("5", until="settings")
        terminal.press(DOWN + ENTER, until="Confusion")
        terminal.press("4", until="Type above")
        terminal.press(f"late parcel{ENTER}invoice{ENTER}", until=r"% +invoice")
    assert [prompt.text for prompt in Timeline(older).view().prompts] == ["late parcel", "invoice"]


def test_replay_and_listing_import_nothing_heavy(store, saved):
    saved()
    with Terminal(store.root, command=(sys.executable, "-P", "-c", REPORTING_IMPORTS)) as terminal:
        terminal.wait_for("Test accuracy")
        terminal.press("3", until="Confusion")
        terminal.press("4", until="History")
        terminal.press("5", until="settings")
        terminal.press("q", until="heavy: .*\n")
        assert b"heavy: []" in terminal.output()


def test_a_queue_outlives_the_terminal(store, topics_csv):
    with Terminal(topics_csv, "--sessions", store.root, environment=ONE_THREAD) as terminal:
        start_training(terminal, 6)
        terminal.press("p", until="paused")
        terminal.press("t", until="Queue this run")
        terminal.press("y", until="is queued")
        terminal.hang_up()
        assert terminal.process.wait(90) == 0
    assert [listing.status.state for listing in store.listings()] == ["finished", "finished"]


def test_quitting_can_leave_a_run_for_other_terminals_to_watch_and_stop(store, topics_csv):
    with Terminal(topics_csv, "--sessions", store.root, environment=ONE_THREAD) as terminal:
        start_training(terminal, 9999)
        terminal.press("q", until="Keep running")
        terminal.press("b", until="textclf-tui attach topics")
        assert terminal.process.wait(90) == 0
    session = store.open("latest")
    try:
        assert session.status().state == "running"
        arguments = ("attach", "latest", "--sessions", store.root)
        with Terminal(*arguments) as one, Terminal(*arguments, environment={"NO_COLOR": "1"}) as other:
            one.wait_for("● training")
            one.press("p")
            other.wait_for("‖ paused")
            other.press("s", until="Stop and save")
            other.press("s")
            one.wait_for("■ stopped")
            colours = re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)", other.output())
            assert all(len(set(colour)) == 1 for colour in colours)
    finally:
        session.request_stop()
    assert Timeline(session).view().test


def test_train_finishes_while_its_terminal_is_stalled_and_exits_when_it_goes(store, topics_csv):
    arguments = ("train", topics_csv, "--recipe", "sentiment-cnn", "--epochs", 30, "--sessions", store.root)
    with Terminal(*arguments, environment=ONE_THREAD) as terminal:
        terminal.wait_for("Session")
        terminal.press("\x13")  # Ctrl-S blocks every write, as a dead link does once its buffer is full.
        session = store.open("latest")
        while not session.wait(0.1):
            pass
        assert (session.status().state, terminal.process.poll()) == ("finished", None)
        terminal.hang_up()
        assert terminal.process.wait(90) == 0
