/* The matrices of the optional data folder: reservoir Jacobians, and some of the SuiteSparse Matrix Collection. */
#include "support/systems.h"

#include <glob.h>

static gsp_matrix *read_matrix(const char *path, sample *s) {
    *s = read_sample(path);
    return upload(s);
}

static void check_plain_and_packed(gsp_matrix *matrix, const sample *s) {
    check_product(matrix, s, GSP_NORMAL, 1, 0);
    OK(gsp_matrix_optimize(matrix, 0));
    check_product(matrix, s, GSP_NORMAL, -1, 1);
    gsp_matrix_info info = info_of(matrix);
    assert_true(info.total_bytes <= info.descriptor_bytes * 23 / 10);
}

static void reservoir_jacobians(void **state) {
    static const struct {
        const char *name;
        int64_t rows, values, block;
    } systems[] = {{"reservoir/spe9_ow.mtx.gz", 18000, 296768, 2}, {"reservoir/drogon.mtx.gz", 213255, 4362561, 3}};
    for (int64_t i = 0; i < COUNT(systems); i++) {
        sample s;
        gsp_matrix *matrix = read_matrix(data_path(systems[i].name), &s);
        assert_true(s.rows == systems[i].rows && s.value_count == systems[i].values && s.block == systems[i].block);
        check_plain_and_packed(matrix, &s);
        assert_int_equal(info_of(matrix).path[GSP_NORMAL], GSP_PATH_PACKED);
        gsp_matrix_destroy(matrix);
    }
}

static void a_newton_step_moves_the_zeros(void **state) {
    sample s, next;
    gsp_matrix *matrix = read_matrix(data_path("reservoir/spe9.mtx.gz"), &s);
    gsp_matrix_destroy(read_matrix(data_path("reservoir/spe9_next.mtx.gz"), &next));
    check_plain_and_packed(matrix, &s);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_TRANSPOSE));
    assert_int_equal(info_of(matrix).path[GSP_NORMAL], GSP_PATH_PACKED);
    OK(gsp_matrix_update(matrix, values_view(&next, GSP_HOST)));
    check_product(matrix, &next, GSP_NORMAL, 1, 0);
    check_product(matrix, &next, GSP_TRANSPOSE, 1, 0);
    gsp_matrix_destroy(matrix);
}

static void the_collection(void **state) {
    glob_t files;
    assert_int_equal(glob(data_path("collection/*.mtx*"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        sample s;
        gsp_matrix *matrix = read_matrix(files.gl_pathv[i], &s);
        check_plain_and_packed(matrix, &s);
        if (!on_gpu()) check_product(matrix, &s, GSP_TRANSPOSE, 1, 0);
        gsp_matrix_destroy(matrix);
    }
    globfree(&files);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reservoir_jacobians),
        cmocka_unit_test(a_newton_step_moves_the_zeros),
        cmocka_unit_test(the_collection),
    };
    return RUN_TESTS(tests);
}
