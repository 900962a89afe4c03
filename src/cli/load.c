/* Reading the input files, with progress on a terminal. */
#include "cli/cli.h"

#include <inttypes.h>
#include <unistd.h>

static void show_reading(double fraction, void *user) {
    show_progress(user, "reading %3.0f%%", 100 * fraction);
}

static gsp_read_options begin_reading(const options *o, progress *p) {
    *p = begin_progress();
    return (gsp_read_options){.type = o->use_float ? GSP_FLOAT : GSP_DOUBLE,
                              .format = o->format,
                              .block_size = o->block,
                              .ignore_blocks = o->ignore_blocks,
                              .max_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4,
                              .progress = show_reading,
                              .user = p};
}

static bool end_reading(const progress *p, gsp_status status) {
    end_progress(p);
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

bool load_columns(const options *o, const char *name, const char *path, int64_t rows, session *s, gsp_dense *dense) {
    progress p;
    gsp_read_options reading = begin_reading(o, &p);
    if (!path) {
        CHECK(gsp_dense_create(s->context, reading.type, GSP_DEVICE, rows, 1, dense));
        return succeeded(gsp_dense_fill(s->context, 1, *dense));
    }
    if (!end_reading(&p, gsp_dense_read(s->context, path, &reading, GSP_DEVICE, dense))) return false;
    if (dense->rows == 1 && dense->cols == rows) { /* a vector saved as a row */
        dense->rows = dense->ld = rows;
        dense->cols = 1;
    }
    return dense->rows == rows ||
           complain("%s: %s has %" PRId64 " rows, but the matrix needs %" PRId64, path, name, dense->rows, rows);
}
