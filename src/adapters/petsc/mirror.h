/* The device's image of a PETSc matrix. It is attached to that matrix and to its wrapper, so that the wrapper, the PC
 * and the KSP share one. */
#ifndef ADAPTERS_PETSC_MIRROR_H
#define ADAPTERS_PETSC_MIRROR_H

#include "halo.h"

/* Which pattern and which values something was made from. Zero matches no mirror. */
typedef struct gsp_petsc_revision {
    PetscObjectId pattern; /* unique among all analyses of all mirrors */
    int64_t values;
    int64_t own_values; /* counts the changes that other ranks may not share */
} gsp_petsc_revision;

typedef struct gsp_petsc_mirror {
    Mat source; /* not a counted reference, which would be a cycle: a wrapper holds that */
    MPI_Comm comm;
    gsp_petsc_device device;
    gsp_petsc_part interior, boundary;
    gsp_petsc_halo halo;
    gsp_petsc_revision revision;
    gsp_petsc_states states;
    PetscObjectState nonzero_state;
    unsigned optimized;  /* the flags that the interior has had */
    gsp_dense staged[2]; /* on the device, for host vectors: one with the length of a row, one of a column */
    int64_t analyses, updates;
} gsp_petsc_mirror;

/* Collective. Attaches a new mirror to `source`, and to `wrapper` unless that is NULL. */
PetscErrorCode gsp_petsc_mirror_attach(Mat source, const char *device, Mat wrapper);

/* The mirror of a wrapper or a source as it stands, or NULL. */
PetscErrorCode gsp_petsc_mirror_find(Mat matrix, gsp_petsc_mirror **mirror);

/* Collective. The same brought up to date, or made on the default device if there is none. */
PetscErrorCode gsp_petsc_mirror_get(Mat matrix, gsp_petsc_mirror **mirror);

/* Collective. y = op(A) x, for host or device views. */
PetscErrorCode gsp_petsc_multiply(gsp_petsc_mirror *mirror, gsp_op op, gsp_dense x, gsp_dense y);

#endif
