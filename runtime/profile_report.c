// What has been measured, as rows and as tables.
#include "profile_data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*row_visitor)(void *user, const heddle_profile_row *row);

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static double total_of(const measured *pipeline, int64_t meter, int figure) {
    double total = 0;
    for (slot *each = pipeline->slots; each; each = each->next) total += (double)*figure_of(each, meter, figure);
    return total;
}

static double samples_under(const measured *pipeline, int32_t root) {
    double samples = 0;
    for (int64_t i = 0; i < pipeline->count; ++i)
        if (pipeline->meters[i].meter.root == root) samples += (double)pipeline->meters[i].samples;
    return samples;
}

static heddle_profile_row row_of_func(const measured *pipeline, int32_t func) {
    heddle_profile_row row = {pipeline->name, pipeline->meters[func].meter.name, HEDDLE_PROFILE_FUNC, 1,
                              pipeline->calls};
    double computed = 0, needed = 0;
    for (int32_t i = func; i < pipeline->count; ++i) {
        const measured_meter *own = &pipeline->meters[i], *root = &pipeline->meters[own->meter.root];
        if (own->meter.func != func) continue;
        const double samples = samples_under(pipeline, own->meter.root);
        const double share = samples > 0 ? (double)own->samples / samples : own == root;
        row.seconds += share * (double)root->nanoseconds * 1e-9;
        if (own->samples) row.threads = ratio(samples, (double)root->ticks);
        row.in_kernel &= own->meter.in_kernel;
        if (own->peak_bytes > row.bytes) row.bytes = own->peak_bytes;
        computed += total_of(pipeline, i, HEDDLE_RT_POINTS_COMPUTED);
        const double needed_here = total_of(pipeline, i, HEDDLE_RT_POINTS_NEEDED);
        if (needed_here > needed) needed = needed_here;
    }
    row.recomputation = ratio(computed, needed);
    return row;
}

static void visit_rows(const measured *pipeline, row_visitor visit, void *user) {
    visit(user, &(heddle_profile_row){pipeline->name, pipeline->name, HEDDLE_PROFILE_PIPELINE, 0, pipeline->calls,
                                      (double)pipeline->nanoseconds * 1e-9});
    for (int32_t i = 0; i < pipeline->count; ++i) {
        if (pipeline->meters[i].meter.func != i) continue;
        const heddle_profile_row row = row_of_func(pipeline, i);
        visit(user, &row);
    }
    for (int kind = HEDDLE_PROFILE_KERNEL; kind <= HEDDLE_PROFILE_SHARED_ACCESSES; ++kind) {
        for (const device_row *row = pipeline->device_rows; row; row = row->next) {
            if (row->kind != kind || !row->count) continue;
            const double seconds = (double)(row->nanoseconds + row->untimed * row->latest_nanoseconds) * 1e-9;
            visit(user, &(heddle_profile_row){pipeline->name, row->name, kind, 0, row->count + row->untimed, seconds,
                                              .bytes = row->bytes, row->transactions, row->least_transactions});
        }
    }
}

void heddle_profile_rows(row_visitor visit, void *user) {
    heddle_collect_device_times();
    pthread_mutex_lock(&heddle_profiler.lock);
    for (const measured *each = heddle_profiler.pipelines; each; each = each->next)
        if (each->calls) visit_rows(each, visit, user);
    pthread_mutex_unlock(&heddle_profiler.lock);
}

typedef struct {
    FILE *text;
    double calls, seconds;
    const char *heading;
} table;

static void write_cell(FILE *text, int width, int decimals, double value) {
    if (value > 0)
        fprintf(text, " %*.*f", width, decimals, value);
    else
        fprintf(text, " %*s", width, "-");
}

static void write_heading(table *own, const char *heading) {
    if (heading != own->heading) fputs(heading, own->text);
    own->heading = heading;
}

static void write_row(void *user, const heddle_profile_row *row) {
    table *own = user;
    if (row->kind == HEDDLE_PROFILE_PIPELINE) {
        *own = (table){own->text, (double)row->count, row->seconds};
        fprintf(own->text, "Profile of %s: %lld call%s, %.3f ms each on the host\n", row->name, (long long)row->count,
                row->count == 1 ? "" : "s", 1e3 * row->seconds / own->calls);
    } else if (row->kind == HEDDLE_PROFILE_FUNC) {
        write_heading(own, "         ms       %  threads   peak bytes  recomputed  Func\n");
        write_cell(own->text, 10, 3, 1e3 * row->seconds / own->calls);
        write_cell(own->text, 7, 1, 100 * ratio(row->seconds, own->seconds));
        write_cell(own->text, 8, 1, row->threads);
        write_cell(own->text, 12, 0, (double)row->bytes);
        write_cell(own->text, 11, 2, row->recomputation);
        fprintf(own->text, "  %s%s\n", row->name, row->in_kernel ? " (inside a kernel)" : "");
    } else if (row->kind <= HEDDLE_PROFILE_COPY) {
        write_heading(own, "         ms   times        bytes  on the device\n");
        write_cell(own->text, 10, 3, 1e3 * row->seconds / own->calls);
        write_cell(own->text, 7, 1, (double)row->count / own->calls);
        write_cell(own->text, 12, 0, (double)row->bytes / own->calls);
        fprintf(own->text, "  %s %s\n", row->kind == HEDDLE_PROFILE_KERNEL ? "kernel" : "copy", row->name);
    } else {
        write_heading(own, "   accesses  transactions over the least  memory\n");
        write_cell(own->text, 10, 0, (double)row->count / own->calls);
        write_cell(own->text, 28, 2, ratio((double)row->transactions, (double)row->least_transactions));
        fprintf(own->text, "  %s %s\n", row->kind == HEDDLE_PROFILE_GLOBAL_ACCESSES ? "global" : "shared", row->name);
    }
}

/// Of all the pipelines, or of `only`.
static void report(heddle_context *context, const measured *only, bool if_new) {
    char *text = NULL;
    size_t length = 0;
    table own = {open_memstream(&text, &length)};
    if (!own.text) return;
    heddle_collect_device_times();
    pthread_mutex_lock(&heddle_profiler.lock);
    for (measured *each = heddle_profiler.pipelines; each; each = each->next) {
        if ((only && each != only) || each->calls == (if_new ? each->reported_calls : 0)) continue;
        visit_rows(each, write_row, &own);
        each->reported_calls = each->calls;
    }
    pthread_mutex_unlock(&heddle_profiler.lock);
    fclose(own.text);
    if (length) heddle_print(context, text);
    free(text);
}

void heddle_profile_report(heddle_context *context) {
    report(context, NULL, false);
}

void heddle_rt_profile_report_last(heddle_context *context) {
    if (heddle_last_profiled) report(context, heddle_last_profiled, true);
}

void heddle_profile_at_exit(void) {
    static bool is_done;
    if (is_done) return;
    is_done = true;
    report(NULL, NULL, true);
    const char *path = getenv("HEDDLE_PROFILE_TRACE"); // NOLINT(concurrency-mt-unsafe)
    if (path && *path && heddle_profile_write_trace(NULL, path)) fprintf(stderr, "%s\n", heddle_last_error());
}
