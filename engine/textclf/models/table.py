"""The list of models. Code is named, not imported, so that listing them loads no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelKind:
    summary: str
    traits: tuple[str, ...]  # Decide which groups of settings apply.
    defaults: str  # A function from settings and a DataProfile to the adaptive settings.
    body: str = ""  # For a network over words: the module between the embedding and the pooling.
    learner: str = "textclf.training.network_learner:NetworkLearner"
    scorer: str = "textclf.training.network_scorer:NetworkScorer"


MODELS = {
    "bilstm": ModelKind(
        "Reads each text in both directions. The most accurate of the three.",
        ("words", "torch"),
        defaults="textclf.models.defaults:recurrent",
        body="textclf.models.recurrent:BidirectionalLSTM",
    ),
    "lstm": ModelKind(
        "Reads each text from start to end, with half the arithmetic of bilstm.",
        ("words", "torch"),
        defaults="textclf.models.defaults:recurrent",
        body="textclf.models.recurrent:ForwardLSTM",
    ),
    "cnn": ModelKind(
        "Finds telling phrases wherever they are. Good on short texts.",
        ("words", "torch", "convolution"),
        defaults="textclf.models.defaults:convolutional",
        body="textclf.models.convolutional:Convolutions",
    ),
}
DEFAULT_MODEL = "bilstm"
