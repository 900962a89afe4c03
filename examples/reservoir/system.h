/* What the physics hands to the linear solver at each Newton step, in plain arrays:
 *
 *     [A  C^T] [x ]   [b ]
 *     [B  D  ] [xw] = [bw]
 *
 * b and bw are the residuals of the cells and of the wells, and the matrix is their Jacobian. */
#ifndef RESERVOIR_SYSTEM_H
#define RESERVOIR_SYSTEM_H

#include <stdint.h>

enum {
    BLOCK = 2 /* equations, and unknowns, of a cell or a well */
};

typedef double pair[BLOCK];
typedef double block[BLOCK][BLOCK];

typedef struct linear_system {
    int32_t cells, wells;
    int32_t *row_ptr, *col_index;         /* the blocks of A */
    int32_t *connection_ptr, *cell_index; /* the blocks of B and C, well by well */
    block *A, *B, *C, *D;
    pair *b, *bw, *x, *xw;
} linear_system;

#endif
