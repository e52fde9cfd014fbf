"""As much of C++'s types as decides what a value is."""

from __future__ import annotations

import enum
from functools import cached_property

from msgspec import Struct, field


class Type:
    __slots__ = ()


class NumberType(Type, Struct, frozen=True, dict=True):
    bits: int
    signed: bool = True
    real: bool = False

    @cached_property
    def minimum(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @cached_property
    def maximum(self) -> int:
        return self.minimum + (1 << self.bits) - 1


class EnumType(Type, Struct, eq=False):
    name: str
    members: dict[str, int] = field(default_factory=dict)

    def name_of(self, number: int) -> str | None:
        return next((name for name, value in self.members.items() if value == number), None)


class Container(enum.Enum):
    VECTOR = enum.auto()
    ARRAY = enum.auto()
    SET = enum.auto()
    MAP = enum.auto()
    TUPLE = enum.auto()


class ContainerType(Type, Struct, frozen=True):
    """`arguments` are the element type, a map's key and value, or a tuple's members; none means deduced."""

    kind: Container
    arguments: tuple[Type, ...] = ()
    size: int | None = None
    sorted: bool = False

    @property
    def is_hashed(self) -> bool:
        return self.kind in (Container.SET, Container.MAP) and not self.sorted

    def element(self, index: int = 0) -> Type:
        if self.kind is Container.MAP:
            return ContainerType(Container.TUPLE, self.arguments[:2])
        index = index if self.kind is Container.TUPLE else 0
        return self.arguments[index] if index < len(self.arguments) else AUTO


class OpaqueType(Type, Struct, frozen=True):
    """A type whose declaration we have not seen."""

    name: str


# Whatever the initialiser is: `auto`, pointers, `std::function` and template parameters that were not deduced.
AUTO = Type()
# `std::string`, `const char*` and their relatives.
STRING = Type()

BOOL = NumberType(1, signed=False)
CHAR = NumberType(8)
INT = NumberType(32)
UINT = NumberType(32, signed=False)
LONG = NumberType(64)
ULONG = NumberType(64, signed=False)
FLOAT = NumberType(32, real=True)
DOUBLE = NumberType(64, real=True)

PRIMITIVES: dict[str, Type] = {
    "void": AUTO,
    "bool": BOOL,
    "char": CHAR,
    "int": INT,
    "float": FLOAT,
    "double": DOUBLE,
    "float_t": FLOAT,
    "double_t": DOUBLE,
    "size_t": ULONG,
    "uintptr_t": ULONG,
    "ssize_t": LONG,
    "ptrdiff_t": LONG,
    "intptr_t": LONG,
    **{f"int{bits}_t": NumberType(bits) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": NumberType(bits, signed=False) for bits in (8, 16, 32, 64)},
}


def vector_of(element: Type) -> ContainerType:
    return ContainerType(Container.VECTOR, (element,))


def sized_type(words: list[str]) -> NumberType:
    """The type spelt by words such as `unsigned long long`."""
    if "double" in words:
        return DOUBLE
    bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
    return NumberType(bits, signed="unsigned" not in words)
