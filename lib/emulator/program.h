// What the instrumented kernels and the emulator agree on: the tables that describe them, and the calls they make.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace heddle::emulator {

/// Travels with every value and byte. `clean`, or says from which buffer's unwritten memory the value was computed.
using Poison = uint8_t;
inline constexpr Poison clean = 0;
inline constexpr Poison unnamed_poison = 254; ///< From a buffer whose index is too large to hold.
inline constexpr Poison unwritten = 255;      ///< Only in memory: a load gives it the name of the buffer it reads.

// In a kernel, a value's poison is 32 bits: a Poison for each quarter of the value. They are all the same except in
// a word that packs narrow elements for a shuffle.
inline constexpr uint32_t every_quarter = 0x01010101;

enum class Space : uint8_t { Global, Shared, Local };

enum class Mode : uint8_t {
    Plain,
    Atomic,
    /// Part of a compare-and-swap loop, whose word may also hold neighbouring elements, or bytes of no element.
    AtomicWord,
};

/// One scalar load or store in the code. A vector access is a site per element.
struct Site {
    Space space = Space::Global;
    Mode mode = Mode::Plain;
    uint8_t bytes = 1;
    bool is_output = false;
    uint16_t alignment = 1;
    uint16_t whole_bytes = 0; ///< Of the vector, at its first element; 0 at the others.
    uint16_t buffer = 0;      ///< An index into Program::buffer_names.
    uint32_t base = 0;        ///< Global: an index into Kernel::parameters. Local: into Kernel::locals.
};

/// How a kernel accesses the memory behind one pointer.
struct Usage {
    bool accessed = false;
    bool written = false;
    uint8_t granule = 8; ///< The narrowest access, in bytes.
};

struct Local {
    uint64_t offset, bytes; ///< Within the thread's local memory.
};

/// Where the kernel's pointers into shared memory, and into each local, start. Never dereferenced.
inline constexpr uint64_t window_base = uint64_t{1} << 40;

/// The first argument of every kernel and hook. Kernels read the special registers in place.
struct Registers {
    std::array<uint32_t, 3> thread_index, block_index, grid_size;
};

using KernelEntry = void (*)(Registers *, void **arguments);

struct Kernel {
    std::string name;            ///< As the host launches it.
    std::string symbol;          ///< In the instrumented module.
    KernelEntry entry = nullptr; ///< Set by whoever links the module.
    std::vector<Usage> parameters;
    Usage shared;
    std::vector<Local> locals;
    uint64_t local_bytes = 0;
    uint64_t stack_bytes = 0; ///< Enough for the entry's own frame.
};

struct Program {
    std::vector<std::string> buffer_names;
    std::vector<Site> sites;
    std::vector<Kernel> kernels;
};

/// A value of up to 64 bits, returned in two registers.
struct Tracked {
    uint64_t bits, poison;
};

/// What instrumented code calls. On a fault, a hook does not return.
namespace hooks {

Tracked load(Registers *, uint32_t site, uint64_t address, uint32_t address_poison);
void store(Registers *, uint32_t site, uint64_t address, uint32_t address_poison, uint64_t bits, uint32_t poison);
void branch(Registers *, uint32_t poison);
void begin_local(Registers *, uint32_t local);
void begin_shared(Registers *, uint32_t buffer, uint64_t address, uint32_t bytes);
/// `place` tells the barriers and shuffles of a program apart.
void barrier(Registers *, uint32_t place);
Tracked shuffle(Registers *, uint32_t place, uint32_t bits, uint32_t poison, uint32_t lane, uint32_t group);

} // namespace hooks

} // namespace heddle::emulator
