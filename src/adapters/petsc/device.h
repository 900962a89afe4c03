/* A rank's device, and PETSc's vectors as that device sees them. */
#ifndef ADAPTERS_PETSC_DEVICE_H
#define ADAPTERS_PETSC_DEVICE_H

#include "gpusparse_petsc.h"

typedef struct gsp_petsc_device {
    gsp_context *context;
    gsp_device_info info;
    bool is_cpu;
    bool holds_vectors; /* it is the GPU on which PETSc keeps the matrix's vectors */
} gsp_petsc_device;

/* Collective. `name` is as for gsp_petsc_wrap. */
PetscErrorCode gsp_petsc_open_device(Mat matrix, const char *name, gsp_petsc_device *device);

typedef PetscErrorCode gsp_petsc_operation(void *object, gsp_dense x, gsp_dense y);

/* Runs `operation` on views of this rank's parts of x and y, which are host views only if the device cannot reach the
 * vectors. Unless `reads_y`, the operation must set all of y. */
PetscErrorCode gsp_petsc_run(const gsp_petsc_device *device, gsp_petsc_operation *operation, void *object, Vec x, Vec y,
                             bool reads_y);

#endif
