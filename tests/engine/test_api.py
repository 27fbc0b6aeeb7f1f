"""The improving loop, from Python alone."""

import json

import pytest

import textclf
from topics import topic_rows, write_rows


@pytest.fixture
def rows():
    texts, labels = zip(*topic_rows(240), strict=True)
    return list(texts), list(labels)


def test_every_public_name_is_callable_whatever_was_imported():
    import textclf.exporting
    import textclf.tuning

    assert all(callable(getattr(textclf, name)) for name in dir(textclf))


def test_audit_finds_a_flipped_label_and_a_copy(rows, capfd):
    texts, labels = rows
    right, labels[7] = labels[7], next(label for label in labels if label != labels[7])
    found = textclf.audit([*texts, texts[20]], [*labels, labels[20]])
    assert (found.label_issues[0].row, found.label_issues[0].suggested) == (8, right)
    assert [21, 241] in [sorted(row.row for row in group.rows) for group in found.duplicates]
    assert capfd.readouterr() == ("", "")
    textclf.audit(texts, labels, progress=True)
    assert "%" in capfd.readouterr().err


def test_a_model_explains_abstains_and_is_exported(topics_csv, tmp_path):
    result = textclf.train(topics_csv)
    assert len(repr(result)) < 800
    model, text = textclf.load(result), topic_rows(1)[0][0]
    [explanation], [similar] = model.explain([text]), model.similar([text], 3)
    assert explanation.label == model.predict([text])[0].label == similar[0].label and len(similar) == 3
    assert textclf.threshold(result, 0.99).state == "saved"
    bundle = textclf.export(result, "bundle", tmp_path / "model")
    assert textclf.load(bundle).predict(["zzz"])[0].label is None
    assert textclf.threshold(result, clear=True).state == "trained"
    assert textclf.load(result).predict(["zzz"])[0].label is not None
    with pytest.raises(textclf.TextclfError, match="only one"):
        textclf.threshold(result, 0.5, recall=0.5)


def test_a_bundle_among_the_sessions_only_predicts(topics_csv):
    result = textclf.train(topics_csv, name="first")
    textclf.export(result, "bundle", f"{result.session}-bundle")
    assert textclf.load("first-bundle").labels == textclf.load("first").labels
    assert textclf.resume(epochs=5).session == result.session
    for use in (textclf.evaluate, textclf.resume, textclf.threshold, textclf.export):
        with pytest.raises(textclf.TextclfError, match="is a bundle"):
            use("first-bundle")


def test_evaluate_lists_mistakes(rows):
    texts, labels = rows
    result = textclf.train(texts, labels)
    wrong = next(label for label in labels if label != labels[0])
    [mistake] = textclf.evaluate(result, texts[:30], [wrong, *labels[1:30]], errors=1).errors
    assert (mistake.text, mistake.true, mistake.predicted) == (texts[0], wrong, labels[0])


def test_a_tuned_model_is_compared_with_the_default(topics_csv, capfd):
    default = textclf.train(topics_csv)
    tuned = textclf.tune(topics_csv, budget=60, models=["ngram"], trials=2, progress=True)
    assert "Finished 100%" in capfd.readouterr().err
    assert tuned.tuning.score >= tuned.tuning.default_score == default.validation.macro_f1
    compared = textclf.compare(default, tuned, prompts="my invoice")
    assert compared.same_rows and compared.paired.scores[0].accuracy == pytest.approx(default.test.accuracy)
    answers = json.loads(compared.model_dump_json())["prompts"][0]["answers"]
    assert answers[0]["label"] == textclf.load(default).predict("my invoice")[0].label
    with pytest.raises(textclf.TextclfError, match="two sessions"):
        textclf.compare(default)


def test_a_linear_model_is_calibrated_on_the_epoch_that_it_is_saved_from(rows):
    texts, labels = rows
    noisy = [labels[row - 1] if row % 3 == 0 else label for row, label in enumerate(labels)]
    for seed in range(3):
        assert textclf.train(texts, noisy, epochs=6, seed=seed).best_epoch == 6


def test_slips_are_named(rows):
    with pytest.raises(textclf.TextclfError, match="need their labels"):
        textclf.train(rows[0])
    with pytest.raises(textclf.TextclfError, match="an argument of its own"):
        textclf.compare(["first", "second"])


def test_many_paths_under_home_are_not_taken_for_texts(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for part in range(4):
        write_rows(tmp_path / f"part-{part}.csv", topic_rows(60, seed=part))
    assert textclf.audit([f"~/part-{part}.csv" for part in range(4)]).rows == 240
