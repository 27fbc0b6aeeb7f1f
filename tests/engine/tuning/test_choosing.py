"""What a search is asked, and what it would try next. Nothing here trains."""

import pytest

from textclf.errors import SettingsError
from textclf.settings import MODELS, Settings
from textclf.tuning import Trial, choose_request
from textclf.tuning.family import Family
from textclf.tuning.ranking import Ranking
from textclf.tuning.scheduling import Schedule
from textclf.tuning.tasks import Cost, Prospect


def family(model, cost, /, downloads=False, **fixed):
    return Family(Prospect(model, cost, downloads=downloads), Settings(model=model, **fixed), test_epochs=0.1)


def finish(family, values, merits, seconds=1.0, state="finished"):
    decided = Settings(**{"model": family.model, "embedding_rate": 0.05} | values).model_dump(mode="json")
    trial = Trial(number=1, model=family.model, settings=values, state=state, seconds=seconds)
    family.learn(trial, merits, decided, None)


def schedule_of(*families):
    schedule = Schedule(rows=10_000, has_vectors=False)
    schedule.families += families
    return schedule


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("5m", 300), ("90", 90), (2.5, 2.5), ("1h30m", 5400), ("1.5 min", 90), ("2M 5s", 125)],
)
def test_budgets_are_read_as_people_type_them(typed, seconds):
    assert choose_request(typed).budget == seconds


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        *(((budget,), "Bad budget") for budget in ("", "soon", "0s", "-5m", "5x", "5ms", "nan", "inf")),
        (("1m", ["bert"]), "Unknown model"),
        (("1m", [], {"costs": 1}), "Unknown setting"),
        (("1m", [], {"dropout": 7}), "Bad setting"),
        (("1m", ["ngram"], {"dropout": 0.5}), "Setting does not apply"),
        (("1m", [], {"recipe": "news-bilstm"}), "Setting does not apply"),
        (("1m", [], {}, 0), "Bad number of trials"),
    ],
)
def test_a_bad_request_is_refused(arguments, title):
    with pytest.raises(SettingsError, match=title):
        choose_request(*arguments)


def test_a_fixed_setting_holds_for_the_models_that_have_it():
    request = choose_request("1m", ["cnn,ngram"], {"dropout": "0.5", "seed": 3})
    assert request.models == ("cnn", "ngram")
    assert request.settings("ngram").chosen() == {"model": "ngram", "seed": 3}
    assert request.settings("cnn", {"dropout": 0.1}).dropout == 0.5


@pytest.mark.parametrize("model", MODELS)
def test_every_model_is_offered_new_valid_settings_and_never_the_fixed_ones(model):
    trials, seen = family(model, Cost(), class_weights=False), []
    for _ in range(12):
        values = trials.propose(seconds_left=1000)
        assert values not in seen and "class_weights" not in values
        assert choose_request("1m").settings(model, values).model == model
        seen.append(values)
        finish(trials, values, [0.5, 0.6])
    assert seen[0] == {}


def test_a_model_with_nothing_left_to_try_is_closed():
    trials = family("ngram", Cost(), cost=1, char_ngrams=5, digits="keep")
    for expected in ({}, {"class_weights": True}):
        assert trials.propose(1000) == expected
        finish(trials, expected, [0.5])
    assert trials.propose(1000) is None and schedule_of(trials).next(1000) is None


def test_a_trial_that_lags_the_earlier_ones_is_pruned():
    trials = family("ngram", Cost())
    for _ in range(4):
        finish(trials, trials.propose(1000), [0.7, 0.8, 0.9, 0.9])
    trials.propose(1000)
    assert not trials.is_poor([0.1, 0.2]) and trials.is_poor([0.1, 0.2, 0.3])


def test_epochs_are_cut_to_fit_unless_they_are_fixed():
    cost = Cost(setup=10, per_epoch=30, epochs=4)
    assert family("transformer", cost).propose(100) == {"epochs": 2}
    assert family("transformer", cost).propose(500) == {}
    assert family("transformer", cost, epochs=4).propose(100) == {}


def test_a_first_trial_that_was_cut_short_is_not_repeated_as_it_was():
    trials = family("transformer", Cost(setup=10, per_epoch=30, epochs=4))
    for seconds_left, expected in ((500, {}), (60, {"epochs": 1})):
        assert trials.propose(seconds_left) == expected
        finish(trials, expected, [], state="cut")
    assert trials.propose(20) is None and not trials.is_open


def test_the_cheap_go_first_but_leave_a_better_model_its_time():
    ngram, hybrid = family("ngram", Cost(0.2)), family("hybrid", Cost(30), downloads=True)
    transformer = family("transformer", Cost(10, 100, 3), downloads=True)
    schedule = schedule_of(transformer, hybrid, ngram)
    finish(ngram, {}, [0.8], seconds=0.2)
    assert schedule.next(3600) is ngram
    assert schedule.next(50) is hybrid
    assert schedule.next(20) is ngram
    schedule.give_up_downloads()
    assert schedule.next(50) is ngram


@pytest.mark.parametrize(("rows", "is_noise"), [(100, True), (10_000, False)])
def test_a_gain_that_could_be_luck_is_called_so(rows, is_noise):
    ranking = Ranking("accuracy", ("ngram",))
    ranking.default = Trial(number=1, model="ngram", settings={}, state="finished", score=0.80)
    ranking.leader = ranking.default.model_copy(update={"number": 7, "score": 0.82})
    assert any("noise" in text for text in ranking.caveats(9, rows, has_test=True)) == is_noise


def test_time_goes_to_the_model_that_leads():
    ngram, hybrid = family("ngram", Cost(1)), family("hybrid", Cost(3))
    finish(ngram, {}, [0.80], seconds=3)
    finish(hybrid, {}, [0.84], seconds=30)
    assert schedule_of(ngram, hybrid).next(1000) is hybrid
