/* The physics: oil and water, immiscible and slightly compressible, without gravity or capillary pressure. */
#ifndef RESERVOIR_FLOW_H
#define RESERVOIR_FLOW_H

#include "field.h"

/* clang-format off */
enum { WATER, OIL, PHASES };    /* a cell's equations */
enum { PRESSURE, SATURATION };  /* a cell's unknowns; the saturation is the water's */
enum { BORE_BALANCE, CONTROL }; /* a well's equations */
enum { BORE_PRESSURE, RATE };   /* a well's unknowns; the rate counts both phases, out of the rock */
/* clang-format on */

/* Water flows only above the first saturation, and oil only below the second. */
static const double LEAST_SATURATION = 0.15, MOST_SATURATION = 0.85;

/* A quantity in a cell, with its derivatives by that cell's unknowns. */
typedef struct quantity {
    double value;
    pair by;
} quantity;

typedef struct phase_state {
    quantity mass, mobility;
} phase_state;

typedef struct flow {
    pair *cells, wells[WELLS];     /* the unknowns */
    pair *old_mass;                /* by cell and phase, at the start of the time step */
    phase_state (*phases)[PHASES]; /* by cell; scratch for the assembly */
    pair production;               /* by phase: the producers' rates at the latest assembly */
} flow;

/* The field at rest, and full of oil. */
flow flow_create(const field *f);
void flow_destroy(flow *state);

/* Makes the present state the one from which the time step starts. */
void flow_begin_step(const field *f, flow *state);

/* Sets the residuals of a backward Euler step of `days`, and their exact Jacobian. */
void flow_assemble(const field *f, flow *state, double days, linear_system *system);

double flow_mass_in_place(const field *f, const flow *state, int phase);

#endif
