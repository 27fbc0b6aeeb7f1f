"""What the user has typed into the Train form. It is never left in a state that cannot be trained."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from textclf.sessions.session import check_name
from textclf.settings import (
    DEFAULT_MODEL,
    MODELS,
    RECIPES,
    SettingInfo,
    Settings,
    as_typed,
    choose_settings,
    describe_settings,
)

PRESETS = {name: kind.summary for name, kind in MODELS.items()} | {
    name: recipe.summary for name, recipe in RECIPES.items()
}
NAME = SettingInfo("name", "", "What the session is saved as. auto numbers it.", "auto", ())


class Choices:
    def __init__(self) -> None:
        self.preset = DEFAULT_MODEL  # A model or a recipe.
        self.name: str | None = None
        self.changes: dict[str, str] = {}
        self.settings = _settings(self.preset, {})
        self.classes: Sequence[str] | None = (
            None  # That `positive` could name. None where they are not known.
        )

    def fields(self) -> list[SettingInfo]:
        preset = SettingInfo("model", "", PRESETS[self.preset], DEFAULT_MODEL, tuple(PRESETS))
        return [preset, NAME, *map(self._with_classes, _described(self.preset))]

    def load(self, chosen: Mapping[str, Any]) -> None:
        """Take a session's settings in the place of all that was typed."""
        recipe, model = chosen.get("recipe"), chosen["model"]
        preset = recipe if recipe in RECIPES and RECIPES[recipe].settings["model"] == model else model
        changes = {
            field.name: typed
            for field in _described(preset)
            if field.name in chosen and (typed := as_typed(chosen[field.name])) != field.default
        }
        self.settings = _settings(preset, changes)
        self.preset, self.changes, self.name = preset, changes, None

    def take(self, values: Mapping[str, Any]) -> None:
        """Set several together, since one alone might not suit the others. The rest stay."""
        defaults = {field.name: field.default for field in _described(self.preset)}
        typed = self.changes | {name: as_typed(value) for name, value in values.items()}
        changes = {name: value for name, value in typed.items() if value != defaults[name]}
        self.settings, self.changes = _settings(self.preset, changes), changes

    def reset(self) -> None:
        """The model and the name stay."""
        self.settings, self.changes = _settings(self.preset, {}), {}

    def value(self, field: SettingInfo) -> str:
        own = {"model": self.preset, "name": self.name or NAME.default}
        return (own | self.changes).get(field.name, field.default)

    def set(self, field: SettingInfo, value: str) -> None:
        """Raises, and changes nothing, if the value will not do."""
        value = value.strip()
        if field is NAME:
            if name := None if value in ("", NAME.default) else value:
                check_name(name)
            self.name = name
            return
        preset, changes = self.preset, self.changes | {field.name: value}
        if field.name == "model":
            preset = value
            applicable = {each.name for each in _described(preset)}
            changes = {name: typed for name, typed in self.changes.items() if name in applicable}
        elif value == field.default or (not value and not _can_be_empty(field)):
            del changes[field.name]
        self.settings = _settings(preset, changes)
        self.preset, self.changes = preset, changes

    def _with_classes(self, field: SettingInfo) -> SettingInfo:
        if field.name != "positive" or self.classes is None:
            return field
        default = "(auto)" if "auto" in self.classes else "auto"
        choices = (default, *self.classes, self.changes.get(field.name, default))
        return replace(field, default=default, choices=tuple(dict.fromkeys(choices)))


def _can_be_empty(field: SettingInfo) -> bool:
    """Emptying such a field takes away what a recipe put there. Emptying any other resets it."""
    return Settings.model_fields[field.name].default in (None, ())


def _described(preset: str) -> list[SettingInfo]:
    return describe_settings(recipe=preset) if preset in RECIPES else describe_settings(preset)


def _settings(preset: str, changes: dict[str, str]) -> Settings:
    return choose_settings({"recipe" if preset in RECIPES else "model": preset} | changes)
