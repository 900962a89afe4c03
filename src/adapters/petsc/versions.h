/* What differs between PETSc's versions. */
#ifndef ADAPTERS_PETSC_VERSIONS_H
#define ADAPTERS_PETSC_VERSIONS_H

#include <petscvec.h>

#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *gsp_petsc_option_items;
#else
typedef PetscOptionItems gsp_petsc_option_items;
#endif

/* Fills a vector with infinities. */
static inline PetscErrorCode gsp_petsc_spoil(Vec vector) {
#if PETSC_VERSION_LT(3, 22, 0)
    return VecSetInf(vector);
#else
    return VecFlag(vector, 1);
#endif
}

#endif
