"""The Data pane: it arranges the panels and passes the open data set and the selected row between them."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget

from textclf.data.source import Source
from textclf_tui.screens.data import captions
from textclf_tui.screens.data.insights import Insights
from textclf_tui.screens.data.open_dialog import OpenDialog
from textclf_tui.screens.data.opener import Opener
from textclf_tui.screens.data.panels import ClassesPanel
from textclf_tui.screens.data.row_views import RowText, RowTokens, SelectedRow
from textclf_tui.screens.data.rows_panel import RowsPanel
from textclf_tui.screens.data.statistics import Statistics
from textclf_tui.screens.pane import Pane
from textclf_tui.widgets.text import hinted, key_hint, plain

if TYPE_CHECKING:
    from textclf.browsing import Browser

ROOMY_COLUMNS, ROOMY_LINES = 140, 42
NOTHING_OPEN = hinted("No data is open.", key_hint("o", "Open data", "app.simulate_key('o')"))


class DataScreen(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search", show=False, tooltip="Search as you type"),
        Binding("escape", "back", "Back", tooltip="Leave the zoom, cancel reading, or clear the filters"),
        Binding("o", "open", "Open", tooltip="Open files, a folder, a built-in set or a Hub set"),
        Binding("r", "reading", "Reading", tooltip="Change how the data is read"),
        Binding("p", "predict", "Predict", tooltip="Send the selected row to Predict"),
        Binding("b", "rows('pick_order')", "Sort", tooltip="Sort by a column, or click its heading"),
        Binding("g", "rows('jump')", "Go to", tooltip="Jump to a row by its number"),
        Binding("z", "zoom", "Zoom", tooltip="Give the focused box the whole pane"),
        # The rest are shown beside what they change.
        Binding("c", "rows('pick_class')", "Class", show=False, tooltip="Show one class"),
        Binding("s", "rows('pick_split')", "Split", show=False, tooltip="Show one split"),
        Binding("d", "rows('duplicates')", "Duplicates", show=False, tooltip="Show only repeated texts"),
        Binding("m", "model_view", "Tokens", show=False, tooltip="Show the row as the model sees it"),
        Binding("v", "next_insight", "Statistics", show=False, tooltip="Go to the next box of statistics"),
        Binding("n", "notices", "Notices", show=False, tooltip="Show the reading and its notices"),
    ]

    def __init__(self, source: Source | None) -> None:
        super().__init__()
        self._first_source = source
        self._browser: Browser | None = None
        self._statistics: Statistics | None = None
        self._zoomed: Widget | None = None
        self._tokens_wanted = False

    def compose(self) -> ComposeResult:
        self.opener = Opener(self, self._opened)
        self.rows, self.insights = (
            RowsPanel(self.workbench.label_colour),
            Insights(self.workbench.label_colour),
        )
        self.row_text, self.row_tokens = RowText(classes="panel"), RowTokens(classes="panel")
        self._detail = Horizontal(self.row_text, self.row_tokens, id="detail")
        yield from (self.rows, self._detail, self.insights)

    def on_mount(self) -> None:
        self.rows.show(None, Content())
        self._arrange()
        self.watch(self.workbench, "settings", self._follow_settings, init=False)
        self.watch(self.workbench, "edits", self._caption, init=False)
        self.call_after_refresh(self._open_first)

    def entered(self) -> None:
        self._follow_settings()
        self._focus_main()

    def holds_keys(self) -> bool:
        """Keys that follow a search are meant for the rows that it finds."""
        return self.rows.is_selecting and not self._searching

    def text_to_copy(self) -> str:
        return self.row_text.row.text if self.row_text.row else ""

    def on_resize(self) -> None:
        self._arrange()

    def went_out_of_view(self) -> None:
        if self._statistics:
            self._statistics.pause()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return bool(self.opener.loading or self._zoomed or self._searching or self.rows.wanted.narrows)
        if action == "search" and self._searching:
            return False  # In the field, a slash is text.
        if action == "predict":
            return self.rows.table.row is not None
        return self._browser is not None or action not in (
            "rows",
            "zoom",
            "search",
            "next_insight",
            "notices",
        )

    def action_back(self) -> None:
        if self._zoomed:
            self._zoom(None)
        elif self._searching or not self.opener.loading:
            self.rows.clear(self.rows.table.row)
            self._focus_main()
        else:
            self.opener.cancel()

    def action_open(self) -> None:
        self.app.push_screen(OpenDialog(), lambda source: self.opener.open(source) if source else None)

    def action_reading(self) -> None:
        self.opener.change_reading()

    async def action_rows(self, action: str) -> None:
        await self.rows.run_action(action)

    def action_search(self) -> None:
        if self._zoomed not in (None, self.rows):
            self._zoom(None)
        self.screen.set_focus(self.rows.field)

    def action_predict(self) -> None:
        if row := self.row_text.row:
            self.workbench.open_in_predict(row.text)

    def on_table_selected(self) -> None:
        self._zoom(self._detail)

    def action_zoom(self) -> None:
        for name, panel in self.insights.panels.items():
            if panel.has_focus:
                self.insights.current = name
        focused = (part for part in self.children if part.has_focus_within)
        self._zoom(None if self._zoomed else next(focused, self.rows))

    def action_model_view(self) -> None:
        had_focus = self._detail.has_focus_within
        self._tokens_wanted = not self._tokens_wanted
        self._arrange()
        if had_focus or self.row_text.display == self.row_tokens.display:
            (self.row_tokens if self._tokens_wanted else self.row_text).focus()

    def action_next_insight(self) -> None:
        self.insights.turn_to_next()

    def action_notices(self) -> None:
        self.insights.current = "reading"
        self._zoom(self.insights)

    def on_classes_panel_clicked(self, event: ClassesPanel.Clicked) -> None:
        self.rows.refine(label=None if event.label == self.rows.wanted.label else event.label)

    def on_rows_panel_changed(self) -> None:
        self._caption()
        if self._browser:
            self.insights.mark_class(self._browser, self.rows.wanted.label)
        self.refresh_bindings()

    def on_rows_panel_moved(self) -> None:
        table, selected = self.rows.table, None
        if table.browser and table.selection and (row := table.row) is not None:
            title = captions.row_title(table.browser, row, self.workbench.label_colour)
            selected = SelectedRow(row, title, table.browser.text(row), table.selection.pattern)
        if selected is None or selected != self.row_text.row:
            self.row_text.show(selected)
            self.row_tokens.show(selected, self._statistics)

    @property
    def _searching(self) -> bool:
        return self.rows.field.has_focus

    def _open_first(self) -> None:
        if not self.opener.source:
            self.opener.open(self._first_source or captions.SAMPLE, chosen=self._first_source is not None)

    def _opened(self) -> None:
        before, browser = self._browser, self.opener.browser
        self._browser = browser
        self.rows.show(browser, plain("Reading…", "$muted") if self.opener.loading else NOTHING_OPEN)
        if browser is not before:
            if self._statistics:
                self._statistics.pause()
            self._statistics = None
            if browser and browser.splits:
                self._statistics = Statistics(self, browser, self.workbench.settings, self._renew_statistics)
            if browser:
                self.insights.describe(browser, self._statistics)
            self._renew_statistics()
            self._arrange()
        self.on_rows_panel_changed()

    def _caption(self) -> None:
        self.rows.caption(
            captions.table_title(self._browser, self.rows.table.selection),
            captions.table_footnote(self._browser, self.opener.loading, self.workbench.edits),
        )

    def _follow_settings(self) -> None:
        """Settings that change while another pane is shown cost nothing until this one is."""
        if self.display:
            self.opener.follow_settings()
            if self._statistics:
                self._statistics.follow(self.workbench.settings)
                self._renew_statistics()

    def _renew_statistics(self) -> None:
        self.insights.renew()
        self.row_tokens.show(self.row_text.row, self._statistics)

    def _zoom(self, part: Widget | None) -> None:
        self._zoomed = part
        self._arrange()
        if not (part and part.has_focus_within):
            self._focus_main()
        self.refresh_bindings()

    def _focus_main(self) -> None:
        if self._zoomed is self.insights:
            self.insights.panels[self.insights.current].focus()
        else:
            self.screen.set_focus(self.row_text if self._zoomed is self._detail else self.rows.table)

    def _arrange(self) -> None:
        roomy = self.app.size.width >= ROOMY_COLUMNS and self.app.size.height >= ROOMY_LINES
        alone = self._zoomed if self._browser else self.rows
        self.set_class(roomy and not alone, "-roomy").set_class(alone is not None, "-zoomed")
        for part in self.children:
            part.display = alone in (None, part)
        self.insights.lay_out(together=roomy and not alone)
        both = roomy or alone is self._detail
        self.row_text.display = both or not self._tokens_wanted
        self.row_tokens.display = both or self._tokens_wanted
        self.row_text.offer_tokens(not both)
