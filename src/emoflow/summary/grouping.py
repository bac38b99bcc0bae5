"""Phrases into themes, by average-linkage clustering."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from emoflow.encoder.network import Floats

Integers = NDArray[np.int64]

# Linkage needs every pair's distance. A theme with 0.1% of the mentions has six in such a sample.
_SAMPLE = 6_000
# The mean cosine distance at which two groups stay apart.
_APART = 0.7
# What is added to it between a phrase that only gladdens and one that only upsets, since "it came
# early" and "it came late" are close in the encoder's eyes.
_OPPOSED = 0.3
_CHUNK = 2_048


def groups(vectors: Floats, weights: Floats, moods: Floats) -> list[Integers]:
    """Each group's phrases, the most central first. A phrase far from all groups is in none.

    `weights` count each phrase's mentions, and `moods` run from -1, upsetting, to 1, gladdening.
    """
    count = len(vectors)
    if count < 2:
        return [np.arange(count)] * count
    sample = np.arange(count)
    if count > _SAMPLE:
        chances = weights.astype(np.float64) / weights.sum(dtype=np.float64)
        sample = np.random.default_rng(0).choice(count, _SAMPLE, replace=False, p=chances)
    tree = linkage(_distances(vectors[sample], moods[sample]), "average")
    labels = np.full(count, -1)
    labels[sample] = fcluster(tree, _APART, "distance") - 1

    # The mean distance to a group's members is the distance to their mean.
    sizes = np.bincount(labels[sample])
    means = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(means, labels[sample], vectors[sample])
    means /= sizes[:, None]
    mean_moods = np.bincount(labels[sample], moods[sample]) / sizes
    others = np.flatnonzero(labels < 0)
    for start in range(0, len(others), _CHUNK):
        own = others[start : start + _CHUNK]
        far = 1 - vectors[own] @ means.T + _opposition(moods[own, None], mean_moods)
        labels[own] = np.where(far.min(axis=1) <= _APART, far.argmin(axis=1), -1)

    order = np.argsort(labels, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [_by_centrality(part, vectors, weights) for part in parts if labels[part[0]] >= 0]


def _distances(vectors: Floats, moods: Floats) -> NDArray[np.float64]:
    """Of every pair, in SciPy's condensed order."""
    rows = (
        1 - vectors[n + 1 :] @ vectors[n] + _opposition(moods[n + 1 :], moods[n])
        for n in range(len(vectors) - 1)
    )
    return np.concatenate(list(rows), dtype=np.float64).clip(min=0)


def _opposition(these: Floats, those: Floats | NDArray[np.float64]) -> Floats:
    return (_OPPOSED / 4 * (these - those) ** 2).astype(np.float32)


def _by_centrality(members: Integers, vectors: Floats, weights: Floats) -> Integers:
    own = vectors[members]
    return members[np.argsort(-(own @ (weights[members] @ own)), kind="stable")]
