/* Writing Matrix Market files. */
#include "gpusparse/io.h"
#include "io/numbers.h"
#include "io/whole_file.h"
#include "matrix/entries.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* What to write, on the host: triplets, or without `row` an array by column. */
typedef struct {
    gsp_type type;
    int64_t rows, cols, count;
    int32_t block_size;
    int32_t *row, *col;
    void *values;
    bool compress;
    locale_t c_locale;
} contents;

static bool write_header(gzFile file, const contents *c) {
    if (gzprintf(file, "%%%%MatrixMarket matrix %s real general\n", c->row ? "coordinate" : "array") <= 0) return false;
    if (c->block_size > 1 && gzprintf(file, "%% ISTL_STRUCT blocked %d %d\n", c->block_size, c->block_size) <= 0)
        return false;
    if (!c->row) return gzprintf(file, "%" PRId64 " %" PRId64 "\n", c->rows, c->cols) > 0;
    return gzprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", c->rows, c->cols, c->count) > 0;
}

static bool write_entry(gzFile file, const contents *c, int64_t k) {
    char line[3 * GSP_NUMBER_TEXT_BYTES], *end = line;
    if (c->row) {
        end = gsp_format_integer(end, (uint64_t)c->row[k] + 1);
        *end++ = ' ';
        end = gsp_format_integer(end, (uint64_t)c->col[k] + 1);
        *end++ = ' ';
    }
    end = gsp_format_real(end, gsp_get_value(c->values, c->type, k), c->type, c->c_locale);
    *end++ = '\n';
    return gzwrite(file, line, (unsigned)(end - line)) > 0;
}

static int write_contents(int descriptor, void *user) {
    enum {
        BUFFER_BYTES = 1 << 17
    };
    const contents *c = user;
    int own = dup(descriptor); /* zlib closes the one that it gets */
    if (own < 0) return errno;
    gzFile file = gzdopen(own, c->compress ? "wb" : "wbT");
    if (!file) return close(own), ENOMEM;
    gzbuffer(file, BUFFER_BYTES);
    bool written = write_header(file, c);
    for (int64_t k = 0; written && k < c->count; k++)
        written = write_entry(file, c, k);
    int error = written ? 0 : errno;
    if (gzclose(file) == Z_OK && written) return 0;
    if (!error) error = errno;
    return error ? error : EIO;
}

static gsp_status write_file(gsp_context *context, contents *c, const char *path) {
    size_t length = strlen(path);
    c->compress = length >= 3 && strcmp(path + length - 3, ".gz") == 0;
    GSP_TRY(gsp_make_c_locale(context, &c->c_locale));
    int error = gsp_write_whole_file(path, write_contents, c);
    freelocale(c->c_locale);
    return error ? GSP_FAIL(context, GSP_ERROR_FILE, "%s: cannot write: %s", path, strerror(error)) : GSP_OK;
}

gsp_status gsp_dense_write(gsp_context *context, gsp_dense dense, const char *path) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE_POINTER(context, path);
    GSP_TRY(gsp_view_check(context, "dense", &dense));
    contents c = {.type = dense.type, .rows = dense.rows, .cols = dense.cols, .count = dense.rows * dense.cols};
    GSP_TRY(gsp_host_allocate(context, (size_t)c.count, gsp_type_bytes(c.type), &c.values));
    gsp_status status = gsp_dense_copy(context, dense, gsp_dense_view(c.values, c.type, GSP_HOST, c.rows, c.cols, 0));
    if (status == GSP_OK) status = write_file(context, &c, path);
    free(c.values);
    return status;
}

static gsp_status fetch_new(gsp_context *context, const void *device, int64_t count, size_t element_bytes,
                            void *pointer) {
    void *host;
    GSP_TRY(gsp_host_allocate(context, (size_t)count, element_bytes, &host));
    memcpy(pointer, &host, sizeof host);
    return gsp_fetch(context, host, device, count * (int64_t)element_bytes);
}

static gsp_status fetch_entries(gsp_pool *scratch, const gsp_matrix *matrix, contents *c) {
    gsp_entries entries;
    GSP_TRY(gsp_list_entries(scratch, matrix, GSP_NORMAL, false, &entries));
    c->count = entries.at.count;
    GSP_TRY(fetch_new(matrix->context, entries.at.row, c->count, sizeof *c->row, &c->row));
    GSP_TRY(fetch_new(matrix->context, entries.at.col, c->count, sizeof *c->col, &c->col));
    return fetch_new(matrix->context, entries.values.values, c->count, gsp_type_bytes(c->type), &c->values);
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
    gsp_pool_clear(&scratch);
    if (status == GSP_OK) status = write_file(context, &c, path);
    free(c.row);
    free(c.col);
    free(c.values);
    return status;
}
