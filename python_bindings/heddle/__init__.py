"""A functional image and array language with separate schedules, under the names of Halide's Python package."""

from . import BoundaryConditions as BoundaryConditions
from ._core import *  # noqa: F403
from ._core import __version__ as __version__
from ._errors import HeddleError as HeddleError
from ._functions import *  # noqa: F403
from ._generators import Generator as Generator
from ._generators import GeneratorContext as GeneratorContext
from ._generators import active_generator_context as active_generator_context
from ._ports import GeneratorParam as GeneratorParam
from ._ports import InputBuffer as InputBuffer
from ._ports import InputScalar as InputScalar
from ._ports import OutputBuffer as OutputBuffer
from ._ports import OutputScalar as OutputScalar
from ._registry import alias as alias
from ._registry import create_callable_from_generator as create_callable_from_generator
from ._registry import generator as generator
from ._registry import main as main

HalideError = HeddleError


def install_dir() -> str:
    """The package's folder. Its `include` has the headers for C and C++ callers of what is compiled ahead of time."""
    return __file__.rpartition("/")[0]
