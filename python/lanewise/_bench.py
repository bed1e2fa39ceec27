"""The library's benchmarks: the same cases, checks and timing as `lanewise bench`."""

import os
import warnings
from dataclasses import dataclass

from . import _core
from ._catalog import place_named

_core.set_baseline_folder(os.path.dirname(_core.__file__))


@dataclass(frozen=True, kw_only=True)
class BenchResult:
    """One variant's median time on one case. The baseline's fields are None where none could be loaded."""

    case: str
    variant: str
    device: str
    ms: float
    bytes_per_second: float
    baseline: str | None
    baseline_ms: float | None
    operations_per_second: float | None = None  # On floats, in the cases that count them.

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the baseline it is."""
        return None if self.baseline_ms is None else self.baseline_ms / self.ms

    def __str__(self) -> str:
        flops = self.operations_per_second
        rate = f"{self.bytes_per_second / 1e9:7.4g} GB/s" if flops is None else f"{flops / 1e12:7.4g} TFLOP/s"
        line = f"{self.case:36} {self.variant:18} {self.ms:9.4g} ms {rate}"
        return line if self.ratio is None else f"{line} {self.ratio:6.3g}x {self.baseline}"


def bench(*cases: str, device: object = None, ladder: bool = False, sweep: bool = False) -> list[BenchResult]:
    """Checks and times the patterns against vendors' libraries or a plain copy, on the first GPU or else the CPU.

    Each of `cases` is the start of some cases' names, such as "scan" or "histogram/f32"; with none, all the main cases
    run. `ladder` times every variant, and `sweep` adds other sizes, types, shapes and skewed data. A wrong result is a
    RuntimeError. A case that does not fit in memory, a variant that declines and a missing baseline are warnings.

    >>> for result in lw.bench("scan/u32/2^10", device="cpu", ladder=True):
    ...     print(result.case, result.variant, result.ms > 0)
    cpu/scan/u32/2^10 reference True
    cpu/scan/u32/2^10 tuned True
    """
    for case in cases:
        if not isinstance(case, str):
            raise TypeError(f"bench: a case is a {type(case).__name__}; give the start of its name, such as 'scan'")
    place = None if device is None else place_named("bench", device)
    if place is not None and place.device == "sim":
        raise ValueError("bench: device is 'sim', whose time says nothing of a GPU's; give 'cpu' or 'cuda'")
    run = _core.bench(cases, place, bool(sweep), bool(ladder))
    for remark in dict.fromkeys(run.remarks):
        warnings.warn(remark, stacklevel=2)
    for row in run.rows:
        if not row.right:
            raise RuntimeError(f"bench: {row.case} ({row.variant}) is wrong: {row.fault}")
    return [
        BenchResult(
            case=row.case,
            variant=row.variant,
            device=row.device,
            ms=row.ms,
            bytes_per_second=row.bytes / row.ms * 1e3,
            baseline=row.baseline or None,
            baseline_ms=row.baseline_ms or None,
            operations_per_second=row.operations / row.ms * 1e3 or None,
        )
        for row in run.rows
    ]
