/* From the library's statuses to PETSc's errors. */
#ifndef ADAPTERS_PETSC_STATUS_H
#define ADAPTERS_PETSC_STATUS_H

#include "gpusparse_petsc.h"

/* Raises a failure on this rank alone. */
PetscErrorCode gsp_petsc_check(gsp_status status);

/* Collective: raises the failure of the first rank that has one on all ranks, so that none is left waiting. */
PetscErrorCode gsp_petsc_agree(MPI_Comm comm, gsp_status status);

/* Collective: whether `condition` holds on any rank. */
PetscErrorCode gsp_petsc_any(MPI_Comm comm, bool condition, bool *anywhere);

#endif
