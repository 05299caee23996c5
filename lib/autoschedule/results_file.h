// The tuner's results on disk: a JSON file with one schedule for each pipeline and device. docs/autoscheduler.md gives
// the format.
#pragma once

#include "autoschedule/script.h"

namespace heddle::autoschedule {

struct ResultKey {
    std::string pipeline, device;
};

/// The same for the same definitions, estimates and written schedule, whatever their names.
std::string fingerprint(const plan::Request &request);
/// The processor, its threads, the target, and any GPU.
std::string describe_device(const Target &target);

/// Nothing if there is no such file or entry. Refuses a damaged file.
std::optional<Script> load_result(const std::string &path, const ResultKey &key, SourceLocation where);
/// Keeps the file's other entries, also those that another process adds meanwhile. Leaves a damaged file as it is.
void store_result(const std::string &path, const ResultKey &key, const std::string &name, const Script &script,
                  double microseconds, SourceLocation where);

} // namespace heddle::autoschedule
