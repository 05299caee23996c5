// AutoschedulerParams, checked and parsed.
#pragma once

#include <heddle/autoscheduler.h>

namespace heddle::autoschedule {

struct Settings {
    int parallelism = 16;
    int64_t last_level_cache_size = 16 << 20;
    double tune_seconds = 0;
    std::string results_file;
};

Settings parse_settings(const AutoschedulerParams &params, SourceLocation where);

} // namespace heddle::autoschedule
