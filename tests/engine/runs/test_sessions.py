import errno
import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from textclf.errors import SessionError
from textclf.sessions import SessionStore, Timeline, liveness
from textclf.sessions.events import Ended, Notice, PauseChanged, Prediction, Progress, Prompt, Started
from textclf.sessions.files import append_record, replacing
from textclf.sessions.liveness import RunLock
from textclf.sessions.session import Manifest
from textclf.training.recorder import Recorder


def new_session(name=None, state=None):
    manifest = Manifest(
        created=time.time(),
        data_name="my data",
        fingerprint="",
        read_seconds=0,
        source=None,
        settings={"model": "cnn"},
    )
    session = SessionStore().create(manifest, name)
    if state:
        Recorder(session).record(Ended(state=state))
    return session


def progress(step, at):
    return Progress(time=at, step=step, rows=10, seconds=1, loss=1, accuracy=0.5, learning_rate=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_the_log_reads_alike_however_its_bytes_arrive(seed):
    rng = random.Random(seed)
    events = [Notice(text="".join(rng.choices('a\n\r"\\é好\u2028\x1b', k=20))) for _ in range(15)]
    content = b"".join(event.model_dump_json().encode() + b"\n" for event in events)
    session = new_session()
    timeline = Timeline(session)
    cuts = sorted(rng.sample(range(len(content)), 25))
    for start, stop in zip([0, *cuts], [*cuts, len(content)], strict=True):
        with session.events_file.open("ab") as log:
            log.write(content[start:stop])
        timeline.refresh()
        assert timeline.events == events[: content[:stop].count(b"\n")]


def test_a_half_written_line_costs_only_itself():
    session = new_session()
    append_record(session.events_file, Notice(text="before"))
    with session.events_file.open("a") as log:
        log.write('{"kind": "noti')
    append_record(session.events_file, Notice(text="after"))
    assert Timeline(session).view().notices == ["before", "after"]


def test_a_replay_shows_each_moment_and_skips_idle_time():
    session = new_session()
    started = Started(
        time=100, settings={}, device="CPU", epochs=2, steps_per_epoch=2, parameters=1, vocabulary=1
    )
    pause = PauseChanged(time=110, paused=True), PauseChanged(time=5000, paused=False)
    for event in (started, progress(1, 105), *pause, progress(3, 5010), Ended(time=5011, state="finished")):
        append_record(session.events_file, event)
    for at in (107, 99_999):
        answer = Prediction(label="a", confidence=1, probabilities={"a": 1})
        append_record(session.prompts_file, Prompt(time=at, text=f"at {at}", prediction=answer, epoch=1))
    timeline = Timeline(session)
    assert timeline.duration == 25
    moments = [timeline.view(at) for at in (4, 8, 11, 22, 23, 25)]
    assert [(run.state, run.step, len(run.prompts)) for run in moments] == [
        ("running", 0, 0),
        ("running", 1, 1),
        ("paused", 1, 1),
        ("running", 3, 1),
        ("finished", 3, 1),
        ("finished", 3, 2),
    ]
    assert (moments[1].seconds_left, moments[3].epoch, moments[-1].seconds) == (3, 2, 21)


def test_a_run_whose_process_is_gone_is_interrupted():
    session = new_session()
    lock = RunLock(session.lock_file)
    Recorder(session).begin()
    Recorder(session).record(Notice(text="going"))
    timeline = Timeline(session)
    assert session.status().state == timeline.view().state == "running"
    lock.release()
    assert timeline.refresh()
    assert session.status().state == timeline.view().state == "interrupted"


def test_another_hosts_run_is_alive_while_its_heart_beats():
    session = new_session()
    session.lock_file.write_text("some-other-host")
    assert session.is_running()
    os.utime(session.lock_file, (0, 0))
    assert not session.is_running()


def test_a_silent_hosts_run_can_be_taken_over(monkeypatch):
    monkeypatch.setattr(liveness, "HEARTBEAT_SECONDS", 0.01)
    session = new_session()
    session.lock_file.write_text("some-other-host")
    RunLock(session.lock_file).release()
    assert not session.is_running()


def test_the_heartbeat_stands_in_where_the_disk_has_no_locks(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", unsupported)
    monkeypatch.setattr(liveness, "HEARTBEAT_SECONDS", 0.2)
    session = new_session()
    lock = RunLock(session.lock_file)
    assert session.is_running()
    with pytest.raises(SessionError, match="in use"):
        RunLock(session.lock_file)
    lock.release()
    assert not session.is_running()


def test_sessions_made_at_once_get_different_names():
    with ThreadPoolExecutor(4) as pool:
        names = {session.name for session in pool.map(lambda _: new_session(), range(12))}
    assert names == {f"my-data-cnn-{number}" for number in range(1, 13)}


def test_no_name_is_taken_twice():
    first, second = new_session("first"), new_session("second")
    for clash in (lambda: new_session("first"), lambda: second.rename("first")):
        with pytest.raises(SessionError, match="Name taken"):
            clash()
    renamed = second.rename("[b]third")
    first.delete()
    assert [listing.session.path for listing in SessionStore().listings()] == [renamed.path]


@pytest.mark.parametrize("name", ["", "latest", "a/b", "..", ".hidden", "-x", "tab\t", "\x1b[2J", "x" * 300])
def test_unsafe_names_are_refused(name):
    with pytest.raises(SessionError, match="Bad session name"):
        new_session(name)


def test_latest_can_mean_the_newest_finished_run():
    new_session("good", "finished")
    new_session("bad", "failed")
    assert SessionStore().open("latest").name == "bad"
    assert SessionStore().open("latest", finished=True).name == "good"


def test_a_damaged_or_newer_session_is_named_and_hides_no_other():
    new_session("fine", "finished")
    new_session("broken").manifest_file.write_text("{")
    new_session("future").manifest_file.write_text(json.dumps({"format": 99}))
    problems = {listing.session.name: listing.problem for listing in SessionStore().listings()}
    assert problems["fine"] is None
    assert "Damaged" in problems["broken"]
    with pytest.raises(SessionError, match="newer release"):
        SessionStore().open("future")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(tmp_path / "file") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]
