from rich.cells import cell_len

from textclf.settings import Settings


async def test_the_keys_and_the_mouse_move_through_the_rows(visit, fruit):
    async with visit(fruit) as visitor:
        await visitor.press("down", "down")
        await visitor.sees("Row 3 · plum")
        await visitor.press("end")
        await visitor.sees("Row 300", "crate 299")
        await visitor.click_on("crate 298")
        await visitor.sees("Row 298")
        assert visitor.pane.row_text.text.strip() == "a ripe apple in crate 298"


async def test_a_search_narrows_as_it_is_typed_and_escape_keeps_the_row(visit, fruit):
    async with visit(fruit) as visitor:
        await visitor.press("slash", "2", "9")
        await visitor.sees("13 of 300 rows")
        await visitor.press("9")
        await visitor.sees("1 of 300 rows", "Row 299")
        line = visitor.table.draw(70, 5)[1]
        assert [line.plain[s.start : s.end] for s in line.spans if "reverse" in str(s.style)] == ["299"]
        await visitor.press("x")
        await visitor.sees("No row matches")
        await visitor.press("backspace")
        await visitor.sees("Row 299")
        await visitor.press("escape")
        await visitor.until(lambda: len(visitor.rows) == 300)
        assert (visitor.table.row, visitor.app.focused) == (298, visitor.table)


async def test_a_bad_pattern_is_explained_and_keeps_the_rows(visit, fruit):
    async with visit(fruit) as visitor:
        await visitor.press("slash", "ctrl+r")
        await visitor.enter(r"crate \d$")
        await visitor.sees("10 of 300 rows")
        await visitor.enter("[")
        await visitor.press("end", "slash")
        assert visitor.app.focused.value == "[/"
        await visitor.sees("Bad pattern")
        assert len(visitor.rows) == 10
        await visitor.enter("RIPE")
        await visitor.sees("300 of 300 rows")
        await visitor.press("ctrl+s")
        await visitor.sees("No row matches")


async def test_filters_combine_and_a_jump_lifts_them(visit, fruit):
    async with visit(fruit) as visitor:
        await visitor.press("c", "p", "e", "enter")
        await visitor.sees("100 of 300 rows")
        await visitor.press("s", "t", "e", "enter")
        await visitor.sees("10 of 300 rows")
        browser = visitor.table.browser
        assert {(*browser.labels(row), browser.split(row)) for row in visitor.rows} == {("pear", "test")}
        await visitor.press("g", "0", "enter")
        await visitor.sees("No such row")
        await visitor.enter("151")
        await visitor.press("enter")
        await visitor.sees("Row 151", "crate 151")
        assert len(visitor.rows) == 300


async def test_headings_sort_and_a_class_bar_filters(visit, fruit):
    async with visit(fruit) as visitor:
        await visitor.click_on("Label")
        await visitor.sees("Label▲")
        assert visitor.rows[:2] == [0, 3]
        await visitor.press("b", "enter")
        await visitor.sees("Label▼")
        assert visitor.rows[:2] == [2, 5]
        await visitor.click_on("━━━")
        await visitor.sees("100 of 300 rows")
        await visitor.click_on("duplicates")
        await visitor.until(lambda: visitor.rows == [0])


async def test_statistics_are_worked_out_only_when_shown(visit, fruit):
    async with visit(fruit) as visitor:
        assert "duplicates" not in vars(visitor.table.browser)
        await visitor.press("v")
        await visitor.sees("median 6", "never cut")
        await visitor.press("v")
        await visitor.sees("pear   pear")
        await visitor.press("v")
        await visitor.sees("1 extra row", "1 with conflicting labels")
        await visitor.press("d")
        await visitor.until(lambda: visitor.rows == [0, 299])


async def test_the_models_view_follows_the_train_form(visit, fruit, tiny_encoder):
    async with visit(fruit, size=(200, 55)) as visitor:
        await visitor.sees("6 tokens")
        before = visitor.table.browser.splits.membership
        visitor.app.settings = Settings(model="bilstm", max_tokens=3, vocabulary=4, seed=1)
        await visitor.sees("a ripe ‹apple› ✂cut in crate 1", "100.0% cut at 3")
        await visitor.until(lambda: (visitor.table.browser.splits.membership != before).any())
        visitor.app.settings = Settings(model="transformer", encoder="lab/not-fetched")
        await visitor.sees("until the encoder is downloaded")
        visitor.app.settings = Settings(model="transformer", encoder=str(tiny_encoder), max_tokens=4)
        await visitor.sees("a ‹ripe› ✂cut apple in crate 1")


async def test_hostile_text_stays_text_and_the_table_stays_aligned(visit, write):
    texts = ["[/url] [b]x", "\x1b[31mred\x1b]0;title\x07", "包裹" * 90, "one\ntwo\r\nthree", "👩‍👩‍👧 ❤️ " * 40]
    labels = ["[/url]", "\x1b[2J", "好评"]
    path = write("[b]\x1b.csv", [(f"{n} {texts[n % 5]}", labels[n % 3]) for n in range(60)])
    async with visit(path, size=(200, 55)) as visitor:
        await visitor.sees("[/url] [b]x", "␛[31mred", "one↵two↵three", "[b]␛ · 60 rows", "median")
        table_lines = visitor.table.text.split("\n")[1:]
        assert (
            len({cell_len(line[: line.index(f"  {n} ", 12)]) for n, line in enumerate(table_lines[:6])}) == 1
        )
        for keys in (["down"], ["c"], ["enter"], ["r"]):
            await visitor.press(*keys)
            assert {cell_len(line) for line in visitor.lines} == {200}
            assert not any("\x1b" in line for line in visitor.lines)


async def test_an_enormous_text_can_be_read_to_its_end(visit, write):
    giant = "word " * 2_000_000 + "the very end"
    path = write("giant.csv", [(giant, "a"), *((f"short text {n}", "ab"[n % 2]) for n in range(20))])
    async with visit(path) as visitor:
        await visitor.press("enter")
        await visitor.sees("part 1 of 501", "4,000+ tokens")
        await visitor.press("end")
        await visitor.sees("part 501 of 501", "the very end")
        await visitor.press("escape")
        assert visitor.app.focused is visitor.table


async def test_an_unlabelled_row_can_be_sent_to_predict(visit, write):
    rows = [("what is this one", ""), *((f"some text {n}", "ab"[n % 2]) for n in range(20))]
    async with visit(write("part.csv", rows)) as visitor:
        await visitor.sees("Row 1 · (no label)")
        await visitor.press("p")
        await visitor.until(lambda: visitor.app.tab == "predict")
        await visitor.until(lambda: visitor.app.panes["predict"].prompt.text == "what is this one")


async def test_multilabel_rows_show_every_label(visit, write):
    rows = [(f"some text {n}", int(n % 2 == 0), int(n % 3 == 0)) for n in range(30)]
    async with visit(write("tags.csv", rows, ("text", "even", "third"))) as visitor:
        await visitor.sees("2 labels", "even, third", "(none)")
        await visitor.press("c", "t", "h", "enter")
        await visitor.until(lambda: visitor.rows == list(range(0, 30, 3)))


async def test_one_of_a_thousand_classes_is_found_by_typing(visit, write):
    rows = [(f"about topic{n % 1000} number {n}", f"class{n % 1000}") for n in range(5000)]
    async with visit(write("many.csv", rows), size=(200, 55)) as visitor:
        await visitor.press("c", *"987", "enter")
        await visitor.sees("5 of 5,000 rows", "▸ class987", "class987  topic987")
