"""Data sets on the Hugging Face Hub.

`datasets` downloads a set into its usual cache, and a small record of ours lists the files. With that record
the set loads again with no network, and without importing `datasets`.
"""

import json
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from logging import CRITICAL
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from huggingface_hub import constants

from textclf.data import names
from textclf.data.catalog import BUILTINS, Builtin
from textclf.data.files import File, unpack
from textclf.data.inputs import Input
from textclf.data.job import Job, explained
from textclf.data.locating import hub_name, local_path
from textclf.data.reading import AmbiguousError
from textclf.data.source import ReadOptions
from textclf.downloads.status import http_status
from textclf.errors import DataError, TextclfError
from textclf.phrases import clip

SplitFiles = dict[str, list[str]]
Result = TypeVar("Result")
_PROBE_SECONDS = 4
_one_download = threading.Lock()  # `datasets` keeps its settings in globals.


def fetch(name: str, options: ReadOptions | None = None) -> str:
    """Download a set now, so that its name loads later with no network. Returns the folder it is in."""
    if path := local_path(name):
        return str(path.absolute())
    with ExitStack() as cleanup:
        files = _files(_entry(hub_name(name)), Job(options or ReadOptions(), cleanup))
    return str(Path(next(iter(files.values()))[0]).parent)


def hub_inputs(name: str, job: Job) -> list[Input]:
    entry = _entry(name)
    defaults = {"text": entry.text, "label": entry.label} if not job.options.subset else {}
    inputs = []
    for split, paths in _files(entry, job).items():
        for path in map(Path, paths):
            file = File(path, (name, split + "".join(path.suffixes[-2:])))
            with explained(f"Cannot read {path}"):
                members = unpack(file, job) or [file]
            inputs += [Input(name, m, names.split_named(split), split, defaults=defaults) for m in members]
    return inputs


def _entry(name: str) -> Builtin:
    by_id = (entry for entry in BUILTINS.values() if entry.hub_id == name and not entry.subset)
    return BUILTINS.get(name) or next(by_id, Builtin("", name, text=(), label=()))


def _files(entry: Builtin, job: Job) -> SplitFiles:
    subset = job.options.subset or entry.subset
    record = Path(constants.HF_HOME, "textclf", quote(f"{entry.hub_id}@{subset or ''}", safe="") + ".json")
    with suppress(OSError, ValueError):
        known: SplitFiles = json.loads(record.read_bytes())
        if known and all(Path(path).is_file() for paths in known.values() for path in paths):
            return known
    download = _started(lambda: _download(entry, subset))
    while not wait([download], 0.1).done:
        job.checkpoint()
    with explained(f"Cannot load {entry.hub_id} from the Hub"):
        files = download.result()
    with suppress(OSError):  # A cache that is shared and read-only still serves.
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(files))
    return files


def _started(work: Callable[[], Result]) -> Future[Result]:
    """Run in a thread that a cancellation or a deadline can leave behind, as a blocked socket needs."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _is_reachable() -> bool:
    """Asked first, because the client retries and waits for minutes where packets are dropped."""

    def probe() -> bool:
        request = urllib.request.Request(constants.ENDPOINT, method="HEAD")
        try:
            urllib.request.urlopen(request, timeout=_PROBE_SECONDS).close()
        except OSError as error:
            return isinstance(error, urllib.error.HTTPError)
        return True

    with suppress(TimeoutError):
        return not constants.HF_HUB_OFFLINE and _started(probe).result(_PROBE_SECONDS)
    return False


@contextmanager
def _quiet_datasets(online: bool) -> Iterator[Any]:
    import datasets
    from huggingface_hub import logging
    from huggingface_hub.utils.tqdm import disable_progress_bars

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity(CRITICAL)
    logging.set_verbosity(CRITICAL)
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = datasets.config.USE_PARQUET_EXPORT = False
    with _one_download, disable_progress_bars():
        before = datasets.config.HF_HUB_OFFLINE
        datasets.config.HF_HUB_OFFLINE = before or not online
        try:
            yield datasets
        finally:
            datasets.config.HF_HUB_OFFLINE = before


def _download(entry: Builtin, subset: str | None) -> SplitFiles:
    online = _is_reachable()
    with _quiet_datasets(online) as datasets:
        try:
            builder = datasets.load_dataset_builder(entry.hub_id, subset, data_files=entry.data_file)
            if (
                builder.name in ("csv", "json", "text")
                and builder.config.data_files
                and not builder.info.features
            ):
                # Its own readers would turn the text NA into nothing, and the label 007 into 7.
                fetched = datasets.DownloadManager().download(dict(builder.config.data_files))
                return {str(split): [str(path) for path in paths] for split, paths in fetched.items()}
            builder.download_and_prepare()
            prepared = builder.as_dataset().items()
            return {str(split): [file["filename"] for file in rows.cache_files] for split, rows in prepared}
        except Exception as error:
            raise _explain(error, str(entry.hub_id), online, datasets) from error


def _explain(error: Exception, hub_id: str, online: bool, datasets: Any) -> TextclfError:
    message = str(error)
    if "Config name is missing" in message or ("BuilderConfig" in message and "not found" in message):
        with suppress(Exception):
            subsets = datasets.get_dataset_config_names(hub_id)
            return AmbiguousError(f"Cannot tell which subset of {hub_id} to read", "subset", subsets)
    status = http_status(error)
    if status in (401, 403) and not isinstance(error, datasets.exceptions.DatasetNotFoundError):
        advice = "If it is gated or private, ask for access and set HF_TOKEN. A proxy may also forbid it."
        return DataError("The Hub refused", f"access to {hub_id} was denied ({status})", advice)
    if not online or isinstance(error, ConnectionError):
        return DataError(
            "Cannot reach the Hub",
            f"{hub_id} is not a local file, has not been downloaded, and there is no network to fetch it",
            f"Run 'textclf-tui fetch {hub_id}' on a machine that has one and shares {constants.HF_HOME}, "
            "or give a local file.",
        )
    cause = clip(message.strip().partition("\n")[0], 300)
    if isinstance(error, FileNotFoundError):
        return DataError(
            "No such file or Hub data set", cause, "Check the name; for a private set, set HF_TOKEN."
        )
    return DataError(
        f"Cannot load {hub_id} from the Hub", cause, "Download its files, and give their folder."
    )
