"""A sparse matrix's entries as three plain arrays, and how to find those in other libraries' matrices.

No library is imported here. A matrix of one can exist only after its owner has imported it.
"""

import os
import sys
from types import ModuleType
from typing import Any, NamedTuple

from . import _types
from ._call import Call
from ._core import Operand
from ._libraries import NEEDS_GRADIENT
from ._types import Array

# What the first two arrays hold in each format that can be given as arrays.
INDEX_NAMES = {
    "coo": ("row_indices", "column_indices"),
    "csr": ("offsets", "column_indices"),
    "csc": ("offsets", "row_indices"),
}
KINDS = "a SparseMatrix, or a sparse matrix of SciPy, CuPy or PyTorch"


class Entries(NamedTuple):
    format: str
    shape: Any
    first: Array
    second: Array
    values: Array


def _of_scipy(a: Any) -> Entries:
    """CuPy's matrices have the same attributes."""
    if a.format == "coo":
        return Entries("coo", a.shape, a.row, a.col, a.data)
    if a.format not in INDEX_NAMES:
        a = a.tocsr()
    used = a.nnz  # The arrays may have room to spare.
    return Entries(a.format, a.shape, a.indptr, a.indices[:used], a.data[:used])


def _of_torch(operation: str, torch: ModuleType, a: Any) -> Entries:
    if a.dense_dim() != 0:
        raise ValueError(f"{operation}: a has a dense dimension; give a tensor with two sparse ones")
    if a.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{operation}: a cannot be used: {NEEDS_GRADIENT}")
    if a.layout == torch.sparse_csr:
        return Entries("csr", a.shape, a.crow_indices(), a.col_indices(), a.values())
    if a.layout == torch.sparse_csc:
        return Entries("csc", a.shape, a.ccol_indices(), a.row_indices(), a.values())
    a = a.to_sparse_coo()
    rows, columns = a._indices()  # Unlike indices(), it does not need the tensor to be coalesced.
    return Entries("coo", a.shape, rows, columns, a._values())


def _is_like_scipys(a: object) -> bool:
    modules = (sys.modules.get(name) for name in ("scipy.sparse", "cupyx.scipy.sparse"))
    return any(module is not None and module.issparse(a) for module in modules)


def is_foreign_matrix(a: object) -> bool:
    torch = sys.modules.get("torch")
    return _is_like_scipys(a) or (torch is not None and isinstance(a, torch.Tensor) and a.layout != torch.strided)


def entries_of(operation: str, a: Any) -> Entries:
    if not is_foreign_matrix(a):
        if isinstance(a, (str, bytes, os.PathLike)) or hasattr(a, "read"):
            example = "For a Matrix Market file, that is scipy.io.mmread(a)"
        else:
            example = "For a dense array, that is scipy.sparse.csr_array(a)"
        raise TypeError(f"{operation}: a is of type {type(a).__name__}; give {KINDS}. {example}")
    if len(a.shape) != 2:
        raise ValueError(f"{operation}: a has shape {tuple(a.shape)}; it needs two axes")
    return _of_scipy(a) if _is_like_scipys(a) else _of_torch(operation, sys.modules["torch"], a)


def check_indices(call: Call, name: str, indices: Operand) -> None:
    if len(indices.shape) != 1:
        raise ValueError(f"{call.operation}: {name} has shape {indices.shape}; it needs one axis")
    if indices.type not in _types.INTEGERS and indices.size > 0:  # An empty list has floats.
        raise TypeError(f"{call.operation}: {name} has items of {indices.type}; give integers")


def read_indices(call: Call, first: Operand, second: Operand, largest: int) -> tuple[Operand, Operand]:
    """Both in one type, which can count to `largest`, and ready for the kernels."""
    fits = largest < 2**31 and all(each.type not in ("uint32", "int64", "uint64") for each in (first, second))
    type = "int32" if fits else "int64"
    return call.read_dense(first, type), call.read_dense(second, type)
