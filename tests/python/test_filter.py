"""The filters' arguments, types and libraries. test_scipy_answers.py has their answers on random inputs."""

import numpy as np
import pytest

import lanewise as lw
from kinds import same

LINE = np.float32([1, 2, 4])
FIVE_ONES = {
    "reflect": [10, 12, 13],
    "mirror": [13, 11, 10],
    "nearest": [9, 12, 15],
    "wrap": [13, 12, 10],
    "constant": [7, 7, 7],
}
FIVE_ONES |= {f"grid-{new}": FIVE_ONES[old] for new, old in [("mirror", "reflect"), ("wrap",) * 2, ("constant",) * 2]}


@pytest.mark.parametrize("mode", FIVE_ONES)
def test_borders(device, mode):
    same(lw.convolve(LINE, [1] * 5, None, mode, device=device), np.float32(FIVE_ONES[mode]))


def test_each_library(kind):
    image = kind.put(np.uint8([[200, 200, 200], [0, 30, 0]]))
    for weights in ([1, 1, 1], kind.put(np.float32([1, 1, 1]))):
        result, clipped = lw.correlate(image, weights, mode="constant", return_clipped=True)
        kind.check(result, np.uint8([[255, 255, 255], [30, 30, 30]]))
        kind.check(clipped, np.int64(3))
    kind.check(lw.convolve(image, [1, 1, 0], mode="constant", dtype="f4"), np.float32([[400, 400, 200], [30, 30, 0]]))
    kind.check(lw.box_blur(image, kind.put(np.int32([0, 1]))), np.uint8([[200] * 3, [10] * 3]))
    kind.check(lw.gaussian_blur(image, (0, 1), truncate=1), np.uint8([[200] * 3, [8, 14, 8]]))
    kind.check(lw.correlate(kind.put(np.int32([-1, 2, 4])), [0, 0, 1]), np.float64([2, 4, 4]))
    same(lw.correlate(LINE, kind.put(np.int32([[0, 7], [0, 7], [1, 7]]))[:, 0]), np.float32([2, 4, 4]))


def test_out_sets_the_type_and_may_be_the_input(writable_kind):
    line, out = writable_kind.put(LINE), writable_kind.put(np.zeros(3, "u1"))
    assert lw.correlate(line, [100], out) is out
    writable_kind.check(out, np.uint8([100, 200, 255]))
    assert lw.correlate(line, [1, 0, 0], out=line, mode="wrap") is line
    writable_kind.check(line, np.float32([4, 1, 2]))


@pytest.mark.parametrize(("dtype", "result"), [("?", "f4"), ("i1", "f4"), ("i2", "f4"), ("u4", "f8"), ("i8", "f8")])
def test_other_items_become_floats(dtype, result):
    same(lw.convolve(np.array([0, 1, 0], dtype), [-1, 0.5, 3]), np.array([-1, 0.5, 3], result))


def test_an_empty_input_has_nothing_clipped(device):
    result, clipped = lw.gaussian_blur(np.zeros((0, 5), "u1"), 1, return_clipped=True, device=device)
    same(result, np.zeros((0, 5), "u1"))
    same(clipped, np.int64(0))


def test_one_radius_serves_every_axis_but_the_channels():
    image = np.zeros((3, 3, 2), "u1")
    image[1, 1] = 9, 90
    same(lw.box_blur(image, 1, channels=True), np.broadcast_to(np.uint8([1, 10]), image.shape))


def test_a_graph_keeps_host_weights_and_refuses_those_on_the_gpu(gpu, torch):
    line, on_gpu = torch.zeros(3, dtype=torch.uint8, device="cuda"), torch.ones(3, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result, clipped = lw.correlate(line, [1, 1, 1], mode="constant", return_clipped=True)
        with pytest.raises(ValueError, match="cannot wait, but weights is on cuda"):
            lw.correlate(line, on_gpu)
    line.fill_(100)
    graph.replay()
    graph.replay()
    assert (result.tolist(), clipped.item()) == ([200, 255, 200], 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: lw.convolve(LINE, [1], mode="edge"), ValueError, "mode is 'edge'; give one of reflect, mirror"),
        (lambda: lw.convolve(LINE, [1], mode=["wrap"]), ValueError, r"mode is \['wrap'\]"),
        (lambda: lw.convolve(LINE, [1], cval=[1, 2]), TypeError, r"cval has shape \(2,\); give one number"),
        (lambda: lw.convolve(LINE, [1j]), TypeError, "weights cannot be used: its items are complex128"),
        (lambda: lw.convolve(LINE, []), ValueError, "at least one weight"),
        (lambda: lw.convolve(LINE, [[1]]), ValueError, "no more axes"),
        (lambda: lw.convolve(LINE, [np.nan]), ValueError, "finite"),
        (lambda: lw.convolve(LINE, [1], dtype="i4"), TypeError, "cannot have items of int32; give one of uint8"),
        (lambda: lw.convolve(LINE, [1], np.float32), TypeError, "out cannot be used: it is a type"),
        (lambda: lw.convolve(LINE, [1], LINE.copy(), dtype="u1"), TypeError, "out has items of float32"),
        (lambda: lw.convolve(LINE, [1], np.zeros(4)), ValueError, r"out has shape \(4,\)"),
        (lambda: lw.box_blur(1.0, 1), ValueError, "needs an axis"),
        (lambda: lw.box_blur(LINE, 1.5), TypeError, "radius is 1.5; give an integer"),
        (lambda: lw.box_blur(LINE, -1), ValueError, "radius is -1; give 0 to"),
        (lambda: lw.gaussian_blur(LINE, [1, 1]), ValueError, r"sigma has shape \(2,\) and input has shape \(3,\)"),
        (lambda: lw.gaussian_blur(LINE, -1), ValueError, "sigma is -1"),
        (lambda: lw.gaussian_blur(LINE, "1"), TypeError, "sigma cannot be used"),
        (lambda: lw.gaussian_blur(LINE, 1, truncate=np.inf), ValueError, "truncate is inf"),
        (lambda: lw.gaussian_blur(np.ones((2,) * 4), 1), ValueError, "0 for all but the last three"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
