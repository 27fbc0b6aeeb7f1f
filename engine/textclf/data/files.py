"""Files as streams of bytes, whether plain, compressed, in a folder or in an archive."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from textclf.data import limits
from textclf.data.job import Job
from textclf.errors import DataError

BLOCK_BYTES = 2**20
COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd", ".lz4")
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(pa.CompressedInputStream, compression="zstd"),
    rb"\x04\x22\x4d\x18": partial(pa.CompressedInputStream, compression="lz4"),
}
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|_SUCCESS|Thumbs\.db|desktop\.ini", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: Path
    parts: tuple[str, ...]  # Its place below the folder or archive that it was found in.

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def stem(self) -> str:
        return split_name(self.parts[-1])[0]

    @property
    def suffix(self) -> str:
        return split_name(self.parts[-1])[1].lower()


def split_name(name: str) -> tuple[str, str]:
    """Stem and extension, under any compression: ('train', '.csv') for train.csv.gz."""
    path = Path(name)
    path = Path(path.stem) if path.suffix.lower() in COMPRESSED_SUFFIXES else path
    return path.stem, path.suffix


def shown(name: str) -> str:
    """A file name as valid text, whatever bytes the file system holds."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def read_blocks(file: File, size: int = BLOCK_BYTES) -> Generator[bytes]:
    """The content, decompressed according to its first bytes and not its name."""
    rehearsed = False
    for block, ratio in _limited_blocks(file, size):
        if ratio > limits.PACKING_RATIO / 4 and not rehearsed:
            # Unpacking is much quicker than parsing: find out now whether the limit will be passed.
            rehearsed = all(_limited_blocks(file, BLOCK_BYTES))
        yield block


def _limited_blocks(file: File, size: int) -> Iterator[tuple[bytes, float]]:
    """Each block, and how many times larger than the file the content is so far."""
    with file.path.open("rb") as raw:
        decompress = _decompressor(raw.peek(10))
        stream = decompress(raw) if decompress else raw
        total = 0
        while block := stream.read(size):
            total += len(block)
            if decompress:
                limits.check_unpacked(file.name, total, raw.tell())
            yield block, total / raw.tell() if decompress else 1


def _decompressor(start: bytes) -> Callable[[Any], Any] | None:
    return next((opener for magic, opener in _DECOMPRESSORS.items() if re.match(magic, start)), None)


def first_bytes(file: File) -> bytes:
    with closing(read_blocks(file, 512)) as blocks:
        return next(blocks, b"")


def seekable(file: File, job: Job) -> File:
    """The file itself, or a temporary plain copy if it is compressed or a pipe."""
    with file.path.open("rb") as raw:
        if raw.seekable() and not _decompressor(raw.peek(10)):
            return file
        copy = replace(file, path=job.scratch_folder() / "copy")
        with copy.path.open("wb") as output:
            if not raw.seekable():
                shutil.copyfileobj(raw, output)
                return copy
            for block in read_blocks(file):
                job.checkpoint()
                output.write(block)
    return copy


def walk(folder: Path, job: Job) -> list[File]:
    """Every regular file below a folder, without hidden files and system clutter."""
    found: list[File] = []

    def visit(here: Path, parts: tuple[str, ...], above: frozenset[Path]) -> None:
        job.checkpoint()
        if (real := here.resolve()) in above:  # A link back up the tree.
            return
        with os.scandir(here) as entries:
            for entry in entries:
                if _CLUTTER.fullmatch(entry.name):
                    continue
                place = (*parts, shown(entry.name))
                if entry.is_dir():
                    visit(Path(entry.path), place, above | {real})
                elif entry.is_file():
                    found.append(File(Path(entry.path), place))
                else:
                    job.note(f"Left out {'/'.join(place)}: it is a broken link or not a regular file.")

    visit(folder, (), frozenset())
    return found


def is_workbook(file: File, job: Job) -> bool:
    """Whether a zip file is a spreadsheet. Its size is checked here, since its reader has no limit."""
    with zipfile.ZipFile(seekable(file, job).path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(file.name, unpacked, file.path.stat().st_size)
        names = set(archive.namelist())
    if "word/document.xml" in names:
        raise DataError(f"Cannot read {file.name}", "it is a Word document", "Save it as text or CSV.")
    return bool(names & {"xl/workbook.xml", "xl/workbook.bin"}) or {"mimetype", "content.xml"} <= names


def unpack(file: File, job: Job) -> list[File] | None:
    """The files of a zip or tar, or None if this is neither.

    Members are written under numbers, so no name in an archive can reach outside the temporary folder.
    """
    start = first_bytes(file)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_workbook(file, job):
        members = _zip_members(seekable(file, job).path)
    elif start[257:263] in (b"ustar\x00", b"ustar "):
        members = _tar_members(seekable(file, job).path)
    else:
        return None
    folder, packed = job.scratch_folder(), file.path.stat().st_size
    found: list[File] = []
    total = 0
    for name, size, content in members:
        job.checkpoint()
        total += size
        limits.check_unpacked(file.name, total, packed)
        if len(found) >= limits.ARCHIVE_FILES:
            cause = f"{file.name} holds more than the limit of {limits.ARCHIVE_FILES:,} files"
            raise DataError("The archive is too large", cause, "If you trust it, unpack it yourself.")
        parts = tuple(part for part in re.split(r"[/\\]", shown(name)) if part not in ("", "."))
        if content is None or ".." in parts:
            job.note(f"Left out {shown(name)}: it is a link, or points outside the archive.")
        elif parts and not any(map(_CLUTTER.fullmatch, parts)):
            found.append(File(folder / str(len(found)), parts))
            with found[-1].path.open("wb") as output:
                shutil.copyfileobj(content, output)
    return found


def _zip_members(path: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as content:
                    is_link = stat.S_ISLNK(member.external_attr >> 16)
                    yield _zip_name(member), member.file_size, None if is_link else content


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so, and zipfile then reads them as cp437."""
    try:
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _tar_members(path: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    with tarfile.open(path, "r:") as archive:
        for member in archive:
            if not member.isdir():
                yield member.name, member.size, archive.extractfile(member) if member.isfile() else None
