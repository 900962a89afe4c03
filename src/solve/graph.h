/* Patterns on the host, where analyses that follow chains of dependencies are done. No values come here. */
#ifndef GSP_SOLVE_GRAPH_H
#define GSP_SOLVE_GRAPH_H

#include "core/host.h"
#include "matrix/places.h"

/* `count` integers that hold `value`. */
gsp_status gsp_host_integers(gsp_pool *host, int64_t count, int32_t value, int32_t **integers);

typedef struct gsp_graph {
    gsp_rows rows; /* sorted and without duplicates, always with a `source` */
    /* Only where the pattern has duplicates: the stored blocks that make up each entry. `source` then just counts. */
    gsp_map duplicates;
} gsp_graph;

/* The blocks of op(matrix), for CSR, BSR and COO. Waits. */
gsp_status gsp_graph_fetch(gsp_pool *host, const gsp_matrix *matrix, gsp_op op, gsp_graph *graph);

/* Sorts a list on the host into rows, whose `source` says where each entry was. Takes over the list's arrays. */
gsp_status gsp_rows_from_list(gsp_pool *host, gsp_coordinates list, gsp_rows *rows);

/* Copies rows to the device, without the arrays that are NULL. Waits. */
gsp_status gsp_upload_rows(gsp_pool *pool, const gsp_rows *host, gsp_rows *device);

#endif
