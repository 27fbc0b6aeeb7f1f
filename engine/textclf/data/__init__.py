"""Files, folders and Hub sets, read into one Arrow-backed Dataset with labels and splits."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.data.catalog import BUILTINS as BUILTINS
    from textclf.data.dataset import Dataset as Dataset
    from textclf.data.dataset import Split as Split
    from textclf.data.dataset import hash_texts as hash_texts
    from textclf.data.hub import fetch as fetch
    from textclf.data.loading import load as load
    from textclf.data.loading import preview as preview
    from textclf.data.memory import from_memory as from_memory
    from textclf.data.reading import AmbiguousError as AmbiguousError
    from textclf.data.reading import Reading as Reading
    from textclf.data.source import ReadOptions as ReadOptions
    from textclf.data.source import Source as Source
    from textclf.data.source import Task as Task
    from textclf.data.spelling import match_labels as match_labels
    from textclf.data.splits import Splits as Splits
    from textclf.data.splits import make_splits as make_splits
    from textclf.data.streaming import RowBatch as RowBatch
    from textclf.data.streaming import stream_rows as stream_rows
    from textclf.data.writing import RowWriter as RowWriter

__getattr__ = lazy_exports(__name__)
