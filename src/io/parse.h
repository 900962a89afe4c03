/* From a Matrix Market file to arrays on the host. */
#ifndef GSP_IO_PARSE_H
#define GSP_IO_PARSE_H

#include "core/host.h"
#include "gpusparse/io.h"
#include "io/entry_lines.h"

/* An array file gives its values by column; a coordinate file 0-based triplets in its order. */
typedef struct gsp_parsed {
    gsp_pool host; /* has the arrays */
    gsp_header header;
    gsp_triplets triplets;
} gsp_parsed;

/* End parsed->host whether or not this succeeds. */
gsp_status gsp_parse_file(gsp_context *context, const char *path, const gsp_read_options *options, gsp_parsed *parsed);

#endif
