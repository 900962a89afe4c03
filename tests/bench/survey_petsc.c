/* mpirun survey_petsc PROBLEM: the operations of the survey that PETSc has. On several ranks its ILU(0) is weaker than
 * ours, since it drops the entries between them. */

#include "petsc_matrix.h"
#include "survey.h"

#include <petscksp.h>

static struct {
    Mat matrix, other;
    Vec x, y;
    PC pc;
    PCType type;
    KSP solver;
    double *values, seconds;
} s;

static void measure(const char *name, bench_call *call) {
    if (survey_wants(name)) bench_report("PETSc", name, bench_time(call, slowest_rank, NULL));
}

static void update(void *user) {
    (void)user;
    must(MatCopy(s.other, s.matrix, SAME_NONZERO_PATTERN));
}

static void multiply(void *user) {
    (void)user;
    must(MatMult(s.matrix, s.x, s.y));
}

static void multiply_transposed(void *user) {
    (void)user;
    must(MatMultTranspose(s.matrix, s.x, s.y));
}

static void precondition(void *user) {
    (void)user;
    must(PCApply(s.pc, s.x, s.y));
}

static void factor(void *user) {
    must(PCSetUp(s.pc));
    must(PCSetUpOnBlocks(s.pc));
    if (strcmp(s.type, PCJACOBI) == 0) precondition(user); /* it waits for its first use */
}

static void factor_first(void *user) {
    must(PCDestroy(&s.pc));
    must(PCCreate(PETSC_COMM_WORLD, &s.pc));
    must(PCSetOperators(s.pc, s.matrix, s.matrix));
    must(PCSetType(s.pc, s.type));
    factor(user);
}

static void solve(void *user) {
    (void)user;
    must(KSPSolve(s.solver, s.x, s.y));
}

static void update_and_call(void *call) {
    update(NULL);
    must(MatAssemblyBegin(s.matrix, MAT_FINAL_ASSEMBLY)); /* else it keeps the inverses of the old diagonal */
    must(MatAssemblyEnd(s.matrix, MAT_FINAL_ASSEMBLY));
    MPI_Barrier(PETSC_COMM_WORLD);
    double start = bench_now();
    (*(bench_call *const *)call)(NULL);
    s.seconds += bench_now() - start;
}

static double without_updates(double start, void *user) {
    start = bench_now() - s.seconds;
    s.seconds = 0;
    return slowest_rank(start, user);
}

static void survey_preconditioner(const char *kind, PCType type) {
    static const char *const phases[] = {"first set-up", "set-up again", "application"};
    bench_call *const calls[] = {factor_first, factor, precondition};
    s.type = type;
    factor_first(NULL);
    for (int phase = 0; phase < 3; phase++) {
        char name[64];
        snprintf(name, sizeof name, "%s, %s", kind, phases[phase]);
        if (phase == 2)
            measure(name, calls[phase]);
        else if (survey_wants(name))
            bench_report("PETSc", name, bench_time(update_and_call, without_updates, (void *)&calls[phase]));
    }
}

static void survey_solve(const char *name, KSPType type) {
    must(KSPCreate(PETSC_COMM_WORLD, &s.solver));
    must(KSPSetPC(s.solver, s.pc));
    must(KSPSetType(s.solver, type));
    must(KSPSetNormType(s.solver, KSP_NORM_UNPRECONDITIONED));
    must(KSPSetTolerances(s.solver, 1e-30, 0, 1e30, SURVEY_ITERATIONS));
    measure(name, solve);
    must(KSPDestroy(&s.solver));
}

static void square_again(void *product) {
    must(MatMatMult(s.matrix, s.matrix, MAT_REUSE_MATRIX, PETSC_DEFAULT, product));
}

static void survey_square(void) {
    Mat product;
    must(MatMatMult(s.matrix, s.matrix, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &product));
    bench_report("PETSc", "A A, again", bench_time(square_again, slowest_rank, &product));
    must(MatDestroy(&product));
}

static void assemble_again(void *user) {
    (void)user;
    must(MatSetValuesCOO(s.other, s.values, INSERT_VALUES));
}

static void survey_assembly(const bench_matrix *csr, int rank, int ranks) {
    survey_triplets t = survey_contributions(csr);
    int64_t first = t.count * rank / ranks, count = t.count * (rank + 1) / ranks - first;
    must(MatCreate(PETSC_COMM_WORLD, &s.other));
    must(MatSetSizes(s.other, PETSC_DECIDE, PETSC_DECIDE, csr->rows, csr->cols));
    must(MatSetType(s.other, MATAIJ));
    must(MatSetPreallocationCOO(s.other, count, t.row + first, t.col + first));
    s.values = t.values + first;
    measure("assembly, again", assemble_again);
}

int main(int argc, char **argv) {
    int rank, ranks;
    must(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    bench_problem p = bench_load(argv[1]);
    s.matrix = assemble(p.declares_blocks ? &p.bsr : &p.csr, rank, ranks);
    must(MatDuplicate(s.matrix, MAT_COPY_VALUES, &s.other));
    must(MatCreateVecs(s.matrix, &s.x, &s.y));
    must(VecSetRandom(s.x, NULL));
    measure("update", update);

    measure(p.declares_blocks ? "product, BSR" : "product, CSR", multiply);
    measure("product, transposed", multiply_transposed);
    survey_preconditioner("jacobi", p.declares_blocks ? PCPBJACOBI : PCJACOBI);
    survey_solve("cg with jacobi", KSPCG);
    survey_preconditioner("ilu0", ranks == 1 ? PCILU : PCBJACOBI);
    survey_solve("bicgstab with ilu0", KSPBCGS);
    survey_solve("gmres with ilu0", KSPGMRES);
    if (!p.declares_blocks && survey_wants("A A, again") && survey_can_square(&p.csr)) survey_square();
    if (survey_wants("assembly, again")) survey_assembly(&p.csr, rank, ranks);
    must(PetscFinalize());
}
