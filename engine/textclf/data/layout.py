"""What the files of a folder or an archive are: splits, classes, documents or parts of one table."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from textclf.data import names
from textclf.data.columns import choose_columns
from textclf.data.dataset import Split
from textclf.data.files import File, read_blocks
from textclf.data.formats import TABLE_SUFFIXES, open_table
from textclf.data.formats.table import Batch, Table
from textclf.data.inputs import Input
from textclf.data.job import Job
from textclf.data.profile import Profile
from textclf.data.reading import AmbiguousError
from textclf.data.spelling import natural_order
from textclf.errors import DataError
from textclf.phrases import counted, listing

_PAPERWORK = re.compile(
    r"(.*[-_. ])?(readme|sample_?submission|(?-i:LICEN[CS]E|COPYING|CITATION|CHANGELOG|MANIFEST))([-_. ].*)?"
    r"|dataset_infos?\.json|dataset-metadata\.json|.*\.(py|ipynb|sh|lock|names)",
    re.IGNORECASE,
)
_CLASS_LISTS = frozenset({"classes", "labels", "label", "categories", "mapping", "metadata", "vocab"})
_COMPANION_WORDS = frozenset({"labels", "label", "y", "submission", "ids"})
_FORMAT_PREFERENCE = (".parquet", ".arrow", ".jsonl", ".json", ".csv", ".tsv")


def arrange(files: list[File], name: str, job: Job) -> list[Input]:
    files = sorted(files, key=lambda file: [natural_order(part) for part in file.parts])
    inputs = _Arranger(name, job).folder(files, 0, None) if files else []
    if not inputs:
        raise DataError("No data found", f"{name} holds no file to read", "Check the path.")
    used = {id(file) for found in inputs for file in _files_of(found)}
    left_out = [file.name for file in files if id(file) not in used and not _is_bookkeeping(file)]
    if left_out:
        job.note(f"Left out {counted(len(left_out), 'file')} of {name}: {listing(left_out, most=5)}.")
    return inputs


def _files_of(found: Input) -> list[File]:
    return [found.content] if isinstance(found.content, File) else [file for file, _ in found.content]


def _is_bookkeeping(file: File) -> bool:
    return file.parts[-1] in ("state.json", "dataset_info.json", "dataset_dict.json")


def _grouped(files: Iterable[File], key: Callable[[File], str]) -> dict[str, list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return groups


def split_of(file: File) -> Split | None:
    """From the name, as in train.csv, or from the extension, as in cooking.train."""
    return names.split_named(file.suffix if names.split_named(file.suffix) is not None else file.stem)


def _is_companion(file: File) -> bool:
    return file.stem.casefold() in _CLASS_LISTS or names.mentions(file.stem, _COMPANION_WORDS)


def _is_table(file: File) -> bool:
    return file.suffix in TABLE_SUFFIXES


class _Arranger:
    def __init__(self, name: str, job: Job) -> None:
        self.name = name
        self.job = job
        self.layout = job.options.layout

    def folder(self, files: list[File], depth: int, split: Split | None) -> list[Input]:
        """Arrange the files whose paths share their first `depth` parts."""
        loose = [file for file in files if len(file.parts) == depth + 1]
        folders = _grouped((f for f in files if len(f.parts) > depth + 1), lambda file: file.parts[depth])
        by_name = {file.parts[-1]: file for file in loose}
        if "state.json" in by_name and any(file.suffix == ".arrow" for file in loose):  # Saved by `datasets`.
            shards = json.loads(b"".join(read_blocks(by_name["state.json"])))["_data_files"]
            return [Input(self.name, by_name[shard["filename"]], split) for shard in shards]
        if "dataset_dict.json" in by_name or (split is None and self._are_splits(folders, depth)):
            return [
                replace(found, split_name=name)
                for name, inside in folders.items()
                for found in self.folder(inside, depth + 1, names.split_named(name))
            ]
        loose = [file for file in loose if not _PAPERWORK.fullmatch(file.parts[-1])]
        nested = [file for inside in folders.values() for file in inside]
        tables_here = [
            file
            for file in loose
            if (_is_table(file) or split_of(file) is not None) and not _is_companion(file)
        ]
        holds_classes = len(folders) > 1 and sum(map(_is_table, nested)) <= len(nested) / 2
        if self.layout in ("class-folders", "documents") and nested and (len(folders) > 1 or loose):
            return self._documents(files if self.layout == "documents" else nested, depth, split)
        if not self.layout and holds_classes and len(nested) > len(loose) and not self._labelled(tables_here):
            if not self._labelled([inside[0] for inside in folders.values()]):
                return self._documents(nested, depth, split)
        elif len(folders) == 1 and not tables_here and len(nested) >= len(loose):
            return self.folder(nested, depth + 1, split)
        if tables_here or not nested or (len(loose) > len(nested) and not any(map(_is_table, nested))):
            return self._side_by_side(loose, split, lambda file: file.stem)
        return self._side_by_side(nested, split, lambda file: file.parts[depth].rpartition("=")[2])

    def _are_splits(self, folders: dict[str, list[File]], depth: int) -> bool:
        """A class may be called 'training' or 'test', but then its neighbours are not splits."""
        named = {name: split for name in folders if (split := names.split_named(name)) is not None}
        if len({names.without_split(name) for name in folders}) == 1 and len(named) == len(folders):
            return True
        return any(
            split == Split.TRAIN and any(_is_table(f) or len(f.parts) > depth + 2 for f in folders[name])
            for name, split in named.items()
        )

    def _documents(self, files: list[File], depth: int, split: Split | None) -> list[Input]:
        def label(file: File) -> str | None:
            in_a_class = len(file.parts) > depth + 1 and self.layout != "documents"
            folder = file.parts[depth]
            return folder if in_a_class and folder.casefold() not in names.UNLABELLED_FOLDERS else None

        name = "/".join(files[0].parts[:depth]) or self.name
        return [Input(name, tuple((file, label(file)) for file in files), split)]

    def _side_by_side(
        self, files: list[File], split: Split | None, class_name: Callable[[File], str]
    ) -> list[Input]:
        if not files:
            return []
        if self.layout in ("documents", "class-folders") or (not self.layout and self._are_documents(files)):
            self.job.note(f"Each file of {self.name} is one text with no label. Change that with --layout.")
            return self._documents(files, len(files[0].parts) - 1, split)
        data = [f for f in files if f.stem.casefold() not in _CLASS_LISTS and f.path.stat().st_size] or files
        splits = {id(file): split_of(file) for file in data}
        kinds = set(splits.values())
        training = [file for file in data if splits[id(file)] == Split.TRAIN]
        has_splits = split is None and (
            None not in kinds or any(map(_is_table, training)) or self._labelled(training)
        )
        if has_splits:
            data = _one_file_of_each([file for file in data if splits[id(file)] is not None])
        elif sum(map(_is_table, data)):
            data = _one_file_of_each([f for f in data if _is_table(f) or self._labelled([f])])
            if 1 < len(data) <= 20:
                data = [file for file in data if not _is_side_file(file, self.job)] or data
        inputs = [
            Input(file.name, file, splits[id(file)] if has_splits else split, file.stem if has_splits else "")
            for file in data
        ]
        return self.as_classes(inputs, class_name)

    def as_classes(self, inputs: list[Input], class_name: Callable[[File], str]) -> list[Input]:
        """Files with no label column and telling names are a class each."""
        files = [file for found in inputs for file in _files_of(found)]
        labels = [
            names.without_split(class_name(file)) if found.split_name else class_name(file)
            for found, file in zip(inputs, files, strict=True)
        ]
        if len(set(labels)) == 1 and not any(map(_is_table, files)):  # Such as reviews.pos and reviews.neg.
            labels = [file.suffix.removeprefix(".") for file in files]
        if self.layout != "class-files":
            are_shards = all(re.search(r"\d{3}|(part|shard|chunk|batch)[-_ ]?\d", label) for label in labels)
            distinct = len(set(labels)) > 1 and all(labels) and not are_shards
            if self.layout or self.job.options.label or not distinct or self._labelled(files):
                if len(inputs) > len({found.split for found in inputs}):
                    self.job.note(f"Read {listing([file.name for file in files], most=5)} as one set.")
                return inputs
            self.job.note("Each file is a class, named as the file is. Change that with --layout.")
        return [
            replace(found, label=label, defaults={} if _is_table(file) else {"format": "lines"})
            for found, file, label in zip(inputs, files, labels, strict=True)
        ]

    def _are_documents(self, files: list[File]) -> bool:
        if len(files) < 2 or any(map(_is_table, files[:50])):
            return False
        if all(split_of(file) is not None for file in files) or self._labelled(files):
            return False
        numbered = sum(bool(re.search(r"\d", file.parts[-1])) for file in files) > 0.9 * len(files)
        single_lines = sum(b"\n" not in next(read_blocks(file), b"").strip() for file in files[:20])
        by_suffix = {file.suffix for file in files} <= {".eml", ".md", ".html", ".htm"}
        return by_suffix or (numbered and len(files) > 12) or single_lines > min(len(files), 20) / 2

    def _labelled(self, files: list[File]) -> bool:
        """Whether the files hold labels themselves. Plain text can look so by chance, so most must."""
        some = files[:: len(files) // 5 + 1]
        votes = [_has_labels(file, self.job) for file in some]
        return sum(votes) > len(votes) / 2 or any(
            vote and _is_table(file) for vote, file in zip(votes, some, strict=True)
        )


def files_as_classes(inputs: list[Input], job: Job) -> list[Input]:
    """The same judgement for files that were named one by one."""
    return _Arranger("", job).as_classes(inputs, lambda file: file.stem)


def _glance(file: File, job: Job) -> tuple[Table, Batch]:
    table = open_table(file, replace(job, notices=[], preview_rows=500, for_prediction=False, like=None))
    return table, next(table.batches)


def _is_side_file(file: File, job: Job) -> bool:
    """A small table with no texts in it, such as a map of labels or a file of settings."""
    if file.path.stat().st_size > 2**16:
        return False
    table, batch = _glance(file, job)
    has_text = any(
        names.is_one_of(name, names.TEXT) or Profile(name, cells.to_pylist()).is_prose
        for name, cells in batch.cells.items()
    )
    is_one_object = table.reading.format == "json" and len(batch) == 1
    return not has_text and (is_one_object or names.mentions(file.stem, _COMPANION_WORDS | _CLASS_LISTS))


def _has_labels(file: File, job: Job) -> bool:
    try:
        table, batch = _glance(file, job)
        reading = choose_columns(table, batch)
    except AmbiguousError:
        return True
    except DataError:
        return _is_table(file)  # The fault is reported when the table is read.
    if _is_table(file) or reading.format != "csv":
        return bool(reading.label)
    # A document may hold a few lines that look like a table.
    return bool(reading.label) and not reading.skip_rows and len(batch) > 2 and not table.repairs


def _one_file_of_each(files: list[File]) -> list[File]:
    """Without the same table in a second format, and without companions such as test_labels.csv."""

    def preference(file: File) -> int:
        return _FORMAT_PREFERENCE.index(file.suffix) if file.suffix in _FORMAT_PREFERENCE else 99

    def identity(file: File) -> str:
        return "/".join((*file.parts[:-1], file.stem)) + ("" if _is_table(file) else file.suffix)

    files = [min(same, key=preference) for same in _grouped(files, identity).values()]
    main = [file for file in files if not names.mentions(file.stem, _COMPANION_WORDS)]
    covered = {split_of(file) for file in main} - {None}
    return [file for file in files if file in main or split_of(file) not in covered]
