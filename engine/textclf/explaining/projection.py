"""Exact t-SNE. A thousand points take no longer than importing scikit-learn, and it can be cancelled."""

import numpy as np

from textclf.analysis.problem import Floats
from textclf.cancelling import Cancelled, stop_if

PERPLEXITY = 20
STEPS, EXAGGERATED_STEPS, EXAGGERATION = 260, 70, 6


def project(vectors: Floats, cancelled: Cancelled = None) -> Floats:
    """A place in the unit square for each unit vector, such that near ones stay near. It is repeatable."""
    count = len(vectors)
    if count < 2:
        return np.full((count, 2), 0.5)
    similarities = (vectors @ vectors.T).astype(np.float32)
    affinities = _affinities(similarities)
    places = _principal_plane(similarities) * np.float32(1e-2)
    velocity, ones = np.zeros_like(places), np.ones((count, 1), np.float32)
    for step in range(STEPS):
        stop_if(cancelled)
        exaggeration = EXAGGERATION if step < EXAGGERATED_STEPS else 1
        squares = (places**2).sum(axis=1, keepdims=True)
        # One product gives 1 + the squared distances.
        closeness = np.hstack([places, squares + 1, ones]) @ np.hstack([-2 * places, ones, squares]).T
        np.reciprocal(closeness, out=closeness)
        np.fill_diagonal(closeness, 0)
        forces = closeness * (-1 / (exaggeration * closeness.sum()))
        forces += affinities
        forces *= closeness
        pulls = forces @ np.hstack([places, ones])
        velocity = 0.8 * velocity + count * (pulls[:, :2] - pulls[:, 2:] * places)
        places += velocity
    places -= places.min(axis=0)
    scaled: Floats = places / np.maximum(places.max(axis=0), 1e-12)
    return scaled


def _affinities(similarities: Floats) -> Floats:
    """Each point spreads its affinity over about PERPLEXITY others, however dense its surroundings."""
    count = len(similarities)
    others = np.where(np.eye(count, dtype=bool), -np.inf, similarities)
    nearest = np.argsort(-others, axis=1)[:, : min(3 * PERPLEXITY, count - 1)]
    gaps = np.take_along_axis(others, nearest, axis=1)
    gaps = gaps[:, :1] - gaps
    wanted, sharpness = np.log(max(nearest.shape[1] / 3, 1)), np.full((count, 1), 5.0)  # A logarithm.
    for halving in range(14):
        shares = np.exp(-gaps * np.exp(sharpness))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        sharpness += np.where(entropy > wanted, 5, -5) / 2**halving
    affinities = np.zeros((count, count), np.float32)
    np.put_along_axis(affinities, nearest, shares / (2 * count), axis=1)
    return affinities + affinities.T


def _principal_plane(similarities: Floats) -> Floats:
    """By power iteration. Starting from it keeps the large-scale order of the points."""
    plane: Floats = np.random.default_rng(0).standard_normal((len(similarities), 2), np.float32)
    for _ in range(12):
        plane = np.linalg.qr(similarities @ plane)[0]
    return plane
