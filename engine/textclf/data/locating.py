"""From the names that the user gave to the tables to read. Only a Hub name reaches the network."""

import difflib
import os
import re
from dataclasses import replace
from pathlib import Path

from textclf.data import names
from textclf.data.catalog import BUILTINS, SAMPLE_PATH
from textclf.data.dataset import Split
from textclf.data.files import COMPRESSED_SUFFIXES, File, seekable, shown, split_name, unpack, walk
from textclf.data.formats import TABLE_SUFFIXES
from textclf.data.formats.workbook import sheet_names
from textclf.data.inputs import Input
from textclf.data.job import Job, explained
from textclf.data.layout import arrange, files_as_classes, split_of
from textclf.data.source import Source
from textclf.errors import DataError
from textclf.phrases import listing

_HUB_PREFIX = re.compile(r"hf://datasets/|hf:/*|https://huggingface\.co/datasets/")
_HUB_ID = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*", re.ASCII)
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
_FILE_SUFFIXES = (*TABLE_SUFFIXES, *COMPRESSED_SUFFIXES, *_ARCHIVE_SUFFIXES, ".txt")
_USUAL_FOLDERS = frozenset({"data", "dataset", "datasets", "input", "inputs", "downloads", "tmp", "raw"})


def local_path(name: str) -> Path | None:
    """The path that the name stands for, if it exists."""
    for path in (name, os.path.expanduser(name)):  # noqa: PTH111 (pathlib's raises for an unknown user)
        if os.path.exists(path):  # noqa: PTH110 (pathlib's raises for a name that is too long)
            return Path(path)
    return SAMPLE_PATH if name == "sample" else None


def hub_name(name: str) -> str:
    """The built-in name or Hub id that a name with no local path stands for."""
    if prefix := _HUB_PREFIX.match(name):
        return name[prefix.end() :].strip("/")
    folder = name.partition("/")[0]
    is_a_path = (
        name.lower().endswith(_FILE_SUFFIXES) or folder.lower() in _USUAL_FOLDERS or local_path(folder)
    )
    if name in BUILTINS or (_HUB_ID.fullmatch(name) and not is_a_path):
        return name
    if re.match(r"\w+://", name):
        raise DataError("Cannot read from an address", name, "Download the file, and give its path.")
    with_folder = Path(name).parent
    neighbours = [str(with_folder / entry) for entry in _entries(with_folder)]
    close = difflib.get_close_matches(name, [*neighbours, *BUILTINS], 1, 0.85)
    advice = (
        f"Did you mean {shown(close[0])}?" if close else "Give a file, a folder, a Hub id or a built-in name."
    )
    raise DataError("No such file", shown(name) or "''", advice)


def _entries(folder: Path) -> list[str]:
    try:
        return [entry.name for entry in folder.iterdir()][:2000]
    except (OSError, ValueError):
        return []


def absolute(source: Source) -> Source:
    """The same source, readable from any working directory."""

    def resolved(given: tuple[str, ...]) -> tuple[str, ...]:
        paths = map(local_path, given)
        return tuple(
            name if path in (None, SAMPLE_PATH) else os.path.abspath(path or "")  # noqa: PTH100 (keeps links)
            for name, path in zip(given, paths, strict=True)
        )

    return source.model_copy(
        update={key: resolved(getattr(source, key)) for key in ("data", "validation", "test")}
    )


def short_name(name: str) -> str:
    path = Path(name)
    stem = path.name if local_path(name) is None or path.is_dir() else split_name(path.name)[0]
    if names.is_one_of(stem, frozenset({"train", "data"})) and path.parent.name:
        stem = path.parent.name
    return shown(stem) or "data"


def locate(source: Source, job: Job) -> list[Input]:
    """Every table of the source, each with its split, training first."""
    if not source.data:
        raise DataError("No data given", advice="Give a file, a folder, a Hub id or a built-in name.")
    inputs = _select_splits(_locate_all(source.data, job), job)
    for split, given in ((Split.VALIDATION, source.validation), (Split.TEST, source.test)):
        if not given:
            continue
        if any(found.split == split for found in inputs):
            job.note(f"The {split.name.lower()} data that you gave replaces the set's own.")
        extra = _locate_all(given, job)
        extra = [found for found in extra if found.split == split] or extra
        inputs = [found for found in inputs if found.split != split]
        inputs += [replace(found, split=split) for found in extra]
    return sorted(inputs, key=lambda found: found.split or Split.TRAIN)


def _select_splits(inputs: list[Input], job: Job) -> list[Input]:
    if wanted := job.options.split:
        chosen = [found for found in inputs if found.split_name == wanted] or [
            found for found in inputs if found.split is not None and found.split == names.split_named(wanted)
        ]
        available = list(dict.fromkeys(found.split_name for found in inputs if found.split_name))
        if not available:
            return inputs  # A column may name the splits.
        if not chosen:
            raise DataError("No such split", repr(wanted), f"Choose from {listing(available, 'or')}.")
        return [replace(found, split=Split.TRAIN) for found in chosen]
    if any(found.split is not None for found in inputs):
        others = [found for found in inputs if found.split is None and found.split_name]
        if others:
            left_out = listing(list(dict.fromkeys(found.split_name for found in others)))
            job.note(f"Left out {left_out}: not a training, validation or test split.")
        inputs = [found for found in inputs if found.split is not None or not found.split_name]
    first = min(found.split or Split.TRAIN for found in inputs)
    if first != Split.TRAIN and len({found.split for found in inputs}) > 1:
        job.note("There is no training split, so the validation split is used as one.")
    return [replace(found, split=Split.TRAIN) if found.split == first else found for found in inputs]


def _locate_all(given: tuple[str, ...], job: Job) -> list[Input]:
    found = [_locate_one(name, job) for name in dict.fromkeys(given)]
    inputs = [table for tables in found for table in tables]
    files = [t.content for t in inputs if isinstance(t.content, File) and t.split is None and t.label is None]
    if len(found) < 2 or not len(files) == len(inputs) == len(found):
        return inputs
    splits = [split_of(file) for file in files]
    if None not in splits and Split.TRAIN in splits and len(set(splits)) > 1:
        job.note("The files' names give their splits.")
        inputs = [
            replace(table, split=split, split_name=file.stem)
            for table, file, split in zip(inputs, files, splits, strict=True)
        ]
    return files_as_classes(inputs, job)


def _locate_one(name: str, job: Job) -> list[Input]:
    path = local_path(name)
    if path is None:
        from textclf.data.hub import hub_inputs

        return hub_inputs(hub_name(name), job)
    label = shown(Path(os.path.abspath(path)).name)  # noqa: PTH100
    with explained(f"Cannot read {shown(name)}"):
        if path.is_dir():
            return arrange(_with_archives_opened(walk(path, job), job), label, job)
        file = File(path, (label,))
        if not path.is_file():
            file = seekable(file, job)  # A pipe can be read only once.
        members = unpack(file, job)
        if members is not None:
            return arrange(_with_archives_opened(members, job), label, job)
    return _sheets_as_splits(Input(label, file), job) if file.suffix == ".xlsx" else [Input(label, file)]


def _with_archives_opened(files: list[File], job: Job) -> list[File]:
    """Such as train.csv.zip in a download. One level only, and not beside data that was unpacked already."""
    archives = [file for file in files if file.suffix in _ARCHIVE_SUFFIXES]
    others = [file for file in files if file.suffix not in _ARCHIVE_SUFFIXES]
    present = {split_name(part)[0] for file in others for part in file.parts}
    for archive in archives:
        stem = split_name(archive.stem)[0]
        wanted = (
            stem not in present
            and len(archives) <= 20
            and (len(others) < 5 or names.split_named(stem) is not None)
        )
        members = unpack(archive, job) if wanted else None
        if members is None:
            job.note(f"Left out the archive {archive.name}.")
        for member in members or []:
            alone = len(members or []) == 1
            inside = (
                member.parts[-1:]
                if alone
                else member.parts
                if member.parts[0] == stem
                else (stem, *member.parts)
            )
            others.append(replace(member, parts=(*archive.parts[:-1], *inside)))
    return others


def _sheets_as_splits(workbook: Input, job: Job) -> list[Input]:
    assert isinstance(workbook.content, File)
    with explained(f"Cannot read {workbook.name}"):
        sheets = [] if job.options.sheet or job.options.format else sheet_names(workbook.content, job)
    splits = {sheet: split for sheet in sheets if (split := names.split_named(sheet)) is not None}
    if Split.TRAIN not in splits.values() or len(set(splits.values())) < 2:
        return [workbook]
    job.note(f"{workbook.name}: the sheets {listing(list(splits))} are its splits.")
    return [
        replace(workbook, split=split, split_name=sheet, defaults={"sheet": sheet})
        for sheet, split in splits.items()
    ]
