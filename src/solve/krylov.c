/* The primitives of solver.h. */
#include "core/profile.h"
#include "gpusparse/products.h"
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
    note_callback(k, name,
                  callback(gsp_krylov_view(k, x), gsp_krylov_view(k, y), k->solver->pool.context->stream,
                           k->solver->options.user));
}

static void subtract_wells(gsp_krylov *k, const void *x, void *y) {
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
    subtract_wells(k, x, y);
}

/* Rounding errors can make a residual look smaller than it is: in float, and where there are too few to average out. */
static gsp_status subtract_from_product(gsp_matrix *matrix, gsp_dense x, gsp_dense b, gsp_dense y) {
    enum {
        FEW_VALUES = 2048
    };
    bool exactly = gsp_is_below_double(x.type) || matrix->values.rows * matrix->values.cols <= FEW_VALUES;
    GSP_TRY(gsp_view_copy(matrix->context, b, y));
    return (exactly ? gsp_spmv_compensated : gsp_spmv_unrounded)(matrix, GSP_NORMAL, 1, x, -1, y);
}

void gsp_krylov_defect(gsp_krylov *k, gsp_dense x, gsp_dense b, void *y) {
    gsp_solver *s = k->solver;
    if (s->options.apply_operator) {
        gsp_krylov_multiply(k, x.data, y);
        gsp_krylov_pass(k, (gsp_pass){.updates = {{y, {gsp_times(1, y), gsp_times(-1, b.data)}}}});
        return;
    }
    if (gsp_krylov_is_working(k)) gsp_krylov_note(k, subtract_from_product(s->matrix, x, b, gsp_krylov_view(k, y)));
    subtract_wells(k, x.data, y);
}

void gsp_krylov_precondition(gsp_krylov *k, const void *r, void *z, void *product) {
    GSP_RANGE("gsp_solve: preconditioner");
    gsp_solver *s = k->solver;
    gsp_preconditioner *p = s->preconditioner;
    if (k->reordered) {
        if (gsp_krylov_is_working(k)) gsp_krylov_note(k, gsp_incomplete_solve(p, r, z, product));
        if (product) subtract_wells(k, z, product);
        return;
    }
    gsp_dense from = gsp_krylov_view(k, r), to = gsp_krylov_view(k, z);
    if (s->options.apply_preconditioner)
        call(k, "apply_preconditioner", s->options.apply_preconditioner, r, z);
    else if (gsp_krylov_is_working(k))
        gsp_krylov_note(k, p && p->table ? p->table->apply(p, from, to) : gsp_view_copy(s->pool.context, from, to));
    if (product) gsp_krylov_multiply(k, z, product);
}

static gsp_status run_pass(const gsp_krylov *k, const gsp_pass *pass) {
    const gsp_solver *s = k->solver;
    gsp_context *context = s->pool.context;
    if (pass->length > 0) return context->backend->run_pass(context, k->reordered ? &s->order->schedule : NULL, pass);
    return gsp_fill_bytes(context, pass->sums + pass->slot, 0, pass->dot_count * (int64_t)sizeof *pass->sums);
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
    int returned = s->options.sum(message, count + GSP_ALARMS, s->options.user);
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
    pass.finished_tiles = s->pass.finished_tiles;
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

void gsp_krylov_set_sums(gsp_krylov *k, int slot, const double *values, int count) {
    const gsp_solver *s = k->solver;
    size_t bytes = (size_t)count * sizeof *values;
    if (!gsp_krylov_is_working(k)) return;
    void *pinned = memcpy((double *)s->sums.data + slot, values, bytes);
    gsp_krylov_note(k, gsp_copy_bytes(s->pool.context, s->pass.sums + slot, pinned, (int64_t)bytes));
}

void gsp_krylov_monitor(gsp_krylov *k) {
    const gsp_solver_options *o = &k->solver->options;
    if (o->monitor && !k->raised[GSP_ALARM_CANCELLED] && o->monitor(k->iterations, k->residual / k->b_norm, o->user))
        gsp_krylov_raise(k, GSP_ALARM_CANCELLED);
}

bool gsp_krylov_continues(gsp_krylov *k, double residual) {
    const gsp_solver_options *o = &k->solver->options;
    k->residual = residual;
    if (gsp_krylov_has_failed(k)) return false;
    k->iterations++;
    gsp_krylov_monitor(k);
    return isfinite(residual) && residual > o->tolerance * k->b_norm && k->iterations < o->max_iterations &&
           !k->agreed[GSP_ALARM_CANCELLED];
}
