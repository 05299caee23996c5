// All that the unoptimised device module may contain. The emulator relies on this list being complete.
//
// Functions. Each definition is a kernel (calling convention ptx_kernel, result void), and the runtime launches it by
// its name. Kernels call only the declarations below. A kernel whose block size is constant has "nvvm.reqntid".
// Parameters are i8, i16, i32, i64, float, double, or a pointer into global memory; a launch passes an array of
// pointers to their values. Past `max_kernel_parameters`, the pipeline is refused.
//
// Memory. Pointers never change address space, are never stored, and come from a chain of byte-wise getelementptr
// (whose steps may leave the allocation), with no phi or select, on one of:
//   - a parameter, in address space 1;
//   - `shared_memory_name`, an external [0 x i8] in address space 3, aligned to 16 and sized by the launch;
//   - an alloca of constant size in the entry block, in address space 0. llvm.lifetime.start marks each point where
//     its contents become unwritten, and llvm.lifetime.end where it dies.
// Accesses are load, store, atomicrmw (add, and, or, xor, min, max, umin, umax, fadd) and cmpxchg, the last two
// monotonic and on 32 or 64 bits. A compare-and-swap loop starts with a monotonic atomic load; one on an 8- or 16-bit
// element works on the aligned 32-bit word around it, which may reach past the end of the allocation or hold unwritten
// bytes. A load or store may be of a vector of up to 16 bytes, which must be aligned as the instruction says. Masks
// are branches: there are no masked, gather, scatter or memory-copying intrinsics.
// Every access and alloca has `buffer_metadata`.
//
// Values. Integers of up to 64 bits, half, bfloat, float, double, and fixed vectors of them of any length, under the
// ordinary instructions. A half or bfloat is only moved, bit-cast, extended to float, truncated from float, added,
// subtracted and multiplied. `freeze` is Op::Freeze, or steers the steps of an atomic update.
//
// Calls.
//   - llvm.nvvm.read.ptx.sreg.{tid,ctaid,nctaid}.{x,y,z}
//   - llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
//   - llvm.nvvm.shfl.sync.idx.i32(i32 -1, value, lane, ((32 - group) << 8) | 31), with 0 <= lane < group
//   - llvm.nvvm.rcp.approx.ftz.f and llvm.nvvm.rsqrt.approx.f
//   - target-independent intrinsics on scalars and vectors (smin, fabs, sqrt, fma, ctlz, fptosi.sat and the like)
//   - libdevice, on scalars: "__nv_" and then libm's name, such as __nv_expf and __nv_atan2
//
// Shared memory's lifetimes are marked by a call of `shared_lifetime_name`, `void(ptr addrspace(3) start, i32 bytes)`
// with `buffer_metadata`, which each thread makes where it enters the allocation. compile_to_ptx() removes these.
//
// Inline assembly stands only in blocks that are reached when `hardware_test_name`, `i1()`, gives true; the other arm,
// if there is one, does the same work. choose_hardware() settles the test. A store with `staged_metadata` may become
// an asynchronous copy. A mailbox is read by monotonic atomic loads, in a loop. A byval parameter is a tensor map,
// which only such assembly uses.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::codegen {

/// The kind of a metadata node whose one operand is the ir::Buffer's name, as a string.
inline constexpr const char *buffer_metadata = "heddle.buffer";
inline constexpr const char *shared_memory_name = "heddle_shared";
inline constexpr const char *shared_lifetime_name = "heddle_shared_begin";
inline constexpr const char *hardware_test_name = "heddle_is_hardware";
inline constexpr const char *staged_metadata = "heddle.staged";
/// The module has named metadata of this name if it runs only on capability 9.0.
inline constexpr const char *warpgroups_metadata = "heddle.warpgroups";

inline constexpr unsigned global_address_space = 1;
inline constexpr unsigned shared_address_space = 3;

/// At 8 bytes each, what every driver accepts.
inline constexpr unsigned max_kernel_parameters = 512;

/// Leaves only the arms for a real device, or only those for the emulator.
void choose_hardware(llvm::Module &device, bool is_real);

} // namespace heddle::codegen
