"""A method of one's own: igraph's Leiden algorithm."""

import random

import igraph


def leiden(adjacency, K, rng, resolution=1.0):
    igraph.set_random_number_generator(random.Random(int(rng.integers(2**32))))
    graph = igraph.Graph(adjacency.shape[0], list(zip(*adjacency.nonzero(), strict=True)))
    return graph.simplify().community_leiden("modularity", resolution=resolution).membership
