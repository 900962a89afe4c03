/* The PC and the KSP against PETSc's block Jacobi with ILU(0), which is its default. */
#include "fixture.h"

static const double tolerance = 1e-8;
static const KSPType both_methods[] = {KSPBCGS, KSPGPUSPARSE};

typedef struct {
    Mat grid, wrapper;
    Vec b, x, expected;
    KSP ours, reference;
    PC pc;
} problem;

static KSP make_ksp(KSPType type, Mat matrix, Mat to_factor) {
    KSP ksp;
    OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    OK(KSPSetOperators(ksp, matrix, to_factor));
    OK(KSPSetType(ksp, type));
    OK(KSPSetPCSide(ksp, PC_RIGHT));
    OK(KSPSetTolerances(ksp, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, 100));
    return ksp;
}

static problem make_problem(layout how, KSPType type, KSPType reference_type) {
    problem p = {.grid = make_grid(how)};
    p.wrapper = wrap(p.grid);
    p.ours = make_ksp(type, p.wrapper, p.grid);
    p.reference = make_ksp(reference_type, p.grid, p.grid);
    OK(KSPGetPC(p.ours, &p.pc));
    OK(gsp_petsc_set_preconditioner(p.pc, &(gsp_preconditioner_options){.kind = GSP_PRECONDITIONER_ILU0}));
    OK(MatCreateVecs(p.grid, &p.x, &p.b));
    OK(VecDuplicate(p.x, &p.expected));
    OK(VecSetRandom(p.b, NULL));
    return p;
}

static problem make_usual_problem(KSPType type) {
    return make_problem((layout){MATBAIJ, 2, false}, type, KSPBCGS);
}

static void destroy_problem(problem *p) {
    OK(MatDestroy(&p->wrapper));
    OK(MatDestroy(&p->grid));
    OK(KSPDestroy(&p->ours));
    OK(KSPDestroy(&p->reference));
    OK(VecDestroy(&p->b));
    OK(VecDestroy(&p->x));
    OK(VecDestroy(&p->expected));
}

static KSPConvergedReason solve(KSP ksp, Vec b, Vec x) {
    KSPConvergedReason reason;
    OK(KSPSolve(ksp, b, x));
    OK(KSPGetConvergedReason(ksp, &reason));
    return reason;
}

static PetscInt iterations_of(KSP ksp) {
    PetscInt iterations;
    OK(KSPGetIterationNumber(ksp, &iterations));
    return iterations;
}

static void expect_same_solution(const problem *p) {
    EXPECT(solve(p->ours, p->b, p->x) == KSP_CONVERGED_RTOL);
    EXPECT(solve(p->reference, p->b, p->expected) == KSP_CONVERGED_RTOL);
    EXPECT(is_close(p->x, p->expected, 100 * tolerance));
}

/* Only the same preconditioner gives iterates that agree far below the tolerance. */
static void expect_same_iterates(const problem *p) {
    expect_same_solution(p);
    EXPECT(iterations_of(p->ours) == iterations_of(p->reference));
    EXPECT(is_close(p->x, p->expected, 1e-12));
}

static void iterates_like_petsc(void **state) {
    static const layout layouts[] = {{MATAIJ, 1, false}, {MATBAIJ, 3, false}, {MATAIJ, 2, true}, {MATBAIJ, 2, true}};
    for (size_t n = 0; n < sizeof layouts / sizeof *layouts; n++)
        for (int m = 0; m < 2; m++) {
            problem p = make_problem(layouts[n], both_methods[m], KSPBCGS);
            expect_same_iterates(&p);
            fill_grid(p.grid, 1, 1);
            expect_same_iterates(&p);
            EXPECT(info_of(p.wrapper).analyses == 1);
            extend_pattern(p.grid);
            OK(KSPDestroy(&p.reference)); /* it would miss a new block in a BAIJ matrix */
            p.reference = make_ksp(KSPBCGS, p.grid, p.grid);
            expect_same_iterates(&p);
            destroy_problem(&p);
        }
}

static void runs_gmres(void **state) {
    for (int ours = 0; ours < 2; ours++) {
        problem p = make_problem((layout){MATBAIJ, 2, false}, KSPGMRES, KSPGMRES);
        if (ours) OK(gsp_petsc_set_method(p.ours, GSP_GMRES, 0));
        expect_same_iterates(&p);
        destroy_problem(&p);
    }
}

static void serves_petscs_preconditioners(void **state) {
    problem p = make_usual_problem(KSPBCGS);
    OK(PCSetType(p.pc, PCBJACOBI));
    expect_same_iterates(&p);
    destroy_problem(&p);
}

static void refactors_behind_a_wrapper(void **state) {
    for (int m = 0; m < 2; m++) {
        problem p = make_usual_problem(both_methods[m]);
        OK(KSPSetOperators(p.ours, p.wrapper, p.wrapper));
        expect_same_iterates(&p);
        fill_grid(p.grid, 1, 1);
        expect_same_iterates(&p);
        destroy_problem(&p);
    }
}

static void reuses_factors_on_request(void **state) {
    for (int m = 0; m < 2; m++) {
        problem p = make_usual_problem(both_methods[m]);
        for (int step = 0; step < 3; step++) {
            PetscBool reuse = step < 2 ? PETSC_TRUE : PETSC_FALSE;
            OK(KSPSetReusePreconditioner(p.ours, reuse));
            OK(KSPSetReusePreconditioner(p.reference, reuse));
            fill_grid(p.grid, step, 1);
            OK(KSPSetOperators(p.reference, p.grid, p.grid));
            expect_same_iterates(&p);
        }
        destroy_problem(&p);
    }
}

static void tells_all_ranks_of_a_singular_block(void **state) {
    for (int m = 0; m < 2; m++) {
        problem p = make_usual_problem(both_methods[m]);
        PCFailedReason why;
        expect_same_iterates(&p);
        fill_grid(p.grid, 0, 0);
        for (int again = 0; again < 2; again++)
            EXPECT(solve(p.ours, p.b, p.x) == KSP_DIVERGED_PC_FAILED);
        OK(PCGetFailedReason(p.pc, &why));
        EXPECT(why == PC_FACTOR_NUMERIC_ZEROPIVOT);
        fill_grid(p.grid, 1, 1);
        expect_same_iterates(&p);
        destroy_problem(&p);
    }
}

static void works_from_options_alone(void **state) {
    problem p = make_usual_problem(KSPBCGS);
    Mat unwrapped = make_grid((layout){MATBAIJ, 2, false});
    OK(KSPSetOperators(p.ours, unwrapped, unwrapped));
    OK(PetscOptionsSetValue(NULL, "-gpusparse_device", device));
    OK(PetscOptionsInsertString(NULL, "-ksp_type gpusparse -ksp_gpusparse_method gmres -pc_type gpusparse "
                                      "-pc_gpusparse_kind jacobi"));
    OK(KSPSetFromOptions(p.ours));
    PC reference;
    OK(KSPSetType(p.reference, KSPGMRES));
    OK(KSPGetPC(p.reference, &reference));
    OK(PCSetType(reference, PCPBJACOBI));
    expect_same_iterates(&p);
    OK(PetscOptionsClear(NULL));
    OK(MatDestroy(&unwrapped));
    destroy_problem(&p);
}

/* The first rows are all on one rank, and make up b. */
static void sees_past_rows_of_a_large_scale(void **state) {
    problem p = make_usual_problem(KSPGPUSPARSE);
    Vec scales;
    OK(VecDuplicate(p.b, &scales));
    OK(VecSet(scales, 1));
    for (PetscInt row = 0; row < 2 * WIDTH && rank == 0; row++)
        VecSetValue(scales, row, 1e20, INSERT_VALUES);
    OK(VecAssemblyBegin(scales) || VecAssemblyEnd(scales));
    OK(MatDiagonalScale(p.grid, scales, NULL));
    OK(VecSetRandom(p.expected, NULL));
    OK(MatMult(p.grid, p.expected, p.b));
    EXPECT(solve(p.ours, p.b, p.x) == KSP_CONVERGED_RTOL && is_close(p.x, p.expected, 10 * tolerance));
    PetscInt weighted_iterations = iterations_of(p.ours);
    OK(PetscOptionsSetValue(NULL, "-ksp_gpusparse_plain_residual", NULL));
    OK(KSPSetFromOptions(p.ours));
    EXPECT(solve(p.ours, p.b, p.x) == KSP_CONVERGED_RTOL && iterations_of(p.ours) < weighted_iterations);
    OK(PetscOptionsClear(NULL));
    OK(VecDestroy(&scales));
    destroy_problem(&p);
}

static void honours_the_ksps_settings(void **state) {
    problem p = make_usual_problem(KSPGPUSPARSE);
    const PetscReal *history;
    PetscReal b_norm, residual;
    PetscInt length;
    OK(VecNorm(p.b, NORM_2, &b_norm));
    OK(KSPSetResidualHistory(p.ours, NULL, PETSC_DECIDE, PETSC_TRUE));
    OK(KSPSetTolerances(p.ours, 0, 1e-3, PETSC_DEFAULT, 1));
    EXPECT(solve(p.ours, p.b, p.x) == KSP_DIVERGED_ITS);
    OK(KSPGetResidualHistory(p.ours, &history, &length));
    EXPECT(length == 2 && fabs(history[0] - b_norm) < 1e-12 * b_norm);

    OK(KSPSetTolerances(p.ours, 0, 1e-3, PETSC_DEFAULT, 100));
    EXPECT(solve(p.ours, p.b, p.x) == KSP_CONVERGED_ATOL);
    OK(KSPGetResidualNorm(p.ours, &residual));
    EXPECT(residual <= 1e-3 && residual > 1e-7);
    OK(KSPSetInitialGuessNonzero(p.ours, PETSC_TRUE));
    EXPECT(solve(p.ours, p.b, p.x) > 0);
    EXPECT(iterations_of(p.ours) == 0);

    OK(VecSet(p.b, 0));
    EXPECT(solve(p.ours, p.b, p.x) > 0);
    OK(VecSet(p.b, INFINITY));
    EXPECT(solve(p.ours, p.b, p.x) == KSP_DIVERGED_NANORINF);
    destroy_problem(&p);
}

/* PETSc does not clean up after an error inside a solve, so each has a KSP of its own. */
static void expect_refusal(problem *p, const char *words) {
    REFUSED(KSPSolve(p->ours, p->b, p->x), words);
    destroy_problem(p);
}

static void refuses_what_it_cannot_do(void **state) {
    problem p = make_usual_problem(KSPGPUSPARSE);
    OK(gsp_petsc_set_method(p.ours, GSP_GMRES, -1));
    expect_refusal(&p, "restart is -1");

    p = make_usual_problem(KSPGPUSPARSE);
    OK(KSPSetConvergenceTest(p.ours, KSPLSQRConvergedDefault, NULL, NULL));
    expect_refusal(&p, "no convergence test");

    p = make_usual_problem(KSPGPUSPARSE);
    OK(PCSetType(p.pc, PCJACOBI));
    expect_refusal(&p, "needs -pc_type gpusparse");

    p = make_usual_problem(KSPGPUSPARSE);
    Mat other = make_grid((layout){MATBAIJ, 2, false});
    OK(KSPSetOperators(p.ours, p.wrapper, other));
    OK(MatDestroy(&other));
    expect_refusal(&p, "own matrix only");

    p = make_usual_problem(KSPGPUSPARSE);
    MatNullSpace constants;
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    OK(MatSetNullSpace(p.wrapper, constants));
    OK(MatNullSpaceDestroy(&constants));
    expect_refusal(&p, "null space");

    p = make_usual_problem(KSPBCGS);
    OK(gsp_petsc_set_preconditioner(p.pc, &(gsp_preconditioner_options){.block_size = rank == ranks - 1 ? 2 : 0}));
    expect_refusal(&p, "block sizes are for jacobi");
}

int test_solves(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(iterates_like_petsc),
                                       cmocka_unit_test(runs_gmres),
                                       cmocka_unit_test(serves_petscs_preconditioners),
                                       cmocka_unit_test(refactors_behind_a_wrapper),
                                       cmocka_unit_test(reuses_factors_on_request),
                                       cmocka_unit_test(tells_all_ranks_of_a_singular_block),
                                       cmocka_unit_test(works_from_options_alone),
                                       cmocka_unit_test(honours_the_ksps_settings),
                                       cmocka_unit_test(sees_past_rows_of_a_large_scale),
                                       cmocka_unit_test(refuses_what_it_cannot_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
