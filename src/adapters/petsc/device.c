#include "device.h"

#include "status.h"

#include <petscdevice.h>

#include <stdio.h>
#include <string.h>

enum {
    NAME_BYTES = 64
};

/* The back end that can use such memory, or "" if there is no GPU back end for it. */
static const char *backend_for(PetscMemType memory) {
    if (memory == PETSC_MEMTYPE_HIP) return "hip";
    return memory == PETSC_MEMTYPE_CUDA || memory == PETSC_MEMTYPE_NVSHMEM ? "cuda" : "";
}

static PetscErrorCode find_vector_backend(Mat matrix, const char **backend) {
    Vec vector;
    const PetscScalar *array;
    PetscMemType memory;
    PetscFunctionBegin;
    PetscCall(MatCreateVecs(matrix, &vector, NULL));
    PetscCall(VecGetArrayReadAndMemType(vector, &array, &memory));
    PetscCall(VecRestoreArrayReadAndMemType(vector, &array));
    PetscCall(VecDestroy(&vector));
    *backend = backend_for(memory);
    PetscFunctionReturn(0);
}

static PetscErrorCode find_rank_on_node(MPI_Comm comm, PetscMPIInt *rank) {
    MPI_Comm node;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    PetscCallMPI(MPI_Comm_rank(node, rank));
    PetscCallMPI(MPI_Comm_free(&node));
    PetscFunctionReturn(0);
}

/* Opening "auto" only to see what it picks would leave every rank's runtime state on GPU 0. */
static const char *best_backend(void) {
    int count;
    if (gsp_device_count("hip", &count) == GSP_OK) return "hip";
    return gsp_device_count("cuda", &count) == GSP_OK ? "cuda" : "cpu";
}

static gsp_status open_in_turn(const char *name, int turn, gsp_context **context) {
    if (strcmp(name, "hip") != 0 && strcmp(name, "cuda") != 0) return gsp_context_create(name, context);
    int count;
    gsp_status status = gsp_device_count(name, &count);
    if (status != GSP_OK) return status;
    char numbered[NAME_BYTES + 16];
    snprintf(numbered, sizeof numbered, "%s:%d", name, turn % count);
    return gsp_context_create(numbered, context);
}

PetscErrorCode gsp_petsc_open_device(Mat matrix, const char *name, gsp_petsc_device *device) {
    MPI_Comm comm = PetscObjectComm((PetscObject)matrix);
    char option[NAME_BYTES] = "auto";
    const char *vector_backend = "";
    PetscMPIInt turn = 0;
    PetscFunctionBegin;
    PetscCall(PetscOptionsGetString(NULL, NULL, "-gpusparse_device", option, sizeof option, NULL));
    PetscCall(find_vector_backend(matrix, &vector_backend));
    PetscCall(find_rank_on_node(comm, &turn));
    if (!name) name = option;
    if (strcmp(name, "auto") == 0) name = *vector_backend ? vector_backend : best_backend();

    /* PETSc has made the GPU with its vectors the current one, which is what a name without a number opens. */
    device->holds_vectors = *vector_backend && strcmp(name, vector_backend) == 0;
    gsp_status status =
        device->holds_vectors ? gsp_context_create(name, &device->context) : open_in_turn(name, turn, &device->context);
    if (status == GSP_OK) status = gsp_context_get_info(device->context, &device->info);
    device->is_cpu = strcmp(device->info.backend, "cpu") == 0;
    PetscCall(gsp_petsc_agree(comm, status));
    PetscFunctionReturn(0);
}

static PetscErrorCode view_of(const gsp_petsc_device *device, Vec vector, const PetscScalar *array, PetscMemType memory,
                              gsp_dense *view) {
    PetscInt length;
    PetscFunctionBegin;
    PetscCall(VecGetLocalSize(vector, &length));
    /* On the CPU, a device view spares the copy that a solver or a preconditioner makes of a host view. */
    *view = device->is_cpu || PetscMemTypeDevice(memory) ? gsp_device_vector(array, length)
                                                         : gsp_host_vector(array, length);
    PetscFunctionReturn(0);
}

/* PETSc's stream need not be ours, and version 3.18 has no call that gives it. So each side waits for the other. */
static PetscErrorCode wait_for_petsc(void) {
    PetscDeviceContext current;
    PetscFunctionBegin;
    PetscCall(PetscDeviceContextGetCurrentContext(&current));
    PetscCall(PetscDeviceContextSynchronize(current));
    PetscFunctionReturn(0);
}

static PetscErrorCode run_where_vectors_are(const gsp_petsc_device *device, gsp_petsc_operation *operation,
                                            void *object, Vec x, Vec y, bool reads_y) {
    const PetscScalar *x_array;
    PetscScalar *y_array;
    PetscMemType x_memory, y_memory;
    gsp_dense x_view, y_view;
    PetscFunctionBegin;
    PetscCall(VecGetArrayReadAndMemType(x, &x_array, &x_memory));
    PetscCall((reads_y ? VecGetArrayAndMemType : VecGetArrayWriteAndMemType)(y, &y_array, &y_memory));
    PetscCall(view_of(device, x, x_array, x_memory, &x_view));
    PetscCall(view_of(device, y, y_array, y_memory, &y_view));
    PetscCall(wait_for_petsc());
    PetscCall(operation(object, x_view, y_view));
    PetscCall(gsp_petsc_check(gsp_context_wait(device->context)));
    PetscCall((reads_y ? VecRestoreArrayAndMemType : VecRestoreArrayWriteAndMemType)(y, &y_array));
    PetscCall(VecRestoreArrayReadAndMemType(x, &x_array));
    PetscFunctionReturn(0);
}

static PetscErrorCode run_on_host_arrays(const gsp_petsc_device *device, gsp_petsc_operation *operation, void *object,
                                         Vec x, Vec y, bool reads_y) {
    const PetscScalar *x_array;
    PetscScalar *y_array;
    gsp_dense x_view, y_view;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(x, &x_array));
    PetscCall((reads_y ? VecGetArray : VecGetArrayWrite)(y, &y_array));
    PetscCall(view_of(device, x, x_array, PETSC_MEMTYPE_HOST, &x_view));
    PetscCall(view_of(device, y, y_array, PETSC_MEMTYPE_HOST, &y_view));
    PetscCall(operation(object, x_view, y_view));
    PetscCall((reads_y ? VecRestoreArray : VecRestoreArrayWrite)(y, &y_array));
    PetscCall(VecRestoreArrayRead(x, &x_array));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_run(const gsp_petsc_device *device, gsp_petsc_operation *operation, void *object, Vec x, Vec y,
                             bool reads_y) {
    return (device->holds_vectors ? run_where_vectors_are : run_on_host_arrays)(device, operation, object, x, y,
                                                                                reads_y);
}
