/* The lines of a Matrix Market file that hold its entries. */
#ifndef GSP_IO_ENTRY_LINES_H
#define GSP_IO_ENTRY_LINES_H

#include "io/header.h"

/* With symmetry expanded. An array file has no `row` or `col`. */
typedef struct gsp_triplets {
    int64_t count;
    int32_t *row, *col;
    void *values;
} gsp_triplets;

/* What the lines so far have held. */
typedef struct gsp_tally {
    int64_t listed;
    bool below, above; /* the diagonal, where there is a symmetry */
} gsp_tally;

typedef struct gsp_grammar {
    gsp_header header;
    gsp_type type;
    locale_t c_locale;
} gsp_grammar;

/* Some lines, which one thread parses. `triplets` needs room for one more than half their bytes, or twice that with a
 * symmetry. */
typedef struct gsp_part {
    gsp_lines lines;
    gsp_tally tally;
    gsp_triplets triplets;
    gsp_status status;
} gsp_part;

/* Sets the status. Where failures go unreported, it may be any of a line's. */
void gsp_parse_part(const gsp_grammar *grammar, gsp_part *part);

#endif
