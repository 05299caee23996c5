#include "fuzz/outcome.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <regex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace heddle::fuzz {
namespace {

void write_outcome(FILE *file, const Outcome &outcome) {
    std::fprintf(file, "%d %d %d;%s%c%s%c", static_cast<int>(outcome.verdict), outcome.fast_runs, outcome.general_runs,
                 outcome.message.c_str(), 0, outcome.check.c_str(), 0);
}

std::string read_until(FILE *file, char end) {
    std::string text;
    for (int next = std::fgetc(file); next != EOF && next != end; next = std::fgetc(file)) {
        text += static_cast<char>(next);
    }
    return text;
}

Outcome read_outcome(FILE *file) {
    const std::string verdict = read_until(file, ' ');
    if (verdict.empty()) return {.verdict = Verdict::Crashed, .message = "the process ended without a result"};
    return {static_cast<Verdict>(std::stoi(verdict)), std::stoi(read_until(file, ' ')),
            std::stoi(read_until(file, ';')), read_until(file, 0), read_until(file, 0)};
}

[[noreturn]] void run_child(const std::function<Outcome()> &work, unsigned timeout_seconds, int descriptor) noexcept {
    // A test framework's handlers would report the crash as their own.
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM}) std::signal(signal, SIG_DFL);
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
    alarm(timeout_seconds);
    FILE *file = fdopen(descriptor, "w");
    write_outcome(file, work());
    std::fflush(nullptr);
    _exit(0);
}

} // namespace

std::string Outcome::signature() const {
    const std::string name = verdict_names[static_cast<size_t>(verdict)];
    if (!check.empty()) return name + ": a wrong value";
    static const std::regex particulars(R"(\b(r?v\d+\w*|[xyz])\b|-?\d+|\$)");
    const std::string cause = message.substr(0, message.find('\n'));
    // An internal error is known by the line that raised it.
    return name + ": " + (verdict == Verdict::InternalError ? cause : std::regex_replace(cause, particulars, "#"));
}

Outcome isolated(const std::function<Outcome()> &work, unsigned timeout_seconds) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) run_child(work, timeout_seconds, ends[1]);

    close(ends[1]);
    FILE *file = fdopen(ends[0], "r");
    Outcome outcome = read_outcome(file);
    std::fclose(file);
    int status = 0;
    waitpid(child, &status, 0);
    if (!WIFSIGNALED(status)) return outcome;
    if (WTERMSIG(status) == SIGALRM) return {.verdict = Verdict::Hung, .message = "the time limit passed"};
    return {.verdict = Verdict::Crashed, .message = strsignal(WTERMSIG(status))};
}

} // namespace heddle::fuzz
