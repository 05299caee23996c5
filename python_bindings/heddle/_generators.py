"""Generators: classes that make a pipeline from settings and a target."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any, ClassVar, Self

from . import _core
from ._core import AutoschedulerParams, Buffer, Callable, Expr, Func, ImageParam, Module, Param, Pipeline, Target, Type
from ._errors import error
from ._ports import GeneratorParam, InputScalar, Port, parse_type
from .typing import ExprLike

Settings = Mapping[str, object]

_contexts: ContextVar[tuple["GeneratorContext", ...]] = ContextVar("generator_contexts", default=())
_generating: ContextVar["Generator | None"] = ContextVar("generating", default=None)


def check_name(name: str, what: str) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or "__" in name:
        remedy = "Start with a letter, and use letters, digits and single underscores."
        raise error("definition", f"{name!r} cannot name {what}.", remedy)


class GeneratorContext:
    """What generators are made for, inside a `with` block."""

    def __init__(self, target: Target | str, autoscheduler_params: AutoschedulerParams | None = None) -> None:
        self._target = Target(target)
        self._autoscheduler = autoscheduler_params or AutoschedulerParams()

    def autoscheduler_params(self) -> AutoschedulerParams:
        return AutoschedulerParams(self._autoscheduler.name, self._autoscheduler.extra)

    def target(self) -> Target:
        return Target(self._target)

    def __enter__(self) -> Self:
        _contexts.set((*_contexts.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _contexts.set(_contexts.get()[:-1])

    def __repr__(self) -> str:
        return f"<heddle.GeneratorContext {self._target}>"


def active_generator_context() -> GeneratorContext:
    """That of the innermost `with` block, or of the generator that is running."""
    if not _contexts.get():
        raise error("argument", "No GeneratorContext is active.", "Work inside `with GeneratorContext(target):`.")
    return _contexts.get()[-1]


class Generator:
    """The base that @generator gives a class. That class declares its ports, and defines generate()."""

    _generator_name: ClassVar[str] = ""

    def __init__(self, *, generator_params: Settings | None = None) -> None:
        self._context = active_generator_context()
        self._requirements: list[tuple[ExprLike, ...]] = []
        self._settings = dict(generator_params or {})
        self._ports: dict[str, Port] = {}
        self._is_configuring = True
        self._pipeline: Pipeline | None = None
        declared = {name: value for base in reversed(type(self).__mro__) for name, value in vars(base).items()}
        known = []
        for name, member in declared.items():
            if isinstance(member, GeneratorParam):
                known.append(name)
                with self._parsing(name):
                    given = self._settings.pop(name, member.default)
                    setattr(self, name, member.parse(given))
            elif isinstance(member, Port):
                self._add(name, member)
        with self._context:
            self.configure()
        self._is_configuring = False
        if self._settings:
            known += [f"{name}.{part}" for name in self._ports for part in ("type", "dim")]
            cause = f'The generator "{self._generator_name}" has no setting "{next(iter(self._settings))}".'
            raise error("argument", cause, f"It has: {', '.join(known)}.")

    def configure(self) -> None:
        """May call add_input and add_output. The GeneratorParams have their values."""

    def generate(self) -> None:
        """Defines and schedules the outputs."""
        raise error("definition", f'The generator "{self._generator_name}" has no generate().', "Define it.")

    def context(self) -> GeneratorContext:
        return self._context

    def target(self) -> Target:
        return self._context.target()

    def natural_vector_size(self, type: Type) -> int:
        return self.target().natural_vector_size(type)

    def autoscheduler(self) -> AutoschedulerParams:
        return self._context.autoscheduler_params()

    def using_autoscheduler(self) -> bool:
        return bool(self.autoscheduler().name)

    def add_requirement(self, condition: ExprLike, *args: ExprLike) -> None:
        """Each call fails, with the other arguments as its message, unless the condition holds."""
        self._requirements.append((condition, *args))

    def add_input(self, name: str, io: Port) -> None:
        self._add_late(name, io, True)

    def add_output(self, name: str, io: Port) -> None:
        self._add_late(name, io, False)

    def compile_to_callable(self) -> Callable:
        """It takes the inputs and then the outputs, in the order of their declarations."""
        return self._build().compile_to_callable(self._inputs(), self.target())

    @classmethod
    def call(cls, *args: object, generator_params: Settings | None = None, **kwargs: object) -> Any:
        """Generates it inside another pipeline, from Funcs and Exprs. Gives its output, or a tuple of them."""
        made = cls(generator_params=generator_params)
        names = [name for name, port in made._ports.items() if port.is_input]
        given = dict(zip(names, args, strict=False))
        if len(args) + len(kwargs) != len(names) or set(given | kwargs) != set(names):
            cause = f'The generator "{cls._generator_name}" takes each of its inputs once.'
            raise error("argument", cause, f"Pass: {', '.join(names)}.")
        outputs = made._build(given | kwargs).outputs()
        if caller := _generating.get():
            caller._requirements += made._requirements
        elif made._requirements:
            outputs = [made._with_requirements(output) for output in outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _with_requirements(self, output: Func) -> Func:
        """With no generator to take them, a copy of the output checks them."""
        call = output.compute_root()[output.args()]
        values = [Expr(call[i]) for i in range(len(call))] if len(call) > 1 else [Expr(call)]
        for condition, *message in self._requirements:
            values = [_core._require(condition, [value, *message]) for value in values]
        checked = Func(output.name() + "_checked")
        checked[output.args()] = values
        return checked

    def _to_module(self, function: str) -> Module:
        return self._build().compile_to_module(self._inputs(), function, self.target())

    @contextlib.contextmanager
    def _parsing(self, name: str) -> Iterator[None]:
        given = self._settings.get(name)
        try:
            yield
        except ValueError as wanted:
            raise error("argument", f'The setting "{name}" takes {wanted}, but was given {given!r}.') from None

    def _add_late(self, name: str, port: Port, is_input: bool) -> None:
        if not self._is_configuring:
            raise error("definition", f'"{name}" is added too late.', "Add it in configure().")
        if not isinstance(port, Port) or port.is_input != is_input or hasattr(self, name):
            raise error("definition", f'"{name}" is taken, or is no {"input" if is_input else "output"}.')
        self._add(name, port)

    def _add(self, name: str, port: Port) -> None:
        check_name(name, "an input or an output")
        with self._parsing(f"{name}.type"):
            text = self._settings.pop(f"{name}.type", [])
            parts = text.split(",") if isinstance(text, str) else text if isinstance(text, list | tuple) else [text]
            types = [parse_type(str(part)) for part in parts]
        with self._parsing(f"{name}.dim"):
            count = self._settings.pop(f"{name}.dim", None)
            if count is not None and not str(count).isdigit():
                raise ValueError("a number of dimensions")
        self._ports[name] = port.settle(name, types, None if count is None else int(str(count)), "its setting")
        setattr(self, name, self._ports[name])

    def _inputs(self) -> list[ImageParam | Param]:
        return [getattr(self, name) for name, port in self._ports.items() if port.is_input]

    def _bind(self, name: str, value: Any) -> object:
        port = self._ports[name]
        if isinstance(port, InputScalar):
            if isinstance(value, int | float) and port.declared_types:
                element = port.declared_types[0]
                Param(element, name, value)  # Refuses a value that the type cannot hold.
                value = _core.cast(element, _core._double(value) if isinstance(value, float) else value)
            port.settle(name, [Expr(value).type()], 0, "the value passed")
            return value if isinstance(value, Param) else Expr(value)
        if not isinstance(value, Func | ImageParam):
            image = Buffer(value)
            port.settle(name, [image.type()], image.dimensions(), "the Buffer passed")
            return image
        port.settle(name, Func(value).types(), value.dimensions(), "what was passed")
        return value

    def _build(self, given: Mapping[str, object] | None = None) -> Pipeline:
        if self._pipeline is None:
            for name, port in self._ports.items():
                setattr(self, name, self._bind(name, given[name]) if given and name in given else port.create(name))
            outer = _generating.set(self)
            try:
                with self._context:
                    self.generate()
            finally:
                _generating.reset(outer)
            outputs = {name: getattr(self, name) for name, port in self._ports.items() if not port.is_input}
            for name, output in outputs.items():
                if not isinstance(output, Func) or not output.defined():
                    raise error("definition", f'generate() did not define the output "{name}".', "Define it as a Func.")
                self._ports[name].settle(name, output.types(), output.dimensions(), "its definition")
            self._pipeline = Pipeline(list(outputs.values()))
            for requirement in self._requirements if given is None else []:
                self._pipeline.add_requirement(*requirement)
            if given is None and self.using_autoscheduler():
                self._pipeline.apply_autoscheduler(self.target(), self.autoscheduler())
        return self._pipeline
