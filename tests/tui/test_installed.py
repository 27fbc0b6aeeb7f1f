"""The built wheel, installed outside the checkout. It borrows only its dependencies from here."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tui.app.terminal import Terminal

PROJECT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_the_wheel_opens_trains_on_the_sample_and_replays(tmp_path, monkeypatch):
    run(sys.executable, "-m", "hatchling", "build", "--directory", tmp_path, cwd=PROJECT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(home := tmp_path / "environment", symlinks=True)
    python, command = home / "bin/python", str(home / "bin/textclf-tui")
    [wheel] = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    assert run(python, "-c", "import textclf; print(textclf.__file__)").startswith(str(packages))
    assert (packages / "textclf/py.typed").exists()
    assert wheel.name.split("-")[1] in run(command, "--version")
    with Terminal(command=[command]) as terminal:
        terminal.wait_for("Classes")
        terminal.press("t", until="finished")
    with Terminal("replay", "latest", "--speed", "1000", command=[command]) as terminal:
        terminal.wait_for("finished")
        terminal.press("3", until="Confusion")
    run(command, "export", "latest", "--format", "html", "--output", "report.html")
    assert "sample" in Path("report.html").read_text()
