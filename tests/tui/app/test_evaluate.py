import textclf
from textclf_tui.display import percent
from topics import topic_rows
from tui.app.driving import LARGE, using


async def test_it_names_its_split_and_switches(store, saved):
    async with using(store) as user:
        await user.open(saved(), "evaluate")
        view = user.view
        await user.sees(
            "Test split", percent(view.test.accuracy), f"majority {percent(view.test.baseline.accuracy)}"
        )
        await user.sees(f"[{view.test.confusion[0][2]}]", "precision", "ROC-AUC", *view.data.labels)
        await user.press("right_square_bracket")
        await user.sees(f"Validation split · epoch {view.best.epoch}")
        await user.press("right_square_bracket")
        await user.sees("Validation split · epoch 1", percent(view.epochs[0].validation.macro_f1))
        await user.click(" test ")
        await user.sees("Test split")


async def test_the_matrix_and_the_table_follow_each_other(store, saved):
    async with using(store, size=LARGE) as user:
        await user.open(saved(), "evaluate")
        await user.press("down")
        await user.sees("delivery → billing", "▌delivery", "● delivery")
        await user.press("tab", "down")
        await user.sees("login → login")
        await user.press("z")
        await user.until(lambda: "Confusion" not in user.screen)


async def test_binary_states_its_positive_class_and_multilabel_its_thresholds(store, saved):
    async with using(store) as user:
        await user.open(saved("binary"), "evaluate")
        await user.sees("yes +", "+ positive class", "for yes")
        await user.open(saved("multilabel"), "evaluate")
        await user.sees("Per label", "threshold", f"{user.view.test.per_class['money'].threshold:.3f}")
        assert "Confusion" not in await user.look()
        await user.press("right_square_bracket")  # The keys still work, though the focused box has gone.
        await user.sees("Validation split")


async def test_a_useless_model_is_called_out(store):
    texts = [f"{index} {text}" for index, (text, _) in enumerate(topic_rows(120))]
    labels = ["rare" if index % 10 == 0 else "usual" for index in range(120)]
    textclf.train(
        texts, labels, sessions=store.root, model="cnn", epochs=1, threads=1, max_tokens=1, min_count=999
    )
    async with using(store) as user:
        await user.open(store.open("latest"), "evaluate")
        await user.sees(f"! {user.view.test.warning()}")


async def test_the_cursor_starts_afresh_on_other_labels(store, saved):
    async with using(store, size=LARGE) as user:
        await user.open(saved(), "evaluate")
        await user.press("down", "right", "right")
        await user.open(saved("binary"), "evaluate")
        await user.sees("no → no", "▌no")
