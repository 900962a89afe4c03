#include "io/header.h"

#include "gpusparse/formats.h"

#include <inttypes.h>

gsp_quote gsp_quote_word(const char *word) {
    gsp_quote quote = {{0}};
    for (size_t i = 0; i + 1 < sizeof quote.text && !gsp_ends_word(word[i]); i++)
        quote.text[i] = (char)(word[i] > ' ' && word[i] <= '~' ? word[i] : '?');
    return quote;
}

void gsp_report_integer(const gsp_lines *lines, const char *at, const char *what, gsp_number_result result) {
    if (gsp_ends_line(*at))
        gsp_lines_report(lines, GSP_ERROR_SYNTAX, "%s is missing", what);
    else if (result == GSP_NUMBER_TOO_LARGE)
        gsp_lines_report(lines, GSP_ERROR_LIMIT, "%s is %s, beyond the limit of %d", what, gsp_quote_word(at).text,
                         INT32_MAX);
    else
        gsp_lines_report(lines, GSP_ERROR_SYNTAX, "%s is \"%s\", not a whole number", what, gsp_quote_word(at).text);
}

gsp_status gsp_expect_line_end(const gsp_lines *lines, const char *at, const char *after) {
    at = gsp_skip_blanks(at);
    if (gsp_ends_line(*at) || *at == '%') return GSP_OK;
    return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "unexpected \"%s\" after %s", gsp_quote_word(at).text, after);
}

/* Moves past the next word if it is `lower_case`, in any case. strcasecmp would follow the locale. */
static bool take_word(const char **text, const char *lower_case) {
    const char *at = gsp_skip_blanks(*text);
    for (; *lower_case; at++, lower_case++)
        if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *lower_case) return false;
    if (!gsp_ends_word(*at)) return false;
    *text = at;
    return true;
}

static gsp_status unknown_word(const gsp_lines *lines, const char *at, const char *kind, const char *choices) {
    at = gsp_skip_blanks(at);
    if (gsp_ends_line(*at)) return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "the banner lacks its %s: %s", kind, choices);
    return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "the banner's %s is \"%s\", not %s", kind, gsp_quote_word(at).text,
                       choices);
}

static gsp_status parse_banner(const gsp_lines *lines, const char *at, gsp_header *h) {
    if (!take_word(&at, "%%matrixmarket") && !take_word(&at, "%matrixmarket"))
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX,
                           "not a Matrix Market file: it starts with \"%s\", not %%%%MatrixMarket",
                           gsp_quote_word(gsp_skip_blanks(at)).text);
    h->is_vector = take_word(&at, "vector");
    if (!h->is_vector && !take_word(&at, "matrix")) return unknown_word(lines, at, "object", "matrix or vector");
    h->is_array = take_word(&at, "array");
    if (!h->is_array && !take_word(&at, "coordinate")) return unknown_word(lines, at, "format", "coordinate or array");
    if (take_word(&at, "complex")) return GSP_FAIL_AT(lines, GSP_ERROR_UNSUPPORTED, "complex values are not supported");
    h->is_pattern = take_word(&at, "pattern");
    if (!h->is_pattern && !take_word(&at, "real") && !take_word(&at, "double") && !take_word(&at, "integer") &&
        !take_word(&at, "unsigned-integer"))
        return unknown_word(lines, at, "field", "real, integer or pattern");
    if (take_word(&at, "symmetric") || take_word(&at, "hermitian"))
        h->symmetry = GSP_SYMMETRIC;
    else if (take_word(&at, "skew-symmetric"))
        h->symmetry = GSP_SKEW_SYMMETRIC;
    else if (!take_word(&at, "general"))
        return unknown_word(lines, at, "symmetry", "general, symmetric, skew-symmetric or hermitian");
    if (h->is_pattern && h->is_array) return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "an array cannot be a pattern");
    if (h->is_vector && h->symmetry) return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "a vector cannot have a symmetry");
    return gsp_expect_line_end(lines, at, "the banner");
}

static gsp_status read_count(const gsp_lines *lines, const char **at, const char *what, int64_t most, int64_t *count) {
    GSP_TRY(gsp_read_integer(lines, at, what, count));
    if (*count < 0) return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "%s is negative: %" PRId64, what, *count);
    if (*count > most)
        return GSP_FAIL_AT(lines, GSP_ERROR_LIMIT, "%s is %" PRId64 ", beyond the limit of %" PRId64, what, *count,
                           most);
    return GSP_OK;
}

/* Dune's "% ISTL_STRUCT blocked R C". Blocks that are not square, as in its vectors, say nothing that BSR can use. */
static gsp_status parse_comment(const gsp_lines *lines, const char *at, gsp_header *h) {
    while (*at == '%')
        at++;
    if (!take_word(&at, "istl_struct") || !take_word(&at, "blocked")) return GSP_OK;
    int64_t height, width;
    GSP_TRY(read_count(lines, &at, "the block's height", GSP_MAX_BLOCK_SIZE, &height));
    GSP_TRY(read_count(lines, &at, "the block's width", GSP_MAX_BLOCK_SIZE, &width));
    h->block_size = height == width ? (int32_t)height : 0;
    return GSP_OK;
}

static gsp_status parse_sizes(const gsp_lines *lines, const char *at, gsp_header *h) {
    h->cols = 1;
    GSP_TRY(read_count(lines, &at, "the number of rows", INT32_MAX, &h->rows));
    if (!h->is_vector) GSP_TRY(read_count(lines, &at, "the number of columns", INT32_MAX, &h->cols));
    if (!h->is_array) GSP_TRY(read_count(lines, &at, "the number of entries", INT32_MAX, &h->listed));
    GSP_TRY(gsp_expect_line_end(lines, at, "the sizes"));
    if (h->symmetry && h->rows != h->cols)
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX,
                           "a matrix with a symmetry must be square, not %" PRId64 " x %" PRId64, h->rows, h->cols);
    if (h->is_array && h->symmetry) h->listed = h->rows * (h->rows + (h->symmetry == GSP_SYMMETRIC ? 1 : -1)) / 2;
    if (h->is_array && !h->symmetry) h->listed = h->rows * h->cols;
    return GSP_OK;
}

gsp_status gsp_read_header(gsp_text_file *file, gsp_header *header) {
    const gsp_lines *lines = &file->lines;
    *header = (gsp_header){0};
    for (bool has_banner = false;;) {
        const char *at;
        GSP_TRY(gsp_text_next_line(file, &at));
        if (!at)
            return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX,
                               has_banner ? "the file ends before its sizes" : "the file is empty");
        at = gsp_skip_blanks(at);
        if (gsp_ends_line(*at)) continue;
        if (has_banner && *at != '%') return parse_sizes(lines, at, header);
        GSP_TRY(has_banner ? parse_comment(lines, at, header) : parse_banner(lines, at, header));
        has_banner = true;
    }
}
