/* PCGPUSPARSE: one of the library's preconditioners on each rank's interior. */
#include "pc.h"

#include "status.h"
#include "versions.h"

#include <petsc/private/pcimpl.h>

static PetscErrorCode reset(PC pc) {
    gsp_petsc_pc *p = pc->data;
    gsp_preconditioner_destroy(p->preconditioner);
    p->preconditioner = NULL;
    p->factored = (gsp_petsc_revision){0};
    return 0;
}

static PetscErrorCode factor(PC pc, const gsp_petsc_mirror *m, MPI_Comm comm) {
    gsp_petsc_pc *p = pc->data;
    gsp_status status = GSP_OK;
    bool singular = false;
    PetscFunctionBegin;
    if (p->factored.pattern != m->revision.pattern) {
        gsp_preconditioner_options options = p->options;
        options.keep = true; /* else a borrowed matrix would be factored at every application */
        PetscCall(reset(pc));
        status = gsp_preconditioner_create(m->interior.matrix, &options, &p->preconditioner);
    }
    if (status == GSP_OK) status = gsp_preconditioner_refresh(p->preconditioner);
    PetscCall(gsp_petsc_agree(comm, status == GSP_ERROR_SINGULAR ? GSP_OK : status));
    if (pc->erroriffailure) PetscCall(gsp_petsc_agree(comm, status));
    if (status != GSP_OK) PetscCall(PetscInfo(pc, "In this rank's rows, %s\n", gsp_last_error()));
    PetscCall(gsp_petsc_any(comm, status != GSP_OK, &singular));
    pc->failedreason = singular ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_NOERROR;
    p->factored = m->revision;
    PetscFunctionReturn(0);
}

/* PETSc calls the set-up when the PC's matrix has changed, but cannot see through a wrapper. So every use checks. */
static PetscErrorCode prepare(PC pc, gsp_petsc_mirror **mirror) {
    const gsp_petsc_pc *p = pc->data;
    PetscFunctionBegin;
    /* A source whose header PETSc has replaced loses what was attached to it, but its wrapper does not. */
    PetscCall(gsp_petsc_mirror_find(pc->mat, mirror));
    PetscCall(gsp_petsc_mirror_get(*mirror && (*mirror)->source == pc->pmat ? pc->mat : pc->pmat, mirror));
    gsp_petsc_revision now = (*mirror)->revision;
    bool reuse = pc->reusepreconditioner && pc->failedreason == PC_NOERROR;
    if (p->factored.pattern != now.pattern || (p->factored.values != now.values && !reuse))
        PetscCall(factor(pc, *mirror, (*mirror)->comm));
    else if (p->factored.own_values != now.own_values && !reuse)
        PetscCall(factor(pc, *mirror, PETSC_COMM_SELF));
    PetscFunctionReturn(0);
}

static PetscErrorCode set_up(PC pc) {
    gsp_petsc_mirror *mirror;
    if (!((const gsp_petsc_pc *)pc->data)->delegated) return prepare(pc, &mirror);
    pc->failedreason = PC_NOERROR;
    return reset(pc);
}

static PetscErrorCode apply_locally(void *preconditioner, gsp_dense r, gsp_dense z) {
    return gsp_petsc_check(gsp_preconditioner_apply(preconditioner, r, z));
}

static PetscErrorCode apply(PC pc, Vec r, Vec z) {
    const gsp_petsc_pc *p = pc->data;
    gsp_petsc_mirror *mirror;
    PetscFunctionBegin;
    PetscCall(prepare(pc, &mirror));
    if (pc->failedreason != PC_NOERROR) /* PETSc's methods learn of a failure from their next norm */
        PetscCall(gsp_petsc_spoil(z));
    else
        PetscCall(gsp_petsc_run(&mirror->device, apply_locally, p->preconditioner, r, z, false));
    PetscFunctionReturn(0);
}

static PetscErrorCode set_from_options(PC pc, gsp_petsc_option_items PetscOptionsObject) {
    gsp_preconditioner_options options = ((const gsp_petsc_pc *)pc->data)->options;
    const char *kinds[32];
    PetscInt count = 0, kind = options.kind;
    PetscBool narrow = options.float_factors ? PETSC_TRUE : PETSC_FALSE;
    PetscFunctionBegin;
    while (strcmp(kinds[count] = gsp_preconditioner_name((gsp_preconditioner_kind)count), "unknown") != 0)
        count++;
    PetscOptionsHeadBegin(PetscOptionsObject, "gpusparse options");
    PetscCall(PetscOptionsEList("-pc_gpusparse_kind", "The preconditioner on each rank", NULL, kinds, count,
                                kinds[kind >= 0 && kind < count ? kind : 0], &kind, NULL));
    PetscCall(PetscOptionsBool("-pc_gpusparse_float", "Keep ILU(0) or DILU in float", NULL, narrow, &narrow, NULL));
    PetscOptionsHeadEnd();
    if (kind == (PetscInt)options.kind && (bool)narrow == options.float_factors) PetscFunctionReturn(0);
    options.kind = (gsp_preconditioner_kind)kind;
    options.float_factors = narrow;
    PetscCall(gsp_petsc_set_preconditioner(pc, &options));
    PetscFunctionReturn(0);
}

static PetscErrorCode view(PC pc, PetscViewer viewer) {
    const gsp_petsc_pc *p = pc->data;
    gsp_petsc_mirror *mirror = NULL;
    PetscBool ascii;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
    if (!ascii) PetscFunctionReturn(0);
    if (pc->pmat) PetscCall(gsp_petsc_mirror_find(pc->pmat, &mirror));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  on each rank: %s%s\n", gsp_preconditioner_name(p->options.kind),
                                     p->options.float_factors ? ", in float" : ""));
    if (mirror) PetscCall(PetscViewerASCIIPrintf(viewer, "  first device: %s\n", mirror->device.info.name));
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(PC pc) {
    PetscFunctionBegin;
    PetscCall(reset(pc));
    PetscCall(PetscFree(pc->data));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_pc_create(PC pc) {
    gsp_petsc_pc *p;
    PetscFunctionBegin;
    PetscCall(PetscNew(&p));
    p->options_changed = true;
    pc->data = p;
    pc->ops->setup = set_up;
    pc->ops->setuponblocks = set_up; /* every KSPSolve calls this one, and then looks for a failure */
    pc->ops->apply = apply;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_pc_find(PC pc, gsp_petsc_pc **state) {
    PetscBool ours;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCGPUSPARSE, &ours));
    *state = ours ? pc->data : NULL;
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_set_preconditioner(PC pc, const gsp_preconditioner_options *options) {
    PetscFunctionBegin;
    PetscCheck(pc, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "gpusparse: pc is NULL");
    PetscCall(gsp_petsc_register());
    PetscCall(PCSetType(pc, PCGPUSPARSE));
    gsp_petsc_pc *p = pc->data;
    p->options = options ? *options : (gsp_preconditioner_options){0};
    p->options_changed = true;
    PetscCall(reset(pc));
    PetscFunctionReturn(0);
}
