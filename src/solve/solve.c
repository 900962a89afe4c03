/* One solve: r = b - A x afresh, a cycle of the method on A d = r, x += d, and again until there is an outcome.
 *
 * The residual is formed in the caller's order with the caller's own matrix or callback, so no claim rests on a
 * recurrence or on the factors. The system is scaled by a power of two that brings b near 1, which changes no digit and
 * keeps dot products in range. Every decision follows from global sums, so all ranks take the same. */
#include "core/profile.h"
#include "solve/solver.h"

enum {
    MOST_FRUITLESS_CYCLES = 3
};

typedef struct {
    gsp_krylov k;
    gsp_solve_result result;
    gsp_dense given_x, b, x; /* the last two are on the device, without gaps */
    double scale;
    bool x_changed;
} solve;

const char *gsp_outcome_name(gsp_outcome outcome) {
    static const char *const names[] = {"failed",    "converged",  "iteration limit", "breakdown",
                                        "stagnated", "not finite", "singular block",  "cancelled"};
    return (size_t)outcome < sizeof names / sizeof *names ? names[outcome] : "unknown";
}

static gsp_status take_vectors(solve *q, gsp_dense b, gsp_dense x) {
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
    q->given_x = x;
    GSP_TRY(gsp_hold_vector(&s->pool, &s->held[0], true, &b));
    GSP_TRY(gsp_hold_vector(&s->pool, &s->held[1], !s->options.from_zero, &x));
    q->x_changed = s->options.from_zero;
    q->b = gsp_krylov_view(&q->k, b.data);
    q->x = gsp_krylov_view(&q->k, x.data);
    return s->options.from_zero ? gsp_view_scale(context, 0, q->x) : GSP_OK;
}

static gsp_status refresh(solve *q) {
    gsp_solver *s = q->k.solver;
    if (s->preconditioner && gsp_preconditioner_is_stale(s->preconditioner)) {
        q->result.refactored = true;
        GSP_TRY(gsp_preconditioner_refresh(s->preconditioner));
    }
    return s->order ? gsp_incomplete_refresh_system(s->preconditioner) : GSP_OK;
}

/* Factors only once an iteration is due. With several ranks, a sum then tells all whether each has succeeded. */
static void prepare(solve *q) {
    gsp_krylov *k = &q->k;
    const gsp_preconditioner *p = k->solver->preconditioner;
    double start = gsp_seconds();
    gsp_status status = k->failure == GSP_OK ? refresh(q) : GSP_OK;
    q->result.factor_seconds = gsp_seconds() - start;
    if (status == GSP_ERROR_SINGULAR) {
        q->result.failed_row = p->info.failed_row;
        k->failure = GSP_ERROR_NOT_CONVERGED;
        gsp_krylov_raise(k, p->was_singular ? GSP_ALARM_SINGULAR : GSP_ALARM_NOT_FINITE);
    } else {
        gsp_krylov_note(k, status);
    }
    gsp_krylov_agree(k);
}

static void reorder(gsp_krylov *k, gsp_dense from, const int32_t *map, void *to) {
    const gsp_solver *s = k->solver;
    if (gsp_krylov_is_working(k))
        gsp_krylov_note(k, gsp_move_vector(s->pool.context, from, map, s->order->block, gsp_krylov_view(k, to)));
}

/* Where the true residual is formed: in place, or in a vector that is free between cycles. */
static void *callers_residual(const gsp_krylov *k) {
    return gsp_krylov_vector(k, k->solver->order ? GSP_CORRECTION : GSP_RESIDUAL);
}

/* Sets the scale and |b|, and the residual of the first guess. Returns GSP_OUTCOME_FAILED if nothing is decided yet. */
static gsp_outcome begin(solve *q) {
    gsp_krylov *k = &q->k;
    void *r = callers_residual(k);
    /* A rank whose arguments were wrong has no vectors, but must still name two sums. */
    gsp_krylov_pass(
        k, (gsp_pass){.dots = {{q->b.data ? q->b.data : r, NULL}, {q->x.data ? q->x.data : r, NULL}}, .slot = 1});
    const double *sum = gsp_krylov_sums(k);
    bool from_zero = sum[2] == 0;
    if (sum[1] == 0) {
        gsp_krylov_note(k, gsp_view_scale(k->solver->pool.context, 0, q->x));
        q->x_changed = true;
        q->result.initial_residual = q->result.residual = 0;
        return GSP_OUTCOME_CONVERGED;
    }
    if (!isfinite(sum[1] + sum[2])) return GSP_OUTCOME_NOT_FINITE;
    int64_t widest = gsp_traits[k->solver->type].greatest_exponent - 2;
    q->scale = ldexp(1, (int)gsp_max(-widest, gsp_min(-ilogb(sum[1]), widest)));
    gsp_krylov_pass(k, (gsp_pass){.updates = {{r, {gsp_times(q->scale, q->b.data)}}}, .dots = {{r, r}}, .slot = 1});
    if (!from_zero) {
        gsp_krylov_defect(k, q->x, q->b, r);
        gsp_krylov_pass(k, (gsp_pass){.updates = {{r, {gsp_times(-q->scale, r)}}}, .dots = {{r, r}}, .slot = 2});
    }
    sum = gsp_krylov_sums(k);
    k->b_norm = sqrt(sum[1]);
    k->residual = sqrt(sum[from_zero ? 1 : 2]);
    q->result.initial_residual = q->result.residual = k->residual / k->b_norm;
    if (isfinite(k->residual)) gsp_krylov_monitor(k);
    return GSP_OUTCOME_FAILED;
}

/* Tries x + d, and keeps it if its residual is finite; but not if that is worse and no cycle can follow to mend it. */
static void correct(solve *q) {
    gsp_krylov *k = &q->k;
    const gsp_reordering *order = k->solver->order;
    gsp_dense d = gsp_krylov_view(k, gsp_krylov_vector(k, GSP_CORRECTION));
    k->reordered = false;
    void *r = callers_residual(k), *trial = gsp_krylov_vector(k, GSP_METHOD_VECTOR);
    if (order) reorder(k, d, order->position, trial);
    gsp_krylov_pass(
        k,
        (gsp_pass){.updates = {{trial, {gsp_times(1, q->x.data), gsp_times(1 / q->scale, order ? trial : d.data)}}}});
    gsp_krylov_defect(k, gsp_krylov_view(k, trial), q->b, r);
    gsp_krylov_pass(
        k, (gsp_pass){.updates = {{r, {gsp_times(-q->scale, r)}}}, .dots = {{r, r}, {trial, NULL}}, .slot = 1});
    const double *sum = gsp_krylov_sums(k);
    k->residual = sqrt(sum[1]) + 0 * sum[2];
    bool last = k->iterations >= k->solver->options.max_iterations;
    if (!isfinite(k->residual) || (last && k->residual / k->b_norm > q->result.residual)) return;
    gsp_krylov_note(k, gsp_view_copy(k->solver->pool.context, gsp_krylov_view(k, trial), q->x));
    q->x_changed = true;
    q->result.residual = k->residual / k->b_norm;
}

static gsp_outcome iterate(solve *q) {
    gsp_krylov *k = &q->k;
    const gsp_solver *s = k->solver;
    double goal = s->options.tolerance * k->b_norm, least = k->residual;
    gsp_outcome trouble = GSP_OUTCOME_FAILED;
    for (int cycles = 0, fruitless = 0;; cycles++) {
        if (!isfinite(k->residual)) return GSP_OUTCOME_NOT_FINITE;
        if (k->residual <= goal) return GSP_OUTCOME_CONVERGED;
        if (k->agreed[GSP_ALARM_CANCELLED]) return GSP_OUTCOME_CANCELLED;
        if (fruitless == MOST_FRUITLESS_CYCLES) return trouble;
        if (k->iterations >= s->options.max_iterations) return GSP_OUTCOME_ITERATION_LIMIT;
        if (cycles == 0) prepare(q);

        gsp_dense r = gsp_krylov_view(k, callers_residual(k));
        k->reordered = s->order != NULL;
        if (s->order) reorder(k, r, s->order->row, gsp_krylov_vector(k, GSP_RESIDUAL));
        bool sound = s->method->cycle(k);
        if (!isfinite(k->residual)) return GSP_OUTCOME_NOT_FINITE;
        trouble = !sound ? GSP_OUTCOME_BREAKDOWN : k->residual <= goal ? GSP_OUTCOME_STAGNATED : GSP_OUTCOME_FAILED;
        correct(q);
        fruitless = k->residual < least / 2 || trouble == GSP_OUTCOME_FAILED ? 0 : fruitless + 1;
        least = fmin(least, k->residual);
    }
}

static gsp_status return_x(const solve *q) {
    gsp_context *context = q->k.solver->pool.context;
    if (q->x_changed && q->x.data != q->given_x.data) GSP_TRY(gsp_view_copy(context, q->x, q->given_x));
    /* Only the host's memory needs the wait: later work on the stream comes after this anyway. */
    return q->x_changed && q->given_x.memory == GSP_HOST ? context->backend->wait(context) : GSP_OK;
}

/* A failure on this rank has left its message already. */
static gsp_status conclude(solve *q, gsp_outcome outcome) {
    const gsp_krylov *k = &q->k;
    const gsp_solver *s = k->solver;
    gsp_solve_result *r = &q->result;
    bool failed = k->raised[GSP_ALARM_FAILED] || k->agreed[GSP_ALARM_FAILED];
    r->iterations = k->iterations;
    r->outcome = failed ? GSP_OUTCOME_FAILED : k->agreed[GSP_ALARM_SINGULAR] ? GSP_OUTCOME_SINGULAR_BLOCK : outcome;
    if (k->failure != GSP_OK && failed == k->raised[GSP_ALARM_FAILED]) return k->failure;
    if (r->outcome == GSP_OUTCOME_CONVERGED) return GSP_OK;
    if (failed) return GSP_FAIL(s->pool.context, GSP_ERROR_CALLBACK, "the solve failed on another rank");
    if (gsp_krylov_has_failed(k))
        return GSP_FAIL(s->pool.context, GSP_ERROR_NOT_CONVERGED, "%s on another rank", gsp_outcome_name(r->outcome));
    if (isnan(r->residual) || isinf(r->initial_residual))
        return GSP_FAIL(s->pool.context, GSP_ERROR_NOT_CONVERGED,
                        "b, the first guess or its residual is not finite, or too large to add up");
    return GSP_FAIL(s->pool.context, GSP_ERROR_NOT_CONVERGED,
                    "%s: %s after %d iterations, at a residual of %.3g with a tolerance of %.3g", s->method->name,
                    gsp_outcome_name(r->outcome), r->iterations, r->residual, s->options.tolerance);
}

gsp_status gsp_solve(gsp_solver *solver, gsp_dense b, gsp_dense x, gsp_solve_result *result) {
    GSP_RANGE(__func__);
    solve q = {.k = {.solver = solver}, .result = {.initial_residual = NAN, .residual = NAN, .failed_row = -1}};
    if (result) *result = q.result;
    GSP_TRY(gsp_solver_check_idle(solver));
    double start = gsp_seconds();
    solver->busy = true;
    gsp_krylov_note(&q.k, take_vectors(&q, b, x));
    gsp_outcome outcome = begin(&q);
    if (outcome == GSP_OUTCOME_FAILED) outcome = iterate(&q);
    gsp_krylov_note(&q.k, return_x(&q));
    solver->busy = false;
    q.result.analysis_seconds = solver->analysis_seconds;
    q.result.iteration_seconds = gsp_seconds() - start - q.result.factor_seconds;
    solver->analysis_seconds = 0;
    gsp_status status = conclude(&q, outcome);
    if (result) *result = q.result;
    return status;
}
