/* The wrapper against PETSc's own products. */
#include "fixture.h"

#include <string.h>

static void expect_same_products(Mat wrapper, Mat source) {
    Vec x, y, expected_x, expected_y;
    OK(MatCreateVecs(wrapper, &x, &y));
    OK(MatCreateVecs(source, &expected_x, &expected_y));
    OK(VecSetRandom(x, NULL));
    OK(VecSet(y, INFINITY));
    OK(MatMult(wrapper, x, y));
    OK(MatMult(source, x, expected_y));
    EXPECT(is_close(y, expected_y, 1e-14));
    OK(MatMultAdd(wrapper, x, y, y));
    OK(VecScale(expected_y, 2));
    EXPECT(is_close(y, expected_y, 1e-14));
    OK(VecSet(x, INFINITY));
    OK(MatMultTranspose(wrapper, y, x));
    OK(MatMultTranspose(source, y, expected_x));
    EXPECT(is_close(x, expected_x, 1e-14));
    OK(VecDestroy(&x));
    OK(VecDestroy(&y));
    OK(VecDestroy(&expected_x));
    OK(VecDestroy(&expected_y));
}

static void follows_values_and_patterns(void **state) {
    static const layout layouts[] = {{MATAIJ, 1, false},  {MATAIJ, 3, false},   {MATBAIJ, 1, false},
                                     {MATBAIJ, 3, false}, {MATMPIAIJ, 2, true}, {MATMPIBAIJ, 2, true}};
    for (size_t n = 0; n < sizeof layouts / sizeof *layouts; n++) {
        Mat grid = make_grid(layouts[n]), wrapper = wrap(grid);
        expect_same_products(wrapper, grid);
        EXPECT(info_of(wrapper).updates == 0);
        fill_grid(grid, 1, 1);
        expect_same_products(wrapper, grid);
        OK(MatScale(grid, -3));
        expect_same_products(wrapper, grid);
        gsp_petsc_info info = info_of(wrapper);
        EXPECT(info.analyses == 1 && info.updates == 2);
        Mat twin = make_grid(layouts[n]);
        OK(MatAXPY(grid, 0.5, twin, SAME_NONZERO_PATTERN));
        expect_same_products(wrapper, grid);
        extend_pattern(grid);
        expect_same_products(wrapper, grid);
        EXPECT(info_of(wrapper).analyses == 2);
        OK(MatDestroy(&twin));
        OK(MatDestroy(&wrapper));
        OK(MatDestroy(&grid));
    }
}

static void follows_changes_that_raise_no_state_of_the_whole(void **state) {
    Mat grid = make_grid((layout){MATMPIAIJ, 1, true}), wrapper = wrap(grid), interior;
    OK(MatSetOption(grid, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    OK(MatStoreValues(grid));
    OK(MatGetDiagonalBlock(grid, &interior));
    OK(rank == 0 ? MatScale(interior, 3) : 0);
    expect_same_products(wrapper, grid);
    OK(MatRetrieveValues(grid));
    expect_same_products(wrapper, grid);
    OK(MatDestroy(&wrapper));
    OK(MatDestroy(&grid));
}

/* With two columns, some ranks have none, and one entry of x goes to several ranks. */
static void multiplies_rectangles(void **state) {
    Mat tall;
    PetscInt begin, end;
    OK(MatCreateAIJ(PETSC_COMM_WORLD, 3, PETSC_DECIDE, PETSC_DETERMINE, 2, 2, NULL, 2, NULL, &tall));
    OK(MatGetOwnershipRange(tall, &begin, &end));
    for (PetscInt row = begin; row < end; row++)
        OK(MatSetValue(tall, row, row % 2, 1.0 + row, INSERT_VALUES));
    OK(MatAssemblyBegin(tall, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(tall, MAT_FINAL_ASSEMBLY));
    Mat wrapper = wrap(tall);
    expect_same_products(wrapper, tall);
    OK(MatDestroy(&wrapper));
    OK(MatDestroy(&tall));
}

static void keeps_its_source_and_its_null_space(void **state) {
    layout how = {MATBAIJ, 2, false};
    Mat grid = make_grid(how), twin = make_grid(how), wrapper;
    MatNullSpace constants, taken;
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    OK(MatSetNullSpace(grid, constants));
    wrapper = wrap(grid);
    OK(MatGetNullSpace(wrapper, &taken));
    EXPECT(taken == constants);
    OK(MatNullSpaceDestroy(&constants));
    OK(MatDestroy(&grid));
    expect_same_products(wrapper, twin);
    OK(MatDestroy(&wrapper));
    OK(MatDestroy(&twin));
}

static void reports_device_and_halo(void **state) {
    Mat grid = make_grid((layout){MATBAIJ, 3, false}), wrapper = wrap(grid);
    gsp_petsc_info info = info_of(wrapper);
    int devices, neighbours = (rank > 0) + (rank < ranks - 1);
    EXPECT(gsp_device_count(device, &devices) == GSP_OK);
    EXPECT(strcmp(info.device.backend, device) == 0 && info.device.index == rank % devices);
    EXPECT(info.rows == 3 * CELLS / ranks && info.neighbors == neighbours);
    EXPECT(info.received == 3 * WIDTH * neighbours && info.sent == info.received);
    OK(MatDestroy(&wrapper));
    OK(MatDestroy(&grid));
}

static void refuses_bad_input(void **state) {
    Mat grid = make_grid((layout){MATAIJ, 1, false}), dense, wrapper;
    Vec x, y;
    char last_rank[32];
    snprintf(last_rank, sizeof last_rank, "on rank %d", ranks - 1);
    OK(MatConvert(grid, MATDENSE, MAT_INITIAL_MATRIX, &dense));
    REFUSED(gsp_petsc_wrap(dense, device, &wrapper), "AIJ and BAIJ");
    REFUSED(gsp_petsc_get_info(dense, &(gsp_petsc_info){0}), "wrap it first");
    REFUSED(gsp_petsc_wrap(NULL, device, &wrapper), "source is NULL");
    REFUSED(gsp_petsc_wrap(grid, device, NULL), "wrapper is NULL");
    REFUSED(gsp_petsc_wrap(grid, rank == ranks - 1 ? "abacus" : device, &wrapper), last_rank);
    EXPECT(wrapper == NULL);

    wrapper = wrap(grid);
    REFUSED(MatScale(wrapper, 2), "shell");
    REFUSED(MatZeroRows(wrapper, 0, NULL, 1, NULL, NULL), "shell");
    OK(MatCreateVecs(wrapper, &x, &y));
    OK(MatSetValue(grid, rank * CELLS / ranks, rank * CELLS / ranks, 7, INSERT_VALUES));
    REFUSED(MatMult(wrapper, x, y), "not assembled");
    fill_grid(grid, 1, 1);
    expect_same_products(wrapper, grid);
    MatNullSpace late;
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &late));
    OK(MatSetNullSpace(grid, late));
    OK(MatNullSpaceDestroy(&late));
    REFUSED(MatMult(wrapper, x, y), "null space after it was wrapped");
    OK(VecDestroy(&x));
    OK(VecDestroy(&y));
    OK(MatDestroy(&wrapper));
    OK(MatDestroy(&dense));
    OK(MatDestroy(&grid));
}

int test_products(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_changes_that_raise_no_state_of_the_whole),
                                       cmocka_unit_test(follows_values_and_patterns),
                                       cmocka_unit_test(multiplies_rectangles),
                                       cmocka_unit_test(keeps_its_source_and_its_null_space),
                                       cmocka_unit_test(reports_device_and_halo),
                                       cmocka_unit_test(refuses_bad_input)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
