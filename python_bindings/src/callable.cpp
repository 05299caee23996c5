// Calls a compiled pipeline, and takes it apart for another process.
#include "callable.h"

#include "call_site.h"
#include "conversions.h"
#include "driver/signature.h"
#include "scalars.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::python {

namespace {

using driver::CompiledPipeline;
using Slot = CompiledPipeline::Slot;

/// One argument, in a form that no other thread can change during the call.
class Passed {
public:
    Passed() {} // NOLINT(modernize-use-equals-default): leaves the shape uninitialised.
    ~Passed() { heddle_storage_release(array_.storage()); }
    Passed(const Passed &) = delete;
    Passed &operator=(const Passed &) = delete;

    /// Gives the pointer that the pipeline takes.
    const void *take(nb::handle object, const Slot &slot, bool is_output, CallSite &site) {
        if (!slot.is_buffer) return &(scalar_ = scalar_bits(slot.type, object, slot.name));
        if (Buffer<> *buffer = instance_of<Buffer<>>(object)) {
            if (!buffer->defined()) return nullptr;
            view_ = *buffer->get();
            if (view_->is_bounds_query()) query_ = buffer;
            site.add(*view_->raw_buffer(), slot.name, is_output);
            return view_->raw_buffer();
        }
        lease_.borrow_for_one_call(object, slot.name);
        heddle_buffer &view = lease_.view;
        array_.type = {static_cast<halide_type_code_t>(view.type.code), view.type.bits};
        array_.dimensions = view.dimensions;
        for (int d = 0; d < view.dimensions; d++) shape_[d] = {0, view.dim[d].extent, view.dim[d].stride};
        if (array_.type != slot.type || array_.dimensions != slot.dimensions) refuse_shape(slot);
        site.add(array_, lease_, slot.name, is_output);
        if (lease_.device == Lease::host) {
            array_.host = static_cast<uint8_t *>(view.host);
        } else {
            heddle_context context{.device_ordinal = lease_.device};
            const auto address = reinterpret_cast<uintptr_t>(std::exchange(view.host, nullptr));
            Runtime::check_status(heddle_buffer_wrap_device(&context, &view, address));
            array_.device = reinterpret_cast<uintptr_t>(view.storage);
        }
        return &array_;
    }

    void hand_back_answer() const {
        if (!query_) return;
        const Editing editing;
        *query_->get() = *view_;
    }

private:
    [[noreturn]] void refuse_shape(const Slot &slot) const {
        fail(ErrorKind::Argument,
             fmt::format("\"{}\" must be {}, but is {}.", slot.name,
                         driver::describe_argument(true, slot.type, slot.dimensions),
                         driver::describe_argument(true, array_.type, array_.dimensions)),
             "Arrays are never converted: change its dtype or shape.");
    }

    uint64_t scalar_ = 0;
    std::optional<Runtime::Buffer<>> view_;
    Buffer<> *query_ = nullptr;
    Lease lease_;
    union {
        halide_dimension_t shape_[HEDDLE_MAX_DIMENSIONS];
    };
    halide_buffer_t array_{.device_interface = heddle_halide_holder(1), .dim = shape_};
};

[[noreturn]] void refuse_call(const CompiledPipeline &pipeline, const std::string &fault) {
    std::vector<std::string> names;
    for (const Slot &slot : pipeline.slots()) names.push_back(slot.name);
    fail(ErrorKind::Argument, fmt::format("The Callable \"{}\" {}.", pipeline.name(), fault),
         fmt::format("Pass the inputs and then the outputs: {}.", join(names)));
}

/// A name that was taken has gained a suffix, which keywords may leave out.
bool answers_to(const Slot &slot, const std::string &keyword) {
    return slot.name == keyword || slot.name.substr(0, slot.name.find('$')) == keyword;
}

void call(const Compiled &self, const nb::args &positional, const nb::kwargs &keywords) {
    const CompiledPipeline &pipeline = *self.pipeline;
    const std::vector<Slot> &slots = pipeline.slots();
    if (positional.size() > slots.size())
        refuse_call(pipeline, fmt::format("takes {} arguments, but was given {}", slots.size(), positional.size()));
    llvm::SmallVector<nb::handle, 16> objects(slots.size());
    for (size_t i = 0; i < positional.size(); i++) objects[i] = positional[i];
    std::optional<void *> stream;
    for (const auto [key, object] : keywords) {
        const std::string keyword = nb::str(key).c_str();
        auto slot = std::ranges::find(slots, keyword, &Slot::name);
        if (slot == slots.end()) slot = llvm::find_if(slots, [&](const Slot &any) { return answers_to(any, keyword); });
        if (slot == slots.end() && keyword == "stream") {
            stream = stream_from(object);
        } else if (slot == slots.end()) {
            refuse_call(pipeline, fmt::format("has no argument \"{}\"", keyword));
        } else if (std::exchange(objects[slot - slots.begin()], object)) {
            refuse_call(pipeline, fmt::format("was given \"{}\" twice", keyword));
        }
    }

    std::optional<Reading> reading;
    if (!pipeline.built_in().empty()) reading.emplace();
    CallSite site(pipeline, stream);
    for (const Buffer<> &buffer : pipeline.built_in()) site.add(*buffer.raw_buffer(), buffer.name(), false);
    std::array<Passed, 6> few;
    const std::unique_ptr<Passed[]> many(slots.size() > few.size() ? new Passed[slots.size()] : nullptr);
    const llvm::MutableArrayRef<Passed> passed(many ? many.get() : few.data(), slots.size());
    llvm::SmallVector<const void *, 16> values;
    for (size_t i = 0; i < slots.size(); i++) {
        if (!objects[i]) refuse_call(pipeline, fmt::format("was not given \"{}\"", slots[i].name));
        values.push_back(passed[i].take(objects[i], slots[i], i >= pipeline.input_count(), site));
    }
    try {
        site.run([&](driver::CallContext &context) { pipeline.run(context, values.data(), {}); });
    } catch (const RuntimeError &error) {
        // Finding the line takes too long to do on every call.
        const SourceLocation where = here();
        if (!where.file) throw;
        throw RuntimeError(error.kind(),
                           fmt::format("{}\nThe call is at {}:{}.", error.what(), where.file, where.line));
    }
    reading.reset();
    for (const Passed &argument : passed) argument.hand_back_answer();
}

std::vector<Argument> arguments_of(const Compiled &self) {
    std::vector<Argument> arguments;
    for (const Slot &slot : self.pipeline->slots()) {
        const bool is_output = arguments.size() >= self.pipeline->input_count();
        arguments.emplace_back(slot.name,
                               is_output        ? Argument::OutputBuffer
                               : slot.is_buffer ? Argument::InputBuffer
                                                : Argument::InputScalar,
                               slot.type, slot.dimensions);
    }
    return arguments;
}

nb::tuple take_apart(const Compiled &self) {
    const Reading reading;
    const CompiledPipeline::Parts parts = [&] {
        const nb::gil_scoped_release released;
        return self.pipeline->parts();
    }();
    nb::list slots, variants;
    for (const Slot &slot : parts.slots)
        slots.append(nb::make_tuple(slot.name, Type(slot.type), slot.dimensions, slot.is_buffer));
    for (const auto &[dropped, code] : parts.variants)
        variants.append(
            nb::make_tuple(dropped, nb::bytes(code.object.data(), code.object.size()), code.externs, code.has_kernels));
    return nb::make_tuple(self.target, parts.name, slots, parts.input_count, parts.built_in, parts.uses_device,
                          parts.cpu_features, parts.cuda_capability, variants);
}

Compiled put_together(const Target &target, const std::string &name, const nb::list &slots, size_t input_count,
                      const std::vector<Buffer<>> &built_in, bool uses_device, const std::string &cpu_features,
                      int cuda_capability, const nb::list &variants) {
    CompiledPipeline::Parts parts{name, {}, input_count, built_in, uses_device, cpu_features, cuda_capability};
    for (const nb::handle slot : slots)
        parts.slots.push_back(
            {nb::cast<std::string>(slot[0]), nb::cast<Type>(slot[1]), nb::cast<int>(slot[2]), nb::cast<bool>(slot[3])});
    for (const nb::handle variant : variants) {
        const auto object = nb::cast<nb::bytes>(variant[1]);
        parts.variants.push_back({nb::cast<uint64_t>(variant[0]),
                                  {{object.c_str(), object.size()},
                                   nb::cast<std::vector<std::string>>(variant[2]),
                                   nb::cast<bool>(variant[3])}});
    }
    const nb::gil_scoped_release released;
    plan::Request untraced;
    return {std::make_shared<CompiledPipeline>(std::move(parts),
                                               driver::machine_for_jit(driver::take_tracing(untraced, target), 0, {})),
            target};
}

} // namespace

void bind_callable(nb::module_ &module) {
    nb::class_<Compiled>(module, "Callable",
                         "A compiled pipeline. It is immutable, any thread may call it, and it pickles.")
        .def("__call__", call, nb::sig("def __call__(self, *args: object, **kwargs: object) -> None"),
             "Takes the inputs and then the outputs, by position or by name: Buffers, arrays and numbers.\n"
             "A GPU pipeline runs on `stream=`, or else on the current stream of its arrays' library.")
        .def("name", [](const Compiled &self) { return self.pipeline->name(); })
        .def("target", [](const Compiled &self) { return self.target; })
        .def("arguments", arguments_of, "The inputs, and then the outputs.")
        .def("_parts", take_apart, nb::sig("def _parts(self) -> tuple[object, ...]"))
        .def_static("_from_parts", put_together, nb::sig("def _from_parts(*parts: object) -> Callable"))
        .def("__reduce__",
             [](nb::handle self) { return nb::module_::import_("heddle._transport").attr("reduce_callable")(self); })
        .def("__repr__",
             [](const Compiled &self) { return fmt::format("<heddle.Callable '{}'>", self.pipeline->name()); });
}

} // namespace heddle::python
