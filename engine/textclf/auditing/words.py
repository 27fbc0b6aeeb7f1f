"""Texts as words, read as the ngram model reads them by default."""

from textclf.auditing.watching import Watch
from textclf.data.arrays import Strings
from textclf.linear.memory import using_up
from textclf.linear.words import WordReader, Words, blocks_of
from textclf.settings import Settings
from textclf.text.tokenizer import Tokenizer


class Reading:
    """Reads the texts for the first of its users, and keeps their words until the last has them."""

    def __init__(self, texts: Strings, users: int = 1) -> None:
        self._texts, self._users = texts, users
        self._kept: list[Words] = []

    def words(self, threads: int, watch: Watch) -> list[Words]:
        reader = WordReader(Tokenizer.from_settings(Settings()))
        # Cut as for one thread, so that no result depends on how many there are.
        blocks = self._kept or using_up(watch.checking(reader.read), blocks_of(self._texts, 1), threads)
        self._users -= 1
        self._kept = list(blocks) if self._users > 0 else []
        return blocks
