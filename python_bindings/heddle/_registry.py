"""Generators by name, and the command that compiles them."""

import sys
from collections.abc import Callable as Function
from typing import Any

from . import _core
from ._core import Callable, Module, Target
from ._errors import HeddleError, error
from ._generators import Generator, GeneratorContext, Settings, check_name

_registered: dict[str, tuple[type[Generator], Settings]] = {}


def _register(name: str, kind: type[Generator], settings: Settings) -> None:
    check_name(name, "a generator")
    # A notebook's cell, or a reloaded module, may define its class again.
    if name in _registered and _origin(_registered[name][0]) != _origin(kind):
        raise error(
            "definition", f'The generator name "{name}" is taken by {_origin(_registered[name][0])}.', "Choose another."
        )
    _registered[name] = kind, settings


def _origin(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def generator(name: str = "") -> Function[[type], Any]:
    """Makes a class a Generator, under `name` or else its own."""
    if not isinstance(name, str):
        raise error("definition", "generator takes a name.", "Write @generator() or @generator(name=...).")

    def decorate(cls: type) -> type[Generator]:
        members = {"__module__": cls.__module__, "__qualname__": cls.__qualname__, "__doc__": cls.__doc__}
        bases = (cls,) if issubclass(cls, Generator) else (cls, Generator)
        made = type(cls.__name__, bases, members | {"_generator_name": name or cls.__name__})
        _register(name or cls.__name__, made, {})
        return made

    return decorate


def alias(**kwargs: Settings) -> Function[[type], Any]:
    """Above @generator: registers it again under each keyword, with those settings."""

    def decorate(cls: type) -> type[Generator]:
        if not issubclass(cls, Generator):
            raise error("definition", f"{cls.__name__} is no generator.", "Write @alias above @generator.")
        for name, settings in kwargs.items():
            _register(name, cls, settings)
        return cls

    return decorate


def _create(context: GeneratorContext, name: str, settings: Settings) -> Generator:
    if name not in _registered:
        raise error(
            "argument", f'There is no generator "{name}".', f"There are: {', '.join(sorted(_registered)) or 'none'}."
        )
    kind, preset = _registered[name]
    with context:
        return kind(generator_params={**preset, **settings})


def create_callable_from_generator(
    target: GeneratorContext | Target | str, name: str, generator_params: Settings | None = None
) -> Callable:
    """Compiles a registered generator for this process."""
    context = target if isinstance(target, GeneratorContext) else GeneratorContext(target)
    return _create(context, name, generator_params or {}).compile_to_callable()


def _build_module(
    name: str, target: Target, autoscheduler: _core.AutoschedulerParams, settings: Settings, function: str
) -> Module:
    return _create(GeneratorContext(target, autoscheduler), name, settings)._to_module(function)


def main() -> None:
    """Makes the script a generator executable, with the flags of a C++ one. Exits if it fails."""
    try:
        status = _core._run_generators(sys.argv, sorted(_registered), _build_module)
    except HeddleError as failure:
        sys.exit(str(failure))
    if status:
        sys.exit(status)
