"""install.sh runs this in each clean environment."""

import importlib.metadata
import sys
from pathlib import Path

import numpy as np

import lanewise as lw

package = Path(lw.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert {"py.typed", "_core.pyi"} <= {file.name for file in package.iterdir()}
assert {file.parts[0] for file in importlib.metadata.files("lanewise")} == {
    "lanewise",
    f"lanewise-{lw.__version__}.dist-info",
}
items = np.arange(10_000, dtype=np.int32)
for device in lw.devices():
    np.testing.assert_array_equal(lw.cumsum(items, device=device), np.cumsum(items), strict=True)
assert lw.bench("reduce/f32/2^10", device="cpu")[0].ms > 0
