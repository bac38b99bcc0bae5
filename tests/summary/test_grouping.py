import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from emoflow.summary import grouping


def clusters(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


@pytest.mark.parametrize("limit", [0, 0.1, 0.4, 0.7, 2])
def test_average_linkage_gives_the_same_clusters_as_scipy(limit):
    dice = np.random.default_rng(0)
    for count in (2, 3, 10, 50, 300):
        # Drawn with repeats, as two phrases can have the same vector.
        points = dice.normal(size=(count, 5))[dice.integers(count, size=count)]
        distances = pdist(points, "cosine")
        expected = fcluster(linkage(distances, "average"), limit, "distance")
        found = grouping.average_linkage(squareform(distances), limit)
        assert clusters(found) == clusters(expected)
        assert set(found) == set(range(found.max() + 1))


def test_equal_distances_at_the_limit_make_one_cluster():
    assert grouping.average_linkage(np.full((9, 9), 0.5), 0.5).tolist() == [0] * 9


def test_phrases_outside_the_sample_join_their_group(monkeypatch):
    monkeypatch.setattr(grouping, "_SAMPLE_SIZE", 30)
    dice = np.random.default_rng(0)
    vectors = np.eye(16)[np.arange(300) % 3] + dice.normal(0, 0.05, (300, 16))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    found = grouping.find_groups(vectors, np.ones(300, np.float32), np.zeros(300, np.float32))
    assert sorted(map(sorted, found)) == [list(range(n, 300, 3)) for n in range(3)]
