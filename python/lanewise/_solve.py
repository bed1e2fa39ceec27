"""Conjugate gradient, for a sparse matrix or any linear operator."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from . import _core, _types
from ._call import LARGEST_INT64, Call, whole_number
from ._catalog import Variant
from ._core import Operand
from ._entries import KINDS
from ._libraries import library_of
from ._sparse import is_matrix, matrix_for
from ._types import Array, Integer

_OPERATION = "conjugate_gradient"
_CAUSES = {
    "iteration_limit": "it reached max_iterations; raise that, or try jacobi=True",
    "stalled": "rounding keeps the residual above the tolerance; raise that, or use double precision",
    "not_symmetric": "a is not symmetric, or if complex not Hermitian, as the method needs",
    "not_positive_definite": "a is not positive definite, as the method needs",
    "not_finite": "it met a NaN or an infinity",
}


@dataclass(frozen=True, kw_only=True)
class SolveReport:
    """How a solve ended."""

    # "converged", "iteration_limit", "stalled", "not_symmetric", "not_positive_definite" or "not_finite"
    status: str
    iterations: int
    residual: float  # |b - a @ x| / |b| for the x that is returned, computed afresh.

    @property
    def converged(self) -> bool:
        return self.status == "converged"


class ConvergenceError(ArithmeticError):
    """A solve did not converge. `x` is its last iterate, and `report` is its SolveReport."""

    def __init__(self, x: Array, report: SolveReport) -> None:
        super().__init__(x, report)
        self.x, self.report = x, report

    def __str__(self) -> str:
        report = self.report
        return (
            f"{_OPERATION}: no convergence after {report.iterations} iterations, with a relative residual of "
            f"{report.residual:.3g}: {_CAUSES[report.status]}"
        )


def _function_of(a: Any, b: Operand) -> Callable[[Array], Array]:
    function: Callable[[Array], Array] = getattr(a, "matvec", a)
    if not callable(function):
        raise TypeError(
            f"{_OPERATION}: a is of type {type(a).__name__}; give {KINDS}, a LinearOperator, or a function. "
            "For a dense array, that is `lambda v: a @ v`"
        )
    if function is not a and hasattr(a, "shape"):
        _check_square(tuple(a.shape), b)
    return function


def _check_square(shape: tuple[int, ...], b: Operand) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"{_OPERATION}: a has shape {shape}; it must be square")
    if b.shape not in ((shape[0],), (shape[0], 1)):
        raise ValueError(f"{_OPERATION}: a has shape {shape} and b has shape {b.shape}; b needs ({shape[0]},)")


def _open_like_b(call: Call, name: str, array: Array) -> Operand:
    opened = call.open(name, array)
    if opened.shape != call.home.shape:
        raise ValueError(f"{_OPERATION}: {name} has shape {opened.shape}; b has {call.home.shape}")
    return opened


def _apply(call: Call, function: Callable[[Array], Array], x: Operand, y: Operand) -> None:
    """y = function(x). The function gets a copy, which it may keep or change: the solver's arrays are not Python's."""
    library = call.library
    given = library.empty(call.home, x.shape, x.type)
    _core.copy(x, given)
    if not library.has_streams:
        given.place.wait()
    result = _open_like_b(call, "the result of a", function(library.finish(given, call.home)))
    if result.type in _types.COMPLEX and y.type not in _types.COMPLEX:
        raise TypeError(f"{_OPERATION}: the result of a has items of {result.type}; give a complex b")
    result = call.converted(result, y.type)
    _core.copy(result, y)
    if not library_of(result.source).has_streams:
        y.place.wait()  # Its library would hand the memory out again while the copy runs.


def conjugate_gradient(
    a: Any,
    b: Array,
    x0: Array = None,
    *,
    tolerance: float | None = None,
    max_iterations: Integer | None = None,
    jacobi: bool = False,
    diagonal: Array = None,
    check_symmetry: bool = True,
    must_converge: bool = True,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, SolveReport]:
    """Solves `a @ x = b`, where `a` is symmetric, or Hermitian, and positive definite. Returns x and a SolveReport.

    `a` is a SparseMatrix or what that takes, an object with `matvec`, or a function. The last two get an array of the
    library, device and shape of `b`, and return one of that shape.

    It starts from `x0` or zero, and stops when |b - a @ x| is at most `tolerance` times |b|: by default 1e-8, or 1e-5
    in single precision. `max_iterations` is by default ten times the unknowns. `jacobi` preconditions with a matrix's
    own diagonal, and `diagonal` with the one given. `check_symmetry` costs four products.

    If it does not converge it raises ConvergenceError, unless `must_converge` is False.

    >>> a = lw.SparseMatrix.from_coo([0, 0, 1, 1], [0, 1, 0, 1], [4, 1, 1, 3], (2, 2))
    >>> x, report = lw.conjugate_gradient(a, [6, 7])
    >>> x, report.iterations
    (array([1., 2.]), 2)
    """
    sparse = is_matrix(a)
    call = Call(_OPERATION, "b", b, None if sparse else device, variant, block_size, tile, every_type=True)
    call.about_to_wait("a solve waits for its residual")
    if not isinstance(tolerance, Real | None):
        raise TypeError(f"{_OPERATION}: tolerance is {tolerance!r}; give a real number")
    most = (
        None if max_iterations is None else whole_number(_OPERATION, "max_iterations", max_iterations, 0, LARGEST_INT64)
    )
    start = None if x0 is None else _open_like_b(call, "x0", x0)
    scales = None if diagonal is None else _open_like_b(call, "diagonal", diagonal)

    solve: Callable[..., tuple[str, int, float]]
    if sparse:
        matrix = matrix_for(call, a, device)
        _check_square(matrix.shape, call.home)
        type, solve = matrix._type, functools.partial(_core.solve_matrix, matrix._matrix)
    else:
        function = _function_of(a, call.home)
        own_types = () if getattr(a, "dtype", None) is None else (_types.name_of(a.dtype),)
        type = call.library.usable(_types.solver_type(call.home.type, *own_types))
        solve = functools.partial(_core.solve_operator, functools.partial(_apply, call, function))
    for name, given in (("x0", start), ("diagonal", scales)):
        if given is not None and given.type in _types.COMPLEX and type not in _types.COMPLEX:
            raise TypeError(f"{_OPERATION}: {name} has items of {given.type}, but a and b are real; give real ones")

    def for_solver(dense: Operand) -> Operand:
        return _core.first_items(dense, dense.size) if sparse else dense  # A matrix takes a column as a vector.

    right_side = call.read_dense(call.home, type)
    x = call.temporary(call.home.shape, type) if start is None else call.copied(call.read(call.converted(start, type)))
    settings = (
        None if tolerance is None else float(tolerance),
        most,
        bool(jacobi) or scales is not None,
        None if scales is None else for_solver(call.read_dense(scales, type)),
        start is not None,
        bool(check_symmetry),
    )
    status, iterations, residual = solve(for_solver(right_side), for_solver(x), settings, call.rung, call.scratch)
    solution, report = call.deliver(x, type), SolveReport(status=status, iterations=iterations, residual=residual)
    if must_converge and not report.converged:
        raise ConvergenceError(solution, report)
    return solution, report
