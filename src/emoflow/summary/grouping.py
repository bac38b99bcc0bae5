"""Phrases into themes, by average-linkage clustering."""

import numpy as np
from numpy.typing import NDArray

from emoflow.encoder.network import Floats
from emoflow.models.sessions import limit_library_threads

Integers = NDArray[np.int64]

# Clustering needs the distance of every pair, so it uses a sample of a large corpus.
_SAMPLE_SIZE = 6_000
# Two groups stay apart if their mean cosine distance is larger.
_MAX_DISTANCE = 0.7
# Added to the distance between a cause of joy and a cause of upset, because the encoder puts
# "it came early" close to "it came late".
_OPPOSITE_MOOD_DISTANCE = 0.3
_CHUNK = 2_048


def find_groups(vectors: Floats, weights: Floats, moods: Floats) -> list[Integers]:
    """Each group's phrases, the most central first. A phrase far from all groups is in none.

    `weights` count each phrase's mentions, and `moods` run from -1 (only upset) to 1 (only joy).
    """
    count = len(vectors)
    if count < 2:
        return [np.arange(count)] * count
    limit_library_threads()
    sample = np.arange(count)
    if count > _SAMPLE_SIZE:
        chances = weights.astype(np.float64) / weights.sum(dtype=np.float64)
        sample = np.random.default_rng(0).choice(count, _SAMPLE_SIZE, replace=False, p=chances)
    labels = np.full(count, -1)
    labels[sample] = average_linkage(_distances(vectors[sample], moods[sample]), _MAX_DISTANCE)

    # The mean distance to a group's members is the distance to their mean.
    sizes = np.bincount(labels[sample])
    means = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(means, labels[sample], vectors[sample])
    means /= sizes[:, None]
    mean_moods = np.bincount(labels[sample], moods[sample]) / sizes
    others = np.flatnonzero(labels < 0)
    for start in range(0, len(others), _CHUNK):
        chunk = others[start : start + _CHUNK]
        distances = 1 - vectors[chunk] @ means.T + _mood_distance(moods[chunk, None], mean_moods)
        is_near = distances.min(axis=1) <= _MAX_DISTANCE
        labels[chunk] = np.where(is_near, distances.argmin(axis=1), -1)

    order = np.argsort(labels, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [by_centrality(part, vectors, weights) for part in parts if labels[part[0]] >= 0]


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
        row = 1 - vectors[n + 1 :] @ vectors[n] + _mood_distance(moods[n + 1 :], moods[n])
        distances[n, n + 1 :] = distances[n + 1 :, n] = row.clip(min=0)
    return distances


def _mood_distance(these: Floats, those: Floats | NDArray[np.float64]) -> Floats:
    return (_OPPOSITE_MOOD_DISTANCE / 4 * (these - those) ** 2).astype(np.float32)


def by_centrality(members: Integers, vectors: Floats, weights: Floats) -> Integers:
    own = vectors[members]
    return members[np.argsort(-(own @ (weights[members] @ own)), kind="stable")]
