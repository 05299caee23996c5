#include "driver/object_files.h"

#include "support/diagnostics.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Object/ELF.h>

namespace heddle::driver {

namespace {

namespace elf = llvm::ELF;
using Elf = llvm::object::ELF64LE;
using ElfFile = llvm::object::ELF64LEFile;

void check(llvm::Error error) {
    if (error) internal_error("an object file is damaged: " + llvm::toString(std::move(error)));
}

template <typename T>
T checked(llvm::Expected<T> result) {
    check(result.takeError());
    return std::move(*result);
}

template <typename T>
std::string bytes_of(llvm::ArrayRef<T> records) {
    return {reinterpret_cast<const char *>(records.data()), records.size() * sizeof(T)};
}

/// Calls `visit(symbol, name)` on every symbol, the null one included.
template <typename Visit>
void for_each_symbol(const ElfFile &file, const Visit &visit) {
    for (const Elf::Shdr &table : checked(file.sections())) {
        if (table.sh_type != elf::SHT_SYMTAB) continue;
        const llvm::StringRef names = checked(file.getStringTableForSymtab(table));
        for (const Elf::Sym &symbol : checked(file.symbols(&table))) visit(symbol, checked(symbol.getName(names)));
    }
}

/// Sections are never joined, so only the numbers of sections, symbols and names change.
class Merger {
public:
    void add(const ElfFile &file) {
        header_ = file.getHeader();
        const auto headers = checked(file.sections());
        std::vector<uint32_t> places; // 0 for a section that is dropped.
        for (Elf::Shdr header : headers) {
            const bool is_kept = (header.sh_flags & elf::SHF_ALLOC) != 0 && header.sh_type != elf::SHT_NOTE;
            places.push_back(is_kept ? sections_.size() : 0);
            if (!is_kept) continue;
            const bool is_empty = header.sh_type == elf::SHT_NOBITS;
            add_section(checked(file.getSectionName(header)), header,
                        is_empty ? "" : bytes_of(checked(file.getSectionContents(header))));
        }
        std::vector<SymbolPlace> symbols;
        for_each_symbol(file, [&](const Elf::Sym &symbol, llvm::StringRef name) {
            symbols.push_back(add_symbol(symbol, name, places));
        });
        for (const Elf::Shdr &header : headers) {
            if (header.sh_type != elf::SHT_RELA || places[header.sh_info] == 0) continue;
            Relocations &list =
                relocations_.emplace_back(checked(file.getSectionName(header)).str(), places[header.sh_info]);
            for (const Elf::Rela &entry : checked(file.relas(header)))
                list.entries.emplace_back(entry, symbols[entry.getSymbol(false)]);
        }
    }

    void weaken() {
        for (Elf::Sym &symbol : globals_) {
            if (symbol.isDefined()) symbol.setBinding(elf::STB_WEAK);
        }
    }

    std::string finish() {
        add_section(".note.GNU-stack", table_header(elf::SHT_PROGBITS, 0, 0, 0), ""); // The stack is not executable.
        const size_t symbol_table = sections_.size() + relocations_.size(), name_table = symbol_table + 1;
        invariant(name_table < elf::SHN_LORESERVE, "an object file has too many sections");
        for (const Relocations &list : relocations_) {
            std::vector<Elf::Rela> entries;
            for (const auto &[entry, symbol] : list.entries) {
                entries.emplace_back(entry).setSymbol(symbol.index + (symbol.is_global ? locals_.size() : 0), false);
            }
            add_section(list.name, table_header(elf::SHT_RELA, sizeof(Elf::Rela), symbol_table, list.section),
                        bytes_of<Elf::Rela>(entries));
        }
        add_section(".symtab", table_header(elf::SHT_SYMTAB, sizeof(Elf::Sym), name_table, locals_.size()),
                    bytes_of<Elf::Sym>(locals_) + bytes_of<Elf::Sym>(globals_));
        add_section(".strtab", table_header(elf::SHT_STRTAB, 0, 0, 0), "");
        sections_.back().sh_size = names_.size();
        contents_ += names_;

        contents_.resize(llvm::alignTo(contents_.size(), 8));
        header_.e_shoff = contents_.size();
        header_.e_shnum = sections_.size();
        header_.e_shstrndx = name_table;
        contents_.replace(0, sizeof header_, bytes_of<Elf::Ehdr>(header_));
        return contents_ + bytes_of<Elf::Shdr>(sections_);
    }

private:
    struct SymbolPlace {
        bool is_global;
        size_t index;
    };
    struct Relocations {
        std::string name;
        uint32_t section;
        std::vector<std::pair<Elf::Rela, SymbolPlace>> entries;
    };

    static Elf::Shdr table_header(uint32_t type, size_t entry_size, size_t link, size_t info) {
        Elf::Shdr header{};
        header.sh_type = type;
        header.sh_entsize = entry_size;
        header.sh_link = link;
        header.sh_info = info;
        header.sh_addralign = entry_size == 0 ? 1 : 8;
        return header;
    }

    uint32_t add_name(llvm::StringRef name) {
        if (name.empty()) return 0;
        const size_t start = names_.size();
        names_ += name.str() + '\0';
        return start;
    }

    void add_section(llvm::StringRef name, Elf::Shdr header, const std::string &contents) {
        contents_.resize(llvm::alignTo(contents_.size(), std::max<uint64_t>(header.sh_addralign, 1)));
        header.sh_name = add_name(name);
        // Both tie a section to others by their old numbers, only so that a linker may drop them together.
        if ((header.sh_flags & elf::SHF_LINK_ORDER) != 0) header.sh_link = 0;
        header.sh_flags = header.sh_flags & ~uint64_t{elf::SHF_GROUP | elf::SHF_LINK_ORDER};
        header.sh_offset = contents_.size();
        if (header.sh_type != elf::SHT_NOBITS) header.sh_size = contents.size();
        contents_ += contents;
        sections_.push_back(header);
    }

    SymbolPlace add_symbol(Elf::Sym symbol, llvm::StringRef name, const std::vector<uint32_t> &places) {
        if (symbol.st_shndx < places.size()) symbol.st_shndx = places[symbol.st_shndx];
        if (symbol.getBinding() == elf::STB_LOCAL) {
            if (symbol.isUndefined() || symbol.getType() == elf::STT_FILE) return {false, 0};
            symbol.st_name = add_name(name);
            locals_.push_back(symbol);
            return {false, locals_.size() - 1};
        }
        const auto [known, is_new] = global_places_.try_emplace(name, globals_.size());
        symbol.st_name = is_new ? add_name(name) : uint32_t{globals_[known->second].st_name};
        if (is_new) globals_.push_back(symbol);
        Elf::Sym &kept = globals_[known->second];
        const bool is_stronger = symbol.getBinding() != elf::STB_WEAK && kept.getBinding() == elf::STB_WEAK;
        if (symbol.isDefined() == kept.isDefined() ? is_stronger : symbol.isDefined()) kept = symbol;
        return {true, known->second};
    }

    Elf::Ehdr header_{};
    std::string contents_ = std::string(sizeof(Elf::Ehdr), '\0'), names_{'\0'};
    std::vector<Elf::Shdr> sections_ = std::vector<Elf::Shdr>(1);
    std::vector<Elf::Sym> locals_ = std::vector<Elf::Sym>(1), globals_;
    llvm::StringMap<size_t> global_places_;
    std::vector<Relocations> relocations_;
};

} // namespace

std::string merge_objects(const std::vector<ObjectFile> &objects, bool weak) {
    Merger merger;
    for (const ObjectFile &object : objects) merger.add(checked(ElfFile::create(object.bytes)));
    if (weak) merger.weaken();
    return merger.finish();
}

std::string make_archive(const std::vector<ObjectFile> &objects) {
    std::vector<llvm::NewArchiveMember> members;
    for (const ObjectFile &object : objects) members.emplace_back(llvm::MemoryBufferRef(object.bytes, object.name));
    return checked(llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                              llvm::object::Archive::K_GNU,
                                              /*Deterministic=*/true, /*Thin=*/false))
        ->getBuffer()
        .str();
}

std::vector<std::string> global_symbols(const std::string &object) {
    std::vector<std::string> names;
    for_each_symbol(checked(ElfFile::create(object)), [&](const Elf::Sym &symbol, llvm::StringRef name) {
        if (symbol.getBinding() != elf::STB_LOCAL) names.push_back(name.str());
    });
    return names;
}

} // namespace heddle::driver
