#include "driver/linked_object.h"

#include "emulator/symbols.h"
#include "runtime/pipeline_support.h"
#include "support/diagnostics.h"

#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include <dlfcn.h>

namespace heddle::driver {

namespace orc = llvm::orc;

namespace {

void *find_external(const std::string &name) {
    if (void *address = heddle_rt_find_symbol(name.c_str())) return address;
    if (void *address = emulator::find_symbol(name)) return address;
    // Searches libm and libc, so a program's own `exp` is never taken. Where libm has another name, the handle is
    // null, which searches the process.
    static void *const math_library = dlopen("libm.so.6", RTLD_LAZY);
    return dlsym(math_library, name.c_str());
}

class ExternalSymbols : public orc::DefinitionGenerator {
public:
    llvm::Error tryToGenerate(orc::LookupState & /*state*/, orc::LookupKind /*kind*/, orc::JITDylib &library,
                              orc::JITDylibLookupFlags /*flags*/, const orc::SymbolLookupSet &wanted) override {
        orc::SymbolMap found;
        for (const auto &[name, flags] : wanted) {
            if (void *address = find_external((*name).str())) {
                found[name] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
            }
        }
        return found.empty() ? llvm::Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
    }
};

[[noreturn]] void fail(llvm::Error error, const std::string &detail = "") {
    internal_error("linking compiled code failed: " + detail + llvm::toString(std::move(error)));
}

std::unique_ptr<orc::ExecutorProcessControl> this_process() {
    auto process = orc::SelfExecutorProcessControl::Create(nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
    if (!process) fail(process.takeError());
    return std::move(*process);
}

} // namespace

struct LinkedObject::Session {
    std::string errors; ///< ORC would print them.
    orc::ExecutionSession session{this_process()};
    orc::ObjectLinkingLayer linker{session};
    orc::JITDylib &library = session.createBareJITDylib("pipeline");

    Session() {
        session.setErrorReporter([this](llvm::Error error) { errors += llvm::toString(std::move(error)) + "; "; });
        library.addGenerator(std::make_unique<ExternalSymbols>());
    }
    ~Session() { llvm::consumeError(session.endSession()); }
};

LinkedObject::LinkedObject(llvm::StringRef object, const Symbols &symbols) : session_(std::make_unique<Session>()) {
    for (const auto &[name, address] : symbols) {
        const orc::ExecutorSymbolDef symbol(orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported);
        if (llvm::Error error =
                session_->library.define(orc::absoluteSymbols({{session_->session.intern(name), symbol}}))) {
            fail(std::move(error));
        }
    }
    if (llvm::Error error = session_->linker.add(session_->library, llvm::MemoryBuffer::getMemBufferCopy(object))) {
        fail(std::move(error));
    }
}

LinkedObject::~LinkedObject() = default;

void *LinkedObject::find(llvm::StringRef name) {
    auto symbol = session_->session.lookup(
        orc::makeJITDylibSearchOrder(&session_->library, orc::JITDylibLookupFlags::MatchAllSymbols),
        session_->session.intern(name));
    if (!symbol) fail(symbol.takeError(), session_->errors);
    return symbol->getAddress().toPtr<void *>();
}

} // namespace heddle::driver
