#include "fuzz/print.h"

#include "fuzz/layout.h"
#include "fuzz/regions.h"
#include "fuzz/vocabulary.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <set>

namespace heddle::fuzz {
namespace {

constexpr std::array<const char *, parameter_count> parameter_names{"offset", "count", "byte_value", "real"};

constexpr const char *buffer_source = R"(
template <typename T>
Buffer<T> make(int input, size_t size, size_t origin, std::vector<halide_dimension_t> shape) {
    T *storage = new T[size];
    for (size_t i = 0; i < size; i++) storage[i] = sample<T>(input, i);
    return Buffer<T>(storage + origin, int(shape.size()), shape.data());
}
)";

std::string list(const std::vector<std::string> &parts) {
    return fmt::to_string(fmt::join(parts, ", "));
}

class Printer {
public:
    Printer(const Case &c, const std::string &target) : case_(c), live_(live_funcs(c)), regions_(find_regions(c)) {
        text_ = fmt::format("#include <heddle/heddle.h>\nusing namespace heddle;\n\n{}{}\nint main() {{\n",
                            sample_source, buffer_source);
        line("const Target target = Target(\"{}\").with_feature(Target::StrictFloat);", target);
    }

    std::string print(const std::string &check) {
        declare();
        const std::vector<bool> defined = defined_funcs(case_);
        for (func_ = 0; func_ < std::ssize(case_.funcs); func_++) {
            if (defined[func_]) define();
        }
        schedule();
        if (!case_.estimated_extents.empty()) autoschedule();
        for (size_t r = 0; r < case_.runs.size(); r++) {
            line("{{");
            indent_ = 8;
            realize(case_.runs[r], regions_.runs[r]);
            if (!check.empty() && r + 1 == case_.runs.size()) line("if (!({})) return 1;", check);
            indent_ = 4;
            line("}}");
        }
        return text_ + "}\n";
    }

private:
    template <typename... Args>
    void line(fmt::format_string<Args...> format, Args &&...args) {
        text_ += std::string(indent_, ' ') + fmt::format(format, std::forward<Args>(args)...) + "\n";
    }

    void declare() {
        std::set<std::string> loops{"x", "y", "z"};
        for (const Directive &directive : case_.schedule) loops.insert(directive.loops.begin(), directive.loops.end());
        for (const bool reductions : {false, true}) {
            std::vector<std::string> declared;
            for (const std::string &name : loops) {
                if (name.starts_with('r') != reductions || name.find('.') != std::string::npos) continue;
                declared.push_back(fmt::format("{0}(\"{0}\")", name));
            }
            if (!declared.empty()) line("{} {};", reductions ? "RVar" : "Var", list(declared));
        }
        line(R"(Param<int> offset("offset"), count("count"), version("version");)");
        line(R"(Param<uint8_t> byte_value("byte");)");
        line(R"(Param<float> real("real");)");
        for (size_t i = 0; i < case_.inputs.size(); i++) {
            const Input &input = case_.inputs[i];
            line(R"(ImageParam in{0}(type_of<{1}>(), {2}, "in{0}");)", i, cpp_type(input.type), input.dimensions);
            if (input.boundary.empty()) continue;
            const bool has_value = input.boundary == "constant_exterior";
            line("Func extended{0} = BoundaryConditions::{1}(in{0}{2});", i, input.boundary,
                 has_value ? fmt::format(", cast<{}>({})", cpp_type(input.type), exterior_value) : "");
        }
    }

    void define() {
        line("Func f{0}(\"f{0}\");", func_);
        for (stage_ = 0; stage_ < std::ssize(case_.funcs[func_].stages); stage_++) {
            const Definition &definition = case_.funcs[func_].stages[stage_];
            const Domain &domain = definition.domain;
            std::vector<Term> bounds;
            for (size_t d = 0; d < domain.mins.size(); d++)
                bounds.insert(bounds.end(), {domain.mins[d], domain.extents[d]});
            const std::string name = domain_name(func_, stage_);
            if (!bounds.empty()) line("RDom {0}({1}, \"{0}\");", name, list(print(bounds)));
            for (const Term &condition : domain.conditions) line("{}.where({});", name, print(condition));
            const std::string values = list(print(definition.values));
            line("f{}({}) = {};", func_, list(print(definition.coordinates)),
                 definition.values.size() > 1 ? "Tuple(" + values + ")" : values);
        }
    }

    void schedule() {
        for (size_t f = 0; f < case_.funcs.size(); f++) {
            const Function &func = case_.funcs[f];
            if (!live_[f] || !func.is_wrapper) continue;
            const bool is_clone = func.clone_of >= 0;
            line("Func f{} = f{}.{}({});", f, is_clone ? func.clone_of : func.stages[0].values[0].value,
                 is_clone ? "clone_in" : "in", func.wrapper_for < 0 ? "" : fmt::format("f{}", func.wrapper_for));
        }
        for (const Directive &directive : case_.schedule) {
            std::vector<std::string> arguments = directive.loops;
            if (directive.other >= 0) arguments.insert(arguments.begin(), fmt::format("f{}", directive.other));
            for (const Term &value : values_of(directive, regions_.bounds)) arguments.push_back(print(value));
            if (!directive.option.empty()) {
                const char *kind = directive.verb == "store_in"       ? "MemoryType::"
                                   : directive.verb == "compute_with" ? "LoopAlignStrategy::"
                                   : directive.verb == "prefetch"     ? "PrefetchBoundStrategy::"
                                                                      : "TailStrategy::";
                arguments.push_back(kind + directive.option);
            }
            line("{}{}{}{}.{}({});",
                 directive.verb == "rfactor" ? fmt::format("Func partial{} = ", directive.func) : "",
                 directive.on_partial ? "partial" : "f", directive.func,
                 directive.stage > 0 ? fmt::format(".update({})", directive.stage - 1) : "", directive.verb,
                 list(arguments));
        }
    }

    void autoschedule() {
        auto estimates = [&](int dimensions) {
            std::vector<std::string> ranges;
            for (int d = 0; d < dimensions; d++)
                ranges.push_back(fmt::format("{{0, {}}}", case_.estimated_extents.at(d)));
            return list(ranges);
        };
        std::vector<std::string> outputs;
        for (const auto [f, func] : llvm::enumerate(case_.funcs))
            if (func.is_output)
                line("{}.set_estimates({{{}}});", outputs.emplace_back(fmt::format("f{}", f)),
                     estimates(func.dimensions()));
        for (const auto [i, input] : llvm::enumerate(case_.inputs))
            line("in{}.set_estimates({{{}}});", i, estimates(input.dimensions));
        line("offset.set_estimate(1), count.set_estimate({}), byte_value.set_estimate(3), real.set_estimate(1);",
             case_.estimated_extents[0]);
        line("Pipeline(std::vector<Func>{{{}}}).apply_autoscheduler(target);", list(outputs));
    }

    void realize(const Run &run, const Regions &regions) {
        line("offset.set({}), count.set({}), byte_value.set({}), real.set({} / 3.0f);", run.parameters[0],
             run.parameters[1], run.parameters[2], run.parameters[3]);
        if (has_directive(case_, "memoize")) line("version.set(version.get() + 1);");
        for (int i = 0; i < std::ssize(case_.inputs); i++) {
            line("in{}.set({});", i, buffer(case_.inputs[i].type, i, input_layout(run, i, regions.inputs[i])));
        }
        std::vector<std::string> funcs;
        std::vector<std::string> buffers;
        for (int f = 0; f < std::ssize(case_.funcs); f++) {
            if (!case_.funcs[f].is_output) continue;
            funcs.push_back(fmt::format("f{}", f));
            for (int e = 0; e < case_.funcs[f].tuple_size(); e++) {
                buffers.push_back(fmt::format("out{}", buffers.size()));
                line("auto {} = {};", buffers.back(),
                     buffer(case_.funcs[f].stages[0].values[e].type, 9, output_layout(run, f, e, regions.funcs[f])));
            }
        }
        line("{}Pipeline(std::vector<Func>{{{}}}).realize({{{}}}, target);",
             has_directive(case_, "memoize") ? "for (int i = 0; i < 2; i++) " : "", list(funcs), list(buffers));
    }

    static std::string buffer(ir::Type type, int input, const Layout &layout) {
        std::vector<std::string> shape;
        for (size_t d = 0; d < layout.box.size(); d++) {
            shape.push_back(
                fmt::format("{{{}, {}, {}}}", layout.box[d].min, layout.box[d].extent(), layout.strides[d]));
        }
        return fmt::format("make<{}>({}, {}, {}, {{{}}})", cpp_type(type), input, layout.size, layout.origin,
                           list(shape));
    }

    std::vector<std::string> print(const std::vector<Term> &terms) const {
        std::vector<std::string> texts;
        texts.reserve(terms.size());
        for (const Term &term : terms) texts.push_back(print(term));
        return texts;
    }

    std::string print(const Term &term) const {
        std::vector<std::string> operands = print(term.operands);
        // Without an Expr among its operands, C++ would carry out the operation itself.
        if (!operands.empty() && term.operands[0].form == Form::Const && term.operands[0].type == ir::int32_type) {
            operands[0] = "Expr(" + operands[0] + ")";
        }
        const auto value = static_cast<int>(term.value);
        const auto call = [&](int f) {
            return fmt::format("f{}({}){}", f, list(operands),
                               case_.funcs[f].tuple_size() > 1 ? fmt::format("[{}]", term.element) : "");
        };
        switch (term.form) {
        case Form::Const:
            if (term.type == ir::int32_type) return std::to_string(value);
            return fmt::format("cast<{}>({})", cpp_type(term.type),
                               term.type.is_float() ? fmt::format("{:.2f}f", value / 4.0) : std::to_string(value));
        case Form::Var: return variable_name(value);
        case Form::RVar: return reduction_variable_name(func_, stage_, value);
        case Form::Param: return parameter_names[value];
        case Form::InputWidth: return fmt::format("in{}.width()", value);
        case Form::Input:
            return fmt::format(
                fmt::runtime(has_directive(case_, "memoize") ? "memoize_tag({}{}({}), version)" : "{}{}({})"),
                case_.inputs[value].boundary.empty() ? "in" : "extended", value, list(operands));
        case Form::Call: return call(unwrapped(case_, value));
        case Form::Self: return call(func_);
        default:
            operands.resize(3);
            return fmt::format(fmt::runtime(operation_for(term.form).text), cpp_type(term.type), operands[0],
                               operands[1], operands[2]);
        }
    }

    const Case &case_;
    std::vector<bool> live_;
    CaseRegions regions_;
    std::string text_;
    size_t indent_ = 4;
    int func_ = 0, stage_ = 0; ///< What is being defined.
};

} // namespace

std::string cpp_type(ir::Type type) {
    if (type.is_bool()) return "bool";
    if (type.code == ir::TypeCode::Float && type.bits > 16) return type.bits == 32 ? "float" : "double";
    const char *prefix = type.code == ir::TypeCode::BFloat ? "bfloat"
                         : type.is_float()                 ? "float"
                         : type.is_signed()                ? "int"
                                                           : "uint";
    return fmt::format("{}{}_t", prefix, type.bits);
}

std::string to_program(const Case &c, const std::string &target, const std::string &check) {
    return Printer(c, target).print(check);
}

} // namespace heddle::fuzz
