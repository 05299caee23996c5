"""What a generator's class declares. In generate(), each declaration has become the thing that it describes."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._core import BFloat, Bool, Float, Func, ImageParam, Int, Param, Type, UInt
from ._errors import error

_KINDS = {"int": Int, "uint": UInt, "float": Float, "bfloat": BFloat}

# To a type checker a declaration is what it becomes, as that is how generate() uses it.
if TYPE_CHECKING:
    _AnyValue = Any
    _Image = ImageParam
    _Scalar = Param
    _Output = Func
else:
    _AnyValue = _Image = _Scalar = _Output = object


def parse_type(text: str) -> Type:
    if text == "bool":
        return Bool()
    match = re.fullmatch(r"(int|uint|float|bfloat)(8|16|32|64)", text)
    if not match:
        raise ValueError("a type, such as uint8, float32 or bool")
    return _KINDS[match[1]](int(match[2]))


class GeneratorParam(_AnyValue):  # type: ignore[misc]
    """A setting that is fixed when the generator is made. Text is converted to the type of the default."""

    def __init__(self, value: object) -> None:
        self.default = value

    def parse(self, given: object) -> object:
        kind = type(self.default)
        if not isinstance(given, str) or kind is str:
            if self.default is None or isinstance(given, kind) or (kind is float and isinstance(given, int)):
                return float(given) if kind is float and isinstance(given, int) else given
            raise ValueError(f"a value of {kind.__name__}")
        if kind is bool:
            if given.lower() not in ("true", "false"):
                raise ValueError("true or false")
            return given.lower() == "true"
        if kind is Type:
            return parse_type(given)
        try:
            return kind(given) if self.default is not None else given  # type: ignore[call-arg]
        except (TypeError, ValueError):
            raise ValueError(f"a value of {kind.__name__}") from None


class Port:
    """None for the type or the dimensions leaves it to the settings NAME.type and NAME.dim, or to a caller."""

    is_input = True

    def __init__(self, type: Type | Sequence[Type] | None, dimensions: int | None) -> None:
        self.declared_types = [] if type is None else [type] if isinstance(type, Type) else list(type)
        self.declared_dimensions = None if dimensions == -1 else dimensions

    def settle(self, name: str, types: list[Type], dimensions: int | None, source: str) -> "Port":
        """A copy that knows what `source` says, which must agree with what was declared."""
        for given, declared in (types, self.declared_types), (dimensions, self.declared_dimensions):
            if given not in ([], None) and declared not in ([], None) and given != declared:
                raise error("argument", f'"{name}" is declared with {declared}, but {source} has {given}.')
        settled = object.__new__(type(self))
        Port.__init__(
            settled, types or self.declared_types, self.declared_dimensions if dimensions is None else dimensions
        )
        return settled

    def create(self, name: str) -> ImageParam | Param | Func:
        if not self.is_input:
            return Func(self.declared_types, -1 if self.declared_dimensions is None else self.declared_dimensions, name)
        if len(self.declared_types) != 1:
            raise error("argument", f'The input "{name}" needs exactly one type.', f"Declare it, or set {name}.type.")
        if self.declared_dimensions is None:
            raise error("argument", f'The input "{name}" has no dimensions.', f"Declare them, or set {name}.dim.")
        if isinstance(self, InputScalar):
            return Param(self.declared_types[0], name)
        return ImageParam(self.declared_types[0], self.declared_dimensions, name)


class InputBuffer(Port, _Image):
    """Becomes an ImageParam, or the Func that a calling generator passes."""


class InputScalar(Port, _Scalar):
    """Becomes a Param, or the Expr that a calling generator passes."""

    def __init__(self, type: Type | None) -> None:
        super().__init__(type, 0)


class OutputBuffer(Port, _Output):
    """Becomes a Func, for generate() to define."""

    is_input = False


class OutputScalar(OutputBuffer):
    """Becomes a Func of no dimensions."""

    def __init__(self, type: Type | Sequence[Type] | None) -> None:
        super().__init__(type, 0)
