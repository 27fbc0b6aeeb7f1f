"""What it takes to repeat a run: as a TOML file that `--config` reads, or as a command."""

import csv
import io
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textclf.data.source import ReadOptions, Source
from textclf.errors import SettingsError
from textclf.sessions import Session, Timeline
from textclf.sessions.store import PathLike
from textclf.settings import RECIPES, Settings, as_typed, choose_options, choose_settings, describe_settings

_PARTS = {"files": "data", "validation": "validation", "test": "test"}  # A key of [data], and Source's.
_PATH_SETTINGS = ("vectors", "encoder")
_MACHINE_SETTINGS = ("device", "devices", "threads", "precision")
_OF_ANY_MODEL = ("seed", "validation_share", "test_share", "metric", "positive", "share_with_group")
_OWN_FLAGS = ("model", "recipe", "epochs", "seed", "device", "devices")


@dataclass(frozen=True)
class Config:
    """All that `train` can be told, but the session's name."""

    settings: dict[str, Any] = field(default_factory=dict)
    parts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Source's data, validation and test.
    options: dict[str, Any] = field(default_factory=dict)
    edits: str | None = None

    @staticmethod
    def read(path: PathLike) -> "Config":
        file = Path(path).expanduser()
        try:
            settings = tomllib.loads(file.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            cause = f"{file}: {getattr(error, 'strerror', error)}"
            raise SettingsError("Cannot read the config", cause, "It must be TOML, in UTF-8.") from None
        settings = _underscored(settings)
        if misplaced := sorted(settings.keys() & {*ReadOptions.model_fields, *_PARTS, "edits"}):
            raise SettingsError("Misplaced option", f"{misplaced[0]} in {file}", "Put it under [data].")
        data = settings.pop("data", {})
        options = _underscored(data) if isinstance(data, dict) else {"files": data}
        parts = {
            part: tuple(_beside(file, name) for name in (names if isinstance(names, list) else [names]))
            for key, part in _PARTS.items()
            if (names := options.pop(key, None))
        }
        edits = options.pop("edits", None)
        settings |= {name: _beside(file, settings[name]) for name in _PATH_SETTINGS if name in settings}
        choose_options(options)
        return Config(settings, parts, options, edits and _beside(file, edits))

    @staticmethod
    def of(session: Session, *, decided: bool = False) -> "Config":
        """With `decided`, also the settings left to their defaults, which another release may change."""
        manifest = session.manifest
        recipe = RECIPES.get(manifest.settings.get("recipe") or "")
        settings = {
            name: value
            for name, value in manifest.settings.items()
            if not recipe or name == "recipe" or as_typed(value) != as_typed(recipe.settings.get(name))
        }
        if decided and (started := Timeline(session).view().started):
            names = [info.name for info in describe_settings(started.settings["model"])]
            settings |= {
                name: value
                for name in names
                if name not in (*settings, *_MACHINE_SETTINGS)
                and (value := started.settings.get(name)) is not None
            }
        if not (source := manifest.source):
            return Config(settings)
        edits = str(session.edits_file) if manifest.edits else "none"
        return Config(settings, _parts_of(source), source.options.model_dump(exclude_defaults=True), edits)

    def source(self, given: Source) -> Source:
        """What was `given` goes before the file. Other data does not take the file's splits."""
        parts = _parts_of(given) if given.data else {"data": ()} | self.parts | _parts_of(given)
        options = choose_options(self.options | given.options.model_dump(exclude_defaults=True))
        return Source(**parts, options=options)

    def edits_for(self, source: Source) -> str | None:
        """The file's edits go with the file's data."""
        return self.edits if self.parts.get("data", source.data) == source.data else None

    def settings_under(self, given: Mapping[str, Any]) -> Settings:
        """What was `given` goes before the file. Another model takes only how rows are split and scored."""
        given = {name: value for name, value in given.items() if value is not None}
        own = self.settings
        names = ("model", "recipe")
        if own.keys() & names and any(given[name] != own.get(name) for name in given.keys() & names):
            own = {name: value for name, value in own.items() if name in _OF_ANY_MODEL}
        return choose_settings(own | given)

    def toml(self) -> str:
        import tomli_w

        data = {key: self.parts[part] for key, part in _PARTS.items() if part in self.parts} | self.options
        if self.edits:
            data["edits"] = self.edits
        settings = {name: value for name, value in self.settings.items() if value is not None}
        return tomli_w.dumps(settings | ({"data": data} if data else {}))

    def command(self) -> str:
        words = ["textclf-tui", "train", *self.parts.get("data", ["DATA"])]
        for part in ("validation", "test"):
            words += [word for name in self.parts.get(part, ()) for word in (f"--{part}", name)]
        for name, value in self.options.items():
            words += _option(name.replace("_", "-"), value)
        if self.edits:
            words += ["--edits", self.edits]
        for name, value in self.settings.items():
            if value is not None:
                typed = as_typed(value)
                words += [f"--{name}", typed] if name in _OWN_FLAGS else ["--set", f"{name}={typed}"]
        return shlex.join(words)


def _parts_of(source: Source) -> dict[str, tuple[str, ...]]:
    return {part: names for part in _PARTS.values() if (names := getattr(source, part))}


def _option(flag: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    if flag == "classes":
        csv.writer(line := io.StringIO(), lineterminator="").writerow(value)
        value = line.getvalue()
    return [
        word for each in (value if isinstance(value, tuple) else [value]) for word in (f"--{flag}", str(each))
    ]


def _underscored(table: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def _beside(file: Path, name: object) -> str:
    """A path counts from the file's folder. What is not there may be a Hub id or a built-in name."""
    path = file.parent / Path(str(name)).expanduser()
    return str(path) if name and path.exists() else str(name)
