"""Funcs that extend an image to the whole grid.

`bounds` has a (min, extent) for each of the leading dimensions; the rest, and any given as (None, None), pass through.
Without it, an ImageParam or a Buffer uses its own.
"""

from collections.abc import Sequence

from . import _core
from ._core import Buffer, Func, ImageParam
from ._errors import error
from .typing import RangeLike, TupleLike

__all__ = ["constant_exterior", "mirror_image", "mirror_interior", "repeat_edge", "repeat_image"]

_Source = Func | ImageParam | Buffer
_Bounds = Sequence[RangeLike] | None


def _bounds_of(source: _Source, bounds: _Bounds) -> Sequence[RangeLike]:
    if bounds is not None:
        return bounds
    if not isinstance(source, ImageParam | Buffer):
        cause = f"Only an ImageParam or a Buffer has bounds of its own, and this is {type(source).__name__}."
        raise error("definition", cause, "Pass a (min, extent) for each dimension.")
    return [(source.dim(d).min(), source.dim(d).extent()) for d in range(source.dimensions())]


def repeat_edge(f: _Source, bounds: _Bounds = None) -> Func:
    """a a a | a b c | c c c"""
    return _core._repeat_edge(Func(f), _bounds_of(f, bounds))


def repeat_image(f: _Source, bounds: _Bounds = None) -> Func:
    """a b c | a b c | a b c"""
    return _core._repeat_image(Func(f), _bounds_of(f, bounds))


def mirror_image(f: _Source, bounds: _Bounds = None) -> Func:
    """c b a | a b c | c b a"""
    return _core._mirror_image(Func(f), _bounds_of(f, bounds))


def mirror_interior(f: _Source, bounds: _Bounds = None) -> Func:
    """b c b | a b c | b a b"""
    return _core._mirror_interior(Func(f), _bounds_of(f, bounds))


def constant_exterior(f: _Source, exterior: TupleLike, bounds: _Bounds = None) -> Func:
    """`exterior` outside the bounds."""
    return _core._constant_exterior(Func(f), exterior, _bounds_of(f, bounds))
