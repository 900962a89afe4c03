/* Time stepping and Newton's method, which join the physics to the linear solver. */
#ifndef RESERVOIR_SIMULATION_H
#define RESERVOIR_SIMULATION_H

#include "flow.h"
#include "linear.h"

/* What simulation_imbalance may reach, given the tolerances of Newton's method. */
static const double MASS_TOLERANCE = 1e-4;

typedef struct simulation {
    field field;
    flow state;
    linear_system system;
    linear_solver linear;
    pair *saved_cells; /* to return to when a step fails */
    double day, step_days;
    pair initial_mass, produced; /* by phase */
    int steps, cuts, newton_steps;
    double assembly_seconds;
} simulation;

simulation simulation_create(gsp_context *context, int32_t columns, uint64_t seed);
void simulation_destroy(simulation *s);

/* Steps up to `day`. A step that fails is tried again at half the length; false means that even a tiny one failed. */
bool simulation_advance(simulation *s, double day);

/* The mass of a phase that the wells do not account for, as a fraction of the water that was to be injected. */
double simulation_imbalance(const simulation *s, int phase);

#endif
