/* An extraction's inside. */
#ifndef GSP_MATRIX_EXTRACTION_H
#define GSP_MATRIX_EXTRACTION_H

#include "batch/batch.h"
#include "gpusparse/extraction.h"
#include "matrix/places.h"

struct gsp_extraction {
    gsp_pool pool;
    gsp_pattern *pattern, *part; /* `part` is a sparse window's */
    gsp_strided dense;           /* the strides of a dense matrix, which are no part of its pattern */
    gsp_shapes blocks;
    gsp_map map; /* from each value to its places in the matrix */
    bool has_absent, may_overlap;
    gsp_map groups;       /* the values that share a place; made by the first insertion */
    uint32_t *first_lost; /* scratch for insertions */
};

#endif
