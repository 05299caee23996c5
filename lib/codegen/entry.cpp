// The pipeline's entry: the steps of ir/module.h, as calls of runtime/pipeline_support.h.
#include "codegen/codegen.h"
#include "codegen/control.h"
#include "codegen/machine.h"
#include "codegen/memory.h"
#include "codegen/profile.h"
#include "codegen/statements.h"
#include "codegen/values.h"
#include "ir/module.h"
#include "runtime/pipeline_support.h"
#include "support/default_location.h"

#include <llvm/ADT/StringExtras.h>

#include <cstddef>

namespace heddle::codegen {
namespace {

llvm::Constant *type_record(Builder &b, ir::Type type) {
    static_assert(sizeof(heddle_type) == 4 && offsetof(heddle_type, bits) == 1);
    static_assert(static_cast<int>(ir::TypeCode::Int) == HEDDLE_TYPE_INT &&
                  static_cast<int>(ir::TypeCode::UInt) == HEDDLE_TYPE_UINT &&
                  static_cast<int>(ir::TypeCode::Float) == HEDDLE_TYPE_FLOAT);
    int code = static_cast<int>(type.code);
    if (type.code == ir::TypeCode::BFloat) code = HEDDLE_TYPE_BFLOAT;
    if (type.code == ir::TypeCode::Handle) code = HEDDLE_TYPE_HANDLE;
    if (type.is_index()) return type_record(b, ir::int32_type);
    return llvm::ConstantStruct::getAnon({b.getInt8(code), b.getInt8(type.bits), b.getInt16(1)});
}

/// A heddle_rt_signature.
llvm::Constant *signature_record(Context &cx, const ir::Module &module) {
    Builder &b = cx.b;
    llvm::Constant *null = llvm::ConstantPointerNull::get(b.getPtrTy());
    llvm::SmallVector<llvm::Constant *> records;
    for (const ir::Argument &argument : module.arguments) {
        records.push_back(
            llvm::ConstantStruct::getAnon({constant_text(cx, argument.name), constant_text(cx, argument.required_by),
                                           argument.where.file ? constant_text(cx, argument.where.file) : null,
                                           b.getInt32(argument.where.line), b.getInt32(static_cast<int>(argument.kind)),
                                           type_record(b, argument.type), b.getInt32(argument.dimensions.size())}));
    }
    return constant_data(
        cx, llvm::ConstantStruct::getAnon({constant_text(cx, module.name),
                                           constant_data(cx, llvm::ConstantStruct::getAnon(b.getContext(), records)),
                                           b.getInt32(records.size()), b.getInt32(module.uses_device)}));
}

Value *load_field(Builder &b, llvm::Type *type, Value *record, size_t offset) {
    return b.CreateLoad(type, b.byte_offset(record, static_cast<int64_t>(offset)));
}

/// The values of the symbols whose ranges hold only once the assumptions have passed.
using Assumed = std::vector<std::pair<const ir::Symbol *, Value *>>;

void bind(Context &cx, const ir::Symbol *symbol, Value *value) {
    if (symbol) cx.binding(symbol) = cx.here(value);
}

void bind_argument(Context &cx, const ir::Argument &argument, Value *pointer, Value *facts, Assumed &assumed) {
    Builder &b = cx.b;
    if (argument.kind == ir::ArgumentKind::Scalar) {
        const ir::Type type = argument.type.is_index() ? ir::int32_type : argument.type;
        Value *value = b.CreateAlignedLoad(b.memory_type(type), pointer, llvm::Align(1), argument.name);
        return bind(cx, argument.scalar, type.is_bool() ? b.CreateIsNotNull(value) : value);
    }
    cx.handles[argument.buffer] = cx.here(pointer);
    bind(cx, argument.overlap, load_field(b, b.getInt32Ty(), facts, offsetof(heddle_rt_facts, overlap)));
    bind(cx, argument.misalignment, load_field(b, b.getInt32Ty(), facts, offsetof(heddle_rt_facts, misalignment)));
    bind(cx, argument.is_query, load_field(b, b.getInt32Ty(), facts, offsetof(heddle_rt_facts, is_query)));
    Value *dimensions = load_field(b, b.getPtrTy(), pointer, offsetof(heddle_buffer, dim));
    for (size_t d = 0; d < argument.dimensions.size(); d++) {
        auto bind_field = [&](const ir::Field &field, llvm::Type *type, size_t offset) {
            Value *value = load_field(b, type, dimensions, d * sizeof(heddle_dimension) + offset);
            bind(cx, field.raw, value);
            assumed.emplace_back(field.assumed, value);
        };
        bind_field(argument.dimensions[d].min, b.getInt32Ty(), offsetof(heddle_dimension, min));
        bind_field(argument.dimensions[d].extent, b.getInt32Ty(), offsetof(heddle_dimension, extent));
        bind_field(argument.dimensions[d].stride, b.getInt64Ty(), offsetof(heddle_dimension, stride));
    }
}

void check_assumptions(Context &cx, const ir::Module &module) {
    Builder &b = cx.b;
    std::map<int, Value *> holds;
    for (const ir::Assumption &assumption : module.assumptions) {
        Value *condition = evaluate(cx, assumption.condition), *&all = holds[assumption.bit];
        all = all ? b.CreateAnd(all, condition) : condition;
    }
    Value *failed = b.getInt64(0);
    for (auto [bit, all] : holds) {
        failed = b.CreateOr(b.CreateSelect(all, b.getInt64(0), b.getInt64(uint64_t{1} << bit)), failed);
    }
    leave_if(cx, b.CreateIsNotNull(failed),
             [&] { return b.call_external("heddle_rt_assumptions_failed", b.getInt32Ty(), {failed}); });
}

Value *store_words(Context &cx, llvm::ArrayRef<Value *> words) {
    Value *address = allocate_on_stack(cx, 8 * words.size(), 8);
    for (auto [slot, word] : llvm::enumerate(words)) {
        cx.b.CreateStore(word, cx.b.byte_offset(address, 8 * static_cast<int64_t>(slot)));
    }
    return address;
}

Value *store_regions(Context &cx, const ir::Module &module) {
    Builder &b = cx.b;
    llvm::SmallVector<Value *> fields;
    for (const ir::Argument &argument : module.arguments) {
        if (argument.kind == ir::ArgumentKind::Scalar) continue;
        fields.push_back(argument.used ? b.resize(evaluate(cx, argument.used), 64, false) : b.getInt64(1));
        for (const ir::ArgumentDimension &dimension : argument.dimensions) {
            fields.push_back(evaluate(cx, dimension.required_min));
            fields.push_back(evaluate(cx, dimension.required_max));
        }
    }
    return store_words(cx, fields);
}

Value *answer_query(Context &cx, const ir::Module &module, Value *signature, Value *arguments, Value *regions) {
    llvm::SmallVector<Value *> shapes;
    bool is_any_constrained = false;
    for (const ir::Argument &argument : module.arguments) {
        const bool is_constrained = !argument.dimensions.empty() && argument.dimensions[0].answered_min;
        is_any_constrained |= is_constrained;
        shapes.push_back(cx.b.getInt64(is_constrained));
        if (!is_constrained) continue;
        for (const ir::ArgumentDimension &dimension : argument.dimensions) {
            for (Expr field : {dimension.answered_min, dimension.answered_extent, dimension.answered_stride})
                shapes.push_back(evaluate(cx, field));
        }
    }
    Value *address = is_any_constrained ? store_words(cx, shapes) : llvm::ConstantPointerNull::get(cx.b.getPtrTy());
    return call_runtime(cx, "heddle_rt_answer_query", {signature, arguments, regions, address});
}

void emit_entry(Context &cx, const ir::Module &module, Value *arguments) {
    Builder &b = cx.b;
    Value *signature = signature_record(cx, module);
    Value *facts = allocate_on_stack(cx, sizeof(heddle_rt_facts) * module.arguments.size(), 8);
    Value *status = call_runtime(cx, "heddle_rt_check_arguments", {signature, arguments, facts});
    leave_if(cx, b.CreateIsNeg(status), [&] { return status; });

    Assumed assumed;
    for (auto [i, argument] : llvm::enumerate(module.arguments)) {
        Value *pointer = load_field(b, b.getPtrTy(), arguments, 8 * i);
        bind_argument(cx, argument, pointer, b.byte_offset(facts, static_cast<int64_t>(i * sizeof(heddle_rt_facts))),
                      assumed);
    }
    check_assumptions(cx, module);
    for (auto [symbol, value] : assumed) bind(cx, symbol, value);

    Value *regions = store_regions(cx, module);
    leave_if(cx, b.CreateIsNotNull(status), [&] { return answer_query(cx, module, signature, arguments, regions); });
    emit_statement(cx, module.checks);
    call_runtime_or_leave(cx, "heddle_rt_check_regions", {signature, arguments, regions});
    declare_profile(cx, module);
    with_profile_slot(cx, true, [&] {
        emit_statement(cx, module.body);
        flush_stores(cx);
    });
    b.CreateRet(b.getInt32(0));
}

} // namespace

Modules::Modules() = default;
Modules::Modules(Modules &&) noexcept = default;
Modules::~Modules() = default;

Modules emit(const ir::Module &module, const Options &options, llvm::LLVMContext &context,
             const std::string &entry_name) {
    const DefaultLocation output(module.arguments.empty() ? SourceLocation() : module.arguments.back().where);
    Modules modules;
    modules.host = std::make_unique<llvm::Module>(entry_name, context);
    modules.device = std::make_unique<llvm::Module>(entry_name, context);
    Context cx(*module.arena, context);
    cx.host = modules.host.get();
    cx.device = modules.device.get();
    cx.device_traits = prepare_device_module(*cx.device, options);
    const Traits host_traits = prepare_host_module(*cx.host, options);

    auto *type = llvm::FunctionType::get(cx.b.getInt32Ty(), {cx.b.getPtrTy(), cx.b.getPtrTy()}, false);
    llvm::Function *entry = new_host_function(*cx.host, type, entry_name);
    entry->setLinkage(llvm::GlobalValue::ExternalLinkage);
    Frame frame;
    frame.runtime_context = entry->getArg(0);
    cx.open_frame(frame, entry, host_traits);
    emit_entry(cx, module, entry->getArg(1));
    if (modules.device->empty()) modules.device.reset();
    return modules;
}

void embed_device_image(llvm::Module &host, std::string_view image) {
    llvm::IRBuilder<> b(host.getContext());
    llvm::Constant *bytes = llvm::ConstantDataArray::getString(host.getContext(), image);
    auto *data = new llvm::GlobalVariable(host, bytes->getType(), true, llvm::GlobalValue::PrivateLinkage, bytes,
                                          "heddle.image");
    data->setAlignment(llvm::Align(16));
    device_module_record(host)->setInitializer(llvm::ConstantStruct::getAnon(
        {data, b.getInt64(image.size() + 1), llvm::ConstantPointerNull::get(b.getPtrTy())}));
}

std::string sanitize_symbol(std::string_view text) {
    constexpr size_t longest = 64;
    std::string symbol = text.empty() || llvm::isDigit(text[0]) ? "_" : "";
    for (const char c : text.substr(0, longest)) symbol += llvm::isAlnum(c) ? c : '_';
    return symbol;
}

} // namespace heddle::codegen
