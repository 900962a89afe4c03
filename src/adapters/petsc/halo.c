#include "halo.h"

#include "status.h"

/* The star forest from all owned entries of x to the ghosts. */
static PetscErrorCode link_ghosts_to_owners(Mat matrix, const gsp_petsc_split *split, PetscSF *forest) {
    PetscInt block_size = split->boundary.block_size, count = split->boundary.block_cols * block_size, *columns;
    PetscLayout layout;
    PetscFunctionBegin;
    PetscCall(PetscMalloc1(count, &columns));
    for (PetscInt k = 0; k < count; k++)
        columns[k] = split->ghost_columns[k / block_size] * block_size + k % block_size;
    PetscCall(MatGetLayouts(matrix, NULL, &layout));
    PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)matrix), forest));
    PetscCall(PetscSFSetGraphLayout(*forest, layout, count, NULL, PETSC_OWN_POINTER, columns));
    PetscCall(PetscFree(columns));
    PetscFunctionReturn(0);
}

/* Lists the roots that have leaves in `exported`, and makes the halo's exchange: `whole` with only those roots. */
static PetscErrorCode keep_used_roots(PetscSF whole, int32_t *exported, PetscInt *export_count, gsp_petsc_halo *halo) {
    PetscInt owned, ghosts, *root_places, *leaf_places;
    const PetscInt *readers;
    const PetscSFNode *owners;
    PetscSFNode *sources;
    PetscFunctionBegin;
    PetscCall(PetscSFGetGraph(whole, &owned, &ghosts, NULL, &owners));
    PetscCall(PetscSFComputeDegreeBegin(whole, &readers));
    PetscCall(PetscSFComputeDegreeEnd(whole, &readers));
    PetscCall(PetscCalloc2(owned, &root_places, ghosts, &leaf_places));
    *export_count = 0;
    for (PetscInt i = 0; i < owned; i++) {
        if (readers[i] == 0) continue;
        root_places[i] = (*export_count)++;
        exported[root_places[i]] = (int32_t)i;
        halo->sent += readers[i];
    }
    PetscCall(PetscSFBcastBegin(whole, MPIU_INT, root_places, leaf_places, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(whole, MPIU_INT, root_places, leaf_places, MPI_REPLACE));
    PetscCall(PetscMalloc1(ghosts, &sources));
    for (PetscInt k = 0; k < ghosts; k++) {
        sources[k] = (PetscSFNode){.rank = owners[k].rank, .index = leaf_places[k]};
        halo->neighbours += k == 0 || owners[k].rank != owners[k - 1].rank; /* PETSc sorts the ghost columns */
    }
    PetscCall(PetscFree2(root_places, leaf_places));

    PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)whole), &halo->exchange));
    PetscCall(
        PetscSFSetGraph(halo->exchange, *export_count, ghosts, NULL, PETSC_OWN_POINTER, sources, PETSC_OWN_POINTER));
    PetscCall(PetscSFSetUp(halo->exchange));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_halo_create(gsp_context *context, Mat matrix, const gsp_petsc_split *split,
                                     gsp_petsc_halo *halo) {
    PetscInt owned = split->interior.block_cols * split->interior.block_size, exports = 0;
    PetscInt ghosts = split->boundary.block_cols * split->boundary.block_size;
    PetscSF whole = NULL;
    int32_t *exported, *row_ptr;
    double *ones;
    PetscFunctionBegin;
    PetscCall(PetscMalloc1(owned, &exported));
    PetscCall(link_ghosts_to_owners(matrix, split, &whole));
    PetscCall(keep_used_roots(whole, exported, &exports, halo));
    PetscCall(PetscSFDestroy(&whole));

    PetscCall(PetscMalloc2(exports + 1, &row_ptr, exports + 1, &ones));
    for (PetscInt k = 0; k <= exports; k++) {
        row_ptr[k] = (int32_t)k;
        ones[k] = 1;
    }
    gsp_csr selection = {
        .rows = exports, .cols = owned, .entries = exports, .row_ptr = row_ptr, .col_index = exported, .values = ones};
    gsp_status status = exports ? gsp_matrix_upload_csr(context, &selection, &halo->selection) : GSP_OK;
    if (status == GSP_OK) status = gsp_dense_create(context, GSP_DOUBLE, GSP_HOST, exports, 1, &halo->exports);
    if (status == GSP_OK) status = gsp_dense_create(context, GSP_DOUBLE, GSP_HOST, ghosts, 1, &halo->ghosts);
    PetscCall(PetscFree2(row_ptr, ones));
    PetscCall(PetscFree(exported));
    PetscCall(gsp_petsc_agree(PetscObjectComm((PetscObject)matrix), status));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_halo_clear(gsp_petsc_halo *halo) {
    PetscFunctionBegin;
    PetscCall(PetscSFDestroy(&halo->exchange));
    gsp_matrix_destroy(halo->selection);
    gsp_dense_destroy(&halo->exports);
    gsp_dense_destroy(&halo->ghosts);
    *halo = (gsp_petsc_halo){0};
    PetscFunctionReturn(0);
}
