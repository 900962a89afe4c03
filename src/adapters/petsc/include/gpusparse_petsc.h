/* libgpusparse under PETSc: each rank multiplies and preconditions its part of an AIJ or BAIJ matrix on its own device.
 * Link gpusparse::petsc. All calls but the last are collective, and all report errors in PETSc's way. */
#ifndef GPUSPARSE_PETSC_H
#define GPUSPARSE_PETSC_H

#include <gpusparse/gpusparse.h>

#include <petscksp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Block Jacobi over the ranks, with one of the library's preconditioners on each. It serves any KSP that needs no
 * transposed preconditioner. A singular block on any rank gives KSP_DIVERGED_PC_FAILED on all. */
#define PCGPUSPARSE "gpusparse"

/* gsp_solve as the KSP, with PCGPUSPARSE: the whole iteration stays on the device. */
#define KSPGPUSPARSE "gpusparse"

/* Makes both types known by name. Call it after PetscInitialize; the other calls here do it too. */
GSP_API PetscErrorCode gsp_petsc_register(void);

/* Makes a shell matrix whose products run on a device, for KSPSetOperators(ksp, wrapper, source). It keeps `source`
 * alive and follows it: new values are sent at the next use, and only a new pattern is analysed anew. Change `source`,
 * never the wrapper, and free the wrapper with MatDestroy. It takes the null spaces that `source` has now; a
 * product fails if a later one is not set on both.
 *
 * `device` is as for gsp_context_create, except that where it has no number the ranks of a node take its GPUs in turn.
 * NULL means the option -gpusparse_device, or else "auto". */
GSP_API PetscErrorCode gsp_petsc_wrap(Mat source, const char *device, Mat *wrapper);

/* Sets the type to PCGPUSPARSE. `options` may be NULL. PETSc decides when factors are reused, so `keep` is ignored.
 * `block_sizes` is for this rank's rows, and must outlive the PC. */
GSP_API PetscErrorCode gsp_petsc_set_preconditioner(PC pc, const gsp_preconditioner_options *options);

/* Sets the type to KSPGPUSPARSE, and its PC's to PCGPUSPARSE. `restart` is for GMRES; 0 means 30. */
GSP_API PetscErrorCode gsp_petsc_set_method(KSP ksp, gsp_method method, int32_t restart);

/* One rank's part of a wrapper, as of its latest use. */
typedef struct gsp_petsc_info {
    gsp_device_info device;
    bool device_vectors; /* PETSc's vectors are used where they are, on the GPU */
    int64_t rows;
    int64_t received, sent;    /* entries of x in one product */
    int64_t neighbors;         /* the ranks that it receives from */
    int64_t analyses, updates; /* how often the pattern was taken from PETSc, and how often only the values */
    uint64_t reserved[4];
} gsp_petsc_info;

GSP_API PetscErrorCode gsp_petsc_get_info(Mat wrapper, gsp_petsc_info *info);

#ifdef __cplusplus
}
#endif
#endif
