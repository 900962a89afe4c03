/* Every public function, with each argument wrong in turn. The test core.every_function keeps the list whole. */
#include "support/spoil.h"
#include "support/zoo.h"

static zoo own, foreign;

/* An object is also refused if it belongs to another context than the call's first. */
#define OWN(name, field) ((__typeof__(own.field)[]){own.field, NULL, foreign.field}[1 + spoils(name, 2)])
#define CONTEXT GIVEN("context", own.context)
#define MATRIX GIVEN("matrix", own.matrix)
#define VECTOR(room) zoo_view(&own, room, ZOO_ROWS, 1)
#define SQUARE(room) zoo_view(&own, room, 2, 2)
#define VALUES zoo_view(&own, 0, ZOO_ENTRIES, 1)
#define MASK                                                                                                           \
    &(gsp_mask) {                                                                                                      \
        GIVEN("flags", both), SIZE("mask", 2), CHOICE("memory", GSP_HOST), RESERVED                                    \
    }
#define ARRAYS(place)                                                                                                  \
    .index_base = CHOICE("index_base", 0), .type = CHOICE("type", GSP_DOUBLE), .memory = CHOICE("memory", place),      \
    RESERVED

static const uint8_t both[] = {1, 1};

static void open_zoos(void) {
    int devices = 1;
    OK(gsp_device_count(on_gpu() ? device_name : "cpu", &devices));
    char second[32];
    snprintf(second, sizeof second, devices > 1 ? "%s:1" : "%s", device_name);
    own = make_zoo(device_name);
    foreign = make_zoo(second);
    other_devices_memory = devices > 1 ? foreign.rooms[0].data : NULL;
}

static void close_zoos(void) {
    OK(gsp_solve(own.solver, gsp_host_vector(zoo_values, ZOO_ROWS), gsp_host_vector(NEW(double, ZOO_ROWS), ZOO_ROWS),
                 NULL));
    destroy_zoo(&own);
    destroy_zoo(&foreign);
}

static void devices_and_contexts(void **state) {
    int count;
    void *stream;
    gsp_device_info info;
    gsp_context *made = NULL;
    open_zoos();
    REFUSES(gsp_device_count(GIVEN("backend", "cpu"), GIVEN("count", &count)));
    REFUSES(gsp_device_get_info(GIVEN("backend", "cpu"), CHOICE("device", 0), GIVEN("info", &info)));
    REFUSES(gsp_context_create(GIVEN("device", device_name), GIVEN("context", &made)));
    gsp_context_destroy(made);
    REFUSES(gsp_context_get_info(CONTEXT, GIVEN("info", &info)));
    REFUSES(gsp_context_set_stream(CONTEXT, NULL));
    REFUSES(gsp_context_get_stream(CONTEXT, GIVEN("stream", &stream)));
    REFUSES(gsp_context_set_threads(CONTEXT, SMALL("threads", 0)));
    REFUSES(gsp_context_wait(CONTEXT));
    REFUSES(gsp_context_set_allocator(CONTEXT, spoils("allocator", 1) < 0 ? NULL : &(gsp_allocator){0}));
    REFUSES(gsp_context_set_log(CONTEXT, NULL, NULL));
    close_zoos();
}

static void names_and_destructors_take_anything(void **state) {
    for (int wrong = -1; wrong < 100; wrong += 100) {
        const char *names[] = {gsp_status_name(wrong), gsp_path_name(wrong),    gsp_format_name(wrong),
                               gsp_method_name(wrong), gsp_outcome_name(wrong), gsp_preconditioner_name(wrong)};
        for (int64_t i = 0; i < COUNT(names); i++)
            assert_non_null(strstr(names[i], "unknown"));
    }
    assert_true(*gsp_version() && *gsp_build_options() && gsp_last_error());
    gsp_context_destroy(NULL), gsp_dense_destroy(NULL), gsp_matrix_destroy(NULL), gsp_batch_destroy(NULL);
    gsp_extraction_destroy(NULL), gsp_assembly_destroy(NULL), gsp_spgemm_destroy(NULL), gsp_dia_tiles_destroy(NULL);
    gsp_preconditioner_destroy(NULL), gsp_solver_destroy(NULL), gsp_wells_destroy(NULL);
    gsp_dense nothing = gsp_dense_transposed(gsp_dense_view(NULL, 9, 9, -1, -1, -1));
    gsp_dense_destroy(&nothing);
}

static void dense_views(void **state) {
    const unsigned any = ANY_SHAPE | ANY_TYPE;
    gsp_dense made, host = gsp_host_vector(NEW(double, 4), 4);
    open_zoos();
    gsp_dense result = zoo_view(&own, 2, 1, 1);
    REFUSES(gsp_dense_block(SQUARE(0), SIZE("within", 1), SIZE("within", 0), SIZE("within", 1), SIZE("within", 2),
                            GIVEN("block", &made)));
    REFUSES(gsp_dense_row(SQUARE(0), SIZE("within", 1), GIVEN("is NULL", &made)));
    REFUSES(gsp_dense_column(SQUARE(0), SIZE("within", 1), GIVEN("is NULL", &made)));
    REFUSES(gsp_dense_create(CONTEXT, CHOICE("type", GSP_FLOAT), CHOICE("memory", GSP_DEVICE), SIZE("dense", 2),
                             SIZE("dense", 2), GIVEN("dense", &made)));
    gsp_dense_destroy(&made);
    REFUSES((made = spoil_view("", host, any), gsp_dense_pin(CONTEXT, GIVEN("dense", &made))));
    gsp_dense_destroy(&made);
    REFUSES(gsp_dense_copy(CONTEXT, IN("from", VECTOR(0)), OUT("to", VECTOR(1))));
    REFUSES(gsp_dense_zero(CONTEXT, spoil_view("a", VECTOR(1), any | WRITTEN)));
    REFUSES(gsp_dense_fill(CONTEXT, 1, spoil_view("a", VECTOR(1), any | WRITTEN)));
    REFUSES(gsp_dense_scale(CONTEXT, 2, spoil_view("a", VECTOR(1), any | WRITTEN)));
    REFUSES(gsp_dense_axpy(CONTEXT, 2, IN("x", VECTOR(0)), OUT("y", VECTOR(1))));
    REFUSES(gsp_dense_axpby(CONTEXT, 2, IN("x", VECTOR(0)), 2, OUT("y", VECTOR(1))));
    REFUSES(gsp_dense_elementwise(CONTEXT, IN("a", VECTOR(0)), CHOICE("op", GSP_ADD), IN("b", VECTOR(1)),
                                  OUT("c", VECTOR(2))));
    REFUSES(gsp_dense_scale_by_diagonal(CONTEXT, CHOICE("side", GSP_LEFT), IN("d", zoo_view(&own, 0, 2, 1)),
                                        IN("a", SQUARE(1)), OUT("c", SQUARE(2))));
    REFUSES(gsp_dense_gemm(CONTEXT, 1, IN("a", SQUARE(0)), IN("b", SQUARE(1)), 0, OUT("c", SQUARE(2))));
    REFUSES(
        gsp_dense_sum(CONTEXT, spoil_view("a", VECTOR(0), ANY_SHAPE), CHOICE("summation", 0), OUT("result", result)));
    REFUSES(
        gsp_dense_dot(CONTEXT, IN("a", VECTOR(0)), IN("b", VECTOR(1)), CHOICE("summation", 0), OUT("result", result)));
    REFUSES(gsp_dense_norm(CONTEXT, spoil_view("a", VECTOR(0), ANY_SHAPE), CHOICE("norm", 0), CHOICE("summation", 0),
                           OUT("result", result)));
    close_zoos();
}

static void making_matrices(void **state) {
    const int32_t *ptr = zoo_ptr, *row = zoo_row, *col = zoo_col;
    const double *values = zoo_values;
    gsp_matrix *made[5] = {NULL};
    open_zoos();
    for (gsp_memory place = GSP_HOST; place <= GSP_DEVICE; place++) {
        if (place == GSP_DEVICE) {
            ptr = bytes_to_device(zoo_ptr, sizeof zoo_ptr, 0), row = bytes_to_device(zoo_row, sizeof zoo_row, 0);
            col = bytes_to_device(zoo_col, sizeof zoo_col, 0), values = own.rooms[0].data;
        }
        REFUSES((place ? gsp_matrix_wrap_csr : gsp_matrix_upload_csr)(
            CONTEXT,
            GIVEN("csr",
                  (&(gsp_csr){SIZE("rows", ZOO_ROWS), SIZE("cols", ZOO_ROWS), SIZE("entries", ZOO_ENTRIES),
                              GIVEN("row_ptr", ptr), GIVEN("col_index", col), GIVEN("values", values), ARRAYS(place)})),
            GIVEN("matrix", made)));
        REFUSES((place ? gsp_matrix_wrap_bsr : gsp_matrix_upload_bsr)(
            CONTEXT,
            GIVEN("bsr", (&(gsp_bsr){SIZE("rows", ZOO_ROWS), SIZE("cols", ZOO_ROWS), SIZE("blocks", ZOO_ENTRIES),
                                     SMALL("block_size", 1), CHOICE("block_order", GSP_ROW_MAJOR),
                                     GIVEN("row_ptr", ptr), GIVEN("col_index", col), GIVEN("values", values),
                                     .rows = SIZE("rows", 0), .cols = SIZE("cols", 0), ARRAYS(place)})),
            GIVEN("matrix", made + 1)));
        REFUSES((place ? gsp_matrix_wrap_coo : gsp_matrix_upload_coo)(
            CONTEXT,
            GIVEN("coo", (&(gsp_coo){SIZE("rows", ZOO_ROWS), SIZE("cols", ZOO_ROWS), SIZE("entries", ZOO_ENTRIES),
                                     GIVEN("row_index", row), GIVEN("col_index", col), GIVEN("values", values),
                                     ARRAYS(place)})),
            GIVEN("matrix", made + 2)));
        REFUSES((place ? gsp_matrix_wrap_dia : gsp_matrix_upload_dia)(
            CONTEXT,
            GIVEN("dia", (&(gsp_dia){SIZE("rows", ZOO_ROWS), SIZE("cols", ZOO_ROWS), SIZE("diagonals", 2),
                                     GIVEN("offsets", col), GIVEN("values", values), .stride = SIZE("stride", 0),
                                     .row_factor = SMALL("row_factor", 0), .type = CHOICE("type", GSP_DOUBLE),
                                     .memory = CHOICE("memory", place), RESERVED})),
            GIVEN("matrix", made + 3)));
        REFUSES((place ? gsp_matrix_wrap_dense : gsp_matrix_upload_dense)(
            CONTEXT, spoil_view("", SQUARE(0), ANY_SHAPE | ANY_TYPE), GIVEN("matrix", made + 4)));
        for (int i = 0; i < 5; i++)
            gsp_matrix_destroy(made[i]);
    }
    REFUSES(gsp_matrix_share_pattern(GIVEN("source", own.matrix), spoil_view("values", VALUES, ANY_TYPE),
                                     GIVEN("matrix", made)));
    REFUSES(gsp_matrix_convert(
        GIVEN("source", own.matrix),
        GIVEN("conversion", (&(gsp_conversion){CHOICE("format", GSP_FORMAT_BSR), CHOICE("op", GSP_NORMAL),
                                               SMALL("block_size", 2), CHOICE("block_order", GSP_ROW_MAJOR),
                                               SMALL("row_factor", 0), .max_bytes = SMALL("max_bytes", 0), RESERVED})),
        GIVEN("matrix", made + 1)));
    REFUSES(gsp_matrix_transpose(GIVEN("source", own.matrix), GIVEN("matrix", made + 2)));
    for (int i = 0; i < 3; i++)
        gsp_matrix_destroy(made[i]);
    close_zoos();
}

static void using_matrices(void **state) {
    gsp_dense view;
    open_zoos();
    REFUSES(gsp_matrix_update(MATRIX, IN("values", VALUES)));
    REFUSES(gsp_matrix_update_async(MATRIX, IN("values", VALUES)));
    REFUSES(gsp_matrix_edit_begin(MATRIX, GIVEN("values", &view)));
    REFUSES(gsp_matrix_edit_end(MATRIX));
    REFUSES(gsp_matrix_optimize(MATRIX, CHOICE("flags", 0)));
    REFUSES(gsp_spmv(MATRIX, CHOICE("op", GSP_NORMAL), 1, IN("x", VECTOR(0)), 0, OUT("y", VECTOR(1))));
    REFUSES(gsp_spmv_compensated(MATRIX, CHOICE("op", GSP_NORMAL), 1, IN("x", VECTOR(0)), 0, OUT("y", VECTOR(1))));
    REFUSES(gsp_matrix_get_info(MATRIX, GIVEN("info", &(gsp_matrix_info){0})));
    REFUSES(gsp_matrix_get_arrays(MATRIX, GIVEN("arrays", &(gsp_matrix_arrays){0})));
    REFUSES(gsp_matrix_survey(MATRIX, GIVEN("survey", &(gsp_survey){0})));
    REFUSES(gsp_matrix_download(MATRIX, GIVEN("download", (&(gsp_download){.index_base = CHOICE("index_base", 0),
                                                                           .values = OUT("values", VALUES),
                                                                           RESERVED}))));
    REFUSES(gsp_matrix_scale_rows(MATRIX, IN("d", VECTOR(0))));
    REFUSES(gsp_matrix_scale_cols(MATRIX, IN("d", VECTOR(0))));
    REFUSES(gsp_matrix_set_identity_rows(
        MATRIX, GIVEN("rows", (&(gsp_row_list){SIZE("count", 1), GIVEN("row_index", zoo_col + 1),
                                               CHOICE("index_base", 0), CHOICE("memory", GSP_HOST), RESERVED}))));
    close_zoos();
}

static void files(void **state) {
    const char *path = scratch_path("arguments.mtx");
    gsp_matrix *matrix = NULL;
    gsp_dense dense;
    open_zoos();
    REFUSES(gsp_dense_write(CONTEXT, spoil_view("dense", VECTOR(0), ANY_SHAPE | ANY_TYPE), GIVEN("path", path)));
    REFUSES(gsp_matrix_write(MATRIX, GIVEN("path", path)));
    REFUSES(gsp_matrix_read(CONTEXT, GIVEN("path", path),
                            &(gsp_read_options){CHOICE("type", GSP_DOUBLE), CHOICE("format", GSP_FORMAT_BSR),
                                                SMALL("block_size", 2), CHOICE("block_order", 0), SMALL("max_bytes", 0),
                                                RESERVED},
                            GIVEN("matrix", &matrix)));
    REFUSES(gsp_dense_read(CONTEXT, GIVEN("path", path), &(gsp_read_options){CHOICE("type", GSP_DOUBLE), RESERVED},
                           CHOICE("memory", GSP_HOST), GIVEN("dense", &dense)));
    gsp_matrix_destroy(matrix);
    gsp_dense_destroy(&dense);
    close_zoos();
}

static void batches(void **state) {
    gsp_batch *made = NULL;
    gsp_dense item;
    int32_t statuses[2];
    open_zoos();
    REFUSES(gsp_batch_create(CONTEXT, CHOICE("type", GSP_DOUBLE), SIZE("count", 2), GIVEN("shapes", zoo_ptr),
                             GIVEN("batch", &made)));
    gsp_batch_destroy(made);
    REFUSES(gsp_batch_get_arrays(GIVEN("batch", own.a), GIVEN("arrays", &(gsp_batch_arrays){0})));
    REFUSES(gsp_batch_get_item(GIVEN("batch", own.a), SIZE("item", 1), GIVEN("item", &item)));
    REFUSES(gsp_batch_download_statuses(GIVEN("batch", own.a), GIVEN("statuses", statuses)));
    REFUSES(gsp_batch_update(GIVEN("batch", own.b), IN("values", zoo_view(&own, 0, 8, 1))));
    REFUSES(gsp_batch_gemv(GIVEN("a is", own.b), CHOICE("op", GSP_NORMAL), 1, IN("x", VECTOR(0)), 0,
                           OUT("y", VECTOR(1)), MASK));
    REFUSES(gsp_batch_gemm(GIVEN("a is", own.a), CHOICE("op", GSP_NORMAL), 1, OWN("b ", b), CHOICE("op", GSP_NORMAL), 0,
                           OWN("c ", c), MASK));
    REFUSES(gsp_batch_solve(GIVEN("a is", own.a), OWN("b ", b), MASK));
    REFUSES(gsp_batch_least_squares(GIVEN("a is", own.c), OWN("b ", b), MASK));
    REFUSES(gsp_batch_factor(GIVEN("a is", own.b), CHOICE("factorization", GSP_LU), MASK));
    REFUSES(gsp_batch_invert(GIVEN("a is", own.b), MASK));
    close_zoos();
}

#define WINDOW                                                                                                         \
    GIVEN("window",                                                                                                    \
          (&(gsp_window){SIZE("within", 1), SIZE("within", 1), SIZE("within", 2), SIZE("within", 2), RESERVED}))

static void extraction_and_assembly(void **state) {
    enum {
        PLANS = 6
    };
    gsp_extraction *plans[PLANS] = {NULL};
    gsp_matrix *part = NULL, *assembled = NULL;
    gsp_batch *batch = NULL;
    gsp_assembly *assembly = NULL;
    open_zoos();
    gsp_dense values = zoo_view(&own, 1, 8, 1);
    REFUSES(gsp_extraction_create_diagonal(MATRIX, GIVEN("extraction", plans)));
    REFUSES(gsp_extraction_create_blocks(MATRIX, SMALL("size", 2), GIVEN("extraction", plans + 1)));
    REFUSES(gsp_extraction_create_ragged_blocks(MATRIX, SIZE("count", 2), GIVEN("sizes", zoo_ptr),
                                                GIVEN("extraction", plans + 2)));
    REFUSES(gsp_extraction_create_sets(
        MATRIX,
        GIVEN("sets",
              (&(gsp_index_sets){SIZE("count", 2), GIVEN("row_ptr", zoo_ptr), GIVEN("row_index", zoo_col),
                                 GIVEN("col_ptr", zoo_ptr), GIVEN("col_index", zoo_col), CHOICE("index_base", 0),
                                 CHOICE("memory", GSP_HOST), CHOICE("op", GSP_NORMAL), RESERVED})),
        GIVEN("extraction", plans + 3)));
    REFUSES(gsp_extraction_create_window(MATRIX, WINDOW, GIVEN("extraction", plans + 4)));
    REFUSES(gsp_extraction_create_sparse_window(MATRIX, WINDOW, GIVEN("extraction", plans + 5), GIVEN("part", &part)));
    REFUSES(gsp_batch_create_for_extraction(GIVEN("extraction", own.blocks), CHOICE("type", GSP_DOUBLE),
                                            GIVEN("batch", &batch)));
    REFUSES(gsp_extract_dense(GIVEN("extraction", own.blocks), OWN("matrix", matrix), OUT("values", values)));
    REFUSES(gsp_extract_batch(GIVEN("extraction", own.blocks), OWN("matrix", matrix), OWN("batch", b)));
    REFUSES(gsp_extract_matrix(GIVEN("extraction", own.window), OWN("matrix", matrix), OWN("part", part)));
    REFUSES(gsp_insert_dense(GIVEN("extraction", own.blocks), IN("values", values), CHOICE("flags", GSP_INSERT_SET),
                             OWN("matrix", matrix)));
    REFUSES(gsp_insert_batch(GIVEN("extraction", own.blocks), OWN("batch", b), CHOICE("flags", GSP_INSERT_ADD),
                             OWN("matrix", matrix)));
    REFUSES(gsp_assembly_create(
        CONTEXT,
        GIVEN("contributions",
              (&(gsp_contributions){SIZE("rows", ZOO_ROWS), SIZE("cols", ZOO_ROWS), SIZE("count", ZOO_ENTRIES),
                                    GIVEN("row_index", zoo_row), GIVEN("col_index", zoo_col),
                                    .block_size = SMALL("block_size", 2),
                                    .block_order = CHOICE("block_order", GSP_ROW_MAJOR), ARRAYS(GSP_HOST)})),
        GIVEN("assembly", &assembly), GIVEN("matrix", &assembled)));
    REFUSES(gsp_assemble(GIVEN("assembly", own.assembly), IN("values", VALUES), OWN("matrix", assembled)));
    for (int64_t i = 0; i < PLANS; i++)
        gsp_extraction_destroy(plans[i]);
    gsp_matrix_destroy(part), gsp_matrix_destroy(assembled), gsp_batch_destroy(batch), gsp_assembly_destroy(assembly);
    close_zoos();
}

static void matrix_products(void **state) {
    gsp_matrix *product = NULL;
    gsp_dia_tiles *tiles = NULL;
    gsp_dense diagonal;
    open_zoos();
    REFUSES(gsp_spgemm_create(GIVEN("a is", own.matrix), OWN("b ", dia), NULL, GIVEN("c is", &product)));
    REFUSES(gsp_spgemm_run(GIVEN("spgemm", own.spgemm), OWN("a ", matrix), OWN("b ", matrix), OWN("c ", square)));
    REFUSES(gsp_dia_tiles_create(spoils("dia", 1) < 0 ? GIVEN("matrix", own.dia) : own.matrix, GIVEN("tiles", &tiles)));
    REFUSES(gsp_dia_tiles_get_arrays(GIVEN("tiles", tiles), GIVEN("arrays", &(gsp_dia_tile_arrays){0})));
    REFUSES(gsp_dia_tiles_download(GIVEN("tiles", tiles), NULL, NULL));
    REFUSES(gsp_dia_multiply(GIVEN("tiles", tiles), 1, IN("a", VECTOR(0)), IN("b", VECTOR(1)), 0, OWN("c", dia)));
    REFUSES(gsp_dia_get_diagonal(GIVEN("matrix", own.dia), SIZE("diagonal", 1), GIVEN("diagonal", &diagonal), NULL));
    REFUSES(gsp_dia_compute_means(GIVEN("matrix", own.dia), OUT("means", zoo_view(&own, 1, 3, 1))));
    gsp_matrix_destroy(product);
    gsp_dia_tiles_destroy(tiles);
    close_zoos();
}

static int copy_vector(gsp_dense x, gsp_dense y, void *stream, void *user) {
    return gsp_dense_copy(own.context, x, y);
}

#define TOLERANCE(name) ((const double[]){0, -1, NAN}[1 + spoils(name, 2)])

static void preconditioners_and_solvers(void **state) {
    gsp_preconditioner *made[2] = {NULL};
    gsp_solver *solvers[2] = {NULL};
    open_zoos();
    REFUSES(gsp_preconditioner_create(
        MATRIX,
        &(gsp_preconditioner_options){
            CHOICE("kind", GSP_PRECONDITIONER_SPAI), .growth_steps = CHOICE("growth_steps", 0),
            .growth_entries = CHOICE("growth_entries", 0), .growth_tolerance = TOLERANCE("growth_tolerance"), RESERVED},
        GIVEN("preconditioner", made)));
    REFUSES(gsp_preconditioner_create(own.matrix,
                                      &(gsp_preconditioner_options){GSP_PRECONDITIONER_JACOBI,
                                                                    .block_count = SIZE("count", 2),
                                                                    .block_sizes = GIVEN("sizes", ((int32_t[]){1, 3}))},
                                      made + 1));
    REFUSES(gsp_preconditioner_refresh(GIVEN("preconditioner", own.preconditioner)));
    REFUSES(
        gsp_preconditioner_apply(GIVEN("preconditioner", own.preconditioner), IN("r", VECTOR(0)), OUT("z", VECTOR(1))));
    REFUSES(gsp_preconditioner_get_info(GIVEN("preconditioner", own.preconditioner),
                                        GIVEN("info", &(gsp_preconditioner_info){0})));
    REFUSES(gsp_solver_create(
        MATRIX,
        &(gsp_solver_options){CHOICE("method", GSP_GMRES), TOLERANCE("tolerance"), SMALL("max_iterations", 0),
                              SMALL("restart", 0),
                              .preconditioner_matrix = spoils("preconditioner_matrix", 1) < 0 ? NULL : foreign.matrix,
                              .ghost_rows = SIZE("ghost_rows", 0), RESERVED},
        GIVEN("solver", solvers)));
    REFUSES(gsp_solver_create_matrix_free(
        CONTEXT, CHOICE("type", GSP_DOUBLE), SIZE("rows", 3),
        GIVEN("apply_operator", (&(gsp_solver_options){.apply_operator = GIVEN("apply_operator", copy_vector)})),
        GIVEN("solver", solvers + 1)));
    REFUSES(gsp_solver_set_limits(GIVEN("solver", own.solver), TOLERANCE("tolerance"), SMALL("max_iterations", 0)));
    REFUSES(gsp_solver_set_wells(GIVEN("solver", own.solver), spoils("wells", 1) < 0 ? own.wells : foreign.wells));
    REFUSES(gsp_solver_discard_factors(GIVEN("solver", own.solver)));
    REFUSES(gsp_solver_get_info(GIVEN("solver", own.solver), GIVEN("info", &(gsp_solver_info){0})));
    REFUSES(gsp_solve(GIVEN("solver", own.solver), IN("b", VECTOR(0)), OUT("x", VECTOR(1)), NULL));
    for (int i = 0; i < 2; i++)
        gsp_preconditioner_destroy(made[i]), gsp_solver_destroy(solvers[i]);
    close_zoos();
}

static void wells(void **state) {
    gsp_wells *made = NULL;
    open_zoos();
    gsp_dense one = zoo_view(&own, 2, 1, 1);
    REFUSES(gsp_wells_create(
        CONTEXT,
        GIVEN("layout", (&(gsp_well_layout){SIZE("wells", 2), SIZE("cells", ZOO_ROWS), SMALL("block_size", 1),
                                            CHOICE("block_order", GSP_ROW_MAJOR), NULL,
                                            GIVEN("connection_ptr", zoo_ptr), GIVEN("cell_index", zoo_col),
                                            CHOICE("index_base", 0), CHOICE("type", GSP_DOUBLE), RESERVED})),
        GIVEN("wells", &made)));
    gsp_wells_destroy(made);
    REFUSES(gsp_wells_update(GIVEN("wells", own.wells), IN("B", one), IN("C", one), IN("D", one)));
    REFUSES(gsp_wells_apply(GIVEN("wells", own.wells), IN("x", VECTOR(0)), OUT("y", VECTOR(1))));
    REFUSES(gsp_wells_reduce(GIVEN("wells", own.wells), IN("bw", one), OUT("b", VECTOR(1))));
    REFUSES(gsp_wells_recover(GIVEN("wells", own.wells), IN("x", VECTOR(0)), IN("bw", one),
                              OUT("xw", zoo_view(&own, 1, 1, 1))));
    close_zoos();
}

static void what_is_left_works_in_any_order_of_destruction(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 10 : 200); seed++) {
        seed_random(seed);
        zoo z = make_zoo(device_name);
        double x[ZOO_ROWS] = {0};
        gsp_dense b = gsp_host_vector(zoo_values, ZOO_ROWS), solution = gsp_host_vector(x, ZOO_ROWS);
        for (int turn = 0; turn < 2 * ZOO_ANIMALS; turn++) {
            destroy_animal(&z, (int)random_below(ZOO_ANIMALS));
            if (z.solver) OK(gsp_solve(z.solver, b, solution, NULL));
            if (z.preconditioner) OK(gsp_preconditioner_apply(z.preconditioner, b, solution));
            if (z.square) OK(gsp_spmv(z.square, GSP_NORMAL, 1, b, 0, solution));
            if (z.a && z.b) OK(gsp_batch_solve(z.a, z.b, NULL));
            if (z.tiles) OK(gsp_dia_tiles_download(z.tiles, &(gsp_dia_tile){0}, NULL));
        }
        destroy_zoo(&z);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_and_contexts),
        cmocka_unit_test(names_and_destructors_take_anything),
        cmocka_unit_test(dense_views),
        cmocka_unit_test(making_matrices),
        cmocka_unit_test(using_matrices),
        cmocka_unit_test(files),
        cmocka_unit_test(batches),
        cmocka_unit_test(extraction_and_assembly),
        cmocka_unit_test(matrix_products),
        cmocka_unit_test(preconditioners_and_solvers),
        cmocka_unit_test(wells),
        cmocka_unit_test(what_is_left_works_in_any_order_of_destruction),
    };
    return RUN_TESTS(tests);
}
