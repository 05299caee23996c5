#include "options.h"

#include <charconv>
#include <stdexcept>

namespace heddle::runner {

const char *const usage = R"(Usage: PROGRAM [OPTION]... [ARGUMENT=VALUE]...
Runs the pipeline that it is linked with.

A scalar is a number, true, false, default or estimate. An output is the file to write. An input buffer is a file
(.png .jpg .pgm .ppm .npy .mat .tmp), whose samples are converted to the input's type, or one of
  zero:SHAPE  constant:VALUE:SHAPE  identity:SHAPE  random:SEED:SHAPE
where SHAPE is [WIDTH,HEIGHT,...], auto (what the outputs need), estimate or estimate_then_auto.

  --describe                        list the arguments, and run nothing
  --name=NAME                       which pipeline, if there are several
  --output_extents=[W,H,...]        or estimate; by default, what the first input buffer allows
  --default_input_buffers[=VALUE]   for those not given (zero:auto)
  --default_input_scalars[=VALUE]   for those not given (estimate,default)
  --estimate_all                    take every shape and value from the estimates, with random inputs
  --benchmarks=all                  time it
  --benchmark_min_time=SECONDS      for at least this long (0.1)
  --track_memory                    report the most host memory that its intermediates took
  --parsable_output                 print figures as NAME KEY VALUE
  --verbose, --quiet                print each buffer's shape; print no warning
  --success                         print "Success!" at the end
)";

void fail(const std::string &cause, const std::string &remedy) {
    throw std::runtime_error(cause + '\n' + remedy);
}

std::vector<std::string> split(const std::string &text, char separator) {
    std::vector<std::string> parts(1);
    for (const char c : text) {
        if (c == separator) {
            parts.emplace_back();
        } else {
            parts.back() += c;
        }
    }
    return parts;
}

namespace {

void apply_option(Options &options, const std::string &name, const std::string &value) {
    const std::map<std::string, bool Options::*> switches{
        {"help", &Options::help},      {"describe", &Options::describe}, {"track_memory", &Options::track_memory},
        {"quiet", &Options::quiet},    {"verbose", &Options::verbose},   {"parsable_output", &Options::parsable},
        {"success", &Options::success}};
    auto or_else = [&](const char *usual) { return value.empty() ? usual : value; };
    auto require = [&](bool is_valid, const char *wanted) {
        if (!is_valid) fail("--" + name + " cannot be \"" + value + "\".", std::string("Give ") + wanted + ".");
    };
    if (const auto found = switches.find(name); found != switches.end()) {
        require(value.empty() || value == "true" || value == "false", "true or false");
        options.*found->second = value != "false";
    } else if (name == "name") {
        options.name = value;
    } else if (name == "output_extents") {
        require(!value.empty(), "[WIDTH,HEIGHT,...] or estimate");
        options.output_extents = value;
    } else if (name == "default_input_buffers") {
        options.default_buffers = or_else("zero:auto");
    } else if (name == "default_input_scalars") {
        options.default_scalars = or_else("estimate,default");
    } else if (name == "estimate_all") {
        if (options.default_buffers.empty()) options.default_buffers = "random:0:estimate_then_auto";
        if (options.default_scalars.empty()) options.default_scalars = "estimate,default";
        if (options.output_extents.empty()) options.output_extents = "estimate";
    } else if (name == "benchmarks") {
        require(value.empty() || value == "all", "all");
        options.benchmark = true;
    } else if (name == "benchmark_min_time") {
        const char *end = value.data() + value.size();
        const auto parsed = std::from_chars(value.data(), end, options.least_seconds);
        require(parsed.ec == std::errc() && parsed.ptr == end && options.least_seconds >= 0 &&
                    options.least_seconds <= 3600,
                "from 0 to 3600 seconds");
    } else {
        fail("There is no option --" + name + ".", "See --help.");
    }
}

} // namespace

Options parse_options(const std::vector<std::string> &words) {
    Options options;
    for (const std::string &word : words) {
        const size_t equals = word.find('='), dashes = word.find_first_not_of('-');
        const std::string value = equals == std::string::npos ? "" : word.substr(equals + 1);
        if (dashes == 1 || dashes == 2) {
            apply_option(options, word.substr(dashes, equals - dashes), value);
        } else if (value.empty()) {
            fail("\"" + word + "\" is neither an option nor ARGUMENT=VALUE.", "See --help.");
        } else if (!options.values.emplace(word.substr(0, equals), value).second) {
            fail("\"" + word.substr(0, equals) + "\" is given twice.", "Give it once.");
        }
    }
    return options;
}

} // namespace heddle::runner
