"""Which encoder to use, and getting its folder."""

import re
from collections.abc import Generator
from pathlib import Path

import regex

from textclf.data.arrays import Strings
from textclf.downloads.fetching import cached_file, download
from textclf.errors import SettingsError
from textclf.sessions.events import Phase
from textclf.settings import Settings

# By (fine-tuning, on a GPU). A CPU gets the smallest good encoder, and a GPU one of BERT's size.
ENGLISH = {
    (False, False): "sentence-transformers/all-MiniLM-L6-v2",
    (True, False): "sentence-transformers/all-MiniLM-L6-v2",
    (False, True): "sentence-transformers/all-mpnet-base-v2",
    (True, True): "FacebookAI/roberta-base",
}
MULTILINGUAL = dict.fromkeys(ENGLISH, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2") | {
    (True, True): "FacebookAI/xlm-roberta-base"
}
_COMMONEST_ENGLISH = {"the", "and", "of", "to", "is", "it", "that", "for", "with", "you", "this", "my", "not"}
_LEAST_ENGLISH_SHARE = 0.04  # Those words make up about a sixth of English prose.
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_WEIGHT_FILES = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


def choose_encoder(settings: Settings, texts: Strings, *, fine_tuning: bool) -> str:
    if settings.encoder:
        return settings.encoder
    from textclf.training.devices import choose_device

    on_gpu = choose_device(settings.device).type == "cuda"
    return (ENGLISH if _looks_english(texts) else MULTILINGUAL)[fine_tuning, on_gpu]


def locate_encoder(reference: str) -> str:
    """A folder's absolute path, or a Hub id as it is. A mistyped path never goes to the network."""
    path = Path(reference).expanduser()
    if path.is_dir():
        if not (path / "config.json").is_file():
            raise SettingsError(
                "Not an encoder", f"{path} has no config.json", "Give a folder from save_pretrained."
            )
        return str(path.absolute())
    if path.exists() or not _HUB_ID.fullmatch(reference):
        raise SettingsError("No such encoder folder", reference, "Give a folder or a Hugging Face Hub id.")
    return reference


def encoder_at_hand(reference: str) -> Path | None:
    """Its folder, if that needs no download."""
    reference = locate_encoder(reference)
    return Path(reference) if Path(reference).is_absolute() else _cached_folder(reference)


def fetch_encoder(reference: str) -> Generator[Phase, None, Path]:
    if not encoder_at_hand(reference):
        advice = (
            f"Give a folder with --set encoder=PATH, or run `textclf-tui fetch {reference}` on a login node."
        )
        yield from download(reference, shown_as=reference, advice=advice)
    folder = encoder_at_hand(reference)
    assert folder
    return folder


def _cached_folder(repository: str) -> Path | None:
    weights = next(filter(None, (cached_file(repository, name) for name in _WEIGHT_FILES)), None)
    if weights and any(
        weights.with_name(name).exists() for name in ("tokenizer.json", "tokenizer_config.json")
    ):
        return weights.parent
    return None


def _looks_english(texts: Strings) -> bool:
    rows = range(0, len(texts), max(len(texts) // 500, 1))
    sample = " ".join(texts[row].as_py()[:500] for row in rows)
    words = regex.findall(r"\p{L}+", sample.lower())
    if sum(word in _COMMONEST_ENGLISH for word in words) >= _LEAST_ENGLISH_SHARE * len(words):
        return True
    # Titles and keywords have few such words in any language, so their letters decide.
    return len(words) < 10 * len(rows) and sum(not word.isascii() for word in words) < 0.01 * len(words)
