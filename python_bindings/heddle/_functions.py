"""The functions of the language that take any number of arguments, or tuples."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, Self, overload

from . import _core
from ._core import BFloat, Expr, Float, Func, FuncRef, Int, Type, UInt, Var
from ._errors import error
from .typing import ExprLike, TupleLike

__all__ = [  # noqa: RUF022
    "Tuple", "select", "mux", "min", "max", "print", "print_when", "require", "memoize_tag", "lambda_func",
    "evaluate", "evaluate_may_gpu", "vars", "funcs", "f16", "f32", "f64", "bf16", "_", "i8", "i8_sat", "i16",
    "i16_sat", "i32", "i32_sat", "i64", "i64_sat", "u8", "u8_sat", "u16", "u16_sat", "u32", "u32_sat", "u64",
    "u64_sat", "_0", "_1", "_2", "_3", "_4", "_5", "_6", "_7", "_8", "_9",
]  # fmt: skip


class Tuple(tuple[Expr, ...]):
    """The values of a Func that has several. Any tuple serves as well."""

    def __new__(cls, values: Iterable[ExprLike] | FuncRef) -> Self:
        if isinstance(values, FuncRef):
            values = [values[i] for i in range(len(values))] if len(values) > 1 else [values]
        return super().__new__(cls, map(Expr, values))


def _elements(value: Any) -> Tuple | None:
    is_tuple = isinstance(value, tuple | list) or (isinstance(value, FuncRef) and len(value) > 1)
    return Tuple(value) if is_tuple else None


def _element_by_element(name: str, values: Sequence[Any], combine: Callable[[list[Any]], Expr]) -> Any:
    """A value that is no tuple serves for every element."""
    tuples = [_elements(value) for value in values]
    sizes = {len(elements) for elements in tuples if elements is not None}
    if not sizes:
        return combine(list(values))
    if len(sizes) > 1:
        raise error("definition", f"{name} was given tuples of the sizes {sorted(sizes)}.", "Make them equal.")
    pairs = list(zip(values, tuples, strict=True))
    return tuple(combine([value if each is None else each[i] for value, each in pairs]) for i in range(sizes.pop()))


def _select_one(arguments: list[ExprLike]) -> Expr:
    result = arguments[-1]
    for i in range(len(arguments) - 3, -1, -2):
        result = _core._select(arguments[i], arguments[i + 1], result)
    return Expr(result)


@overload
def select(*args: ExprLike) -> Expr: ...  # type: ignore[overload-overlap]
@overload
def select(*args: TupleLike) -> tuple[Expr, ...]: ...
def select(*args: TupleLike) -> Any:
    """The value after the first condition that holds, or else the last argument. Every value is evaluated."""
    if len(args) < 3 or len(args) % 2 == 0:
        raise error(
            "definition",
            f"select was given {len(args)} arguments.",
            "Pass conditions and values in pairs, then a default.",
        )
    return _element_by_element("select", args, _select_one)


@overload
def mux(index: ExprLike, values: Sequence[ExprLike] | FuncRef) -> Expr: ...  # type: ignore[overload-overlap]
@overload
def mux(index: ExprLike, values: Sequence[Sequence[ExprLike]]) -> tuple[Expr, ...]: ...
def mux(index: ExprLike, values: Any) -> Any:
    """values[index], or the last value where the index is out of range."""
    choices = Tuple(values) if isinstance(values, FuncRef) else values
    return _element_by_element("mux", choices, lambda each: _core._mux(index, each))


def _fold(name: str, combine: Callable[[ExprLike, ExprLike], Expr], values: Sequence[ExprLike]) -> Expr:
    if len(values) < 2:
        raise error("definition", f"{name} needs at least two arguments.", f"To reduce over an RDom, use {name}imum.")
    return functools.reduce(combine, values[1:], Expr(values[0]))


def min(*args: ExprLike) -> Expr:
    """The least of its arguments. A bare int is an int32 here."""
    return _fold("min", _core._min, args)


def max(*args: ExprLike) -> Expr:
    """The greatest of its arguments. A bare int is an int32 here."""
    return _fold("max", _core._max, args)


def print(*args: ExprLike) -> Expr:
    """The first argument. Each time it is computed, all are written to sys.stdout."""
    return _core._print(args)


def print_when(condition: ExprLike, *args: ExprLike) -> Expr:
    """As print, where the condition holds."""
    return _core._print_when(condition, args)


def require(condition: ExprLike, value: ExprLike, *args: ExprLike) -> Expr:
    """The value. Where the condition is false the pipeline fails, with the other arguments as its message."""
    return _core._require(condition, [value, *args])


def memoize_tag(result: ExprLike, *args: ExprLike) -> Expr:
    """The result. In a memoized Func, the other arguments stand in the cache's key for what it depends on."""
    return _core._memoize_tag(result, args)


def lambda_func(*args: ExprLike) -> Func:
    """An unnamed Func: lambda_func(x, y, x + y)."""
    if not args:
        raise error("definition", "lambda_func needs a value.", "Pass its Vars and then the value.")
    if len(args) == 1:
        return Func(Expr(args[0]))
    func = Func("lambda")
    func[args[:-1]] = args[-1]
    return func


def _evaluate(value: TupleLike, on_gpu: bool) -> Any:
    func = Func("evaluate")
    func[()] = value
    target = _core.get_jit_target_from_environment()
    if on_gpu and target.has_gpu_feature():
        func.gpu_single_thread()
    results = func.realize([], target)
    return tuple(result[()] for result in results) if isinstance(results, tuple) else results[()]


def evaluate(expr: TupleLike) -> Any:
    """Compiles and runs an expression, or a tuple of them, that has no Var."""
    return _evaluate(expr, False)


def evaluate_may_gpu(expr: TupleLike) -> Any:
    """As evaluate, but in a kernel if the environment's target has a GPU."""
    return _evaluate(expr, True)


def vars(names: str) -> tuple[Var, ...]:
    """x, y = vars("x y")"""
    return tuple(map(Var, names.split()))


def funcs(names: str) -> tuple[Func, ...]:
    """f, g = funcs("f g")"""
    return tuple(map(Func, names.split()))


class _Cast(Protocol):
    def __call__(self, value: ExprLike, /) -> Expr: ...


def _cast_to(element: Type, convert: Callable[[Type, ExprLike], Expr] = _core.cast) -> _Cast:
    def cast(value: ExprLike, /) -> Expr:
        # A Python float keeps all of its digits until it is cast.
        return convert(element, _core._double(value) if isinstance(value, float) and element.is_float() else value)

    cast.__doc__ = f"Converts to {element}{'' if convert is _core.cast else ', clamping to its range'}."
    return cast


f16, f32, f64 = (_cast_to(Float(bits)) for bits in (16, 32, 64))
bf16 = _cast_to(BFloat(16))
i8, i16, i32, i64 = (_cast_to(Int(bits)) for bits in (8, 16, 32, 64))
u8, u16, u32, u64 = (_cast_to(UInt(bits)) for bits in (8, 16, 32, 64))
i8_sat, i16_sat, i32_sat, i64_sat = (_cast_to(Int(bits), _core.saturating_cast) for bits in (8, 16, 32, 64))
u8_sat, u16_sat, u32_sat, u64_sat = (_cast_to(UInt(bits), _core.saturating_cast) for bits in (8, 16, 32, 64))

_ = Var("_")
_0, _1, _2, _3, _4, _5, _6, _7, _8, _9 = map(Var.implicit, range(10))
