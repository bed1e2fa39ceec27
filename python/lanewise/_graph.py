"""Graphs, and breadth-first search."""

from typing import Any, final

import numpy as np

from . import _core
from ._call import Call, whole_number
from ._catalog import Variant
from ._core import Operand
from ._entries import KINDS, check_indices, read_indices
from ._reduce import max as largest_of
from ._resident import Residence, on_host
from ._sparse import as_matrix, is_matrix
from ._types import Array, Integer


@final
class Graph:
    """A graph on one device, made once for many searches. Its vertices count from 0.

    Each stored entry of the square matrix `a`, whatever its value, is an edge from its row to its column. `a` is a
    SparseMatrix, or what that takes. With `undirected`, each edge leads both ways. An edge that is given twice is kept
    once. `device` is where it is kept and searched, by default that of `a`.

    >>> lw.Graph.from_edges([0, 2, 3], [2, 1, 0], 5)
    <Graph: 5 vertices, 3 edges, directed, on cpu>
    """

    __slots__ = ("__weakref__", "_network", "_residence")

    _network: _core.Network
    _residence: Residence

    def __new__(cls, a: Any, *, undirected: bool = False, device: object = None) -> "Graph":
        return _of_matrix("Graph", a, bool(undirected), device)

    @staticmethod
    def from_edges(
        sources: Array,
        targets: Array,
        vertices: Integer | None = None,
        *,
        undirected: bool = False,
        device: object = None,
    ) -> "Graph":
        """Edge e leads from `sources[e]` to `targets[e]`. By default the last vertex is the largest that they name."""
        call = Call("from_edges", "sources", sources, device, None, None, None)
        call.about_to_wait("a new graph is checked; make it beforehand")
        ends = call.home, call.open("targets", targets)
        check_indices(call, "sources", ends[0])
        check_indices(call, "targets", ends[1])
        if vertices is None:
            vertices = max((1 + max(0, int(largest_of(end.source))) for end in ends if end.size > 0), default=0)
        count = whole_number("from_edges", "vertices", vertices, 0, _core.MAX_VERTICES)
        network = _core.network_of_edges(call.place, count, *read_indices(call, *ends, count), bool(undirected))
        return _wrapped(network, Residence.of(call))

    @property
    def vertices(self) -> int:
        return self._network.vertices

    @property
    def edges(self) -> int:
        """An undirected edge counts once."""
        return self._network.edges

    @property
    def undirected(self) -> bool:
        return self._network.undirected

    @property
    def device(self) -> str:
        return self._residence.device

    def __repr__(self) -> str:
        direction = "undirected" if self.undirected else "directed"
        return f"<Graph: {self.vertices} vertices, {self.edges} edges, {direction}, on {self.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (*self._on_host(), self.undirected, self._residence)

    def _on_host(self) -> tuple[Array, Array]:
        offsets, neighbours = self._network.outgoing(self._residence.call("Graph").place)
        return on_host(offsets), on_host(neighbours)


def _wrapped(network: _core.Network, residence: Residence) -> Graph:
    made = object.__new__(Graph)
    made._network, made._residence = network, residence
    return made


def _of_matrix(operation: str, a: Any, undirected: bool, device: object) -> Graph:
    matrix = as_matrix(operation, a, device)
    residence = matrix._residence
    return _wrapped(_core.network_of_matrix(residence.call(operation).place, matrix._matrix, undirected), residence)


def _restored(offsets: Array, neighbours: Array, undirected: bool, residence: Residence) -> Graph:
    vertices = len(offsets) - 1
    sources = np.repeat(np.arange(vertices, dtype=np.int32), np.diff(offsets))
    made = Graph.from_edges(sources, neighbours, vertices, undirected=undirected, device=residence.device)
    return _wrapped(made._network, residence)


def _as_graph(graph: Any, device: object) -> Graph:
    if is_matrix(graph):
        return _of_matrix("bfs", graph, False, device)
    if not isinstance(graph, Graph):
        raise TypeError(f"bfs: graph is of type {type(graph).__name__}; give a Graph, {KINDS}")
    elsewhere = graph._residence.other_device("bfs", device)
    if elsewhere is None:
        return graph
    return _restored(*graph._on_host(), graph.undirected, Residence(elsewhere, graph._residence.model))


def bfs(
    graph: Any,
    source: Integer,
    *,
    parents: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The fewest edges from `source` to each vertex, as int32, with -1 where there is no path.

    `graph` is a Graph, or a matrix, which is made into a directed one for this one search. With `parents` it returns
    `(distances, parents)`: the vertex before each on a shortest path, with the source for itself and -1 where there is
    no path. Among equal choices a parent may vary from run to run. The results have the library and the device of
    `out`, or else of the arrays that the graph was made from.

    >>> lw.bfs(lw.Graph.from_edges([0, 2, 3], [2, 1, 0], 5), 0, parents=True)
    (array([ 0,  2,  1, -1, -1], dtype=int32), array([ 0,  2,  0, -1, -1], dtype=int32))
    """
    if not isinstance(parents, bool | np.bool_):
        raise TypeError(f"bfs: parents is of type {type(parents).__name__}; give True or False, and any array in out")
    network = _as_graph(graph, device)
    if network.vertices == 0:
        raise ValueError(f"bfs: source is {source}, but the graph has no vertices")
    start = whole_number("bfs", "source", source, 0, network.vertices - 1)
    given = [each for each in (out if isinstance(out, tuple) else (out,)) if each is not None]
    call = Call("bfs", "out", given[0] if given else network._residence.model, None, variant, block_size, tile)
    call.run_on(network.device)
    outs, targets = call.open_outs(out, ["int32"] * (2 if parents else 1))
    rooms: list[Operand] = [call.room((network.vertices,), "int32", target, dense=True) for target in targets]
    _core.bfs(network._network, start, rooms[0], rooms[1] if parents else None, call.rung, call.scratch)
    results = tuple(call.deliver(room, "int32", each) for room, each in zip(rooms, outs, strict=True))
    return results if parents else results[0]
