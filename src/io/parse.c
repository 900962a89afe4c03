#include "io/parse.h"

#include "io/header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENTRIES_PER_REPORT = 1 << 16
};

typedef struct {
    gsp_lines lines;
    gsp_header header;
    locale_t c_locale;
    const gsp_read_options *options;
    gsp_parsed *out;
    int64_t capacity;
    bool seen_below, seen_above;
} parser;

void gsp_parsed_free(gsp_parsed *parsed) {
    free(parsed->row);
    free(parsed->col);
    free(parsed->values);
    *parsed = (gsp_parsed){0};
}

static bool resize(void *pointer, int64_t count, size_t element_bytes) {
    void *array;
    memcpy(&array, pointer, sizeof array);
    array = reallocarray(array, (size_t)count, element_bytes);
    if (array) memcpy(pointer, &array, sizeof array);
    return array != NULL;
}

/* The arrays grow with what the file holds, not with what it declares, which may be false. */
static gsp_status grow(parser *p) {
    gsp_parsed *out = p->out;
    int64_t most =
        p->header.is_array ? p->header.listed : gsp_min(p->header.listed * (p->header.symmetry ? 2 : 1), INT32_MAX);
    if (p->capacity == most)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_LIMIT,
                           "with its symmetry expanded, the matrix has more than %d entries", INT32_MAX);
    p->capacity = gsp_min(gsp_max(2 * p->capacity, ENTRIES_PER_REPORT), most);
    if (resize(&out->values, p->capacity, gsp_type_bytes(p->options->type)) &&
        (out->is_array ||
         (resize(&out->row, p->capacity, sizeof *out->row) && resize(&out->col, p->capacity, sizeof *out->col))))
        return GSP_OK;
    return GSP_FAIL_AT(&p->lines, GSP_ERROR_MEMORY, "out of host memory for %" PRId64 " entries", p->capacity);
}

static gsp_status append(parser *p, int64_t row, int64_t col, double value) {
    gsp_parsed *out = p->out;
    if (out->count == p->capacity) GSP_TRY(grow(p));
    if (!out->is_array) {
        out->row[out->count] = (int32_t)row;
        out->col[out->count] = (int32_t)col;
    }
    gsp_set_value(out->values, p->options->type, out->count++, value);
    return GSP_OK;
}

static gsp_status read_index(const parser *p, const char **at, const char *what, int64_t most, int64_t *index) {
    GSP_TRY(gsp_read_integer(&p->lines, at, what, index));
    if (*index < 1 || *index > most)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "%s is %" PRId64 ", outside the range 1 to %" PRId64, what,
                           *index, most);
    --*index;
    return GSP_OK;
}

static gsp_status read_value(const parser *p, const char **at, double *value) {
    *at = gsp_skip_blanks(*at);
    if (!**at) return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "the value is missing");
    gsp_number_result result = gsp_parse_real(at, p->options->type, p->c_locale, value);
    if (result == GSP_NUMBER_OK) return GSP_OK;
    gsp_quote word = gsp_quote_word(*at);
    if (result == GSP_NUMBER_TOO_LARGE)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_LIMIT, "the value %s is too large for a %s", word.text,
                           gsp_type_name(p->options->type));
    return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "the value is \"%s\", not a number%s", word.text,
                       strchr(word.text, ',') ? ": write a decimal point, and no commas" : "");
}

/* Either triangle may be the one that is listed. With both, mirroring would silently double the matrix. */
static gsp_status append_mirror_image(parser *p, int64_t row, int64_t col, double value) {
    bool skew = p->header.symmetry == GSP_SKEW_SYMMETRIC;
    if (row == col && skew && value != 0)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "a skew-symmetric matrix must have zeros on its diagonal");
    if (row == col) return GSP_OK;
    *(row > col ? &p->seen_below : &p->seen_above) = true;
    if (p->seen_below && p->seen_above)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX,
                           "entries lie on both sides of the diagonal, but the banner declares a symmetry: "
                           "list one triangle, or declare the matrix general");
    return append(p, col, row, skew ? -value : value); // NOLINT(readability-suspicious-call-argument)
}

static gsp_status parse_entry(parser *p, const char *at) {
    const gsp_header *h = &p->header;
    int64_t row = 0, col = 0;
    double value = 1;
    if (!h->is_array) GSP_TRY(read_index(p, &at, "the row", h->rows, &row));
    if (!h->is_array && !h->is_vector) GSP_TRY(read_index(p, &at, "the column", h->cols, &col));
    if (!h->is_pattern) GSP_TRY(read_value(p, &at, &value));
    if (*at) GSP_TRY(gsp_expect_line_end(&p->lines, at, h->is_pattern ? "the indices of a pattern" : "the value"));
    GSP_TRY(append(p, row, col, value));
    return h->symmetry && !h->is_array ? append_mirror_image(p, row, col, value) : GSP_OK;
}

static gsp_status parse_entries(parser *p) {
    const gsp_read_options *options = p->options;
    int64_t listed = p->header.listed, read = 0;
    for (;;) {
        const char *at;
        GSP_TRY(gsp_lines_next(&p->lines, &at));
        if (!at) break;
        at = gsp_skip_blanks(at);
        if (!*at || *at == '%' || strcmp(at, "\x1a") == 0) continue; /* the last is DOS's end-of-file mark */
        if (read == listed)
            return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "more entries than the %" PRId64 " declared", listed);
        GSP_TRY(parse_entry(p, at));
        if (++read % ENTRIES_PER_REPORT == 0 && options->progress && read < listed)
            options->progress((double)read / (double)listed, options->user);
    }
    if (read < listed)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX,
                           "the file ends after %" PRId64 " of the %" PRId64 " entries declared", read, listed);
    if (options->progress) options->progress(1, options->user);
    return GSP_OK;
}

/* An array with a symmetry lists its lower triangle by column, without the diagonal if it is skew. */
static gsp_status expand_triangle(const parser *p) {
    gsp_parsed *out = p->out;
    gsp_type type = p->options->type;
    bool skew = p->header.symmetry == GSP_SKEW_SYMMETRIC;
    int64_t n = out->rows, k = 0;
    void *full;
    GSP_TRY(gsp_host_allocate(p->lines.context, (size_t)(n * n), gsp_type_bytes(type), &full));
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j + skew; i < n; i++) {
            double value = gsp_get_value(out->values, type, k++);
            gsp_set_value(full, type, j + i * n, skew ? -value : value);
            gsp_set_value(full, type, i + j * n, value);
        }
    free(out->values);
    out->values = full;
    out->count = n * n;
    return GSP_OK;
}

static gsp_status parse(parser *p) {
    const gsp_header *h = &p->header;
    GSP_TRY(gsp_read_header(&p->lines, &p->header));
    *p->out = (gsp_parsed){
        .is_array = h->is_array, .rows = (int32_t)h->rows, .cols = (int32_t)h->cols, .block_size = h->block_size};
    GSP_TRY(parse_entries(p));
    return h->is_array && h->symmetry ? expand_triangle(p) : GSP_OK;
}

gsp_status gsp_parse_file(const gsp_context *context, const char *path, const gsp_read_options *options,
                          gsp_parsed *parsed) {
    *parsed = (gsp_parsed){0};
    parser p = {.options = options, .out = parsed};
    GSP_TRY(gsp_make_c_locale(context, &p.c_locale));
    gsp_status status = gsp_lines_open(context, path, &p.lines);
    if (status == GSP_OK) status = parse(&p);
    gsp_lines_close(&p.lines);
    freelocale(p.c_locale);
    return status;
}
