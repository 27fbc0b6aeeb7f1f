"""An encoder's files in memory, and building its tokeniser and network from them. No remote code is run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc
import torch
import transformers
from safetensors.torch import load, save
from tokenizers import Tokenizer

from textclf.data.arrays import Strings, strings
from textclf.errors import TrainingError
from textclf.sessions.checkpoint import Assets, Checkpoint
from textclf.settings import Settings
from textclf.text.cleaning import strip_markup
from textclf.text.pipeline import Encoded, Located
from textclf.text.ragged import Ragged

WEIGHTS_FILE = "encoder.safetensors"
FACTS_FILE = "encoder.json"
_PREFIX = "encoder-"  # Keeps the encoder's own files apart from a model's other assets.
_BLOCK_ROWS = 10_000
_MOST_CHARACTERS_A_TOKEN = 100

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass
class Encoder:
    files: Assets  # The configuration and the tokeniser, as `save_pretrained` writes them.
    longest: int  # In tokens.
    pools_first_token: bool
    folder: Path | None = None
    weights: dict[str, torch.Tensor] = field(default_factory=dict)  # Used where there is no folder.

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        with _explained(folder), TemporaryDirectory() as scratch:
            options = {"trust_remote_code": False, "local_files_only": True}
            config = transformers.AutoConfig.from_pretrained(folder, **options)
            if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
                raise ValueError(f"{config.model_type} is not an encoder")
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("it has no tokeniser")
            tokenizer.save_pretrained(scratch)
            config.save_pretrained(scratch)
            files = {path.name: path.read_bytes() for path in Path(scratch).iterdir() if path.is_file()}
            if "tokenizer.json" not in files:
                raise ValueError("its tokeniser has no tokenizer.json form")
        # Some families keep their first two positions for padding.
        longest = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 514) - 2)
        pooling = folder / "1_Pooling" / "config.json"
        first = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token", False)
        return cls(files, longest, bool(first), folder)

    @classmethod
    def from_assets(cls, assets: Assets) -> Self:
        files = {
            name.removeprefix(_PREFIX): data for name, data in assets.items() if name.startswith(_PREFIX)
        }
        return cls(files, **json.loads(assets[FACTS_FILE]), weights=load(assets[WEIGHTS_FILE]))

    def assets(self, weights: dict[str, torch.Tensor] | None = None) -> Assets:
        """With the given weights, or else those of the bare encoder."""
        weights = self.build().state_dict() if weights is None else weights
        facts = {"longest": self.longest, "pools_first_token": self.pools_first_token}
        return {
            **{_PREFIX + name: data for name, data in self.files.items()},
            FACTS_FILE: json.dumps(facts).encode(),
            WEIGHTS_FILE: save({name: tensor.cpu().contiguous() for name, tensor in weights.items()}),
        }

    def build(self, outputs: int | None = None, seed: int = 0) -> Any:
        """The bare encoder, or with `outputs` the one that has a classification head."""
        values = json.loads(self.files["config.json"])
        config = transformers.CONFIG_MAPPING[values["model_type"]].from_dict(values)
        family: Any = transformers.MODEL_MAPPING
        if outputs:
            config.num_labels = outputs
            family = transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING
        origin = {"local_files_only": True} if self.folder else {"state_dict": dict(self.weights)}
        with (
            _explained(self.folder or "the saved encoder"),
            torch.random.fork_rng([], enabled=bool(self.folder)),
        ):
            if self.folder:
                torch.default_generator.manual_seed(seed)  # For the new head.
            return family[type(config)].from_pretrained(
                self.folder, config=config, dtype=torch.float32, ignore_mismatched_sizes=True, **origin
            )

    def fine_tuned(self, checkpoint: Checkpoint) -> Any:
        """The classifier that a run made of it."""
        self.weights |= {name: torch.from_numpy(weight) for name, weight in checkpoint.weights.items()}
        return self.build(checkpoint.card.decision.problem.outputs).eval()


class EncoderTokenizer:
    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        self._settings = settings
        self.tokenizer = Tokenizer.from_buffer(encoder.files["tokenizer.json"])
        self._most = min(settings.max_tokens or encoder.longest, encoder.longest)
        self.most_characters = self._most * _MOST_CHARACTERS_A_TOKEN
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max(self._most, 3))
        added = self.tokenizer.get_added_tokens_decoder()
        self._special = [index for index, token in added.items() if token.special]

    def encode(self, texts: Strings) -> Encoded:
        ids = Ragged.concatenate(
            [
                self._encode_block(texts.slice(start, _BLOCK_ROWS))
                for start in range(0, len(texts), _BLOCK_ROWS)
            ]
        )
        understood = ids.count(np.isin(ids.values, self._special)) < ids.lengths
        return Encoded(ids.append(0, ids.lengths == 0), understood)

    def locate(self, texts: list[str]) -> Located:
        """For texts without markup."""
        starts = strings([text[: self.most_characters] for text in texts])
        rows = self.tokenizer.encode_batch(starts.to_pylist())
        ids = _as_ragged([row.ids or [0] for row in rows])
        spans = [np.array(row.offsets or [(0, 0)], np.int64) for row in rows]
        return Located(ids, spans, ids.lengths >= self._most)

    def _encode_block(self, texts: Strings) -> Ragged:
        settings = self._settings
        texts = strip_markup(texts, settings.strip_html, settings.strip_urls, settings.strip_emails)
        # The tokeniser would read all of an enormous text before cutting it.
        texts = pc.utf8_slice_codeunits(texts, 0, self.most_characters)
        return _as_ragged([encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts.to_pylist())])


def _as_ragged(rows: list[list[int]]) -> Ragged:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return Ragged.from_lengths(np.fromiter(chain.from_iterable(rows), np.int32), lengths)


@contextmanager
def _explained(origin: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # transformers raises whatever its loaders do.
        cause = f"{origin}: {str(error).strip().partition(chr(10))[0][:300]}"
        advice = "Give an encoder that transformers loads without remote code."
        raise TrainingError("Cannot load the encoder", cause, advice) from error
