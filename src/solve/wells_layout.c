/* Making a set of wells: checks the layout, and works out where each value of B, C and D goes. */
#include "matrix/descriptor.h"
#include "solve/graph.h"
#include "solve/wells.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t equations, b_values, d_values;
} totals;

static int32_t equations_of(const gsp_well_layout *l, int64_t well) {
    return l->equations ? l->equations[well] : l->block_size;
}

static gsp_status check_scalars(gsp_context *context, const gsp_well_layout *l) {
    GSP_REQUIRE(context, l, "layout is NULL");
    GSP_TRY(GSP_CHECK_RESERVED(context, "layout", l));
    GSP_TRY(gsp_check_type(context, "the layout", l->type));
    GSP_TRY(gsp_check_count(context, "wells", l->wells));
    GSP_TRY(gsp_check_count(context, "cells", l->cells));
    GSP_TRY(gsp_check_blocking(context, l->block_size, l->block_order));
    GSP_TRY(gsp_check_count(context, "cells * block_size", l->cells * l->block_size));
    GSP_TRY(gsp_check_index_base(context, l->index_base));
    GSP_TRY(gsp_check_array(context, "equations", l->equations, l->equations ? l->wells : 0, &(gsp_memory){GSP_HOST}));
    return gsp_check_array(context, "connection_ptr", l->connection_ptr, l->wells, &(gsp_memory){GSP_HOST});
}

static gsp_status check_wells(gsp_context *context, const gsp_well_layout *l, totals *all) {
    const int32_t *ptr = l->connection_ptr;
    if (l->wells == 0) return GSP_OK;
    if (ptr[0] != l->index_base)
        return GSP_FAIL(context, GSP_ERROR_PATTERN, "connection_ptr[0] is %d, but index_base is %d", ptr[0],
                        l->index_base);
    for (int64_t w = 0; w < l->wells; w++) {
        int64_t equations = equations_of(l, w), connections = (int64_t)ptr[w + 1] - ptr[w];
        if (equations < 0 || connections < 0)
            return GSP_FAIL(context, GSP_ERROR_PATTERN,
                            "well %" PRId64 " has %" PRId64 " equations and %" PRId64 " connections", w, equations,
                            connections);
        GSP_TRY(gsp_check_count(context, "the number of values of D", all->d_values += equations * equations));
        GSP_TRY(gsp_check_count(context, "a well's unknowns in cells", connections * l->block_size));
        GSP_TRY(gsp_check_count(context, "the number of values of B",
                                all->b_values += equations * connections * l->block_size));
        all->equations += equations;
    }
    int64_t connections = ptr[l->wells] - l->index_base;
    GSP_TRY(gsp_check_array(context, "cell_index", l->cell_index, connections, &(gsp_memory){GSP_HOST}));
    for (int64_t k = 0; k < connections; k++)
        if (l->cell_index[k] < l->index_base || l->cell_index[k] - l->index_base >= l->cells)
            return GSP_FAIL(context, GSP_ERROR_PATTERN,
                            "cell_index[%" PRId64 "] is %d, but there are %" PRId64 " cells from %d", k,
                            l->cell_index[k], l->cells, l->index_base);
    return GSP_OK;
}

static gsp_status make_batches(gsp_pool *host, const gsp_well_layout *l, gsp_wells *wells) {
    gsp_batch **batches[] = {&wells->d, &wells->g, &wells->t};
    int32_t *shapes;
    GSP_TRY(GSP_ALLOCATE(host, 2 * l->wells, &shapes));
    for (int n = 0; n < 3; n++) {
        for (int64_t w = 0; w < l->wells; w++) {
            int32_t cols[] = {equations_of(l, w), (l->connection_ptr[w + 1] - l->connection_ptr[w]) * l->block_size, 1};
            shapes[2 * w] = equations_of(l, w);
            shapes[2 * w + 1] = cols[n];
        }
        GSP_TRY(gsp_batch_create(wells->pool.context, l->type, l->wells, shapes, batches[n]));
    }
    return GSP_OK;
}

/* The entries of B by equation, which are C's too. */
typedef struct {
    int32_t *ptr, *equation, *col;
    int32_t *in_g, *given; /* where each is among the values of the batch, and among the caller's */
    int32_t *to_g, *to_d;
} entries;

static void list_entries(const gsp_well_layout *l, const entries *e) {
    bool by_row = l->block_order == GSP_ROW_MAJOR;
    int32_t size = l->block_size, k = 0, equation = 0, first_d = 0;
    for (int64_t w = 0; w < l->wells; w++) {
        int32_t rows = equations_of(l, w), cols = (l->connection_ptr[w + 1] - l->connection_ptr[w]) * size, first = k;
        for (int32_t i = 0; i < rows; i++, e->ptr[++equation] = k) {
            for (int32_t j = 0; j < cols; j++, k++) {
                e->equation[k] = equation;
                e->col[k] =
                    (l->cell_index[l->connection_ptr[w] - l->index_base + j / size] - l->index_base) * size + j % size;
                e->in_g[k] = first + i + j * rows;
                e->given[k] = by_row ? first + (j / size * rows + i) * size + j % size : e->in_g[k];
                e->to_g[e->in_g[k]] = e->given[k];
            }
            for (int32_t j = 0; j < rows; j++)
                e->to_d[first_d + i + j * rows] = first_d + (by_row ? i * rows + j : i + j * rows);
        }
        first_d += rows * rows;
    }
}

/* Each row of y that wells reach gathers its terms, in a fixed order, so wells that share a cell need no atomics. */
static gsp_status plan_transpose(gsp_pool *host, const entries *e, int32_t count, gsp_wells *wells) {
    int32_t *targets, *order, *ptr, *index, *source, rows = 0;
    GSP_TRY(gsp_sort_keys(host, e->col, count, (uint32_t)wells->rows, &targets, &order));
    GSP_TRY(GSP_ALLOCATE(host, (int64_t)count + 1, &ptr));
    GSP_TRY(GSP_ALLOCATE(host, count, &index));
    GSP_TRY(GSP_ALLOCATE(host, count, &source));
    for (int32_t k = 0; k < count; k++) {
        if (rows == 0 || targets[k] != targets[rows - 1]) targets[rows] = targets[k], ptr[rows++] = k;
        index[k] = e->equation[order[k]];
        source[k] = e->given[order[k]];
    }
    ptr[rows] = count;
    GSP_TRY(GSP_UPLOAD(&wells->pool, targets, rows, &wells->targets));

    return gsp_upload_rows(&wells->pool, &(gsp_rows){rows, wells->g_rows.rows, count, ptr, index, source},
                           &wells->c_rows);
}

static gsp_status plan(gsp_pool *host, const gsp_well_layout *l, totals all, gsp_wells *wells) {
    entries e;
    int32_t **per_entry[] = {&e.equation, &e.col, &e.in_g, &e.given, &e.to_g}, count = (int32_t)all.b_values;
    GSP_TRY(make_batches(host, l, wells));
    for (size_t n = 0; n < sizeof per_entry / sizeof *per_entry; n++)
        GSP_TRY(GSP_ALLOCATE(host, count, per_entry[n]));
    GSP_TRY(GSP_ALLOCATE(host, all.d_values, &e.to_d));
    GSP_TRY(gsp_host_integers(host, all.equations + 1, 0, &e.ptr));
    list_entries(l, &e);
    wells->to_g.count = count;
    wells->to_d.count = (int32_t)all.d_values;
    GSP_TRY(GSP_UPLOAD(&wells->pool, e.to_g, count, &wells->to_g.at32));
    GSP_TRY(GSP_UPLOAD(&wells->pool, e.to_d, all.d_values, &wells->to_d.at32));
    GSP_TRY(gsp_upload_rows(&wells->pool, &(gsp_rows){(int32_t)all.equations, wells->rows, count, e.ptr, e.col, e.in_g},
                            &wells->g_rows));

    GSP_TRY(GSP_ALLOCATE(&wells->pool, GSP_FINDINGS, &wells->findings));
    GSP_TRY(gsp_allocate_vector(&wells->pool, l->type, count, &wells->c));
    return plan_transpose(host, &e, count, wells);
}

gsp_status gsp_wells_create(gsp_context *context, const gsp_well_layout *layout, gsp_wells **wells) {
    GSP_REQUIRE_POINTER(context, wells);
    *wells = NULL;
    GSP_REQUIRE_POINTER(NULL, context);
    totals all = {0};
    gsp_wells *made;
    gsp_pool host;
    GSP_TRY(check_scalars(context, layout));
    GSP_TRY(check_wells(context, layout, &all));
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *made, &made));
    *made = (gsp_wells){.pool = {.context = gsp_context_retain(context)},
                        .references = 1,
                        .rows = (int32_t)layout->cells * layout->block_size,
                        .has_values = layout->wells == 0};
    gsp_status status = gsp_host_pool_begin(context, &host);
    if (status == GSP_OK) status = plan(&host, layout, all, made);
    gsp_host_pool_end(&host);
    if (status != GSP_OK) return gsp_wells_destroy(made), status;
    *wells = made;
    return GSP_OK;
}

void gsp_wells_destroy(gsp_wells *wells) {
    if (!wells || --wells->references > 0) return;
    gsp_batch_destroy(wells->d);
    gsp_batch_destroy(wells->g);
    gsp_batch_destroy(wells->t);
    gsp_pool_destroy(&wells->pool);
    gsp_context_destroy(wells->pool.context);
    free(wells);
}
