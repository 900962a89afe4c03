/* mpirun -n RANKS petsc_solve [DEVICE [PETSC_OPTIONS]]: implicit steps of two coupled species on a distributed grid,
 * solved by any KSP with a device on each rank. Try -cells 60, -ksp_type gpusparse, -ksp_monitor or -dm_mat_type aij.
 */
#include "../example.h"

#include <gpusparse_petsc.h>

#include <petscdmda.h>

enum {
    SPECIES = 2,
    FACES = 6,
    STEPS = 3
};

/* Plain PETSc: diffusion across the faces of each cell, and a reaction inside it whose rate varies with time. */
static PetscErrorCode assemble(DM grid, double rate, Mat jacobian) {
    static const int faces[FACES][3] = {{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    const double inside[SPECIES][SPECIES] = {{6.1 + rate, -0.5 * rate}, {-rate, 3.1 + 0.5 * rate}};
    const double across[SPECIES][SPECIES] = {{-1, 0}, {0, -0.5}};
    DMDALocalInfo part;
    PetscCall(DMDAGetLocalInfo(grid, &part));
    for (PetscInt n = 0; n < part.xm * part.ym * part.zm; n++) {
        MatStencil cell = {
            .i = part.xs + n % part.xm, .j = part.ys + n / part.xm % part.ym, .k = part.zs + n / part.xm / part.ym};
        PetscCall(MatSetValuesBlockedStencil(jacobian, 1, &cell, 1, &cell, *inside, INSERT_VALUES));
        for (int f = 0; f < FACES; f++) {
            MatStencil next = {.i = cell.i + faces[f][0], .j = cell.j + faces[f][1], .k = cell.k + faces[f][2]};
            if (next.i < 0 || next.j < 0 || next.k < 0 || next.i == part.mx || next.j == part.my || next.k == part.mz)
                continue;
            PetscCall(MatSetValuesBlockedStencil(jacobian, 1, &cell, 1, &next, *across, INSERT_VALUES));
        }
    }
    PetscCall(MatAssemblyBegin(jacobian, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(jacobian, MAT_FINAL_ASSEMBLY));
    return 0;
}

/* Solves for a known solution, whose right-hand side comes from PETSc's own product. */
static PetscErrorCode solve(KSP ksp, Mat jacobian, double *error) {
    Vec known, b, x;
    PetscInt iterations;
    PetscCall(MatCreateVecs(jacobian, &x, &b));
    PetscCall(VecDuplicate(x, &known));
    PetscCall(VecSetRandom(known, NULL));
    PetscCall(MatMult(jacobian, known, b));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "solved in %" PetscInt_FMT " iterations\n", iterations));
    PetscCall(VecAXPY(x, -1, known));
    PetscCall(VecNorm(x, NORM_2, error));
    PetscCall(VecDestroy(&known));
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    return 0;
}

static PetscErrorCode report(Mat wrapper, int rank) {
    gsp_petsc_info info;
    PetscCall(gsp_petsc_get_info(wrapper, &info));
    PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD,
                                      "rank %d on %s:%d: %" PRId64 " rows, a halo of %" PRId64 " from %" PRId64
                                      " neighbours, %" PRId64 " analysis, %" PRId64 " updates\n",
                                      rank, info.device.backend, info.device.index, info.rows, info.received,
                                      info.neighbors, info.analyses, info.updates));
    return PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT);
}

int main(int argc, char **argv) {
    const char *device = argc > 1 && argv[1][0] != '-' ? argv[1] : NULL;
    PetscInt cells = 20;
    int rank;
    DM grid;
    Mat jacobian, wrapper;
    KSP ksp;
    PC pc;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-cells", &cells, NULL));
    PetscCall(DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR,
                           cells, cells, cells, PETSC_DECIDE, PETSC_DECIDE, PETSC_DECIDE, SPECIES, 1, NULL, NULL, NULL,
                           &grid));
    PetscCall(DMSetMatType(grid, MATBAIJ));
    PetscCall(DMSetFromOptions(grid));
    PetscCall(DMSetUp(grid));
    PetscCall(DMCreateMatrix(grid, &jacobian));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetType(ksp, KSPBCGS));
    PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPGetPC(ksp, &pc));

    /* These three calls are all that the library adds to a PETSc program. */
    PetscCall(gsp_petsc_wrap(jacobian, device, &wrapper));
    PetscCall(KSPSetOperators(ksp, wrapper, jacobian));
    PetscCall(PCSetType(pc, PCGPUSPARSE));

    PetscCall(KSPSetFromOptions(ksp));
    double worst = 0;
    for (int step = 1; step <= STEPS; step++) {
        double error = NAN;
        PetscCall(assemble(grid, 0.5 * step, jacobian)); /* the wrapper notices the new values */
        PetscCall(solve(ksp, jacobian, &error));
        worst = worse(worst, error / pow((double)cells, 1.5));
    }
    PetscCall(report(wrapper, rank));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(MatDestroy(&wrapper));
    PetscCall(MatDestroy(&jacobian));
    PetscCall(DMDestroy(&grid));
    PetscCall(PetscFinalize());
    return rank == 0 ? conclude(worst, 1e-7) : EXIT_SUCCESS;
}
