"""grayscale gives the weighted sum that NumPy does, for any type, axis and strides."""

import numpy as np
import pytest

import lanewise as lw
from kinds import same

IMAGE = np.random.default_rng(1).integers(0, 256, (5, 83, 4), dtype=np.uint8)
EXACT = (0.25, 0.625, 0.125)  # With these no sum is rounded.
GREY = IMAGE[..., :3] @ EXACT


@pytest.mark.parametrize("given", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize("wanted", [None, "u1", "u2", "f4", "f8"])
def test_numpys_answers(device, given, wanted):
    expected = (np.rint(GREY) if (wanted or given)[0] == "u" else GREY).astype(wanted or given)
    same(lw.grayscale(IMAGE.astype(given), EXACT, dtype=wanted, device=device), expected)


def test_the_default_weights_and_other_types():
    np.testing.assert_allclose(lw.grayscale(np.eye(3)), [0.299, 0.587, 0.114])
    same(lw.grayscale(IMAGE.astype("i2"), np.float32(EXACT)), GREY.astype("f4"))
    same(lw.grayscale([[8, 0, 16]], EXACT), np.array([4.0]))


def test_each_library(kind):
    grey, clipped = lw.grayscale(kind.put(IMAGE), (1, 1, 0), return_clipped=True)
    sums = IMAGE[..., :2].sum(axis=-1)
    kind.check(grey, sums.clip(0, 255).astype("u1"))
    assert int(clipped) == (sums > 255).sum() > 0


def test_views_axes_and_alpha(device):
    def grey(image, weights=EXACT, **how):
        return lw.grayscale(image, weights, dtype="f4", device=device, **how).astype("f8")

    same(grey(IMAGE[::-1, 1::2, :3]), GREY[::-1, 1::2])
    same(grey(IMAGE[..., 2::-1], EXACT[::-1]), GREY)
    planes = np.ascontiguousarray(np.moveaxis(IMAGE, -1, 0))
    same(grey(planes, channel_axis=0), GREY)
    same(grey(planes[None], channel_axis=-3, keep_alpha=True), np.stack([GREY, planes[3]])[None])
    same(grey(IMAGE, keep_alpha=True), np.stack([GREY, IMAGE[..., 3]], axis=-1))
    same(grey(IMAGE[:0]), GREY[:0])


def test_out_may_be_a_channel_of_the_image(device):
    image = IMAGE.astype("f4")
    out = image[..., 1]
    assert lw.grayscale(image, EXACT, out=out, device=device) is out
    same(out, GREY.astype("f4"))


@pytest.mark.parametrize(
    ("image", "how", "error", "message"),
    [
        (IMAGE[..., :2], {}, ValueError, r"shape \(5, 83, 2\); give as channel_axis"),
        (1.0, {}, ValueError, "image is one number"),
        (IMAGE, {"channel_axis": 3}, ValueError, "channel_axis is 3; give -3 to 2"),
        (IMAGE[..., :3], {"keep_alpha": True}, ValueError, "no alpha to keep"),
        (IMAGE, {"weights": (1, 2)}, ValueError, "give three numbers"),
        (IMAGE, {"weights": "123"}, ValueError, "give three numbers"),
        (IMAGE, {"weights": (1, 2, np.inf)}, ValueError, "a weight is inf"),
        (IMAGE, {"dtype": "i4"}, TypeError, "cannot have items of int32"),
        (IMAGE, {"out": np.empty((83, 5))}, ValueError, r"the result has shape \(5, 83\)"),
    ],
)
def test_refusals(image, how, error, message):
    with pytest.raises(error, match=f"grayscale: .*{message}"):
        lw.grayscale(image, **how)
