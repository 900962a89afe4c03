#include "solve/residual.h"

#include "matrix/places.h"

/* A weighted test asks for this much more than the tolerance: the 1-norm of a stencil's row is about so many times its
 * couplings, beside which boundary values of a sensible scale would stand. */
static const double WEIGHTED_MARGIN = 8;

/* Up to this contrast the scales are taken as meant. That of a reservoir's Jacobian reaches 5e3. */
static const double MOST_CONTRAST = 3e4;

/* With apply_operator, a matrix that is factored in its stead still shows the scale of its rows; but not beside ghosts,
 * whose values only the callback knows. */
void gsp_choose_how_to_measure(gsp_krylov *k) {
    const gsp_solver *s = k->solver;
    const gsp_preconditioner *p = s->preconditioner;
    bool has_stand_in =
        p && p->table && p->matrix == s->matrix && gsp_matrix_has_values(s->matrix) && !s->options.ghost_rows;
    if (s->options.apply_operator && !has_stand_in && s->rows > 0) gsp_krylov_raise(k, GSP_ALARM_PROBES);
}

gsp_residual gsp_residual_of_zero(const gsp_stopping_test *test) {
    return (gsp_residual){.norm = test->b_norm, .plain = 1, .weighted = 1, .bound = 1};
}

static gsp_status measure_matrix(const gsp_solver *s, const void *x, void *defect, gsp_row_measures measures) {
    gsp_context *context = s->pool.context;
    measure_row_args args = {.x = x, .defect = defect, .measures = measures};
    if (s->rows == 0) return GSP_OK;
    GSP_TRY(gsp_matrix_row_reader(s->matrix, GSP_NORMAL, &args.matrix));
    if (!context->backend->measure_rows || !args.matrix.sorted.ptr)
        return gsp_run(context, GSP_ITEM_measure_row, s->type, s->rows, &args);
    context->backend->measure_rows(context, s->type, &args);
    return GSP_OK;
}

static void probe_operator(gsp_krylov *k, const void *x, gsp_row_measures measures) {
    const gsp_solver *s = k->solver;
    void *probe = measures.interior_b, *plain[] = {measures.weights, gsp_krylov_vector(k, GSP_VECTORS_TO_CHECK)},
         *times_x[] = {measures.magnitudes, gsp_krylov_vector(k, GSP_VECTORS_TO_CHECK + 1)};
    for (int n = 0; n < 2 * GSP_PROBES; n++) {
        bool is_plain = n < GSP_PROBES;
        if (gsp_krylov_is_working(k))
            gsp_krylov_note(k, GSP_RUN_TYPED(s->pool.context, make_probe, s->type, s->rows, .probe = n % GSP_PROBES,
                                             .x = is_plain ? NULL : x, .to = probe));
        gsp_krylov_multiply(k, probe, (is_plain ? plain : times_x)[n % GSP_PROBES]);
    }
    if (gsp_krylov_is_working(k))
        gsp_krylov_note(k, GSP_RUN_TYPED(s->pool.context, measure_probed_row, s->type, s->rows,
                                         .plain = {plain[0], plain[1]}, .times_x = {times_x[0], times_x[1]},
                                         .measures = measures));
}

static gsp_residual plain_residual(const gsp_stopping_test *test, long double norm, long double x_norm) {
    long double plain = isfinite(x_norm) ? norm / test->b_norm : NAN;
    return (gsp_residual){.norm = norm, .plain = plain, .weighted = plain, .bound = plain};
}

static gsp_residual add_up_measures(gsp_krylov *k, const gsp_stopping_test *test, const void *x, const void *defect,
                                    const gsp_row_measures *m) {
    enum {
        DEFECT,
        X,
        MAGNITUDES,
        WEIGHTED_DEFECT,
        WEIGHTED_B,
        INTERIOR_B,
        WEIGHTS,
        NORMS
    };
    const gsp_dot vectors[NORMS] = {{.a = defect},
                                    {.a = x},
                                    {.a = m->magnitudes},
                                    {.a = defect, .weights = m->weights},
                                    {.a = m->b, .weights = m->weights},
                                    {.a = m->interior_b},
                                    {.a = m->weights}};
    long double norm[NORMS], epsilon = gsp_type_epsilon(k->solver->type);
    gsp_krylov_norms(k, NORMS, vectors, norm);
    gsp_residual r = plain_residual(test, norm[DEFECT], norm[X]);
    r.floor = epsilon / 4 * norm[MAGNITUDES] / test->b_norm;
    if (!k->solver->options.apply_operator) r.bound = r.plain * (1 + GSP_RESIDUAL_ERROR);
    r.weighted_norm = norm[WEIGHTED_DEFECT];
    if (!isnormal(norm[WEIGHTED_B])) return r;
    r.weighted = norm[WEIGHTED_DEFECT] / norm[WEIGHTED_B];
    r.weighted_floor = 4 * epsilon * norm[X] / norm[WEIGHTED_B];
    /* The scale of the rows that hold b, over that of a typical row. */
    long double contrast = test->b_norm / norm[WEIGHTED_B] * norm[WEIGHTS] / sqrt(k->all_rows);
    r.is_lopsided = 2 * norm[INTERIOR_B] < test->b_norm || contrast > MOST_CONTRAST;
    return r;
}

/* A callback's product may have rounding errors as large as the floor, which can cancel what is really left. This forms
 * the residual again for the system times an irrational factor, where they round to other values. */
static long double confirm_with_operator(gsp_krylov *k, const gsp_stopping_test *test, const void *x) {
    const gsp_solver *s = k->solver;
    void *high = k->spare, *low = gsp_krylov_vector(k, GSP_VECTORS_TO_CHECK),
         *defect = gsp_krylov_vector(k, GSP_VECTORS_TO_CHECK + 1);
    double factor = gsp_round_to(s->type, M_SQRT1_2);
    long double norm;
    if (gsp_krylov_is_working(k))
        gsp_krylov_note(k, GSP_RUN_TYPED(s->pool.context, scale_exactly, s->type, s->rows, .factor = factor, .x = x,
                                         .high = high, .low = low));
    gsp_krylov_multiply(k, high, defect);
    gsp_krylov_multiply(k, low, high);
    gsp_krylov_pass(
        k, (gsp_pass){.updates = {{defect, {gsp_times(1, defect), gsp_times(-factor, test->b), gsp_times(1, high)}}}});
    gsp_krylov_norms(k, 1, &(gsp_dot){.a = defect}, &norm);
    return norm / factor / test->b_norm;
}

static long double weighted_shortfall(const gsp_stopping_test *test, const gsp_residual *r) {
    return r->weighted / fmaxl(test->tolerance / WEIGHTED_MARGIN, r->weighted_floor);
}

static bool hides_rows(const gsp_stopping_test *test, const gsp_residual *r) {
    return r->is_lopsided && isfinite(r->weighted) && r->weighted > 2 * r->plain && weighted_shortfall(test, r) > 1;
}

gsp_residual gsp_check_iterate(gsp_krylov *k, gsp_stopping_test *test, const void *x) {
    const gsp_solver *s = k->solver;
    void *defect = gsp_krylov_vector(k, GSP_DEFECT);
    gsp_row_measures measures = {test->b, gsp_krylov_vector(k, GSP_RESIDUAL), gsp_krylov_vector(k, GSP_ROW_WEIGHTS),
                                 k->spare};
    if (s->options.apply_operator) {
        gsp_krylov_multiply(k, x, defect);
        gsp_krylov_pass(k, (gsp_pass){.updates = {{defect, {gsp_times(1, defect), gsp_times(-1, test->b)}}}});
    }
    if (k->agreed[GSP_ALARM_PROBES]) {
        long double norm[2];
        gsp_krylov_norms(k, 2, (const gsp_dot[]){{.a = defect}, {.a = x}}, norm);
        gsp_residual r = plain_residual(test, norm[0], norm[1]);
        if (!test->is_weighted && !(r.plain <= test->tolerance)) return r; /* no claim is at stake */
        probe_operator(k, x, measures);
    } else if (gsp_krylov_is_working(k)) {
        gsp_krylov_note(k, measure_matrix(s, x, s->options.apply_operator ? NULL : defect, measures));
    }
    if (!s->options.apply_operator) gsp_krylov_subtract_wells(k, x, defect);
    gsp_residual r = add_up_measures(k, test, x, defect, &measures);
    if (s->options.apply_operator && r.plain <= test->tolerance && r.floor > test->tolerance / 2)
        r.bound = fmaxl(r.plain, confirm_with_operator(k, test, x));
    test->is_weighted |= !s->options.plain_residual && hides_rows(test, &r);
    return r;
}

long double gsp_shortfall(const gsp_stopping_test *test, const gsp_residual *r) {
    long double plain = r->bound / test->tolerance, weighted = test->is_weighted ? weighted_shortfall(test, r) : 0;
    return weighted > plain ? weighted : plain;
}

bool gsp_meets_tolerance(const gsp_stopping_test *test, const gsp_residual *r) {
    return r->bound <= test->tolerance && (!test->is_weighted || r->weighted <= test->tolerance);
}
