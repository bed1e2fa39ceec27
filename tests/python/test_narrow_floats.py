"""The patterns that do not take float16 and bfloat16 say so."""

import numpy as np
import pytest

import lanewise as lw

KEYS = np.arange(4, dtype="f4")
CALLS = [
    lw.sum,
    lw.argmax,
    lw.cumsum,
    lw.histogram,
    lw.sort,
    lw.merge_sort,
    lw.unique_consecutive,
    lambda a: lw.merge(a, a),
    lambda a: lw.radix_partition(a, 2),
    lambda a: lw.select_where(a, "<", 1),
    lambda a: lw.sort_pairs(KEYS, a),
    lambda a: lw.cumsum(KEYS, out=a),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_refusals(call, name):
    if name == "bfloat16":
        pytest.importorskip("ml_dtypes")
    with pytest.raises(TypeError, match=f"its items are {name}; convert them to"):
        call(KEYS.astype(name))
