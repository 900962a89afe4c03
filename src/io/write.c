/* Writing Matrix Market files. */
#include "core/host.h"
#include "gpusparse/io.h"
#include "io/format.h"
#include "io/numbers.h"
#include "io/whole_file.h"
#include "matrix/entries.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    ENTRIES_PER_PART = 2048,
    PARTS_PER_THREAD = 4,
    MOST_PARTS = 128,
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
    int parts;  /* in a round */
    char *text; /* for the parts of two rounds */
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

typedef struct {
    const contents *contents;
    gzFile file;
    int64_t round;
    char *ends[2][MOST_PARTS];
    int error;
} writer;

static char *part_text(const writer *w, int64_t round, int part) {
    return w->contents->text + (round % 2 * w->contents->parts + part) * ENTRIES_PER_PART * LINE_BYTES;
}

static void write_round(writer *w, int64_t round) {
    for (int part = 0; part < w->contents->parts && !w->error; part++) {
        const char *text = part_text(w, round, part), *end = w->ends[round % 2][part];
        if (end > text && gzwrite(w->file, text, (unsigned)(end - text)) <= 0) w->error = last_error();
    }
}

static void format_round_part(void *args, int part) {
    writer *w = args;
    int64_t first = (w->round * w->contents->parts + part) * ENTRIES_PER_PART;
    w->ends[w->round % 2][part] = format_part(w->contents, first, part_text(w, w->round, part));
}

/* One thread writes the last round's parts while the others format the next. */
static void write_or_format(void *args, int number) {
    writer *w = args;
    if (number == 0)
        write_round(w, w->round - 1);
    else
        format_round_part(w, number - 1);
}

static int write_entries(gzFile file, const contents *c) {
    writer w = {.contents = c, .file = file};
    gsp_host_run_jobs(c->host.context, c->parts, format_round_part, &w);
    for (w.round = 1; w.round * c->parts * ENTRIES_PER_PART < c->count && !w.error; w.round++)
        gsp_host_run_jobs(c->host.context, c->parts + 1, write_or_format, &w);
    write_round(&w, w.round - 1);
    return w.error;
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
    c->parts = (int)gsp_min(c->count / ENTRIES_PER_PART + 1,
                            gsp_min((int64_t)PARTS_PER_THREAD * gsp_host_threads(context), MOST_PARTS));
    GSP_TRY(GSP_ALLOCATE(&c->host, 2LL * c->parts * ENTRIES_PER_PART * LINE_BYTES, &c->text));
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
