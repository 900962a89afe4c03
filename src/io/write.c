/* Writing Matrix Market files. */
#include "core/host.h"
#include "gpusparse/io.h"
#include "io/format.h"
#include "io/numbers.h"
#include "io/whole_file.h"
#include "matrix/entries.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    ENTRIES_PER_PART = 4096,
    LINE_BYTES = 2 * GSP_NUMBER_TEXT_BYTES
};

/* What to write, on the host: triplets, or for an array its values by column. */
typedef struct {
    gsp_pool host;
    gsp_type type;
    int64_t rows, cols, count;
    int32_t block_size;
    bool is_array, compress;
    const int32_t *row, *col;
    const void *values;
    int threads;
    char *text; /* a part for each thread */
} contents;

static bool write_header(gzFile file, const contents *c) {
    if (gzprintf(file, "%%%%MatrixMarket matrix %s real general\n", c->is_array ? "array" : "coordinate") <= 0)
        return false;
    if (c->block_size > 1 && gzprintf(file, "%% ISTL_STRUCT blocked %d %d\n", c->block_size, c->block_size) <= 0)
        return false;
    if (c->is_array) return gzprintf(file, "%" PRId64 " %" PRId64 "\n", c->rows, c->cols) > 0;
    return gzprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", c->rows, c->cols, c->count) > 0;
}

static char *format_part(const contents *c, int64_t first, char *text) {
    for (int64_t k = first; k < gsp_min(first + ENTRIES_PER_PART, c->count); k++) {
        if (!c->is_array) {
            text = gsp_format_integer(text, (uint32_t)c->row[k] + 1);
            *text++ = ' ';
            text = gsp_format_integer(text, (uint32_t)c->col[k] + 1);
            *text++ = ' ';
        }
        text = gsp_format_real(text, gsp_get_value(c->values, c->type, k), c->type);
        *text++ = '\n';
    }
    return text;
}

static int last_error(void) {
    return errno ? errno : EIO;
}

/* Threads take turns to write, and format their next parts meanwhile. */
static int write_entries(gzFile file, const contents *c) {
    _Atomic int error = 0;
#pragma omp parallel for ordered schedule(static, 1) num_threads(c->threads)
    for (int64_t first = 0; first < c->count; first += ENTRIES_PER_PART) {
        char *text = c->text + (int64_t)omp_get_thread_num() * ENTRIES_PER_PART * LINE_BYTES;
        const char *end = error ? text : format_part(c, first, text);
#pragma omp ordered
        if (!error && gzwrite(file, text, (unsigned)(end - text)) <= 0) error = last_error();
    }
    return error;
}

static int write_contents(int descriptor, void *user) {
    const contents *c = user;
    int own = dup(descriptor); /* zlib closes the one that it gets */
    if (own < 0) return errno;
    gzFile file = gzdopen(own, c->compress ? "wb" : "wbT");
    if (!file) return close(own), ENOMEM;
    int error = write_header(file, c) ? write_entries(file, c) : last_error();
    return gzclose(file) == Z_OK || error ? error : last_error();
}

static gsp_status write_file(contents *c, const char *path) {
    gsp_context *context = c->host.context;
    size_t length = strlen(path);
    c->compress = length >= 3 && strcmp(path + length - 3, ".gz") == 0;
    c->threads = (int)gsp_min(c->count / ENTRIES_PER_PART + 1, context->info.units);
    GSP_TRY(GSP_ALLOCATE(&c->host, (int64_t)c->threads * ENTRIES_PER_PART * LINE_BYTES, &c->text));
    gsp_prepare_decimals();
    int error = gsp_write_whole_file(path, write_contents, c);
    if (!error) return GSP_OK;
    return GSP_FAIL(context, error == ENOMEM ? GSP_ERROR_MEMORY : GSP_ERROR_FILE, "%s: cannot write: %s", path,
                    strerror(error));
}

static gsp_status fetch_array(gsp_context *context, gsp_dense dense, contents *c) {
    GSP_TRY(gsp_host_pool_begin(context, &c->host));
    GSP_TRY(gsp_pool_allocate(&c->host, c->count, gsp_type_bytes(c->type), &c->values));
    return gsp_dense_copy(context, dense, gsp_dense_view((void *)c->values, c->type, GSP_HOST, c->rows, c->cols, 0));
}

gsp_status gsp_dense_write(gsp_context *context, gsp_dense dense, const char *path) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE_POINTER(context, path);
    GSP_TRY(gsp_view_check(context, "dense", &dense));
    contents c = {
        .type = dense.type, .rows = dense.rows, .cols = dense.cols, .count = dense.rows * dense.cols, .is_array = true};
    gsp_status status = fetch_array(context, dense, &c);
    if (status == GSP_OK) status = write_file(&c, path);
    gsp_host_pool_end(&c.host);
    return status;
}

static gsp_status fetch_entries(gsp_pool *scratch, const gsp_matrix *matrix, contents *c) {
    gsp_context *context = matrix->context;
    gsp_entries entries;
    GSP_TRY(gsp_host_pool_begin(context, &c->host));
    GSP_TRY(gsp_list_entries(scratch, matrix, GSP_NORMAL, false, &entries));
    c->count = entries.at.count;
    GSP_TRY(gsp_host_reach(&c->host, context, entries.at.row, c->count, sizeof *c->row, &c->row));
    GSP_TRY(gsp_host_reach(&c->host, context, entries.at.col, c->count, sizeof *c->col, &c->col));
    return gsp_host_reach(&c->host, context, entries.values.values, c->count, gsp_type_bytes(c->type), &c->values);
}

gsp_status gsp_matrix_write(gsp_matrix *matrix, const char *path) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_context *context = matrix->context;
    const gsp_pattern *pattern = matrix->pattern;
    GSP_REQUIRE_POINTER(context, path);
    GSP_TRY(gsp_matrix_check_values(matrix));
    if (pattern->format == GSP_FORMAT_DENSE) return gsp_dense_write(context, matrix->values, path);
    /* Dune's comment can declare only whole blocks. */
    bool whole_blocks = pattern->rows % pattern->block_size == 0 && pattern->cols % pattern->block_size == 0;
    contents c = {.type = matrix->values.type,
                  .rows = pattern->rows,
                  .cols = pattern->cols,
                  .block_size = whole_blocks ? pattern->block_size : 1};
    gsp_pool scratch = {.context = context};
    gsp_status status = fetch_entries(&scratch, matrix, &c);
    if (status == GSP_OK) status = write_file(&c, path);
    gsp_pool_clear(&scratch);
    gsp_host_pool_end(&c.host);
    return status;
}
