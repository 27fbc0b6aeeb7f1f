"""Settings, recipes and the list of models. Nothing here imports torch or NumPy."""

from textclf.models.table import DEFAULT_MODEL, MODELS
from textclf.settings.choosing import (
    SettingInfo,
    as_typed,
    choose_options,
    choose_settings,
    describe_settings,
)
from textclf.settings.recipes import RECIPES
from textclf.settings.schema import Settings

__all__ = [
    "DEFAULT_MODEL",
    "MODELS",
    "RECIPES",
    "SettingInfo",
    "Settings",
    "as_typed",
    "choose_options",
    "choose_settings",
    "describe_settings",
]
