/* Sparse times sparse. The kernels take sorted rows of equal blocks; any other factor passes through a CSR copy. */
#include "core/host.h"
#include "core/profile.h"
#include "gpusparse/extraction.h"
#include "gpusparse/products.h"
#include "matrix/order.h"

#include <stdlib.h>

typedef struct {
    gsp_pattern *pattern;
    gsp_extraction *to_csr; /* NULL where the factor serves as it is */
    gsp_matrix *csr;
    gsp_rows rows;
} factor;

struct gsp_spgemm {
    factor a, b;
    gsp_pattern *c;
    gsp_type type;
    gsp_pool pool;
    int32_t *tables, table_count;
    bool b_may_repeat;
};

static bool has_whole_blocks(const gsp_pattern *p, int32_t size) {
    return gsp_is_indexed(p) && p->block_size == size && p->rows % size == 0 && p->cols % size == 0;
}

static gsp_status prepare(factor *f, gsp_matrix *matrix, int32_t size) {
    f->pattern = gsp_pattern_retain(matrix->pattern);
    if (!has_whole_blocks(f->pattern, size))
        GSP_TRY(gsp_extraction_create_sparse_window(
            matrix, &(gsp_window){.rows = f->pattern->rows, .cols = f->pattern->cols}, &f->to_csr, &f->csr));
    return gsp_pattern_rows(f->csr ? f->csr->pattern : f->pattern, GSP_NORMAL, &f->rows);
}

/* Only as many as the factors' own size justifies. */
static gsp_status make_tables(gsp_spgemm *p) {
    enum {
        ALWAYS_ALLOWED = 1 << 16
    };
    const gsp_context *context = p->pool.context;
    int64_t cols = p->b.rows.cols, allowed = ALWAYS_ALLOWED + 8 * ((int64_t)p->a.rows.count + p->b.rows.count);
    if (context->backend->has_own_memory || p->a.rows.count == 0 || p->b.rows.count == 0) return GSP_OK;
    p->table_count = (int32_t)gsp_min(allowed / cols, gsp_host_threads(context));
    return GSP_ALLOCATE(&p->pool, p->table_count * cols, &p->tables);
}

static gsp_status run(const gsp_spgemm *p, gsp_item item, gsp_sparse_product args) {
    gsp_context *context = p->pool.context;
    args.tables = p->tables;
    args.table_count = p->table_count;
    args.b_may_repeat = p->b_may_repeat;
    return context->backend->multiply_sparse(context, item, p->type, &args);
}

static gsp_status bound_entries(gsp_pool *scratch, gsp_sparse_product *args) {
    gsp_context *context = scratch->context;
    if ((int64_t)args->a.rows * args->b.cols <= INT32_MAX) return GSP_OK;
    GSP_TRY(GSP_ALLOCATE(scratch, args->b.rows, &args->distinct));
    GSP_TRY(GSP_ALLOCATE(scratch, GSP_BOUNDS, &args->at_least));
    GSP_TRY(gsp_fill_bytes(context, args->at_least, 0, GSP_BOUNDS * sizeof *args->at_least));
    GSP_TRY(gsp_run(context, GSP_ITEM_count_distinct, GSP_DOUBLE, args->b.rows, args));
    return gsp_run(context, GSP_ITEM_bound_product_row, GSP_DOUBLE, args->a.rows, args);
}

static gsp_status find_repeats(gsp_pool *scratch, gsp_spgemm *p) {
    const gsp_pattern *b = p->b.csr ? p->b.csr->pattern : p->b.pattern;
    bool sorted, unique = b->sorted && b->unique;
    if (!b->sorted && scratch->context->backend->has_own_memory)
        GSP_TRY(gsp_check_order(scratch, &p->b.rows, NULL, &sorted, &unique));
    p->b_may_repeat = !unique;
    return GSP_OK;
}

static gsp_status plan(gsp_pool *scratch, gsp_spgemm *p, gsp_matrix *a, gsp_matrix *b, gsp_matrix **c) {
    gsp_context *context = scratch->context;
    int32_t size = a->pattern->block_size;
    bool blocked = a->pattern->format == GSP_FORMAT_BSR && b->pattern->format == GSP_FORMAT_BSR &&
                   has_whole_blocks(a->pattern, size) && has_whole_blocks(b->pattern, size);
    if (!blocked) size = 1;
    GSP_TRY(prepare(&p->a, a, size));
    GSP_TRY(prepare(&p->b, b, size));
    list_product_row_args args = {.a = p->a.rows, .b = p->b.rows};
    gsp_rows rows = {.rows = args.a.rows, .cols = args.b.cols};
    GSP_TRY(make_tables(p));
    GSP_TRY(find_repeats(scratch, p));
    GSP_TRY(GSP_ALLOCATE(scratch, p->tables || context->backend->has_own_memory ? 0 : args.a.count, &args.heaps));
    GSP_TRY(GSP_ALLOCATE(scratch, (int64_t)rows.rows + 1, &args.ptr));
    GSP_TRY(bound_entries(scratch, &args));
    GSP_TRY(args.a.count && args.b.count ? run(p, GSP_ITEM_count_product_row, args)
                                         : gsp_fill_bytes(context, args.ptr, 0, rows.rows * (int64_t)sizeof *args.ptr));
    GSP_TRY(gsp_scan_within_limit(scratch, args.ptr, rows.rows, "the product", &rows.count));
    GSP_TRY(GSP_ALLOCATE(scratch, rows.count, &args.index));
    if (rows.count > 0) GSP_TRY(run(p, GSP_ITEM_list_product_row, args));
    gsp_pool_free(scratch, args.heaps);
    rows.ptr = args.ptr;
    rows.index = args.index;
    GSP_TRY(gsp_matrix_new_compressed(scratch, &rows, blocked ? GSP_FORMAT_BSR : GSP_FORMAT_CSR, size,
                                      blocked ? a->pattern->block_order : GSP_ROW_MAJOR, p->type, c));
    p->c = gsp_pattern_retain((*c)->pattern);
    GSP_TRY(gsp_spgemm_run(p, a, b, *c));
    return context->backend->wait(context);
}

gsp_status gsp_spgemm_create(gsp_matrix *a, gsp_matrix *b, gsp_spgemm **spgemm, gsp_matrix **c) {
    GSP_RANGE(__func__);
    if (spgemm) *spgemm = NULL;
    GSP_REQUIRE_POINTER(NULL, c);
    *c = NULL;
    GSP_REQUIRE_POINTER(NULL, a);
    gsp_context *context = a->context;
    GSP_REQUIRE_POINTER(context, b);
    GSP_REQUIRE(context, b->context == context, "a and b belong to different contexts");
    GSP_REQUIRE(context, a->values.type == b->values.type, "a is %s but b is %s", gsp_type_name(a->values.type),
                gsp_type_name(b->values.type));
    GSP_REQUIRE(context, a->pattern->cols == b->pattern->rows, "a %d x %d matrix cannot multiply a %d x %d matrix",
                a->pattern->rows, a->pattern->cols, b->pattern->rows, b->pattern->cols);
    GSP_TRY(gsp_check_may_wait(context));
    gsp_spgemm *made;
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *made, &made));
    made->type = a->values.type;
    made->pool.context = context;
    gsp_pool scratch = {.context = context};
    gsp_status status = plan(&scratch, made, a, b, c);
    gsp_pool_clear(&scratch);
    if (status == GSP_OK && spgemm)
        *spgemm = made;
    else
        gsp_spgemm_destroy(made);
    return gsp_matrix_finish(c, status);
}

static void free_factor(factor *f) {
    gsp_extraction_destroy(f->to_csr);
    gsp_matrix_destroy(f->csr);
    gsp_pattern_release(f->pattern);
}

void gsp_spgemm_destroy(gsp_spgemm *spgemm) {
    if (!spgemm) return;
    gsp_pool_destroy(&spgemm->pool);
    free_factor(&spgemm->a);
    free_factor(&spgemm->b);
    gsp_pattern_release(spgemm->c);
    free(spgemm);
}

static gsp_status check_operand(const gsp_spgemm *p, const char *name, const gsp_matrix *matrix,
                                const gsp_pattern *planned) {
    GSP_TRY(gsp_matrix_check_pattern(matrix, name, planned));
    GSP_REQUIRE(matrix->context, matrix->values.type == p->type, "%s is %s, but the product was planned for %s", name,
                gsp_type_name(matrix->values.type), gsp_type_name(p->type));
    return planned == p->c ? gsp_matrix_check_not_editing(matrix) : gsp_matrix_check_values(matrix);
}

static gsp_status current_blocks(const factor *f, gsp_matrix *matrix, gsp_blocks *blocks) {
    *blocks = gsp_matrix_blocks(f->csr ? f->csr : matrix, GSP_NORMAL);
    return f->csr ? gsp_extract_matrix(f->to_csr, matrix, f->csr) : GSP_OK;
}

gsp_status gsp_spgemm_run(gsp_spgemm *spgemm, gsp_matrix *a, gsp_matrix *b, gsp_matrix *c) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, spgemm);
    GSP_TRY(check_operand(spgemm, "a", a, spgemm->a.pattern));
    GSP_TRY(check_operand(spgemm, "b", b, spgemm->b.pattern));
    GSP_TRY(check_operand(spgemm, "c", c, spgemm->c));
    GSP_REQUIRE(c->context, !gsp_views_overlap(a->values, c->values) && !gsp_views_overlap(b->values, c->values),
                "c's values overlap a factor's");
    multiply_product_row_args args = {
        .a = spgemm->a.rows, .b = spgemm->b.rows, .c = spgemm->c->stored, .c_blocks = gsp_matrix_blocks(c, GSP_NORMAL)};
    GSP_TRY(current_blocks(&spgemm->a, a, &args.a_blocks));
    GSP_TRY(current_blocks(&spgemm->b, b, &args.b_blocks));
    return gsp_matrix_changed(c, args.c.count ? run(spgemm, GSP_ITEM_multiply_product_row, args) : GSP_OK);
}
