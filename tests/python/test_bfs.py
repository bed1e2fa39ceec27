"""Searches give the distances of scipy.sparse.csgraph, and parents that lie on shortest paths."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.csgraph
from hypothesis import given, settings
from hypothesis import strategies as st

import lanewise as lw
from kinds import same

SOURCES, TARGETS = np.int32([0, 2, 3]), np.int32([2, 1, 0])
DISTANCES, PARENTS = np.int32([0, 2, 1, -1, -1]), np.int32([0, 2, 0, -1, -1])
MATRIX = scipy.sparse.coo_array(([1, 0, -1], (SOURCES, TARGETS)), shape=(5, 5))


def random_edges(vertices, edges, seed):
    return np.random.default_rng(seed).integers(0, vertices, (2, edges))


def scipys_distances(ends, vertices, source, undirected=False):
    matrix = scipy.sparse.csr_array((np.ones(len(ends[0])), tuple(ends)), shape=(vertices, vertices))
    found = scipy.sparse.csgraph.dijkstra(matrix, not undirected, source, unweighted=True)
    return np.where(np.isinf(found), -1, found).astype("i4")


@settings(max_examples=100)
@given(st.integers(1, 200), st.integers(0, 600), st.booleans(), st.integers(0, 1000))
def test_scipys_distances(vertices, edges, undirected, seed):
    ends, source = random_edges(vertices, edges, seed), seed % vertices
    graph = lw.Graph.from_edges(*ends, vertices, undirected=undirected)
    distinct = {tuple(sorted(edge) if undirected else edge) for edge in ends.T.tolist()}
    assert (graph.vertices, graph.edges, graph.undirected) == (vertices, len(distinct), undirected)
    distances, parents = lw.bfs(graph, source, parents=True)
    same(distances, scipys_distances(ends, vertices, source, undirected))
    same(parents < 0, distances < 0)
    assert parents[source] == source
    for vertex in np.flatnonzero(distances > 0):
        edge = parents[vertex], vertex
        assert tuple(sorted(edge) if undirected else edge) in distinct
        assert distances[parents[vertex]] == distances[vertex] - 1


def test_results_are_of_the_library_of_the_edges(kind, device):
    graph = lw.Graph.from_edges(kind.put(SOURCES), kind.put(TARGETS), device=device)
    assert (graph.vertices, graph.device[:3]) == (4, device[:3])
    distances, parents = lw.bfs(graph, 0, parents=True)
    kind.check(distances, DISTANCES[:4])
    kind.check(parents, PARENTS[:4])


def test_results_are_of_the_library_of_a_matrix(kind):
    matrix = lw.SparseMatrix.from_coo(SOURCES, TARGETS, kind.put(np.ones(3, "f4")), (5, 5))
    kind.check(lw.bfs(lw.Graph(matrix.to("ell")), 0), DISTANCES)


def test_every_stored_entry_is_an_edge(device):
    same(lw.bfs(MATRIX, 0, device=device), DISTANCES)
    same(lw.bfs(lw.Graph(MATRIX.tocsc(), undirected=True, device=device), 0), np.int32([0, 2, 1, 1, -1]))


def test_out_of_any_library(writable_kind, device):
    graph, out = lw.Graph(MATRIX, device=device), writable_kind.put(np.full(5, 9, "i4"))
    distances, parents = lw.bfs(graph, 0, parents=True, out=(None, out))
    assert parents is out
    writable_kind.check(distances, DISTANCES)
    writable_kind.check(out, PARENTS)


def test_out_with_a_stride():
    out = np.zeros((5, 2), "i4")
    lw.bfs(MATRIX, 0, out=out[:, 1])
    same(out, np.column_stack([0 * DISTANCES, DISTANCES]))


@pytest.mark.parametrize("undirected", [False, True])
def test_a_graph_can_be_pickled_and_searched_elsewhere(device, undirected):
    ends = random_edges(30, 60, 1)
    graph = lw.Graph.from_edges(*ends, 32, undirected=undirected, device=device)
    copy = pickle.loads(pickle.dumps(graph))
    assert repr(copy) == repr(graph)
    same(lw.bfs(copy, 3, device="cpu"), scipys_distances(ends, 32, 3, undirected))


edges = lw.Graph.from_edges
REFUSALS = [
    (lambda: lw.bfs(MATRIX, 5), ValueError, "bfs: source is 5; give 0 to 4"),
    (lambda: lw.bfs(MATRIX, -1), ValueError, "bfs: source is -1; give 0 to 4"),
    (lambda: lw.bfs(MATRIX, 1.0), TypeError, "source is 1.0; give an integer"),
    (lambda: lw.bfs(edges([], []), 0), ValueError, "the graph has no vertices"),
    (lambda: lw.bfs(np.eye(3), 0), TypeError, "bfs: graph is of type ndarray; give a Graph"),
    (lambda: lw.bfs(MATRIX, 0, parents=np.zeros(5, "i4")), TypeError, "parents is of type ndarray"),
    (lambda: lw.bfs(MATRIX, 0, out=np.zeros(5, "i8")), TypeError, "out has items of int64; the result has int32"),
    (
        lambda: lw.bfs(MATRIX, 0, out=np.zeros(4, "i4")),
        ValueError,
        r"out has shape \(4,\); the result has shape \(5,\)",
    ),
    (lambda: lw.Graph(MATRIX.tocsr()[:3]), ValueError, "square"),
    (lambda: edges([0, 1], [1, 5], 5), ValueError, r"targets\[1\] is 5"),
    (lambda: edges([-3], [-2]), ValueError, r"sources\[0\] is -3"),
    (lambda: edges([0, 1], [1]), ValueError, "targets has 1 items"),
    (lambda: edges([0.0], [1.0]), TypeError, "sources has items of float64; give integers"),
    (lambda: edges([0], [2**40]), ValueError, "vertices is 1099511627777; give 0 to 2147483647"),
]


@pytest.mark.parametrize(("call", "error", "message"), REFUSALS, ids=[refusal[2] for refusal in REFUSALS])
def test_refusal(call, error, message):
    with pytest.raises(error, match=message):
        call()
