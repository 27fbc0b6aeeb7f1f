"""Every setting of a run. `--set`, the form, saved sessions and the reference page all come from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

from textclf.models.table import DEFAULT_MODEL


@dataclass(frozen=True)
class Group:
    """The heading that a setting is shown under, and the kind of model it is limited to."""

    title: str
    needs: str | None = None


RUN = Group("Run")
LOOP = Group("Run", needs="torch")
SCORING = Group("Scoring")
CLEANING = Group("Text")
TEXT = Group("Text", needs="own tokens")
WORDS = Group("Text", needs="words")
LENGTH = Group("Text", needs="cut")
ENCODER = Group("Encoder", needs="encoder")
FINE_TUNING = Group("Encoder", needs="fine-tuning")
LINEAR = Group("Linear model", needs="n-grams")
EMBEDDED = Group("Encoder", needs="frozen encoder")
NETWORK = Group("Network", needs="words")
CONVOLUTION = Group("Network", needs="convolution")
OPTIMISER = Group("Optimiser", needs="torch")
EMBEDDING = Group("Optimiser", needs="words")
HARDWARE = Group("Hardware")
PRECISION = Group("Hardware", needs="torch")
GRAPHS = Group("Hardware", needs="words")

ADAPTIVE = "adaptive"  # Marks a setting whose default the model chooses from the data.
Metric = Literal["auto", "macro_f1", "accuracy", "roc_auc", "average_precision", "loss"]


def _split_commas(value: object) -> object:
    if isinstance(value, str | int):
        return tuple(str(value).strip("[]()").replace(",", " ").split())
    return value


def _name_gpus(devices: Any) -> Any:
    if not isinstance(devices, tuple | list):
        return devices
    return tuple(f"cuda:{device}" if str(device).isdecimal() else device for device in devices)


COMMA_LIST = BeforeValidator(_split_commas)


class Settings(BaseModel):
    """A run's settings. Those in `model_fields_set` were chosen by the user or a recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    model: str = Field(DEFAULT_MODEL, description="The model to train.")
    recipe: str | None = Field(None, description="A named group of settings; any of them can be changed.")

    epochs: Annotated[int, RUN, ADAPTIVE] = Field(5, ge=1, description="Most passes over the training rows.")
    patience: Annotated[int, RUN, ADAPTIVE] = Field(
        3, ge=0, description="Stop after this many epochs with no better validation score; 0 runs them all."
    )
    seed: Annotated[int, RUN] = Field(
        0, ge=0, lt=2**32, description="Fixes the splits, initial weights, batch order and dropout."
    )
    device: Annotated[str, RUN] = Field(
        "auto", description="cpu, mps, cuda or cuda:N. auto takes the GPU with most free memory, if any."
    )
    devices: Annotated[tuple[str, ...], BeforeValidator(_name_gpus), COMMA_LIST, LOOP] = Field(
        (), description="Train on several devices at once, such as 0,1 for two GPUs."
    )
    validation_share: Annotated[float, RUN] = Field(
        0.1,
        gt=0,
        le=0.5,
        description="Share of rows held out for validation, where the data has no such split.",
    )
    test_share: Annotated[float, RUN] = Field(
        0.1,
        ge=0,
        lt=0.5,
        description="Share of rows held out for the test, where the data has no such split.",
    )

    checkpoint_seconds: Annotated[float, LOOP] = Field(
        60,
        ge=0,
        description="Time between checkpoints within an epoch, which is the most that a crash can lose.",
    )
    share_with_group: Annotated[bool, RUN] = Field(
        False, description="Let the session folder's group read it. Otherwise only its owner can."
    )

    metric: Annotated[Metric, SCORING] = Field(
        "auto",
        description="Validation score that picks the best epoch. "
        "auto is macro_f1 (multi-label: average_precision).",
    )
    positive: Annotated[str | None, SCORING] = Field(
        None,
        description="The positive class of a binary task. By default one named 1 or yes, else the rarer.",
    )
    class_weights: Annotated[bool, SCORING] = Field(
        False, description="Weigh the loss so that rare classes count as much as common ones."
    )
    calibrate: Annotated[bool, SCORING] = Field(True, description="Calibrate probabilities on validation.")

    lowercase: Annotated[bool, TEXT] = Field(True, description="Turn text to lower case.")
    strip_html: Annotated[bool, CLEANING] = Field(False, description="Drop HTML tags and decode entities.")
    strip_urls: Annotated[bool, CLEANING] = Field(False, description="Drop web addresses.")
    strip_emails: Annotated[bool, CLEANING] = Field(False, description="Drop e-mail addresses.")
    digits: Annotated[Literal["keep", "zero", "drop"], TEXT] = Field(
        "keep", description="Keep digits, turn each into 0, or drop them."
    )
    stop_words: Annotated[bool, TEXT] = Field(False, description="Drop English stop words.")
    extra_stop_words: Annotated[tuple[str, ...], COMMA_LIST, TEXT] = Field(
        (), description="More words to drop, separated by commas."
    )
    tokenizer: Annotated[Literal["unicode", "words", "letters", "joined_letters"], WORDS] = Field(
        "unicode",
        description="unicode keeps words, emoji and punctuation; words keeps runs of word characters; "
        "letters splits at every non-letter; joined_letters deletes non-letters.",
    )
    end_token: Annotated[bool, WORDS] = Field(
        False, description="Add a token that marks the end of each text."
    )
    vocabulary: Annotated[int, WORDS] = Field(
        100_000, ge=0, description="Most tokens to learn, padding and unknown included; 0 keeps all."
    )
    min_count: Annotated[int, WORDS, ADAPTIVE] = Field(
        1, ge=1, description="Times a word must occur in training to be learned."
    )
    max_tokens: Annotated[int, LENGTH, ADAPTIVE] = Field(
        256, ge=0, description="Longer texts are cut to this many tokens; 0 never cuts."
    )
    keep: Annotated[Literal["first", "last"], WORDS] = Field(
        "first", description="The end of a cut text to keep."
    )
    vectors: Annotated[str | None, WORDS] = Field(
        None,
        description="Pretrained word vectors: a GloVe, word2vec or fastText text file, or glove.6B.100d.",
    )
    freeze_vectors: Annotated[bool, WORDS] = Field(
        False, description="Keep the pretrained vectors unchanged."
    )

    encoder: Annotated[str | None, ENCODER, ADAPTIVE] = Field(
        None, description="A pretrained encoder: a Hugging Face Hub id, or a folder."
    )
    freeze_embeddings: Annotated[bool, FINE_TUNING] = Field(
        True, description="Keep the encoder's word embeddings unchanged, which is much faster."
    )
    encoder_weight: Annotated[float, EMBEDDED] = Field(
        1.25, gt=0, le=100, description="Weight of a text's embedding, where its n-grams have weight 1."
    )

    cost: Annotated[float, LINEAR, ADAPTIVE] = Field(
        1.0,
        ge=1e-6,
        le=1e6,
        description="Cost of a training error (an SVM's C). Lower it to fit less closely.",
    )
    max_features: Annotated[int, LINEAR, ADAPTIVE] = Field(
        2**20, ge=1, description="Most n-grams to learn; the commonest are kept."
    )
    char_ngrams: Annotated[int, LINEAR] = Field(
        5, ge=0, le=10, description="Longest run of characters within a word. The shortest is 3; 0 uses none."
    )

    embedding_size: Annotated[int, NETWORK, ADAPTIVE] = Field(
        128, ge=1, le=4096, description="Width of a word's embedding. Pretrained vectors bring their own."
    )
    hidden_size: Annotated[int, NETWORK, ADAPTIVE] = Field(
        64, ge=1, le=4096, description="LSTM units a direction, or filters a kernel size."
    )
    layers: Annotated[int, NETWORK] = Field(1, ge=1, le=16, description="Stacked LSTM or convolution layers.")
    kernel_sizes: Annotated[tuple[PositiveInt, ...], COMMA_LIST, CONVOLUTION] = Field(
        (1, 3, 5), min_length=1, description="Convolution widths in tokens, separated by commas."
    )
    stride: Annotated[int, CONVOLUTION] = Field(1, ge=1, description="Tokens between convolution windows.")
    pooling: Annotated[Literal["last", "mean", "max", "attention", "mixed"], NETWORK, ADAPTIVE] = Field(
        "max", description="How the states of a text become one vector; mixed is max beside attention."
    )
    head_size: Annotated[int, NETWORK] = Field(
        0, ge=0, le=4096, description="Width of a hidden layer with batch norm before the output; 0 for none."
    )
    dropout: Annotated[float, NETWORK, ADAPTIVE] = Field(
        0.3, ge=0, lt=1, description="Dropout before the output."
    )
    layer_dropout: Annotated[float, NETWORK] = Field(0, ge=0, lt=1, description="Dropout between layers.")
    embedding_dropout: Annotated[float, NETWORK, ADAPTIVE] = Field(
        0, ge=0, lt=1, description="Dropout on the embeddings."
    )
    word_dropout: Annotated[float, NETWORK, ADAPTIVE] = Field(
        0, ge=0, lt=1, description="Share of training words replaced by the unknown token."
    )
    init: Annotated[Literal["small", "torch", "keras"], NETWORK] = Field(
        "small", description="Initial weights: PyTorch's with small embeddings, PyTorch's own, or Keras's."
    )

    batch_size: Annotated[int, OPTIMISER, ADAPTIVE] = Field(64, ge=1, description="Rows a step.")
    optimizer: Annotated[Literal["adam", "adamw", "sgd"], OPTIMISER, ADAPTIVE] = Field(
        "adam", description="The update rule."
    )
    learning_rate: Annotated[float, OPTIMISER, ADAPTIVE] = Field(
        0.003, gt=0, description="Peak learning rate."
    )
    embedding_rate: Annotated[float, EMBEDDING, ADAPTIVE] = Field(
        0, ge=0, description="Rate of a row-wise Adagrad on the embedding; 0 leaves it to the optimiser."
    )
    weight_decay: Annotated[float, OPTIMISER, ADAPTIVE] = Field(
        0, ge=0, description="Weight decay outside the embedding: decoupled under adamw, else an L2 penalty."
    )
    schedule: Annotated[Literal["constant", "linear", "cosine"], OPTIMISER] = Field(
        "linear", description="How the rate falls after the warm-up."
    )
    warmup: Annotated[float, OPTIMISER, ADAPTIVE] = Field(
        0.05, ge=0, lt=1, description="Share of the steps over which the rate rises from zero."
    )
    clip: Annotated[float, OPTIMISER, ADAPTIVE] = Field(
        0, ge=0, description="Largest gradient norm; 0 does not clip."
    )

    precision: Annotated[Literal["auto", "float32", "bfloat16"], PRECISION] = Field(
        "auto", description="Arithmetic of a training step. auto is bfloat16 where the hardware has it."
    )
    threads: Annotated[int, HARDWARE] = Field(
        0, ge=0, le=256, description="Most CPU threads; 0 follows CPU affinity and container limits."
    )
    cuda_graphs: Annotated[bool, GRAPHS] = Field(
        False, description="Capture the step in CUDA graphs. This has not run on a GPU yet."
    )

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """Fill in what nobody chose."""
        return self.model_validate({**defaults, **self.chosen()})

    def chosen(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)
