/* The primitives of solver.h. */
#include "core/profile.h"
#include "core/traps.h"
#include "solve/solver.h"

#include <string.h>

void *gsp_krylov_vector(const gsp_krylov *k, int number) {
    const gsp_solver *s = k->solver;
    return s->vectors + number * s->pass.stride * (int64_t)gsp_type_bytes(s->type);
}

gsp_dense gsp_krylov_view(const gsp_krylov *k, const void *vector) {
    const gsp_solver *s = k->solver;
    gsp_dense view =
        gsp_dense_view((void *)vector, s->type, GSP_DEVICE, k->reordered ? s->order->length : s->rows, 1, 0);
    view.ld = gsp_max(view.rows, 1);
    return view;
}

void gsp_krylov_raise(gsp_krylov *k, int alarm) {
    k->raised[alarm] = true;
    if (!k->solver->options.sum) k->agreed[alarm] = true;
}

void gsp_krylov_note(gsp_krylov *k, gsp_status status) {
    if (status == GSP_OK || k->failure != GSP_OK) return;
    k->failure = status;
    gsp_krylov_raise(k, GSP_ALARM_FAILED);
}

bool gsp_krylov_has_failed(const gsp_krylov *k) {
    return k->agreed[GSP_ALARM_FAILED] || k->agreed[GSP_ALARM_SINGULAR] || k->agreed[GSP_ALARM_NOT_FINITE];
}

bool gsp_krylov_is_working(const gsp_krylov *k) {
    return k->failure == GSP_OK && !gsp_krylov_has_failed(k);
}

static void note_callback(gsp_krylov *k, const char *name, int returned) {
    if (returned != 0 && k->failure == GSP_OK)
        gsp_krylov_note(
            k, GSP_FAIL(k->solver->pool.context, GSP_ERROR_CALLBACK, "the callback %s returned %d", name, returned));
}

static void call(gsp_krylov *k, const char *name, gsp_apply_callback *callback, const void *x, void *y) {
    if (gsp_krylov_has_failed(k)) return;
    GSP_WITH_CALLERS_TRAPS;
    note_callback(k, name,
                  callback(gsp_krylov_view(k, x), gsp_krylov_view(k, y), k->solver->pool.context->stream,
                           k->solver->options.user));
}

void gsp_krylov_subtract_wells(gsp_krylov *k, const void *x, void *y) {
    if (k->solver->wells && gsp_krylov_is_working(k))
        gsp_krylov_note(k, gsp_wells_subtract(k->solver->wells, k->reordered ? &k->solver->well_places : NULL, x, y));
}

void gsp_krylov_multiply(gsp_krylov *k, const void *x, void *y) {
    GSP_RANGE("gsp_solve: operator");
    gsp_solver *s = k->solver;
    if (s->options.apply_operator)
        call(k, "apply_operator", s->options.apply_operator, x, y);
    else if (gsp_krylov_is_working(k))
        gsp_krylov_note(k, k->reordered ? gsp_incomplete_multiply(s->preconditioner, x, y)
                                        : gsp_spmv_unrounded(s->matrix, GSP_NORMAL, 1, gsp_krylov_view(k, x), 0,
                                                             gsp_krylov_view(k, y)));
    gsp_krylov_subtract_wells(k, x, y);
}

/* z = M^-1 r. Where the rows have weights and there is no M, the weights are M^-1: the method then takes the steps that
 * it would take on the system with its rows scaled. */
static void apply_preconditioner(gsp_krylov *k, const void *r, void *z) {
    gsp_solver *s = k->solver;
    gsp_context *context = s->pool.context;
    gsp_preconditioner *p = s->preconditioner;
    gsp_dense from = gsp_krylov_view(k, r), to = gsp_krylov_view(k, z);
    if (s->options.apply_preconditioner)
        call(k, "apply_preconditioner", s->options.apply_preconditioner, r, z);
    else if (!gsp_krylov_is_working(k))
        return;
    else if (k->reordered)
        gsp_krylov_note(k, gsp_incomplete_solve(p, r, z, NULL));
    else if (p && p->table)
        gsp_krylov_note(k, p->table->apply(p, from, to));
    else if (k->weights)
        gsp_krylov_note(k, gsp_view_combine(context, GSP_COMBINE_MULTIPLY, 0, gsp_view_strided(from), 0,
                                            gsp_view_strided(gsp_krylov_view(k, k->weights)), to));
    else
        gsp_krylov_note(k, gsp_view_copy(context, from, to));
}

void gsp_krylov_precondition(gsp_krylov *k, const void *r, void *z, void *product) {
    GSP_RANGE("gsp_solve: preconditioner");
    if (k->reordered && product && k->gain == 1) {
        if (gsp_krylov_is_working(k))
            gsp_krylov_note(k, gsp_incomplete_solve(k->solver->preconditioner, r, z, product));
        gsp_krylov_subtract_wells(k, z, product);
        return;
    }
    apply_preconditioner(k, r, z);
    if (k->gain != 1) gsp_krylov_pass(k, (gsp_pass){.updates = {{z, {gsp_times(k->gain, z)}}}});
    if (product) gsp_krylov_multiply(k, z, product);
}

static gsp_status run_pass(const gsp_krylov *k, const gsp_pass *pass) {
    const gsp_solver *s = k->solver;
    gsp_context *context = s->pool.context;
    if (pass->length > 0) return context->backend->run_pass(context, k->reordered ? &s->order->schedule : NULL, pass);
    return gsp_fill_bytes(context, pass->sums + pass->slot, 0, pass->dot_count * (int64_t)sizeof *pass->sums);
}

static int call_sum(const gsp_solver *s, int32_t count) {
    GSP_WITH_CALLERS_TRAPS;
    return s->options.sum(s->message, count, s->options.user);
}

/* Replaces some slots, on the host and on the device, by their sums over the ranks, and exchanges the alarms. */
static void sum_over_ranks(gsp_krylov *k, int slot, int count) {
    GSP_RANGE("gsp_solve: global sum");
    gsp_solver *s = k->solver;
    double *host = (double *)s->sums.data + slot, *message = s->message;
    size_t bytes = (size_t)count * sizeof *host;
    if (gsp_krylov_is_working(k))
        gsp_krylov_note(k, gsp_fetch(s->pool.context, host, s->pass.sums + slot, (int64_t)bytes));
    for (int n = 0; n < count + GSP_ALARMS; n++)
        message[n] = n >= count ? k->raised[n - count] : k->failure == GSP_OK ? host[n] : 0;
    message[count + GSP_ALARMS] = (double)(s->rows - s->options.ghost_rows);
    int returned = call_sum(s, count + GSP_ALARMS + 1);
    k->all_rows = message[count + GSP_ALARMS];
    note_callback(k, "sum", returned);
    for (int alarm = 0; alarm < GSP_ALARMS; alarm++)
        k->agreed[alarm] = returned ? k->raised[alarm] : message[count + alarm] != 0;
    if (!gsp_krylov_is_working(k)) return;
    memcpy(host, message, bytes);
    gsp_krylov_note(k, gsp_copy_bytes(s->pool.context, s->pass.sums + slot, host, (int64_t)bytes));
}

void gsp_krylov_agree(gsp_krylov *k) {
    if (k->solver->options.sum) sum_over_ranks(k, 1, 0);
}

void gsp_krylov_pass(gsp_krylov *k, gsp_pass pass) {
    const gsp_solver *s = k->solver;
    if (gsp_krylov_has_failed(k)) return;
    pass.type = s->type;
    pass.length = k->reordered ? s->order->length : s->rows;
    pass.owned = pass.length - s->options.ghost_rows;
    pass.stride = s->pass.stride;
    pass.sums = s->pass.sums;
    pass.partials = s->pass.partials;
    pass.arrivals = s->pass.arrivals;
    pass.dot_count = pass.projected ? pass.basis_size : 0;
    while (!pass.projected && pass.dot_count < GSP_PASS_DOTS && pass.dots[pass.dot_count].a)
        pass.dot_count++;
    if (gsp_krylov_is_working(k)) gsp_krylov_note(k, run_pass(k, &pass));
    if (s->options.sum && pass.dot_count > 0) sum_over_ranks(k, pass.slot, pass.dot_count);
}

const double *gsp_krylov_sums(gsp_krylov *k) {
    const gsp_solver *s = k->solver;
    double *host = s->sums.data;
    if (!s->options.sum && gsp_krylov_is_working(k))
        gsp_krylov_note(k, gsp_fetch(s->pool.context, host, s->pass.sums, s->slots * (int64_t)sizeof *host));
    for (int n = 0; n < s->slots && gsp_krylov_has_failed(k); n++)
        host[n] = NAN;
    return host;
}

/* A sum of squares that is out of range is formed again with a factor, as in Blue's norm. */
void gsp_krylov_norms(gsp_krylov *k, int count, const gsp_dot *dots, long double *norms) {
    gsp_pass pass = {.slot = 1};
    for (int n = 0; n < count; n++)
        pass.dots[n] = dots[n], pass.dots[n].b = dots[n].a;
    for (bool again = true; again;) {
        gsp_krylov_pass(k, pass);
        const double *squares = gsp_krylov_sums(k) + pass.slot;
        again = false;
        for (int n = 0; n < count; n++) {
            double *factor = &pass.dots[n].factor;
            norms[n] = (long double)sqrt(squares[n]) / (*factor != 0 ? *factor : 1);
            if (*factor != 0 || !(isinf(squares[n]) || squares[n] < GSP_SMALL_BELOW * GSP_SMALL_BELOW)) continue;
            *factor = isinf(squares[n]) ? 1 / GSP_RESCALE : GSP_RESCALE;
            again = true;
        }
    }
}

void gsp_krylov_set_sums(gsp_krylov *k, int slot, const double *values, int count) {
    const gsp_solver *s = k->solver;
    size_t bytes = (size_t)count * sizeof *values;
    if (!gsp_krylov_is_working(k)) return;
    void *pinned = memcpy((double *)s->sums.data + slot, values, bytes);
    gsp_krylov_note(k, gsp_copy_bytes(s->pool.context, s->pass.sums + slot, pinned, (int64_t)bytes));
}

void gsp_krylov_monitor(gsp_krylov *k, double relative_residual) {
    const gsp_solver_options *o = &k->solver->options;
    if (!o->monitor || k->raised[GSP_ALARM_CANCELLED]) return;
    GSP_WITH_CALLERS_TRAPS;
    if (o->monitor(k->iterations, relative_residual, o->user)) gsp_krylov_raise(k, GSP_ALARM_CANCELLED);
}

/* BiCGStab's residual has peaks from which it recovers, so only a lasting rise counts; or one so high that its rounding
 * errors exceed the start. The first iteration sets the level, since it may carry b into rows of a larger scale. */
static void watch_for_divergence(gsp_cycle *c, gsp_type type, double residual) {
    enum {
        LASTING = 10
    };
    const double high = 1e5;
    c->least = fmin(c->least, residual);
    c->high_iterations = residual > high * c->least ? c->high_iterations + 1 : 0;
    c->diverges = c->high_iterations >= LASTING || residual * gsp_type_epsilon(type) > c->start;
}

bool gsp_krylov_continues(gsp_krylov *k, double residual) {
    k->residual = residual;
    watch_for_divergence(&k->cycle, k->solver->type, residual);
    if (gsp_krylov_has_failed(k)) return false;
    k->iterations++;
    gsp_krylov_monitor(k, residual * k->cycle.to_relative);
    return isfinite(residual) && residual > k->cycle.goal && !k->cycle.diverges &&
           k->iterations < k->solver->options.max_iterations && !k->agreed[GSP_ALARM_CANCELLED];
}

/* After a setback only a clear gain counts: an estimate that creeps down is often just drifting from the truth. */
gsp_update gsp_krylov_advance(gsp_krylov *k, gsp_term first, gsp_term second) {
    gsp_cycle *c = &k->cycle;
    void *from = k->correction;
    if (k->residual <= c->goal || k->residual < (c->best == k->spare ? c->best_residual / 2 : c->best_residual))
        c->best = from, c->best_residual = k->residual;
    else if (c->best == from)
        k->correction = k->spare, k->spare = from;
    return (gsp_update){k->correction, {gsp_times(1, from), first, second}};
}
