/* What the programs of the survey share. Each times the operations that its library has, under common names. */
#ifndef TESTS_BENCH_SURVEY_H
#define TESTS_BENCH_SURVEY_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SURVEY_COLUMNS = 8,
    SURVEY_BLOCK = 3,      /* for a matrix that has none of its own */
    SURVEY_ITERATIONS = 20 /* of each solve */
};

/* Whether the regular expression in BENCH_ONLY, if there is one, matches. */
bool survey_wants(const char *operation);

/* Whether A A has few enough terms to try, and whether few diagonals hold the matrix. */
bool survey_can_square(const bench_matrix *m);
bool survey_is_banded(const bench_matrix *m);

typedef struct survey_triplets {
    int64_t count;
    int32_t *row, *col;
    double *values;
} survey_triplets;

/* The entries in order, and as finite volumes assemble them: each face contributes to four entries. */
survey_triplets survey_entries(const bench_matrix *csr);
survey_triplets survey_contributions(const bench_matrix *csr);

float *survey_narrow(const double *values, int64_t count);

#ifdef __cplusplus
}
#endif
#endif
