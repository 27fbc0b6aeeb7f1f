"""Each feature as a call, in a fresh process. Only what is inside `timed()` counts.

A model's libraries are loaded before the clock starts, so that the time is the job's and the next size can be
estimated from it. `start_up` and `predict_one` are where loading them is timed.
"""

import csv
from itertools import islice

from everything.cells import ENCODERS
from everything.job import NEAREST, require

import textclf

WARM_UP_ROWS = 80
PAGE_ROWS = 50


def start_up(job, timed):
    with timed():
        calls = textclf.train, textclf.load
    require(all(map(callable, calls)), "import the calls")


def read(job, timed):
    from textclf.data import Source, load, make_splits

    with timed():
        splits = make_splits(load(Source(data=(str(job.data),))))
    require(len(splits.membership) == job.cell.rows, "read every row")


def bare_pyarrow(job, timed):
    """The yardstick for reading."""
    import pyarrow.csv

    with timed():
        table = pyarrow.csv.read_csv(job.data)
    require(len(table) == job.cell.rows, "read every row")


def browse(job, timed):
    from textclf.browsing import Browser, Query

    dataset = _dataset(job)
    with timed():
        browser = Browser(dataset)
        for query in (Query(), Query(sort="text")):
            page = [browser.text(row) for row in browser.select(query).rows[-PAGE_ROWS:]]
    require(len(page) == PAGE_ROWS and page[0].lower() <= page[-1].lower(), "sort the rows")


def search(job, timed):
    from textclf.browsing import Browser, Query

    browser = Browser(_dataset(job))
    with timed():
        found = browser.select(Query(job.facts["searched"]))
    require(len(found) == job.facts["matches"], "find every match")
    with timed(again=True):
        found = browser.select(Query(rf"\b{job.facts['searched']}\w* .*\b(of|the)\b", regex=True))
    require(0 < len(found) < job.facts["matches"], "find some of them by the pattern")


def audit(job, timed):
    textclf.audit(*_first_rows(job))
    with timed():
        found = textclf.audit(job.data)
    require(found.rows == job.cell.rows and found.label_issues, "rank the labels")


def tokenise(job, timed):
    texts, rows_tokenised = _dataset(job).texts, _tokeniser(job)
    rows_tokenised(texts.slice(0, WARM_UP_ROWS))
    with timed():
        rows = rows_tokenised(texts)
    require(rows == job.cell.rows, "tokenise every row")


def train(job, timed):
    textclf.train(*_first_rows(job), **job.settings)
    with timed():
        result = textclf.train(job.data, **job.settings)
    require(result.state == "finished" and result.test.rows, "finish and test the run")


def predict_one(job, timed):
    first, second = job.facts["prompts"]
    with timed():
        predictor = textclf.load(job.session)
        answers = predictor.predict([first])
    with timed(again=True):
        answers += predictor.predict([second])
    require(all(answer.label in job.facts["labels"] for answer in answers), "answer")


def predict_many(job, timed):
    predictor, texts = _warm_predictor(job), _dataset(job).texts.to_pylist()
    with timed():
        answers = predictor.predict(texts)
    require(len(answers) == job.cell.rows, "answer every row")


def evaluate(job, timed):
    textclf.evaluate(job.session, *_first_rows(job), device="cpu")
    with timed():
        result = textclf.evaluate(job.session, job.data, device="cpu")
    require(result.test.rows == job.cell.rows, "score every row")


def explain(job, timed):
    predictor = _warm_predictor(job)
    for again, text in enumerate(job.facts["prompts"]):
        with timed(again=again):
            [explanation], [nearest] = predictor.explain([text]), predictor.similar([text], NEAREST)
        require(any(word.weight for word in explanation.words), "weigh the words")
        require(len(nearest) == NEAREST, "find the nearest rows")


def compare(job, timed):
    call = textclf.compare
    with timed():
        comparison = call(job.baseline, job.session)
    require(comparison.paired.tests, "test the difference")


def replay(job, timed):
    from textclf.sessions import Session, Timeline

    with timed():
        timeline = Timeline(Session(job.session))
        views = [timeline.view(timeline.duration / 2), timeline.view()]
    require(views[-1].state == "finished", "reach the end")


def export(job, timed):
    _warm_predictor(job)
    with timed():
        textclf.export(job.session, output=job.exports / f"model.{job.format}")
    job.require_export()


export_html = export_onnx = export


def _dataset(job):
    from textclf.data import Source, load

    return load(Source(data=(str(job.data),)))


def _first_rows(job):
    """Cut short and in reverse, so that they are quick and leave no embedding that the cell could use."""
    with job.data.open(encoding="utf-8", newline="") as file:
        rows = list(islice(csv.DictReader(file), WARM_UP_ROWS))
    return [" ".join(row["text"].split()[4::-1]) for row in rows], [row["label"] for row in rows]


def _warm_predictor(job):
    predictor = textclf.load(job.session)
    predictor.predict(["A first text"])
    return predictor


def _tokeniser(job):
    """What the model's learner tokenises with, as a function that gives the number of rows."""
    from textclf.settings import choose_settings
    from textclf.text.tokenizer import Tokenizer
    from textclf.training.cpu import usable_cores

    settings = choose_settings(job.settings)
    if job.cell.model in ENCODERS:
        from textclf.encoders import encoder_at_hand
        from textclf.encoders.encoder import Encoder, EncoderTokenizer

        encoder = Encoder.from_folder(encoder_at_hand(settings.encoder))
        tokenizer = EncoderTokenizer(encoder, settings.with_defaults({"max_tokens": 256}))
        return lambda texts: len(tokenizer.encode(texts).ids)
    if job.cell.model == "ngram":
        from textclf.linear.words import WordReader

        reader = WordReader(Tokenizer.from_settings(settings))
        return lambda texts: sum(len(block.rows) for block in reader.read_blocks(texts, usable_cores()))
    from textclf.text.pipeline import fit_text

    return lambda texts: len(fit_text(texts, settings, len(job.facts["labels"])).encoded.ids)
