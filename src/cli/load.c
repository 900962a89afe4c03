/* Reading the input files, with progress on a terminal. */
#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    double next_time;
    bool shown;
} progress;

static const double SECONDS_BETWEEN_REPORTS = 0.1;

static void show_progress(double fraction, void *user) {
    progress *p = user;
    if (seconds_now() < p->next_time) return;
    fprintf(stderr, "\rreading %3.0f%%", 100 * fraction);
    *p = (progress){seconds_now() + SECONDS_BETWEEN_REPORTS, true};
}

static gsp_read_options begin_reading(const options *o, progress *p) {
    *p = (progress){seconds_now() + SECONDS_BETWEEN_REPORTS, false};
    return (gsp_read_options){.type = o->use_float ? GSP_FLOAT : GSP_DOUBLE,
                              .format = o->format,
                              .block_size = o->block,
                              .ignore_blocks = o->ignore_blocks,
                              .max_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4,
                              .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                              .user = p};
}

static bool end_reading(const progress *p, gsp_status status) {
    if (p->shown) fputs("\r            \r", stderr);
    return succeeded(status);
}

static bool read_matrix(const options *o, const char *path, session *s, gsp_matrix **matrix) {
    progress p;
    gsp_read_options reading = begin_reading(o, &p);
    return end_reading(&p, gsp_matrix_read(s->context, path, &reading, matrix));
}

bool load_matrix(const options *o, const char *device, session *s) {
    gsp_status status = gsp_context_create(device, &s->context);
    if (status == GSP_ERROR_ARGUMENT) exit_with_usage(NULL, "--backend: %s", gsp_last_error());
    CHECK(status);
    return read_matrix(o, o->input, s, &s->matrix);
}

bool load_second_matrix(const options *o, session *s) {
    return read_matrix(o, o->second_input, s, &s->second);
}

bool load_dense(const options *o, const char *path, session *s, gsp_dense *dense) {
    progress p;
    gsp_read_options reading = begin_reading(o, &p);
    return end_reading(&p, gsp_dense_read(s->context, path, &reading, GSP_DEVICE, dense));
}
