/* The entries of x that cross between ranks in a product.
 *
 * A selection matrix gathers the exports on the device, and PETSc sends them from host memory. So whole vectors never
 * leave the device, and neither PETSc nor MPI needs to know about GPUs. */
#ifndef ADAPTERS_PETSC_HALO_H
#define ADAPTERS_PETSC_HALO_H

#include "part.h"

#include <petscsf.h>

typedef struct gsp_petsc_halo {
    gsp_matrix *selection; /* exports = selection x; NULL if there are none */
    gsp_dense exports;     /* on the host: this rank's entries that others need, each once */
    gsp_dense ghosts;      /* on the host: the others' entries, in the order of the boundary's columns */
    PetscSF exchange;      /* its roots are the exports, and its leaves the ghosts */
    int64_t sent, neighbours;
} gsp_petsc_halo;

/* Collective. After a failure the halo still needs clearing. */
PetscErrorCode gsp_petsc_halo_create(gsp_context *context, Mat matrix, const gsp_petsc_split *split,
                                     gsp_petsc_halo *halo);
PetscErrorCode gsp_petsc_halo_clear(gsp_petsc_halo *halo);

#endif
