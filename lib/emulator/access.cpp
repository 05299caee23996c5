// The hooks that check a kernel's use of memory.
#include "emulator/state.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace heddle::emulator {

namespace {

static_assert(std::endian::native == std::endian::little, "values and memory share the GPU's byte order");

constexpr const char *compiler_remedy =
    "Unless a buffer's device memory is smaller than its shape says, this is a fault in Heddle: please report it.";

/// The bytes that one access reaches.
struct Target {
    Storage *storage;
    RaceDetector *races;
    int64_t offset;     ///< Of the access, in `storage`.
    int64_t begin, end; ///< Of the buffer, likewise.
    SharedOwner owner{};

    bool holds(int64_t first, unsigned bytes) const { return first >= begin && first <= end - int64_t{bytes}; }
};

const std::string &name_of(const Thread &thread, size_t buffer) {
    return thread.launch->program.buffer_names[buffer];
}

const char *to_string(Space space) {
    return space == Space::Global ? "global" : space == Space::Shared ? "shared" : "local";
}

const char *to_verb(Action action) {
    return action == Action::Load ? "loads" : action == Action::Store ? "stores" : "atomically updates";
}

/// The first that is not clean, of several side by side.
Poison first_poison(uint64_t poisons) {
    return poisons == 0 ? clean : static_cast<Poison>(poisons >> (std::countr_zero(poisons) & ~7));
}

[[noreturn]] void report_poison(const Thread &thread, uint64_t poisons, const std::string &use) {
    const Poison poison = first_poison(poisons);
    const bool named = poison < unnamed_poison && poison <= thread.launch->program.buffer_names.size();
    throw Fault{make_report(thread,
                            fmt::format("a value read from unwritten memory{} {}",
                                        named ? " of " + name_of(thread, poison - 1) : "", use),
                            "Unless an input's device memory was never filled, this is a fault in Heddle: please "
                            "report it."),
                true};
}

[[noreturn]] void report_address(const Thread &thread, const Site &site, Action action, const Target &target,
                                 bool misaligned) {
    const std::string what = fmt::format("{} {} {} ({} memory)", misaligned ? "misaligned" : "out-of-bounds",
                                         action == Action::Load ? "load from" : "store to",
                                         name_of(thread, site.buffer), to_string(site.space));
    const int64_t offset = target.offset - target.begin;
    const std::string detail =
        misaligned
            ? fmt::format("the address of byte {} is not a multiple of {}", offset, site.alignment)
            : fmt::format("{} bytes at byte {} of an allocation of {}", site.bytes, offset, target.end - target.begin);
    throw Fault{make_report(thread, what + ": " + detail, compiler_remedy)};
}

[[noreturn]] void report_race(const Thread &thread, const Site &site, int64_t offset, Access now, Access earlier) {
    const LaunchState &launch = *thread.launch;
    const bool same_block = earlier.epoch >= launch.block_epoch;
    const std::string as_other = earlier.buffer == site.buffer ? "" : " as " + name_of(thread, earlier.buffer);
    throw Fault{make_report(
        thread,
        fmt::format("data race on {} ({} memory): this thread {} byte {}, which {} {}{}{}",
                    name_of(thread, site.buffer), to_string(site.space), to_verb(static_cast<Action>(now.action)),
                    offset, same_block ? describe_thread(launch.threads[earlier.thread]) : "another block",
                    to_verb(static_cast<Action>(earlier.action)), as_other,
                    same_block ? " with no barrier between" : ""),
        "If the schedule says allow_race_conditions(), use atomic() instead. Otherwise this is a fault in Heddle: "
        "please report it.")};
}

Target find_shared(Thread &thread, const Site &site, int64_t offset) {
    LaunchState &launch = *thread.launch;
    Target target{&launch.shared, &launch.shared_races, offset, 0, 0};
    // The elements of a Tuple may share a name, so several ranges can match. Keep the one that the access touches.
    for (const SharedRange &range : thread.shared_ranges) {
        if (range.buffer != site.buffer) continue;
        target.begin = range.begin;
        target.end = range.end;
        target.owner = {launch.block_epoch, range.generation, range.buffer};
        if (offset < range.end && offset > range.begin - site.bytes) break;
    }
    return target;
}

Target find_target(Thread &thread, const Site &site, uint64_t address) {
    if (site.space == Space::Global) {
        const GlobalRegion &region = thread.launch->globals[site.base];
        Storage &storage = *region.storage;
        return {&storage, region.races.get(), static_cast<int64_t>(address - storage.address), 0,
                static_cast<int64_t>(storage.size())};
    }
    if (site.space == Space::Shared) return find_shared(thread, site, static_cast<int64_t>(address - window_base));
    const Local &local = thread.launch->kernel.locals[site.base];
    return {&thread.locals, nullptr, static_cast<int64_t>(address - window_base + local.offset),
            static_cast<int64_t>(local.offset), static_cast<int64_t>(local.offset + local.bytes)};
}

inline Target check_address(Thread &thread, const Site &site, Action action, uint64_t address, uint32_t poison) {
    if (poison != clean) report_poison(thread, poison, "is used in an address in " + name_of(thread, site.buffer));
    const Target target = find_target(thread, site, address);
    const bool inside = site.mode == Mode::AtomicWord
                            ? target.offset < target.end && target.offset > target.begin - site.bytes
                            : target.holds(target.offset, site.bytes);
    if (!inside) report_address(thread, site, action, target, false);
    if ((address & (site.alignment - 1U)) != 0) report_address(thread, site, action, target, true);
    return target;
}

inline void check_race(Thread &thread, const Site &site, const Target &target, int64_t offset, unsigned bytes,
                       Action action, bool changes_memory) {
    if (!target.races) return;
    const LaunchState &launch = *thread.launch;
    const Access now{launch.epoch, thread.index, site.buffer, static_cast<uint64_t>(action)};
    if (const Access earlier = target.races->record(offset, bytes, now, changes_memory, launch.block_epoch)) {
        report_race(thread, site, offset - target.begin, now, earlier);
    }
}

/// Whatever another buffer, block or lifetime left in these bytes of shared memory becomes unwritten.
inline void claim(Thread &thread, const Site &site, const Target &target, int64_t offset, unsigned bytes) {
    if (site.space != Space::Shared) return;
    LaunchState &launch = *thread.launch;
    const unsigned granule = launch.kernel.shared.granule;
    const int shift = std::countr_zero(granule);
    for (int64_t at = offset; at < offset + bytes; at += granule) {
        SharedOwner &owner = launch.shared_owners[at >> shift];
        if (owner == target.owner) continue;
        owner = target.owner;
        launch.shared.forget(at, granule);
    }
}

// With a constant size, each copy is one move.
template <typename Word>
uint64_t read_as(const uint8_t *from) {
    Word word = 0;
    std::memcpy(&word, from, sizeof word);
    return word;
}

template <typename Word>
void write_as(uint8_t *to, uint64_t value) {
    const auto word = static_cast<Word>(value);
    std::memcpy(to, &word, sizeof word);
}

inline uint64_t read_bytes(const uint8_t *from, unsigned bytes) {
    switch (bytes) {
    case 1: return *from;
    case 2: return read_as<uint16_t>(from);
    case 4: return read_as<uint32_t>(from);
    default: return read_as<uint64_t>(from);
    }
}

inline void write_bytes(uint8_t *to, uint64_t value, unsigned bytes) {
    switch (bytes) {
    case 1: return write_as<uint8_t>(to, value);
    case 2: return write_as<uint16_t>(to, value);
    case 4: return write_as<uint32_t>(to, value);
    default: return write_as<uint64_t>(to, value);
    }
}

inline Tracked read(const Site &site, const Target &target, int64_t offset, unsigned bytes) {
    const uint64_t bits = read_bytes(&target.storage->bytes[offset], bytes);
    const uint64_t poisons = read_bytes(&target.storage->poison[offset], bytes);
    if (poisons == 0) return {bits, clean};
    const Poison poison = first_poison(poisons);
    return {bits, every_quarter * (poison == unwritten ? std::min<uint64_t>(site.buffer + 1, unnamed_poison) : poison)};
}

inline void write(Thread &thread, const Site &site, const Target &target, int64_t offset, unsigned bytes,
                  Tracked value) {
    if (value.poison != clean && site.is_output) {
        report_poison(thread, value.poison, "reaches the output " + name_of(thread, site.buffer));
    }
    claim(thread, site, target, offset, bytes);
    const Tracked old = read(site, target, offset, bytes);
    const bool same = value.poison != clean ? old.poison != clean : old.poison == clean && old.bits == value.bits;
    const bool is_plain = site.mode == Mode::Plain;
    check_race(thread, site, target, offset, bytes, is_plain ? Action::Store : Action::Atomic, !same || !is_plain);
    write_bytes(&target.storage->bytes[offset], value.bits, bytes);
    write_bytes(&target.storage->poison[offset], first_poison(value.poison) * uint64_t{0x0101010101010101}, bytes);
}

// Which bytes of an atomic word are the element is not known. So the word is poison only if all of it is, and a
// store to it touches only the bytes that it changes.

Tracked read_word(Thread &thread, const Site &site, const Target &target) {
    Tracked word{0, clean};
    bool any_clean = false;
    for (unsigned i = 0; i < site.bytes; i++) {
        if (!target.holds(target.offset + i, 1)) continue;
        claim(thread, site, target, target.offset + i, 1);
        const Tracked byte = read(site, target, target.offset + i, 1);
        word = {word.bits | byte.bits << (8 * i), byte.poison};
        any_clean |= byte.poison == clean;
    }
    return {word.bits, any_clean ? clean : word.poison};
}

void write_word(Thread &thread, const Site &site, const Target &target, Tracked value) {
    if (value.poison != clean && site.is_output) {
        report_poison(thread, value.poison, "reaches the output " + name_of(thread, site.buffer));
    }
    const uint64_t changed = read_word(thread, site, target).bits ^ value.bits;
    for (unsigned i = 0; i < site.bytes; i++) {
        if ((changed >> (8 * i) & 0xff) == 0) continue;
        if (!target.holds(target.offset + i, 1)) report_address(thread, site, Action::Atomic, target, false);
        write(thread, site, target, target.offset + i, 1, {value.bits >> (8 * i) & 0xff, value.poison});
    }
}

} // namespace

Tracked hooks::load(Registers *registers, uint32_t site_index, uint64_t address, uint32_t address_poison) {
    return checked(registers, [&](Thread &thread) {
        const Site &site = thread.launch->program.sites[site_index];
        const Action action = site.mode == Mode::Plain ? Action::Load : Action::Atomic;
        const Target target = check_address(thread, site, action, address, address_poison);
        if (std::optional<Traffic> &traffic = thread.launch->traffic; traffic && action == Action::Load)
            traffic->record(site_index, thread.index, address);
        if (site.mode == Mode::AtomicWord) return read_word(thread, site, target);
        // An atomic's race is found at its store.
        if (action == Action::Load) check_race(thread, site, target, target.offset, site.bytes, action, false);
        claim(thread, site, target, target.offset, site.bytes);
        return read(site, target, target.offset, site.bytes);
    });
}

void hooks::store(Registers *registers, uint32_t site_index, uint64_t address, uint32_t address_poison, uint64_t bits,
                  uint32_t poison) {
    checked(registers, [&](Thread &thread) {
        const Site &site = thread.launch->program.sites[site_index];
        const Target target = check_address(thread, site, Action::Store, address, address_poison);
        if (std::optional<Traffic> &traffic = thread.launch->traffic)
            traffic->record(site_index, thread.index, address);
        if (site.mode == Mode::AtomicWord) return write_word(thread, site, target, {bits, poison});
        write(thread, site, target, target.offset, site.bytes, {bits, poison});
    });
}

void hooks::branch(Registers *registers, uint32_t poison) {
    if (poison != clean) checked(registers, [&](Thread &thread) { report_poison(thread, poison, "decides a branch"); });
}

void hooks::begin_local(Registers *registers, uint32_t local_index) {
    auto &thread = static_cast<Thread &>(*registers);
    const Local &local = thread.launch->kernel.locals[local_index];
    thread.locals.forget(local.offset, local.bytes);
}

void hooks::begin_shared(Registers *registers, uint32_t buffer, uint64_t address, uint32_t bytes) {
    checked(registers, [&](Thread &thread) {
        // Bytes past the launch's shared memory belong to no buffer.
        const auto limit = static_cast<int64_t>(thread.launch->shared.size());
        const auto start = static_cast<int64_t>(address - window_base);
        SharedRange added{static_cast<uint16_t>(buffer), 1, std::clamp<int64_t>(start, 0, limit),
                          std::clamp<int64_t>(start + bytes, 0, limit)};
        for (const SharedRange &range : thread.shared_ranges) {
            if (range.buffer == buffer) added.generation = std::max(added.generation, range.generation + 1);
        }
        std::erase_if(thread.shared_ranges, [&](const SharedRange &range) {
            return range.buffer == buffer &&
                   (range.begin == added.begin || (range.begin < added.end && added.begin < range.end));
        });
        thread.shared_ranges.push_back(added);
    });
}

} // namespace heddle::emulator
