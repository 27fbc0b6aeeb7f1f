"""Records the example session, and with `fixtures` a small session of each learner in the current format.

A released format's fixtures are never recorded again: they show that later versions still open it.
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import textclf
from textclf.sessions import Session, SessionStore
from textclf.sessions.session import FORMAT_VERSION

ROOT = Path(__file__).parents[1]
EXAMPLE_PROMPTS = [
    "My parcel was due on Monday and it still is not here",
    "You charged my card twice",
    "The app crashes when I ask for a refund",
]


def record(folder: Path, prompts: list[str], *data: object, **settings: object) -> Session:
    shutil.rmtree(folder, ignore_errors=True)
    result = textclf.train(*data, name=folder.name, sessions=folder.parent, **settings)
    predictor, session = textclf.load(result), SessionStore().open(result)
    for text, answer in zip(prompts, predictor.predict(prompts), strict=True):
        session.record_prompt(text, answer, predictor.epoch)
    session.lock_file.unlink()
    return session


def record_example() -> None:
    settings = {"model": "bilstm", "embedding_size": 32, "hidden_size": 32, "batch_size": 8, "epochs": 12}
    record(ROOT / "sessions" / "example", EXAMPLE_PROMPTS, "sample", **settings)


def record_fixtures() -> None:
    sys.path.append(str(ROOT / "tests"))
    from topics import save_tiny_encoder, topic_rows

    texts, labels = zip(*topic_rows(90), strict=True)
    small = {"embedding_size": 4, "hidden_size": 4, "learning_rate": 0.05}
    with tempfile.TemporaryDirectory(prefix="fixture-") as scratch, contextlib.chdir(scratch):
        encoder = save_tiny_encoder(Path("encoder").absolute(), width=8)
        Path("vectors.txt").write_text("invoice 1 0\nparcel 0 1\npassword -1 0\nlorry 0 2\n")
        cases = {
            "ngram": ([[label, "money"] if label == "billing" else [label] for label in labels], {}),
            "hybrid": (labels, {"encoder": encoder}),
            "bilstm": (labels, small | {"head_size": 4}),
            "cnn": ([label == "login" for label in labels], small | {"vectors": "vectors.txt"}),
            "transformer": (labels, {"encoder": encoder, "learning_rate": 0.01}),
        }
        for model, (targets, settings) in cases.items():
            folder = ROOT / "tests" / "engine" / "runs" / f"format-{FORMAT_VERSION}" / model
            record(
                folder,
                ["late parcel lorry", "Invoice é 好"],
                texts,
                targets,
                model=model,
                epochs=3,
                **settings,
            )
            for file in filter(Path.is_file, folder.rglob("*")):  # The same length keeps safetensors valid.
                file.write_bytes(
                    file.read_bytes().replace(scratch.encode(), b"/gone".ljust(len(scratch), b"_"))
                )


if __name__ == "__main__":
    record_fixtures() if sys.argv[1:] == ["fixtures"] else record_example()
