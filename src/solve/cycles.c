#include "solve/cycles.h"

enum {
    MOST_FRUITLESS_CYCLES = 3
};

/* In place of an outcome. */
static const gsp_outcome UNDECIDED = GSP_OUTCOME_FAILED;

static gsp_status refresh(gsp_solve_state *q) {
    gsp_solver *s = q->k.solver;
    if (s->preconditioner && gsp_preconditioner_is_stale(s->preconditioner)) {
        q->result.refactored = true;
        GSP_TRY(gsp_preconditioner_refresh(s->preconditioner));
    }
    return s->order ? gsp_incomplete_refresh_system(s->preconditioner) : GSP_OK;
}

/* Factors only once an iteration is due. With several ranks, a sum then tells all whether each has succeeded. */
static void prepare(gsp_solve_state *q) {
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

/* to = factor * from, from the other order into the one that the vectors are in now. */
static void bring_over(gsp_krylov *k, double factor, const void *from, void *to) {
    const gsp_solver *s = k->solver;
    if (s->order && gsp_krylov_is_working(k)) {
        gsp_dense source =
            gsp_dense_view((void *)from, s->type, GSP_DEVICE, k->reordered ? s->rows : s->order->length, 1, 0);
        gsp_krylov_note(k, gsp_move_vector(s->pool.context, source, k->reordered ? s->order->row : s->order->position,
                                           s->order->block, gsp_krylov_view(k, to)));
    }
    if (!s->order || factor != 1)
        gsp_krylov_pass(k, (gsp_pass){.updates = {{to, {gsp_times(factor, s->order ? to : from)}}}});
}

/* The power of two just below, or the nearest one that the type has together with its reciprocal. */
static double power_of_two(gsp_type type, long double number) {
    int64_t widest = gsp_traits[type].greatest_exponent - 2;
    return ldexp(1, (int)gsp_max(-widest, gsp_min(ilogbl(number), widest)));
}

static void set_x(gsp_solve_state *q, const void *iterate) {
    gsp_krylov_pass(&q->k, (gsp_pass){.updates = {{q->x, {gsp_times(1, iterate)}}}});
    q->x_changed = true;
}

/* Makes the trial vector the latest iterate, and also x if it is the best so far. Its plain residual may be above the
 * first guess's only within the tolerance, as when a guess has exact boundary values. */
static void try_iterate(gsp_solve_state *q) {
    const void *trial = gsp_krylov_vector(&q->k, GSP_TRIAL);
    q->latest = gsp_check_iterate(&q->k, &q->test, trial);
    q->starts_from_zero = false;
    q->carries_correction = !isfinite(q->latest.plain) ||
                            gsp_shortfall(&q->test, &q->latest) > gsp_shortfall(&q->test, &q->best) ||
                            q->latest.plain > fmaxl(q->result.initial_residual, q->test.tolerance);
    if (q->carries_correction) return;
    set_x(q, trial);
    q->best = q->latest;
}

static void return_to_x(gsp_solve_state *q) {
    q->best = q->latest = gsp_check_iterate(&q->k, &q->test, q->x);
    q->starts_from_zero = q->carries_correction = false;
}

/* Finds |b| and the residual of the first guess. */
static gsp_outcome begin(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    long double norm[2];
    gsp_choose_how_to_measure(k);
    /* With that factor the second norm is 0 only if x is. */
    gsp_krylov_norms(k, 2, (const gsp_dot[]){{.a = q->test.b}, {.a = q->x, .factor = GSP_RESCALE}}, norm);
    q->test.b_norm = norm[0];
    if (norm[0] == 0) {
        set_x(q, NULL);
        q->best = (gsp_residual){0};
        q->result.initial_residual = 0;
        return GSP_OUTCOME_CONVERGED;
    }
    if (!isfinite(norm[0])) return GSP_OUTCOME_NOT_FINITE;
    q->starts_from_zero = norm[1] == 0;
    if (q->starts_from_zero)
        q->best = q->latest = gsp_residual_of_zero(&q->test);
    else
        return_to_x(q);
    q->result.initial_residual = (double)q->best.plain;
    if (!isfinite(q->best.plain)) gsp_krylov_norms(k, 1, &(gsp_dot){.a = q->x}, norm + 1);
    if (!isfinite(q->best.plain) && !isfinite(norm[1])) return GSP_OUTCOME_NOT_FINITE;
    if (isfinite(q->result.initial_residual)) gsp_krylov_monitor(k, q->result.initial_residual);
    /* A guess so far off that b is lost in the rounding of its product holds no digit of the answer. */
    if (q->best.plain * gsp_type_epsilon(k->solver->type) <= 1 || gsp_shortfall(&q->test, &q->best) <= 1)
        return UNDECIDED;
    gsp_krylov_pass(k, (gsp_pass){.updates = {{.to = gsp_krylov_vector(k, GSP_TRIAL)}}});
    if (isnan(q->result.initial_residual)) q->result.initial_residual = INFINITY;
    try_iterate(q);
    return UNDECIDED;
}

static void take_weights(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    gsp_solver *s = k->solver;
    if (!s->weights.data && gsp_krylov_is_working(k))
        gsp_krylov_note(k, gsp_allocate_vector(&s->pool, s->type, s->pass.stride, &s->weights));
    if (!k->weights) k->gain = q->scaled_norm = 1; /* they were chosen for the other norm */
    bring_over(k, 1, gsp_krylov_vector(k, GSP_ROW_WEIGHTS), s->weights.data);
    k->weights = s->weights.data ? s->weights.data : s->vectors; /* a rank that has failed only keeps step */
}

static long double norm_for_cycle(const gsp_solve_state *q) {
    return q->test.is_weighted ? q->latest.weighted_norm : q->latest.norm;
}

/* Brings d to the new scale, and gives the cycle its goal. */
static void aim_cycle(gsp_solve_state *q, double old_scale) {
    gsp_krylov *k = &q->k;
    const gsp_residual *latest = &q->latest;
    double start = k->residual = (double)(norm_for_cycle(q) * q->scale);
    gsp_term carried = gsp_times(q->scale / old_scale, q->carries_correction ? k->correction : NULL);
    gsp_krylov_pass(k, (gsp_pass){.updates = {{k->correction, {carried}}}});
    k->cycle = (gsp_cycle){
        .start = start,
        .goal = (double)(start / gsp_shortfall(&q->test, latest)),
        .to_relative = (double)((q->test.is_weighted ? fmaxl(latest->plain, latest->weighted) : latest->plain) / start),
        .least = INFINITY,
        .best_residual = start};
}

static void load_system(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    double old_scale = q->scale;
    k->reordered = k->solver->order != NULL;
    if (q->test.is_weighted) take_weights(q);
    q->scale = power_of_two(k->solver->type, q->scaled_norm / norm_for_cycle(q));
    bring_over(k, q->starts_from_zero ? q->scale : -q->scale,
               q->starts_from_zero ? q->test.b : gsp_krylov_vector(k, GSP_DEFECT), gsp_krylov_vector(k, GSP_RESIDUAL));
    aim_cycle(q, old_scale);
}

/* After a cycle in trouble: sees whether dot products were out of range, and if so brings them in. The gain makes
 * |A z| about |r|, and |r| then leans against |z|, so that neither (r, r) nor (r, z) is extreme. */
static bool mend_range(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    gsp_type type = k->solver->type;
    void *r = gsp_krylov_vector(k, GSP_RESIDUAL), *z = gsp_krylov_vector(k, GSP_METHOD_VECTOR),
         *product = gsp_krylov_vector(k, GSP_METHOD_VECTOR + 1);
    long double norm[2], far = ldexp(1, gsp_traits[type].greatest_exponent / 4);
    if (k->gain != 1 || q->scaled_norm != 1) return false;
    gsp_krylov_precondition(k, r, z, product);
    gsp_krylov_norms(k, 2, (const gsp_dot[]){{.a = z}, gsp_inner(k, product, product)}, norm);
    long double gain = k->residual / norm[1], growth = norm[0] / norm[1];
    if (!isnormal(gain) || !isnormal(growth) || fmaxl(fmaxl(gain, 1 / gain), fmaxl(growth, 1 / growth)) < far)
        return false;
    double old_scale = q->scale;
    k->gain = power_of_two(type, gain);
    q->scaled_norm = power_of_two(type, 1 / sqrtl(sqrtl(growth)));
    q->scale = power_of_two(type, q->scaled_norm / norm_for_cycle(q));
    gsp_krylov_pass(k, (gsp_pass){.updates = {{r, {gsp_times(q->scale / old_scale, r)}}}});
    aim_cycle(q, old_scale);
    return true;
}

/* Returns what went wrong, if the cycle's claim should fail its check. */
static gsp_outcome run_cycle(gsp_krylov *k) {
    bool sound = k->solver->method->cycle(k);
    if (!isfinite(k->residual)) {
        /* The check that follows shows whether the matrix is to blame. It says nothing of a callback. */
        const gsp_solver_options *o = &k->solver->options;
        return o->apply_operator || o->apply_preconditioner ? GSP_OUTCOME_NOT_FINITE : GSP_OUTCOME_DIVERGED;
    }
    if (k->cycle.diverges) return GSP_OUTCOME_DIVERGED;
    return !sound ? GSP_OUTCOME_BREAKDOWN : k->residual <= k->cycle.goal ? GSP_OUTCOME_STAGNATED : UNDECIDED;
}

/* Checks the cycle's best iterate, or else its last. Returns false if it left none that is of use. */
static bool correct(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    void *trial = gsp_krylov_vector(k, GSP_TRIAL);
    k->reordered = false;
    if (k->cycle.best == k->spare) k->spare = k->correction, k->correction = k->cycle.best;
    if (k->cycle.best || (isfinite(k->residual) && !k->cycle.diverges)) {
        if (k->solver->order) bring_over(k, 1, k->correction, trial);
        gsp_term step = gsp_times(1 / q->scale, k->solver->order ? trial : k->correction);
        gsp_krylov_pass(k, (gsp_pass){.updates = {{trial, {gsp_times(1, q->x), step}}}});
        try_iterate(q);
        if (isfinite(q->latest.plain)) return true;
    }
    gsp_residual known = q->best;
    return_to_x(q);
    if (!isfinite(q->best.plain)) q->best = known;
    return false;
}

/* So near the floor, whatever ends a cycle comes from rounding. */
static gsp_outcome blame(const gsp_solve_state *q, gsp_outcome trouble) {
    return q->best.plain <= 4 * q->best.floor && q->best.bound > q->test.tolerance ? GSP_OUTCOME_STAGNATED : trouble;
}

static gsp_outcome iterate(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    gsp_outcome trouble = UNDECIDED;
    bool is_stuck = false; /* another cycle would repeat the last, or diverge as it did */
    for (int cycles = 0, fruitless = 0;; cycles++) {
        if (gsp_shortfall(&q->test, &q->best) <= 1 && !gsp_krylov_has_failed(k)) return GSP_OUTCOME_CONVERGED;
        if (!isfinite(q->latest.plain)) return GSP_OUTCOME_NOT_FINITE;
        if (k->agreed[GSP_ALARM_CANCELLED]) return GSP_OUTCOME_CANCELLED;
        if (fruitless == MOST_FRUITLESS_CYCLES || norm_for_cycle(q) == 0) return blame(q, trouble);
        if (k->iterations >= k->solver->options.max_iterations)
            return is_stuck ? blame(q, trouble) : GSP_OUTCOME_ITERATION_LIMIT;

        load_system(q);
        if (cycles == 0) prepare(q);
        if ((fruitless > 0 || is_stuck) && !mend_range(q) && is_stuck) return blame(q, trouble);
        trouble = run_cycle(k);
        gsp_residual before = q->best;
        bool was_weighted = q->test.is_weighted;
        bool has_iterate = correct(q),
             has_gained = gsp_shortfall(&q->test, &q->best) < gsp_shortfall(&q->test, &before) / 2;
        has_gained |= q->test.is_weighted != was_weighted;
        is_stuck = !has_gained && (!has_iterate || trouble == GSP_OUTCOME_DIVERGED);
        if (!has_iterate && trouble != GSP_OUTCOME_DIVERGED) trouble = GSP_OUTCOME_NOT_FINITE;
        fruitless = has_gained || trouble == UNDECIDED ? 0 : fruitless + 1;
    }
}

gsp_outcome gsp_run_cycles(gsp_solve_state *q) {
    gsp_krylov *k = &q->k;
    k->correction = gsp_krylov_vector(k, GSP_CORRECTION);
    k->spare = gsp_krylov_vector(k, GSP_SPARE);
    k->gain = q->scale = q->scaled_norm = 1;
    k->all_rows = (double)(k->solver->rows - k->solver->options.ghost_rows);
    q->best.plain = q->best.bound = NAN;
    gsp_outcome outcome = begin(q);
    if (outcome != UNDECIDED) return outcome;
    outcome = iterate(q);
    return gsp_meets_tolerance(&q->test, &q->best) && !gsp_krylov_has_failed(k) ? GSP_OUTCOME_CONVERGED : outcome;
}
