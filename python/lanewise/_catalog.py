"""What this build has: devices, patterns and their variants."""

import re
from dataclasses import dataclass

from . import _core


def place_named(operation: str, device: object) -> _core.Place:
    match = re.fullmatch(r"cpu|sim|cuda(?::([0-9]{1,4}))?", str(device))
    if match is None:
        raise ValueError(f"{operation}: device is {device!r}; give 'cpu', 'cuda', 'cuda:N' or 'sim'")
    index = _core.current_gpu() if match[0] == "cuda" else int(match[1] or 0)
    return _core.Place(_core.DeviceKind[match[0].partition(":")[0]], index)


@dataclass(frozen=True, kw_only=True)
class Device:
    """A place to run. `device=` takes one of these, or its label."""

    label: str  # "cpu", "cuda:0" or "sim"
    name: str
    processors: int  # Threads on a CPU, and multiprocessors on a GPU.
    memory_bytes: int

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One rung of a pattern's ladder. `variant=` takes one of these, or its name."""

    name: str
    devices: tuple[str, ...]  # Among "cpu", "cuda" and "sim".
    idea: str
    improves_on: str | None
    takes_block_size: bool
    takes_tile: bool


def devices() -> list[Device]:
    """The CPU, then each GPU, then the simulator. A build may lack the last two: `python -m lanewise` says why.

    >>> lw.devices()[0].label
    'cpu'
    """
    return [
        Device(label=each.place.device, name=each.name, processors=each.processors, memory_bytes=each.memory_bytes)
        for each in _core.devices()
    ]


def patterns() -> list[str]:
    """The names that `variants` and `bench` take.

    >>> "scan" in lw.patterns()
    True
    """
    return _core.pattern_names()


def variants(pattern: str, device: object = None) -> list[Variant]:
    """A pattern's variants from the lowest rung up: the CPU's and then the GPU's, or only those of one device.

    >>> [variant.name for variant in lw.variants("scan", "cpu")]
    ['reference', 'tuned']
    """
    if not isinstance(pattern, str):
        raise TypeError(f"variants: pattern is {pattern!r}; give one of {', '.join(patterns())}")
    wanted = None if device is None else place_named("variants", device).device.partition(":")[0]
    # The GPU and the simulator run the same kernels, which are listed once.
    rungs: dict[tuple[str, str], list[_core.VariantInfo]] = {}
    for each in _core.variants(pattern):
        rungs.setdefault((each.name, each.idea), []).append(each)
    described = [
        Variant(
            name=same[0].name,
            devices=tuple(each.device.name for each in same),
            idea=same[0].idea,
            improves_on=same[0].improves_on or None,
            takes_block_size=same[0].takes_block_size,
            takes_tile=same[0].takes_tile,
        )
        for same in rungs.values()
    ]
    return [each for each in described if wanted is None or wanted in each.devices]
