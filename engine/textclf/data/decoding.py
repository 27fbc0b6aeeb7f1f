"""A file's bytes as UTF-8, a block at a time."""

import codecs
from collections.abc import Iterator
from itertools import chain, islice

from textclf.data import limits
from textclf.data.files import File, read_blocks
from textclf.data.job import Job
from textclf.errors import DataError, SettingsError

_EVIDENCE_BLOCKS = 16
_BOM = codecs.BOM_UTF8
# chardet takes a file with colour codes or other control characters in its texts for a binary one.
_CONTROLS_AS_SPACES = bytes(32 if 0 < byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256))
_NEVER_IN_TEXT = bytes([*range(2, 8), *range(14, 27)])


class NotTextError(DataError):
    """The bytes are not text, or not in the encoding that they were taken for."""


class Text:
    """One pass over a text file. `head` is its first block, for guessing at the format."""

    def __init__(self, file: File, job: Job) -> None:
        self.name = file.name
        self.encoding = job.options.encoding  # None for as long as everything read is ASCII.
        self.first_line = 1 + (job.options.skip_rows or 0)
        self._job = job
        blocks = self._decoded(read_blocks(file))
        head = next(blocks, b"").removeprefix(_BOM)
        self._mac_line_ends = head.count(b"\r") > 3 * head.count(b"\n")
        self._blocks = map(self._plain_line_ends, chain([head], blocks))
        self.head = self._plain_line_ends(head)

    @property
    def is_binary(self) -> bool:
        """Some encoding decodes any bytes, but not into so few control characters as text has."""
        start = self.head[:65536]
        return len(start) - len(start.translate(None, _NEVER_IN_TEXT)) > 4 + len(start) / 30 or (
            start.count(0) > len(start) / 2
        )

    def read(self) -> str:
        return b"".join(self._blocks).decode()

    def line_blocks(self) -> Iterator[bytes]:
        """Blocks of whole lines, each ending with a line feed, after those that the user said to skip."""
        left = self._job.options.skip_rows or 0
        for block in self._whole_lines():
            *above, rest = block.split(b"\n", left)
            left -= len(above)
            if rest:
                yield rest

    def _whole_lines(self) -> Iterator[bytes]:
        pending: list[bytes] = []
        for block in self._blocks:
            if end := block.rfind(b"\n") + 1:
                whole = b"".join([*pending, memoryview(block)[:end]])
                # Files joined end to end keep their byte-order marks.
                yield whole.replace(b"\n" + _BOM, b"\n") if _BOM[:1] in whole else whole
                pending.clear()
            pending.append(block[end:])
            limits.check_cell(sum(map(len, pending)), self.name)
        if any(pending):
            yield b"".join([*pending, b"\n"])

    def _plain_line_ends(self, block: bytes) -> bytes:
        return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if self._mac_line_ends else block

    def _decoded(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        line = 1
        for block in blocks:
            self._job.checkpoint()
            if self.encoding or not block.isascii() or b"\0" in block:
                break
            line += block.count(b"\n")
            yield block  # ASCII says nothing about the encoding, and needs none.
        else:
            return
        evidence = [block, *islice(blocks, _EVIDENCE_BLOCKS - 1)]
        self.encoding = _codec_name(self.encoding or _detect(b"".join(evidence)))
        decoder = codecs.getincrementaldecoder(self.encoding)()
        for block in chain(evidence, blocks, [b""]):
            self._job.checkpoint()
            try:
                yield decoder.decode(block, final=not block).encode()
            except UnicodeError as error:
                line += block.count(b"\n", 0, getattr(error, "start", 0))
                raise NotTextError(
                    f"Cannot read {self.name}",
                    f"it is not text, or not {self.encoding}, at line {line:,}",
                    "If it is text, name its encoding with --encoding.",
                ) from error
            line += block.count(b"\n")


def numbered_lines(blocks: Iterator[bytes], first: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each block's lines without their ends, with the number of its first line."""
    for block in blocks:
        lines = [line.rstrip("\r") for line in block.decode().split("\n")[:-1]]
        yield first, lines
        first += len(lines)


def _detect(raw: bytes) -> str:
    import chardet

    raw = raw.translate(_CONTROLS_AS_SPACES)
    return chardet.detect(raw, max_bytes=len(raw), prefer_superset=True)["encoding"] or "utf-8"


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise SettingsError("Unknown encoding", repr(encoding), "Try utf-8, cp1252 or gb18030.") from None
    return codecs.lookup(encoding).name
