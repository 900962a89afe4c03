/* Generated matrices, by name:
 *   stencil:POINTS:SIDE   5 points on a square, or 7 or 27 on a cube
 *   grid:BLOCK:SIDE       7-point blocks on a cube, with holes of inactive cells
 *   powerlaw:ROWS         row lengths from a power law; half the columns near the diagonal, half anywhere
 *   flow:BLOCK:SIDE       such a grid with the values of an implicit flow step
 *   mesh:BLOCK:ENTRIES    random points on a square, each coupled to those nearby: 12 on average
 *   band:DIAGONALS:ENTRIES  with 3 diagonals a chain; with more, the further ones are far apart
 *   row:ENTRIES, column:ENTRIES   a chain, and one row or column that is full
 * The first three have random values that are never zero. The last four are diagonally dominant, and symmetric where
 * their pattern is. */
#ifndef TESTS_BENCH_GENERATORS_H
#define TESTS_BENCH_GENERATORS_H

#include "bench.h"

/* For any other name, `block` is 0. */
bench_matrix bench_generate(const char *name);

#endif
