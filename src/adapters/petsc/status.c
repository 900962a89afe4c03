#include "status.h"

static PetscErrorCode error_for(gsp_status status) {
    if (status == GSP_ERROR_ARGUMENT) return PETSC_ERR_ARG_WRONG;
    return status == GSP_ERROR_MEMORY ? PETSC_ERR_MEM : PETSC_ERR_LIB;
}

PetscErrorCode gsp_petsc_check(gsp_status status) {
    PetscFunctionBegin;
    PetscCheck(status == GSP_OK, PETSC_COMM_SELF, error_for(status), "gpusparse: %s", gsp_last_error());
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_agree(MPI_Comm comm, gsp_status status) {
    PetscMPIInt rank, ranks;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_rank(comm, &rank));
    PetscCallMPI(MPI_Comm_size(comm, &ranks));
    PetscMPIInt first = status == GSP_OK ? ranks : rank;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm));
    if (first == ranks) PetscFunctionReturn(0);

    struct {
        gsp_status status;
        char message[512];
    } failure = {.status = status};
    PetscCall(PetscStrncpy(failure.message, gsp_last_error(), sizeof failure.message));
    PetscCallMPI(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm));
    SETERRQ(comm, error_for(failure.status), "gpusparse on rank %d: %s", first, failure.message);
}

PetscErrorCode gsp_petsc_any(MPI_Comm comm, bool condition, bool *anywhere) {
    int found = condition;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_LOR, comm));
    *anywhere = found != 0;
    PetscFunctionReturn(0);
}
