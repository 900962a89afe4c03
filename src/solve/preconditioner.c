/* What all preconditioners share: their life, their options, and noticing when to factor. */
#include "solve/preconditioner.h"

#include "core/profile.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *name;
    const gsp_preconditioner_table *table;
} kinds[] = {
    [GSP_PRECONDITIONER_DEFAULT] = {"default", &gsp_incomplete_table},
    [GSP_PRECONDITIONER_NONE] = {"none", NULL},
    [GSP_PRECONDITIONER_JACOBI] = {"jacobi", &gsp_jacobi_table},
    [GSP_PRECONDITIONER_ILU0] = {"ilu0", &gsp_incomplete_table},
    [GSP_PRECONDITIONER_DILU] = {"dilu", &gsp_incomplete_table},
    [GSP_PRECONDITIONER_SPAI] = {"spai", &gsp_spai_table},
    [GSP_PRECONDITIONER_FSAI] = {"fsai", &gsp_fsai_table},
};
enum {
    KIND_COUNT = sizeof kinds / sizeof *kinds
};

const char *gsp_preconditioner_name(gsp_preconditioner_kind kind) {
    return (unsigned)kind < KIND_COUNT ? kinds[kind].name : "unknown";
}

gsp_status gsp_check_square(const gsp_matrix *matrix, const char *name) {
    GSP_REQUIRE(matrix->context, matrix->pattern->rows == matrix->pattern->cols, "%s is %d x %d, but must be square",
                name, matrix->pattern->rows, matrix->pattern->cols);
    return GSP_OK;
}

static gsp_status check_options(const gsp_matrix *matrix, const gsp_preconditioner_options *o) {
    const gsp_context *context = matrix->context;
    GSP_TRY(GSP_CHECK_RESERVED(context, "the preconditioner's options", o));
    GSP_REQUIRE(context, (unsigned)o->kind < KIND_COUNT, "the preconditioner's kind %d is unknown", (int)o->kind);
    const char *name = o->kind ? kinds[o->kind].name : "the default preconditioner";
    unsigned takes = kinds[o->kind].table ? kinds[o->kind].table->takes : GSP_TAKES_ANY_FORMAT;
    GSP_REQUIRE(context, (takes & GSP_TAKES_ANY_FORMAT) || gsp_is_indexed(matrix->pattern),
                "%s needs CSR, BSR or COO, but the matrix is %s: convert it first", name,
                gsp_format_name(matrix->pattern->format));
    GSP_REQUIRE(context, !o->float_factors || (takes & GSP_TAKES_FLOAT_FACTORS),
                "float_factors is for ilu0 and dilu, not %s", name);
    GSP_REQUIRE(context, (takes & GSP_TAKES_BLOCK_SIZES) || !(o->block_size || o->block_count || o->block_sizes),
                "block sizes are for jacobi; %s works on the matrix's own blocks", name);
    GSP_REQUIRE(context,
                (takes & GSP_TAKES_GROWTH) ||
                    !(o->from_left || o->growth_steps || o->growth_entries || o->growth_tolerance != 0),
                "from_left and the growth options are for spai, not %s", name);
    return GSP_OK;
}

static const gsp_preconditioner_table *choose_table(const gsp_matrix *matrix, gsp_preconditioner_kind kind) {
    const gsp_preconditioner_table *table = matrix->pattern->rows ? kinds[kind].table : NULL;
    return table == &gsp_incomplete_table && matrix->context->backend->sync_free ? &gsp_sync_free_table : table;
}

static gsp_status analyse(gsp_preconditioner *p) {
    if (!p->table) return GSP_OK;
    GSP_TRY(gsp_host_allocate(p->pool.context, 1, p->table->state_bytes, &p->state));
    GSP_TRY(GSP_ALLOCATE(&p->pool, GSP_FINDINGS, &p->findings));
    GSP_TRY(p->table->create(p));
    p->options.block_sizes = NULL; /* the caller's */
    return gsp_context_wait(p->pool.context);
}

gsp_status gsp_preconditioner_make(gsp_matrix *matrix, const gsp_preconditioner_options *options, gsp_matrix *system,
                                   gsp_preconditioner **preconditioner) {
    GSP_REQUIRE_POINTER(matrix ? matrix->context : NULL, preconditioner);
    *preconditioner = NULL;
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_preconditioner_options o = options ? *options : (gsp_preconditioner_options){0};

    GSP_TRY(gsp_check_square(matrix, "the matrix"));
    GSP_TRY(check_options(matrix, &o));
    GSP_TRY(gsp_check_may_wait(matrix->context));
    gsp_preconditioner *p;
    GSP_TRY(gsp_host_allocate(matrix->context, 1, sizeof *p, &p));
    *p = (gsp_preconditioner){.pool = {.context = matrix->context},
                              .matrix = gsp_matrix_retain(matrix),
                              .system = system,
                              .options = o,
                              .table = choose_table(matrix, o.kind),
                              .info = {.kind = o.kind ? o.kind : GSP_PRECONDITIONER_ILU0, .failed_row = -1}};
    gsp_status status = analyse(p);
    if (status != GSP_OK) return gsp_preconditioner_destroy(p), status;
    *preconditioner = p;
    return GSP_OK;
}

gsp_status gsp_preconditioner_create(gsp_matrix *matrix, const gsp_preconditioner_options *options,
                                     gsp_preconditioner **preconditioner) {
    return gsp_preconditioner_make(matrix, options, NULL, preconditioner);
}

void gsp_preconditioner_destroy(gsp_preconditioner *preconditioner) {
    gsp_preconditioner *p = preconditioner;
    if (!p) return;
    if (p->state && p->table->destroy) p->table->destroy(p);
    free(p->state);
    gsp_pool_destroy(&p->pool);
    gsp_matrix_release(p->matrix);
    free(p);
}

bool gsp_preconditioner_is_stale(const gsp_preconditioner *p) {
    return p->table &&
           (!p->factored || (!p->options.keep && (p->matrix->editing || gsp_matrix_differs(p->matrix, p->version))));
}

gsp_status gsp_preconditioner_refresh(gsp_preconditioner *preconditioner) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, preconditioner);
    gsp_preconditioner *p = preconditioner;
    gsp_context *context = p->pool.context;
    uint32_t unit;
    bool singular;
    if (!p->table) return GSP_OK;
    GSP_TRY(gsp_matrix_check_values(p->matrix));
    GSP_TRY(gsp_check_may_wait(context));
    p->factored = false;
    p->info.failed_row = -1;
    GSP_TRY(gsp_clear_findings(context, p->findings));
    GSP_TRY(p->table->factor(p));
    GSP_TRY(gsp_fetch_failure(context, p->findings, &unit, &singular));
    p->version = p->matrix->version;
    p->factored = unit == GSP_NONE;
    if (p->factored) return GSP_OK;
    p->was_singular = singular;
    p->info.failed_row = p->table->row_of ? p->table->row_of(p, unit) : (int64_t)unit * p->matrix->pattern->block_size;
    return GSP_FAIL(context, GSP_ERROR_SINGULAR, "%s: the block at row %" PRId64 " (counted from 0) %s%s",
                    kinds[p->info.kind].name, p->info.failed_row, singular ? p->table->failure : "is not finite",
                    p->options.float_factors ? " in float: scale the matrix, or leave out float_factors" : "");
}

gsp_status gsp_preconditioner_apply(gsp_preconditioner *preconditioner, gsp_dense r, gsp_dense z) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, preconditioner);
    gsp_preconditioner *p = preconditioner;
    gsp_operands o = {.context = p->pool.context, .type = p->matrix->values.type};
    GSP_TRY(gsp_check_operand(&o, "r", p->matrix->pattern->rows, 1, &r));
    GSP_TRY(gsp_check_operand(&o, "z", p->matrix->pattern->rows, 1, &z));
    GSP_REQUIRE(o.context, !gsp_views_overlap(r, z), "r and z overlap");
    GSP_REQUIRE(o.context, !gsp_views_overlap(z, p->matrix->values), "z overlaps the matrix's values");
    GSP_TRY(gsp_view_check_writable(o.context, "z", z));
    if (gsp_preconditioner_is_stale(p)) GSP_TRY(gsp_preconditioner_refresh(p));
    o.output = z;
    GSP_TRY(gsp_hold_vector(&p->pool, &p->held[0], true, &r));
    GSP_TRY(gsp_hold_vector(&p->pool, &p->held[1], false, &z));
    o.usable_output = z;
    GSP_TRY(p->table ? p->table->apply(p, r, z) : gsp_view_copy(o.context, r, z));
    return gsp_operands_finish(&o);
}

gsp_status gsp_preconditioner_get_info(const gsp_preconditioner *preconditioner, gsp_preconditioner_info *info) {
    GSP_REQUIRE_POINTER(NULL, preconditioner);
    const gsp_preconditioner *p = preconditioner;
    GSP_REQUIRE_POINTER(p->pool.context, info);
    *info = p->info;
    info->bytes = p->pool.bytes + (p->table && p->table->other_bytes ? p->table->other_bytes(p) : 0);
    return GSP_OK;
}
