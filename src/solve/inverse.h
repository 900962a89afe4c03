/* The patterns of SPAI and FSAI. Each has one small dense problem for each block row of a matrix W, which is the
 * inverse M, its transpose for SPAI from the right, or FSAI's G. */
#ifndef GSP_SOLVE_INVERSE_H
#define GSP_SOLVE_INVERSE_H

#include "solve/graph.h"
#include "solve/preconditioner.h"

/* On the host: the graph's pattern with the whole diagonal, and only up to it if `lower_only`. */
gsp_status gsp_inverse_start_pattern(gsp_pool *host, const gsp_rows *graph, bool lower_only, gsp_rows *pattern);

/* Adds to the pattern of `w`, which approximates the inverse of op(p->matrix) from the left, the blocks that promise
 * most. The choice is made on the device. `b`, the pattern of op(p->matrix), and the grown one are on the host. Waits.
 */
gsp_status gsp_inverse_grow_pattern(gsp_pool *host, const gsp_preconditioner *p, gsp_op op, const gsp_rows *b,
                                    gsp_matrix *w, gsp_rows *pattern);

#endif
