#include "bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <iostream>
#include <stdexcept>

namespace apps {

Finished run_program(const std::vector<std::string> &command) {
    std::array<int, 2> channel{};
    if (pipe2(channel.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
    std::vector<char *> arguments(command.size() + 1);
    for (size_t i = 0; i < command.size(); i++) arguments[i] = const_cast<char *>(command[i].c_str());
    pid_t child = 0;
    Finished finished;
    finished.started = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(channel[1]);
    std::array<char, 4096> text{};
    for (ssize_t count = 0; (count = read(channel[0], text.data(), text.size())) > 0;)
        finished.output.append(text.data(), count);
    close(channel[0]);
    int status = 0;
    finished.succeeded = finished.started && waitpid(child, &status, 0) == child && status == 0;
    if (WIFSIGNALED(status)) std::cerr << "bench: " << command[0] << ": " << strsignal(WTERMSIG(status)) << '\n';
    return finished;
}

} // namespace apps
