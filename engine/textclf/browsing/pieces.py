"""Texts as an encoder's own tokeniser splits them."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from textclf.data.arrays import Indices, Strings, strings
from textclf.settings import Settings
from textclf.text.cleaning import strip_markup
from textclf.text.pipeline import TokenView


class Pieces:
    keep_last = False

    def __init__(self, tokenizer_file: Path, settings: Settings) -> None:
        self._settings = settings
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        added = self._tokenizer.get_added_tokens_decoder()
        self._unknown = {index for index, token in added.items() if "unk" in token.content.lower()}
        markers = self._tokenizer.num_special_tokens_to_add(False)
        self.max_tokens = settings.max_tokens and max(settings.max_tokens - markers, 1)

    def lengths(self, texts: Strings) -> Indices:
        encodings = self._tokenizer.encode_batch_fast(self._cleaned(texts), add_special_tokens=False)
        return np.fromiter(map(len, encodings), np.int64, len(texts))

    def view(self, text: str) -> list[TokenView]:
        [text] = self._cleaned(strings([text]))
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        pieces = zip(encoding.tokens, encoding.ids, encoding.offsets, strict=True)
        return [
            TokenView(
                text[start:end] if index in self._unknown else piece,
                known=index not in self._unknown,
                kept=not self.max_tokens or place < self.max_tokens,
            )
            for place, (piece, index, (start, end)) in enumerate(pieces)
        ]

    def _cleaned(self, texts: Strings) -> list[str]:
        settings = self._settings
        cleaned: list[str] = strip_markup(
            texts, settings.strip_html, settings.strip_urls, settings.strip_emails
        ).to_pylist()
        return cleaned
