// The process's generators, by name.
#include <heddle/generator.h>

#include "support/diagnostics.h"

#include <mutex>

namespace heddle {

namespace {

struct Registry {
    std::mutex mutex;
    std::multimap<std::string, GeneratorFactory> factories;
};

Registry &registry() {
    static Registry &all = *new Registry; // Never destroyed, as a factory's code may have been unloaded by then.
    return all;
}

} // namespace

void GeneratorRegistry::register_factory(const std::string &name, GeneratorFactory factory) {
    const std::scoped_lock lock(registry().mutex);
    registry().factories.emplace(name, std::move(factory));
}

void GeneratorRegistry::unregister_factory(const std::string &name) {
    const std::scoped_lock lock(registry().mutex);
    registry().factories.erase(name);
}

std::vector<std::string> GeneratorRegistry::enumerate() {
    const std::scoped_lock lock(registry().mutex);
    std::vector<std::string> names;
    for (const auto &[name, factory] : registry().factories) {
        if (names.empty() || names.back() != name) names.push_back(name);
    }
    return names;
}

std::unique_ptr<GeneratorBase> GeneratorRegistry::create(const std::string &name, const GeneratorContext &context,
                                                         SourceLocation where) {
    std::vector<GeneratorFactory> found;
    {
        const std::scoped_lock lock(registry().mutex);
        for (auto [entry, end] = registry().factories.equal_range(name); entry != end; ++entry)
            found.push_back(entry->second);
    }
    if (found.empty()) {
        const std::vector<std::string> names = enumerate();
        refuse(ErrorKind::Argument, where, fmt::format("There is no generator \"{}\".", name),
               names.empty() ? "None is registered: use HEDDLE_REGISTER_GENERATOR, in a file that is linked whole."
                             : fmt::format("There are: {}.", join(names)));
    }
    if (found.size() > 1) {
        refuse(ErrorKind::Definition, where, fmt::format("{} generators are registered as \"{}\".", found.size(), name),
               "Give each its own name, and register it in a source file, not in a header.");
    }
    std::unique_ptr<GeneratorBase> generator = found[0](context);
    if (!generator) {
        refuse(ErrorKind::Definition, where, fmt::format("The factory of \"{}\" returned null.", name),
               "Return a generator.");
    }
    generator->name_ = name;
    return generator;
}

Callable create_callable_from_generator(const GeneratorContext &context, const std::string &name,
                                        const GeneratorParamsMap &values, SourceLocation where) {
    const std::unique_ptr<GeneratorBase> generator = GeneratorRegistry::create(name, context, where);
    generator->set_generatorparam_values(values, where);
    return generator->compile_to_callable(nullptr, nullptr, where);
}

} // namespace heddle
