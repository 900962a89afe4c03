/* The Matrix Market grammar: from a file to arrays on the host. */
#ifndef GSP_IO_PARSE_H
#define GSP_IO_PARSE_H

#include "core/context.h"
#include "gpusparse/io.h"

/* With symmetry expanded. An array file gives `values` by column; a coordinate file 0-based triplets in its order. */
typedef struct gsp_parsed {
    bool is_array;
    int32_t rows, cols;
    int32_t block_size; /* as declared, or 0 */
    int64_t count;
    int32_t *row, *col;
    void *values;
} gsp_parsed;

/* Free `parsed` whether or not this succeeds. */
gsp_status gsp_parse_file(const gsp_context *context, const char *path, const gsp_read_options *options,
                          gsp_parsed *parsed);
void gsp_parsed_free(gsp_parsed *parsed);

#endif
