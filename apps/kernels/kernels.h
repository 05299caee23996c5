// GPU kernels that are timed beside tuned libraries. Their schedules use what only Heddle accepts.
#pragma once

#include "workload.h"

namespace apps {

Workload saxpy();
Workload sum();
Workload row_sum();
Workload column_sum();
Workload histogram();
Workload transpose();
Workload softmax();
Workload layer_norm();
Workload launch();

inline std::vector<Workload> kernel_workloads() {
    return {saxpy(), sum(), row_sum(), column_sum(), histogram(), transpose(), softmax(), layer_norm(), launch()};
}

inline std::vector<Workload> all_workloads() {
    std::vector<Workload> all = portable_workloads();
    for (const Workload &kernel : kernel_workloads()) all.push_back(kernel);
    return all;
}

} // namespace apps
