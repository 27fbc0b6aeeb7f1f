"""Measuring one cell, after making whatever it works on."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from everything.cells import FEATURES, WITHOUT_DATA, WORDS, Cell
from everything.job import Job
from everything.worker import steps_of
from measuring import PROGRAM, Failed, OutOfMemory, measure, run_json, without_cached_embeddings

HERE = Path(__file__).parent
START_UP_REPEATS = 5


def newest_compiled_code():
    folder = os.environ.get("NUMBA_CACHE_DIR") or Path(find_spec("textclf").origin).parent
    return max((file.stat().st_mtime for file in Path(folder).rglob("*.nbc")), default=0)


class Bench:
    def __init__(self, scratch, memory):
        self._scratch, self._memory = scratch, memory
        for name in ("data", "sessions"):
            (scratch / name).mkdir(parents=True, exist_ok=True)
        # As pip does on installing. Under PYTHONDONTWRITEBYTECODE every process would compile them anew.
        folders = [Path(find_spec(package).origin).parent for package in ("textclf", "textclf_tui")]
        subprocess.run([sys.executable, "-m", "compileall", "-q", *folders], check=True)

    def result_of(self, cell, seconds):
        """A cell that is still going after `seconds` has failed."""
        try:
            self._prepare(cell)
            repeats = START_UP_REPEATS if cell.feature in WITHOUT_DATA else 1
            tries = [self._without_compiling(cell, seconds) for _ in range(repeats)]
            return {"state": "done"} | sorted(tries, key=lambda each: each["seconds"])[repeats // 2]
        except OutOfMemory as error:
            return {"state": "skipped", "why": "memory", "detail": f"stopped {error}"}
        except Failed as error:
            return {"state": "failed", "detail": str(error).strip()[-2500:]}

    def _prepare(self, cell):
        with self._job(cell) as job:
            if not job.data.with_suffix(".json").exists():
                sizes = map(str, (cell.rows, WORDS[cell.length]))
                subprocess.run([sys.executable, "-P", HERE / "texts.py", job.data, *sizes], check=True)
        models = [cell.model] * FEATURES[cell.feature].needs_session
        for model in models + ["baseline"] * (cell.feature in ("compare", "sessions")):
            if not job.but(model=model).session.exists():
                self._figures(Cell("train", "command", model, cell.length, cell.rows), float("inf"))

    def _without_compiling(self, cell, seconds):
        """numba compiles once for each installation, so a try in which it did is made again."""
        before = newest_compiled_code()
        figures = self._figures(cell, seconds)
        return figures if newest_compiled_code() == before else self._figures(cell, seconds)

    def _figures(self, cell, seconds):
        with self._job(cell) as job:
            paths = [HERE.parent, HERE.parents[1], *filter(None, [os.environ.get("PYTHONPATH")])]
            places = without_cached_embeddings(job.folder) | {"TEXTCLF_SESSIONS": str(job.store)}
            limits = {"seconds": seconds, "memory": self._memory}
            if cell.interface == "command":
                return self._command(job, environment=places, **limits)
            worker = [
                sys.executable,
                "-Pm",
                "everything.worker",
                json.dumps(asdict(cell)),
                job.scratch,
                job.folder,
            ]
            places["PYTHONPATH"] = os.pathsep.join(map(str, paths))
            figures, usage = run_json(
                worker, environment=places, count_root=cell.interface != "app", **limits
            )
            return figures | {"peak": usage.peak, "process": usage.seconds}

    def _command(self, job, **options):
        figures, printed = {}, job.folder / "printed"

        def run(*arguments):
            with printed.open("wb") as output:
                usage = measure([PROGRAM, *arguments], output, **options)
            figures.update(asdict(usage), process=usage.seconds)
            return printed

        steps_of(job.cell)(job, run)
        return figures

    @contextmanager
    def _job(self, cell):
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            yield Job(cell, self._scratch, Path(folder))
