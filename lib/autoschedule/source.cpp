#include "autoschedule/source.h"

#include "driver/c_interface.h"
#include "driver/pipeline_state.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace heddle::autoschedule {

namespace {

constexpr size_t line_width = 100;

/// Besides C++'s keywords: Python's, and what the statements themselves use.
constexpr std::array taken_words{"False", "None",   "True",     "as",           "assert",   "async",  "await",  "def",
                                 "del",   "elif",   "except",   "finally",      "from",     "global", "import", "in",
                                 "is",    "lambda", "nonlocal", "pass",         "raise",    "with",   "yield",  "hl",
                                 "Func",  "Var",    "RVar",     "TailStrategy", "pipeline", "target"};

class Printer {
public:
    Printer(const plan::Request &request, Language language)
        : functions_(scripted_functions(request)),
          listed_(driver::written_functions(request.outputs, driver::CalleeOrder::ByName)), names_(functions_),
          is_python_(language == Language::Python), identifiers_(taken_words.begin(), taken_words.end()) {}

    std::string print(const Script &script) {
        for (size_t first = 0, end = 0; first < script.size(); first = end) {
            const StageName subject = script[first].subject;
            std::vector<std::string> calls;
            for (; end < script.size() && script[end].subject == subject; end++) calls.push_back(call(script[end]));
            std::string start = stage(subject);
            if (script[end - 1].verb == Verb::Rfactor)
                start = declared("Func", partials_[subject.func] = identifier(func(subject) + "_parts")) + start;
            add_statement(start, calls);
        }
        return funcs_text_ + loops_text_ + statements_;
    }

private:
    /// Users' names are text, and may be anything.
    std::string identifier(const std::string &wanted) {
        std::string stem;
        for (const char c : wanted.substr(0, wanted.find('$')))
            if (llvm::isAlnum(c) || (!stem.empty() && stem.back() != '_')) stem += llvm::isAlnum(c) ? c : '_';
        if (stem.empty() || llvm::isDigit(stem[0])) stem = "v" + stem;
        std::string name = stem;
        for (int number = 2; driver::is_reserved_word(name) || !identifiers_.insert(name).second; number++)
            name = stem + std::to_string(number);
        return name;
    }

    std::string declared(const char *type, const std::string &name) const {
        return is_python_ ? name + " = " : fmt::format("{} {} = ", type, name);
    }

    const char *end() const { return is_python_ ? "\n" : ";\n"; }

    std::string func(const StageName &name) {
        if (name.role == StageName::Role::Partial) return partials_.at(name.func);
        if (name.role == StageName::Role::Wrapper) return func({name.func}) + (is_python_ ? ".in_()" : ".in()");
        std::string &known = funcs_[name.func];
        if (!known.empty()) return known;
        const auto &function = functions_[name.func];
        known = identifier(function->name);
        funcs_text_ += fmt::format("{}pipeline.get_func({}){}", declared("Func", known),
                                   llvm::find(listed_, function) - listed_.begin(), end());
        return known;
    }

    std::string stage(const StageName &name) {
        return name.stage == 0 ? func(name) : fmt::format("{}.update({})", func(name), name.stage - 1);
    }

    /// The user's own Vars are fetched and not named, since an unnamed Var's name differs from run to run.
    std::string loop(const StageName &owner, const LoopName &name) {
        const VarOrRVar variable = names_(owner, name);
        std::string &known = loops_[variable.name()];
        if (!known.empty()) return known;
        const char *type = variable.is_rvar ? "RVar" : "Var";
        known = identifier(name.suffix ? variable.name() : LoopNames::stem_of(variable.name(), name));
        if (name.suffix || name.kind == LoopName::Kind::Partial) {
            loops_text_ += is_python_ ? fmt::format("{} = hl.{}(\"{}\")\n", known, type, variable.name())
                                      : fmt::format("{} {}(\"{}\");\n", type, known, variable.name());
        } else {
            const std::string list = variable.is_rvar ? fmt::format("rvars({})", owner.stage - 1) : "args()";
            loops_text_ +=
                fmt::format("{}{}.{}[{}]{}", declared(type, known), func({owner.func}), list, name.position, end());
        }
        return known;
    }

    std::string call(const Directive &directive) {
        func(directive.subject);
        const bool names_host = directive.host.func >= 0;
        std::vector<std::string> arguments;
        if (names_host) arguments.push_back(func(directive.host));
        for (const LoopName &name : directive.loops)
            arguments.push_back(loop(names_host ? directive.host : directive.subject, name));
        if (directive.verb == Verb::GpuBlocks && arguments.empty())
            arguments.emplace_back(is_python_ ? "hl.Var.outermost()" : "Var::outermost()");
        if (directive.factor) arguments.push_back(std::to_string(directive.factor));
        if (directive.is_guarded)
            arguments.emplace_back(is_python_ ? "hl.TailStrategy.GuardWithIf" : "TailStrategy::GuardWithIf");
        return fmt::format(".{}({})", name_of(directive.verb), join(arguments));
    }

    void add_statement(const std::string &start, const std::vector<std::string> &calls) {
        std::string text = start;
        size_t line_start = 0;
        for (const std::string &each : calls) {
            if (&each != calls.data() && text.size() - line_start + each.size() > line_width) {
                text += is_python_ ? " \\\n" : "\n";
                line_start = text.size();
                text += "    ";
            }
            text += each;
        }
        statements_ += text + end();
    }

    Functions functions_, listed_;
    LoopNames names_;
    bool is_python_;
    std::set<std::string> identifiers_;
    std::map<int, std::string> funcs_, partials_;
    std::map<std::string, std::string> loops_; ///< By the Var's name.
    std::string funcs_text_, loops_text_, statements_;
};

} // namespace

std::string to_source(const Script &script, const plan::Request &request, Language language) {
    return Printer(request, language).print(script);
}

} // namespace heddle::autoschedule
