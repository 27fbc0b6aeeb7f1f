from pathlib import Path


def test_a_bundle_is_checked_and_predicts_as_its_session(command, trained, tmp_path):
    bundle = tmp_path / "my model"
    exported = command("export", trained, "--format", "bundle", "--output", bundle, "--json").json
    assert (exported["output"], exported["check"]["largest_difference"]) == (str(bundle), 0)
    own, bundled = (
        command("predict", each, "my parcel is late", "--json").json for each in (trained, bundle)
    )
    assert own == bundled
    assert "a bundle, which holds no rows" in command("predict", bundle, "x", "--similar", 2).err


def test_latest_goes_to_a_file_named_after_it_and_only_once(command, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ("export", "latest", "--format", "html", "--sessions", Path(trained).parent)
    assert f"Wrote {tmp_path / Path(trained).name}.html" in command(*arguments).out
    again = command(*arguments)
    assert again.status == 1 and "--force" in again.err
    assert command(*arguments, "--force").status == 0


def test_the_settings_repeat_the_run(command, trained, tmp_path):
    assert command("export", trained, "--output", tmp_path / "run.toml").status == 0
    repeated = command("train", "--config", tmp_path / "run.toml", "--json").json
    assert repeated["test"] == command("evaluate", trained, "--json").json["test"]


def test_a_missing_or_unfit_format_is_one_line(command, trained, tmp_path):
    missing = command("export", trained, "--output", tmp_path / "model")
    assert missing.status == 2 and "--format" in missing.err
    unfit = command("export", trained, "--format", "hf", "--output", tmp_path / "model")
    assert unfit.status == 1 and unfit.err.endswith("Export it as bundle or onnx.\n")
    misnamed = command("export", trained, "--format", "csv", "--output", tmp_path / "x.html")
    assert misnamed.status == 1 and "named as html" in misnamed.err
    assert not list(tmp_path.iterdir())
