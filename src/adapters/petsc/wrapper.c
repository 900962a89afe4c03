/* The shell matrix. */
#include "mirror.h"

static PetscErrorCode normal_product(void *mirror, gsp_dense x, gsp_dense y) {
    return gsp_petsc_multiply(mirror, GSP_NORMAL, x, y);
}

static PetscErrorCode transposed_product(void *mirror, gsp_dense x, gsp_dense y) {
    return gsp_petsc_multiply(mirror, GSP_TRANSPOSE, x, y);
}

/* A KSP would not remove one that only the source has. */
static PetscErrorCode check_null_spaces(Mat wrapper, Mat source) {
    MatNullSpace own[2], sources[2];
    PetscFunctionBegin;
    PetscCall(MatGetNullSpace(wrapper, &own[0]));
    PetscCall(MatGetTransposeNullSpace(wrapper, &own[1]));
    PetscCall(MatGetNullSpace(source, &sources[0]));
    PetscCall(MatGetTransposeNullSpace(source, &sources[1]));
    PetscCheck((own[0] || !sources[0]) && (own[1] || !sources[1]), PetscObjectComm((PetscObject)wrapper),
               PETSC_ERR_ARG_WRONGSTATE,
               "gpusparse: the source got a null space after it was wrapped: set it on the wrapper too");
    PetscFunctionReturn(0);
}

static PetscErrorCode run_product(Mat wrapper, gsp_petsc_operation *product, Vec x, Vec y) {
    gsp_petsc_mirror *mirror;
    PetscFunctionBegin;
    PetscCall(gsp_petsc_mirror_get(wrapper, &mirror));
    PetscCall(check_null_spaces(wrapper, mirror->source));
    PetscCall(gsp_petsc_run(&mirror->device, product, mirror, x, y, false));
    PetscFunctionReturn(0);
}

static PetscErrorCode multiply(Mat wrapper, Vec x, Vec y) {
    return run_product(wrapper, normal_product, x, y);
}

static PetscErrorCode multiply_transposed(Mat wrapper, Vec x, Vec y) {
    return run_product(wrapper, transposed_product, x, y);
}

static PetscErrorCode set_up(Mat shell, Mat source, const char *device) {
    VecType vector_type;
    PetscFunctionBegin;
    PetscCall(gsp_petsc_mirror_attach(source, device, shell));
    PetscCall(PetscObjectCompose((PetscObject)shell, "gpusparse_source", (PetscObject)source));
    PetscLayout rows, cols;
    PetscCall(MatGetLayouts(source, &rows, &cols));
    PetscCall(MatSetLayouts(shell, rows, cols));
    PetscCall(MatSetType(shell, MATSHELL));
    PetscCall(MatGetVecType(source, &vector_type));
    PetscCall(MatSetVecType(shell, vector_type));
    /* A shell would apply such changes around its product, unseen by our PC and KSP. Now PETSc refuses them. */
    PetscCall(MatShellSetManageScalingShifts(shell));
    PetscCall(MatShellSetOperation(shell, MATOP_ZERO_ROWS, NULL));
    PetscCall(MatShellSetOperation(shell, MATOP_ZERO_ROWS_COLUMNS, NULL));
    PetscCall(MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))multiply));
    PetscCall(MatShellSetOperation(shell, MATOP_MULT_TRANSPOSE, (void (*)(void))multiply_transposed));
    PetscCall(MatSetUp(shell));
    MatNullSpace null_space;
    PetscCall(MatGetNullSpace(source, &null_space));
    PetscCall(MatSetNullSpace(shell, null_space));
    PetscCall(MatGetTransposeNullSpace(source, &null_space));
    PetscCall(MatSetTransposeNullSpace(shell, null_space));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_wrap(Mat source, const char *device, Mat *wrapper) {
    Mat shell;
    PetscFunctionBegin;
    PetscCheck(wrapper, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "gpusparse: wrapper is NULL");
    *wrapper = NULL;
    PetscCheck(source, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "gpusparse: source is NULL");
    PetscCall(gsp_petsc_register());
    PetscCall(MatCreate(PetscObjectComm((PetscObject)source), &shell));
    PetscErrorCode error = set_up(shell, source, device);
    if (error) PetscCall(MatDestroy(&shell));
    PetscCall(error);
    *wrapper = shell;
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_get_info(Mat wrapper, gsp_petsc_info *info) {
    gsp_petsc_mirror *m;
    PetscFunctionBegin;
    PetscCheck(wrapper && info, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "gpusparse: wrapper or info is NULL");
    PetscCall(gsp_petsc_mirror_find(wrapper, &m));
    PetscCheck(m, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "gpusparse: the matrix is not on a device; wrap it first");
    *info = (gsp_petsc_info){.device = m->device.info,
                             .device_vectors = m->device.holds_vectors,
                             .rows = (int64_t)m->interior.source.block_rows * m->interior.source.block_size,
                             .received = m->halo.ghosts.rows,
                             .sent = m->halo.sent,
                             .neighbors = m->halo.neighbours,
                             .analyses = m->analyses,
                             .updates = m->updates};
    PetscFunctionReturn(0);
}
