"""The program that downloads: a process of its own can be stopped at once, whatever the client is doing.

Arguments: a repository, then the files wanted, or none for an encoder's. Each line of output is one JSON
object: `done` and `total` bytes, or `error` and `status`.
"""

import json
import re
import sys
from typing import Any

from huggingface_hub import HfApi, hf_hub_download
from huggingface_hub.utils.tqdm import tqdm

from textclf.downloads.status import http_status

# No Python file is ever fetched: remote code is never run.
_SMALL_FILES = re.compile(
    r"(config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab|1_Pooling/config)\.json"
    r"|(vocab|merges)\.txt|[^/]+\.model"
)
_WEIGHTS = (r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?", r"pytorch_model\.bin")


def _tell(**facts: object) -> None:
    print(json.dumps(facts), flush=True)


def _encoder_files(names: list[str]) -> list[str]:
    """The weights come last, so that having them means having everything."""
    found = ([name for name in sorted(names) if re.fullmatch(pattern, name)] for pattern in _WEIGHTS)
    weights = next(filter(None, found), None)
    if not weights or "config.json" not in names:
        raise LookupError("it holds no config.json with PyTorch weights")
    return [*filter(_SMALL_FILES.fullmatch, names), *weights]


def _download(repository: str, wanted: list[str]) -> None:
    listed = HfApi().model_info(repository, files_metadata=True)
    sizes = {file.rfilename: file.size or 0 for file in listed.siblings or ()}
    wanted = wanted or _encoder_files(list(sizes))
    total, done = sum(sizes.get(name, 0) for name in wanted), 0

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            # Some mirrors list no sizes, and then only the file under way is known.
            self.received, self.whole = options.get("initial", 0), total or options.get("total") or 0
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            _tell(done=done + self.received, total=self.whole)

    for name in wanted:
        _tell(done=done, total=total)
        hf_hub_download(repository, name, tqdm_class=Reporter)
        done += sizes.get(name, 0)


def _main() -> None:
    try:
        _download(sys.argv[1], sys.argv[2:])
    except Exception as error:
        _tell(error=str(error).strip().partition("\n")[0] or type(error).__name__, status=http_status(error))


if __name__ == "__main__":
    _main()
