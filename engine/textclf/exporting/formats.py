"""The list of formats. Code is named, not imported, so that listing them loads nothing slow."""

import os
from dataclasses import dataclass
from pathlib import PurePath

from textclf.errors import SettingsError
from textclf.models.table import MODELS


@dataclass(frozen=True)
class Format:
    summary: str
    writer: str
    suffix: str  # Follows the session's name in the default output.
    endings: tuple[str, ...]  # Of outputs that can only mean this format.
    folder: bool = False
    needs: str | None = None  # A trait of the models that it fits.
    private: bool = True  # Whether it may hold users' text.

    def fits(self, model: str) -> bool:
        return self.needs is None or self.needs in MODELS[model].traits


FORMATS = {
    "bundle": Format(
        "The model with no rows, for predict and textclf.load.",
        "textclf.exporting.bundle:write_bundle",
        "-bundle",
        (".bundle",),
        folder=True,
    ),
    "onnx": Format(
        "An ONNX graph, and a script that needs no torch.",
        "textclf.exporting.onnx_folder:write_onnx",
        "-onnx",
        (".onnx",),
        folder=True,
        needs="torch",
    ),
    "hf": Format(
        "A Hugging Face folder, for transformers.pipeline.",
        "textclf.exporting.hugging_face:write_hugging_face",
        "-hf",
        (),
        folder=True,
        needs="fine-tuning",
    ),
    "html": Format(
        "One page with the scores, curves, errors and settings.",
        "textclf.exporting.report:write_report",
        ".html",
        (".html", ".htm"),
    ),
    "csv": Format(
        "The training curves, by step and by epoch.",
        "textclf.exporting.curves:write_curves",
        "-curves.csv",
        (".csv",),
        private=False,
    ),
    "toml": Format(
        "Every setting, in the file that train --config reads.",
        "textclf.exporting.config:write_config",
        ".toml",
        (".toml",),
    ),
}


def format_of(output: str | os.PathLike[str] | None) -> str | None:
    """The format that an output's ending stands for, if any."""
    ending = PurePath(output or "").suffix.lower()
    return next((name for name, each in FORMATS.items() if ending in each.endings), None)


def choose_format(name: str | None, output: str | os.PathLike[str] | None, model: str) -> str:
    name = name or format_of(output)
    if name not in FORMATS:
        title = "Unknown format" if name else "No format"
        raise SettingsError(title, name or "", f"Choose from {', '.join(FORMATS)}.")
    if output and (implied := format_of(output)) not in (None, name) and _is_named_by(output, name):
        cause = f"{os.fspath(output)} is named as {implied}, and the format is {name}"
        raise SettingsError("The output's ending does not fit", cause, "Change one of them.")
    if not FORMATS[name].fits(model):
        fitting = ", ".join(other for other in MODELS if FORMATS[name].fits(other))
        instead = " or ".join(other for other, each in FORMATS.items() if each.folder and each.fits(model))
        cause = f"it takes only {fitting}, and this model is {model}"
        raise SettingsError(f"No {name} export of this model", cause, f"Export it as {instead}.")
    return name


def _is_named_by(output: str | os.PathLike[str], name: str) -> bool:
    """A file may go inside a folder of any name, and a folder is refused later if a file is in its way."""
    path = os.fspath(output)
    if FORMATS[name].folder:
        return not os.path.exists(path)  # noqa: PTH110 (pathlib's may raise)
    return not (path.endswith(os.sep) or os.path.isdir(path))  # noqa: PTH112
