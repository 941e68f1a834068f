"""What compiled code needs, and Numba has no words for."""

from typing import Any

from llvmlite import ir
from numba import extending, types

intrinsic: Any = extending.intrinsic  # callers leave out the first parameter, which is Numba's
_WORD = ir.IntType(64)


@intrinsic
def call_address(_: Any, address: Any, record: Any) -> Any:
    """Call the C function at an address, with a pointer to a record."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [arguments[1].type])
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), [arguments[1]])

    return types.void(types.int64, record), generate


def _word_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _WORD.as_pointer())


@intrinsic
def load_word(_: Any, array: Any, index: Any) -> Any:
    """Read the eight bytes from any index of a byte array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_word_pointer(context, builder, signature, arguments), align=1)

    return types.int64(array, types.int64), generate


@intrinsic
def store_word(_: Any, array: Any, index: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _word_pointer(context, builder, signature, arguments), align=1)

    return types.void(array, types.int64, types.int64), generate


@intrinsic
def reverse_bytes(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.bswap(arguments[0])
