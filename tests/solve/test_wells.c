/* The well operator, against the whole bordered system. */
#include "support/systems.h"

enum {
    MOST_WELLS = 6
};

typedef struct {
    gsp_well_layout layout;
    int32_t equations[MOST_WELLS], ptr[MOST_WELLS + 1];
    int64_t unknowns, b_count, d_count;
    double *b, *c, *d;                   /* as the library takes them */
    double *dense_b, *dense_c, *dense_d; /* by column */
} well_set;

/* Spreads `given`, rows x cols in the layout's order, into a matrix of all the wells' equations. */
static void place(const well_set *w, const double *given, int rows, int cols, int64_t top, int64_t left,
                  double *dense) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            dense[top + i + (left + j) * w->unknowns] +=
                given[w->layout.block_order == GSP_ROW_MAJOR ? i * cols + j : i + j * rows];
}

static void randomize_wells(well_set *w) {
    const gsp_well_layout *l = &w->layout;
    int32_t size = l->block_size;
    w->b = random_vector(w->b_count), w->c = random_vector(w->b_count), w->d = random_vector(w->d_count);
    w->dense_b = NEW(double, w->unknowns * l->cells * size), w->dense_c = NEW(double, w->unknowns * l->cells * size);
    w->dense_d = NEW(double, w->unknowns * w->unknowns);
    for (int64_t n = 0, top = 0, at = 0, at_d = 0; n < l->wells; top += w->equations[n++]) {
        int rows = w->equations[n];
        for (int i = 0; i < rows; i++) /* off the diagonal, so that it needs pivoting */
            w->d[at_d + i * rows + (i + 1) % rows] = 40 + rows + 2 * (w->ptr[n + 1] - w->ptr[n]);
        place(w, w->d + at_d, rows, rows, top, top, w->dense_d);
        at_d += rows * rows;
        for (int32_t k = w->ptr[n] - l->index_base; k < w->ptr[n + 1] - l->index_base; k++, at += rows * size) {
            place(w, w->b + at, rows, size, top, (l->cell_index[k] - l->index_base) * size, w->dense_b);
            place(w, w->c + at, rows, size, top, (l->cell_index[k] - l->index_base) * size, w->dense_c);
        }
    }
}

/* One well has hundreds of connections, so cells repeat within it and are shared with the others. */
static well_set *random_wells(gsp_type type, int64_t cells, int32_t block, int64_t count) {
    well_set *w = NEW(well_set, 1);
    int32_t base = w->ptr[0] = (int32_t)random_below(2);
    for (int64_t n = 0; n < count; n++) {
        int32_t rows = w->equations[n] = n == 0   ? 4
                                         : n == 3 ? 35
                                                  : (int32_t)random_below(6),
                connections = n == 0 ? 400 : (int32_t)random_below(5);
        w->ptr[n + 1] = w->ptr[n] + connections;
        w->unknowns += rows, w->b_count += rows * connections * block, w->d_count += rows * rows;
    }
    int32_t *cell_index = NEW(int32_t, w->ptr[count]);
    for (int32_t k = 0; k < w->ptr[count] - base; k++)
        cell_index[k] = (int32_t)random_below(cells) + base;
    w->layout = (gsp_well_layout){.wells = count,
                                  .cells = cells,
                                  .block_size = block,
                                  .block_order = one_in(2) ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR,
                                  .equations = w->equations,
                                  .connection_ptr = w->ptr,
                                  .cell_index = cell_index,
                                  .index_base = base,
                                  .type = type};
    return w;
}

static gsp_status update(gsp_wells *wells, const well_set *w) {
    gsp_type type = w->layout.type;
    return gsp_wells_update(wells, random_layout(w->b, w->b_count, 1, type), random_layout(w->c, w->b_count, 1, type),
                            random_layout(w->d, w->d_count, 1, type));
}

/* y - C^T t. */
static double *minus_c(const well_set *w, const double *t, const double *y) {
    return reference_product(1, w->layout.cells * w->layout.block_size, w->unknowns, -1, t, w->dense_c, 1, y);
}

static void each_call_matches_dense_algebra(void **state) {
    for (uint64_t seed = 0; seed < 14; seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)(seed % 2);
        well_set *w = random_wells(type, 50, 1 + (int32_t)random_below(3), (int64_t)seed / 2);
        int64_t n = 50 * w->layout.block_size, m = w->unknowns;
        gsp_wells *wells;
        OK(gsp_wells_create(context, &w->layout, &wells));
        for (int round = 0; round < 2; round++) {
            randomize_wells(w);
            OK(update(wells, w));
            double *x = random_vector(n), *y = random_vector(n), *bw = random_vector(m),
                   tolerance = 200 * EPSILON(type);
            double *t = reference_product(m, 1, n, 1, w->dense_b, x, 0, bw),
                   *xw = reference_product(m, 1, n, -1, w->dense_b, x, 1, bw);
            gsp_dense applied = random_layout(y, n, 1, type), again = to_device(y, n, type),
                      reduced = random_layout(y, n, 1, type), recovered = random_layout(bw, m, 1, type);
            OK(gsp_wells_apply(wells, random_layout(x, n, 1, type), applied));
            OK(gsp_wells_reduce(wells, random_layout(bw, m, 1, type), reduced));
            OK(gsp_wells_recover(wells, random_layout(x, n, 1, type), round ? recovered : random_layout(bw, m, 1, type),
                                 recovered));
            OK(gsp_wells_apply(wells, to_device(x, n, type), again));
            solve_dense(w->dense_d, m, t, 1), solve_dense(w->dense_d, m, bw, 1), solve_dense(w->dense_d, m, xw, 1);
            CLOSE(from_view(applied), minus_c(w, t, y), n, tolerance);
            CLOSE(from_view(reduced), minus_c(w, bw, y), n, tolerance);
            CLOSE(from_view(recovered), xw, m, tolerance);
            SAME(from_view(again), from_view(applied), n);
        }
        gsp_wells_destroy(wells);
    }
}

static void the_bordered_system_is_solved_as_wells_come_and_go(void **state) {
    for (int n = 0; n < 4; n++) {
        sample s = grid_system(GSP_DOUBLE, 3, 8, 8, 8, SYSTEM_TRIANGLES);
        gsp_matrix *matrix = upload(&s);
        gsp_solver *solver;
        gsp_solver_options o = {
            .method = n % 2 ? GSP_GMRES : GSP_BICGSTAB,
            .tolerance = 1e-10,
            .max_iterations = n < 2 ? 30 : 0,
            .preconditioner = {.kind = n < 2 ? GSP_PRECONDITIONER_ILU0 : GSP_PRECONDITIONER_JACOBI}};
        OK(gsp_solver_create(matrix, &o, &solver));
        for (int count = 2; count <= MOST_WELLS; count += 4) {
            well_set *w = random_wells(GSP_DOUBLE, 512, 3, count);
            int64_t m = w->unknowns;
            gsp_wells *wells;
            randomize_wells(w);
            OK(gsp_wells_create(context, &w->layout, &wells));
            OK(gsp_solver_set_wells(solver, wells));
            double *b = random_vector(s.rows), *bw = random_vector(m), *x = NEW(double, s.rows), *xw = NEW(double, m);
            gsp_dense reduced = to_device(b, s.rows, GSP_DOUBLE);
            FAILS(gsp_solve(solver, reduced, gsp_host_vector(x, s.rows), NULL), GSP_ERROR_STATE, "gsp_wells_update");
            OK(update(wells, w));
            OK(gsp_wells_reduce(wells, gsp_host_vector(bw, m), reduced));
            OK(gsp_solve(solver, reduced, gsp_host_vector(x, s.rows), NULL));
            OK(gsp_wells_recover(wells, gsp_host_vector(x, s.rows), gsp_host_vector(bw, m), gsp_host_vector(xw, m)));
            gsp_wells_destroy(wells);
            CLOSE(times(&s, x), minus_c(w, xw, b), s.rows, 1e-8);
            CLOSE(reference_product(m, 1, s.rows, 1, w->dense_b, x, 1,
                                    reference_product(m, 1, m, 1, w->dense_d, xw, 0, bw)),
                  bw, m, 1e-10);
        }
        OK(gsp_solver_set_wells(solver, NULL));
        assert_int_equal(solve_and_check(solver, &s, random_vector(s.rows), NEW(double, s.rows)).outcome,
                         GSP_OUTCOME_CONVERGED);
        gsp_solver_destroy(solver);
        gsp_matrix_destroy(matrix);
    }
}

static void bad_wells_are_named(void **state) {
    int32_t equations[] = {1, 2}, ptr[] = {0, 1, 2}, cells[] = {0, 2};
    gsp_well_layout layout = {
        .wells = 2, .cells = 2, .block_size = 1, .equations = equations, .connection_ptr = ptr, .cell_index = cells};
    gsp_wells *wells;
    layout.block_size = 2;
    FAILS(gsp_wells_create(context, &layout, &wells), GSP_ERROR_ARGUMENT, "block_order");
    layout.block_order = GSP_ROW_MAJOR;
    FAILS(gsp_wells_create(context, &layout, &wells), GSP_ERROR_PATTERN, "cell_index[1] is 2");
    cells[1] = 0, ptr[1] = 3;
    FAILS(gsp_wells_create(context, &layout, &wells), GSP_ERROR_PATTERN, "well 1 has 2 equations and -1 connections");
    ptr[1] = 1;
    OK(gsp_wells_create(context, &layout, &wells));
    gsp_dense b = to_host(random_vector(6), 6, GSP_DOUBLE), x = to_host(random_vector(4), 4, GSP_DOUBLE),
              y = to_host(random_vector(4), 4, GSP_DOUBLE);
    FAILS(gsp_wells_update(wells, b, b, b), GSP_ERROR_ARGUMENT, "D is 6 x 1");
    FAILS(gsp_wells_update(wells, b, b, to_host((double[]){1, 1, 2, 2, 4}, 5, GSP_DOUBLE)), GSP_ERROR_SINGULAR,
          "D of well 1 ");
    FAILS(gsp_wells_apply(wells, x, y), GSP_ERROR_STATE, "no values");
    OK(gsp_wells_update(wells, b, b, to_host((double[]){1, 1, 2, 2, 5}, 5, GSP_DOUBLE)));
    FAILS(gsp_wells_apply(wells, x, x), GSP_ERROR_ARGUMENT, "overlap");
    OK(gsp_wells_apply(wells, x, y));
    gsp_wells_destroy(wells);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_matches_dense_algebra),
        cmocka_unit_test(the_bordered_system_is_solved_as_wells_come_and_go),
        cmocka_unit_test(bad_wells_are_named),
    };
    return RUN_TESTS(tests);
}
