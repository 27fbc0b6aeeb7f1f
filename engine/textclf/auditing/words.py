"""Texts as words, read as the ngram model reads them by default."""

from textclf.auditing.watching import Watch
from textclf.data.arrays import Strings
from textclf.linear.compiling import in_parallel
from textclf.linear.words import WordReader, Words, blocks_of
from textclf.settings import Settings
from textclf.text.tokenizer import Tokenizer


def read_words(texts: Strings, threads: int, watch: Watch) -> list[Words]:
    reader = WordReader(Tokenizer.from_settings(Settings()))
    # Cut as for one thread, so that no result depends on how many there are.
    return in_parallel(watch.checking(reader.read), blocks_of(texts, 1), threads)
