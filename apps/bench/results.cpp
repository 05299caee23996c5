#include "bench/results.h"

#include <cstdio>
#include <fstream>
#include <iomanip>

namespace apps {

std::ostream &operator<<(std::ostream &stream, const Result &result) {
    return stream << result.name << ' ' << result.target << ' ' << result.heddle_us << ' ' << result.heddle_default_us
                  << ' ' << std::quoted(result.peer) << ' ' << result.peer_us << '\n';
}

std::istream &operator>>(std::istream &stream, Result &result) {
    return stream >> result.name >> result.target >> result.heddle_us >> result.heddle_default_us >>
           std::quoted(result.peer) >> result.peer_us;
}

void print_table(const std::vector<Result> &results) {
    std::printf("\n%-26s %-6s %9s %9s  %s", "microseconds", "target", "fast_math", "default", "peer (ratio)");
    const Result *last = nullptr;
    for (const Result &result : results) {
        if (!last || last->name != result.name || last->target != result.target ||
            last->heddle_us != result.heddle_us) {
            std::printf("\n%-26s %-6s %9.2f", result.name.c_str(), result.target.c_str(), result.heddle_us);
            if (result.heddle_default_us > 0) {
                std::printf(" %9.2f", result.heddle_default_us);
            } else {
                std::printf(" %9s", "");
            }
        }
        if (result.peer_us > 0)
            std::printf("  %s %.2f (%.3f)", result.peer.c_str(), result.peer_us, result.heddle_us / result.peer_us);
        else if (!result.peer.empty())
            std::printf("  %s skipped", result.peer.c_str());
        last = &result;
    }
    std::printf("\n");
}

void write_json(const std::string &path, const std::vector<Result> &results) {
    std::ofstream file(path);
    const char *separator = "\n";
    file << '[';
    for (const Result &result : results) {
        file << separator << R"(  {"name": ")" << result.name << R"(", "target": ")" << result.target
             << R"(", "heddle_us": )" << result.heddle_us << R"(, "heddle_default_us": )"
             << (result.heddle_default_us > 0 ? std::to_string(result.heddle_default_us) : "null") << R"(, "peer": ")"
             << result.peer << R"(", "peer_us": )" << (result.peer_us > 0 ? std::to_string(result.peer_us) : "null")
             << '}';
        separator = ",\n";
    }
    if (!(file << "\n]\n" << std::flush)) throw std::runtime_error("cannot write " + path);
}

} // namespace apps
