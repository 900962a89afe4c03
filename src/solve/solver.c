/* A solver's life and settings. */
#include "solve/solver.h"

#include "core/profile.h"
#include "solve/residual.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

static const gsp_method_table *const methods[] = {
    [GSP_BICGSTAB] = &gsp_bicgstab_table, [GSP_CG] = &gsp_cg_table, [GSP_GMRES] = &gsp_gmres_table};

enum {
    METHOD_COUNT = sizeof methods / sizeof(const gsp_method_table *),
    DEFAULT_ITERATIONS = 1000,
    DEFAULT_RESTART = 30,
    LONGEST_RESTART = 1000,
};

const char *gsp_method_name(gsp_method method) {
    return (unsigned)method < METHOD_COUNT ? methods[method]->name : "unknown";
}

double gsp_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

gsp_status gsp_solver_check_idle(const gsp_solver *solver) {
    GSP_REQUIRE_POINTER(NULL, solver);
    return solver->busy
               ? GSP_FAIL(solver->pool.context, GSP_ERROR_STATE, "a callback cannot use the solver that called it")
               : GSP_OK;
}

gsp_status gsp_solver_set_limits(gsp_solver *solver, double tolerance, int32_t max_iterations) {
    GSP_TRY(gsp_solver_check_idle(solver));
    GSP_REQUIRE(solver->pool.context, isgreaterequal(tolerance, 0) && isfinite(tolerance),
                "tolerance is %g, but must be finite and not negative", tolerance);
    GSP_REQUIRE(solver->pool.context, max_iterations >= 0, "max_iterations is negative: %d", max_iterations);
    solver->options.tolerance = tolerance ? tolerance : gsp_is_below_double(solver->type) ? 1e-4 : 1e-6;
    solver->options.max_iterations = max_iterations ? max_iterations : DEFAULT_ITERATIONS;
    return GSP_OK;
}

static gsp_status check_options(gsp_solver *s) {
    gsp_context *context = s->pool.context;
    gsp_solver_options *o = &s->options;
    const gsp_matrix *other = o->preconditioner_matrix;
    GSP_TRY(GSP_CHECK_RESERVED(context, "options", o));
    GSP_REQUIRE(context, (unsigned)o->method < METHOD_COUNT, "the method %d is unknown", (int)o->method);
    GSP_REQUIRE(context, o->restart >= 0 && o->restart <= LONGEST_RESTART, "restart is %d, but must be from 0 to %d",
                o->restart, LONGEST_RESTART);
    GSP_REQUIRE(context, o->ghost_rows >= 0 && o->ghost_rows <= s->rows,
                "ghost_rows is %" PRId64 ", but there are %" PRId64 " rows", o->ghost_rows, s->rows);
    GSP_REQUIRE(context, !o->ghost_rows || o->apply_operator || o->apply_preconditioner,
                "ghost_rows needs a callback that exchanges the halo");
    GSP_REQUIRE(context, s->matrix || o->apply_operator, "a solver without a matrix needs apply_operator");
    bool built_in =
        o->preconditioner.kind != GSP_PRECONDITIONER_DEFAULT && o->preconditioner.kind != GSP_PRECONDITIONER_NONE;
    GSP_REQUIRE(context, !o->apply_preconditioner || !(built_in || other),
                "apply_preconditioner leaves no use for a built-in preconditioner");
    GSP_REQUIRE(context, !built_in || s->matrix || other, "%s needs a matrix: give preconditioner_matrix",
                gsp_preconditioner_name(o->preconditioner.kind));
    GSP_REQUIRE(context, !other || other->context == context, "preconditioner_matrix belongs to another context");
    GSP_REQUIRE(context, !other || (other->pattern->rows == s->rows && other->values.type == s->type),
                "preconditioner_matrix has %d rows of %s, but the system has %" PRId64 " of %s", other->pattern->rows,
                gsp_type_name(other->values.type), s->rows, gsp_type_name(s->type));
    s->method = methods[o->method];
    o->restart = !s->method->vectors_per_step ? 0 : o->restart ? o->restart : DEFAULT_RESTART;
    return gsp_solver_set_limits(s, o->tolerance, o->max_iterations);
}

static gsp_status make_preconditioner(gsp_solver *s) {
    const gsp_solver_options *o = &s->options;
    gsp_matrix *source = o->preconditioner_matrix ? o->preconditioner_matrix : s->matrix;
    if (!source || o->apply_preconditioner) return GSP_OK;

    GSP_TRY(
        gsp_preconditioner_make(source, &o->preconditioner, o->apply_operator ? NULL : s->matrix, &s->preconditioner));
    s->order = gsp_incomplete_reordering(s->preconditioner);
    return GSP_OK;
}

/* A method's own vectors are idle during a factorisation, which therefore works in them. */
static gsp_status allocate_vectors(gsp_solver *s, int64_t count, int64_t bytes_each) {
    int64_t in_use = GSP_METHOD_VECTOR * bytes_each, scratch = gsp_incomplete_scratch_bytes(s->preconditioner);
    GSP_TRY(GSP_ALLOCATE(&s->pool, gsp_max(count * bytes_each, in_use + scratch), &s->vectors));
    if (scratch) gsp_incomplete_borrow_scratch(s->preconditioner, s->vectors + in_use);
    return GSP_OK;
}

static gsp_status allocate_work(gsp_solver *s) {
    enum {
        STAGGER = 5 * GSP_LINE_BYTES /* keeps the vectors out of each other's cache sets, and aligned */
    };
    gsp_context *context = s->pool.context;
    gsp_pass *pass = &s->pass;
    int64_t restart = s->options.restart, length = s->order ? s->order->length : s->rows;
    int64_t bytes = (int64_t)gsp_type_bytes(s->type),
            vectors = gsp_max(s->method->vectors + s->method->vectors_per_step * restart,
                              s->options.apply_operator ? GSP_VECTORS_TO_PROBE : GSP_VECTORS_TO_CHECK);
    int64_t dots = gsp_max(GSP_PASS_DOTS, restart);
    pass->stride = gsp_divide_up(length, GSP_PASS_TILE) * GSP_PASS_TILE + STAGGER / bytes;
    s->slots = (int32_t)(2 + 2 * dots);
    GSP_TRY(allocate_vectors(s, vectors, pass->stride * bytes));
    int64_t partials = dots * gsp_divide_up(length, GSP_PASS_TILE);
    GSP_TRY(GSP_ALLOCATE(&s->pool, partials, &pass->partials));
    GSP_TRY(gsp_fill_bytes(context, pass->partials, 0xff, partials * (int64_t)sizeof *pass->partials));
    GSP_TRY(GSP_ALLOCATE(&s->pool, s->slots, &pass->sums));
    GSP_TRY(gsp_fill_bytes(context, pass->sums, 0, s->slots * (int64_t)sizeof *pass->sums));
    GSP_TRY(GSP_ALLOCATE(&s->pool, GSP_PASS_TEAMS, &pass->arrivals));
    GSP_TRY(gsp_fill_bytes(context, pass->arrivals, 0, GSP_PASS_TEAMS * sizeof *pass->arrivals));
    GSP_TRY(gsp_dense_create(context, GSP_DOUBLE, GSP_HOST, s->slots, 1, &s->sums));
    GSP_TRY(gsp_host_allocate(context, (size_t)dots + GSP_ALARMS + 1, sizeof *s->message, &s->message));
    return gsp_host_allocate(context, (size_t)((restart + 1) * (restart + 4)), sizeof *s->method_work, &s->method_work);
}

static gsp_status create(gsp_context *context, gsp_matrix *matrix, gsp_type type, int64_t rows,
                         const gsp_solver_options *options, gsp_solver **solver) {
    GSP_RANGE("gsp_solver_create");
    double start = gsp_seconds();
    gsp_solver *s;
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *s, &s));
    *s = (gsp_solver){.pool = {.context = gsp_context_retain(context)},
                      .matrix = gsp_matrix_retain(matrix),
                      .type = type,
                      .rows = rows};
    if (options) s->options = *options;
    gsp_status status = check_options(s);
    if (status == GSP_OK) status = make_preconditioner(s);
    if (status == GSP_OK) status = allocate_work(s);
    if (status != GSP_OK) return gsp_solver_destroy(s), status;
    s->analysis_seconds = gsp_seconds() - start;
    *solver = s;
    return GSP_OK;
}

gsp_status gsp_solver_create(gsp_matrix *matrix, const gsp_solver_options *options, gsp_solver **solver) {
    GSP_REQUIRE_POINTER(matrix ? matrix->context : NULL, solver);
    *solver = NULL;
    GSP_REQUIRE_POINTER(NULL, matrix);
    GSP_TRY(gsp_check_square(matrix, "the matrix"));
    return create(matrix->context, matrix, matrix->values.type, matrix->pattern->rows, options, solver);
}

gsp_status gsp_solver_create_matrix_free(gsp_context *context, gsp_type type, int64_t rows,
                                         const gsp_solver_options *options, gsp_solver **solver) {
    GSP_REQUIRE_POINTER(context, solver);
    *solver = NULL;
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_TRY(gsp_check_type(context, "the system", type));
    GSP_TRY(gsp_check_count(context, "rows", rows));
    return create(context, NULL, type, rows, options, solver);
}

void gsp_solver_destroy(gsp_solver *solver) {
    if (!solver) return;
    gsp_preconditioner_destroy(solver->preconditioner);
    gsp_wells_destroy(solver->wells);
    gsp_matrix_release(solver->matrix);
    gsp_pool_clear(&solver->well_pool);
    gsp_pool_destroy(&solver->pool);
    gsp_dense_destroy(&solver->sums);
    gsp_context_destroy(solver->pool.context);
    free(solver->message);
    free(solver->method_work);
    free(solver);
}

gsp_status gsp_solver_set_wells(gsp_solver *solver, gsp_wells *wells) {
    GSP_TRY(gsp_solver_check_idle(solver));
    gsp_context *context = solver->pool.context;
    if (wells) {
        GSP_REQUIRE(context, wells->pool.context == context, "the wells belong to another context");
        GSP_REQUIRE(context, wells->rows == solver->rows && wells->c.type == solver->type,
                    "the wells' cells have %d rows of %s, but the system has %" PRId64 " of %s", wells->rows,
                    gsp_type_name(wells->c.type), solver->rows, gsp_type_name(solver->type));
    }
    if (wells == solver->wells) return GSP_OK;
    gsp_pool pool = {.context = context};
    gsp_well_places places = {0};
    gsp_status status = wells && solver->order ? gsp_wells_reorder(wells, solver->order, &pool, &places) : GSP_OK;
    gsp_pool_clear(status == GSP_OK ? &solver->well_pool : &pool);
    GSP_TRY(status);
    if (wells) wells->references++;
    gsp_wells_destroy(solver->wells);
    solver->wells = wells;
    solver->well_pool = pool;
    solver->well_places = places;
    return GSP_OK;
}

gsp_status gsp_solver_discard_factors(gsp_solver *solver) {
    GSP_TRY(gsp_solver_check_idle(solver));
    if (solver->preconditioner) solver->preconditioner->factored = false;
    return GSP_OK;
}

gsp_status gsp_solver_get_info(const gsp_solver *solver, gsp_solver_info *info) {
    GSP_REQUIRE_POINTER(NULL, solver);
    GSP_REQUIRE_POINTER(solver->pool.context, info);
    const gsp_solver_options *o = &solver->options;
    *info = (gsp_solver_info){.method = o->method,
                              .tolerance = o->tolerance,
                              .max_iterations = o->max_iterations,
                              .preconditioner = {.kind = GSP_PRECONDITIONER_NONE, .failed_row = -1}};
    if (solver->preconditioner) GSP_TRY(gsp_preconditioner_get_info(solver->preconditioner, &info->preconditioner));
    info->bytes = solver->pool.bytes + solver->well_pool.bytes + info->preconditioner.bytes;
    return GSP_OK;
}
