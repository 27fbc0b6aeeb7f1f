from textual import events

from textclf.answers import NOTHING_KNOWN
from textclf.sessions import Timeline
from tui.app.driving import using


async def test_it_answers_while_typing_and_keeps_what_is_entered(store, saved):
    session = saved()
    async with using(store) as user:
        await user.open(session, "predict")
        await user.press(*"parcel courier 15 qt?")
        await user.sees("▸ delivery", "F2 Train")
        assert user.app.tab == "predict" and not Timeline(session).view().prompts
        await user.press("enter", *"zz", "enter")
        await user.sees(NOTHING_KNOWN, "parcel courier 15 qt?")
        await user.until(lambda: len(user.view.prompts) == 2)
        assert [prompt.text for prompt in Timeline(session).view().prompts] == ["parcel courier 15 qt?", "zz"]
        await user.click("parcel courier")
        await user.press("enter")
        await user.sees("▸ delivery")
        await user.press("escape", "3")
        await user.until(lambda: user.app.tab == "evaluate")


async def test_multilabel_marks_every_label_given(store, saved):
    async with using(store) as user:
        await user.open(saved("multilabel"), "data")
        user.app.open_in_predict("invoice refund\npayment")
        await user.sees("▸ billing", "▸ money")
        assert user.app.panes["predict"].answer.prompt.text == "invoice refund\npayment"


async def test_a_session_that_cannot_be_written_to_still_predicts(store, saved):
    session = saved()
    session.prompts_file.symlink_to(store.root / "gone" / "prompts")  # Unlike a mode, this stops root too.
    async with using(store) as user:
        await user.open(session, "predict")
        await user.press(*"invoice", "enter")
        await user.sees("cannot be written to")
        (kept,) = user.app.panes["predict"].history
        assert kept.prediction.label == "billing"


async def test_a_damaged_model_is_reported_once(store, saved):
    session = saved()
    session.checkpoint_file.write_bytes(b"broken")
    async with using(store) as user:
        await user.open(session, "predict")
        await user.click("esc Close")
        await user.press(*"ab")
        await user.until(lambda: not user.app.panes["predict"]._answerer.busy)
        await user.sees("✗ Damaged")
        assert "esc Close" not in await user.look()


async def test_markup_and_escapes_stay_text_on_every_pane(store, saved):
    marked = "[/url]␛]0"
    async with using(store, size=(160, 45)) as user:
        await user.open(saved("hostile", name="[red]x"), "predict")
        user.app.post_message(events.Paste("password [/url]\x1b]0;owned\x07"))
        await user.sees(f"password {marked}")
        await user.press("enter")
        await user.until(lambda: user.view.prompts)
        for key, expected in [
            ("f2", "[red]x"),
            ("f3", marked),
            ("f4", f"▸ {marked}"),
            ("f5", "[b]␛]0"),
            ("d", "[red]x and"),
        ]:
            await user.press(key)
            await user.sees(expected)
            assert "\x1b" not in await user.look()


async def test_the_prompt_takes_only_the_start_of_an_enormous_text(store, saved):
    async with using(store) as user:
        await user.open(saved(), "evaluate")
        user.app.open_in_predict("invoice refund\n" * 4000)
        await user.sees("▸ billing")
        assert len(user.app.panes["predict"].prompt.question) == 50_000


async def test_a_long_text_starts_at_its_top_and_takes_the_unused_rows(store, saved):
    async with using(store) as user:
        await user.open(saved(), "data")
        user.app.open_in_predict("\n".join(f"invoice line {number}." for number in range(40)))
        await user.sees("line 0.", "line 8.", "▸ billing", "delivery", "login", "Nothing has been kept")
        await user.press("ctrl+l")
        await user.sees("keep the text and its answer")
