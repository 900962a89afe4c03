/* A mirror's life, and keeping it current. */
#include "mirror.h"

#include "status.h"

#include <petsc/private/petscimpl.h>
#include <string.h>

static const char attachment[] = "gpusparse_mirror";

static PetscErrorCode clear(gsp_petsc_mirror *m) {
    PetscFunctionBegin;
    gsp_petsc_part_clear(&m->interior);
    gsp_petsc_part_clear(&m->boundary);
    gsp_dense_destroy(&m->staged[0]);
    gsp_dense_destroy(&m->staged[1]);
    m->revision = (gsp_petsc_revision){0};
    m->optimized = 0;
    PetscCall(gsp_petsc_halo_clear(&m->halo));
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(void *mirror) {
    gsp_petsc_mirror *m = mirror;
    PetscFunctionBegin;
    PetscCall(clear(m));
    gsp_context_destroy(m->device.context);
    PetscCall(PetscFree(m));
    PetscFunctionReturn(0);
}

#if PETSC_VERSION_LT(3, 23, 0)
static PetscErrorCode destroy_with(PetscContainer container) {
    return PetscContainerSetUserDestroy(container, destroy);
}
#else
static PetscErrorCode destroy_at(void *address) {
    return destroy(*(void **)address);
}

static PetscErrorCode destroy_with(PetscContainer container) {
    return PetscContainerSetCtxDestroy(container, (PetscCtxDestroyFn *)destroy_at);
}
#endif

static PetscErrorCode analyse(gsp_petsc_mirror *m, const gsp_petsc_split *split) {
    PetscFunctionBegin;
    PetscCall(clear(m));
    gsp_status status = gsp_petsc_part_create(&m->device, &split->interior, &m->interior);
    if (status == GSP_OK && split->boundary.block_cols > 0)
        status = gsp_petsc_part_create(&m->device, &split->boundary, &m->boundary);
    PetscCall(gsp_petsc_agree(m->comm, status));
    PetscCall(gsp_petsc_halo_create(m->device.context, m->source, split, &m->halo));
    /* Each analysis makes an exchange, and PETSc never gives two objects one id. */
    PetscCall(PetscObjectGetId((PetscObject)m->halo.exchange, &m->revision.pattern));
    m->analyses++;
    PetscFunctionReturn(0);
}

static PetscErrorCode update(gsp_petsc_mirror *m, const gsp_petsc_split *split) {
    PetscFunctionBegin;
    gsp_status status = gsp_petsc_part_update(&m->interior, &split->interior);
    if (status == GSP_OK) status = gsp_petsc_part_update(&m->boundary, &split->boundary);
    PetscCall(gsp_petsc_agree(m->comm, status));
    m->updates++;
    PetscFunctionReturn(0);
}

/* One rank can change the values of its parts without the others, so nothing here is collective. */
static PetscErrorCode follow_parts(gsp_petsc_mirror *m, const gsp_petsc_split *split) {
    PetscFunctionBegin;
    PetscCall(gsp_petsc_check(gsp_petsc_part_update(&m->interior, &split->interior)));
    PetscCall(gsp_petsc_check(gsp_petsc_part_update(&m->boundary, &split->boundary)));
    m->updates++;
    m->revision.own_values++;
    PetscCall(gsp_petsc_get_states(m->source, &m->states));
    PetscFunctionReturn(0);
}

/* A call that raises the whole matrix's state is collective, so all ranks take the same path after it. */
static PetscErrorCode follow_source(gsp_petsc_mirror *m) {
    gsp_petsc_states states;
    PetscObjectState nonzero_state;
    PetscBool assembled;
    gsp_petsc_split split;
    bool new_pattern = true;
    PetscFunctionBegin;
    PetscCall(gsp_petsc_get_states(m->source, &states));
    PetscCall(MatAssembled(m->source, &assembled));
    if (assembled && m->revision.pattern && memcmp(&states, &m->states, sizeof states) == 0) PetscFunctionReturn(0);

    PetscCall(gsp_petsc_split_matrix(m->source, &split));
    PetscCall(MatGetNonzeroState(m->source, &nonzero_state));
    bool fits = m->revision.pattern && nonzero_state == m->nonzero_state &&
                gsp_petsc_part_fits(&m->interior, &split.interior) &&
                gsp_petsc_part_fits(&m->boundary, &split.boundary);
    if (fits && states.of[0] == m->states.of[0]) PetscFunctionReturn(follow_parts(m, &split));
    PetscCall(gsp_petsc_any(m->comm, !fits, &new_pattern));
    PetscCall((new_pattern ? analyse : update)(m, &split));
    m->nonzero_state = nonzero_state;
    m->revision.values++;
    /* Read again, because a sequential BAIJ matrix may count the loan of its values as a change. */
    PetscCall(gsp_petsc_get_states(m->source, &m->states));
    PetscFunctionReturn(0);
}

static const char retrieval[] = "MatRetrieveValues_C", petscs_retrieval[] = "gpusparse_retrieve_values";

static PetscErrorCode retrieve_values(Mat source) {
    PetscErrorCode (*retrieve)(Mat);
    PetscFunctionBegin;
    PetscCall(PetscObjectQueryFunction((PetscObject)source, petscs_retrieval, &retrieve));
    PetscCall(retrieve(source));
    PetscCall(PetscObjectStateIncrease((PetscObject)source));
    PetscFunctionReturn(0);
}

/* MatRetrieveValues alone changes a matrix without raising its state. */
static PetscErrorCode watch_retrievals(Mat source) {
    PetscErrorCode (*retrieve)(Mat);
    PetscFunctionBegin;
    PetscCall(PetscObjectQueryFunction((PetscObject)source, retrieval, &retrieve));
    if (!retrieve || retrieve == retrieve_values) PetscFunctionReturn(0);
    PetscCall(PetscObjectComposeFunction((PetscObject)source, petscs_retrieval, retrieve));
    PetscCall(PetscObjectComposeFunction((PetscObject)source, retrieval, retrieve_values));
    PetscFunctionReturn(0);
}

static PetscErrorCode fill(gsp_petsc_mirror *m, const char *device) {
    gsp_petsc_split split;
    PetscFunctionBegin;
    PetscCall(gsp_petsc_split_matrix(m->source, &split)); /* bad input is refused before a device is opened */
    PetscCall(gsp_petsc_open_device(m->source, device, &m->device));
    PetscCall(watch_retrievals(m->source));
    PetscCall(follow_source(m));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_mirror_attach(Mat source, const char *device, Mat wrapper) {
    gsp_petsc_mirror *m;
    PetscContainer container;
    PetscFunctionBegin;
    PetscCall(PetscNew(&m));
    *m = (gsp_petsc_mirror){.source = source, .comm = PetscObjectComm((PetscObject)source)};
    PetscCall(PetscContainerCreate(m->comm, &container));
    PetscCall(PetscContainerSetPointer(container, m));
    PetscCall(destroy_with(container));
    PetscErrorCode error = fill(m, device);
    if (!error) PetscCall(PetscObjectCompose((PetscObject)source, attachment, (PetscObject)container));
    if (!error && wrapper) PetscCall(PetscObjectCompose((PetscObject)wrapper, attachment, (PetscObject)container));
    PetscCall(PetscContainerDestroy(&container));
    PetscCall(error);
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_mirror_find(Mat matrix, gsp_petsc_mirror **mirror) {
    PetscObject container;
    void *pointer = NULL;
    PetscFunctionBegin;
    PetscCall(PetscObjectQuery((PetscObject)matrix, attachment, &container));
    if (container) PetscCall(PetscContainerGetPointer((PetscContainer)container, &pointer));
    *mirror = pointer;
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_mirror_get(Mat matrix, gsp_petsc_mirror **mirror) {
    PetscFunctionBegin;
    PetscCall(gsp_petsc_mirror_find(matrix, mirror));
    if (*mirror) PetscFunctionReturn(follow_source(*mirror));
    PetscCall(gsp_petsc_mirror_attach(matrix, NULL, NULL));
    PetscCall(gsp_petsc_mirror_find(matrix, mirror));
    PetscFunctionReturn(0);
}
