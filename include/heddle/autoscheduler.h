// What Pipeline::apply_autoscheduler takes and gives. docs/autoscheduler.md is the reference.
#pragma once

#include <heddle/target.h>

#include <map>
#include <string>

namespace heddle {

/// An empty name means none.
struct HEDDLE_EXPORT AutoschedulerParams {
    std::string name;
    std::map<std::string, std::string> extra;

    AutoschedulerParams() = default;
    AutoschedulerParams(std::string autoscheduler, std::map<std::string, std::string> settings = {})
        : name(std::move(autoscheduler)), extra(std::move(settings)) {}

    /// As a generator's arguments.
    std::string to_string() const;
};

struct AutoSchedulerResults {
    Target target;
    AutoschedulerParams autoscheduler_params;
    /// The directives that were added, as statements about a Pipeline called `pipeline`.
    std::string schedule_source, python_schedule_source;
};

/// Loads a shared library that registers generators. The names of Halide's autoscheduler plug-ins need none, and load
/// nothing.
HEDDLE_EXPORT void load_plugin(const std::string &library, SourceLocation where = SourceLocation::here());

} // namespace heddle
