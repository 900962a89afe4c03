/* The path for a PETSc that keeps its vectors on a GPU. Debian's does not, so a vector type stands in that lends a
 * device copy of its array. It shows that the adapter uses such pointers rightly, but not how PETSc's streams behave.
 */
#include "fixture.h"

#include <petsc/private/vecimpl.h>

#include <string.h>

static const char lending_type[] = "lending";
static gsp_context *context;
static gsp_dense loans[2];
static int loans_made;

static PetscErrorCode copy_loan(Vec vector, gsp_dense loan, bool back) {
    gsp_dense host = gsp_host_vector(*(PetscScalar **)vector->data, loan.rows);
    return gsp_dense_copy(context, back ? loan : host, back ? host : loan) == GSP_OK ? 0 : PETSC_ERR_LIB;
}

static PetscErrorCode lend(Vec vector, PetscScalar **array, PetscMemType *memory) {
    gsp_dense *loan = &loans[loans[0].owner != NULL];
    if (gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, vector->map->n, 1, loan) != GSP_OK) return PETSC_ERR_MEM;
    *array = loan->data;
    *memory = strcmp(device, "hip") == 0 ? PETSC_MEMTYPE_HIP : PETSC_MEMTYPE_CUDA;
    loans_made++;
    return copy_loan(vector, *loan, false);
}

static PetscErrorCode take_back(Vec vector, PetscScalar **array) {
    gsp_dense *loan = &loans[loans[0].data != *array];
    PetscErrorCode error = copy_loan(vector, *loan, true);
    gsp_dense_destroy(loan);
    return error;
}

static PetscErrorCode lend_for_reading(Vec vector, const PetscScalar **array, PetscMemType *memory) {
    return lend(vector, (PetscScalar **)array, memory);
}

static PetscErrorCode take_back_from_reading(Vec vector, const PetscScalar **array) {
    return take_back(vector, (PetscScalar **)array);
}

static PetscErrorCode create_lending_vector(Vec vector) {
    PetscCall(VecSetType(vector, VECMPI));
    vector->ops->getarrayandmemtype = lend;
    vector->ops->restorearrayandmemtype = take_back;
    vector->ops->getarrayreadandmemtype = lend_for_reading;
    vector->ops->restorearrayreadandmemtype = take_back_from_reading;
    return 0;
}

static void uses_vectors_where_they_are(void **state) {
    static const KSPType methods[] = {KSPBCGS, KSPGPUSPARSE};
    Mat grid = make_grid((layout){MATBAIJ, 2, false});
    Vec known, product, b, x;
    OK(MatCreateVecs(grid, &known, &product));
    OK(VecSetRandom(known, NULL));
    OK(MatMult(grid, known, product));
    OK(MatSetVecType(grid, lending_type));
    Mat wrapper = wrap(grid);
    EXPECT(info_of(wrapper).device_vectors);
    OK(MatCreateVecs(wrapper, &x, &b));
    OK(VecCopy(known, x));
    loans_made = 0;
    OK(MatMult(wrapper, x, b));
    EXPECT(loans_made == 2);
    EXPECT(is_close(b, product, 1e-14));

    for (int m = 0; m < 2; m++) {
        KSP ksp;
        PC pc;
        OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
        OK(KSPSetOperators(ksp, wrapper, grid));
        OK(KSPSetType(ksp, methods[m]));
        OK(KSPGetPC(ksp, &pc));
        OK(PCSetType(pc, PCGPUSPARSE));
        OK(KSPSolve(ksp, b, x));
        EXPECT(is_close(x, known, 1e-4));
        OK(KSPDestroy(&ksp));
    }
    OK(VecDestroy(&known));
    OK(VecDestroy(&product));
    OK(VecDestroy(&b));
    OK(VecDestroy(&x));
    OK(MatDestroy(&wrapper));
    OK(MatDestroy(&grid));
}

int test_device_vectors(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(uses_vectors_where_they_are)};
    if (strcmp(device, "cpu") == 0) return 0;
    if (gsp_context_create(device, &context) != GSP_OK || VecRegister(lending_type, create_lending_vector)) return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gsp_context_destroy(context);
    return failures;
}
