"""What compiled code needs and Numba lacks: raw addresses, and eight bytes at a time.

An address here is one in this process's memory, not the NES's.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types

intrinsic: Any = extending.intrinsic  # callers leave out the first parameter, which is Numba's
_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)


def _first_byte(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.make_array(signature.args[0])(context, builder, arguments[0]).data


def _word_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = _first_byte(context, builder, signature, arguments)
    return builder.bitcast(builder.gep(data, [arguments[1]]), _WORD.as_pointer())


@intrinsic
def load_word(_: Any, array: Any, index: Any) -> Any:
    """Read the eight bytes from any index of a byte array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_word_pointer(context, builder, signature, arguments), align=1)

    return types.int64(array, types.int64), generate


@intrinsic
def store_word(_: Any, array: Any, index: Any, word: Any) -> Any:
    """Write the eight bytes from any index of a byte array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _word_pointer(context, builder, signature, arguments), align=1)

    return types.void(array, types.int64, types.int64), generate


@intrinsic
def reverse_bytes(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bswap(arguments[0])

    return types.int64(types.int64), generate


@intrinsic
def address_of(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(_first_byte(context, builder, signature, arguments), _WORD)

    return types.int64(array), generate


@intrinsic
def byte_at(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.load(builder.inttoptr(arguments[0], _BYTE.as_pointer())), _WORD)

    return types.int64(types.int64), generate


@intrinsic
def word_at(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], _WORD.as_pointer()), align=1)

    return types.int64(types.int64), generate


@intrinsic
def set_byte_at(_: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], _BYTE.as_pointer())
        builder.store(builder.trunc(arguments[1], _BYTE), pointer)

    return types.void(types.int64, types.int64), generate


@intrinsic
def call_address(_: Any, address: Any, record: Any) -> Any:
    """Call the C function at an address, with a pointer to a record."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [arguments[1].type])
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), [arguments[1]])

    return types.void(types.int64, record), generate
