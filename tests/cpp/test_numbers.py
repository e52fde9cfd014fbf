import ctypes
import operator
import struct

from hypothesis import given
from hypothesis import strategies as st

from ascend_analyzers.cpp import numbers
from ascend_analyzers.cpp.types import INT, LONG, UINT, ULONG, NumberType

# In the order of C++'s usual arithmetic conversions.
RANKED = {INT: ctypes.c_int32, UINT: ctypes.c_uint32, LONG: ctypes.c_int64, ULONG: ctypes.c_uint64}
NATIVE = {NumberType(8): ctypes.c_int8, NumberType(16, signed=False): ctypes.c_uint16, **RANKED}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor, "<": operator.lt}

typed = st.sampled_from(list(NATIVE)).flatmap(lambda t: st.tuples(st.integers(t.minimum, t.maximum), st.just(t)))


@given(st.integers(), st.sampled_from(list(NATIVE)))
def test_conversions_wrap_as_the_machine_does(value, kind):
    assert numbers.convert(value, kind) == NATIVE[kind](value).value


@given(st.sampled_from(list(OPERATORS)), typed, typed)
def test_operators_work_in_the_common_type(symbol, left, right):
    native = RANKED[[kind for kind in RANKED if kind in (INT, left[1], right[1])][-1]]
    expected = native(OPERATORS[symbol](native(left[0]).value, native(right[0]).value)).value
    assert numbers.binary(symbol, left, right)[0] == expected


@given(st.integers(-999, 999), st.integers(-99, 99).filter(bool))
def test_division_truncates(dividend, divisor):
    quotient, remainder = (numbers.binary(symbol, (dividend, INT), (divisor, INT))[0] for symbol in "/%")
    assert (quotient, quotient * divisor + remainder) == (int(dividend / divisor), dividend)


@given(st.integers(0, ULONG.maximum), st.sampled_from(["{}", "0x{:X}", "0{:o}", "0b{:b}", "{:_}ULL"]))
def test_integer_literals(value, form):
    assert numbers.parse_literal(form.format(value).replace("_", "'"))[0] == value


@given(st.floats(width=32, allow_nan=False))
def test_shortest_float_reads_back(value):
    assert struct.pack("f", numbers.shortest_float(value)) == struct.pack("f", value)


def test_undefined_results_are_not_made_up():
    assert numbers.binary("/", (1, INT), (0, INT)) is None
    assert numbers.binary("<<", (1, INT), (32, INT)) is None
    assert numbers.convert(1e30, LONG) is None
