"""What a search is asked to do: how long it has, which models it may try, and which settings are fixed."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from textclf.errors import SettingsError
from textclf.settings import MODELS, Settings, choose_settings, describe_settings

_UNITS = {"h": 3600, "m": 60, "s": 1}
_AMOUNT = re.compile(r"(\d+\.?\d*|\.\d+)\s*(h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)\s*")
_NOT_FOR_TRIALS = {
    "recipe": "Give its model with --model, and any settings to keep with --set.",
    "devices": "Each trial uses one device: choose it with --device.",
}


@dataclass(frozen=True)
class Request:
    budget: float  # Seconds.
    models: tuple[str, ...]
    fixed: dict[str, Any]  # Each holds for every model that has that setting.
    most_trials: int | None = None

    def settings(self, model: str, searched: Mapping[str, Any] | None = None) -> Settings:
        names = _names(model)
        fixed = {name: value for name, value in self.fixed.items() if name in names}
        return choose_settings({"model": model, **(searched or {}), **fixed})


def choose_request(
    budget: str | float,
    models: Iterable[str] = (),
    fixed: Mapping[str, Any] | None = None,
    most_trials: int | None = None,
) -> Request:
    """Check a request. `budget` is seconds, or text such as 90s, 5m or 1h30m. No `models` means all."""
    fixed = {name: value for name, value in (fixed or {}).items() if value is not None}
    given = [*([models] if isinstance(models, str) else models), fixed.pop("model", "")]
    names = [name for each in given for name in each.replace(",", " ").split()]
    chosen = tuple(dict.fromkeys(choose_settings({"model": name}).model for name in names)) or tuple(MODELS)
    for name, value in fixed.items():
        if name in _NOT_FOR_TRIALS:
            raise SettingsError("Setting does not apply", f"a search takes no {name}", _NOT_FOR_TRIALS[name])
        if not any(name in _names(model) for model in chosen):
            choose_settings({"model": chosen[0], name: value})  # It says what is wrong.
    if most_trials is not None and most_trials < 1:
        raise SettingsError("Bad number of trials", str(most_trials), "Give 1 or more.")
    request = Request(_seconds(budget), chosen, fixed, most_trials)
    for model in chosen:
        request.settings(model)
    return request


def _seconds(budget: str | float) -> float:
    try:
        seconds = float(budget)
    except ValueError:
        text = str(budget).strip().lower()
        amounts = [] if _AMOUNT.sub("", text) else _AMOUNT.findall(text)
        seconds = sum(float(amount) * _UNITS[unit[0]] for amount, unit in amounts)
    if not 0 < seconds < math.inf:
        raise SettingsError("Bad budget", str(budget), "Give a time such as 90s, 5m or 1h30m.")
    return seconds


def _names(model: str) -> set[str]:
    return {info.name for info in describe_settings(model)}
