"""What matrices and graphs share: they stay on one device, in memory of our own, from call to call."""

from dataclasses import dataclass

from . import _core
from ._call import Call
from ._catalog import Variant, place_named
from ._core import Operand
from ._libraries import NUMPY
from ._types import Array, Integer


@dataclass(frozen=True, slots=True)
class Residence:
    device: str
    # One item, of the library and on the device of the arrays that it was made from. A call with no array of its own
    # takes from this the library and the stream of its results.
    model: Array

    @staticmethod
    def of(call: Call) -> "Residence":
        """For what that call makes."""
        library = call.library
        return Residence(call.place.device, library.finish(library.empty(call.home, (1,), "int32"), call.home))

    def call(
        self,
        operation: str,
        variant: str | Variant | None = None,
        block_size: Integer | None = None,
        tile: Integer | None = None,
    ) -> Call:
        call = Call(operation, "a", self.model, None, variant, block_size, tile)
        call.run_on(self.device)
        return call

    def other_device(self, operation: str, device: object) -> str | None:
        """The device that a `device` argument names, unless that is this one."""
        if device is None or (str(device) == "cuda" and self.device.startswith("cuda")):
            return None
        named = place_named(operation, device).device
        return None if named == self.device else named


def on_host(operand: Operand) -> Array:
    """A NumPy copy. It waits."""
    copy = NUMPY.empty(operand, operand.shape, operand.type)
    _core.copy(operand, copy)
    return copy.source
