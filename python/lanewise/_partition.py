"""Radix partition: groups keys by some of their bits, as a join or a shuffle does."""

from . import _core
from ._call import Call, whole_number
from ._catalog import Variant
from ._core import Operand
from ._types import Array, Integer


def _partition(
    call: Call, columns: list[Operand], partitions: Integer, start_bit: Integer, hash: bool, stable: bool, out: Array
) -> list[Array]:
    """Returns each column as it was moved, and then the offsets."""
    count = whole_number(call.operation, "partitions", partitions, 1, _core.MAX_PARTITIONS)
    rule = (whole_number(call.operation, "start_bit", start_bit, 0, 63), bool(hash), bool(stable))
    types = [*(column.type for column in columns), call.index_type(call.home.size)]
    outs, targets = call.open_outs(out, types)

    inputs = [call.read(column) for column in columns]
    rooms = [
        call.room((column.size,), column.type, target, dense=True, replaces=column)
        for column, target in zip(inputs, targets, strict=False)
    ]
    offsets = call.room((count + 1,), "int64", targets[-1], dense=True)
    if len(columns) == 1:
        _core.partition(call.scratch, call.rung, inputs[0], rooms[0], offsets, *rule)
    else:
        _core.partition_pairs(call.scratch, call.rung, inputs[0], inputs[1], rooms[0], rooms[1], offsets, *rule)
    return [call.deliver(*result) for result in zip([*rooms, offsets], types, outs, strict=True)]


def radix_partition(
    keys: Array,
    partitions: Integer,
    *,
    start_bit: Integer = 0,
    hash: bool = False,
    stable: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array]:
    """Groups keys into partitions, and returns `(keys, offsets)`.

    A key's bits, as an unsigned integer, go to partition `(bits >> start_bit) % partitions`, of which there may be up
    to 2**20. With `hash`, they are first mixed by MurmurHash3's 64-bit finaliser. Partition `p` is
    `keys[offsets[p]:offsets[p + 1]]`, in an order that may vary from run to run. With `stable`, which takes longer, it
    is the order of the input.

    The results are flat. `out` is an array for the keys, or a tuple with an array or None for each result. The array
    for the keys may be `keys` itself, if that is flat.

    >>> keys, offsets = lw.radix_partition([13, 2, 7, 4], 2)
    >>> offsets
    array([0, 2, 4])
    >>> np.sort(keys[offsets[1] : offsets[2]])
    array([ 7, 13])
    >>> lw.radix_partition([13, 2, 7, 4], 2, stable=True)[0]
    array([ 2,  4, 13,  7])
    """
    call = Call("radix_partition", "keys", keys, device, variant, block_size, tile)
    moved, offsets = _partition(call, [call.home], partitions, start_bit, hash, stable, out)
    return moved, offsets


def radix_partition_pairs(
    keys: Array,
    values: Array,
    partitions: Integer,
    *,
    start_bit: Integer = 0,
    hash: bool = False,
    stable: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array, Array]:
    """As `radix_partition`, but a value moves with each key. Returns `(keys, values, offsets)`.

    >>> lw.radix_partition_pairs([5, 2], [0.5, 0.25], 2)
    (array([2, 5]), array([0.25, 0.5 ]), array([0, 1, 2]))
    """
    call = Call("radix_partition_pairs", "keys", keys, device, variant, block_size, tile)
    columns = [call.home, call.open_values(values)]
    moved_keys, moved_values, offsets = _partition(call, columns, partitions, start_bit, hash, stable, out)
    return moved_keys, moved_values, offsets
