#include "view.h"

int64_t heddle_view_bytes(const view *of) {
    int64_t bytes = element_bytes(word_type(of->type));
    for (int d = 0; d < of->dimensions; ++d) bytes *= of->dim[d].extent;
    return bytes;
}

void heddle_view_runs(const view *of, void (*visit)(void *run, size_t bytes, void *state), void *state) {
    if (heddle_view_bytes(of) == 0) return;
    const int64_t size = element_bytes(word_type(of->type));
    int64_t run = 1, position[HEDDLE_MAX_DIMENSIONS] = {0};
    int first = 0;
    for (; first < of->dimensions && of->dim[first].stride == run; ++first) run *= of->dim[first].extent;
    for (int64_t offset = 0;;) {
        visit(word_pointer(of->address + offset * size), (size_t)(run * size), state);
        int d = first;
        for (; d < of->dimensions && ++position[d] == of->dim[d].extent; ++d) {
            offset -= (of->dim[d].extent - 1) * of->dim[d].stride;
            position[d] = 0;
        }
        if (d == of->dimensions) return;
        offset += of->dim[d].stride;
    }
}
