"""Phrases into themes, by average-linkage clustering."""

import numpy as np
from numpy.typing import NDArray

from emoflow.encoder.network import Floats
from emoflow.models.sessions import limit_library_threads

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
    limit_library_threads()
    sample = np.arange(count)
    if count > _SAMPLE:
        chances = weights.astype(np.float64) / weights.sum(dtype=np.float64)
        sample = np.random.default_rng(0).choice(count, _SAMPLE, replace=False, p=chances)
    labels = np.full(count, -1)
    labels[sample] = average_linkage(_distances(vectors[sample], moods[sample]), _APART)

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


def average_linkage(distances: NDArray[np.float64], limit: float) -> Integers:
    """Each item's cluster, from 0, once all clusters within a mean distance of `limit` are joined.

    This is the nearest-neighbour chain algorithm. It overwrites `distances`, a symmetric matrix.
    SciPy gives the same clusters, but it would make the install a third larger.
    """
    np.fill_diagonal(distances, np.inf)
    labels = np.arange(len(distances))
    sizes = np.ones(len(distances))
    # Infinite for a cluster that is finished or was joined to another, so that it is never nearest.
    closed = np.zeros(len(distances))
    chain: list[int] = []
    while chain or not closed.all():
        chain = chain or [int(closed.argmin())]
        last = chain[-1]
        row = distances[last] + closed
        nearest = int(row.argmin())
        if row[nearest] > limit:
            # Joining other clusters cannot bring any of them closer than the nearest is now.
            closed[chain.pop()] = np.inf
        elif len(chain) == 1 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
        else:
            dropped, kept = sorted((chain.pop(), chain.pop()))
            total = sizes[kept] * distances[kept] + sizes[dropped] * distances[dropped]
            sizes[kept] += sizes[dropped]
            distances[kept] = distances[:, kept] = total / sizes[kept]
            closed[dropped] = np.inf
            labels[labels == dropped] = kept
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)


def _distances(vectors: Floats, moods: Floats) -> NDArray[np.float64]:
    distances = np.zeros((len(vectors), len(vectors)))
    for n in range(len(vectors) - 1):
        row = 1 - vectors[n + 1 :] @ vectors[n] + _opposition(moods[n + 1 :], moods[n])
        distances[n, n + 1 :] = distances[n + 1 :, n] = row.clip(min=0)
    return distances


def _opposition(these: Floats, those: Floats | NDArray[np.float64]) -> Floats:
    return (_OPPOSED / 4 * (these - those) ** 2).astype(np.float32)


def _by_centrality(members: Integers, vectors: Floats, weights: Floats) -> Integers:
    own = vectors[members]
    return members[np.argsort(-(own @ (weights[members] @ own)), kind="stable")]
