"""GloVe vectors by name, from Stanford's repository on the Hugging Face Hub."""

from pathlib import Path

from textclf.errors import DataError

REPOSITORY = "stanfordnlp/glove"
GLOVE_NAMES = {
    **{f"glove.6B.{width}d": "glove.6B.zip" for width in (50, 100, 200, 300)},
    **{f"glove.twitter.27B.{width}d": "glove.twitter.27B.zip" for width in (25, 50, 100, 200)},
    "glove.42B.300d": "glove.42B.300d.zip",
    "glove.840B.300d": "glove.840B.300d.zip",
}
ANSWER_SECONDS = 5


def download_glove(name: str) -> tuple[Path, str]:
    """The cached archive, downloaded first if need be, and the member that holds these vectors."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    archive = GLOVE_NAMES[name]
    path = try_to_load_from_cache(REPOSITORY, archive)
    if not isinstance(path, str):
        try:
            # The download itself retries for a long time before it admits that there is no network.
            get_hf_file_metadata(hf_hub_url(REPOSITORY, archive), timeout=ANSWER_SECONDS)
            path = hf_hub_download(REPOSITORY, archive)
        except Exception as error:  # The client raises its transport's errors as well as its own.
            raise DataError(
                f"Cannot download {name}",
                f"{REPOSITORY} on the Hugging Face Hub is out of reach ({type(error).__name__})",
                f"Give a file with --set vectors=PATH, or run `textclf-tui fetch {name}` on a login node.",
            ) from error
    return Path(path), f"{name}.txt"
