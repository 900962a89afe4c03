#include "io/entry_lines.h"

#include <inttypes.h>

static inline void append(const gsp_grammar *g, gsp_triplets *t, int64_t row, int64_t col, double value) {
    if (!g->header.is_array) {
        t->row[t->count] = (int32_t)row;
        t->col[t->count] = (int32_t)col;
    }
    gsp_set_value(t->values, g->type, t->count++, value);
}

GSP_INLINE gsp_status read_index(const gsp_lines *lines, const char **at, const char *what, int64_t most,
                                 int64_t *index) {
    GSP_TRY(gsp_read_integer(lines, at, what, index));
    if (*index < 1 || *index > most)
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "%s is %" PRId64 ", outside the range 1 to %" PRId64, what, *index,
                           most);
    --*index;
    return GSP_OK;
}

static gsp_status read_value(const gsp_grammar *g, const gsp_lines *lines, const char **at, double *value) {
    *at = gsp_skip_blanks(*at);
    if (gsp_ends_line(**at)) return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "the value is missing");
    gsp_number_result result = gsp_parse_real(at, g->type, g->c_locale, value);
    if (result == GSP_NUMBER_OK) return GSP_OK;
    gsp_quote word = gsp_quote_word(*at);
    if (result == GSP_NUMBER_TOO_LARGE)
        return GSP_FAIL_AT(lines, GSP_ERROR_LIMIT, "the value %s is too large for a %s", word.text,
                           gsp_type_name(g->type));
    return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "the value is \"%s\", not a number%s", word.text,
                       strchr(word.text, ',') ? ": write a decimal point, and no commas" : "");
}

/* Either triangle may be the one that is listed. With both, mirroring would silently double the matrix. */
static gsp_status append_mirror_image(const gsp_grammar *g, gsp_part *p, int64_t row, int64_t col, double value) {
    bool skew = g->header.symmetry == GSP_SKEW_SYMMETRIC;
    if (row == col && skew && value != 0)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "a skew-symmetric matrix must have zeros on its diagonal");
    if (row == col) return GSP_OK;
    *(row > col ? &p->tally.below : &p->tally.above) = true;
    if (p->tally.below && p->tally.above)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX,
                           "entries lie on both sides of the diagonal, but the banner declares a symmetry: "
                           "list one triangle, or declare the matrix general");
    append(g, &p->triplets, col, row, skew ? -value : value); // NOLINT(readability-suspicious-call-argument)
    return GSP_OK;
}

static gsp_status parse_line(const gsp_grammar *g, gsp_part *p, const char **at) {
    const gsp_header *h = &g->header;
    int64_t row = 0, col = 0;
    double value = 1;
    *at = gsp_skip_blanks(*at);
    bool is_dos_end_mark = **at == '\x1a' && gsp_ends_line((*at)[1]);
    if (gsp_ends_line(**at) || **at == '%' || is_dos_end_mark) return GSP_OK;
    if (p->tally.listed++ == h->listed)
        return GSP_FAIL_AT(&p->lines, GSP_ERROR_SYNTAX, "more entries than the %" PRId64 " declared", h->listed);
    if (!h->is_array) GSP_TRY(read_index(&p->lines, at, "the row", h->rows, &row));
    if (!h->is_array && !h->is_vector) GSP_TRY(read_index(&p->lines, at, "the column", h->cols, &col));
    if (!h->is_pattern) GSP_TRY(read_value(g, &p->lines, at, &value));
    if (!gsp_ends_line(**at))
        GSP_TRY(gsp_expect_line_end(&p->lines, *at, h->is_pattern ? "the indices of a pattern" : "the value"));
    append(g, &p->triplets, row, col, value);
    return h->symmetry && !h->is_array ? append_mirror_image(g, p, row, col, value) : GSP_OK;
}

static gsp_status parse_lines(const gsp_grammar *g, gsp_part *p) {
    gsp_lines *lines = &p->lines;
    while (lines->next < lines->end) {
        const char *at = lines->next;
        lines->number++;
        if (lines->path) { /* these failures come before any in the line's words */
            gsp_lines trial = *lines;
            GSP_TRY(gsp_lines_skip(&trial));
        }
        GSP_TRY(parse_line(g, p, &at));
        at += at[0] == '\r' && at[1] == '\n';
        if (*at == '\n' && at - lines->next < GSP_LONGEST_LINE)
            lines->next = at + 1;
        else
            GSP_TRY(gsp_lines_skip(lines));
    }
    return GSP_OK;
}

void gsp_parse_part(const gsp_grammar *grammar, gsp_part *part) {
    gsp_part own = *part; /* neighbouring parts share cache lines */
    own.status = parse_lines(grammar, &own);
    *part = own;
}
