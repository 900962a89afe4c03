/* The linear solver: the only part of the simulator that calls the library. */
#ifndef RESERVOIR_LINEAR_H
#define RESERVOIR_LINEAR_H

#include "system.h"

#include <gpusparse/gpusparse.h>

typedef struct linear_solver {
    gsp_matrix *matrix;
    gsp_wells *wells;
    gsp_solver *solver;
    gsp_dense values;
    int iterations; /* this and the times add up over all solves */
    double update_seconds, factor_seconds, iteration_seconds;
} linear_solver;

linear_solver linear_create(gsp_context *context, const linear_system *system);
void linear_destroy(linear_solver *linear);

/* Sets x and xw, and overwrites b. Returns false if the values are to blame for a failure, and exits on any other. */
bool linear_solve(linear_solver *linear, linear_system *system);

#endif
