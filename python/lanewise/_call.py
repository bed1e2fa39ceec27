"""What every pattern does around its kernel: reach the arrays, find room for results, and hand those back."""

import operator
import re
from typing import Any

from . import _core
from ._core import Operand, Place
from ._libraries import Library, library_of, unusable_type
from ._types import Array, Shape

_DEFAULT_RUNG = ("", 0, 0)
LARGEST_INT32 = 2**31 - 1


def whole_number(operation: str, name: str, value: Any, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{operation}: {name} is {value!r}; give an integer") from None
    if not least <= number <= most:
        raise ValueError(f"{operation}: {name} is {number}; give {least} to {most}")
    return number


def place_named(operation: str, device: object) -> Place:
    match = re.fullmatch(r"cpu|sim|cuda(?::([0-9]{1,4}))?", str(device))
    if match is None:
        raise ValueError(f"{operation}: device is {device!r}; give 'cpu', 'cuda', 'cuda:N' or 'sim'")
    return Place(_core.DeviceKind[match[0].partition(":")[0]], int(match[1] or 0))


class Call:
    """One call of a pattern. Its first array, `home`, decides the library, device and stream of the results.

    A pattern passes each input through `read`, gives its kernel the `room` for each result, and then has `deliver`
    make that into what the caller gets.
    """

    __slots__ = ("_away", "_in_use", "_waits", "home", "library", "operation", "rung")

    def __init__(
        self,
        operation: str,
        name: str,
        array: Array,
        device: object,
        variant: str | None,
        block_size: int | None,
        tile: int | None,
    ) -> None:
        self.operation = operation
        self.library = library_of(array)
        self.home = self._open(self.library, name, array)
        self.rung = _DEFAULT_RUNG
        if variant is not None or block_size is not None or tile is not None:
            self.rung = self._checked_rung(variant, block_size, tile)
        # Where the kernels run, if that is not at home.
        self._away = None if device is None else self._other_place(device)
        self._in_use: list[Operand] = []  # The inputs, and whatever else must last until the call ends.
        self._waits = not self.library.has_streams

    def _checked_rung(self, variant: str | None, block_size: int | None, tile: int | None) -> tuple[str, int, int]:
        if variant is not None and not isinstance(variant, str):
            raise TypeError(f"{self.operation}: variant is {variant!r}; give its name")
        return (
            variant or "",
            0 if block_size is None else whole_number(self.operation, "block_size", block_size, 1, LARGEST_INT32),
            0 if tile is None else whole_number(self.operation, "tile", tile, 1, LARGEST_INT32),
        )

    def _other_place(self, device: object) -> Place | None:
        place = place_named(self.operation, device)
        here = self.home.place.device
        return None if str(device) in (here, here.partition(":")[0]) or place.device == here else place

    def _refusal(self, name: str, cause: Exception) -> Exception:
        kind = ValueError if isinstance(cause, ValueError) else TypeError
        return kind(f"{self.operation}: {name} cannot be used: {cause}")

    def _open(self, library: Library, name: str, array: Array) -> Operand:
        try:
            opened = library.open(array)
            if not opened.type:
                raise unusable_type(array)
        except (BufferError, TypeError, ValueError) as cause:
            raise self._refusal(name, cause) from None
        return opened

    def open(self, name: str, array: Array) -> Operand:
        """Another input, of any library and on any device."""
        return self._open(library_of(array), name, array)

    def open_out(self, out: Array) -> Operand | None:
        if out is None:
            return None
        library = library_of(out)
        if library is not self.library:
            raise TypeError(
                f"{self.operation}: out is {library.name}'s and the input is {self.library.name}'s; "
                "give arrays of one library"
            )
        try:
            library.check_out(out)
        except (TypeError, ValueError) as cause:
            raise self._refusal("out", cause) from None
        opened = self._open(library, "out", out)
        if opened.place != self.home.place:
            raise ValueError(
                f"{self.operation}: out is on {opened.place.device} and the input is on {self.home.place.device}; "
                "give arrays on one device"
            )
        return opened

    def converted(self, operand: Operand, type: str) -> Operand:
        """A copy with another item type, made by the array's own library, unless it has that type already."""
        if operand.type == type:
            return operand
        library = library_of(operand.source)
        return library.open(library.convert(operand.source, type))

    def read(self, operand: Operand) -> Operand:
        """The items, ready for the kernels."""
        self._in_use.append(operand)
        if operand is self.home and self._away is None:
            return operand
        place = self._away or self.home.place
        if operand.place.device != place.device:
            moved = self.temporary(operand.shape, operand.type)
            _core.copy(operand, moved)
            return moved
        if operand.place != place or not library_of(operand.source).has_streams:
            # Another stream may still be writing it, and may reuse its memory as soon as the call returns.
            if place.is_capturing():
                raise ValueError(
                    f"{self.operation}: the stream is being captured, and an input belongs to another; "
                    "give arrays of one library"
                )
            operand.place.wait()
            self._waits = True
        return operand

    def temporary(self, shape: Shape, type: str) -> Operand:
        """A new dense array where the kernels run."""
        if self._away is not None:
            return _core.allocated(self._away, shape, type)
        made = self.library.empty(self.home, shape, type)
        if self._waits:
            self._in_use.append(made)  # Its library would hand the memory out again while our kernels run.
        return made

    def scratch(self, size: int) -> Operand:
        return self.temporary((size,), "uint8")

    def room(
        self, shape: Shape, type: str, out: Operand | None, *, dense: bool = False, replaces: Operand | None = None
    ) -> Operand:
        """Where a kernel is to write a result: `out` itself if that can be done.

        The kernel may need a `dense` array, and may be able to write over the very input that it `replaces`.
        """
        if out is None:
            return self.temporary(shape, type)
        if out.shape != shape:
            raise ValueError(f"{self.operation}: out has shape {out.shape}; the result has shape {shape}")
        suits = self._away is None and out.type == type and (out.is_dense or not dense)
        clashes = any(out.overlaps(each) and not (each is replaces and out.is_same(each)) for each in self._in_use)
        return out if suits and not clashes and self.library.writes_in_place else self.temporary(shape, type)

    def index_type(self, largest: int) -> str:
        """The type of counts and positions."""
        type = self.library.usable("int64")
        if type != "int64" and largest > LARGEST_INT32:
            raise ValueError(f"{self.operation}: {largest} items are too many to count in {type}; set jax_enable_x64")
        return type

    def deliver(self, written: Operand, type: str, out: Array = None, *, copy: bool = False) -> Array:
        """The result as the caller gets it: at home, with this item type, and in `out` if that is given.

        With `copy`, it may be an input, of any library and on any device.
        """
        library = self.library
        if copy or self._away is not None:
            elsewhere, written = written, library.empty(self.home, written.shape, written.type)
            _core.copy(elsewhere, written)
        if self._waits:
            written.place.wait()
        result = library.finish(written)
        if written.type != type:
            result = library.convert(result, type)
        return result if out is None else self.assigned(out, result)

    def assigned(self, out: Array, result: Array) -> Array:
        if result is out:
            self.library.note_change(out)
        else:
            self.library.assign(out, result)
        return out
