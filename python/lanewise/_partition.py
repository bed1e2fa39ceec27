"""Radix partition: groups keys by some of their bits, as a join or a shuffle does."""

from . import _core
from ._call import Call, whole_number
from ._types import Array


def _one_out_each(out: Array, results: int) -> tuple[Array, ...]:
    if not isinstance(out, tuple):
        return (out,) + (None,) * (results - 1)
    if len(out) != results:
        raise ValueError(f"radix_partition: out has {len(out)} arrays; give one or None for each of {results} results")
    return out


def radix_partition(
    keys: Array,
    partitions: int,
    *,
    values: Array = None,
    start_bit: int = 0,
    hash: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | None = None,
    block_size: int | None = None,
    tile: int | None = None,
) -> tuple[Array, ...]:
    """Groups keys into partitions, and returns `(keys, offsets)`, or with `values`, `(keys, values, offsets)`.

    A key's bits, as an unsigned integer, go to partition `(bits >> start_bit) % partitions`, of which there may be up
    to 2**20. With `hash`, they are first mixed by MurmurHash3's 64-bit finaliser. Partition `p` is
    `keys[offsets[p]:offsets[p + 1]]`, in an order that may vary from run to run. Each value moves with its key.

    The results are flat. `out` is an array for the keys, or a tuple with an array or None for each result. The array
    for the keys may be `keys` itself, and likewise for the values.

    >>> keys, offsets = lw.radix_partition([13, 2, 7, 4], 2)
    >>> offsets
    array([0, 2, 4])
    >>> np.sort(keys[offsets[1] : offsets[2]])
    array([ 7, 13])
    """
    call = Call("radix_partition", "keys", keys, device, variant, block_size, tile)
    count = whole_number("radix_partition", "partitions", partitions, 1, _core.MAX_PARTITIONS)
    first_bit = whole_number("radix_partition", "start_bit", start_bit, 0, 63)
    offset_type = call.index_type(call.home.size)
    columns = [call.home] if values is None else [call.home, call.open("values", values)]
    if columns[-1].shape != call.home.shape:
        raise ValueError(
            f"radix_partition: values has shape {columns[-1].shape} and keys has {call.home.shape}; they must be equal"
        )
    *column_outs, offsets_out = _one_out_each(out, len(columns) + 1)

    columns = [call.read(column) for column in columns]
    rooms = [
        call.room((column.size,), column.type, call.open_out(column_out), dense=True, replaces=column)
        for column, column_out in zip(columns, column_outs, strict=True)
    ]
    offsets = call.room((count + 1,), "int64", call.open_out(offsets_out), dense=True)
    if values is None:
        _core.partition(call.scratch, call.rung, columns[0], rooms[0], offsets, first_bit, bool(hash))
    else:
        _core.partition_pairs(
            call.scratch, call.rung, columns[0], columns[1], rooms[0], rooms[1], offsets, first_bit, bool(hash)
        )
    moved = (
        call.deliver(room, call.library.usable(room.type), column_out)
        for room, column_out in zip(rooms, column_outs, strict=True)
    )
    return (*moved, call.deliver(offsets, offset_type, offsets_out))
