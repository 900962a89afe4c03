#include "survey.h"

#include <regex.h>
#include <stdlib.h>

bool survey_wants(const char *operation) {
    const char *only = getenv("BENCH_ONLY");
    regex_t pattern;
    bench_require(regcomp(&pattern, only ? only : "", REG_EXTENDED | REG_NOSUB) == 0, "BENCH_ONLY is no expression");
    bool matches = regexec(&pattern, operation, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

bool survey_can_square(const bench_matrix *m) {
    int64_t terms = 0;
    for (int64_t k = 0; k < m->count && m->rows == m->cols; k++)
        terms += m->ptr[m->col[k] + 1] - m->ptr[m->col[k]];
    return terms > 0 && terms <= 100 * (int64_t)m->count;
}

bool survey_is_banded(const bench_matrix *m) {
    bool *seen = bench_allocate((int64_t)m->rows + m->cols, sizeof *seen);
    int64_t diagonals = 0;
    for (int64_t i = 0; i < m->rows; i++)
        for (int64_t k = m->ptr[i]; k < m->ptr[i + 1]; k++) {
            diagonals += !seen[m->col[k] - i + m->rows];
            seen[m->col[k] - i + m->rows] = true;
        }
    free(seen);
    return diagonals * m->rows <= 2 * (int64_t)m->count;
}

survey_triplets survey_entries(const bench_matrix *csr) {
    survey_triplets t = {csr->count, bench_allocate(csr->count, sizeof *t.row), csr->col, csr->values};
    for (int32_t i = 0; i < csr->rows; i++)
        for (int64_t k = csr->ptr[i]; k < csr->ptr[i + 1]; k++)
            t.row[k] = i;
    return t;
}

survey_triplets survey_contributions(const bench_matrix *csr) {
    int64_t room = 4 * (int64_t)csr->count;
    survey_triplets t = {.row = bench_allocate(room, sizeof *t.row), .col = bench_allocate(room, sizeof *t.col)};
    for (int32_t i = 0; i < csr->rows; i++)
        for (int64_t k = csr->ptr[i]; k < csr->ptr[i + 1] && csr->col[k] < i; k++)
            for (int corner = 0; corner < 4; corner++, t.count++) {
                t.row[t.count] = corner / 2 ? i : csr->col[k];
                t.col[t.count] = corner % 2 ? i : csr->col[k];
            }
    t.values = bench_random(t.count);
    return t;
}

float *survey_narrow(const double *values, int64_t count) {
    float *narrow = bench_allocate(count, sizeof *narrow);
    for (int64_t k = 0; k < count; k++)
        narrow[k] = (float)values[k];
    return narrow;
}
