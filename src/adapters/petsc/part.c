#include "part.h"

#include <petsc/private/petscimpl.h>

_Static_assert(_Generic((PetscScalar)0, double : true, default : false), "PETSc must be built for real doubles");

#ifdef PETSC_USE_64BIT_INDICES
#define ROW_PTR row_ptr64
#define COL_INDEX col_index64
#else
#define ROW_PTR row_ptr
#define COL_INDEX col_index
#endif

/* With these arguments PETSc lends its own arrays, so they outlast the calls that give them back. */
static PetscErrorCode find_arrays(Mat sequential, bool blocked, gsp_petsc_arrays *arrays) {
    PetscBool by_block = blocked ? PETSC_TRUE : PETSC_FALSE, done;
    PetscInt block_size = 1, block_rows, cols;
    const PetscInt *row_ptr, *col_index;
    PetscFunctionBegin;
    if (blocked) PetscCall(MatGetBlockSize(sequential, &block_size));
    PetscCall(MatGetSize(sequential, NULL, &cols));
    PetscCall(MatGetRowIJ(sequential, 0, PETSC_FALSE, by_block, &block_rows, &row_ptr, &col_index, &done));
    PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "gpusparse: the matrix does not give its pattern");
    *arrays =
        (gsp_petsc_arrays){block_size, block_rows, cols / block_size, row_ptr[block_rows], row_ptr, col_index, NULL};
    PetscCall(MatRestoreRowIJ(sequential, 0, PETSC_FALSE, by_block, &block_rows, &row_ptr, &col_index, &done));
    if (blocked) {
        PetscScalar *values;
        PetscCall(MatSeqBAIJGetArray(sequential, &values));
        arrays->values = values;
        PetscCall(MatSeqBAIJRestoreArray(sequential, &values));
    } else {
        const PetscScalar *values;
        PetscCall(MatSeqAIJGetArrayRead(sequential, &values));
        arrays->values = values;
        PetscCall(MatSeqAIJRestoreArrayRead(sequential, &values));
    }
    PetscFunctionReturn(0);
}

/* A sequential matrix is its own interior, and has no boundary. */
static PetscErrorCode find_parts(Mat matrix, Mat *interior, Mat *boundary, const PetscInt **ghost_columns) {
    PetscBool scalar, blocked;
    PetscFunctionBegin;
    *interior = matrix;
    *boundary = NULL;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATMPIAIJ, &scalar));
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATMPIBAIJ, &blocked));
    if (scalar || blocked)
        PetscCall((blocked ? MatMPIBAIJGetSeqBAIJ : MatMPIAIJGetSeqAIJ)(matrix, interior, boundary, ghost_columns));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_get_states(Mat matrix, gsp_petsc_states *states) {
    Mat all[3] = {matrix};
    const PetscInt *ghost_columns;
    PetscFunctionBegin;
    *states = (gsp_petsc_states){0};
    PetscCall(find_parts(matrix, &all[1], &all[2], &ghost_columns));
    for (int n = 0; n < 3 && all[n]; n++)
        PetscCall(PetscObjectStateGet((PetscObject)all[n], &states->of[n]));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_split_matrix(Mat matrix, gsp_petsc_split *split) {
    PetscObject object = (PetscObject)matrix;
    PetscBool scalar, blocked, assembled;
    MatType type;
    PetscFunctionBegin;
    PetscCall(MatGetType(matrix, &type));
    PetscCall(PetscObjectBaseTypeCompareAny(object, &scalar, MATSEQAIJ, MATMPIAIJ, ""));
    PetscCall(PetscObjectTypeCompareAny(object, &blocked, MATSEQBAIJ, MATMPIBAIJ, ""));

    PetscCall(MatAssembled(matrix, &assembled));
    PetscCheck(scalar || blocked, PetscObjectComm(object), PETSC_ERR_SUP,
               "gpusparse takes AIJ and BAIJ matrices, not %s", type ? type : "one without a type");
    PetscCheck(assembled, PetscObjectComm(object), PETSC_ERR_ARG_WRONGSTATE,
               "gpusparse: the matrix is not assembled; call MatAssemblyBegin and MatAssemblyEnd");

    Mat interior, boundary;
    *split = (gsp_petsc_split){.boundary = {.block_size = 1}};
    PetscCall(find_parts(matrix, &interior, &boundary, &split->ghost_columns));
    if (boundary) PetscCall(find_arrays(boundary, blocked, &split->boundary));
    PetscCall(find_arrays(interior, blocked, &split->interior));
    PetscFunctionReturn(0);
}

gsp_status gsp_petsc_part_create(const gsp_petsc_device *device, const gsp_petsc_arrays *arrays, gsp_petsc_part *part) {
    *part = (gsp_petsc_part){.source = *arrays, .borrows = device->is_cpu};
    gsp_memory memory = part->borrows ? GSP_DEVICE : GSP_HOST;
    if (arrays->block_size == 1) { /* as CSR, in which the library looks for hidden blocks */
        gsp_csr csr = {.rows = arrays->block_rows,
                       .cols = arrays->block_cols,
                       .entries = arrays->blocks,
                       .ROW_PTR = arrays->row_ptr,
                       .COL_INDEX = arrays->col_index,
                       .values = arrays->values,
                       .memory = memory};
        return (part->borrows ? gsp_matrix_wrap_csr : gsp_matrix_upload_csr)(device->context, &csr, &part->matrix);
    }
    gsp_bsr bsr = {.block_rows = arrays->block_rows,
                   .block_cols = arrays->block_cols,
                   .blocks = arrays->blocks,
                   .block_size = (int32_t)arrays->block_size,
                   .block_order = GSP_COLUMN_MAJOR,
                   .ROW_PTR = arrays->row_ptr,
                   .COL_INDEX = arrays->col_index,
                   .values = arrays->values,
                   .memory = memory};
    return (part->borrows ? gsp_matrix_wrap_bsr : gsp_matrix_upload_bsr)(device->context, &bsr, &part->matrix);
}

bool gsp_petsc_part_fits(const gsp_petsc_part *part, const gsp_petsc_arrays *arrays) {
    const gsp_petsc_arrays *old = &part->source;
    if (!part->matrix) return arrays->block_cols == 0;
    bool moved =
        old->row_ptr != arrays->row_ptr || old->col_index != arrays->col_index || old->values != arrays->values;
    return old->blocks == arrays->blocks && old->block_size == arrays->block_size && !(part->borrows && moved);
}

gsp_status gsp_petsc_part_update(gsp_petsc_part *part, const gsp_petsc_arrays *arrays) {
    if (!part->matrix) return GSP_OK;
    int64_t count = (int64_t)arrays->blocks * arrays->block_size * arrays->block_size;
    if (!part->borrows) return gsp_matrix_update(part->matrix, gsp_host_vector(arrays->values, count));
    gsp_dense values; /* PETSc has made the edit already: this brings the packed copy up to date */
    gsp_status status = gsp_matrix_edit_begin(part->matrix, &values);
    return status == GSP_OK ? gsp_matrix_edit_end(part->matrix) : status;
}

void gsp_petsc_part_clear(gsp_petsc_part *part) {
    gsp_matrix_destroy(part->matrix);
    *part = (gsp_petsc_part){0};
}
