#include "driver/build_identity.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MathExtras.h>

#include <link.h>

namespace heddle::driver {

namespace {

int read_if_own(dl_phdr_info *binary, size_t /*size*/, void *identity) {
    const llvm::ArrayRef segments(binary->dlpi_phdr, binary->dlpi_phnum);
    const uintptr_t own = reinterpret_cast<uintptr_t>(&read_if_own) - binary->dlpi_addr;
    if (llvm::none_of(segments, [&](const auto &segment) {
            return segment.p_type == PT_LOAD && own - segment.p_vaddr < segment.p_memsz;
        }))
        return 0;
    for (const auto &segment : segments) {
        if (segment.p_type != PT_NOTE) continue;
        const char *start = reinterpret_cast<const char *>(binary->dlpi_addr + segment.p_vaddr);
        const uint64_t alignment = std::max<uint64_t>(segment.p_align, 4);
        for (uint64_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
            const auto &note = *reinterpret_cast<const ElfW(Nhdr) *>(start + offset);
            const uint64_t value = llvm::alignTo(offset + sizeof note + note.n_namesz, alignment);
            if (note.n_type == NT_GNU_BUILD_ID)
                static_cast<std::string *>(identity)->assign(start + value, note.n_descsz);
            offset = llvm::alignTo(value + note.n_descsz, alignment);
        }
    }
    return 1;
}

} // namespace

const std::string &build_identity() {
    static const std::string &identity = *[] {
        auto *found = new std::string; // Never destroyed, as a static object may compile at exit.
        dl_iterate_phdr(read_if_own, found);
        return found;
    }();
    return identity;
}

} // namespace heddle::driver
