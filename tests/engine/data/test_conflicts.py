import pytest

from textclf.data import from_memory, make_splits


@pytest.mark.parametrize(("conflicts", "advice"), [(4, "See the audit."), (100, "as a|b.")])
def test_only_common_conflicts_suggest_several_labels(conflicts, advice):
    texts = [f"text {number}" for number in range(400)]
    dataset = from_memory(texts + texts[:conflicts], ["a"] * 200 + ["b"] * (200 + conflicts))
    [notice] = [notice for notice in make_splits(dataset).notices if "different labels" in notice]
    assert notice.endswith(advice)
