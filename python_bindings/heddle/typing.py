"""What Heddle's functions accept, for annotations."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsFloat, TypeAlias

from ._core import Argument, Buffer, OutputImageParam, Param, Parameter, Range, RDom, RVar, Var, VarOrRVar, _Operand

__all__ = ["ArgumentLike", "ArrayLike", "ExprLike", "LoopLike", "RangeLike", "TupleLike"]


class _HasDLPack(Protocol):
    @property
    def __dlpack__(self) -> Any: ...


class _HasCudaInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


ExprLike: TypeAlias = _Operand | SupportsFloat | str
TupleLike: TypeAlias = ExprLike | Sequence[ExprLike]
RangeLike: TypeAlias = Range | Sequence[ExprLike | None]
LoopLike: TypeAlias = Var | RVar | RDom | VarOrRVar
ArrayLike: TypeAlias = Buffer | _HasDLPack | _HasCudaInterface | memoryview | bytes | bytearray
ArgumentLike: TypeAlias = Argument | Param | OutputImageParam | Buffer | Parameter
