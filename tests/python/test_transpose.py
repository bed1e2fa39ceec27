"""The transposes give what NumPy's views show."""

import numpy as np
import pytest

import lanewise as lw
from kinds import same


def counted(shape, dtype="i4"):
    return (np.arange(np.prod(shape)) % 251).astype(dtype).reshape(shape)


@pytest.mark.parametrize("dtype", ["bool", "u1", "f2", "i4", "f8"])
@pytest.mark.parametrize("shape", [(0, 3), (1, 5), (40, 40), (70, 33), (2, 3, 5, 4)])
def test_numpys_answers(device, dtype, shape):
    a = counted(shape, dtype)
    expected = a.swapaxes(-1, -2).copy()
    result = lw.matrix_transpose(a, device=device)
    same(result, expected)
    assert result.flags.c_contiguous
    same(lw.matrix_transpose(a[..., ::-2, 1:], device=device), expected[..., 1:, ::-2])
    result = lw.transpose_in_place(a, device=device)
    same(result, expected)
    assert a.size == 0 or np.shares_memory(result, a)


def test_channels(device):
    image = counted((30, 50, 3), "u1")
    expected = image.swapaxes(0, 1).copy()
    same(lw.transpose(image, channels=True, device=device), expected)
    same(lw.transpose(image[..., ::-1], channels=True, device=device), expected[..., ::-1])
    out = np.zeros((50, 30, 3), "u1")[..., ::-1]
    same(lw.transpose(image, channels=True, out=out, device=device), expected)
    same(lw.transpose_in_place(image.copy()[:, :30, ::-1], channels=True, device=device), expected[:30, :, ::-1])
    same(lw.transpose_in_place(image, channels=True, device=device), expected)


def test_each_library(kind):
    kind.check(lw.transpose(kind.put(counted((2, 3)))), counted((2, 3)).T)


def test_each_library_in_place(writable_kind):
    a = writable_kind.put(counted((2, 3)))
    writable_kind.check(lw.transpose_in_place(a), counted((2, 3)).T)
    writable_kind.check(a, counted((2, 3)).T.reshape(2, 3))


def test_out_may_be_the_input_and_a_square_may_be_a_block():
    a = counted((4, 4))
    assert lw.transpose(a, out=a) is a
    same(a, counted((4, 4)).T)
    a = counted((3, 3))
    lw.transpose_in_place(a[:2, 1:])
    same(a, np.int32([[0, 1, 4], [3, 2, 5], [6, 7, 8]]))
    swapped_bytes = counted((2, 3), ">i4")
    same(lw.transpose_in_place(swapped_bytes).astype("i4"), counted((2, 3)).T)


def test_refusals():
    with pytest.raises(ValueError, match=r"\(2, 3, 4\); call matrix_transpose"):
        lw.transpose(counted((2, 3, 4)))
    with pytest.raises(ValueError, match=r"\(3,\); it needs rows and columns"):
        lw.transpose([1, 2, 3])
    with pytest.raises(ValueError, match=r"out has shape \(2, 3\); the result has shape \(3, 2\)"):
        lw.transpose(counted((2, 3)), out=counted((2, 3)))
    with pytest.raises(ValueError, match="at most 16 bytes"):
        lw.transpose(counted((2, 3, 5)), channels=True)
    with pytest.raises(ValueError, match="must be C-contiguous"):
        lw.transpose_in_place(counted((2, 3)).T)
    for unwritable in ([[1, 2]], np.broadcast_to(1, (2, 2))):
        with pytest.raises(TypeError, match="cannot be written"):
            lw.transpose_in_place(unwritable)
