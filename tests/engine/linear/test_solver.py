from threading import Event

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from textclf.linear import storage
from textclf.linear.compiling import in_parallel
from textclf.linear.keys import ABSENT, KeyIndex
from textclf.linear.solver import Matrix, Solver, feature_sums, in_bands, margins
from textclf.text.ragged import Ragged


def random_problem(seed, classes, dense_columns, rows=120, features=60):
    """A matrix, its features' squared scales, the same matrix written out in full, and labels."""
    random = np.random.default_rng(seed)
    present = sparse.csr_array(random.random((rows, features)) < 0.15)
    ragged = Ragged(present.indices.astype(np.int32), present.indptr.astype(np.int64))
    squared_scales, row_scales = (random.uniform(0.2, 1, n).astype(np.float32) for n in (features, rows))
    dense = random.normal(0, 0.3, (rows, dense_columns)).astype(np.float32)
    matrix = Matrix(ragged, row_scales, feature_sums(ragged, squared_scales) * row_scales**2, dense)
    full = np.hstack([dense, present.toarray() * np.sqrt(squared_scales) * row_scales[:, None]])
    return matrix, squared_scales, full, random.random((rows, classes)) < 0.3


@pytest.mark.parametrize(("classes", "dense_columns"), [(1, 0), (3, 1), (7, 5), (16, 1), (35, 3)])
def test_the_solver_reaches_the_optimum_that_scikit_learn_does(classes, dense_columns):
    matrix, squared_scales, full, labels = random_problem(classes, classes, dense_columns)
    random, rows = np.random.default_rng(0), np.arange(len(full))
    costs = random.uniform(0.1, 1, (classes, 2))
    solver = Solver(matrix, squared_scales, costs)
    solver.label(*np.nonzero(labels))
    for _ in range(150):
        solver.visit(random.permutation(rows), threads=2)
    ours = margins(solver.tables, classes, matrix, rows)
    for column, (negative, positive) in enumerate(costs):
        reference = LinearSVC(fit_intercept=False, tol=1e-8, class_weight={False: negative, True: positive})
        reference.set_params(dual=False).fit(full, labels[:, column])
        np.testing.assert_allclose(ours[:, column], reference.decision_function(full), atol=2e-3)


def test_keys_are_numbered_in_order_of_first_appearance():
    random = np.random.default_rng(0)
    pool = np.concatenate([random.integers(-(2**63), 2**63 - 1, 300), np.arange(50)])  # Those share a slot.
    keys = random.choice(pool, 500)
    expected = {key: index for index, key in enumerate(dict.fromkeys(keys.tolist()))}
    index = KeyIndex(keys)
    assert index.ids.tolist() == [expected[key] for key in keys.tolist()]
    assert index.keys.tolist() == keys[index.firsts].tolist() == list(expected)
    assert index.find(pool).tolist() == [expected.get(key, ABSENT) for key in pool.tolist()]


@pytest.mark.parametrize("most_saved", [10**6, 4000])
def test_saved_weights_are_close_and_a_large_model_keeps_its_largest(monkeypatch, most_saved):
    monkeypatch.setattr(storage, "MOST_SAVED_WEIGHTS", most_saved)
    tables = in_bands(2 + 501, 20)
    tables[:] = np.random.default_rng(0).normal(size=tables.shape)
    weights = storage.pack_tables(tables, 2)
    loaded = storage.unpack_tables(weights, 2, 501, 20)
    kept = loaded != 0
    np.testing.assert_array_equal(loaded[:, :2], tables[:, :2])
    np.testing.assert_allclose(loaded[kept], tables[kept], rtol=2**-8)
    assert len(weights["sparse"]) == pytest.approx(min(most_saved, tables[:, 2:].size), rel=0.05)
    assert np.abs(tables[~kept]).max(initial=0) <= np.abs(tables[:, 2:][kept[:, 2:]]).min()


def test_work_in_hand_hears_that_another_part_failed():
    started, given_up, heard = Event(), Event(), []

    def work(item):
        if not item:
            started.wait(30)
            raise MemoryError
        started.set()
        heard.append(given_up.wait(30))

    with pytest.raises(MemoryError):
        in_parallel(work, [0, 1], 2, given_up)
    assert heard == [True]
