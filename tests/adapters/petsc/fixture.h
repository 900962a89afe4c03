/* What the adapter's tests share. Every check is collective, so that all ranks leave a failed test together. */
#ifndef TESTS_ADAPTERS_PETSC_FIXTURE_H
#define TESTS_ADAPTERS_PETSC_FIXTURE_H

#include <gpusparse_petsc.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

extern const char *device;
extern int rank, ranks;

void expect_everywhere(bool condition, const char *text, const char *file, int line);
#define EXPECT(condition) expect_everywhere(condition, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == 0)

/* Expects an error whose message has `words` in it. */
bool is_refusal(PetscErrorCode error, const char *words);
#define REFUSED(call, words) EXPECT(is_refusal(call, words))

enum {
    CELLS = 60,
    WIDTH = 6 /* of the grid */
};

typedef struct {
    MatType type;
    PetscInt block_size;
    bool idle_ranks; /* the even ranks own nothing, if there are others */
} layout;

/* A 5-point grid, diagonally dominant and not symmetric, not even inside a block. */
Mat make_grid(layout how);

/* New values on the grid's pattern. A scale of 0 makes the last cell's row singular, on the last rank only. */
void fill_grid(Mat grid, int step, double last_row_scale);

/* Couples the last cell to the first, and so to one that its rank has not needed before. */
void extend_pattern(Mat grid);

Mat wrap(Mat source);
gsp_petsc_info info_of(Mat wrapper);

/* |x - y| <= tolerance |y|, and y is not zero. */
bool is_close(Vec x, Vec y, double tolerance);

/* The tests of each file; they return the number that failed. */
int test_products(void);
int test_solves(void);
int test_device_vectors(void);

#endif
