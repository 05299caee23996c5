// A user context that records what a pipeline prints and traces.
#pragma once

#include "correctness/checks.h"

#include <mutex>
#include <thread>

namespace heddle::test {

struct Event {
    halide_trace_event_code_t code;
    std::string func, tag;
    std::vector<int> coordinates, values; ///< Values only of int32 Funcs.
    int element, parent;
    std::thread::id thread;
};

struct Observer : JITUserContext {
    std::mutex mutex;
    std::string printed;
    std::vector<Event> events; ///< An event's id is its position plus 1.

    Observer() {
        handlers.custom_print = [](JITUserContext *context, const char *text) {
            auto &self = *static_cast<Observer *>(context);
            const std::lock_guard lock(self.mutex);
            self.printed += text;
        };
        handlers.custom_trace = [](JITUserContext *context, const halide_trace_event_t *event) {
            auto &self = *static_cast<Observer *>(context);
            const auto *values = static_cast<const int *>(event->value);
            const int count = values && event->type.code == halide_type_int ? event->type.lanes : 0;
            const std::lock_guard lock(self.mutex);
            self.events.push_back({event->event,
                                   event->func,
                                   event->trace_tag,
                                   {event->coordinates, event->coordinates + event->dimensions},
                                   {values, values + count},
                                   event->value_index,
                                   event->parent_id,
                                   std::this_thread::get_id()});
            return static_cast<int32_t>(self.events.size());
        };
    }

    std::vector<Event> of(halide_trace_event_code_t code, const Func &func) const {
        std::vector<Event> found;
        for (const Event &event : events)
            if (event.code == code && event.func == func.name()) found.push_back(event);
        return found;
    }

    /// How many points `func` stores in one more run of `output`.
    size_t count_stores(Func func, Func output, const std::vector<int> &sizes) {
        events.clear();
        output.realize(this, sizes, host());
        size_t count = 0;
        for (const Event &event : of(halide_trace_store, func)) count += event.values.size();
        return count;
    }
};

} // namespace heddle::test
