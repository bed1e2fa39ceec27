"""Sparse matrices give SciPy's answers. On small whole numbers they give its very bits, in any order of adding."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from hypothesis import given, settings
from hypothesis import strategies as st

import lanewise as lw
from kinds import Kind, library, run_python, same

FORMATS = ["coo", "csr", "csc", "ell", "hybrid", "jds"]
TYPES = ["f4", "f8", "c8", "c16"]


def whole(shape, dtype="f8", seed=1):
    real, imaginary = np.random.default_rng(seed).integers(-4, 5, (2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def scattered(shape=(7, 5), count=24, dtype="f8", seed=1):
    """COO in no order, with zeros, and with several entries in some places."""
    random = np.random.default_rng(seed)
    places = tuple(random.integers(0, max(extent, 1), count if all(shape) else 0, "i4") for extent in shape)
    return scipy.sparse.coo_array((whole(places[0].size, dtype, seed), places), shape=shape)


A = scattered()
DENSE = A.toarray()
X = whole(5, seed=2)


@settings(max_examples=100)
@given(
    st.tuples(st.integers(0, 40), st.integers(0, 40)),
    st.integers(0, 300),
    st.sampled_from(TYPES),
    st.sampled_from(["?", "i1", "i8", "f2", *TYPES]),
    st.sampled_from(FORMATS),
    st.sampled_from(["i4", "i8"]),
    st.integers(0, 1000),
)
def test_scipys_answers(shape, count, dtype, x_dtype, format, index_dtype, seed):
    theirs, x = scattered(shape, count, dtype, seed), whole(shape[1], x_dtype, seed + 1)
    ours = lw.SparseMatrix(theirs).to(format, index_dtype=index_dtype)
    dense = theirs.toarray()
    theirs.sum_duplicates()
    assert (ours.shape, ours.nnz, ours.format) == (shape, theirs.nnz, format)
    assert (ours.dtype, ours.index_dtype) == (dtype, index_dtype)
    same(ours @ x, dense @ x)
    same(ours.to_scipy().toarray(), dense)
    same(ours.T.to_scipy().toarray(), dense.T)


@pytest.mark.parametrize("format", ["coo", "csr", "csc", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("family", ["array", "matrix"])
def test_each_of_scipys_classes(format, family):
    ours = lw.SparseMatrix(getattr(scipy.sparse, f"{format}_{family}")(DENSE))
    assert ours.format == (format if format in FORMATS else "csr")
    same(ours @ X, DENSE @ X)


def test_scipys_arrays_with_room_to_spare():
    theirs = A.tocsr()
    theirs.indices, theirs.data = np.append(theirs.indices, np.int32(99)), np.append(theirs.data, np.nan)
    same(lw.spmv(theirs, X), DENSE @ X)


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("where", ["cpu", "cuda"])
@pytest.mark.parametrize("layout", ["uncoalesced", "coo", "csr", "csc", "bsr"])
def test_each_of_torchs_layouts(where, layout):
    kind, theirs = Kind("torch", where), scattered((6, 4), dtype="c8")
    tensor = kind.module.sparse_coo_tensor(kind.put(np.int64(theirs.coords)), kind.put(theirs.data), theirs.shape)
    if layout != "uncoalesced":
        tensor = tensor.coalesce()
        tensor = tensor.to_sparse_bsr((2, 2)) if layout == "bsr" else getattr(tensor, f"to_sparse_{layout}")()
    x = whole(4, "c8")
    ours = lw.SparseMatrix(tensor)
    assert ours.device.startswith(where)
    kind.check(ours @ kind.put(x), theirs @ x)
    kind.check(lw.spmv(tensor, kind.put(x)), theirs @ x)
    if layout in ("uncoalesced", "coo"):  # PyTorch has no conjugate of the others.
        kind.check(lw.spmv(tensor.conj(), kind.put(x)), theirs.conj() @ x)


@pytest.mark.filterwarnings("ignore:Sparse")
def test_tensors_that_are_refused(torch):
    with pytest.raises(ValueError, match="SparseMatrix: a cannot be used: it requires a gradient"):
        lw.SparseMatrix(torch.eye(3).to_sparse().requires_grad_())
    with pytest.raises(ValueError, match="a has a dense dimension"):
        lw.SparseMatrix(torch.eye(3).to_sparse(1))
    with pytest.raises(ValueError, match=r"a has shape \(2, 3, 3\); it needs two axes"):
        lw.SparseMatrix(torch.ones(2, 3, 3).to_sparse_csr())
    with pytest.raises(TypeError, match="a is of type Tensor"):
        lw.SparseMatrix(torch.eye(3))


@pytest.mark.parametrize("format", ["coo", "csr", "csc", "dia"])
def test_each_of_cupys_classes(format):
    kind = Kind("cupy", "cuda")
    theirs = getattr(library("cupyx.scipy.sparse"), f"{format}_matrix")(A.asformat(format))
    ours = lw.SparseMatrix(theirs)
    assert ours.device == "cuda:0"
    kind.check(ours @ kind.put(X), DENSE @ X)
    kind.check(lw.spmv(theirs, kind.put(X)), DENSE @ X)
    same(ours @ X, DENSE @ X)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_arrays_of_each_library(kind, device, dtype):
    theirs, x = scattered(dtype=dtype).tocsr(), whole((5, 2), dtype)
    arrays = {"offsets": theirs.indptr, "column_indices": theirs.indices, "values": theirs.data}
    ours = lw.SparseMatrix.from_csr(*map(kind.put, arrays.values()), theirs.shape, device=device)
    assert ours.device.startswith(device)
    kind.check(ours @ kind.put(x), theirs @ x)
    kind.check(ours @ kind.put(x[:, 0]), theirs @ x[:, 0])
    copies = ours.arrays()
    assert copies.keys() == arrays.keys()
    for name, array in arrays.items():
        kind.check(copies[name], array)


def test_indices_of_any_integer_type_and_stride():
    table = np.column_stack(A.coords)
    ours = lw.SparseMatrix.from_coo(table[:, 0], table[:, 1].astype("u1"), A.data, A.shape)
    assert ours.index_dtype == np.int32
    same(ours @ X, DENSE @ X)
    by_columns = A.tocsc()
    ours = lw.SparseMatrix.from_csc(by_columns.indptr.astype("u8"), by_columns.indices, by_columns.data, A.shape)
    assert ours.index_dtype == np.int64
    same(ours @ X, DENSE @ X)
    same(lw.SparseMatrix.from_coo([], [], [], (2, 5)) @ X, np.zeros(2))
    assert lw.SparseMatrix.from_csr(np.int32([0, 1]), np.int32([3]), [1], (1, 2**40)).index_dtype == np.int64


@pytest.mark.parametrize(("given", "kept"), [("?", "f8"), ("i1", "f8"), ("u8", "f8"), ("f2", "f4")])
def test_values_that_are_converted(given, kept):
    ours = lw.SparseMatrix.from_coo([0] * 200, [0] * 200, np.ones(200, given), (1, 1))
    same(ours @ np.ones(1, "i1"), np.array([200], kept))


def test_another_type_or_device_keeps_the_format(device):
    hybrid = lw.SparseMatrix(A).to("hybrid", ell_width=1)
    moved = lw.SparseMatrix(hybrid, dtype="c8", device=device)
    for each in (moved, pickle.loads(pickle.dumps(moved))):
        assert (each.format, each.dtype, each.device[:3]) == ("hybrid", np.complex64, device[:3])
        assert each.arrays()["ell_values"].shape == (1, 7)
        same(each @ X, (DENSE @ X).astype("c16"))


def test_the_textbooks_arrays(device):
    dense = np.array([[1, 0, 7, 0], [0, 0, 8, 0], [0, 4, 3, 0], [2, 0, 0, 1]])
    jds = lw.convert_sparse(scipy.sparse.coo_array(dense), "jds", device=device)
    assert {name: array.tolist() for name, array in jds.arrays().items()} == {
        "row_order": [0, 2, 3, 1],
        "offsets": [0, 4, 7],
        "column_indices": [0, 1, 0, 2, 2, 2, 3],
        "values": [1, 4, 2, 8, 7, 3, 1],
    }


@pytest.mark.parametrize("shape", [(6,), (6, 1), (6, 3), (6, 0)])
def test_alpha_beta_and_a_vector_that_is_overwritten(device, writable_kind, shape):
    theirs, x = scattered((6, 6), dtype="c16"), whole(shape, "c16")
    out = writable_kind.put(x)
    assert lw.spmv(theirs, out, out, alpha=2j, beta=-1, device=device) is out
    writable_kind.check(out, 2j * (theirs.toarray() @ x) - x)


def test_a_complex_factor_makes_a_complex_result():
    same(lw.spmv(A.astype("f4"), X.astype("f4"), alpha=1j), (1j * DENSE @ X).astype("c8"))


def test_out_is_not_read_unless_beta_asks():
    out = np.full(14, np.nan)
    lw.spmv(A, X, out[::2])
    same(out, np.column_stack([DENSE @ X, np.full(7, np.nan)]).ravel())


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_vectors_that_are_strided_or_misaligned(device, dtype):
    ours, x = lw.SparseMatrix(A, dtype=dtype, device=device), whole(10, dtype)
    dense, half = DENSE.astype(dtype), x.real.dtype
    same(ours @ x[::-2], dense @ x[::-2])
    shifted = x.view(half)[1:11].view(dtype)
    same(ours @ shifted, dense @ shifted)
    records = np.zeros(7, [("item", dtype), ("other", half)])
    records["item"][:5] = x[:5]
    lw.spmv(ours, records["item"][:5], records["item"])
    same(records["item"], dense @ x[:5])


def test_torchs_lazy_conjugate_and_negative(torch):
    x = whole(5, "c16")
    tensor, out = torch.from_numpy(x), torch.zeros(7, dtype=torch.complex128)
    assert tensor.conj().is_conj()
    assert tensor.conj().imag.is_neg()
    same(lw.spmv(A, tensor.conj().imag).numpy(), DENSE @ -x.imag)
    lw.spmv(A, tensor.conj(), out.conj())
    same(out.numpy(), DENSE @ x)


def test_other_functions_refuse_complex_arrays(kind):
    items = kind.put(np.ones((2, 2), "c8"))
    for call in (lw.sum, lw.sort, lw.transpose, lambda a: lw.add(a, a), lambda a: lw.matmul(a, a)):
        with pytest.raises(TypeError, match=r"cannot be used: its items are \S*complex64.*; convert"):
            call(items)


def test_a_matrix_has_its_own_entries(device):
    theirs = A.tocsr()
    ours = lw.SparseMatrix(theirs, device=device)
    theirs.data[:] = ours.arrays()["values"][:] = ours.to_scipy().data[:] = np.nan
    same(ours @ X, DENSE @ X)


def test_a_conversion_outlives_the_matrix_that_it_came_from():
    theirs = A.tocsr()
    ours = lw.convert_sparse(theirs, "csr")
    theirs.data[:] = np.nan
    same(ours @ X, DENSE @ X)


def test_a_matrix_goes_with_its_last_reference():
    ours = lw.SparseMatrix(A)
    assert ours.T is ours.T
    ours.T.T @ X.astype("c16")
    gone = [weakref.ref(each) for each in (ours, ours.T)]
    gc.disable()
    try:
        del ours
        assert [each() for each in gone] == [None, None]
    finally:
        gc.enable()


def test_scipys_solvers_take_it():
    dense = DENSE.T @ DENSE + np.eye(5)
    ours = lw.SparseMatrix(scipy.sparse.csr_array(dense))
    same(scipy.sparse.linalg.aslinearoperator(ours) @ np.eye(5), dense)
    x, info = scipy.sparse.linalg.cg(ours, dense @ X, rtol=1e-12)
    assert info == 0
    np.testing.assert_allclose(x, X, atol=1e-9)


def test_threads_share_a_matrix_and_its_first_product(device):
    theirs = scattered((300, 300), 2000)
    ours = lw.convert_sparse(theirs, "jds", device=device)

    def multiply(seed):
        x = whole(300, ["f8", "c16"][seed % 2], seed)
        same(ours @ x, theirs @ x)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(multiply, range(8)))


def test_a_forked_child_can_use_its_parents_matrix():
    program = """
import os, signal, numpy as np, lanewise as lw
rows = np.arange(500_000)
a = lw.SparseMatrix.from_coo(rows, rows, np.full(rows.size, 2), (rows.size, rows.size))
a @ rows
child = os.fork()
if child == 0:
    signal.alarm(30)
    os._exit(int((a @ rows != 2 * rows).any()))
print(os.waitpid(child, 0)[1], (a @ rows)[-1])
"""
    assert run_python(program, OMP_NUM_THREADS="4") == "0 999998.0\n"


def one_full_row(size):
    return lw.SparseMatrix.from_coo(np.zeros(size, int), np.arange(size), np.ones(size), (size, size))


coo, csr = lw.SparseMatrix.from_coo, lw.SparseMatrix.from_csr
REFUSALS = [
    (lambda: lw.SparseMatrix(DENSE), TypeError, "SparseMatrix: a is of type ndarray; give .*csr_array"),
    (lambda: lw.SparseMatrix(scipy.sparse.coo_array(X)), ValueError, r"a has shape \(5,\); it needs two axes"),
    (lambda: lw.SparseMatrix("a.mtx"), TypeError, "a is of type str; give .*scipy.io.mmread"),
    (lambda: coo([0], [1], [1.0], (2**40, 2**40)), MemoryError, "planned as csr.* 1099511627776 rows[^;]*; give a sm"),
    (lambda: lw.SparseMatrix(A, dtype=int), TypeError, "dtype is int64; give one of float32"),
    (lambda: lw.SparseMatrix(A * 1j, dtype=float), TypeError, "the values are complex128; give a complex type"),
    (lambda: lw.SparseMatrix(A.astype(np.longdouble)), TypeError, "values cannot be used: its items are float128"),
    (lambda: lw.SparseMatrix(A, device="gpu"), ValueError, "device is 'gpu'"),
    (lambda: coo([0, 7], [0, 0], [1, 1], (7, 5)), ValueError, r"row_indices\[1\] is 7"),
    (lambda: coo([0, 0], [0, -1], [1, 1], (7, 5)), ValueError, r"column_indices\[1\] is -1"),
    (lambda: coo([0], [0, 1], [1, 1], (7, 5)), ValueError, "row_indices has 1 items"),
    (lambda: coo([0.5], [0], [1], (7, 5)), TypeError, "from_coo: row_indices has items of float64; give integers"),
    (lambda: coo([[0]], [0], [1], (7, 5)), ValueError, r"row_indices has shape \(1, 1\)"),
    (lambda: coo([0], [0], 1, (7, 5)), ValueError, r"values has shape \(\)"),
    (lambda: coo([0], [0], [1], 7), TypeError, "shape is 7; give the numbers of rows and columns"),
    (lambda: coo([0], [0], [1], (7, -5)), ValueError, r"shape\[1\] is -5"),
    (lambda: csr([0, 1], [0], [1], (7, 5)), ValueError, "offsets has 2 items; it needs 8"),
    (lambda: csr([0, 2], [0], [1], (1, 5)), ValueError, r"offsets\[1\] is 2"),
    (lambda: lw.spmv(A, np.ones(7)), ValueError, r"a has shape \(7, 5\) and x has shape \(7,\); x needs \(5,\)"),
    (lambda: lw.SparseMatrix(A) @ A.T, TypeError, "spmv: x is sparse; give a dense vector"),
    (lambda: lw.spmv(A, 1.0), ValueError, r"x has shape \(\)"),
    (lambda: lw.spmv(A, X, np.ones(5)), ValueError, r"out has shape \(5,\); the result has shape \(7,\)"),
    (lambda: lw.spmv(A, X * 1j, np.ones(7)), TypeError, "out has items of float64; the result has complex128"),
    (lambda: lw.spmv(A, X, beta=1), ValueError, "there is no out"),
    (lambda: lw.spmv(A, X, alpha="2"), TypeError, "alpha is '2'; give a number"),
    (lambda: lw.spmv(A, X, variant="fastest"), ValueError, "'fastest'.*reference, tuned"),
    (lambda: np.ones(7) @ lw.SparseMatrix(A), TypeError, "SparseMatrix"),
    (lambda: lw.convert_sparse(A, "dia"), ValueError, "format is 'dia'; choose from coo, csr"),
    (lambda: lw.convert_sparse(A, "csr", index_dtype="i2"), TypeError, "index_dtype is int16"),
    (lambda: lw.convert_sparse(A, "hybrid", ell_width=-1), ValueError, "ell_width is -1"),
    (lambda: one_full_row(10**6).to("ell"), MemoryError, "1000000"),
]


@pytest.mark.parametrize(("call", "error", "message"), REFUSALS, ids=[refusal[2] for refusal in REFUSALS])
def test_refusal(call, error, message):
    with pytest.raises(error, match=message):
        call()
