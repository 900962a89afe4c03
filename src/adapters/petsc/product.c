/* The distributed product. With a rank's interior D, boundary B and selection S:
 *
 *     y = D x + B ghosts,        where the ghosts come from the other ranks' S x
 *     y = D^T x + S^T exports,   where the exports are sums of the other ranks' B^T x
 *
 * The messages travel while D is applied. A rank whose device fails still takes part in the exchange, so that its
 * neighbours do not wait for it. */
#include "mirror.h"
#include "status.h"

/* Packs only on demand: a solve on one rank has a packed copy of its own, and would refresh this one in vain. */
static gsp_status optimize(gsp_petsc_mirror *m, gsp_op op) {
    unsigned flag = op == GSP_NORMAL ? GSP_OPTIMIZE_NORMAL : GSP_OPTIMIZE_TRANSPOSE;
    if (m->optimized & flag) return GSP_OK;
    m->optimized |= flag;
    return gsp_matrix_optimize(m->interior.matrix, m->optimized);
}

/* Replaces a host view by room on the device, since a product on host views would wait, and overlap with nothing. */
static gsp_status stage(gsp_context *context, gsp_dense *room, gsp_dense *vector) {
    if (vector->memory == GSP_DEVICE) return GSP_OK;
    gsp_status status = room->owner ? GSP_OK : gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, vector->rows, 1, room);
    *vector = *room;
    return status;
}

static PetscErrorCode multiply(gsp_petsc_mirror *m, gsp_dense x, gsp_dense y, gsp_status *status) {
    const gsp_petsc_halo *h = &m->halo;
    PetscFunctionBegin;
    if (*status == GSP_OK && h->selection) *status = gsp_spmv(h->selection, GSP_NORMAL, 1, x, 0, h->exports);
    PetscCall(PetscSFBcastBegin(h->exchange, MPIU_SCALAR, h->exports.data, h->ghosts.data, MPI_REPLACE));
    if (*status == GSP_OK) *status = gsp_spmv(m->interior.matrix, GSP_NORMAL, 1, x, 0, y);
    PetscCall(PetscSFBcastEnd(h->exchange, MPIU_SCALAR, h->exports.data, h->ghosts.data, MPI_REPLACE));
    if (*status == GSP_OK && m->boundary.matrix) *status = gsp_spmv(m->boundary.matrix, GSP_NORMAL, 1, h->ghosts, 1, y);
    PetscFunctionReturn(0);
}

static PetscErrorCode multiply_transposed(gsp_petsc_mirror *m, gsp_dense x, gsp_dense y, gsp_status *status) {
    const gsp_petsc_halo *h = &m->halo;
    PetscFunctionBegin;
    if (*status == GSP_OK && m->boundary.matrix)
        *status = gsp_spmv(m->boundary.matrix, GSP_TRANSPOSE, 1, x, 0, h->ghosts);
    PetscCall(PetscArrayzero((double *)h->exports.data, h->exports.rows));
    PetscCall(PetscSFReduceBegin(h->exchange, MPIU_SCALAR, h->ghosts.data, h->exports.data, MPI_SUM));
    if (*status == GSP_OK) *status = gsp_spmv(m->interior.matrix, GSP_TRANSPOSE, 1, x, 0, y);
    PetscCall(PetscSFReduceEnd(h->exchange, MPIU_SCALAR, h->ghosts.data, h->exports.data, MPI_SUM));
    if (*status == GSP_OK && h->selection) *status = gsp_spmv(h->selection, GSP_TRANSPOSE, 1, h->exports, 1, y);
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_multiply(gsp_petsc_mirror *mirror, gsp_op op, gsp_dense x, gsp_dense y) {
    gsp_petsc_mirror *m = mirror;
    gsp_context *context = m->device.context;
    gsp_dense device_x = x, device_y = y;
    bool normal = op == GSP_NORMAL;
    PetscFunctionBegin;
    gsp_status status = optimize(m, op);
    if (status == GSP_OK) status = stage(context, &m->staged[!normal], &device_x);
    if (status == GSP_OK) status = stage(context, &m->staged[normal], &device_y);
    if (status == GSP_OK && x.memory == GSP_HOST) status = gsp_dense_copy(context, x, device_x);
    PetscCall((normal ? multiply : multiply_transposed)(m, device_x, device_y, &status));
    if (status == GSP_OK && y.memory == GSP_HOST) status = gsp_dense_copy(context, device_y, y);
    PetscCall(gsp_petsc_check(status));
    PetscCall(PetscLogFlops(2.0 * ((double)m->interior.source.blocks + m->boundary.source.blocks) *
                            m->interior.source.block_size * m->interior.source.block_size));
    PetscFunctionReturn(0);
}
