"""Stand-ins for numbers and for the machine, which write LLVM's text as they are used.

Running the interpreter's own functions on them translates an instruction, so that what each
instruction does is written down only once.
"""

import contextlib
import itertools
import types
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from mario_a3c.nes.state import MACHINE


def _operator(instruction: str, reflected: bool = False) -> Any:
    def apply(self: "Value", other: Any) -> "Value":
        left, right = (other, self) if reflected else (self, other)
        return self.code.value(f"{instruction} i64 {left}, {right}")

    return apply


def _comparison(condition: str) -> Any:
    def apply(self: "Value", other: Any) -> "Value":
        holds = self.code.value(f"icmp {condition} i64 {self}, {other}")
        return self.code.value(f"zext i1 {holds} to i64")

    return apply


class Value:
    """An integer that is known only when the translated code runs."""

    def __init__(self, code: "Code", name: str) -> None:
        self.code = code
        self._name = name

    def __str__(self) -> str:
        return self._name

    def __bool__(self) -> NoReturn:
        raise TypeError("translated code chooses with `Code.when`, not with `if`")

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __and__ = __rand__ = _operator("and")
    __or__ = __ror__ = _operator("or")
    __xor__ = __rxor__ = _operator("xor")
    __sub__ = _operator("sub")
    __rsub__ = _operator("sub", reflected=True)
    __floordiv__ = _operator("sdiv")  # unlike Python's, it rounds towards zero
    __lshift__ = _operator("shl")
    __rshift__ = _operator("ashr")
    __eq__ = _comparison("eq")
    __ne__ = _comparison("ne")
    __ge__ = _comparison("sge")
    __le__ = _comparison("sle")


class Code:
    """The body of one function, whose argument `%nes` points to a MACHINE."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._numbers = itertools.count()

    def value(self, expression: str) -> Value:
        name = f"%v{next(self._numbers)}"
        self.lines.append(f"{name} = {expression}")
        return Value(self, name)

    def field(self, name: str) -> Value:
        """Return a pointer to a field of the machine."""
        fields: Any = MACHINE.fields
        _, offset = fields[name]
        return self.value(f"getelementptr inbounds i8, ptr %nes, i64 {offset}")

    @contextlib.contextmanager
    def when(self, condition: Any, rarely: bool = False) -> Iterator[None]:
        """What is written inside runs only if the condition is not 0, and must end by leaving."""
        label = next(self._numbers)
        test = self.value(f"icmp ne i64 {condition}, 0")
        weights = ', !prof !{!"branch_weights", i32 1, i32 2000}' if rarely else ""
        self.lines.append(f"br i1 {test}, label %yes{label}, label %no{label}{weights}")
        self.lines.append(f"yes{label}:")
        yield
        self.lines.append(f"no{label}:")


class Array:
    """Unsigned integers of so many bits, from a pointer on."""

    def __init__(self, code: Code, start: Any, bits: int = 8) -> None:
        self._code = code
        self._start = start
        self._type = f"i{bits}"

    def _pointer(self, index: Any) -> Value:
        return self._code.value(
            f"getelementptr inbounds {self._type}, ptr {self._start}, i64 {index}"
        )

    def __getitem__(self, index: Any) -> Value:
        item = self._code.value(f"load {self._type}, ptr {self._pointer(index)}")
        if self._type == "i64":
            return item
        return self._code.value(f"zext {self._type} {item} to i64")

    def __setitem__(self, index: Any, value: Any) -> None:
        item = self._code.value(f"trunc i64 {value} to {self._type}")
        self._code.lines.append(f"store {self._type} {item}, ptr {self._pointer(index)}")


class TracedMachine:
    """A MACHINE whose `held` fields stay in the processor's registers, and the rest in memory."""

    def __init__(self, code: Code, held: dict[str, Any]) -> None:
        vars(self).update(held, code=code)

    def __getattr__(self, field: str) -> Any:
        pointer = self.code.field(field)
        if MACHINE[field].shape:
            return Array(self.code, pointer, 8 * MACHINE[field].base.itemsize)
        return self.code.value(f"load i64, ptr {pointer}")

    def __setattr__(self, field: str, value: Any) -> None:
        if not isinstance(value, Value):
            value = self.code.value(f"add i64 {int(value)}, 0")
        if field in vars(self):
            vars(self)[field] = value
        else:
            self.code.lines.append(f"store i64 {value}, ptr {self.code.field(field)}")


def uncompiled(module: types.ModuleType) -> Any:
    """Return the module's names, with its kernels as plain Python that accepts stand-ins."""
    names = vars(module) | {"int64": lambda value: value}
    for name, value in names.items():
        source: Callable[..., Any] | None = getattr(value, "py_func", None)
        if source:
            names[name] = types.FunctionType(source.__code__, names)
    return types.SimpleNamespace(**names)
