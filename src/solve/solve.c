/* gsp_solve: its arguments, its result and its message. */
#include "core/profile.h"
#include "core/traps.h"
#include "solve/cycles.h"

#include <stdio.h>

const char *gsp_outcome_name(gsp_outcome outcome) {
    static const char *const names[] = {"failed",     "converged",      "iteration limit", "breakdown", "stagnated",
                                        "not finite", "singular block", "cancelled",       "diverged"};
    return (size_t)outcome < sizeof names / sizeof *names ? names[outcome] : "unknown";
}

static gsp_status take_vectors(gsp_solve_state *q, gsp_dense b, gsp_dense x, gsp_dense *given_x) {
    gsp_solver *s = q->k.solver;
    gsp_context *context = s->pool.context;
    gsp_operands o = {.context = context, .type = s->type};
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_check_operand(&o, "b", s->rows, 1, &b));
    GSP_TRY(gsp_check_operand(&o, "x", s->rows, 1, &x));
    GSP_REQUIRE(context, !gsp_views_overlap(b, x), "b and x overlap");
    GSP_REQUIRE(context, !s->matrix || !gsp_views_overlap(x, s->matrix->values), "x overlaps the matrix's values");
    GSP_TRY(gsp_view_check_writable(context, "x", x));
    if (s->matrix && !s->options.apply_operator) GSP_TRY(gsp_matrix_check_values(s->matrix));
    if (s->matrix && !s->options.apply_operator && s->matrix->wrapped) GSP_TRY(gsp_matrix_changed(s->matrix, GSP_OK));
    if (s->wells) GSP_TRY(gsp_wells_check_values(s->wells));
    *given_x = x;
    GSP_TRY(gsp_hold_vector(&s->pool, &s->held[0], true, &b));
    GSP_TRY(gsp_hold_vector(&s->pool, &s->held[1], !s->options.from_zero, &x));
    q->x_changed = s->options.from_zero;
    if (s->rows > 0) q->test.b = b.data, q->x = x.data;
    return s->options.from_zero ? gsp_view_scale(context, 0, x) : GSP_OK;
}

static gsp_status return_x(const gsp_solve_state *q, gsp_dense given_x) {
    const gsp_solver *s = q->k.solver;
    gsp_context *context = s->pool.context;
    if (!q->x_changed || given_x.rows == 0) return GSP_OK;
    if (q->x != given_x.data) GSP_TRY(gsp_view_copy(context, s->held[1], given_x));
    /* Only the host's memory needs the wait: later work on the stream comes after this anyway. */
    return given_x.memory == GSP_HOST ? context->backend->wait(context) : GSP_OK;
}

/* What the caller can do about a solve that fell short. */
static void advise(const gsp_solve_state *q, char *text, size_t size) {
    const gsp_residual *best = &q->best;
    const char *type = gsp_type_name(q->k.solver->type);
    bool has_stagnated = q->result.outcome == GSP_OUTCOME_STAGNATED;
    if (best->bound <= q->test.tolerance)
        snprintf(text, size,
                 "; but rows of a large scale make up b, and with all rows scaled alike the residual is %.3g. If the "
                 "equations are scaled as intended, ask for the plain residual",
                 (double)best->weighted);
    else if (q->test.tolerance < best->floor || (has_stagnated && best->plain < 100 * best->floor))
        snprintf(text, size, ", which is below the rounding floor of this system in %s (about %.1g): loosen it", type,
                 (double)(q->test.tolerance < best->floor ? best->floor : best->bound));
    else if (has_stagnated)
        snprintf(text, size,
                 ": that may be below the rounding floor of this system in %s, or need a better preconditioner", type);
    else if (q->result.outcome == GSP_OUTCOME_DIVERGED)
        snprintf(text, size, ": the system may have no solution, or need gmres or another preconditioner");
}

/* A failure on this rank has left its message already. */
static gsp_status conclude(gsp_solve_state *q, gsp_outcome outcome) {
    const gsp_krylov *k = &q->k;
    const gsp_solver *s = k->solver;
    gsp_solve_result *r = &q->result;
    bool failed = k->raised[GSP_ALARM_FAILED] || k->agreed[GSP_ALARM_FAILED];
    r->iterations = k->iterations;
    r->residual = (double)q->best.plain;
    r->rounding_floor = (double)q->best.floor;
    r->weighted = q->test.is_weighted;
    r->outcome = failed ? GSP_OUTCOME_FAILED : k->agreed[GSP_ALARM_SINGULAR] ? GSP_OUTCOME_SINGULAR_BLOCK : outcome;
    if (k->failure != GSP_OK && failed == k->raised[GSP_ALARM_FAILED]) return k->failure;
    if (r->outcome == GSP_OUTCOME_CONVERGED) return GSP_OK;
    if (failed) return GSP_FAIL(s->pool.context, GSP_ERROR_CALLBACK, "the solve failed on another rank");
    if (gsp_krylov_has_failed(k))
        return GSP_FAIL(s->pool.context, GSP_ERROR_NOT_CONVERGED, "%s on another rank", gsp_outcome_name(r->outcome));
    if (!isfinite(r->residual))
        return GSP_FAIL(s->pool.context, GSP_ERROR_NOT_CONVERGED, "b, the first guess or the matrix is not finite");
    char advice[256] = "";
    advise(q, advice, sizeof advice);
    return GSP_FAIL(s->pool.context, GSP_ERROR_NOT_CONVERGED,
                    "%s: %s after %d iterations, at a residual of %.3g with a tolerance of %.3g%s", s->method->name,
                    gsp_outcome_name(r->outcome), r->iterations, r->residual, s->options.tolerance, advice);
}

gsp_status gsp_solve(gsp_solver *solver, gsp_dense b, gsp_dense x, gsp_solve_result *result) {
    GSP_RANGE(__func__);
    GSP_WITHOUT_TRAPS;
    gsp_solve_state q = {.k = {.solver = solver},
                         .result = {.initial_residual = NAN, .residual = NAN, .failed_row = -1}};
    gsp_dense given_x = {0};
    if (result) *result = q.result;
    GSP_TRY(gsp_solver_check_idle(solver));
    double start = gsp_seconds();
    solver->busy = true;
    /* A rank with wrong arguments or no rows has no vectors, but must still name some in its sums. */
    q.test = (gsp_stopping_test){.tolerance = solver->options.tolerance, .b = q.x = solver->vectors};
    gsp_krylov_note(&q.k, take_vectors(&q, b, x, &given_x));
    gsp_outcome outcome = gsp_run_cycles(&q);
    gsp_krylov_note(&q.k, return_x(&q, given_x));
    solver->busy = false;
    q.result.analysis_seconds = solver->analysis_seconds;
    q.result.iteration_seconds = gsp_seconds() - start - q.result.factor_seconds;
    solver->analysis_seconds = 0;
    gsp_status status = conclude(&q, outcome);
    if (result) *result = q.result;
    return status;
}
