/* mpirun test.adapters.petsc DEVICE */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

const char *device;
int rank, ranks;
static char first_message[1024]; /* of the latest error */

void expect_everywhere(bool condition, const char *text, const char *file, int line) {
    int everywhere = condition;
    MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_LAND, PETSC_COMM_WORLD);
    if (!condition) fprintf(stderr, "%s:%d: rank %d: %s (latest error: %s)\n", file, line, rank, text, first_message);
    _assert_true(everywhere, text, file, line);
    if (!everywhere) abort(); /* not reached, which an analyser cannot see */
}

static PetscErrorCode keep_message(MPI_Comm comm, int line, const char *function, const char *file,
                                   PetscErrorCode error, PetscErrorType type, const char *message, void *user) {
    if (type == PETSC_ERROR_INITIAL) snprintf(first_message, sizeof first_message, "%s", message);
    return error;
}

bool is_refusal(PetscErrorCode error, const char *words) {
    return error != 0 && strstr(first_message, words);
}

static PetscErrorCode set_block(Mat grid, PetscInt row, PetscInt col, int step, double scale) {
    PetscInt size;
    double block[9];
    PetscCall(MatGetBlockSize(grid, &size));
    for (PetscInt k = 0; k < size * size; k++) {
        double noise = sin((double)(31 * row + 17 * col + 5 * k + 3 * step));
        bool on_diagonal = k % (size + 1) == 0;
        block[k] = scale * (0.1 * noise + (!on_diagonal ? 0 : row == col ? 4.5 + step : -1));
    }
    return MatSetValuesBlocked(grid, 1, &row, 1, &col, block, INSERT_VALUES);
}

static PetscErrorCode set_rows(Mat grid, int step, double last_row_scale) {
    PetscInt size, begin, end;
    PetscCall(MatGetBlockSize(grid, &size));
    PetscCall(MatGetOwnershipRange(grid, &begin, &end));
    for (PetscInt row = begin / size; row < end / size; row++)
        for (PetscInt col = 0; col < CELLS; col++)
            if (PetscAbsInt(row / WIDTH - col / WIDTH) + PetscAbsInt(row % WIDTH - col % WIDTH) <= 1)
                PetscCall(set_block(grid, row, col, step, row == CELLS - 1 ? last_row_scale : 1));
    return 0;
}

static void assemble(Mat matrix) {
    OK(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

void fill_grid(Mat grid, int step, double last_row_scale) {
    OK(set_rows(grid, step, last_row_scale));
    assemble(grid);
}

void extend_pattern(Mat grid) {
    OK(MatSetOption(grid, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    OK(rank == ranks - 1 ? set_block(grid, CELLS - 1, 0, 0, 1) : 0);
    assemble(grid);
}

Mat make_grid(layout how) {
    bool thinned = how.idle_ranks && ranks > 1;
    PetscInt cells = !thinned ? CELLS / ranks : rank % 2 ? CELLS / (ranks / 2) : 0, rows = cells * how.block_size;
    Mat grid;
    OK(MatCreate(PETSC_COMM_WORLD, &grid));
    OK(MatSetSizes(grid, rows, rows, CELLS * how.block_size, CELLS * how.block_size));
    OK(MatSetBlockSize(grid, how.block_size));
    OK(MatSetType(grid, how.type));
    OK(MatSetUp(grid));
    fill_grid(grid, 0, 1);
    return grid;
}

Mat wrap(Mat source) {
    Mat wrapper;
    OK(gsp_petsc_wrap(source, device, &wrapper));
    return wrapper;
}

gsp_petsc_info info_of(Mat wrapper) {
    gsp_petsc_info info;
    OK(gsp_petsc_get_info(wrapper, &info));
    return info;
}

bool is_close(Vec x, Vec y, double tolerance) {
    Vec difference;
    PetscReal error, norm;
    OK(VecDuplicate(y, &difference));
    OK(VecWAXPY(difference, -1, x, y));
    OK(VecNorm(difference, NORM_2, &error));
    OK(VecNorm(y, NORM_2, &norm));
    OK(VecDestroy(&difference));
    return norm > 0 && error <= tolerance * norm;
}

int main(int argc, char **argv) {
    enum {
        SKIPPED = 77
    };
    int devices;
    device = argc > 1 ? argv[1] : "cpu";
    if (gsp_device_count(device, &devices) != GSP_OK) {
        puts(gsp_last_error());
        return getenv("GSP_TEST_NO_SKIP") ? EXIT_FAILURE : SKIPPED;
    }
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    PetscCall(PetscPushErrorHandler(keep_message, NULL));
    if (rank > 0 && !freopen("/dev/null", "w", stdout)) return EXIT_FAILURE;
    int failures = test_products() + test_solves() + test_device_vectors();
    PetscCall(PetscPopErrorHandler());
    PetscCall(PetscFinalize());
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
