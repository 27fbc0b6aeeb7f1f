"""The settings of the next run, a row each. Nothing is typed in place, so the app's keys work throughout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from textclf.errors import TextclfError
from textclf.settings import RECIPES, SettingInfo, Settings
from textclf_tui.screens.dialogs import ErrorDialog, OptionDialog, TextDialog, button
from textclf_tui.screens.train.choices import NAME, PRESETS, Choices
from textclf_tui.widgets.table import Cell, Column, Table
from textclf_tui.widgets.text import key_hint, plain
from textclf_tui.wording.searches import settings_text

RESET_HINT = key_hint("R", "resets", "app.simulate_key('R')")


class SettingsTable(Table):
    rows: Sequence[SettingInfo | str] = ()  # A string is a heading.

    def is_heading(self, row: int) -> bool:
        return isinstance(self.rows[row], str)


class SettingsForm(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "Change", tooltip="Change the setting"),
        Binding(
            "left", "cycle(-1)", "Previous value", tooltip="Take a setting's previous choice", show=False
        ),
        Binding("right", "cycle(1)", "Next value", tooltip="Take a setting's next choice", show=False),
        Binding("delete,backspace", "reset", "Reset", tooltip="Put the setting back to its default"),
        Binding(
            "R", "reset_all", "Reset all", tooltip="Put all of this model's settings back to their defaults"
        ),
    ]

    @dataclass
    class Changed(Message):
        settings: Settings

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Next run"
        self.choices = Choices()
        self.table = SettingsTable([Column("", 18, "left"), Column("", 10, "left", most=200)])
        self._description = Static(id="setting-description")
        self._changes, self._plan = Static(id="changes"), Static(id="run-plan")

    @property
    def field(self) -> SettingInfo:
        row = self.table.rows[self.table.cursor]
        return row if isinstance(row, SettingInfo) else NAME

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._description
        yield self._changes
        with Vertical(id="launch"):
            yield self._plan
            buttons = (
                button("t", "Train", "app.train", "start"),
                button("u", "Tune", "app.simulate_key('u')", "tune"),
            )
            for each in buttons:
                each.can_focus = False
            yield Horizontal(*buttons)

    def on_mount(self) -> None:
        self._show()

    def show_plan(self, plan: Content, can_start: bool) -> None:
        """What the run would train on, and where."""
        if self._plan.content != plan:
            self._plan.update(plan, layout=False)
        for each in self.query("#launch Button"):
            each.disabled = not can_start

    def set(self, field: SettingInfo, value: str) -> None:
        self.choices.set(field, value)
        self._show()
        self.post_message(self.Changed(self.choices.settings))

    def load(self, chosen: Mapping[str, Any]) -> None:
        self.choices.load(chosen)
        self._show()
        self.table.action_jump(0)
        self.post_message(self.Changed(self.choices.settings))

    def take(self, values: Mapping[str, Any]) -> None:
        self.choices.take(values)
        self._show()

    def offer_classes(self, classes: Sequence[str] | None) -> None:
        if classes != self.choices.classes:
            self.choices.classes = classes
            self._show()

    def forget_other_classes(self, labels: Sequence[str]) -> None:
        """A positive class that was chosen for other data would only make the next run fail."""
        positive = self.choices.settings.positive
        if positive and positive.casefold() not in map(str.casefold, labels):
            self.set(next(field for field in self.choices.fields() if field.name == "positive"), "")

    def on_table_highlighted(self) -> None:
        self._describe()

    def on_table_selected(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        field, value = self.field, self.choices.value(self.field)
        if not field.choices:
            self.app.push_screen(
                TextDialog(field.name, value, field.description, accept=lambda text: self.set(field, text))
            )
        elif len(field.choices) == 2:
            self.action_cycle(1)
        else:
            options = dict.fromkeys(field.choices, "")
            if field.name == "model":
                options = {name: "Recipe. " * (name in RECIPES) + text for name, text in PRESETS.items()}
            note = "" if field.name == "model" else field.description
            self.app.push_screen(OptionDialog(field.name, options, value, note), self._try)

    def action_cycle(self, step: int) -> None:
        if choices := self.field.choices:
            self._try(choices[(choices.index(self.choices.value(self.field)) + step) % len(choices)])

    def action_reset(self) -> None:
        self._try(self.field.default)

    def action_reset_all(self) -> None:
        self.choices.reset()
        self._show()
        self.post_message(self.Changed(self.choices.settings))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "reset_all" or bool(self.choices.changes)

    def _try(self, value: str | None) -> None:
        try:
            if value is not None:
                self.set(self.field, value)
        except TextclfError as error:
            self.app.push_screen(ErrorDialog(error))

    def _show(self) -> None:
        rows: list[SettingInfo | str] = []
        for field in self.choices.fields():
            if field.group and field.group not in rows:
                rows += ["", field.group]
            rows.append(field)
        self.table.rows = rows
        self.table.show(len(rows), self._cells)
        self._describe()
        changes = self.choices.changes
        self._changes.display = bool(changes)
        listed = plain(f" {len(changes)} changed: ", "$muted") + plain(settings_text(changes), "bold $accent")
        self._changes.update(RESET_HINT + listed)
        self.refresh_bindings()

    def _cells(self, index: int) -> list[Cell]:
        row = self.table.rows[index]
        if isinstance(row, str):
            return [plain(row, "bold $primary"), ""]
        value = self.choices.value(row)
        if row.name == "model":
            return [plain("model or recipe", "bold"), plain(f"{value} ▾", "bold $accent")]
        if value != row.default:
            return [row.name, plain(f"{value or 'none'} *", "bold $accent")]
        return [row.name, plain(value or "none", "$muted" if value in ("auto", "") else "$secondary")]

    def _describe(self) -> None:
        self._description.update(plain(self.field.description), layout=False)
