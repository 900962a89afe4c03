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
                              .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                              .user = p};
}

static bool end_reading(const progress *p, gsp_status status) {
    if (p->shown) fputs("\r            \r", stderr);
    return succeeded(status);
}

bool load_matrix(const options *o, const char *device, session *s) {
    CHECK(gsp_context_create(device, &s->context));
    progress p;
    gsp_read_options reading = begin_reading(o, &p);
    return end_reading(&p, gsp_matrix_read(s->context, o->input, &reading, &s->matrix));
}

bool load_dense(const options *o, const char *path, session *s, gsp_dense *dense) {
    progress p;
    gsp_read_options reading = begin_reading(o, &p);
    return end_reading(&p, gsp_dense_read(s->context, path, &reading, GSP_DEVICE, dense));
}
