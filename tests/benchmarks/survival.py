"""Runs that outlive SSH and kills, large session folders, and two ranks beside one."""

import argparse
import asyncio
import getpass
import json
import os
import random
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import psutil
from measuring import PROGRAM, run_json

import textclf
from textclf.sessions import SessionStore, Timeline, read_result
from textclf.sessions.events import EpochEnded, Progress, Started

SMALL_RUN = ["train", "sample", "--model", "bilstm", "--epochs", "6", "--set=checkpoint_seconds=0"]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("Timed out")
        time.sleep(0.01)


def view(name):
    session = SessionStore().root / name
    return Timeline(SessionStore().open(name)).view() if session.exists() else None


def has_stepped(name):
    return (run := view(name)) and run.progress


def ssh(scratch):
    """Kills the client of a real OpenSSH server on loopback in mid-run, for the command and for the app."""
    for key in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", scratch / key], check=True)
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    (scratch / "known").write_text(f"[127.0.0.1]:{port} {(scratch / 'host.pub').read_text()}")
    (scratch / "sshd").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {scratch}/host\nAuthorizedKeysFile {scratch}/client.pub\n"
        "PasswordAuthentication no\nKbdInteractiveAuthentication no\nStrictModes no\nPidFile none\nLogLevel ERROR\n"
    )
    login = [
        "ssh",
        "-F",
        "none",
        "-p",
        str(port),
        "-i",
        scratch / "client",
        f"-oUserKnownHostsFile={scratch}/known",
    ]
    login += ["-oBatchMode=yes", f"{getpass.getuser()}@127.0.0.1"]
    program = f"stty cols 100 rows 30 2>/dev/null; TERM=xterm {PROGRAM} %s --sessions {SessionStore().root}"
    long_run = "--model bilstm --epochs 150 --set patience=0"

    def client(arguments, *options):
        command = [login[0], *options, *login[1:], program % arguments]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def cut_off(first, name):
        wait_until(lambda: has_stepped(name))
        first.kill()
        first.wait()
        time.sleep(1)
        state_after = SessionStore().open(name).status().state
        attached, _ = run_json([*login, program % f"attach {name} --json"])
        wait_until(
            lambda: not [p for p in psutil.process_iter(["cmdline"]) if is_ours(p.info["cmdline"] or [])]
        )
        print(
            f"  {state_after} after the kill; a second login saw it become {attached['state']}; process gone"
        )
        if (state_after, attached["state"]) != ("running", "finished"):
            sys.exit("The run did not survive")

    def is_ours(command):
        return str(PROGRAM) in command and str(SessionStore().root) in command

    server = subprocess.Popen([shutil.which("sshd") or "/usr/sbin/sshd", "-D", "-e", "-f", scratch / "sshd"])
    try:
        wait_until(lambda: subprocess.run([*login, "true"], capture_output=True).returncode == 0, 20)
        for name, options in (("with-terminal", ["-tt"]), ("without-terminal", [])):
            print(f"train, {name}:")
            cut_off(client(f"train sample {long_run} --name {name}", *options), name)
        print("the app:")
        app = client(shlex.quote(str(given.data / "ag_news")), "-tt")
        for keys in (b"2", b"\x1b[C\x1b[C", b"t"):  # Train, two models on, start.
            time.sleep(5)
            app.stdin.write(keys)
            app.stdin.flush()
        cut_off(app, "ag_news-bilstm-1")
    finally:
        server.terminate()


def kills(_):
    began = time.monotonic()
    whole, _ = run_json([PROGRAM, *SMALL_RUN, "--name", "whole", "--json"])
    lifetime = Timeline(SessionStore().open("whole")).duration
    rng, states = random.Random(0), []
    for number in range(given.kills):
        name = f"killed-{number}"
        with subprocess.Popen(
            [PROGRAM, *SMALL_RUN, "--name", name], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as run:
            # Most of so short a run is imports, so two kills in three wait for the first step.
            wait_until(lambda name=name, early=number % 3 == 0: view(name) if early else has_stepped(name))
            time.sleep(rng.uniform(0, whole["seconds"]["fit"] if number % 3 else lifetime))
            run.kill()
        listed, _ = run_json([PROGRAM, "sessions", "--json"])
        states.append(next(each["state"] for each in listed if each["name"] == name))
        subprocess.run([PROGRAM, "replay", name], check=True, stdout=subprocess.DEVNULL)
        if states[-1] != "finished":
            textclf.resume(name)
        result = read_result(SessionStore().open(name)).model_dump(mode="json")
        if states[-1] == "running" or any(result[split] != whole[split] for split in ("validation", "test")):
            sys.exit(f"{name} was {states[-1]}, and did not resume to the same scores")
    print(
        f"{given.kills} kills: {dict(Counter(states))}; all resumed to the same scores ({time.monotonic() - began:.0f} s)"
    )


def scale(scratch):
    run_json([PROGRAM, *SMALL_RUN, "--name", "seed", "--json"])
    seed = SessionStore().open("seed")
    for number in range(1000):
        shutil.copytree(
            seed.path, scratch / "many" / f"run-{number}", ignore=shutil.ignore_patterns("*.safetensors")
        )
    listed, usage = run_json([PROGRAM, "sessions", "--json", "--sessions", scratch / "many"])
    print(f"{len(listed):,} sessions list in {usage.seconds:.2f} s, as a whole command")

    # The log that the loop writes for a million steps of a quarter of a second, which is three days.
    events = Timeline(seed).events
    started, epoch = (
        next(event for event in events if isinstance(event, kind)) for kind in (Started, EpochEnded)
    )
    report = next(event for event in events if isinstance(event, Progress))
    lines = [started.model_copy(update={"time": 0, "epochs": 100, "steps_per_epoch": 10_000})]
    for step in range(16, 10**6 + 1, 16):
        lines.append(report.model_copy(update={"time": step / 4, "step": step, "loss": random.random()}))
        if step % 10_000 == 0:
            lines.append(epoch.model_copy(update={"time": step / 4, "step": step, "epoch": step // 10_000}))
    seed.events_file.write_text("".join(line.model_dump_json() + "\n" for line in lines))
    opening, seeks = asyncio.run(replay_in_the_app(seed))
    print(
        f"a million steps ({len(lines):,} events): open {opening:.2f} s, slowest seek {max(seeks) * 1000:.0f} ms"
    )


async def replay_in_the_app(session):
    from textclf_tui.app import Workbench

    app = Workbench(store=SessionStore())
    async with app.run_test(size=(160, 48)) as pilot:
        await pilot.pause(1)
        await pilot.press("2")
        began = time.perf_counter()
        app.runs.open_session(session, replay_speed=1)
        while not app.runs.open:
            await asyncio.sleep(0.005)
        opening, seeks = time.perf_counter() - began, []
        app.runs.steer_replay("toggle")
        for share in (0.1, 0.9, 0.5, 0.99, 0.3, 0.7, 0.95):
            await pilot.pause()
            painted, began = asyncio.Event(), time.perf_counter()
            app.runs.steer_replay("seek", share * app.runs.open.timeline.duration)
            app.call_after_refresh(painted.set)
            await painted.wait()
            seeks.append(time.perf_counter() - began)
    return opening, seeks[1:]


def memory(_):
    command = [
        PROGRAM,
        "train",
        given.data / "airline_tweets",
        "--model",
        "bilstm",
        "--epochs",
        "100",
        "--set=patience=0",
    ]
    with subprocess.Popen(
        [*command, "--name", "long"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        sizes = []
        for epoch in (10, 30, 50, 70, 90):
            while (
                not (status := SessionStore().root / "long" / "status.json").exists()
                or json.loads(status.read_text())["epoch"] < epoch
            ):
                time.sleep(0.5)
            sizes.append(f"{psutil.Process(run.pid).memory_info().rss / 1e6:.0f}")
    print(f"memory after 10, 30, 50, 70 and 90 epochs: {', '.join(sizes)} MB")


def ranks(_):
    command = [PROGRAM, "train", given.data / "ag_news", "--model", "bilstm", "--json"]
    for name, options in (("one process", []), ("two ranks", ["--devices", "cpu,cpu"])):
        results = [run_json([*command, *options, "--seed", seed])[0] for seed in range(2)]
        scores = ", ".join(f"{result['test']['accuracy']:.4f}" for result in results)
        print(
            f"{name}: test accuracy {scores}; {mean(result['rows_per_second'] for result in results):,.0f} rows/s"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ssh, kills, scale, memory, ranks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).absolute(), help="the folder that holds ag_news")
    parser.add_argument("only", nargs="*", help=f"of {', '.join(parts)}")
    parser.add_argument("--kills", type=int, default=50)
    given = parser.parse_args()
    for part in given.only or parts:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TEXTCLF_SESSIONS"] = f"{folder}/sessions"
            parts[part](Path(folder))
