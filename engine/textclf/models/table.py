"""The list of models. Code is named, not imported, so that listing them loads no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelKind:
    summary: str
    traits: tuple[str, ...]  # Decide which groups of settings apply.
    learner: str = "textclf.training.network_learner:NetworkLearner"
    scorer: str = "textclf.training.network_scorer:NetworkScorer"
    # For a network over words: what lies between its embedding and its head, and its adaptive settings.
    body: str = ""
    defaults: str = ""

    @property
    def keeps_last_epoch(self) -> bool:
        """As against its best. Such a model goes on to learn from the validation rows."""
        return "n-grams" in self.traits


MODELS = {
    "ngram": ModelKind(
        "A linear model over words and their parts. Trains in seconds on any language, with no download.",
        ("own tokens", "n-grams"),
        learner="textclf.linear.ngram:NgramLearner",
        scorer="textclf.linear.scorer:NgramScorer",
    ),
    "hybrid": ModelKind(
        "Joins a frozen pretrained encoder to the n-grams. The best on small data, and on a CPU.",
        ("own tokens", "n-grams", "encoder", "frozen encoder", "cut"),
        learner="textclf.linear.hybrid:HybridLearner",
        scorer="textclf.linear.hybrid:HybridScorer",
    ),
    "bilstm": ModelKind(
        "Reads each text in both directions. The best of the small networks, on long texts too.",
        ("own tokens", "words", "cut", "torch"),
        defaults="textclf.models.defaults:recurrent",
        body="textclf.models.recurrent:BidirectionalLSTM",
    ),
    "lstm": ModelKind(
        "Reads each text from start to end, with half the arithmetic of bilstm.",
        ("own tokens", "words", "cut", "torch"),
        defaults="textclf.models.defaults:recurrent",
        body="textclf.models.recurrent:ForwardLSTM",
    ),
    "cnn": ModelKind(
        "Finds telling phrases wherever they are. Good on short texts.",
        ("own tokens", "words", "cut", "torch", "convolution"),
        defaults="textclf.models.defaults:convolutional",
        body="textclf.models.convolutional:Convolutions",
    ),
    "transformer": ModelKind(
        "Fine-tunes a pretrained encoder. The most accurate, and slow without a GPU.",
        ("encoder", "fine-tuning", "cut", "torch"),
        learner="textclf.training.transformer_learner:TransformerLearner",
        scorer="textclf.training.transformer_scorer:TransformerScorer",
    ),
}
DEFAULT_MODEL = "ngram"
