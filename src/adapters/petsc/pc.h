/* What the KSP needs of the PC. */
#ifndef ADAPTERS_PETSC_PC_H
#define ADAPTERS_PETSC_PC_H

#include "mirror.h"

typedef struct gsp_petsc_pc {
    gsp_preconditioner_options options;
    bool options_changed; /* since a gsp_solver last took them */
    bool delegated;       /* to a gsp_solver, which makes its own factors from the options */
    gsp_preconditioner *preconditioner;
    gsp_petsc_revision factored;
} gsp_petsc_pc;

PetscErrorCode gsp_petsc_pc_create(PC pc);

/* NULL unless `pc` is a PCGPUSPARSE. */
PetscErrorCode gsp_petsc_pc_find(PC pc, gsp_petsc_pc **state);

#endif
