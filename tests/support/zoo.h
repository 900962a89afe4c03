/* One object of each kind, small and ready for use, on a context of their own. */
#ifndef TESTS_SUPPORT_ZOO_H
#define TESTS_SUPPORT_ZOO_H

#include "support/harness.h"

enum {
    ZOO_ROWS = 4,
    ZOO_ENTRIES = 6,
    ZOO_ANIMALS = 20
};

extern const int32_t zoo_ptr[ZOO_ROWS + 1], zoo_row[ZOO_ENTRIES], zoo_col[ZOO_ENTRIES];
extern const double zoo_values[ZOO_ROWS * ZOO_ROWS]; /* the first ZOO_ENTRIES are the matrix's */

typedef struct zoo {
    gsp_context *context;
    gsp_matrix *matrix, *dia, *square, *assembled, *part;
    gsp_batch *a, *b, *c; /* two items of 2 x 2 each; a holds factors */
    gsp_extraction *blocks, *window;
    gsp_assembly *assembly;
    gsp_spgemm *spgemm;
    gsp_dia_tiles *tiles;
    gsp_preconditioner *preconditioner;
    gsp_solver *solver;
    gsp_wells *wells;   /* one, with one equation and one connection */
    gsp_dense rooms[3]; /* on the device, each with zoo_values */
} zoo;

zoo make_zoo(const char *device);

/* A view of the start of a room. */
gsp_dense zoo_view(const zoo *z, int room, int64_t rows, int64_t cols);

/* Destroys one of ZOO_ANIMALS, and forgets it. */
void destroy_animal(zoo *z, int number);
void destroy_zoo(zoo *z);

#endif
