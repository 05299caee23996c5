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
Workload scan();
Workload integral();
Workload conv_half();
std::vector<Workload> matrix_products();

inline std::vector<Workload> kernel_workloads() {
    std::vector all{saxpy(),   sum(),        row_sum(), column_sum(), histogram(), transpose(),
                    softmax(), layer_norm(), launch(),  scan(),       integral(),  conv_half()};
    for (const Workload &product : matrix_products()) all.push_back(product);
    return all;
}

inline std::vector<Workload> all_workloads() {
    std::vector<Workload> all = automatic_workloads();
    for (const Workload &kernel : kernel_workloads()) all.push_back(kernel);
    return all;
}

} // namespace apps
