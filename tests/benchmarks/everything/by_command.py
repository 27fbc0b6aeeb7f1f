"""Each feature as a whole command. `run` gives back the file that holds what it printed."""

import json
import re
import shutil

from everything.job import NEAREST, require

LISTED_SESSIONS = 100


def start_up(job, run):
    require("Commands:" in run("--help").read_text(), "list the commands")


def sessions(job, run):
    for number in range(LISTED_SESSIONS):
        job.list_in_store(job.baseline, f"run-{number}")
    require(run("sessions").read_text().count("finished") == LISTED_SESSIONS, "list every session")


def read(job, run):
    require(_json(run, "inspect", job.data)["rows"] == job.cell.rows, "read every row")


def audit(job, run):
    with run("audit", job.data, "--json").open() as printed:  # Too large to parse in the measuring process.
        head = printed.read(2000)
    require(re.search(rf'"rows": ?{job.cell.rows},.*"suggested"', head, re.DOTALL), "rank the labels")


def train(job, run):
    settings = [f"--set={name}={value}" for name, value in job.settings.items()]
    result = _json(run, "train", job.data, *settings)
    require(result["state"] == "finished" and result["test"]["rows"], "finish and test the run")
    shutil.rmtree(job.session, ignore_errors=True)
    shutil.move(result["session"], job.session)


def predict_one(job, run):
    answer = _json(run, "predict", job.session, job.facts["prompts"][0])
    require(answer["label"] in job.facts["labels"], "answer")


def predict_many(job, run):
    answers = job.folder / "answers.csv"
    run("predict", job.session, "--file", job.data, "--output", answers)
    with answers.open("rb") as lines:
        require(sum(1 for _ in lines) == job.cell.rows + 1, "answer every row")


def evaluate(job, run):
    require(_json(run, "evaluate", job.session, job.data)["test"]["rows"] == job.cell.rows, "score every row")


def explain(job, run):
    answer = _json(run, "predict", job.session, job.facts["prompts"][0], "--explain", "--similar", NEAREST)
    require(any(word["weight"] for word in answer["explanation"]), "weigh the words")
    require([bool(row["row"]) for row in answer["similar"]] == [True] * NEAREST, "find rows in the data")


def compare(job, run):
    require(_json(run, "compare", job.baseline, job.session)["paired"]["tests"], "test the difference")


def replay(job, run):
    require("Run finished" in run("replay", job.session).read_text(), "reach the end")


def export(job, run):
    run("export", job.session, "--output", job.exports / f"model.{job.format}")
    job.require_export()


export_html = export_onnx = export


def _json(run, *arguments):
    return json.loads(run(*arguments, "--json").read_text())
