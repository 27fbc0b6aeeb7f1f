"""From what a user typed to valid settings, and what a form or a manual says of each."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from textclf.data.source import ReadOptions
from textclf.errors import SettingsError
from textclf.models.table import DEFAULT_MODEL, MODELS
from textclf.settings.recipes import RECIPES
from textclf.settings.schema import ADAPTIVE, Group, Settings

SchemaT = TypeVar("SchemaT", bound=BaseModel)


@dataclass(frozen=True)
class SettingInfo:
    name: str
    group: str
    description: str
    default: str  # As it would be typed; "auto" where the model chooses from the data.
    choices: tuple[str, ...]  # Empty where the value is typed freely.

    @property
    def explanation(self) -> str:
        """The description, with any choices that it does not name."""
        named = self.choices == _choices(bool) or all(choice in self.description for choice in self.choices)
        return self.description if named else f"{self.description} One of {', '.join(self.choices)}."


def choose_settings(choices: Mapping[str, Any]) -> Settings:
    """Check choices, given as values or as typed text, and lay them over their recipe if they name one."""
    choices = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in choices.items()
        if value is not None
    }
    for name in choices:
        _require_known("setting", name, Settings.model_fields)
    choices = {name: value for name, value in choices.items() if not (value == "auto" and _is_adaptive(name))}
    recipe = _recipe_settings(choices.get("recipe"))
    model = choices.get("model") or recipe.get("model", DEFAULT_MODEL)
    _require_known("model", model, MODELS)
    for name in choices:
        if not _applies(name, model):
            others = ", ".join(other for other in MODELS if _applies(name, other))
            advice = f"Leave it out, or choose a model that has it: {others}."
            raise SettingsError("Setting does not apply", f"{model} has no {name}", advice)
    settings = _validated(Settings, recipe | choices, "setting")
    if settings.freeze_vectors and not settings.vectors:
        raise SettingsError(
            "No vectors to freeze", advice="Give some with vectors=PATH, or freeze_vectors=false."
        )
    return settings


def choose_options(choices: Mapping[str, Any]) -> ReadOptions:
    """Check options for reading data. Where a list is expected, one value will do."""
    given = {}
    for name, value in choices.items():
        _require_known("option", name, ReadOptions.model_fields)
        if value is not None and get_origin(ReadOptions.model_fields[name].annotation) is tuple:
            value = [str(item) for item in ([value] if isinstance(value, str | int) else value)]
        if value is not None:
            given[name] = value
    return _validated(ReadOptions, given, "option")


def describe_settings(model: str = DEFAULT_MODEL, recipe: str | None = None) -> list[SettingInfo]:
    """The settings that apply to a model or recipe, in the order to show them."""
    preset = _recipe_settings(recipe)
    return [
        SettingInfo(
            name=name,
            group=group.title,
            description=field.description or "",
            default=as_typed(preset.get(name, "auto" if _is_adaptive(name) else field.default)),
            choices=_choices(field.annotation),
        )
        for name, field in Settings.model_fields.items()
        if (group := _group(name)) and _applies(name, preset.get("model", model))
    ]


def as_typed(value: object) -> str:
    """A setting's value as `--set` takes it."""
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _validated(schema: type[SchemaT], values: Mapping[str, Any], noun: str) -> SchemaT:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SettingsError(
            f"Bad {noun}", f"{fault['loc'][0]}={fault['input']}", f"{fault['msg']}."
        ) from None


def _recipe_settings(recipe: str | None) -> dict[str, Any]:
    if not recipe:
        return {}
    _require_known("recipe", recipe, RECIPES)
    return RECIPES[recipe].settings


def _require_known(noun: str, name: str, known: Iterable[str]) -> None:
    names = list(known)
    if name not in names:
        name = str(name)
        initials = [other for other in names if name == "".join(word[0] for word in other.split("_"))]
        close = initials or get_close_matches(name.casefold(), names, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(names)}."
        raise SettingsError(f"Unknown {noun}", name, advice)


def _group(name: str) -> Group | None:
    return next((mark for mark in Settings.model_fields[name].metadata if isinstance(mark, Group)), None)


def _is_adaptive(name: str) -> bool:
    return ADAPTIVE in Settings.model_fields[name].metadata


def _applies(name: str, model: str) -> bool:
    group = _group(name)
    return group is None or group.needs is None or group.needs in MODELS[model].traits


def _choices(annotation: object) -> tuple[str, ...]:
    if annotation is bool:
        return ("true", "false")
    return get_args(annotation) if get_origin(annotation) is Literal else ()
