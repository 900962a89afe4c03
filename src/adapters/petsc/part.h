/* One of the sequential matrices in which PETSc keeps a rank's rows, on a device. */
#ifndef ADAPTERS_PETSC_PART_H
#define ADAPTERS_PETSC_PART_H

#include "device.h"

/* PETSc's own arrays: CSR, or BSR with blocks by column. */
typedef struct gsp_petsc_arrays {
    PetscInt block_size, block_rows, block_cols, blocks;
    const PetscInt *row_ptr, *col_index;
    const PetscScalar *values;
} gsp_petsc_arrays;

typedef struct gsp_petsc_split {
    gsp_petsc_arrays interior;     /* the columns that this rank owns */
    gsp_petsc_arrays boundary;     /* the other columns in use; none on a single rank */
    const PetscInt *ghost_columns; /* the global block column for each of the boundary's */
} gsp_petsc_split;

/* Refuses all but assembled AIJ and BAIJ matrices. The arrays hold until `matrix` is changed. */
PetscErrorCode gsp_petsc_split_matrix(Mat matrix, gsp_petsc_split *split);

/* Of a matrix and of its two parts: some calls, such as MatAXPY, raise only the parts'. */
typedef struct gsp_petsc_states {
    PetscObjectState of[3];
} gsp_petsc_states;

PetscErrorCode gsp_petsc_get_states(Mat matrix, gsp_petsc_states *states);

typedef struct gsp_petsc_part {
    gsp_matrix *matrix;
    gsp_petsc_arrays source;
    bool borrows; /* on the CPU the matrix is PETSc's arrays themselves */
} gsp_petsc_part;

gsp_status gsp_petsc_part_create(const gsp_petsc_device *device, const gsp_petsc_arrays *arrays, gsp_petsc_part *part);

/* Whether an update from `arrays` is possible. PETSc's nonzero state alone does not tell: it misses blocks that
 * MatSetValuesBlocked adds to a BAIJ matrix, and says nothing of arrays that have moved. */
bool gsp_petsc_part_fits(const gsp_petsc_part *part, const gsp_petsc_arrays *arrays);

gsp_status gsp_petsc_part_update(gsp_petsc_part *part, const gsp_petsc_arrays *arrays);
void gsp_petsc_part_clear(gsp_petsc_part *part);

#endif
