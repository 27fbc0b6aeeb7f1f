"""Sentence embeddings on disk, found by the hash of their text. Losing any of it only costs time."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from textclf.sessions.files import replacing

MOST_BYTES = 10 * 2**30


class EmbeddingCache:
    def __init__(self, identity: str) -> None:
        self._root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "textclf", "embeddings")
        self._identity = identity

    def fill(self, hashes: NDArray[np.uint64], vectors: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Write the vectors that are known for these sorted hashes, and say which they were."""
        found = np.zeros(len(hashes), bool)
        with suppress(OSError):
            for path in sorted(self._root.glob(f"{self._identity}-*")):
                with suppress(OSError, SafetensorError), safe_open(path, "numpy") as part:
                    _, ours, theirs = np.intersect1d(hashes, part.get_tensor("hashes"), True, True)
                    if not found[ours].all():
                        vectors[ours] = part.get_tensor("vectors")[theirs]
                        found[ours] = True
                        path.touch()
        return found

    def add(self, hashes: NDArray[np.uint64], vectors: NDArray[np.float32]) -> None:
        with suppress(OSError):
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)  # A vector says much about its text.
            with replacing(self._root / f"{self._identity}-{secrets.token_hex(6)}.safetensors") as scratch:
                scratch.write_bytes(save({"hashes": hashes, "vectors": vectors}))
            self._forget_the_least_used()

    def _forget_the_least_used(self) -> None:
        size = 0
        for path in sorted(self._root.glob("[!.]*"), key=lambda path: path.stat().st_mtime, reverse=True):
            size += path.stat().st_size
            if size > MOST_BYTES:
                path.unlink()
