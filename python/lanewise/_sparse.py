"""Sparse matrices, conversions among their formats, and the product with a vector."""

import functools
from numbers import Complex
from typing import Any, Literal, TypeAlias, final

import numpy as np

from . import _core, _types
from ._call import LARGEST_INT64, Call, whole_number
from ._catalog import Variant
from ._entries import INDEX_NAMES, Entries, check_indices, entries_of, is_foreign_matrix, read_indices
from ._resident import Residence, on_host
from ._types import Array, Integer

Format: TypeAlias = Literal["coo", "csr", "csc", "ell", "hybrid", "jds"]
_VALUE_TYPES = (*_types.FLOATS, *_types.COMPLEX)


@final
class SparseMatrix:
    """A sparse matrix on one device, planned once for many products. It has its own copy of the entries.

    `a` is a sparse matrix of SciPy, CuPy or PyTorch, or another SparseMatrix. `device` is where it is kept and
    multiplied, by default that of `a`. `dtype` is float32, float64, complex64 or complex128: by default that of `a`,
    with float64 for integers and booleans. Entries in the same place add up.

    >>> a = lw.SparseMatrix.from_coo([2, 0, 2, 0], [0, 0, 0, 2], [1, 2, 3, 1], (3, 3))
    >>> a
    <SparseMatrix: 3 x 3, 4 entries, float64, coo, on cpu>
    >>> a @ [1, 2, 3]
    array([5., 0., 4.])
    """

    __slots__ = ("__weakref__", "_derived", "_lent", "_matrix", "_residence", "_type")
    __array_ufunc__ = None  # Or NumPy would take it for one item of an array.

    _matrix: _core.Matrix
    _residence: Residence
    _type: str
    _lent: object  # The arrays that it reads in place of copies.
    # Its transpose, and the forms that products have needed. Threads that race make one twice, and need no lock.
    _derived: dict[object, "SparseMatrix"]

    def __new__(cls, a: Any, *, dtype: Any = None, device: object = None) -> "SparseMatrix":
        if not isinstance(a, SparseMatrix):
            return _made("SparseMatrix", entries_of("SparseMatrix", a), dtype, device)._planned()
        type = a._type if dtype is None else _value_type("SparseMatrix", a._type, dtype)
        elsewhere = a._residence.other_device("SparseMatrix", device)
        return a._remade("SparseMatrix", type, elsewhere or a.device)._planned()

    @staticmethod
    def from_coo(
        row_indices: Array,
        column_indices: Array,
        values: Array,
        shape: tuple[Integer, Integer],
        *,
        dtype: Any = None,
        device: object = None,
    ) -> "SparseMatrix":
        """From the row, the column and the value of each entry, in any order. `values` decides the default device."""
        entries = Entries("coo", shape, row_indices, column_indices, values)
        return _made("from_coo", entries, dtype, device)._planned()

    @staticmethod
    def from_csr(
        offsets: Array,
        column_indices: Array,
        values: Array,
        shape: tuple[Integer, Integer],
        *,
        dtype: Any = None,
        device: object = None,
    ) -> "SparseMatrix":
        """Row r has the entries from `offsets[r]` to `offsets[r + 1] - 1`."""
        return _made("from_csr", Entries("csr", shape, offsets, column_indices, values), dtype, device)._planned()

    @staticmethod
    def from_csc(
        offsets: Array,
        row_indices: Array,
        values: Array,
        shape: tuple[Integer, Integer],
        *,
        dtype: Any = None,
        device: object = None,
    ) -> "SparseMatrix":
        """Column c has the entries from `offsets[c]` to `offsets[c + 1] - 1`."""
        return _made("from_csc", Entries("csc", shape, offsets, row_indices, values), dtype, device)._planned()

    @property
    def shape(self) -> tuple[int, int]:
        return self._matrix.shape

    @property
    def nnz(self) -> int:
        """The stored entries. Zeros count, and padding does not."""
        return self._matrix.entries

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._type)

    @property
    def index_dtype(self) -> np.dtype[Any]:
        return np.dtype(f"int{self._matrix.index_bits}")

    @property
    def format(self) -> str:
        return self._matrix.format.name

    @property
    def device(self) -> str:
        return self._residence.device

    @property
    def T(self) -> "SparseMatrix":
        """The transpose in CSR, with no conjugation. It is made at the first use, and kept."""
        return self._derived.get("T") or self._derived.setdefault("T", convert_sparse(self, "csr", transpose=True))

    def to(self, format: Format, *, ell_width: Integer | None = None, index_dtype: Any = None) -> "SparseMatrix":
        """The same as `convert_sparse`."""
        return convert_sparse(self, format, ell_width=ell_width, index_dtype=index_dtype)

    def arrays(self) -> dict[str, Array]:
        """Copies of the arrays that its format has, of the library and on the device that it was made from.

        The names are among offsets, row_indices, column_indices, values, ell_columns, ell_values and row_order.
        """
        call = self._residence.call("arrays")
        return {name: call.deliver(own, own.type, copy=True) for name, own in self._matrix.arrays(call.place).items()}

    def to_scipy(self) -> Any:
        """A copy as a `scipy.sparse` array: COO or CSC if it has that format, and otherwise CSR."""
        import scipy.sparse

        format, shape, first, second, values = self._on_host("to_scipy")
        arrays = (values, (first, second)) if format == "coo" else (values, second, first)
        return getattr(scipy.sparse, f"{format}_array")(arrays, shape=shape)

    def matvec(self, x: Array) -> Array:
        """`self @ x`, under the name that SciPy's and CuPy's solvers look for."""
        return spmv(self, x)

    def __matmul__(self, x: Array) -> Array:
        return spmv(self, x)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<SparseMatrix: {rows} x {columns}, {self.nnz} entries, {self._type}, {self.format}, on {self.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, ("SparseMatrix", self._on_host("pickle"), self._type, self._residence, *self._layout())

    def _planned(self) -> "SparseMatrix":
        try:
            self._matrix.plan(self._residence.call("SparseMatrix").place)
        except MemoryError as failure:
            # The core's advice is another format, which cannot help here.
            cause = str(failure).partition("; ")[0].removeprefix("convert_sparse: ")
            raise MemoryError(
                f"SparseMatrix: every format is planned as csr, and memory cannot hold that ({cause}); "
                "give a smaller matrix, such as one without its empty rows"
            ) from None
        return self

    def _layout(self) -> tuple[Any, int | None]:
        """The format, and the width of a hybrid's ELL part."""
        if self.format != "hybrid":
            return self.format, None
        return "hybrid", self._matrix.arrays(self._residence.call("hybrid").place)["ell_values"].shape[0]

    def _on_host(self, operation: str) -> Entries:
        plain = self if self.format in INDEX_NAMES else self.to("csr")
        arrays = plain._matrix.arrays(self._residence.call(operation).place)
        first, second, values = (on_host(arrays[name]) for name in (*INDEX_NAMES[plain.format], "values"))
        return Entries(plain.format, self.shape, first, second, values)

    def _remade(self, operation: str, type: str, device: str) -> "SparseMatrix":
        """With such values and on that device. It goes through the host."""
        if (type, device) == (self._type, self.device):
            return self
        residence = Residence(device, self._residence.model)
        return _restored(operation, self._on_host(operation), type, residence, *self._layout())

    def _for_product(self, call: Call, type: str, format: str | None) -> "SparseMatrix":
        """With such values, and in that format if there is one."""
        if type == self._type and format in (None, self.format):
            return self
        made = self._derived.get((type, format))
        if made is None:
            call.about_to_wait(f"a must first be converted to {format or type}; make this call once beforehand")
            if format is None:
                made = self._remade(call.operation, type, self.device)
            else:
                made = self._for_product(call, type, None).to(format)  # type: ignore[arg-type]
            made = self._derived.setdefault((type, format), made)
        return made


def _wrapped(matrix: _core.Matrix, type: str, residence: Residence, lent: object = None) -> SparseMatrix:
    made = object.__new__(SparseMatrix)
    made._matrix, made._type, made._residence, made._lent, made._derived = matrix, type, residence, lent, {}
    return made


def _value_type(operation: str, items: str, dtype: Any) -> str:
    chosen = _types.solver_type(items) if dtype is None else _types.name_of(dtype)
    if chosen not in _VALUE_TYPES:
        raise TypeError(f"{operation}: dtype is {chosen}; give one of {', '.join(_VALUE_TYPES)}")
    if items in _types.COMPLEX and chosen not in _types.COMPLEX:
        raise TypeError(f"{operation}: dtype is {chosen}, but the values are {items}; give a complex type")
    return chosen


def _checked_shape(operation: str, shape: Any) -> tuple[int, int]:
    try:
        rows, columns = shape
    except (TypeError, ValueError):
        raise TypeError(f"{operation}: shape is {shape!r}; give the numbers of rows and columns") from None
    most = LARGEST_INT64 - 1
    return whole_number(operation, "shape[0]", rows, 0, most), whole_number(operation, "shape[1]", columns, 0, most)


def _made(operation: str, entries: Entries, dtype: Any, device: object, *, fleeting: bool = False) -> SparseMatrix:
    """A `fleeting` matrix is gone when the caller's call returns, so on the CPU it need not copy the arrays."""
    call = Call(operation, "values", entries.values, device, None, None, None, every_type=True)
    call.about_to_wait("a new matrix is checked and planned; make the SparseMatrix beforehand")
    shape = _checked_shape(operation, entries.shape)
    if len(call.home.shape) != 1:
        raise ValueError(f"{operation}: values has shape {call.home.shape}; it needs one axis")
    type = _value_type(operation, call.home.type, dtype)
    names = INDEX_NAMES[entries.format]
    first, second = call.open(names[0], entries.first), call.open(names[1], entries.second)
    check_indices(call, names[0], first)
    check_indices(call, names[1], second)
    arrays = (*read_indices(call, first, second, max(*shape, call.home.size)), call.read_dense(call.home, type))
    borrows = fleeting and call.place.device == "cpu"
    matrix = _core.make_matrix(call.place, _core.SparseFormat[entries.format], shape, *arrays, borrows)
    return _wrapped(matrix, type, Residence.of(call), arrays if borrows else None)


def _restored(
    operation: str, entries: Entries, type: str, residence: Residence, format: Format, ell_width: int | None
) -> SparseMatrix:
    made = _made(operation, entries, type, residence.device)
    made._residence = residence
    return made if made.format == format else made.to(format, ell_width=ell_width)


def is_matrix(a: object) -> bool:
    return isinstance(a, SparseMatrix) or is_foreign_matrix(a)


def as_matrix(operation: str, a: Any, device: object) -> SparseMatrix:
    """Any function's matrix argument, on the device that runs the call. It must not outlive the call."""
    if not isinstance(a, SparseMatrix):
        return _made(operation, entries_of(operation, a), None, device, fleeting=True)
    elsewhere = a._residence.other_device(operation, device)
    return a if elsewhere is None else a._remade(operation, a._type, elsewhere)


def matrix_for(call: Call, a: Any, device: object, *types: str, format: str | None = None) -> SparseMatrix:
    """The matrix that multiplies the call's own array, with the type that both, and any others, are promoted to.

    The call then runs on its device.
    """
    if not isinstance(a, SparseMatrix) or a._residence.other_device(call.operation, device):
        call.about_to_wait("a must be copied; make a SparseMatrix on this device beforehand")
        a = as_matrix(call.operation, a, device)
    matrix: SparseMatrix = a
    call.run_on(matrix.device)
    return matrix._for_product(call, call.library.usable(_promoted(matrix._type, call.home.type, *types)), format)


_promoted = functools.cache(_types.solver_type)


def convert_sparse(
    a: Any,
    format: Format,
    *,
    ell_width: Integer | None = None,
    index_dtype: Any = None,
    transpose: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> SparseMatrix:
    """A new SparseMatrix in "coo", "csr", "csc", "ell", "hybrid" or "jds", on the device that converts it.

    Its entries are in order, those in one place are added into one, and zeros are kept. `ell_width` is how many entries
    of each row go to a hybrid's ELL part, and `index_dtype` is int32 or int64. An ELL form that is too large to hold is
    a MemoryError with the sizes.

    >>> a = lw.SparseMatrix.from_coo([2, 0, 2, 0], [0, 0, 0, 2], [1, 2, 3, 1], (3, 3))
    >>> lw.convert_sparse(a, "csr").arrays()
    {'column_indices': array([0, 2, 0]), 'offsets': array([0, 2, 2, 3]), 'values': array([2., 1., 4.])}
    """
    operation, formats = "convert_sparse", _core.SparseFormat.__members__
    if not isinstance(format, str) or format not in formats:
        raise ValueError(f"{operation}: format is {format!r}; choose from {', '.join(formats)}")
    width = None if ell_width is None else whole_number(operation, "ell_width", ell_width, 0, LARGEST_INT64)
    index_type = None if index_dtype is None else _types.name_of(index_dtype)
    if index_type not in (None, "int32", "int64"):
        raise TypeError(f"{operation}: index_dtype is {index_type}; give int32 or int64")
    bits = None if index_type is None else 8 * np.dtype(index_type).itemsize
    matrix = as_matrix(operation, a, device)
    call = matrix._residence.call(operation, variant, block_size, tile)
    converted = matrix._matrix.converted(call.place, formats[format], width, bits, bool(transpose), call.rung)
    return _wrapped(converted, matrix._type, matrix._residence)


def _factor(name: str, value: object) -> complex:
    if not isinstance(value, float | int | Complex):  # The first two are quicker to ask about.
        raise TypeError(f"spmv: {name} is {value!r}; give a number")
    return complex(value)


def spmv(
    a: Any,
    x: Array,
    /,
    out: Array = None,
    *,
    alpha: complex = 1.0,
    beta: complex = 0.0,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """`alpha * (a @ x) + beta * out`, as an array of the library and on the device of `x`.

    `a` is a SparseMatrix, or what that takes, which is then checked and planned for this one product. It runs on the
    device of `a`. A 2-d `x` is multiplied column by column. Types are promoted as in NumPy. A SparseMatrix keeps the
    copy of itself that another type, or a variant's own format, needs.

    >>> a = lw.SparseMatrix.from_csr([0, 1, 2], [1, 0], [1j, 2], (2, 2))
    >>> lw.spmv(a, [1, 10], alpha=2)
    array([0.+20.j, 4. +0.j])
    """
    try:
        call = Call("spmv", "x", x, None, variant, block_size, tile, every_type=True)
    except TypeError:
        if is_matrix(x):
            raise TypeError("spmv: x is sparse; give a dense vector, or a dense array of columns") from None
        raise
    alpha, beta = _factor("alpha", alpha), _factor("beta", beta)
    if beta != 0 and out is None:
        raise ValueError("spmv: beta is not 0, but there is no out for it to scale; give one")
    needed = _core.format_for(call.rung[0]) if call.rung[0] else None
    factor_types = ("complex64",) if alpha.imag or beta.imag else ()
    matrix = matrix_for(call, a, device, *factor_types, format=None if needed is None else needed.name)
    (rows, columns), type, shape = matrix.shape, matrix._type, call.home.shape
    if len(shape) not in (1, 2) or shape[0] != columns:
        raise ValueError(
            f"spmv: a has shape {matrix.shape} and x has shape {shape}; x needs ({columns},) or ({columns}, k)"
        )
    target = call.open_out(out, type)
    if len(shape) == 1:
        vectors = call.read_dense(call.home, type)
        written = products = call.room((rows,), type, target, dense=True)
        if beta != 0 and target is not None and written is not target:
            _core.copy(target, written)
    else:  # The kernels need each column dense.
        vectors = call.copied(call.read(call.converted(call.home, type)).transposed())
        written = call.room((rows, shape[1]), type, target, dense=True)
        products = call.temporary((shape[1], rows), type)
        if beta != 0 and target is not None:
            _core.copy(target.transposed(), products)
    _core.spmv(matrix._matrix, vectors, products, alpha, beta, call.rung, call.scratch)
    if products is not written:
        _core.copy(products.transposed(), written)
    return call.deliver(written, type, out)
