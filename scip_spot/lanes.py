"""Sixteen numbers at once, for kernels. Plain loops over contour points spend their time on mispredicted branches.

Lanes hold float32, int32 or booleans and take the usual operators, `min` and `max`; a plain number on either
side counts as their own kind. They are LLVM's vectors, which it fits to any processor. No function here reaches
outside its array, which must be C-contiguous and counts as flat.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes = Any
Typed = tuple[Any, Callable[..., Any]]  # an intrinsic's signature, and what emits its code
LANES = 16

# The first parameter of each is numba's typing context, which callers do not pass.
_builtin: Callable[[Any], Callable[..., Any]] = intrinsic


class _Lanes(types.Type):
    def __init__(self, kind: Any, element: Any, suffix: str) -> None:
        super().__init__(f"lanes({kind})")
        self.kind, self.vector, self.suffix = kind, ir.VectorType(element, LANES), f"v{LANES}{suffix}"


_I32 = ir.IntType(32)
_FLOATS = _Lanes(types.float32, ir.FloatType(), "f32")
_INTS = _Lanes(types.int32, _I32, "i32")
_FLAGS = _Lanes(types.boolean, ir.IntType(1), "i1")
_NUMBERS = ir.Constant(_INTS.vector, list(range(LANES)))
register_model(_Lanes)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.vector))


def _call(builder: Any, name: str, returned: Any, *values: Any) -> Any:
    shape = ir.FunctionType(returned, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}"), values)


def _repeated(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _I32(0))
    return builder.shuffle_vector(first, first, _INTS.vector(None))


def _alike(context: Any, builder: Any, given: Any, values: Any) -> tuple[_Lanes, list[Any]]:
    """The values as lanes, of the kind of the first that is."""
    lanes = next(each for each in given if isinstance(each, _Lanes))
    return lanes, [
        value if each == lanes else _repeated(builder, context.cast(builder, value, each, lanes.kind))
        for each, value in zip(given, values, strict=True)
    ]


def _define(emit: Callable[..., Any], returned: _Lanes | None, *functions: Any) -> None:
    def typer(first: Any, second: Any) -> _Lanes | None:
        lanes = [each for each in (first, second) if isinstance(each, _Lanes)]
        return (returned or lanes[0]) if len(set(lanes)) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, values = _alike(context, builder, signature.args, values)
        return emit(builder, lanes is _FLOATS, *values)

    for function in functions:
        type_callable(function)(lambda _: typer)
        for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
            lower_builtin(function, *pair)(lower)


def _instruction(of_floats: str, of_ints: str) -> Callable[..., Any]:
    return lambda builder, is_float, *values: getattr(builder, of_floats if is_float else of_ints)(*values)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: (builder.fcmp_ordered if is_float else builder.icmp_signed)(sign, a, b)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: builder.select(_comparison(sign)(builder, is_float, a, b), a, b)


for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "lshift": ("", "shl"),
    "rshift": ("", "ashr"),
}.items():
    _define(_instruction(*_instructions), None, getattr(operator, f"__{_name}__"), getattr(operator, f"i{_name}"))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(_comparison(_sign), _FLAGS, getattr(operator, _name))
_define(_choice("<"), None, min)
_define(_choice(">"), None, max)


def _lanes_for(array: Any) -> _Lanes:
    if array.layout == "C" and array.dtype == types.float32:
        return _FLOATS
    if array.layout == "C" and array.dtype in types.integer_domain and array.dtype.bitwidth <= 32:
        return _INTS
    raise TypingError(f"lanes need a C-contiguous array of float32, or of integers of up to 32 bits, not {array}")


def _converted(builder: Any, value: Any, element: Any, signed: bool) -> Any:
    wanted = ir.VectorType(element, LANES)
    if value.type == wanted:
        return value
    if value.type.element.width > element.width:
        return builder.trunc(value, wanted)
    return (builder.sext if signed else builder.zext)(value, wanted)


def _stretch(context: Any, builder: Any, given: Any, values: Any) -> tuple[Any, Any, Any]:
    """Of an array from a start: the address, whether it has an item for every lane, and which lanes it has one for."""
    array = context.make_array(given[0])(context, builder, values[0])
    start = context.cast(builder, values[1], given[1], types.intp)
    inside = builder.icmp_unsigned("<", start, array.nitems)
    left = builder.select(inside, builder.sub(array.nitems, start), start.type(0))
    present = builder.icmp_signed("<", _NUMBERS, _repeated(builder, builder.trunc(left, _I32)))
    address = builder.bitcast(
        builder.gep(array.data, [start]), ir.VectorType(context.get_data_type(given[0].dtype), LANES).as_pointer()
    )
    return address, builder.icmp_signed(">=", left, left.type(LANES)), present


@_builtin
def load(_: Any, array: Any, start: Any) -> Typed:
    """The items from `start` on, and 0 past the end. Narrow integers are widened."""
    lanes = _lanes_for(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, is_whole, present = _stretch(context, builder, signature.args, values)
        element = context.get_data_type(array.dtype)
        vector = ir.VectorType(element, LANES)
        loaded = cgutils.alloca_once(builder, vector)
        with builder.if_else(is_whole, likely=True) as (whole, part):
            with whole:
                builder.store(builder.load(address, align=1), loaded)
            with part:
                name = f"masked.load.v{LANES}{element.intrinsic_name}.p0"
                builder.store(_call(builder, name, vector, address, _I32(1), present, vector(None)), loaded)
        value = builder.load(loaded)
        return value if lanes is _FLOATS else _converted(builder, value, _I32, array.dtype.signed)

    return lanes(array, start), emit


@_builtin
def store(_: Any, array: Any, start: Any, lanes: Any) -> Typed:
    """Write the lanes from `start` on, as far as there is room. Integers are cut to the array's width."""
    if not array.mutable or (_lanes_for(array) is _FLOATS) != (lanes is _FLOATS):
        raise TypingError(f"{lanes} cannot be stored in {array}")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, is_whole, present = _stretch(context, builder, signature.args, values)
        element = context.get_data_type(array.dtype)
        value = _converted(builder, values[2], element, signed=False)
        with builder.if_else(is_whole, likely=True) as (whole, part):
            with whole:
                builder.store(value, address, align=1)
            with part:
                name = f"masked.store.v{LANES}{element.intrinsic_name}.p0"
                _call(builder, name, ir.VoidType(), value, address, _I32(1), present)

    return types.none(array, start, lanes), emit


@_builtin
def gather(_: Any, array: Any, places: Any) -> Typed:
    """The four bytes from each place on, so the next items too where they are narrower.

    A place that has not so many gives the array's last four, and a shorter array gives 0.
    """
    lanes = _lanes_for(array)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        items = context.make_array(array)(context, builder, values[0])
        last = builder.sub(builder.trunc(items.nitems, _I32), _I32(32 // array.dtype.bitwidth))
        safe = _call(builder, f"umin.{_INTS.suffix}", _INTS.vector, values[1], _repeated(builder, last))
        is_short, nothing = (
            builder.icmp_signed("<", last, _I32(0)),
            context.insert_const_bytes(builder.module, bytes(4)),
        )
        first = builder.select(is_short, builder.bitcast(nothing, items.data.type), items.data)
        safe = builder.select(is_short, _INTS.vector(None), safe)
        addresses = builder.gep(first, [safe], source_etype=context.get_data_type(array.dtype))
        addresses.type = ir.VectorType(ir.PointerType(), LANES)  # llvmlite expects a single one
        name, every = f"masked.gather.{lanes.suffix}.v{LANES}p0", _FLAGS.vector([1] * LANES)
        return _call(builder, name, lanes.vector, addresses, _I32(1), every, lanes.vector(None))

    return lanes(array, places), emit


@_builtin
def where(_: Any, flags: Any, yes: Any, no: Any) -> Typed:
    """One of `yes` and `no` must be lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_alike(context, builder, signature.args[1:], values[1:])[1])

    return (yes if isinstance(yes, _Lanes) else no)(flags, yes, no), emit


@_builtin
def unzip(_: Any, first: Any, second: Any) -> Typed:
    """The even lanes of both, and then the odd ones."""
    both = types.UniTuple(first, 2)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        picks = (_INTS.vector(list(range(odd, 2 * LANES, 2))) for odd in (0, 1))
        return context.make_tuple(builder, both, [builder.shuffle_vector(*values, pick) for pick in picks])

    return both(first, second), emit


def _unary(given: Any, returned: Any, emit: Callable[[Any, Any], Any]) -> Any:
    def typed(_: Any, lanes: Any) -> Typed:
        return returned(given), lambda _context, builder, _signature, values: emit(builder, *values)

    return _builtin(typed)


def _sum(builder: Any, lanes: Any) -> Any:
    total = _call(builder, f"vector.reduce.fadd.{_FLOATS.suffix}", ir.FloatType(), ir.FloatType()(0), lanes)
    total.fastmath.add("reassoc")
    return total


def _marks(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


ints = _unary(_FLOATS, _INTS, lambda builder, lanes: builder.fptosi(lanes, _INTS.vector))  # towards 0
floats = _unary(_INTS, _FLOATS, lambda builder, lanes: builder.sitofp(lanes, _FLOATS.vector))
magnitude = _unary(_FLOATS, _FLOATS, lambda builder, lanes: _call(builder, f"fabs.{_FLOATS.suffix}", lanes.type, lanes))
root = _unary(_FLOATS, _FLOATS, lambda builder, lanes: _call(builder, f"sqrt.{_FLOATS.suffix}", lanes.type, lanes))
total = _unary(_FLOATS, types.float32, _sum)
marks = _unary(_FLAGS, types.int64, _marks)  # a bit for each lane, the first lowest


@_builtin
def numbers(_: Any) -> Typed:
    """0 to 15."""
    return _INTS(), lambda *_: _NUMBERS


@_builtin
def zeros(_: Any) -> Typed:
    return _FLOATS(), lambda *_: _FLOATS.vector(None)


count_marks = _unary(types.int64, types.int64, lambda builder, bits: builder.ctpop(bits))
first_mark = _unary(types.int64, types.int64, lambda builder, bits: builder.cttz(bits, cgutils.true_bit))
