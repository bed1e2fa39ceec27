"""Solves are judged by residuals that NumPy computes."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg

import lanewise as lw
from kinds import Kind, library, run_python, same
from test_sparse import TYPES, scattered, whole


def definite(size=12, dtype="f8"):
    """Hermitian, and its diagonal outweighs the rest of each row."""
    half = scattered((size, size), 3 * size, dtype)
    both = half + half.conj().T
    return scipy.sparse.csr_array(both + scipy.sparse.diags_array(abs(both).sum(1) + 1), dtype=dtype)


def residual(a, b, x):
    return np.linalg.norm(b - a.astype("c16") @ x) / np.linalg.norm(b)


A, B = definite(), whole(12, seed=3)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("jacobi", [False, True])
def test_a_matrix(device, dtype, jacobi):
    a, b = definite(dtype=dtype), whole(12, dtype)
    x, report = lw.conjugate_gradient(a, b, jacobi=jacobi, device=device)
    tolerance, rounding = (1e-5, 1e-6) if dtype in ("f4", "c8") else (1e-8, 1e-14)
    assert (x.dtype, report.status, report.converged) == (dtype, "converged", True)
    assert report.residual == pytest.approx(residual(a, b, x), abs=rounding)
    assert report.residual <= tolerance


def test_as_many_iterations_as_scipy():
    a, b, steps = definite(400), whole(400), []
    scipy.sparse.linalg.cg(a, b, rtol=1e-6, callback=steps.append)
    assert abs(lw.conjugate_gradient(a, b, tolerance=1e-6)[1].iterations - len(steps)) <= 1


def test_a_matrix_with_each_library(kind):
    x, _ = lw.conjugate_gradient(lw.SparseMatrix(A, dtype="f4", device=kind.device), kind.put(B.astype("f4")))
    assert residual(A, B, kind.get(x)) < 2e-5


def test_a_function_of_each_library(kind, device):
    scales, b = whole((3, 4), "f4") + 5, whole((3, 4), "c8", 2)
    theirs = kind.put(scales.astype("c8"))

    def scale(vector):
        assert kind.get(vector).shape == (3, 4)
        return theirs * vector

    x, _ = lw.conjugate_gradient(scale, kind.put(b), device=device)
    np.testing.assert_allclose(kind.get(x), b / scales, atol=2e-4)


def test_a_linear_operator_decides_the_type_too():
    a = definite(dtype="c16")
    x, _ = lw.conjugate_gradient(scipy.sparse.linalg.aslinearoperator(a), B.astype(int))
    assert residual(a, B, x) <= 1e-8


def test_cupys_operators_and_solver():
    kind, linalg = Kind("cupy", "cuda"), library("cupyx.scipy.sparse.linalg")
    theirs = library("cupyx.scipy.sparse").csr_matrix(A)
    assert residual(A, B, kind.get(lw.conjugate_gradient(linalg.aslinearoperator(theirs), kind.put(B))[0])) <= 1e-8
    assert residual(A, B, kind.get(linalg.cg(linalg.aslinearoperator(lw.SparseMatrix(theirs)), kind.put(B))[0])) <= 1e-5


def test_a_function_may_call_lanewise_and_keep_or_change_its_argument(device):
    ours, kept = lw.SparseMatrix(A, device=device), []

    def multiply(vector):
        kept.append(vector)
        return lw.spmv(ours, vector, vector)

    x, _ = lw.conjugate_gradient(multiply, B, device=device)
    assert residual(A, B, x) <= 1e-8
    assert len({vector.ctypes.data for vector in kept}) == len(kept) > 1


def test_a_first_guess_is_used_and_not_changed():
    solution = whole(12, seed=4)
    x, report = lw.conjugate_gradient(A, A @ solution, solution)
    assert report.iterations == 0
    same(x, solution)
    x, _ = lw.conjugate_gradient(A, B[::-1], solution)
    assert residual(A, B[::-1], x) <= 1e-8
    same(solution, whole(12, seed=4))


def test_a_column_gives_a_column():
    same(lw.conjugate_gradient(A, B[:, None])[0], lw.conjugate_gradient(A, B)[0][:, None])


def test_a_diagonal_preconditions_a_function():
    scales = 2 ** np.arange(12)
    x, report = lw.conjugate_gradient(lambda vector: scales * vector, B, diagonal=scales)
    assert report.iterations == 1
    np.testing.assert_allclose(x, B / scales)


@pytest.mark.parametrize(
    ("a", "options", "status", "words"),
    [
        (A, {"max_iterations": 2}, "iteration_limit", "after 2 iterations.*raise that"),
        (A, {"tolerance": 1e-30}, "stalled", "rounding"),
        (A + scipy.sparse.triu(A, 1), {}, "not_symmetric", "not symmetric"),
        (-A, {}, "not_positive_definite", "not positive definite"),
        (lambda vector: vector * np.nan, {}, "not_finite", "NaN"),
    ],
)
def test_a_failure_is_raised_unless_it_is_expected(a, options, status, words):
    with pytest.raises(lw.ConvergenceError, match=f"conjugate_gradient: no convergence .*{words}") as caught:
        lw.conjugate_gradient(a, B, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    x, report = lw.conjugate_gradient(a, B, must_converge=False, **options)
    assert (report.status, report.converged, error.report.status) == (status, False, status)
    same(error.x, x)


@pytest.mark.parametrize("error", [KeyError("mine"), KeyboardInterrupt()])
def test_a_functions_exception_passes_through(device, error):
    calls = []

    def fail_later(vector):
        calls.append(vector)
        if len(calls) == 3:
            raise error
        return A @ vector

    with pytest.raises(type(error)) as caught:
        lw.conjugate_gradient(fail_later, B, device=device)
    assert caught.value is error
    assert len(calls) == 3
    assert lw.conjugate_gradient(A, B, device=device)[1].converged


def test_the_symmetry_check_can_be_left_out():
    options = {"check_symmetry": False, "max_iterations": 1, "must_converge": False}
    assert lw.conjugate_gradient(A + scipy.sparse.triu(A, 1), B, **options)[1].status == "iteration_limit"


def test_work_vectors_too_large_for_the_kept_scratch(kind):
    scales = np.float32(np.arange(2**20) % 2 + 1)
    theirs = kind.put(scales)
    x, _ = lw.conjugate_gradient(lambda vector: theirs * vector, kind.put(scales))
    assert abs(kind.get(x) - 1).max() < 1e-4


def test_a_signal_stops_a_solve():
    """A chain needs about as many iterations as it has links, which would take many minutes."""
    program = """
import signal, numpy as np, lanewise as lw
n = np.arange(1_000_000)
values = np.repeat([2, -1, -1], [n.size, n.size - 1, n.size - 1])
a = lw.SparseMatrix.from_coo(np.r_[n, n[1:], n[:-1]], np.r_[n, n[:-1], n[1:]], values, (n.size, n.size))
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    lw.conjugate_gradient(a, n)
except KeyboardInterrupt:
    print("stopped")
"""
    assert run_python(program) == "stopped\n"


solve = lw.conjugate_gradient
REFUSALS = [
    (lambda: solve(A[:5], B), ValueError, r"a has shape \(5, 12\); it must be square"),
    (lambda: solve(A, B[:5]), ValueError, r"a has shape \(12, 12\) and b has shape \(5,\)"),
    (lambda: solve(scipy.sparse.linalg.aslinearoperator(A), B[:4]), ValueError, r"b has shape \(4,\)"),
    (lambda: solve(A.toarray(), B), TypeError, "a is of type ndarray; .*lambda v: a @ v"),
    (lambda: solve(A, B, B[:5]), ValueError, r"x0 has shape \(5,\); b has \(12,\)"),
    (lambda: solve(A, B, B * 1j), TypeError, "x0 has items of complex128, but a and b are real"),
    (lambda: solve(A, B, tolerance="small"), TypeError, "tolerance is 'small'"),
    (lambda: solve(A, B, tolerance=-1), ValueError, "tolerance is -1"),
    (lambda: solve(A, B, max_iterations=-1), ValueError, "max_iterations is -1"),
    (lambda: solve(lambda v: v, B, jacobi=True), ValueError, "diagonal"),
    (lambda: solve(lambda v: v[1:], B), ValueError, r"the result of a has shape \(11,\); b has \(12,\)"),
    (lambda: solve(lambda v: None, B), TypeError, "the result of a cannot be used"),
    (lambda: solve(lambda v: v + 0j, B), TypeError, "the result of a has items of complex128; give a complex b"),
]


@pytest.mark.parametrize(("call", "error", "message"), REFUSALS, ids=[refusal[2] for refusal in REFUSALS])
def test_refusal(call, error, message):
    with pytest.raises(error, match=message):
        call()
