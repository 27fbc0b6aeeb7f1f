"""Which file each row came from, since row numbers start again in each."""

from contextlib import ExitStack

import numpy as np

from textclf.data import Dataset
from textclf.data.arrays import Indices
from textclf.data.job import Job
from textclf.data.locating import local_path, locate


def files_of(dataset: Dataset) -> tuple[list[str | None], Indices]:
    """The files' names, and each row's place among them. The one name is None unless all are certain."""
    whole, unknown = dataset.unedited, np.zeros(len(dataset), np.int64)
    paths = [local_path(name) for name in whole.source.names] if whole.source else [None]
    # A pipe cannot be opened again, and a Hub set would be looked up again.
    if not whole.source or not all(path and (path.is_file() or path.is_dir()) for path in paths):
        return [None], unknown
    with ExitStack() as cleanup:
        inputs = locate(whole.source, Job(whole.source.options, cleanup))
    starts = np.diff(whole.row_numbers) <= 0
    if not whole.reading.split_column:
        starts |= np.diff(whole.origin) != 0
    if starts.sum() + 1 != len(inputs):  # So many rows were left out that a file's start cannot be seen.
        return [None], unknown
    file_of = np.concatenate([[0], np.cumsum(starts)])
    return [found.name for found in inputs], file_of[dataset.edited.rows] if dataset.edited else file_of
