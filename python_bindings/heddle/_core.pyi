import enum
import os
from collections.abc import Callable as _Callable
from collections.abc import Mapping, Sequence
from typing import Any, Self, overload

# Written by tools/stubs.
# mypy: disable-error-code="overload-overlap, overload-cannot-match, override, misc, type-arg"
from .typing import ArgumentLike, ArrayLike, ExprLike, LoopLike, RangeLike, TupleLike

__version__: str

_runtime_identity: str

class TargetOS(enum.Enum):
    """An operating system."""

    OSUnknown = 0

    Linux = 1

    Windows = 2

    OSX = 3

    Android = 4

    IOS = 5

    QuRT = 6

    NoOS = 7

    Fuchsia = 8

    wasmrt = 9

class TargetArch(enum.Enum):
    """An architecture."""

    ArchUnknown = 0

    X86 = 1

    ARM = 2

    Hexagon = 3

    POWERPC = 4

    WebAssembly = 5

    RISCV = 6

class TargetProcessorTune(enum.Enum):
    """A processor to tune for."""

    TuneGeneric = 0

    TuneK8 = 1

    TuneK8_SSE3 = 2

    TuneAMDFam10 = 3

    TuneBdVer1 = 5

    TuneBdVer2 = 6

    TuneBdVer3 = 7

    TuneBdVer4 = 8

    TuneBtVer1 = 4

    TuneBtVer2 = 9

    TuneZnVer1 = 10

    TuneZnVer2 = 11

    TuneZnVer3 = 12

    TuneZnVer4 = 13

    TuneZnVer5 = 14

class TargetFeature(enum.Enum):
    """What a Target has, or asks for."""

    JIT = 0

    Debug = 1

    NoAsserts = 2

    NoBoundsQuery = 3

    NoRuntime = 4

    UserContext = 5

    Profile = 6

    LargeBuffers = 7

    StrictFloat = 8

    FastMath = 9

    Emulate = 10

    SSE41 = 11

    AVX = 12

    AVX2 = 13

    AVXVNNI = 14

    FMA = 15

    FMA4 = 16

    F16C = 17

    AVX512 = 18

    AVX512_KNL = 19

    AVX512_Skylake = 20

    AVX512_Cannonlake = 21

    AVX512_SapphireRapids = 22

    AVX512_Zen4 = 23

    AVX512_Zen5 = 24

    AVX10_1 = 25

    X86APX = 26

    ARMv7s = 27

    NoNEON = 28

    ARMDotProd = 29

    ARMFp16 = 30

    SVE = 31

    SVE2 = 32

    SME2 = 33

    SME_SVL128 = 34

    SME_SVL256 = 35

    SME_SVL512 = 36

    SME_SVL1024 = 37

    SME_SVL2048 = 38

    ARMv8a = 39

    ARMv81a = 40

    ARMv82a = 41

    ARMv83a = 42

    ARMv84a = 43

    ARMv85a = 44

    ARMv86a = 45

    ARMv87a = 46

    ARMv88a = 47

    ARMv89a = 48

    CUDA = 49

    CUDACapability30 = 50

    CUDACapability32 = 51

    CUDACapability35 = 52

    CUDACapability50 = 53

    CUDACapability61 = 54

    CUDACapability70 = 55

    CUDACapability75 = 56

    CUDACapability80 = 57

    CUDACapability86 = 58

    CUDACapability89 = 59

    CUDACapability90 = 60

    CUDACapability100 = 61

    CUDACapability120 = 62

    OpenCL = 63

    CLDoubles = 64

    CLHalf = 65

    CLAtomics64 = 66

    Metal = 67

    D3D12Compute = 68

    WebGPU = 69

    EGL = 70

    SPIRV = 71

    Vulkan = 72

    VulkanInt8 = 73

    VulkanInt16 = 74

    VulkanInt64 = 75

    VulkanFloat16 = 76

    VulkanFloat64 = 77

    VulkanV10 = 78

    VulkanV12 = 79

    VulkanV13 = 80

    HexagonDma = 81

    HVX = 82

    HVX_128 = 82

    HVX_v62 = 83

    HVX_v65 = 84

    HVX_v66 = 85

    HVX_v68 = 86

    VSX = 87

    POWER_ARCH_2_07 = 88

    RVV = 89

    WasmMvpOnly = 90

    WasmSimd128 = 91

    WasmThreads = 92

    WasmBulkMemory = 93

    TraceLoads = 94

    TraceStores = 95

    TraceRealizations = 96

    TracePipeline = 97

    ProfileByTimer = 98

    CheckUnsafePromises = 99

    CPlusPlusMangling = 100

    EnableBacktraces = 101

    EmbedBitcode = 102

    EnableLLVMLoopOpt = 103

    LLVMLargeCodeModel = 104

    FuzzFloatStores = 105

    SoftFloatABI = 106

    MSAN = 107

    TSAN = 108

    ASAN = 109

    SanitizerCoverage = 110

    Semihosting = 111

    Simulator = 112

    FeatureEnd = 113

class DeviceAPI(enum.Enum):
    """A kind of device. Only CUDA can be compiled for."""

    Host = 1

    Default_GPU = 2

    CUDA = 3

    OpenCL = 4

    Metal = 5

    Hexagon = 6

    HexagonDma = 7

    D3D12Compute = 8

    Vulkan = 9

    WebGPU = 10

    None_ = 0

class TypeCode(enum.Enum):
    """A kind of Type."""

    Int = 0

    UInt = 1

    Float = 2

    BFloat = 4

    Handle = 3

class TailStrategy(enum.Enum):
    """What a split does where its factor does not divide the extent."""

    RoundUp = 0

    GuardWithIf = 1

    Predicate = 2

    PredicateLoads = 3

    PredicateStores = 4

    ShiftInwards = 5

    ShiftInwardsAndBlend = 6

    RoundUpAndBlend = 7

    Auto = 8

class LoopAlignStrategy(enum.Enum):
    """How compute_with lines up two loops."""

    AlignStart = 0

    AlignEnd = 1

    NoAlign = 2

    Auto = 3

class PrefetchBoundStrategy(enum.Enum):
    """What prefetch does outside its buffer."""

    Clamp = 0

    GuardWithIf = 1

    NonFaulting = 2

class Partition(enum.Enum):
    """Whether a loop's steady state gets a body of its own."""

    Auto = 0

    Never = 1

    Always = 2

class MemoryType(enum.Enum):
    """Where a Func is stored."""

    Auto = 0

    Heap = 1

    Stack = 2

    Register = 3

    GPUShared = 4

    GPUTexture = 5

    LockedCache = 6

    VTCM = 7

    AMXTile = 8

class NameMangling(enum.Enum):
    """How an extern function is named."""

    Default = 0

    C = 1

    CPlusPlus = 2

class StmtOutputFormat(enum.Enum):
    """The format of lowered statements."""

    Text = 0

    HTML = 1

class ArgumentKind(enum.Enum):
    """A kind of Argument."""

    InputScalar = 0

    InputBuffer = 1

    OutputBuffer = 2

class LinkageType(enum.Enum):
    """Which entry points other objects can call."""

    External = 0

    ExternalPlusMetadata = 1

    ExternalPlusArgv = 2

    Internal = 3

class OutputFileType(enum.Enum):
    """A kind of file that is compiled ahead of time."""

    assembly = 0

    bitcode = 1

    c_header = 2

    device_code = 3

    llvm_assembly = 4

    object = 5

    registration = 6

    schedule = 7

    static_library = 8

    stmt = 9

    stmt_html = 10

    c_source = 11

    compiler_log = 12

    conceptual_stmt = 13

    conceptual_stmt_html = 14

    cpp_stub = 15

    featurization = 16

    function_info_header = 17

    hlpipe = 18

    python_extension = 19

    pytorch_wrapper = 20

class Type:
    """The type of a value, such as UInt(8) or Float(32)."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, code: TypeCode, bits: int, lanes: int = 1) -> None: ...
    def code(self) -> TypeCode: ...
    def bits(self) -> int: ...
    def bytes(self) -> int: ...
    def lanes(self) -> int: ...
    def with_code(self, code: TypeCode) -> Type: ...
    def with_bits(self, bits: int) -> Type: ...
    def with_lanes(self, lanes: int) -> Type: ...
    def element_of(self) -> Type: ...
    def widen(self) -> Type: ...
    def narrow(self) -> Type: ...
    def is_bool(self) -> bool: ...
    def is_int(self) -> bool: ...
    def is_uint(self) -> bool: ...
    def is_float(self) -> bool: ...
    def is_bfloat(self) -> bool: ...
    def is_handle(self) -> bool: ...
    def is_scalar(self) -> bool: ...
    def is_vector(self) -> bool: ...
    def can_represent(self, other: Type) -> bool: ...
    def is_max(self, value: int) -> bool: ...
    def is_min(self, value: int) -> bool: ...
    def min(self) -> Expr: ...
    def max(self) -> Expr: ...
    def __eq__(self, arg: Type, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __reduce__(self) -> tuple: ...
    def __str__(self) -> str: ...
    def __repr__(self) -> str: ...

def Int(bits: int, lanes: int = 1) -> Type: ...
def UInt(bits: int, lanes: int = 1) -> Type: ...
def Float(bits: int, lanes: int = 1) -> Type: ...
def BFloat(bits: int, lanes: int = 1) -> Type: ...
def Bool(lanes: int = 1) -> Type: ...
def Handle(lanes: int = 1) -> Type: ...

class Target:
    """The machine to compile for, such as "host" or "host-cuda"."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, arg: Target | str, /) -> None: ...
    @overload
    def __init__(self, os: TargetOS, arch: TargetArch, bits: int, features: Sequence[TargetFeature] = ()) -> None: ...
    @overload
    def __init__(
        self,
        os: TargetOS,
        arch: TargetArch,
        bits: int,
        processor_tune: TargetProcessorTune,
        features: Sequence[TargetFeature] = (),
    ) -> None: ...
    @property
    def os(self) -> TargetOS: ...
    @os.setter
    def os(self, arg: TargetOS, /) -> None: ...
    @property
    def arch(self) -> TargetArch: ...
    @arch.setter
    def arch(self, arg: TargetArch, /) -> None: ...
    @property
    def bits(self) -> int: ...
    @bits.setter
    def bits(self, arg: int, /) -> None: ...
    @property
    def processor_tune(self) -> TargetProcessorTune: ...
    @processor_tune.setter
    def processor_tune(self, arg: TargetProcessorTune, /) -> None: ...
    def to_string(self) -> str: ...
    def has_feature(self, feature: TargetFeature) -> bool: ...
    def features_any_of(self, features: Sequence[TargetFeature]) -> bool: ...
    def features_all_of(self, features: Sequence[TargetFeature]) -> bool: ...
    def set_feature(self, f: TargetFeature, value: bool = True) -> None: ...
    def set_features(self, features: Sequence[TargetFeature], value: bool = True) -> None: ...
    def with_feature(self, feature: TargetFeature) -> Target: ...
    def without_feature(self, feature: TargetFeature) -> Target: ...
    def has_gpu_feature(self) -> bool: ...
    def has_large_buffers(self) -> bool: ...
    def maximum_buffer_size(self) -> int: ...
    def supported(self) -> bool: ...
    def supports_type(self, type: Type, device: DeviceAPI = DeviceAPI.None_) -> bool: ...
    def supports_device_api(self, device: DeviceAPI) -> bool: ...
    def natural_vector_size(self, type: Type) -> int:
        """How many values of the type fill a vector register."""

    @staticmethod
    def validate_target_string(name: str) -> bool: ...
    def __eq__(self, arg: Target, /) -> bool: ...
    def __reduce__(self) -> tuple: ...
    def __str__(self) -> str: ...
    def __repr__(self) -> str: ...

def get_host_target() -> Target:
    """This machine, without its GPU."""

def get_target_from_environment() -> Target:
    """HEDDLE_TARGET, else HL_TARGET, else the host."""

def get_jit_target_from_environment() -> Target:
    """HEDDLE_TARGET, else HL_JIT_TARGET, else HL_TARGET, else the host."""

def host_supports_target_device(arg: Target | str, /) -> bool:
    """
    Whether the target's device, if it has one, can be used on this machine.
    """

def target_feature_for_device_api(arg: DeviceAPI, /) -> TargetFeature: ...

class _Operand:
    """Whatever can stand in an expression."""

    def __add__(self, other: TupleLike, /) -> Expr: ...
    def __radd__(self, other: TupleLike, /) -> Expr: ...
    def __sub__(self, other: TupleLike, /) -> Expr: ...
    def __rsub__(self, other: TupleLike, /) -> Expr: ...
    def __mul__(self, other: TupleLike, /) -> Expr: ...
    def __rmul__(self, other: TupleLike, /) -> Expr: ...
    def __truediv__(self, other: TupleLike, /) -> Expr: ...
    def __rtruediv__(self, other: TupleLike, /) -> Expr: ...
    def __mod__(self, other: TupleLike, /) -> Expr: ...
    def __rmod__(self, other: TupleLike, /) -> Expr: ...
    def __lshift__(self, other: TupleLike, /) -> Expr: ...
    def __rlshift__(self, other: TupleLike, /) -> Expr: ...
    def __rshift__(self, other: TupleLike, /) -> Expr: ...
    def __rrshift__(self, other: TupleLike, /) -> Expr: ...
    def __and__(self, other: TupleLike, /) -> Expr: ...
    def __rand__(self, other: TupleLike, /) -> Expr: ...
    def __or__(self, other: TupleLike, /) -> Expr: ...
    def __ror__(self, other: TupleLike, /) -> Expr: ...
    def __xor__(self, other: TupleLike, /) -> Expr: ...
    def __rxor__(self, other: TupleLike, /) -> Expr: ...
    def __lt__(self, other: TupleLike, /) -> Expr: ...
    def __le__(self, other: TupleLike, /) -> Expr: ...
    def __gt__(self, other: TupleLike, /) -> Expr: ...
    def __ge__(self, other: TupleLike, /) -> Expr: ...
    def __eq__(self, other: TupleLike, /) -> Expr: ...
    def __ne__(self, other: TupleLike, /) -> Expr: ...
    def __floordiv__(self, other: TupleLike, /) -> Expr: ...
    def __rfloordiv__(self, other: TupleLike, /) -> Expr: ...
    def __pow__(self, other: TupleLike, /) -> Expr: ...
    def __rpow__(self, other: TupleLike, /) -> Expr: ...
    def __neg__(self) -> Expr: ...
    def __pos__(self) -> Expr: ...
    def __invert__(self) -> Expr: ...
    def logical_not(self) -> Expr: ...
    def __hash__(self) -> int: ...
    def __bool__(self) -> bool: ...

    __array_ufunc__: None = None

class Expr(_Operand):
    """An immutable, typed expression. A Python float is a float32."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, arg: ExprLike, /) -> None: ...
    def type(self) -> Type: ...
    def defined(self) -> bool: ...
    def same_as(self, arg: Expr, /) -> bool: ...
    def __repr__(self) -> str: ...

class _PendingUpdate(_Operand):
    pass

class Var(_Operand):
    """A dimension of a Func. Vars with equal names are the same Var."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, name: str) -> None: ...
    def name(self) -> str: ...
    def same_as(self, arg: Var, /) -> bool: ...
    def is_implicit(self) -> bool: ...
    def implicit_index(self) -> int: ...
    def is_placeholder(self) -> bool: ...
    @staticmethod
    def implicit(arg: int, /) -> Var: ...
    @staticmethod
    def outermost() -> Var: ...
    def __str__(self) -> str: ...
    def __repr__(self) -> str: ...

class RVar(_Operand):
    """One dimension of an RDom, or a name for a loop that is made from one."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, name: str) -> None: ...
    @overload
    def __init__(self, arg: RVar | RDom, /) -> None: ...
    def name(self) -> str: ...
    def min(self) -> Expr: ...
    def extent(self) -> Expr: ...
    def __repr__(self) -> str: ...

class RDom(_Operand):
    """A box of points that an update visits in order, x fastest."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, buffer: Buffer) -> None: ...
    @overload
    def __init__(self, image_param: OutputImageParam) -> None: ...
    @overload
    def __init__(self, region: Sequence[RangeLike], name: str = "") -> None:
        """From a (min, extent) for each dimension."""

    def defined(self) -> bool: ...
    def same_as(self, arg: RDom, /) -> bool: ...
    def dimensions(self) -> int: ...
    def __len__(self) -> int: ...
    def __getitem__(self, arg: int, /) -> RVar: ...
    def where(self, predicate: ExprLike) -> None:
        """Leaves out the points where the predicate is false."""

    @property
    def x(self) -> RVar: ...
    @property
    def y(self) -> RVar: ...
    @property
    def z(self) -> RVar: ...
    @property
    def w(self) -> RVar: ...
    def __repr__(self) -> str: ...

class VarOrRVar:
    """A loop, as a directive names it."""

    @overload
    def __init__(self, name: str, is_rvar: bool) -> None: ...
    @overload
    def __init__(self, arg: LoopLike, /) -> None: ...
    def name(self) -> str: ...
    @property
    def var(self) -> Var: ...
    @property
    def rvar(self) -> RVar: ...
    @property
    def is_rvar(self) -> bool: ...

class Range:
    """The coordinates from min to min + extent - 1."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, min: ExprLike, extent: ExprLike) -> None: ...
    @overload
    def __init__(self, arg: RangeLike, /) -> None: ...
    @property
    def min(self) -> Expr: ...
    @min.setter
    def min(self, arg: ExprLike, /) -> None: ...
    @property
    def extent(self) -> Expr: ...
    @extent.setter
    def extent(self, arg: ExprLike, /) -> None: ...

def abs(arg: ExprLike, /) -> Expr:
    """Of a signed integer, it has the unsigned type of the same width."""

def acos(arg: ExprLike, /) -> Expr:
    """The inverse cosine."""

def acosh(arg: ExprLike, /) -> Expr:
    """The inverse hyperbolic cosine."""

def asin(arg: ExprLike, /) -> Expr:
    """The inverse sine."""

def asinh(arg: ExprLike, /) -> Expr:
    """The inverse hyperbolic sine."""

def atan(arg: ExprLike, /) -> Expr:
    """The inverse tangent."""

def atanh(arg: ExprLike, /) -> Expr:
    """The inverse hyperbolic tangent."""

def ceil(arg: ExprLike, /) -> Expr:
    """Rounds up, as a float."""

def cos(arg: ExprLike, /) -> Expr:
    """The cosine."""

def cosh(arg: ExprLike, /) -> Expr:
    """The hyperbolic cosine."""

def count_leading_zeros(arg: ExprLike, /) -> Expr:
    """How many zero bits are above the highest one."""

def count_trailing_zeros(arg: ExprLike, /) -> Expr:
    """How many zero bits are below the lowest one."""

def erf(arg: ExprLike, /) -> Expr:
    """The error function."""

def exp(arg: ExprLike, /) -> Expr:
    """e to that power."""

def fast_cos(arg: ExprLike, /) -> Expr:
    """An approximate cosine."""

def fast_exp(arg: ExprLike, /) -> Expr:
    """An approximate exp, in float32."""

def fast_inverse(arg: ExprLike, /) -> Expr:
    """An approximate reciprocal, in float32."""

def fast_inverse_sqrt(arg: ExprLike, /) -> Expr:
    """An approximate reciprocal square root, in float32."""

def fast_log(arg: ExprLike, /) -> Expr:
    """An approximate log, in float32."""

def fast_sin(arg: ExprLike, /) -> Expr:
    """An approximate sine."""

def floor(arg: ExprLike, /) -> Expr:
    """Rounds down, as a float."""

def fract(arg: ExprLike, /) -> Expr:
    """The fractional part, with the argument's sign."""

def is_finite(arg: ExprLike, /) -> Expr:
    """Whether it is neither infinite nor NaN."""

def is_inf(arg: ExprLike, /) -> Expr:
    """Whether it is infinite."""

def is_nan(arg: ExprLike, /) -> Expr:
    """Whether it is NaN."""

def likely(arg: ExprLike, /) -> Expr:
    """
    Marks the operand of a min, max or select that a loop's steady state takes.
    """

def likely_if_innermost(arg: ExprLike, /) -> Expr:
    """The same as likely."""

def log(arg: ExprLike, /) -> Expr:
    """The natural logarithm."""

def popcount(arg: ExprLike, /) -> Expr:
    """How many bits are set."""

def round(arg: ExprLike, /) -> Expr:
    """Rounds to nearest, ties to even, as a float."""

def sin(arg: ExprLike, /) -> Expr:
    """The sine."""

def sinh(arg: ExprLike, /) -> Expr:
    """The hyperbolic sine."""

def sqrt(arg: ExprLike, /) -> Expr:
    """The square root."""

def strict_float(arg: ExprLike, /) -> Expr:
    """Forbids fused multiply-adds, and whatever fast_math allows, within it."""

def tan(arg: ExprLike, /) -> Expr:
    """The tangent."""

def tanh(arg: ExprLike, /) -> Expr:
    """The hyperbolic tangent."""

def trunc(arg: ExprLike, /) -> Expr:
    """Rounds towards zero, as a float."""

def logical_not(arg: ExprLike, /) -> Expr:
    """The negation of a condition."""

def absd(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The absolute difference, unsigned for integers."""

def atan2(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The angle of the point with that y and x."""

def div_round_to_zero(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """C's integer division."""

def fast_pow(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """An approximate pow, in float32."""

def halving_add(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """(a + b) / 2, without overflow."""

def halving_sub(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """(a - b) / 2, without overflow."""

def hypot(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The length of the vector."""

def mod_round_to_zero(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """C's integer remainder."""

def pow(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The first to the power of the second."""

def rounding_halving_add(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """(a + b + 1) / 2, without overflow."""

def saturating_add(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The sum, clamped to the type."""

def saturating_sub(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The difference, clamped to the type."""

def widen_right_add(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """A wide value plus a narrow one."""

def widen_right_mul(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """A wide value times a narrow one."""

def widen_right_sub(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """A wide value less a narrow one."""

def widening_add(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The sum, at twice the width."""

def widening_mul(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The product, at twice the width."""

def widening_sub(arg0: ExprLike, arg1: ExprLike, /) -> Expr:
    """The signed difference, at twice the width."""

def _min(arg0: ExprLike, arg1: ExprLike, /) -> Expr: ...
def _max(arg0: ExprLike, arg1: ExprLike, /) -> Expr: ...
def clamp(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr:
    """
    The first, limited to the range from the second to the third. It keeps its type.
    """

def fma(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr:
    """a * b + c, rounded once."""

def lerp(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr:
    """
    The first at a weight of 0, and the second at 1.0 or at an unsigned weight's largest value.
    """

def unsafe_promise_clamped(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr:
    """The first, which the caller says lies between the other two."""

def _select(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr: ...
def cast(arg0: Type, arg1: ExprLike, /) -> Expr:
    """Converts to the type."""

def saturating_cast(arg0: Type, arg1: ExprLike, /) -> Expr:
    """Converts to the type, clamping to its range."""

def reinterpret(arg0: Type, arg1: ExprLike, /) -> Expr:
    """The same bits, as another type."""

def scatter(arg: Sequence[ExprLike], /) -> Expr:
    """On the left of an update: it is made once for each value."""

def gather(arg: Sequence[ExprLike], /) -> Expr:
    """On the right of an update: it is made once for each value."""

def _print(arg: Sequence[ExprLike], /) -> Expr: ...
def _print_when(arg0: ExprLike, arg1: Sequence[ExprLike], /) -> Expr: ...
def _require(arg0: ExprLike, arg1: Sequence[ExprLike], /) -> Expr: ...
def _memoize_tag(arg0: ExprLike, arg1: Sequence[ExprLike], /) -> Expr: ...
def _mux(arg0: ExprLike, arg1: Sequence[ExprLike], /) -> Expr: ...
def random_float(seed: ExprLike | None = None) -> Expr:
    """A hash in [0, 1) of the seed and the point."""

def random_int(seed: ExprLike | None = None) -> Expr:
    """An int32 hash of the seed and the point."""

def random_uint(seed: ExprLike | None = None) -> Expr:
    """A uint32 hash of the seed and the point."""

def _repeat_edge(arg0: Func, arg1: Sequence[RangeLike], /) -> Func: ...
def _repeat_image(arg0: Func, arg1: Sequence[RangeLike], /) -> Func: ...
def _mirror_image(arg0: Func, arg1: Sequence[RangeLike], /) -> Func: ...
def _mirror_interior(arg0: Func, arg1: Sequence[RangeLike], /) -> Func: ...
def _constant_exterior(arg0: Func, arg1: TupleLike, arg2: Sequence[RangeLike], /) -> Func: ...
@overload
def widening_shift_left(arg0: ExprLike, arg1: int, /) -> Expr:
    """Shifts left, at twice the width."""

@overload
def widening_shift_left(arg0: ExprLike, arg1: ExprLike, /) -> Expr: ...
@overload
def widening_shift_right(arg0: ExprLike, arg1: int, /) -> Expr:
    """Shifts right, at twice the width."""

@overload
def widening_shift_right(arg0: ExprLike, arg1: ExprLike, /) -> Expr: ...
@overload
def rounding_shift_left(arg0: ExprLike, arg1: int, /) -> Expr:
    """Shifts left; a negative count shifts right and rounds."""

@overload
def rounding_shift_left(arg0: ExprLike, arg1: ExprLike, /) -> Expr: ...
@overload
def rounding_shift_right(arg0: ExprLike, arg1: int, /) -> Expr:
    """Shifts right, rounding to nearest."""

@overload
def rounding_shift_right(arg0: ExprLike, arg1: ExprLike, /) -> Expr: ...
@overload
def mul_shift_right(arg0: ExprLike, arg1: ExprLike, arg2: int, /) -> Expr:
    """The exact product, shifted, and clamped to the type."""

@overload
def mul_shift_right(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr: ...
@overload
def rounding_mul_shift_right(arg0: ExprLike, arg1: ExprLike, arg2: int, /) -> Expr:
    """As mul_shift_right, rounding to nearest."""

@overload
def rounding_mul_shift_right(arg0: ExprLike, arg1: ExprLike, arg2: ExprLike, /) -> Expr: ...
@overload
def sum(expr: ExprLike, name: str = "sum") -> Expr:
    """The sum over an RDom."""

@overload
def sum(rdom: RDom, expr: ExprLike, name: str = "sum") -> Expr: ...
@overload
def saturating_sum(expr: ExprLike, name: str = "saturating_sum") -> Expr:
    """The sum over an RDom, clamped to the type after each term."""

@overload
def saturating_sum(rdom: RDom, expr: ExprLike, name: str = "saturating_sum") -> Expr: ...
@overload
def product(expr: ExprLike, name: str = "product") -> Expr:
    """The product over an RDom."""

@overload
def product(rdom: RDom, expr: ExprLike, name: str = "product") -> Expr: ...
@overload
def minimum(expr: ExprLike, name: str = "minimum") -> Expr:
    """The least value over an RDom."""

@overload
def minimum(rdom: RDom, expr: ExprLike, name: str = "minimum") -> Expr: ...
@overload
def maximum(expr: ExprLike, name: str = "maximum") -> Expr:
    """The greatest value over an RDom."""

@overload
def maximum(rdom: RDom, expr: ExprLike, name: str = "maximum") -> Expr: ...
@overload
def argmin(expr: ExprLike, name: str = "argmin") -> tuple[Expr, ...]:
    """The coordinates of the first least value, and then the value."""

@overload
def argmin(rdom: RDom, expr: ExprLike, name: str = "argmin") -> tuple[Expr, ...]: ...
@overload
def argmax(expr: ExprLike, name: str = "argmax") -> tuple[Expr, ...]:
    """The coordinates of the first greatest value, and then the value."""

@overload
def argmax(rdom: RDom, expr: ExprLike, name: str = "argmax") -> tuple[Expr, ...]: ...
def extract_bits(arg0: Type, arg1: ExprLike, arg2: ExprLike, /) -> Expr:
    """The bits of a value from one bit up, as the type."""

def concat_bits(arg: Sequence[ExprLike], /) -> Expr:
    """Joins values into a wider one. The first has the lowest bits."""

def undef(arg: Type, /) -> Expr:
    """A store that depends on it is left out."""

def user_context_value() -> Expr:
    """The call's user context, for an extern function."""

def _double(arg: float, /) -> Expr: ...

class BufferDimension:
    """One dimension of a Buffer."""

    def min(self) -> int: ...
    def max(self) -> int: ...
    def extent(self) -> int: ...
    def stride(self) -> int: ...

class Buffer:
    """
    An array that pipelines read and write. As another library's array, its axes are reversed.
    """

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, arg: Buffer, /) -> None: ...
    @overload
    def __init__(self, type: Type, sizes: Sequence[int], name: str = "") -> None:
        """New, uninitialised memory."""

    @overload
    def __init__(self, type: Type, sizes: Sequence[int], storage_order: Sequence[int], name: str = "") -> None: ...
    @overload
    def __init__(self, buffer: ArrayLike, name: str = "", reverse_axes: bool = True) -> None:
        """
        Shares an array's memory, on the CPU or a GPU. Its last axis is dimension 0.
        """

    @staticmethod
    def make_bounds_query(type: Type, sizes: Sequence[int], name: str = "") -> Buffer:
        """
        A shape with no memory, which a call replaces by the region that it needs.
        """

    @staticmethod
    def make_scalar(type: Type, name: str = "") -> Buffer: ...
    @staticmethod
    def make_interleaved(type: Type, width: int, height: int, channels: int, name: str = "") -> Buffer: ...
    @staticmethod
    def make_with_shape_of(src: ArrayLike, name: str = "") -> Buffer: ...
    def name(self) -> str: ...
    def defined(self) -> bool: ...
    def type(self) -> Type: ...
    def dimensions(self) -> int: ...
    def width(self) -> int: ...
    def height(self) -> int: ...
    def channels(self) -> int: ...
    def left(self) -> int: ...
    def right(self) -> int: ...
    def top(self) -> int: ...
    def bottom(self) -> int: ...
    def number_of_elements(self) -> int: ...
    def size_in_bytes(self) -> int: ...
    def is_bounds_query(self) -> bool: ...
    def has_device_allocation(self) -> bool: ...
    def host_dirty(self) -> bool: ...
    def device_dirty(self) -> bool: ...
    def set_name(self, arg: str, /) -> None: ...
    def same_as(self, other: Buffer) -> bool: ...
    def dim(self, dimension: int) -> BufferDimension: ...
    def contains(self, coords: Sequence[int]) -> bool: ...
    def set_min(self, mins: Sequence[int]) -> None: ...
    def add_dimension(self) -> None: ...
    def reverse_axes(self) -> Buffer:
        """A view with the dimensions in the opposite order."""

    @overload
    def crop(self, dimension: int, min: int, extent: int) -> None: ...
    @overload
    def crop(self, rect: Sequence[tuple[int, int]]) -> None: ...
    @overload
    def cropped(self, dimension: int, min: int, extent: int) -> Buffer: ...
    @overload
    def cropped(self, rect: Sequence[tuple[int, int]]) -> Buffer: ...
    def embed(self, dimension: int, pos: int = 0) -> None: ...
    def embedded(self, dimension: int, pos: int = 0) -> Buffer: ...
    def slice(self, dimension: int, pos: int | None = None) -> None: ...
    def sliced(self, dimension: int, pos: int | None = None) -> Buffer: ...
    @overload
    def translate(self, dimension: int, dx: int) -> None: ...
    @overload
    def translate(self, delta: Sequence[int]) -> None: ...
    @overload
    def translated(self, dimension: int, dx: int) -> Buffer: ...
    @overload
    def translated(self, delta: Sequence[int]) -> Buffer: ...
    @overload
    def transpose(self, d1: int, d2: int) -> None: ...
    @overload
    def transpose(self, order: Sequence[int]) -> None: ...
    @overload
    def transposed(self, d1: int, d2: int) -> Buffer: ...
    @overload
    def transposed(self, order: Sequence[int]) -> Buffer: ...
    @overload
    def copy_to_device(self, target: Target | str | None = None) -> None: ...
    @overload
    def copy_to_device(self, device_api: DeviceAPI, target: Target | str | None = None) -> None: ...
    @overload
    def device_malloc(self, target: Target | str | None = None) -> None: ...
    @overload
    def device_malloc(self, device_api: DeviceAPI, target: Target | str | None = None) -> None: ...
    def device_free(self) -> None: ...
    def device_deallocate(self) -> None: ...
    def device_detach_native(self) -> None: ...
    def allocate(self) -> None: ...
    def deallocate(self) -> None: ...
    def copy_to_host(self) -> None: ...
    def device_sync(self) -> None: ...
    def set_host_dirty(self, dirty: bool = True) -> None:
        """
        Says that the host memory was written through an array since the Buffer's last use on a device.
        """

    def set_device_dirty(self, dirty: bool = True) -> None: ...
    def __getitem__(self, coordinates: ExprLike | Sequence[ExprLike], /) -> Any:
        """With integers, an element. With expressions, a read by a pipeline."""

    def __setitem__(self, arg0: ExprLike | Sequence[ExprLike], arg1: object, /) -> None: ...
    def fill(self, value: object) -> None: ...
    def all_equal(self, value: object) -> bool: ...
    def for_each_element(self, f: _Callable[[list[int]], object]) -> None: ...
    def copy(self) -> Buffer: ...
    def copy_from(self, arg: ArrayLike, /) -> None:
        """Copies the elements whose coordinates lie in both."""

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    @property
    def __cuda_array_interface__(self) -> dict[str, object]: ...

    __iter__: None = None

    def __buffer__(self, flags: int, /) -> memoryview: ...
    def _repr_png_(self) -> object: ...
    def __reduce__(self) -> object: ...
    def _viewed_as(self, arg: Type, /) -> Buffer: ...

class Param(_Operand):
    """A scalar input. It is 0 until it is set."""

    @overload
    def __init__(self, type: Type, name: str = "", value: object | None = None) -> None: ...
    @overload
    def __init__(self, type: Type, value: object) -> None: ...
    def name(self) -> str: ...
    def type(self) -> Type: ...
    def get(self) -> Any: ...
    def set(self, value: object) -> None: ...
    @overload
    def set_estimate(self, value: int) -> None: ...
    @overload
    def set_estimate(self, value: float) -> None: ...
    def set_range(self, arg0: ExprLike, arg1: ExprLike, /) -> None:
        """A value outside the range is refused when the pipeline runs."""

    def set_min_value(self, arg: ExprLike, /) -> None: ...
    def set_max_value(self, arg: ExprLike, /) -> None: ...
    def min_value(self) -> Expr: ...
    def max_value(self) -> Expr: ...
    def parameter(self) -> Parameter: ...
    def __repr__(self) -> str: ...

class Dimension:
    """One dimension of an input or output. The setters constrain every call."""

    def min(self) -> Expr: ...
    def max(self) -> Expr: ...
    def extent(self) -> Expr: ...
    def stride(self) -> Expr: ...
    def set_min(self, min: ExprLike) -> Dimension: ...
    def set_extent(self, extent: ExprLike) -> Dimension: ...
    def set_stride(self, stride: ExprLike | None) -> Dimension: ...
    def set_bounds(self, min: ExprLike, extent: ExprLike) -> Dimension: ...
    def set_estimate(self, min: ExprLike, extent: ExprLike) -> Dimension: ...
    def dim(self, dimension: int) -> Dimension: ...

class OutputImageParam:
    """The buffer that a Func is realized into, as the pipeline sees it."""

    def __init__(self) -> None: ...
    def left(self) -> Expr: ...
    def right(self) -> Expr: ...
    def top(self) -> Expr: ...
    def bottom(self) -> Expr: ...
    def width(self) -> Expr: ...
    def height(self) -> Expr: ...
    def channels(self) -> Expr: ...
    def name(self) -> str: ...
    def type(self) -> Type: ...
    def defined(self) -> bool: ...
    def dimensions(self) -> int: ...
    def dim(self, dimension: int) -> Dimension: ...
    def host_alignment(self) -> int: ...
    def set_host_alignment(self, arg: int, /) -> Self: ...
    def set_estimates(self, estimates: Sequence[RangeLike]) -> Self: ...
    def store_in(self, memory_type: MemoryType) -> Self: ...
    def parameter(self) -> Parameter: ...
    def __repr__(self) -> str: ...

class ImageParam(OutputImageParam):
    """An input buffer that is given when the pipeline runs."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, type: Type, dimensions: int, name: str = "") -> None: ...
    def set(self, arg: ArrayLike, /) -> None:
        """Binds a Buffer or an array, without a copy, for realize()."""

    def get(self) -> Buffer: ...
    def reset(self) -> None: ...
    def __getitem__(self, arg: ExprLike | Sequence[ExprLike], /) -> Expr: ...
    @overload
    def in_(self) -> Func: ...
    @overload
    def in_(self, arg: Func, /) -> Func: ...
    @overload
    def in_(self, arg: Sequence[Func], /) -> Func: ...
    def trace_loads(self) -> None: ...
    def __repr__(self) -> str: ...

    __iter__: None = None

class Parameter:
    """What a Param, an ImageParam and an output buffer have in common."""

    def name(self) -> str: ...
    def type(self) -> Type: ...
    def dimensions(self) -> int: ...
    def is_buffer(self) -> bool: ...
    def defined(self) -> bool: ...
    def same_as(self, other: Parameter) -> bool: ...
    def scalar(self) -> object: ...
    def set_scalar(self, value: object) -> None: ...
    def buffer(self) -> Buffer: ...
    def set_buffer(self, buffer: ArrayLike) -> None: ...
    def get_argument_estimates(self) -> ArgumentEstimates: ...
    def __repr__(self) -> str: ...

class ArgumentEstimates:
    """What is known of an argument before a call."""

    @property
    def scalar_def(self) -> Expr: ...
    @property
    def scalar_min(self) -> Expr: ...
    @property
    def scalar_max(self) -> Expr: ...
    @property
    def scalar_estimate(self) -> Expr: ...
    @property
    def buffer_estimates(self) -> list[Range]: ...

class Argument:
    """An entry of a compiled pipeline's argument list."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, arg: ArgumentLike, /) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> ArgumentKind: ...
    @property
    def dimensions(self) -> int: ...
    @property
    def type(self) -> Type: ...
    @property
    def argument_estimates(self) -> ArgumentEstimates: ...
    def __repr__(self) -> str: ...

class _Compilable:
    """What Func and Pipeline have in common."""

    @overload
    def realize(self, dst: ArrayLike, target: Target | str | None = None, *, stream: object | None = None) -> None:
        """Compiles if need be, and fills a Buffer or an array."""

    @overload
    def realize(
        self, sizes: Sequence[int] = (), target: Target | str | None = None, *, stream: object | None = None
    ) -> Any:
        """
        Gives a new Buffer of those sizes, or a tuple of them if there are several outputs.
        """

    @overload
    def realize(
        self, dst: Sequence[ArrayLike], target: Target | str | None = None, *, stream: object | None = None
    ) -> None: ...
    def compile_jit(self, target: Target | str | None = None) -> None: ...
    def compile_to_callable(self, arguments: Sequence[ArgumentLike], target: Target | str | None = None) -> Callable:
        """The arguments must list every Param and ImageParam that is used."""

    def _compile_for_pieces(
        self,
        arguments: Sequence[ArgumentLike],
        target: Target | str | None,
        shapes: Sequence[tuple[OutputImageParam, Sequence[tuple[int, bool]]]],
    ) -> Callable: ...
    @overload
    def infer_input_bounds(self, dst: ArrayLike, target: Target | str | None = None) -> None:
        """
        Gives each ImageParam that has no buffer one of the region that such outputs need.
        """

    @overload
    def infer_input_bounds(self, dst: Sequence[int], target: Target | str | None = None) -> None: ...
    @overload
    def infer_input_bounds(self, dst: Sequence[ArrayLike], target: Target | str | None = None) -> None: ...
    def infer_arguments(self) -> list[Argument]:
        """The Params, ImageParams and Buffers that are used."""

    def print_loop_nest(self) -> None: ...
    def __reduce__(self) -> None: ...
    @overload
    def compile_to_file(
        self,
        filename_prefix: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes PREFIX.o and PREFIX.h."""

    @overload
    def compile_to_file(
        self, filename_prefix: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    @overload
    def compile_to_static_library(
        self,
        filename_prefix: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes PREFIX.a and PREFIX.h."""

    @overload
    def compile_to_static_library(
        self, filename_prefix: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    @overload
    def compile_to_header(
        self,
        filename: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes the C header."""

    @overload
    def compile_to_header(
        self, filename: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    @overload
    def compile_to_object(
        self,
        filename: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes an object file."""

    @overload
    def compile_to_object(
        self, filename: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    @overload
    def compile_to_bitcode(
        self,
        filename: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes LLVM bitcode."""

    @overload
    def compile_to_bitcode(
        self, filename: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    @overload
    def compile_to_assembly(
        self,
        filename: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes assembly, and any PTX."""

    @overload
    def compile_to_assembly(
        self, filename: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    @overload
    def compile_to_llvm_assembly(
        self,
        filename: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
    ) -> None:
        """Writes LLVM IR."""

    @overload
    def compile_to_llvm_assembly(
        self, filename: str | os.PathLike, arguments: Sequence[ArgumentLike], target: Target
    ) -> None: ...
    def compile_to(
        self,
        outputs: Mapping[OutputFileType, str | os.PathLike],
        arguments: Sequence[ArgumentLike],
        fn_name: str,
        target: Target | str | None = None,
    ) -> None:
        """Writes a file of each kind."""

    def compile_to_lowered_stmt(
        self,
        filename: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        fmt: StmtOutputFormat = StmtOutputFormat.Text,
        target: Target | str | None = None,
    ) -> None: ...
    def compile_to_module(
        self,
        arguments: Sequence[ArgumentLike],
        fn_name: str = "",
        target: Target | str | None = None,
        linkage: LinkageType = LinkageType.ExternalPlusMetadata,
    ) -> Module: ...
    def compile_to_multitarget_static_library(
        self, filename_prefix: str | os.PathLike, arguments: Sequence[ArgumentLike], targets: Sequence[Target | str]
    ) -> None:
        """One function that runs the first target that the processor has."""

    def compile_to_multitarget_object_files(
        self,
        filename_prefix: str | os.PathLike,
        arguments: Sequence[ArgumentLike],
        targets: Sequence[Target | str],
        suffixes: Sequence[str],
    ) -> None: ...

def check_schedule(
    pipeline: Pipeline | Func,
    sizes: Sequence[int],
    target: Target | str | None = None,
    *,
    absolute: float = 0.0,
    relative: float | None = None,
) -> None:
    """
    Raises a HeddleError that names the first Func and point at which a run differs from the definitions.
    """

class Pipeline(_Compilable):
    """Outputs that are computed by one call."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, arg: Func, /) -> None: ...
    @overload
    def __init__(self, arg: Sequence[Func], /) -> None: ...
    def defined(self) -> bool: ...
    def outputs(self) -> list[Func]: ...
    def get_func(self, index: int) -> Func: ...
    def add_requirement(self, condition: ExprLike, /, *message: ExprLike) -> None:
        """Each call fails, with the message, unless the condition holds."""

    def trace_pipeline(self) -> None: ...
    def invalidate_cache(self) -> None: ...
    def apply_autoscheduler(
        self, target: Target | str, autoscheduler_params: AutoschedulerParams | None = None
    ) -> AutoSchedulerResults:
        """
        Schedules all that the program has not, for the sizes that are estimated.
        """

class Callable:
    """
    A compiled pipeline. It is immutable, any thread may call it, and it pickles.
    """

    def __call__(self, *args: object, **kwargs: object) -> None:
        """
        Takes the inputs and then the outputs, by position or by name: Buffers, arrays and numbers.
        A GPU pipeline runs on `stream=`, or else on the current stream of its arrays' library.
        """

    def name(self) -> str: ...
    def target(self) -> Target: ...
    def arguments(self) -> list[Argument]:
        """The inputs, and then the outputs."""

    def _parts(self) -> tuple[object, ...]: ...
    @staticmethod
    def _from_parts(*parts: object) -> Callable: ...
    def __reduce__(self) -> object: ...
    def __repr__(self) -> str: ...

class LoopLevel:
    """A place in a pipeline's loop nest."""

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, func: Func, var: LoopLike, stage_index: int = -1) -> None: ...
    def set(self, arg: LoopLevel, /) -> None: ...
    def is_inlined(self) -> bool: ...
    def is_root(self) -> bool: ...
    @staticmethod
    def inlined() -> LoopLevel: ...
    @staticmethod
    def root() -> LoopLevel: ...
    def __repr__(self) -> str: ...

class Stage:
    """One definition of a Func, to be scheduled."""

    def name(self) -> str: ...
    def unscheduled(self) -> None: ...
    @overload
    def rfactor(self, r: RVar | RDom, v: Var) -> Func:
        """
        Turns an associative update into two, and gives the Func of the partial results.
        """

    @overload
    def rfactor(self, preserved: Sequence[tuple[RVar | RDom, Var]]) -> Func: ...
    def scan(self) -> Self:
        """
        Lets the RVar of a first-order recurrence be bound to vectors, threads and blocks.
        """

    def tensor_core(self, columns: LoopLike, rows: LoopLike, depth: LoopLike, stages: int = 3) -> Self:
        """Runs these loops as one matrix product on a GPU's matrix units."""

    def split(
        self, old: LoopLike, outer: LoopLike, inner: LoopLike, factor: ExprLike, tail: TailStrategy = TailStrategy.Auto
    ) -> Self:
        """The old loop becomes outer * factor + inner."""

    def fuse(self, inner: LoopLike, outer: LoopLike, fused: LoopLike) -> Self:
        """Makes two loops one."""

    def rename(self, old_name: LoopLike, new_name: LoopLike) -> Self: ...
    def reorder(self, *vars: LoopLike | Sequence[LoopLike]) -> Self:
        """Innermost first."""

    @overload
    def tile(
        self,
        x: LoopLike,
        y: LoopLike,
        xo: LoopLike,
        yo: LoopLike,
        xi: LoopLike,
        yi: LoopLike,
        xfactor: ExprLike,
        yfactor: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self:
        """Splits each loop, and puts the inner loops inside the outer ones."""

    @overload
    def tile(
        self,
        x: LoopLike,
        y: LoopLike,
        xi: LoopLike,
        yi: LoopLike,
        xfactor: ExprLike,
        yfactor: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self: ...
    @overload
    def tile(
        self,
        previous: Sequence[LoopLike],
        outers: Sequence[LoopLike],
        inners: Sequence[LoopLike],
        factors: Sequence[ExprLike],
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self: ...
    @overload
    def tile(
        self,
        previous: Sequence[LoopLike],
        inners: Sequence[LoopLike],
        factors: Sequence[ExprLike],
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self: ...
    def serial(self, var: LoopLike) -> Self: ...
    @overload
    def parallel(self, var: LoopLike) -> Self:
        """Runs the loop on the thread pool."""

    @overload
    def parallel(self, var: LoopLike, task_size: ExprLike, tail: TailStrategy = TailStrategy.Auto) -> Self: ...
    @overload
    def vectorize(self, var: LoopLike) -> Self:
        """Runs the loop, of a constant extent, as one vector."""

    @overload
    def vectorize(self, var: LoopLike, factor: ExprLike, tail: TailStrategy = TailStrategy.Auto) -> Self: ...
    @overload
    def unroll(self, var: LoopLike) -> Self:
        """Writes out each iteration of a loop of constant extent."""

    @overload
    def unroll(self, var: LoopLike, factor: ExprLike, tail: TailStrategy = TailStrategy.Auto) -> Self: ...
    @overload
    def gpu_blocks(self, block_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self:
        """Runs the loops as a kernel's blocks."""

    @overload
    def gpu_blocks(
        self, block_x: LoopLike, block_y: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    @overload
    def gpu_blocks(
        self, block_x: LoopLike, block_y: LoopLike, block_z: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    @overload
    def gpu_threads(self, thread_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self:
        """Runs the loops as a block's threads."""

    @overload
    def gpu_threads(
        self, thread_x: LoopLike, thread_y: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    @overload
    def gpu_threads(
        self, thread_x: LoopLike, thread_y: LoopLike, thread_z: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    def gpu_lanes(self, thread_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self:
        """Runs the loop as the lanes of a warp."""

    def gpu_single_thread(self, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self: ...
    @overload
    def gpu(self, block_x: LoopLike, thread_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self: ...
    @overload
    def gpu(
        self,
        block_x: LoopLike,
        block_y: LoopLike,
        thread_x: LoopLike,
        thread_y: LoopLike,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu(
        self,
        block_x: LoopLike,
        block_y: LoopLike,
        block_z: LoopLike,
        thread_x: LoopLike,
        thread_y: LoopLike,
        thread_z: LoopLike,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        bx: LoopLike,
        tx: LoopLike,
        x_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self:
        """tile, with the outer loops as blocks and the inner ones as threads."""

    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        tx: LoopLike,
        x_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        bx: LoopLike,
        by: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        z: LoopLike,
        bx: LoopLike,
        by: LoopLike,
        bz: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        tz: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        z_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        z: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        tz: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        z_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    def partition(self, var: LoopLike, partition_policy: Partition) -> Self: ...
    def never_partition(self, vars: Sequence[LoopLike]) -> Self: ...
    def always_partition(self, vars: Sequence[LoopLike]) -> Self: ...
    def never_partition_all(self) -> Self: ...
    def always_partition_all(self) -> Self: ...
    @overload
    def compute_with(
        self, stage: Stage | Func, var: LoopLike, align: LoopAlignStrategy = LoopAlignStrategy.Auto
    ) -> Self:
        """Runs this stage's loops, down to that one, as one with the other's."""

    @overload
    def compute_with(
        self, stage: Stage | Func, var: LoopLike, align: Sequence[tuple[LoopLike, LoopAlignStrategy]]
    ) -> Self: ...
    @overload
    def compute_with(self, loop_level: LoopLevel, align: LoopAlignStrategy = LoopAlignStrategy.Auto) -> Self: ...
    @overload
    def compute_with(self, loop_level: LoopLevel, align: Sequence[tuple[LoopLike, LoopAlignStrategy]]) -> Self: ...
    @overload
    def prefetch(
        self,
        func: Func,
        at: LoopLike,
        from_: LoopLike,
        offset: ExprLike = 1,
        strategy: PrefetchBoundStrategy = PrefetchBoundStrategy.GuardWithIf,
    ) -> Self:
        """Asks the cache for what a later iteration will read."""

    @overload
    def prefetch(
        self,
        image: ImageParam,
        at: LoopLike,
        from_: LoopLike,
        offset: ExprLike = 1,
        strategy: PrefetchBoundStrategy = PrefetchBoundStrategy.GuardWithIf,
    ) -> Self: ...
    @overload
    def stream_loads(self, sources: Sequence[Func]) -> Self: ...
    @overload
    def stream_loads(self) -> Self: ...
    def stream_stores(self) -> Self: ...
    def hexagon(self, x: LoopLike = ...) -> Self:
        """Refused: there is no such back end."""

    def atomic(self, override_associativity_test: bool = False) -> Self:
        """
        Makes each store of an update atomic, so that its RVars may run in parallel.
        """

    def allow_race_conditions(self) -> Self: ...
    def specialize(self, condition: ExprLike) -> Stage:
        """
        A copy of the schedule, which is used instead when the condition holds.
        """

    def specialize_fail(self, message: str) -> None: ...

class FuncRef(_Operand):
    """f[x, y]. If f has a Tuple, this is a sequence of its elements."""

    def size(self) -> int: ...
    def type(self) -> Type: ...
    def types(self) -> list[Type]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, arg: int, /) -> FuncTupleElementRef: ...
    def __setitem__(self, arg0: int, arg1: ExprLike, /) -> None: ...
    def __repr__(self) -> str: ...

class FuncTupleElementRef(_Operand):
    """f[x, y][i]."""

    def index(self) -> int: ...
    def type(self) -> Type: ...

class EvictionKey:
    """Names the cached values of a memoized Func."""

    def __init__(self, arg: ExprLike, /) -> None: ...

class Func(_Compilable):
    """
    A function over an infinite integer grid: a pure definition, then any number of updates.
    """

    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, name: str) -> None: ...
    @overload
    def __init__(self, required_type: Type, required_dimensions: int, name: str) -> None: ...
    @overload
    def __init__(self, required_types: Sequence[Type], required_dimensions: int, name: str) -> None: ...
    @overload
    def __init__(self, arg: Func | ImageParam, /) -> None: ...
    @overload
    def __init__(self, arg: Buffer, /) -> None: ...
    @overload
    def __init__(self, arg: ExprLike, /) -> None: ...
    def __getitem__(self, arg: ExprLike | Sequence[ExprLike], /) -> FuncRef: ...
    def __setitem__(self, at: ExprLike | Sequence[ExprLike], value: TupleLike, /) -> None:
        """The first assignment defines the Func, and each later one updates it."""

    def name(self) -> str: ...
    def defined(self) -> bool: ...
    def same_as(self, arg: Func, /) -> bool: ...
    def args(self) -> list[Var]: ...
    def dimensions(self) -> int: ...
    def outputs(self) -> int: ...
    def type(self) -> Type: ...
    def types(self) -> list[Type]: ...
    def value(self) -> Expr: ...
    def values(self) -> tuple[Expr, ...]: ...
    def has_update_definition(self) -> bool: ...
    def num_update_definitions(self) -> int: ...
    def update(self, idx: int = 0) -> Stage:
        """An update, to be scheduled."""

    def update_args(self, idx: int = 0) -> list[Expr]: ...
    def update_value(self, idx: int = 0) -> Expr: ...
    def update_values(self, idx: int = 0) -> tuple[Expr, ...]: ...
    def rvars(self, idx: int = 0) -> list[RVar]: ...
    def output_buffer(self) -> OutputImageParam: ...
    def output_buffers(self) -> list[OutputImageParam]: ...
    def is_extern(self) -> bool: ...
    def extern_function_name(self) -> str: ...
    def __repr__(self) -> str: ...

    __iter__: None = None

    @overload
    def define_extern(
        self,
        function_name: str,
        params: Sequence[Func | ImageParam | Buffer | ExprLike],
        types: Sequence[Type],
        arguments: Sequence[Var],
        mangling: NameMangling = NameMangling.Default,
        device_api: DeviceAPI = DeviceAPI.Host,
    ) -> None: ...
    @overload
    def define_extern(
        self,
        function_name: str,
        params: Sequence[Func | ImageParam | Buffer | ExprLike],
        types: Sequence[Type],
        dimensionality: int,
        mangling: NameMangling = NameMangling.Default,
        device_api: DeviceAPI = DeviceAPI.Host,
    ) -> None: ...
    @overload
    def define_extern(
        self,
        function_name: str,
        params: Sequence[Func | ImageParam | Buffer | ExprLike],
        type: Type,
        arguments: Sequence[Var],
        mangling: NameMangling = NameMangling.Default,
        device_api: DeviceAPI = DeviceAPI.Host,
    ) -> None: ...
    @overload
    def define_extern(
        self,
        function_name: str,
        params: Sequence[Func | ImageParam | Buffer | ExprLike],
        type: Type,
        dimensionality: int,
        mangling: NameMangling = NameMangling.Default,
        device_api: DeviceAPI = DeviceAPI.Host,
    ) -> None: ...
    def compute_root(self) -> Self:
        """Computes all that is needed of it before its consumers."""

    def compute_inline(self) -> Self:
        """Computes each value where it is used."""

    def store_root(self) -> Self: ...
    def hoist_storage_root(self) -> Self: ...
    def async_(self) -> Self:
        """Computes it on a thread of its own, ahead of its consumers."""

    @overload
    def compute_at(self, f: Func, var: LoopLike) -> Self:
        """Computes what each iteration of a consumer's loop needs."""

    @overload
    def compute_at(self, loop_level: LoopLevel) -> Self: ...
    @overload
    def store_at(self, f: Func, var: LoopLike) -> Self:
        """Allocates in that loop, and reuses values within it."""

    @overload
    def store_at(self, loop_level: LoopLevel) -> Self: ...
    @overload
    def hoist_storage(self, f: Func, var: LoopLike) -> Self:
        """Allocates in that loop, and reuses no values."""

    @overload
    def hoist_storage(self, loop_level: LoopLevel) -> Self: ...
    def store_in(self, memory_type: MemoryType) -> Self: ...
    def ring_buffer(self, extent: ExprLike) -> Self: ...
    def memoize(self, eviction_key: EvictionKey = ...) -> Self:
        """Keeps its values across calls."""

    def bound(self, var: Var, min: ExprLike, extent: ExprLike) -> Self:
        """Fixes the region computed."""

    def bound_extent(self, var: Var, extent: ExprLike) -> Self: ...
    def bound_storage(self, dim: Var, extent: ExprLike) -> Self: ...
    def align_bounds(self, var: Var, modulus: ExprLike, remainder: ExprLike = 0) -> Self: ...
    def align_extent(self, var: Var, modulus: ExprLike) -> Self: ...
    def align_storage(self, dim: Var, alignment: ExprLike) -> Self: ...
    def fold_storage(self, dim: Var, extent: ExprLike, fold_forward: bool = True) -> Self: ...
    def set_estimate(self, var: Var, min: ExprLike, extent: ExprLike) -> Self: ...
    def set_estimates(self, estimates: Sequence[RangeLike]) -> Self: ...
    def reorder_storage(self, *dims: Var | Sequence[Var]) -> Self:
        """Innermost first."""

    @overload
    def in_(self) -> Func:
        """A copy, to be scheduled apart, which the consumers read instead."""

    @overload
    def in_(self, f: Func) -> Func: ...
    @overload
    def in_(self, fs: Sequence[Func]) -> Func: ...
    @overload
    def clone_in(self, f: Func) -> Func: ...
    @overload
    def clone_in(self, fs: Sequence[Func]) -> Func: ...
    def copy_to_device(self, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Func: ...
    def copy_to_host(self) -> Func: ...
    def trace_loads(self) -> Self: ...
    def trace_stores(self) -> Self: ...
    def trace_realizations(self) -> Self: ...
    def add_trace_tag(self, trace_tag: str) -> Self: ...
    def debug_to_file(self, filename: str) -> None: ...
    def split(
        self, old: LoopLike, outer: LoopLike, inner: LoopLike, factor: ExprLike, tail: TailStrategy = TailStrategy.Auto
    ) -> Self:
        """The old loop becomes outer * factor + inner."""

    def fuse(self, inner: LoopLike, outer: LoopLike, fused: LoopLike) -> Self:
        """Makes two loops one."""

    def rename(self, old_name: LoopLike, new_name: LoopLike) -> Self: ...
    def reorder(self, *vars: LoopLike | Sequence[LoopLike]) -> Self:
        """Innermost first."""

    @overload
    def tile(
        self,
        x: LoopLike,
        y: LoopLike,
        xo: LoopLike,
        yo: LoopLike,
        xi: LoopLike,
        yi: LoopLike,
        xfactor: ExprLike,
        yfactor: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self:
        """Splits each loop, and puts the inner loops inside the outer ones."""

    @overload
    def tile(
        self,
        x: LoopLike,
        y: LoopLike,
        xi: LoopLike,
        yi: LoopLike,
        xfactor: ExprLike,
        yfactor: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self: ...
    @overload
    def tile(
        self,
        previous: Sequence[LoopLike],
        outers: Sequence[LoopLike],
        inners: Sequence[LoopLike],
        factors: Sequence[ExprLike],
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self: ...
    @overload
    def tile(
        self,
        previous: Sequence[LoopLike],
        inners: Sequence[LoopLike],
        factors: Sequence[ExprLike],
        tail: TailStrategy = TailStrategy.Auto,
    ) -> Self: ...
    def serial(self, var: LoopLike) -> Self: ...
    @overload
    def parallel(self, var: LoopLike) -> Self:
        """Runs the loop on the thread pool."""

    @overload
    def parallel(self, var: LoopLike, task_size: ExprLike, tail: TailStrategy = TailStrategy.Auto) -> Self: ...
    @overload
    def vectorize(self, var: LoopLike) -> Self:
        """Runs the loop, of a constant extent, as one vector."""

    @overload
    def vectorize(self, var: LoopLike, factor: ExprLike, tail: TailStrategy = TailStrategy.Auto) -> Self: ...
    @overload
    def unroll(self, var: LoopLike) -> Self:
        """Writes out each iteration of a loop of constant extent."""

    @overload
    def unroll(self, var: LoopLike, factor: ExprLike, tail: TailStrategy = TailStrategy.Auto) -> Self: ...
    @overload
    def gpu_blocks(self, block_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self:
        """Runs the loops as a kernel's blocks."""

    @overload
    def gpu_blocks(
        self, block_x: LoopLike, block_y: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    @overload
    def gpu_blocks(
        self, block_x: LoopLike, block_y: LoopLike, block_z: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    @overload
    def gpu_threads(self, thread_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self:
        """Runs the loops as a block's threads."""

    @overload
    def gpu_threads(
        self, thread_x: LoopLike, thread_y: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    @overload
    def gpu_threads(
        self, thread_x: LoopLike, thread_y: LoopLike, thread_z: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU
    ) -> Self: ...
    def gpu_lanes(self, thread_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self:
        """Runs the loop as the lanes of a warp."""

    def gpu_single_thread(self, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self: ...
    @overload
    def gpu(self, block_x: LoopLike, thread_x: LoopLike, device_api: DeviceAPI = DeviceAPI.Default_GPU) -> Self: ...
    @overload
    def gpu(
        self,
        block_x: LoopLike,
        block_y: LoopLike,
        thread_x: LoopLike,
        thread_y: LoopLike,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu(
        self,
        block_x: LoopLike,
        block_y: LoopLike,
        block_z: LoopLike,
        thread_x: LoopLike,
        thread_y: LoopLike,
        thread_z: LoopLike,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        bx: LoopLike,
        tx: LoopLike,
        x_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self:
        """tile, with the outer loops as blocks and the inner ones as threads."""

    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        tx: LoopLike,
        x_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        bx: LoopLike,
        by: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        z: LoopLike,
        bx: LoopLike,
        by: LoopLike,
        bz: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        tz: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        z_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    @overload
    def gpu_tile(
        self,
        x: LoopLike,
        y: LoopLike,
        z: LoopLike,
        tx: LoopLike,
        ty: LoopLike,
        tz: LoopLike,
        x_size: ExprLike,
        y_size: ExprLike,
        z_size: ExprLike,
        tail: TailStrategy = TailStrategy.Auto,
        device_api: DeviceAPI = DeviceAPI.Default_GPU,
    ) -> Self: ...
    def partition(self, var: LoopLike, partition_policy: Partition) -> Self: ...
    def never_partition(self, vars: Sequence[LoopLike]) -> Self: ...
    def always_partition(self, vars: Sequence[LoopLike]) -> Self: ...
    def never_partition_all(self) -> Self: ...
    def always_partition_all(self) -> Self: ...
    @overload
    def compute_with(
        self, stage: Stage | Func, var: LoopLike, align: LoopAlignStrategy = LoopAlignStrategy.Auto
    ) -> Self:
        """Runs this stage's loops, down to that one, as one with the other's."""

    @overload
    def compute_with(
        self, stage: Stage | Func, var: LoopLike, align: Sequence[tuple[LoopLike, LoopAlignStrategy]]
    ) -> Self: ...
    @overload
    def compute_with(self, loop_level: LoopLevel, align: LoopAlignStrategy = LoopAlignStrategy.Auto) -> Self: ...
    @overload
    def compute_with(self, loop_level: LoopLevel, align: Sequence[tuple[LoopLike, LoopAlignStrategy]]) -> Self: ...
    @overload
    def prefetch(
        self,
        func: Func,
        at: LoopLike,
        from_: LoopLike,
        offset: ExprLike = 1,
        strategy: PrefetchBoundStrategy = PrefetchBoundStrategy.GuardWithIf,
    ) -> Self:
        """Asks the cache for what a later iteration will read."""

    @overload
    def prefetch(
        self,
        image: ImageParam,
        at: LoopLike,
        from_: LoopLike,
        offset: ExprLike = 1,
        strategy: PrefetchBoundStrategy = PrefetchBoundStrategy.GuardWithIf,
    ) -> Self: ...
    @overload
    def stream_loads(self, sources: Sequence[Func]) -> Self: ...
    @overload
    def stream_loads(self) -> Self: ...
    def stream_stores(self) -> Self: ...
    def hexagon(self, x: LoopLike = ...) -> Self:
        """Refused: there is no such back end."""

    def atomic(self, override_associativity_test: bool = False) -> Self:
        """
        Makes each store of an update atomic, so that its RVars may run in parallel.
        """

    def allow_race_conditions(self) -> Self: ...
    def specialize(self, condition: ExprLike) -> Stage:
        """
        A copy of the schedule, which is used instead when the condition holds.
        """

    def specialize_fail(self, message: str) -> None: ...

class Module:
    """Pipelines that are ready to be written out for one target."""

    def __init__(self, name: str, target: Target) -> None: ...
    def name(self) -> str: ...
    def target(self) -> Target: ...
    def compile(self, outputs: Mapping[OutputFileType, str | os.PathLike]) -> None:
        """Writes a file of each kind. If any cannot be made, none is changed."""

def link_modules(name: str, modules: Sequence[Module]) -> Module:
    """One Module with the functions of all."""

@overload
def compile_standalone_runtime(filename: str | os.PathLike, target: Target | str) -> None:
    """The runtime alone, for code that was compiled with no_runtime."""

@overload
def compile_standalone_runtime(
    outputs: Mapping[OutputFileType, str | os.PathLike], target: Target | str
) -> dict[OutputFileType, str]: ...
def _run_generators(words: list[str], names: list[str], build: _Callable[..., Module], /) -> int: ...

class AutoschedulerParams:
    """An autoscheduler's name and settings."""

    def __init__(self, name: str = "", extra: Mapping[str, str] = {}) -> None: ...
    @property
    def name(self) -> str: ...
    @name.setter
    def name(self, arg: str, /) -> None: ...
    @property
    def extra(self) -> dict[str, str]: ...
    @extra.setter
    def extra(self, arg: Mapping[str, str], /) -> None: ...
    def __repr__(self) -> str: ...

class AutoSchedulerResults:
    """The directives that were added, as source."""

    @property
    def target(self) -> Target: ...
    @property
    def autoscheduler_params(self) -> AutoschedulerParams: ...
    @property
    def schedule_source(self) -> str: ...
    @property
    def python_schedule_source(self) -> str: ...

class TuningProgress:
    """What the tuner reports after each candidate."""

    @property
    def candidate(self) -> int: ...
    @property
    def seconds(self) -> float: ...
    @property
    def microseconds(self) -> float: ...
    @property
    def best_microseconds(self) -> float: ...
    @property
    def failure(self) -> str: ...

def tune_schedule(
    pipeline: Pipeline | Func,
    target: Target | str | None = None,
    *,
    seconds: float = 60.0,
    results_file: str | os.PathLike | None = None,
    progress: _Callable[[TuningProgress], bool | None] | None = None,
) -> AutoSchedulerResults:
    """
    Applies the fastest schedule found by timing candidates. `progress` may return False to stop.
    """

def load_plugin(lib_name: str) -> None:
    """
    Loads a shared library. The names of Halide's autoschedulers need none, and load nothing.
    """

class ProfileRow:
    """One line of a profile. Its seconds are those of all calls together."""

    @property
    def pipeline(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str:
        """One of pipeline, func, kernel, copy, global and shared."""

    @property
    def in_kernel(self) -> bool: ...
    @property
    def count(self) -> int: ...
    @property
    def seconds(self) -> float: ...
    @property
    def threads(self) -> float: ...
    @property
    def recomputation(self) -> float: ...
    @property
    def bytes(self) -> int: ...
    @property
    def transactions(self) -> int: ...
    @property
    def least_transactions(self) -> int: ...

def profile_rows() -> list[ProfileRow]:
    """
    What pipelines that were compiled with the feature `profile` have measured.
    """

def write_profile_trace(path: str | os.PathLike) -> None:
    """Writes a trace that Perfetto opens."""

def reset_profile() -> None:
    """Forgets all that has been measured."""
