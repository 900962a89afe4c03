/* KSPGPUSPARSE: gsp_solve, over several ranks by its callbacks for the product and for sums. */
#include "pc.h"
#include "status.h"
#include "versions.h"

#include <petsc/private/kspimpl.h>

#include <float.h>

typedef struct {
    gsp_method method;
    int32_t restart;
    PetscBool plain_residual;
    bool keeps_factors; /* from the first request for reuse on; it costs the solver a packed copy of the matrix */
    gsp_solver *solver;
    gsp_petsc_revision factored;

    /* During a solve */
    gsp_petsc_mirror *mirror;
    PetscReal b_norm;
    PetscErrorCode callback_error;
    gsp_status status;
    gsp_solve_result result;
} state;

static int note(state *s, PetscErrorCode error) {
    if (!s->callback_error) s->callback_error = error;
    return error != 0;
}

static int multiply(gsp_dense x, gsp_dense y, void *stream, void *ksp) {
    state *s = ((KSP)ksp)->data;
    (void)stream; /* the mirror's context is the solver's */
    return note(s, gsp_petsc_multiply(s->mirror, GSP_NORMAL, x, y));
}

static int sum(double *values, int32_t count, void *ksp) {
    return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, PetscObjectComm(ksp));
}

static int monitor(int32_t iteration, double residual, void *user) {
    KSP ksp = user;
    state *s = ksp->data;
    ksp->its = iteration;
    ksp->rnorm = residual * s->b_norm;
    return note(s, KSPLogResidualHistory(ksp, ksp->rnorm)) || note(s, KSPMonitor(ksp, iteration, ksp->rnorm));
}

static PetscErrorCode reset(KSP ksp) {
    state *s = ksp->data;
    gsp_solver_destroy(s->solver);
    s->solver = NULL;
    s->factored = (gsp_petsc_revision){0};
    return 0;
}

static PetscErrorCode delegate_factoring(KSP ksp, gsp_petsc_pc **pc) {
    PetscFunctionBegin;
    PetscCall(gsp_petsc_pc_find(ksp->pc, pc));
    PetscCheck(*pc, PetscObjectComm((PetscObject)ksp), PETSC_ERR_SUP, "-ksp_type gpusparse needs -pc_type gpusparse");
    (*pc)->delegated = true;
    PetscFunctionReturn(0);
}

static PetscErrorCode set_up(KSP ksp) {
    gsp_petsc_pc *pc;
    return delegate_factoring(ksp, &pc);
}

static PetscErrorCode find_system(KSP ksp) {
    state *s = ksp->data;
    MPI_Comm comm = PetscObjectComm((PetscObject)ksp);
    Mat matrix, to_factor;
    MatNullSpace null_space, of_source;
    gsp_petsc_mirror *other;
    PetscFunctionBegin;
    PetscCall(KSPGetOperators(ksp, &matrix, &to_factor));
    PetscCall(MatGetNullSpace(matrix, &null_space));
    PetscCheck(!ksp->transpose_solve, comm, PETSC_ERR_SUP, "-ksp_type gpusparse has no transposed solve");
    PetscCheck(ksp->converged == KSPConvergedDefault || ksp->converged == KSPConvergedSkip, comm, PETSC_ERR_SUP,
               "-ksp_type gpusparse takes no convergence test of the caller's");
    PetscCall(gsp_petsc_mirror_get(matrix, &s->mirror));
    PetscCall(MatGetNullSpace(s->mirror->source, &of_source));
    PetscCheck(!null_space && !of_source, comm, PETSC_ERR_SUP, "-ksp_type gpusparse cannot remove a null space");
    PetscCall(gsp_petsc_mirror_find(to_factor, &other));
    PetscCheck((other ? other->source : to_factor) == s->mirror->source, comm, PETSC_ERR_SUP,
               "-ksp_type gpusparse builds the preconditioner from the system's own matrix only");
    PetscFunctionReturn(0);
}

static PetscErrorCode create_solver(KSP ksp, const gsp_petsc_pc *pc) {
    state *s = ksp->data;
    PetscMPIInt ranks;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_size(s->mirror->comm, &ranks));
    /* One rank needs no callbacks, and without them the solver keeps its vectors in the factors' order. */
    gsp_solver_options options = {.method = s->method,
                                  .restart = s->restart,
                                  .preconditioner = pc->options,
                                  .apply_operator = ranks > 1 ? multiply : NULL,
                                  .sum = ranks > 1 ? sum : NULL,
                                  .monitor = monitor,
                                  .plain_residual = s->plain_residual,
                                  .user = ksp};
    options.preconditioner.keep = s->keeps_factors;
    PetscCall(reset(ksp));
    PetscCall(gsp_petsc_agree(s->mirror->comm, gsp_solver_create(s->mirror->interior.matrix, &options, &s->solver)));
    s->factored = s->mirror->revision;
    PetscFunctionReturn(0);
}

static PetscErrorCode prepare_solver(KSP ksp) {
    state *s = ksp->data;
    gsp_petsc_revision now = s->mirror->revision;
    gsp_petsc_pc *pc;
    PetscBool reuse;
    PetscFunctionBegin;
    PetscCall(delegate_factoring(ksp, &pc));
    PetscCall(PCGetReusePreconditioner(ksp->pc, &reuse));
    if (pc->options_changed || s->factored.pattern != now.pattern || (reuse && !s->keeps_factors)) {
        s->keeps_factors |= reuse;
        PetscCall(create_solver(ksp, pc));
        pc->options_changed = false;
    } else if ((s->factored.values != now.values || s->factored.own_values != now.own_values) && !reuse) {
        PetscCall(gsp_petsc_check(gsp_solver_discard_factors(s->solver)));
        s->factored = now;
    }
    PetscFunctionReturn(0);
}

static KSPConvergedReason reason_for(const gsp_solve_result *result, bool is_absolute) {
    switch (result->outcome) {
    case GSP_OUTCOME_CONVERGED:
        return is_absolute ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case GSP_OUTCOME_ITERATION_LIMIT:
        return KSP_DIVERGED_ITS;
    case GSP_OUTCOME_DIVERGED:
        return KSP_DIVERGED_DTOL;
    case GSP_OUTCOME_NOT_FINITE:
        return KSP_DIVERGED_NANORINF;
    case GSP_OUTCOME_SINGULAR_BLOCK:
        return KSP_DIVERGED_PC_FAILED;
    default:
        return KSP_DIVERGED_BREAKDOWN;
    }
}

static PetscErrorCode solve_locally(void *data, gsp_dense b, gsp_dense x) {
    state *s = data;
    s->callback_error = 0;
    s->status = gsp_solve(s->solver, b, x, &s->result);
    return 0; /* judged once PETSc has its vectors back */
}

static PetscErrorCode solve(KSP ksp) {
    state *s = ksp->data;
    PetscFunctionBegin;
    PetscCheck(ksp->max_it > 0, PetscObjectComm((PetscObject)ksp), PETSC_ERR_ARG_OUTOFRANGE,
               "-ksp_type gpusparse needs a limit of at least one iteration");
    PetscCall(find_system(ksp));
    PetscCall(prepare_solver(ksp));
    PetscCall(VecNorm(ksp->vec_rhs, NORM_2, &s->b_norm));
    bool is_absolute = ksp->abstol > ksp->rtol * s->b_norm;
    double tolerance = is_absolute ? ksp->abstol / s->b_norm : ksp->rtol;
    /* To the library, 0 would mean its default. */
    PetscCall(gsp_petsc_check(gsp_solver_set_limits(s->solver, PetscClipInterval(tolerance, DBL_MIN, DBL_MAX),
                                                    (int32_t)PetscMin(ksp->max_it, INT32_MAX))));
    ksp->reason = KSP_CONVERGED_ITERATING;
    PetscCall(gsp_petsc_run(&s->mirror->device, solve_locally, s, ksp->vec_rhs, ksp->vec_sol, true));
    PetscCall(s->callback_error);
    if (s->status != GSP_ERROR_NOT_CONVERGED) PetscCall(gsp_petsc_check(s->status));
    if (s->status != GSP_OK) PetscCall(PetscInfo(ksp, "%s\n", gsp_last_error()));
    ksp->its = s->result.iterations;
    ksp->rnorm = s->result.residual * s->b_norm;
    ksp->reason = reason_for(&s->result, is_absolute);
    if (ksp->reason == KSP_DIVERGED_PC_FAILED) PetscCall(PCSetFailedReason(ksp->pc, PC_FACTOR_NUMERIC_ZEROPIVOT));
    PetscFunctionReturn(0);
}

static PetscErrorCode build_final_solution(KSP ksp, Vec room, Vec *solution) {
    PetscFunctionBegin;
    PetscCheck(ksp->reason != KSP_CONVERGED_ITERATING, PetscObjectComm((PetscObject)ksp), PETSC_ERR_SUP,
               "-ksp_type gpusparse has no solution to show during a solve: use -ksp_monitor");
    if (room) PetscCall(VecCopy(ksp->vec_sol, room));
    if (solution) *solution = room ? room : ksp->vec_sol;
    PetscFunctionReturn(0);
}

static PetscErrorCode choose_method(KSP ksp, gsp_method method, int32_t restart) {
    state *s = ksp->data;
    if (method == s->method && restart == s->restart) return 0;
    s->method = method;
    s->restart = restart;
    return reset(ksp);
}

static PetscErrorCode set_from_options(KSP ksp, gsp_petsc_option_items PetscOptionsObject) {
    state *s = ksp->data;
    const char *methods[] = {gsp_method_name(GSP_BICGSTAB), gsp_method_name(GSP_CG), gsp_method_name(GSP_GMRES)};
    PetscInt method = s->method, restart = s->restart;
    PetscBool was_plain = s->plain_residual;
    PetscFunctionBegin;
    PetscOptionsHeadBegin(PetscOptionsObject, "gpusparse options");
    PetscCall(PetscOptionsEList("-ksp_gpusparse_method", "The Krylov method", NULL, methods,
                                PETSC_STATIC_ARRAY_LENGTH(methods), gsp_method_name(s->method), &method, NULL));
    PetscCall(PetscOptionsInt("-ksp_gpusparse_restart", "GMRES's iterations between restarts; 0 means 30", NULL,
                              restart, &restart, NULL));
    PetscCall(PetscOptionsBool("-ksp_gpusparse_plain_residual",
                               "Stop on the residual's norm alone, even where some rows hide the others", NULL,
                               was_plain, &s->plain_residual, NULL));
    PetscOptionsHeadEnd();
    if (s->plain_residual != was_plain) PetscCall(reset(ksp));
    PetscCall(choose_method(ksp, (gsp_method)method, (int32_t)restart));
    PetscFunctionReturn(0);
}

static PetscErrorCode view(KSP ksp, PetscViewer viewer) {
    const state *s = ksp->data;
    PetscBool ascii;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
    if (ascii) PetscCall(PetscViewerASCIIPrintf(viewer, "  method: %s\n", gsp_method_name(s->method)));
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(KSP ksp) {
    gsp_petsc_pc *pc = NULL;
    PetscFunctionBegin;
    if (ksp->pc) PetscCall(gsp_petsc_pc_find(ksp->pc, &pc));
    if (pc) pc->delegated = false; /* it may go on under another method */
    PetscCall(reset(ksp));
    PetscCall(KSPDestroyDefault(ksp));
    PetscFunctionReturn(0);
}

static PetscErrorCode create(KSP ksp) {
    state *s;
    PetscFunctionBegin;
    PetscCall(PetscNew(&s));
    ksp->data = s;
    ksp->ops->setup = set_up;
    ksp->ops->solve = solve;
    ksp->ops->setfromoptions = set_from_options;
    ksp->ops->view = view;
    ksp->ops->reset = reset;
    ksp->ops->destroy = destroy;
    ksp->ops->buildsolution = build_final_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_register(void) {
    PetscFunctionBegin;
    PetscCall(PCRegister(PCGPUSPARSE, gsp_petsc_pc_create));
    PetscCall(KSPRegister(KSPGPUSPARSE, create));
    PetscFunctionReturn(0);
}

PetscErrorCode gsp_petsc_set_method(KSP ksp, gsp_method method, int32_t restart) {
    PC pc;
    PetscFunctionBegin;
    PetscCheck(ksp, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "gpusparse: ksp is NULL");
    PetscCall(gsp_petsc_register());
    PetscCall(KSPSetType(ksp, KSPGPUSPARSE));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCGPUSPARSE));
    PetscCall(choose_method(ksp, method, restart));
    PetscFunctionReturn(0);
}
