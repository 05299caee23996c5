#include "exclusion.h"

#include <nanobind/nanobind.h>

#include <pthread.h>

#include <condition_variable>
#include <mutex>

namespace heddle::python {

namespace {

/// The GIL guards the counts. The mutex guards `changes`, which only wakes those who wait.
struct State {
    int readers = 0, waiting_editors = 0;
    uint64_t changes = 0;
    std::mutex mutex;
    std::condition_variable changed;
};

thread_local int own_reads = 0;

State &state() {
    static State *current = [] {
        // A forked child has none of the other threads.
        pthread_atfork(nullptr, nullptr, [] { current = new State{.readers = own_reads}; });
        return new State;
    }();
    return *current;
}

void wait_for_change() {
    State &shared = state();
    const uint64_t seen = shared.changes;
    const nanobind::gil_scoped_release released;
    std::unique_lock lock(shared.mutex);
    shared.changed.wait(lock, [&] { return shared.changes != seen; });
}

void announce_change() {
    State &shared = state();
    const std::lock_guard lock(shared.mutex);
    shared.changes++;
    shared.changed.notify_all();
}

} // namespace

Reading::Reading() {
    while (state().waiting_editors > 0 && own_reads == 0) wait_for_change();
    state().readers++;
    own_reads++;
}

Reading::~Reading() {
    own_reads--;
    state().readers--;
    if (state().waiting_editors > 0) announce_change();
}

Editing::Editing() {
    if (state().readers == own_reads) return;
    state().waiting_editors++;
    while (state().readers > own_reads) wait_for_change();
    state().waiting_editors--;
    announce_change();
}

} // namespace heddle::python
