/* ILU(0) and DILU on a GPU (kernels/common/sync_free.h): what they keep, and what they queue. No pattern leaves the
 * device. */
#include "common/sync_free.h"

#include "common/pivots.h"
#include "matrix/order.h"
#include "matrix/places.h"
#include "solve/preconditioner.h"

typedef struct {
    gsp_level_factoring factoring;
    gsp_level_schedule sweeps[2];
    gsp_map duplicates; /* only where the pattern has some: they are summed into `merged` */
    gsp_dense merged, y;
} sync_free;

static int64_t block_bytes(const gsp_level_factors *f) {
    return (int64_t)f->block * f->block * (int64_t)gsp_type_bytes(f->type);
}

static gsp_status merge_duplicates(gsp_pool *scratch, gsp_preconditioner *p, gsp_rows *rows) {
    sync_free *s = p->state;
    int32_t block = p->matrix->pattern->block_size, *row, *position, runs;
    GSP_TRY(GSP_ALLOCATE(scratch, rows->count, &row));
    GSP_TRY(GSP_RUN_CHUNKS(scratch->context, expand_rows, rows->count, .ptr = rows->ptr, .rows = rows->rows,
                           .count = rows->count, .row = row));
    GSP_TRY(gsp_number_runs(scratch, row, rows->index, rows->count, &position, &runs));
    if (runs == rows->count) return GSP_OK;
    int32_t *ptr;
    s->duplicates = (gsp_map){.count = runs, .at32 = (int32_t *)rows->source};
    if (!rows->source) {
        GSP_TRY(GSP_ALLOCATE(&p->pool, rows->count, &s->duplicates.at32));
        GSP_TRY(GSP_RUN(scratch->context, count_up, rows->count, .to = s->duplicates.at32));
    }
    GSP_TRY(gsp_find_run_starts(&p->pool, position, rows->count, runs, &s->duplicates.ptr));
    GSP_TRY(gsp_keep_first_of_runs(&p->pool, &rows->index, position, rows->count, runs));
    GSP_TRY(GSP_ALLOCATE(&p->pool, (int64_t)rows->rows + 1, &ptr));
    GSP_TRY(GSP_RUN(scratch->context, gather_index, (int64_t)rows->rows + 1, .from = position, .order = rows->ptr,
                    .to = ptr));
    *rows = (gsp_rows){rows->rows, rows->cols, runs, ptr, rows->index, NULL};
    return gsp_allocate_vector(&p->pool, p->matrix->values.type, (int64_t)runs * block * block, &s->merged);
}

static gsp_status find_keys(gsp_pool *scratch, gsp_preconditioner *p, gsp_level_analysis *a, gsp_level_totals *totals) {
    gsp_context *context = scratch->context;
    int64_t rows = a->factors.rows.rows;
    GSP_TRY(GSP_ALLOCATE(&p->pool, rows, &a->factors.splits));
    GSP_TRY(GSP_ALLOCATE(&p->pool, 1, &a->totals));
    GSP_TRY(GSP_ALLOCATE(scratch, 2 * rows, &a->levels));
    GSP_TRY(GSP_ALLOCATE(scratch, GSP_LEVEL_STAGES * rows, &a->keys));
    GSP_TRY(gsp_fill_bytes(context, a->totals, 0, sizeof *a->totals));
    GSP_TRY(gsp_fill_bytes(context, a->levels, 0xff, 2 * rows * (int64_t)sizeof *a->levels));
    GSP_TRY(context->backend->sync_free->rank_rows(context, a));
    GSP_TRY(gsp_fetch(context, totals, a->totals, sizeof *totals));
    if (totals->last_level < GSP_MOST_LEVELS && totals->work_bytes / GSP_WORK_ALIGNMENT <= UINT32_MAX) return GSP_OK;
    return GSP_FAIL(context, GSP_ERROR_LIMIT, "the matrix is too large to factor: it has %d rows in %llu levels",
                    a->factors.rows.rows, totals->last_level + 1);
}

static gsp_status schedule_stage(gsp_pool *scratch, gsp_preconditioner *p, gsp_task_listing listing,
                                 gsp_level_schedule *schedule) {
    gsp_context *context = scratch->context;
    const gsp_sync_free_kernels *kernels = context->backend->sync_free;
    int32_t rows = listing.analysis.factors.rows.rows, *sorted_keys;
    int64_t tasks;
    GSP_TRY(gsp_sort_keys(scratch, listing.analysis.keys + (int64_t)listing.stage * rows, rows,
                          ((uint32_t)p->info.levels << GSP_SHAPE_BITS) - 1, &sorted_keys, &listing.schedule.order));
    gsp_pool_move(scratch, listing.schedule.order, &p->pool);
    listing.sorted_keys = sorted_keys;
    GSP_TRY(GSP_ALLOCATE(scratch, (int64_t)rows + 1, &listing.starts));
    GSP_TRY(kernels->list_tasks(context, &listing));
    GSP_TRY(gsp_scan(context, listing.starts, rows, &tasks));
    if (tasks > INT32_MAX) return GSP_FAIL(context, GSP_ERROR_LIMIT, "the matrix is too large to factor");
    GSP_TRY(GSP_ALLOCATE(&p->pool, tasks, &listing.schedule.tasks));
    GSP_TRY(kernels->list_tasks(context, &listing));
    gsp_pool_free(scratch, sorted_keys);
    gsp_pool_free(scratch, listing.starts);
    *schedule = listing.schedule;
    schedule->task_count = (int32_t)tasks;
    schedule->tickets = listing.analysis.totals->tickets + listing.stage;
    return GSP_OK;
}

static gsp_status analyse(gsp_pool *scratch, gsp_preconditioner *p) {
    sync_free *s = p->state;
    gsp_pattern *pattern = p->matrix->pattern;
    gsp_level_analysis a = {.factors = {.type = p->options.float_factors ? GSP_FLOAT : p->matrix->values.type,
                                        .block = pattern->block_size,
                                        .scalar_rows = pattern->rows},
                            .counts_changes = p->options.kind == GSP_PRECONDITIONER_DEFAULT};
    gsp_level_factors *f = &a.factors;
    gsp_level_totals totals;
    GSP_TRY(gsp_pattern_rows(pattern, GSP_NORMAL, &f->rows));
    if (!pattern->sorted || !pattern->unique) GSP_TRY(merge_duplicates(scratch, p, &f->rows));
    GSP_TRY(find_keys(scratch, p, &a, &totals));
    if (a.counts_changes && !gsp_needs_changes((int64_t)totals.rows_with_many_changes, f->rows.rows))
        p->info.kind = GSP_PRECONDITIONER_DILU;
    p->info.levels = (int64_t)totals.last_level + 1;
    p->info.values = (f->rows.count + (int64_t)totals.missing_diagonals) * f->block * f->block;
    for (gsp_level_stage stage = 0; stage < GSP_LEVEL_STAGES; stage++)
        GSP_TRY(schedule_stage(scratch, p, (gsp_task_listing){.analysis = a, .stage = stage},
                               stage == GSP_FACTOR ? &s->factoring.schedule : s->sweeps + stage));
    s->factoring.factors = *f;
    s->factoring.shared_bytes = (int32_t)totals.shared_bytes;
    return GSP_ALLOCATE(&p->pool, (int64_t)totals.work_bytes, &s->factoring.work);
}

static gsp_status create(gsp_preconditioner *p) {
    sync_free *s = p->state;
    gsp_level_factoring *factoring = &s->factoring;
    gsp_level_factors *f = &factoring->factors;
    gsp_pool scratch = {.context = p->pool.context};
    gsp_status status = analyse(&scratch, p);
    gsp_pool_clear(&scratch);
    GSP_TRY(status);
    GSP_TRY(gsp_pool_allocate(&p->pool, (int64_t)f->rows.count + 1, (size_t)block_bytes(f), &f->values));
    GSP_TRY(gsp_fill_bytes(p->pool.context, (char *)f->values + f->rows.count * block_bytes(f), 0, block_bytes(f)));
    GSP_TRY(gsp_pool_allocate(&p->pool, f->rows.rows, (size_t)block_bytes(f), &f->inverses));
    factoring->matrix_type = f->rows.count ? p->matrix->values.type : f->type;
    /* Without entries there is still a block to read, and to ignore. */
    factoring->matrix = gsp_make_blocks(!f->rows.count   ? f->values
                                        : s->merged.data ? s->merged.data
                                                         : p->matrix->values.data,
                                        f->block, p->matrix->pattern->block_order);
    factoring->changes_blocks = p->info.kind == GSP_PRECONDITIONER_ILU0;
    factoring->first_singular = p->findings + GSP_FIRST_SINGULAR;
    factoring->first_not_finite = p->findings + GSP_FIRST_NOT_FINITE;
    GSP_TRY(gsp_allocate_vector(&p->pool, p->matrix->values.type, f->scalar_rows, &s->y));
    return gsp_fill_bytes(p->pool.context, s->y.data, 0xff, gsp_view_span_bytes(s->y));
}

static gsp_status factor(gsp_preconditioner *p) {
    const sync_free *s = p->state;
    gsp_context *context = p->pool.context;
    const gsp_level_factors *f = &s->factoring.factors;
    if (s->merged.data)
        GSP_TRY(gsp_gather(context, s->merged.type, &s->duplicates, f->block * f->block, p->matrix->values.data,
                           s->merged.data));
    GSP_TRY(gsp_fill_bytes(context, f->values, 0xff, f->rows.count * block_bytes(f)));
    return context->backend->sync_free->factor(context, &s->factoring);
}

static gsp_status apply(gsp_preconditioner *p, gsp_dense r, gsp_dense z) {
    const sync_free *s = p->state;
    gsp_context *context = p->pool.context;
    const gsp_level_factors *f = &s->factoring.factors;
    void *y = s->y.data;
    GSP_TRY(context->backend->sync_free->sweep(
        context, &(gsp_level_sweep){*f, s->sweeps[GSP_FORWARD], false, r.type, r.data, y, z.data}));
    return context->backend->sync_free->sweep(
        context, &(gsp_level_sweep){*f, s->sweeps[GSP_BACKWARD], true, r.type, y, z.data, y});
}

const gsp_preconditioner_table gsp_sync_free_table = {
    .takes = GSP_TAKES_FLOAT_FACTORS,
    .state_bytes = sizeof(sync_free),
    .create = create,
    .factor = factor,
    .apply = apply,
    .failure = "is singular",
};
