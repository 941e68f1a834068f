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


def _operator(name: str, reflected: bool = False) -> Any:
    def apply(self: "Value", other: Any) -> "Value":
        left, right = (other, self) if reflected else (self, other)
        result = self.code.value(f"{name} i64 {left}, {right}")
        return self.code.value(f"zext i1 {result} to i64") if "icmp" in name else result

    return apply


class Value:
    """An integer that is known only when the translated code runs."""

    def __init__(self, code: "Code", name: str) -> None:
        self.code, self._name = code, name

    def __str__(self) -> str:
        return self._name

    def __bool__(self) -> NoReturn:
        raise TypeError("translated code chooses with `Code.when`, not with `if`")

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __and__ = __rand__ = _operator("and")
    __or__ = __ror__ = _operator("or")
    __xor__ = __rxor__ = _operator("xor")
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __lshift__, __rshift__ = _operator("shl"), _operator("ashr")
    __eq__, __ne__ = _operator("icmp eq"), _operator("icmp ne")
    __ge__, __le__ = _operator("icmp sge"), _operator("icmp sle")


class Code:
    """The body of one function, whose argument `%nes` points to a MACHINE."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._numbers = itertools.count()

    def value(self, expression: str) -> Value:
        name = f"%v{next(self._numbers)}"
        self.lines.append(f"{name} = {expression}")
        return Value(self, name)

    def place(self, field: str, offset: Any = 0) -> Value:
        start = self.value(f"getelementptr inbounds i8, ptr %nes, i64 {offset_of(field)}")
        return self.value(f"getelementptr inbounds i8, ptr {start}, i64 {offset}")

    @contextlib.contextmanager
    def when(self, condition: Value, rarely: bool = False) -> Iterator[None]:
        """What is written inside runs only if the condition is not 0, and must end by leaving."""
        label, test = next(self._numbers), self.value(f"icmp ne i64 {condition}, 0")
        weights = ', !prof !{!"branch_weights", i32 1, i32 2000}' if rarely else ""
        self.lines += [
            f"br i1 {test}, label %yes{label}, label %no{label}{weights}",
            f"yes{label}:",
        ]
        yield
        self.lines.append(f"no{label}:")


def offset_of(field: str) -> int:
    fields: Any = MACHINE.fields
    return fields[field][1]


class _Bytes:
    def __init__(self, code: Code, field: str) -> None:
        self._code, self._field = code, field

    def __getitem__(self, index: Any) -> Value:
        byte = self._code.value(f"load i8, ptr {self._code.place(self._field, index)}")
        return self._code.value(f"zext i8 {byte} to i64")

    def __setitem__(self, index: Any, value: Any) -> None:
        byte = self._code.value(f"trunc i64 {value} to i8")
        self._code.lines.append(f"store i8 {byte}, ptr {self._code.place(self._field, index)}")


class TracedMachine:
    """A MACHINE whose `held` fields stay in the processor's registers, and the rest in memory."""

    def __init__(self, code: Code, held: dict[str, Any]) -> None:
        vars(self).update(held, code=code, ram=_Bytes(code, "ram"), program=_Bytes(code, "program"))

    def __getattr__(self, field: str) -> Any:
        return self.code.value(f"load i64, ptr {self.code.place(field)}")

    def __setattr__(self, field: str, value: Any) -> None:
        if not isinstance(value, Value):
            value = self.code.value(f"add i64 {int(value)}, 0")
        if field in vars(self):
            vars(self)[field] = value
        else:
            self.code.lines.append(f"store i64 {value}, ptr {self.code.place(field)}")


def uncompiled(module: types.ModuleType) -> Any:
    """Return the module's names, with its kernels as plain Python that accepts stand-ins."""
    names = vars(module) | {"int64": lambda value: value}
    for name, value in names.items():
        source: Callable[..., Any] | None = getattr(value, "py_func", None)
        if source:
            names[name] = types.FunctionType(source.__code__, names)
    return types.SimpleNamespace(**names)
