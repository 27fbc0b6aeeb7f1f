from pathlib import Path

import pytest

import textclf
from textclf.prediction import Predictor
from textclf.sessions import Session


@pytest.fixture(scope="session")
def model_of(tmp_path_factory, topics_csv, tiny_encoder):
    """Trains each model once, when it is first asked for."""
    root, trained = tmp_path_factory.mktemp("explained"), {}

    def train(model, **settings):
        key = model, str(settings)
        if model in ("hybrid", "transformer"):
            settings["encoder"] = str(tiny_encoder)
        if model == "transformer":
            settings |= {"learning_rate": 0.003, "batch_size": 4}
        if key not in trained:
            run = textclf.train(topics_csv, model=model, sessions=root, threads=1, epochs=4, **settings)
            trained[key] = Predictor(Session(Path(run.session)), threads=1)
        return trained[key]

    return train
