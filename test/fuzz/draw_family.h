// Whole cases for the directives that only one shape of definition takes, which a free drawing would rarely find.
#pragma once

#include "fuzz/draw_terms.h"

namespace heddle::fuzz {

/// Each leaves `c.runs` empty.
void draw_scan(Random &random, const DrawOptions &options, Case &c);
void draw_product(Random &random, const DrawOptions &options, Case &c);
void draw_patch(Random &random, const DrawOptions &options, Case &c);
void draw_ring(Random &random, const DrawOptions &options, Case &c);

inline Term variable(Form form, int dimension) {
    return {form, ir::int32_type, {}, dimension};
}

/// Adds directives to one stage.
struct StageScheduler {
    Case &c;
    int func, stage;

    Directive &operator()(std::string verb, std::vector<std::string> loops = {},
                          const std::vector<int> &values = {}) const {
        c.schedule.push_back({func, stage, std::move(verb), std::move(loops)});
        for (const int value : values) c.schedule.back().values.push_back(number(value));
        return c.schedule.back();
    }
};

} // namespace heddle::fuzz
