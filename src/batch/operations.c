/* Products, factorisations and solves on batches. */
#include "batch/batch.h"
#include "core/profile.h"

#include <inttypes.h>

static gsp_batch_operand operand_of(const gsp_batch *batch) {
    return (gsp_batch_operand){batch->values.data, batch->shapes.device.shapes, batch->shapes.device.offsets};
}

static int32_t mean_columns(const gsp_batch *batch) {
    return (int32_t)gsp_divide_up(batch->shapes.cols, gsp_max(batch->shapes.device.count, 1));
}

static gsp_batch_job job_on(const gsp_batch *a, gsp_batch_task task) {
    return (gsp_batch_job){.task = task,
                           .holds = a->holds,
                           .type = a->values.type,
                           .a = operand_of(a),
                           .statuses = a->statuses,
                           .factors = a->factors.data,
                           .work = a->work,
                           .col_offsets = a->shapes.device.col_offsets};
}

static gsp_status take_mask(const gsp_batch *a, const gsp_mask *mask, gsp_operands *o, const uint8_t **flags) {
    gsp_context *context = o->context;
    *flags = NULL;
    if (!mask) return GSP_OK;
    gsp_memory memory = mask->memory;
    GSP_TRY(GSP_CHECK_RESERVED(context, "mask", mask));
    GSP_REQUIRE(context, mask->count == a->shapes.device.count, "the mask has %" PRId64 " flags for %d items",
                mask->count, a->shapes.device.count);
    GSP_TRY(gsp_check_array(context, "mask.flags", mask->flags, mask->count, &memory));
    *flags = mask->flags;
    if (memory == GSP_DEVICE) return GSP_OK;
    void *staged;
    o->waits = true;
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_context_stage(context, GSP_STAGE_WORK, mask->count, &staged));
    *flags = staged;
    return gsp_copy_bytes(context, staged, mask->flags, mask->count);
}

static gsp_status run_by_class(const gsp_batch *a, gsp_batch_job job) {
    gsp_context *context = a->pool.context;
    if (job.task >= GSP_TASK_SOLVE && !context->backend->has_own_memory) {
        job.count = a->shapes.device.count;
        for (int group = 0; group < GSP_SIZE_CLASSES; group++)
            job.size = (int32_t)gsp_max(job.size, a->classes[group].size);
        return context->backend->run_batch(context, &job);
    }
    job.order = a->order;
    for (int group = 0; group < GSP_SIZE_CLASSES; group++) {
        job.count = a->classes[group].count;
        job.size = a->classes[group].size;
        if (job.count == 0) continue;
        GSP_TRY(context->backend->run_batch(context, &job));
        job.order += job.count;
    }
    return GSP_OK;
}

static gsp_status run(const gsp_batch *a, gsp_batch_job job, const gsp_operands *o) {
    GSP_RANGE("gsp_batch");
    bool solves = job.task == GSP_TASK_SOLVE;
    GSP_TRY(run_by_class(a, job));
    if (solves || job.task == GSP_TASK_INVERT)
        GSP_TRY(GSP_RUN_TYPED(o->context, spoil_failed_item, job.type, a->shapes.device.count, .mask = job.mask,
                              .holds = solves ? job.holds : NULL, .statuses = job.statuses,
                              .results = solves ? job.b : job.a));
    return gsp_operands_finish(o);
}

static gsp_status check_companion(const gsp_batch *a, const char *name, const gsp_batch *other) {
    gsp_context *context = a->pool.context;
    GSP_REQUIRE(context, other, "%s is NULL", name);
    GSP_REQUIRE(context, other->pool.context == context, "%s belongs to another context than a", name);
    GSP_REQUIRE(context, other->values.type == a->values.type, "%s is %s but a is %s", name,
                gsp_type_name(other->values.type), gsp_type_name(a->values.type));
    GSP_REQUIRE(context, other->shapes.device.count == a->shapes.device.count, "%s has %d items but a has %d", name,
                other->shapes.device.count, a->shapes.device.count);
    return GSP_OK;
}

gsp_status gsp_batch_gemv(gsp_batch *a, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y,
                          const gsp_mask *mask) {
    GSP_REQUIRE_POINTER(NULL, a);
    const gsp_shapes *s = &a->shapes;
    gsp_operands o = {.context = a->pool.context, .type = a->values.type};
    gsp_batch_job job = job_on(a, GSP_TASK_MULTIPLY);
    GSP_TRY(gsp_check_op(o.context, op));
    job.transpose_a = op == GSP_TRANSPOSE;
    job.alpha = gsp_round_to(o.type, alpha);
    job.beta = gsp_round_to(o.type, beta);
    GSP_TRY(gsp_take_input(&o, "x", job.transpose_a ? s->rows : s->cols, 1, GSP_TIGHT, &x));
    GSP_TRY(gsp_take_output(&o, "y", job.transpose_a ? s->cols : s->rows, 1, GSP_TIGHT | GSP_READ, &y));
    GSP_REQUIRE(o.context, !gsp_views_overlap(o.output, a->values), "y overlaps the batch's values");
    GSP_TRY(take_mask(a, mask, &o, &job.mask));
    job.b = (gsp_batch_operand){x.data, NULL, job.transpose_a ? s->device.row_offsets : s->device.col_offsets};
    job.c = (gsp_batch_operand){y.data, NULL, job.transpose_a ? s->device.col_offsets : s->device.row_offsets};
    return run(a, job, &o);
}

gsp_status gsp_batch_gemm(gsp_batch *a, gsp_op op_a, double alpha, gsp_batch *b, gsp_op op_b, double beta, gsp_batch *c,
                          const gsp_mask *mask) {
    GSP_REQUIRE_POINTER(NULL, a);
    gsp_operands o = {.context = a->pool.context, .type = a->values.type};
    GSP_TRY(gsp_check_op(o.context, op_a));
    GSP_TRY(gsp_check_op(o.context, op_b));
    GSP_TRY(check_companion(a, "b", b));
    GSP_TRY(check_companion(a, "c", c));
    GSP_REQUIRE(o.context, c != a && c != b, "c overlaps a factor: it must be another batch");
    for (int64_t i = 0; i < a->shapes.device.count; i++) {
        const int32_t *p = a->shapes.host + 2 * i, *q = b->shapes.host + 2 * i, *r = c->shapes.host + 2 * i;
        GSP_REQUIRE(o.context, p[op_a] == r[0] && p[!op_a] == q[op_b] && q[!op_b] == r[1],
                    "item %" PRId64 ": %d x %d times %d x %d does not give %d x %d", i, p[op_a], p[!op_a], q[op_b],
                    q[!op_b], r[0], r[1]);
    }
    gsp_batch_job job = job_on(a, GSP_TASK_MULTIPLY);
    GSP_TRY(take_mask(a, mask, &o, &job.mask));
    job.b = operand_of(b);
    job.c = operand_of(c);
    job.sides = mean_columns(c);
    job.transpose_a = op_a == GSP_TRANSPOSE;
    job.transpose_b = op_b == GSP_TRANSPOSE;
    job.alpha = gsp_round_to(o.type, alpha);
    job.beta = gsp_round_to(o.type, beta);
    GSP_TRY(gsp_batch_overwrite(c, job.mask));
    return run(a, job, &o);
}

gsp_status gsp_batch_overwrite(gsp_batch *batch, const uint8_t *mask) {
    gsp_context *context = batch->pool.context;
    bool capturing = context->backend->is_capturing(context);
    if (!mask && !capturing) batch->may_hold_factors = false;
    if (!batch->ever_factored && !capturing) return GSP_OK;
    return GSP_RUN(context, forget_factors, batch->shapes.device.count, .mask = mask, .statuses = batch->statuses,
                   .holds = batch->holds);
}

gsp_status gsp_batch_update(gsp_batch *batch, gsp_dense values) {
    GSP_REQUIRE_POINTER(NULL, batch);
    gsp_operands o = {.context = batch->pool.context, .type = batch->values.type};
    GSP_TRY(gsp_check_operand(&o, "values", batch->values.rows, 1, &values));
    GSP_TRY(gsp_dense_copy(o.context, values, batch->values));
    return gsp_batch_overwrite(batch, NULL);
}

static gsp_status factor(gsp_batch *a, gsp_batch_task task, gsp_factorization factorization, const gsp_mask *mask) {
    GSP_REQUIRE_POINTER(NULL, a);
    gsp_operands o = {.context = a->pool.context, .type = a->values.type};
    GSP_REQUIRE(o.context, factorization >= GSP_LU && factorization <= GSP_QR, "the factorization %d is unknown",
                (int)factorization);
    GSP_REQUIRE(o.context, factorization == GSP_QR || a->first_oblong < 0,
                "item %" PRId64 " is %d x %d, but must be square", a->first_oblong, a->shapes.host[2 * a->first_oblong],
                a->shapes.host[2 * a->first_oblong + 1]);
    gsp_batch_job job = job_on(a, task);
    GSP_TRY(take_mask(a, mask, &o, &job.mask));
    job.factorization = factorization;
    bool capturing = o.context->backend->is_capturing(o.context);
    a->ever_factored = true;
    a->may_hold_factors = task == GSP_TASK_FACTOR || (a->may_hold_factors && (mask || capturing));
    a->factored_by_graph |= task == GSP_TASK_FACTOR && capturing;
    return run(a, job, &o);
}

gsp_status gsp_batch_factor(gsp_batch *a, gsp_factorization factorization, const gsp_mask *mask) {
    return factor(a, GSP_TASK_FACTOR, factorization, mask);
}

gsp_status gsp_batch_invert(gsp_batch *a, const gsp_mask *mask) {
    return factor(a, GSP_TASK_INVERT, GSP_LU, mask);
}

static gsp_status check_right_hand_sides(const gsp_batch *a, const gsp_batch *b) {
    GSP_REQUIRE_POINTER(NULL, a);
    GSP_TRY(check_companion(a, "b", b));
    GSP_REQUIRE(a->pool.context, a != b, "a and b overlap: they must be two batches");
    for (int64_t i = 0; i < a->shapes.device.count; i++)
        GSP_REQUIRE(a->pool.context, a->shapes.host[2 * i] == b->shapes.host[2 * i],
                    "item %" PRId64 ": a has %d rows but b has %d", i, a->shapes.host[2 * i], b->shapes.host[2 * i]);
    return GSP_OK;
}

gsp_status gsp_batch_solve(gsp_batch *a, gsp_batch *b, const gsp_mask *mask) {
    GSP_TRY(check_right_hand_sides(a, b));
    gsp_operands o = {.context = a->pool.context, .type = a->values.type};
    if (!a->may_hold_factors && !a->factored_by_graph)
        return GSP_FAIL(o.context, GSP_ERROR_STATE, "a holds no factors: call gsp_batch_factor first");
    gsp_batch_job job = job_on(a, GSP_TASK_SOLVE);
    GSP_TRY(take_mask(a, mask, &o, &job.mask));
    job.b = operand_of(b);
    job.sides = mean_columns(b);
    GSP_TRY(gsp_batch_overwrite(b, job.mask));
    return run(a, job, &o);
}

gsp_status gsp_batch_least_squares(gsp_batch *a, gsp_batch *b, const gsp_mask *mask) {
    GSP_TRY(check_right_hand_sides(a, b));
    GSP_TRY(gsp_batch_factor(a, GSP_QR, mask));
    return gsp_batch_solve(a, b, mask);
}
