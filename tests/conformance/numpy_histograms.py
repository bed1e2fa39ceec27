"""Writes NumPy's answers for histogram_answers_test.cpp, so that the tests themselves need no Python.

python3 tests/conformance/numpy_histograms.py > tests/conformance/numpy_histograms.inc
"""

import numpy as np

TYPES = {"f32": np.float32, "f64": np.float64, "u8": np.uint8, "i16": np.int16, "i32": np.int32, "i64": np.int64}
FLOAT_RANGES = [
    (0, 1, 1),
    (0, 1, 10),
    (0.9, 1.1, 10),
    (-0.1, 0.7, 256),
    (-3.3, 1e4, 1700),
    (1e-3, 0.77, 4096),
    (-1e30, 3e29, 28_000),
    (0.1, 0.9, 65_536),
    (1000, 1001, 5000),
    (-7, 5.3, 500_000),
    (0, 1, 2**24),
]
CASES = [(name, *case) for name in ("f32", "f64") for case in FLOAT_RANGES] + [
    ("f64", 1, 1 + 1e-11, 10_000),
    ("u8", 0, 255, 7),
    ("u8", 3, 250, 1000),
    ("i16", -30_000, 29_999, 4097),
    ("i32", -2e9, 2e9, 57_000),
    ("i32", 0, 1000, 30),
    ("i64", -1e15, 3e15, 999),
]


def digest(words):
    mixed = words + np.arange(1, len(words) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        mixed = (mixed ^ (mixed >> np.uint64(33))) * np.uint64(factor)
    return int((mixed ^ (mixed >> np.uint64(33))).sum())


def probes(edges, dtype, automatic):
    """Each edge (every 251st where there are very many) and its two neighbours among the type's values."""
    on = np.append(edges[: -1 : 251 if len(edges) > 2**17 else 1], edges[-1])
    if np.issubdtype(dtype, np.floating):
        values = np.concatenate([np.nextafter(on, dtype(-np.inf)), on, np.nextafter(on, dtype(np.inf))])
    else:
        values = np.concatenate([np.floor(on) + step for step in (-1, 0, 1)])
        values = values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return (values.clip(edges[0], edges[-1]) if automatic else values).astype(dtype)


print(f"// Written by numpy_histograms.py with NumPy {np.__version__}.")
for name, low, high, bins in CASES:
    dtype = TYPES[name]
    for automatic in (False, True):
        given = None if automatic else (float(low), float(high))
        edges = np.histogram_bin_edges(np.array([low, high], dtype), bins, given)
        counts, _ = np.histogram(probes(edges, dtype, automatic), bins, given)
        edge_bits = edges.astype(np.float64).view(np.uint64)
        print(
            f"{{{name}, {float(low)!r}, {float(high)!r}, {bins}, {str(automatic).lower()}, "
            f"{digest(edge_bits):#018x}, {digest(counts.astype(np.uint64)):#018x}}},"
        )
