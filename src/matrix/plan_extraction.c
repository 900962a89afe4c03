/* Planning an extraction: each kind lists the coordinates of its values, which are then looked up. */
#include "matrix/descriptor.h"
#include "matrix/extraction.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    gsp_matrix *matrix;
    gsp_extraction *made;
    gsp_pool scratch;
    gsp_finder finder;
    int32_t *host; /* scratch */
} planner;

static gsp_status begin(planner *p, gsp_matrix *matrix, gsp_extraction **extraction) {
    *p = (planner){.matrix = matrix};
    GSP_REQUIRE_POINTER(NULL, extraction);
    *extraction = NULL;
    GSP_REQUIRE_POINTER(NULL, matrix);
    p->scratch.context = matrix->context;
    GSP_TRY(gsp_check_may_wait(matrix->context));
    GSP_TRY(gsp_matrix_finder(matrix, &p->finder));
    GSP_TRY(gsp_host_allocate(matrix->context, 1, sizeof *p->made, &p->made));
    *p->made = (gsp_extraction){
        .pool = p->scratch, .pattern = gsp_pattern_retain(matrix->pattern), .dense = p->finder.slots.dense};
    return GSP_OK;
}

static gsp_status finish(planner *p, gsp_status status, gsp_extraction **extraction) {
    if (status == GSP_OK) status = p->scratch.context->backend->wait(p->scratch.context);
    gsp_pool_clear(&p->scratch);
    free(p->host);
    if (status != GSP_OK) return gsp_extraction_destroy(p->made), status;
    *extraction = p->made;
    return GSP_OK;
}

void gsp_extraction_destroy(gsp_extraction *extraction) {
    if (!extraction) return;
    gsp_pool_destroy(&extraction->pool);
    gsp_shapes_free(&extraction->blocks);
    gsp_pattern_release(extraction->part);
    gsp_pattern_release(extraction->pattern);
    free(extraction);
}

/* Leaves the map with `ptr` only if some place is stored more than once. */
static gsp_status count_positions(planner *p, map_entry_args *args, int32_t *positions) {
    gsp_context *context = p->scratch.context;
    const gsp_pattern *pattern = p->matrix->pattern;
    uint32_t repeated;
    *positions = args->map.count;
    if (pattern->format == GSP_FORMAT_DENSE || (pattern->sorted && pattern->unique)) return GSP_OK;
    GSP_TRY(GSP_ALLOCATE(&p->scratch, (int64_t)args->map.count + 1, &args->map.ptr));
    GSP_TRY(gsp_run(context, GSP_ITEM_count_copies, GSP_DOUBLE, gsp_divide_up(args->map.count, args->per_item), args));
    GSP_TRY(gsp_fetch(context, &repeated, args->first_repeated, sizeof repeated));
    if (repeated == GSP_NONE) {
        gsp_pool_free(&p->scratch, args->map.ptr);
        args->map.ptr = NULL;
        return GSP_OK;
    }
    GSP_TRY(gsp_scan_within_limit(&p->scratch, args->map.ptr, args->map.count, "the extraction", positions));
    gsp_pool_move(&p->scratch, args->map.ptr, &p->made->pool);
    return GSP_OK;
}

static gsp_status look_up(planner *p, gsp_places places, int32_t count) {
    gsp_context *context = p->scratch.context;
    gsp_extraction *e = p->made;
    map_entry_args args = {.finder = p->finder,
                           .places = places,
                           .map = {.count = count},
                           .per_item = gsp_elements_per_item(context, GSP_CHUNK)};
    int32_t positions;
    uint32_t absent;
    GSP_TRY(gsp_make_findings(&p->scratch, 2, &args.first_absent));
    args.first_repeated = args.first_absent + 1;
    GSP_TRY(count_positions(p, &args, &positions));
    gsp_dense values = p->matrix->values;
    bool wide = gsp_view_span_bytes(values) / (int64_t)gsp_type_bytes(values.type) > INT32_MAX;
    GSP_TRY(wide ? GSP_ALLOCATE(&e->pool, positions, &args.map.at64)
                 : GSP_ALLOCATE(&e->pool, positions, &args.map.at32));
    e->map = args.map;
    GSP_TRY(gsp_run(context, GSP_ITEM_map_entry, GSP_DOUBLE, gsp_divide_up(count, args.per_item), &args));
    GSP_TRY(gsp_fetch(context, &absent, args.first_absent, sizeof absent));
    e->has_absent = absent != GSP_NONE;
    return GSP_ALLOCATE(&e->pool, e->has_absent, &e->first_lost);
}

/* `where` says where the blocks' rows and columns come from. */
static gsp_status plan_blocks(planner *p, int64_t count, const int32_t *shapes, gsp_places where) {
    gsp_shapes *blocks = &p->made->blocks;
    GSP_TRY(gsp_shapes_make(&p->made->pool, count, shapes, blocks));
    GSP_TRY(gsp_check_count(p->scratch.context, "the number of values to extract", blocks->values));
    where.blocks = blocks->device;
    return look_up(p, where, (int32_t)blocks->values);
}

static int32_t diagonal_length(const planner *p) {
    return (int32_t)gsp_min(p->matrix->pattern->rows, p->matrix->pattern->cols);
}

static gsp_status plan_diagonal(planner *p) {
    int32_t length = diagonal_length(p);
    GSP_TRY(gsp_shapes_make(&p->made->pool, 1, (int32_t[]){length, 1}, &p->made->blocks));
    return look_up(p, (gsp_places){0}, length);
}

gsp_status gsp_extraction_create_diagonal(gsp_matrix *matrix, gsp_extraction **extraction) {
    planner p;
    GSP_TRY(begin(&p, matrix, extraction));
    return finish(&p, plan_diagonal(&p), extraction);
}

/* Of the given sizes, or else of one size. */
static gsp_status plan_diagonal_blocks(planner *p, int64_t count, const int32_t *sizes, int32_t size) {
    gsp_context *context = p->scratch.context;
    GSP_TRY(gsp_host_allocate(context, 2 * (size_t)count, sizeof *p->host, &p->host));
    for (int64_t i = 0, left = diagonal_length(p); i < count; left -= p->host[2 * i++]) {
        int32_t n = p->host[2 * i] = p->host[2 * i + 1] = sizes ? sizes[i] : (int32_t)gsp_min(size, left);
        GSP_REQUIRE(context, n >= 0 && n <= left,
                    "sizes[%" PRId64 "] is %d, but %" PRId64 " rows of the diagonal are left", i, n, left);
    }
    return plan_blocks(p, count, p->host, (gsp_places){0});
}

gsp_status gsp_extraction_create_blocks(gsp_matrix *matrix, int32_t size, gsp_extraction **extraction) {
    planner p;
    GSP_TRY(begin(&p, matrix, extraction));
    gsp_status status = size < 1
                            ? GSP_FAIL(matrix->context, GSP_ERROR_ARGUMENT, "size is %d, but must be at least 1", size)
                            : plan_diagonal_blocks(&p, gsp_divide_up(diagonal_length(&p), size), NULL, size);
    return finish(&p, status, extraction);
}

gsp_status gsp_extraction_create_ragged_blocks(gsp_matrix *matrix, int64_t count, const int32_t *sizes,
                                               gsp_extraction **extraction) {
    planner p;
    GSP_TRY(begin(&p, matrix, extraction));
    gsp_status status = gsp_check_count(matrix->context, "count", count);
    if (status == GSP_OK) status = gsp_check_array(matrix->context, "sizes", sizes, count, &(gsp_memory){GSP_HOST});
    if (status == GSP_OK) status = plan_diagonal_blocks(&p, count, sizes, 0);
    return finish(&p, status, extraction);
}

/* Puts the sets' sizes along one side (0 for rows, 1 for columns) in the shapes, and their indices on the device. */
static gsp_status import_side(planner *p, const gsp_index_sets *sets, int side, const int32_t **list) {
    gsp_context *context = p->scratch.context;
    const char *name = side ? "col_ptr" : "row_ptr";
    const int32_t *given = side ? sets->col_ptr : sets->row_ptr;
    int32_t *ptr = p->host + 2 * sets->count;
    GSP_TRY(gsp_check_array(context, name, given, sets->count + 1, &(gsp_memory){sets->memory}));
    GSP_TRY(gsp_fetch(context, ptr, given, (sets->count + 1) * (int64_t)sizeof *ptr));
    if (ptr[0] != sets->index_base)
        return GSP_FAIL(context, GSP_ERROR_PATTERN, "%s[0] is %d, but index_base is %d", name, ptr[0],
                        sets->index_base);
    for (int64_t s = 0; s < sets->count; s++) {
        if (ptr[s + 1] < ptr[s])
            return GSP_FAIL(context, GSP_ERROR_PATTERN, "%s[%" PRId64 "] is %d, less than the %d before it", name,
                            s + 1, ptr[s + 1], ptr[s]);
        p->host[2 * s + side] = ptr[s + 1] - ptr[s];
    }
    return gsp_import_indices(&p->scratch, side ? "col_index" : "row_index", side ? sets->col_index : sets->row_index,
                              (int64_t)ptr[sets->count] - ptr[0], sets->memory, sets->index_base,
                              side != (int)sets->op ? p->matrix->pattern->cols : p->matrix->pattern->rows, list);
}

static gsp_status plan_sets(planner *p, const gsp_index_sets *sets) {
    gsp_context *context = p->scratch.context;
    GSP_REQUIRE_POINTER(context, sets);
    GSP_TRY(GSP_CHECK_RESERVED(context, "sets", sets));
    GSP_TRY(gsp_check_count(context, "count", sets->count));
    GSP_TRY(gsp_check_index_base(context, sets->index_base));
    GSP_TRY(gsp_check_op(context, sets->op));

    gsp_index_sets both = *sets;
    if (!sets->col_ptr && !sets->col_index) {
        both.col_ptr = sets->row_ptr;
        both.col_index = sets->row_index;
    }
    gsp_places where = {.transposed = sets->op == GSP_TRANSPOSE};
    GSP_TRY(gsp_host_allocate(context, 3 * (size_t)sets->count + 1, sizeof *p->host, &p->host));
    GSP_TRY(import_side(p, &both, 0, &where.row_list));
    GSP_TRY(import_side(p, &both, 1, &where.col_list));
    p->made->may_overlap = true;
    return plan_blocks(p, sets->count, p->host, where);
}

gsp_status gsp_extraction_create_sets(gsp_matrix *matrix, const gsp_index_sets *sets, gsp_extraction **extraction) {
    planner p;
    GSP_TRY(begin(&p, matrix, extraction));
    return finish(&p, plan_sets(&p, sets), extraction);
}

static gsp_status check_window(const gsp_matrix *matrix, const gsp_window *window) {
    GSP_REQUIRE_POINTER(matrix->context, window);
    GSP_TRY(GSP_CHECK_RESERVED(matrix->context, "window", window));
    return gsp_check_window(matrix->context, window->row, window->col, window->rows, window->cols,
                            matrix->pattern->rows, matrix->pattern->cols);
}

gsp_status gsp_extraction_create_window(gsp_matrix *matrix, const gsp_window *window, gsp_extraction **extraction) {
    planner p;
    GSP_TRY(begin(&p, matrix, extraction));
    gsp_status status = check_window(matrix, window);
    if (status == GSP_OK)
        status = plan_blocks(&p, 1, (int32_t[]){(int32_t)window->rows, (int32_t)window->cols},
                             (gsp_places){.top = (int32_t)window->row, .left = (int32_t)window->col});
    return finish(&p, status, extraction);
}

static gsp_status plan_sparse_window(planner *p, const gsp_window *window, gsp_matrix **part) {
    gsp_context *context = p->scratch.context;
    GSP_REQUIRE_POINTER(context, part);
    GSP_TRY(check_window(p->matrix, window));
    gsp_rows rows = {.rows = (int32_t)window->rows, .cols = (int32_t)window->cols};
    list_window_row_args args = {.finder = p->finder,
                                 .top = (int32_t)window->row,
                                 .left = (int32_t)window->col,
                                 .right = (int32_t)(window->col + window->cols)};
    GSP_TRY(GSP_ALLOCATE(&p->scratch, window->rows + 1, &args.ptr));
    GSP_TRY(gsp_run(context, GSP_ITEM_count_window_row, GSP_DOUBLE, rows.rows, &args));
    GSP_TRY(gsp_scan_within_limit(&p->scratch, args.ptr, rows.rows, "the window", &rows.count));
    GSP_TRY(GSP_ALLOCATE(&p->scratch, rows.count, &args.row));
    GSP_TRY(GSP_ALLOCATE(&p->scratch, rows.count, &args.col));
    GSP_TRY(GSP_ALLOCATE(&p->scratch, rows.count, &args.window_col));
    GSP_TRY(gsp_run(context, GSP_ITEM_list_window_row, GSP_DOUBLE, rows.rows, &args));
    GSP_TRY(gsp_shapes_make(&p->made->pool, 1, (int32_t[]){rows.count, 1}, &p->made->blocks));
    GSP_TRY(look_up(p, (gsp_places){.row_list = args.row, .col_list = args.col}, rows.count));
    rows.ptr = args.ptr;
    rows.index = args.window_col;
    GSP_TRY(
        gsp_matrix_new_compressed(&p->scratch, &rows, GSP_FORMAT_CSR, 1, GSP_ROW_MAJOR, p->matrix->values.type, part));
    p->made->part = gsp_pattern_retain((*part)->pattern);
    return gsp_extract_matrix(p->made, p->matrix, *part);
}

gsp_status gsp_extraction_create_sparse_window(gsp_matrix *matrix, const gsp_window *window,
                                               gsp_extraction **extraction, gsp_matrix **part) {
    planner p;
    if (part) *part = NULL;
    GSP_TRY(begin(&p, matrix, extraction));
    gsp_status status = finish(&p, plan_sparse_window(&p, window, part), extraction);
    return part ? gsp_matrix_finish(part, status) : status;
}
