from textclf.sessions.checkpoint import read_checkpoint
from textclf.sessions.thresholds import SavedThresholds, write_thresholds
from tui.app.driving import LARGE, using


def marked(user, look):
    """What the prompt shows with a text style."""
    region = user.app.panes["predict"].prompt.content_region
    strips = user.app.screen._compositor.render_strips()[region.y : region.bottom]
    return [piece.text for strip in strips for piece in strip if getattr(piece.style, look)]


async def test_words_are_marked_in_the_prompt_for_the_chosen_label(store, saved):
    async with using(store) as user:
        await user.open(saved(), "predict")
        user.app.open_in_predict("包\tPARCEL\r\ncourier  refund")
        await user.until(lambda: {"PARCEL", "courier"} <= set(marked(user, "underline")))
        assert "toward delivery" in await user.look() and "refund" in marked(user, "strike")
        await user.press("ctrl+n")
        await user.until(lambda: "refund" in marked(user, "underline"))
        await user.press("home", *"my ")
        assert "toward billing" in await user.look() and "refund" in marked(user, "underline")
        await user.click("  login")
        await user.sees("toward login")
        await user.press("home")
        await user.sees("toward delivery")
        await user.press("ctrl+r", "ctrl+o")
        await user.sees("against │ toward", "attention", "log-odds of delivery")
        assert not marked(user, "strike")
        assert '"explanation":[{"word":"包"' in user.app.panes["predict"].text_to_copy()


async def test_nearest_rows_and_points_of_the_map_can_be_taken_to_the_prompt(store, saved):
    async with using(store, size=LARGE) as user:
        await user.open(saved(), "predict")
        pane = user.app.panes["predict"]
        user.app.open_in_predict("password locked reset")
        await user.click("Nearest")
        await user.sees("among 192 training rows")
        await user.until(lambda: pane.view.picked)
        await user.press("ctrl+o")
        await user.sees("@ prompt", "nearest to the prompt")
        scatter = pane.view.scatter
        nearest = scatter.point
        assert nearest.label == "login"
        await user.pilot.click(scatter, offset=(0 if nearest.x > 0.5 else scatter.size.width - 1, 10))
        clicked = scatter.point
        await user.press("right" if clicked.x < 0.5 else "left")
        assert nearest != clicked != scatter.point
        await user.sees(scatter.point.text)
        await user.press("home", "enter")
        await user.until(lambda: pane.prompt.text == nearest.text and pane.prompt.has_focus)


async def test_multilabel_shows_thresholds_and_falls_back_without_data(store, saved):
    async with using(store, size=(72, 20)) as user:
        await user.open(saved("multilabel"), "predict")
        user.app.open_in_predict("invoice refund")
        await user.sees("▸ money", "% ≥ ")
        await user.press("ctrl+o", "ctrl+o")
        await user.sees("cannot be read", "24 validation rows", "billing, money")


async def test_it_abstains_under_thresholds_that_were_saved_meanwhile(store, saved):
    session = saved()
    async with using(store) as user:
        await user.open(session, "predict")
        user.app.open_in_predict("parcel")
        await user.sees("▸ delivery")
        await user.sees("toward delivery")
        await user.app.action_show_tab("train")  # And back again before a frame is drawn.
        thresholds = {"billing": 0.5, "delivery": 2, "login": 0.5}
        write_thresholds(
            session, SavedThresholds(checkpoint=read_checkpoint(session).digest(), thresholds=thresholds)
        )
        await user.app.action_show_tab("predict")
        await user.sees("abstains  no label reaches", "< never", "toward delivery")
        await user.press("enter")
        await user.until(lambda: user.screen.count("abstains") == 2)


async def test_a_replay_says_that_it_has_no_model(store, saved):
    async with using(store, session=saved(), replay_speed=1024) as user:
        await user.until(lambda: user.app.runs.open and user.view.best)
        await user.press("4")
        await user.sees("History")
        await user.press("[")
        await user.sees("A replay loads no model")
        await user.press("x")
        await user.sees("48 saved rows")
