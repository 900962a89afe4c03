/* The lines of a Matrix Market file that come before its entries, and the words that lines are made of. */
#ifndef GSP_IO_HEADER_H
#define GSP_IO_HEADER_H

#include "io/lines.h"
#include "io/numbers.h"

typedef enum gsp_symmetry {
    GSP_GENERAL,
    GSP_SYMMETRIC,
    GSP_SKEW_SYMMETRIC,
} gsp_symmetry;

typedef struct gsp_header {
    bool is_vector, is_array, is_pattern;
    gsp_symmetry symmetry;
    int64_t rows, cols;
    int64_t listed; /* the entries that follow */
    int32_t block_size;
} gsp_header;

gsp_status gsp_read_header(gsp_text_file *file, gsp_header *header);

/* A word's start, cut short and with anything unprintable replaced, for a message. */
typedef struct gsp_quote {
    char text[44];
} gsp_quote;
gsp_quote gsp_quote_word(const char *word);

__attribute__((cold)) void gsp_report_integer(const gsp_lines *lines, const char *at, const char *what,
                                              gsp_number_result result);

/* Reads the next word, which `what` names in a message. */
GSP_INLINE gsp_status gsp_read_integer(const gsp_lines *lines, const char **at, const char *what, int64_t *value) {
    *at = gsp_skip_blanks(*at);
    gsp_number_result result = gsp_parse_integer(at, value);
    if (result == GSP_NUMBER_OK) return GSP_OK;
    gsp_report_integer(lines, *at, what, result);
    return result == GSP_NUMBER_TOO_LARGE ? GSP_ERROR_LIMIT : GSP_ERROR_SYNTAX;
}

/* Fails unless only blanks or a comment are left. */
gsp_status gsp_expect_line_end(const gsp_lines *lines, const char *at, const char *after);

#endif
