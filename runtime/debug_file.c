// debug_to_file: NumPy's .npy, version 1.0, and for any other name ImageStack's .tmp, which has four dimensions.
#include "view.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void write_run(void *run, size_t bytes, void *file) {
    fwrite(run, 1, bytes, file);
}

static bool write_npy_header(FILE *file, const view *of) {
    const heddle_type type = word_type(of->type);
    if (type.code > HEDDLE_TYPE_FLOAT) return false;
    char header[1024];
    int length = sprintf(header, "{'descr': '<%c%d', 'fortran_order': False, 'shape': (",
                         type.bits == 1 ? 'b' : "iuf"[type.code], (int)element_bytes(type));
    for (int64_t d = of->dimensions; d-- > 0;)
        length += sprintf(header + length, "%lld,", (long long)of->dim[d].extent);
    length += sprintf(header + length, ")}");
    enum { PREAMBLE_BYTES = 10, DATA_ALIGNMENT = 64 };
    while ((PREAMBLE_BYTES + length + 1) % DATA_ALIGNMENT) header[length++] = ' ';
    header[length++] = '\n';
    fprintf(file, "\x93NUMPY%c%c%c%c%.*s", 1, 0, length % 256, length / 256, length, header);
    return true;
}

static bool write_tmp_header(FILE *file, const view *of) {
    const heddle_type type = word_type(of->type);
    if (of->dimensions > 4 || type.code > HEDDLE_TYPE_FLOAT || (type.code == HEDDLE_TYPE_FLOAT && type.bits == 16))
        return false;
    int32_t header[] = {1, 1, 1, 1, type.bits == 64};
    for (int d = 0; d < of->dimensions; ++d) header[d] = (int32_t)of->dim[d].extent;
    // After float and double come the integers by size, each unsigned and then signed.
    if (type.code != HEDDLE_TYPE_FLOAT)
        header[4] = 2 + 2 * __builtin_ctzll((uint64_t)element_bytes(type)) + (type.code == HEDDLE_TYPE_INT);
    fwrite(header, sizeof header, 1, file);
    return true;
}

int heddle_rt_write_file(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)lanes;
    const char *path = word_pointer(words[0]), *extension = strrchr(path, '.');
    const view *values = (const view *)(words + 1);
    // The old file stays until the new one is whole.
    char *partial = NULL;
    if (asprintf(&partial, "%s.%d.partial", path, (int)gettid()) < 0) partial = NULL;
    FILE *file = partial ? fopen(partial, "wbe") : NULL;
    const bool is_npy = extension && strcmp(extension, ".npy") == 0;
    const bool fits = !file || (is_npy ? write_npy_header(file, values) : write_tmp_header(file, values));
    bool written = file && fits;
    if (written) heddle_view_runs(values, write_run, file);
    if (file) written &= !ferror(file);
    if (file) written &= fclose(file) == 0;
    written = written && rename(partial, path) == 0;
    char reason[128];
    const char *why = fits ? strerror_r(errno, reason, sizeof reason) : "its format lacks that type or shape";
    if (file && !written) remove(partial);
    free(partial);
    if (written) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_FILE, "debug_to_file cannot write %s: %s.\n  Name another file%s.",
                          path, why, fits || is_npy ? "" : ", ending in .npy");
}
