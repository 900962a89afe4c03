#include "simulation.h"

#include "../example.h"

#include <string.h>

enum {
    EASY_NEWTON_STEPS = 8,
    MOST_NEWTON_STEPS = 24
};

static const double FIRST_STEP_DAYS = 4, SHORTEST_STEP_DAYS = 1e-4, STEP_GROWTH = 1.5;
static const double LARGEST_SATURATION_CHANGE = 0.2; /* in one Newton step, which overshoots at a front */
static const double CELL_TOLERANCE = 1e-2;           /* for a cell's error over the step, in its pore volumes */

static bool converged(const simulation *s, double days) {
    double cell_error = 0;
    pair net = {0};
    for (int32_t cell = 0; cell < s->field.cells; cell++)
        for (int phase = 0; phase < PHASES; phase++) {
            cell_error = worse(cell_error, fabs(s->system.b[cell][phase]) * days / s->field.pore_volume[cell]);
            net[phase] += s->system.b[cell][phase];
        }
    /* Errors that cancel between cells only misplace fluid. These ones make or lose it, and add up over the run. */
    double leak = worse(fabs(net[WATER]), fabs(net[OIL]));
    for (int w = 0; w < WELLS; w++)
        leak += fabs(s->system.bw[w][BORE_BALANCE]) + fabs(s->system.bw[w][CONTROL]);
    return cell_error <= CELL_TOLERANCE && leak <= MASS_TOLERANCE * s->field.wells[INJECTOR].target;
}

static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static void apply_correction(flow *state, const linear_system *system) {
    for (int32_t cell = 0; cell < system->cells; cell++) {
        double *unknowns = state->cells[cell];
        double change = clamp(system->x[cell][SATURATION], -LARGEST_SATURATION_CHANGE, LARGEST_SATURATION_CHANGE);
        unknowns[PRESSURE] -= system->x[cell][PRESSURE];
        unknowns[SATURATION] = clamp(unknowns[SATURATION] - change, 0, 1);
    }
    for (int w = 0; w < WELLS; w++)
        for (int unknown = 0; unknown < BLOCK; unknown++)
            state->wells[w][unknown] -= system->xw[w][unknown];
}

static bool solve_by_newton(simulation *s, double days) {
    for (int taken = 0;; taken++) {
        double start = milliseconds();
        flow_assemble(&s->field, &s->state, days, &s->system);
        s->assembly_seconds += (milliseconds() - start) / 1e3;
        if (converged(s, days)) return true;
        if (taken == MOST_NEWTON_STEPS) return false;
        s->newton_steps++;
        if (!linear_solve(&s->linear, &s->system)) return false;
        apply_correction(&s->state, &s->system);
    }
}

/* A failure leaves the state as it was. */
static bool try_step(simulation *s, double days) {
    size_t bytes = s->field.cells * sizeof *s->saved_cells;
    flow saved = s->state;
    memcpy(s->saved_cells, s->state.cells, bytes);
    flow_begin_step(&s->field, &s->state);
    if (solve_by_newton(s, days)) return true;
    s->state = saved;
    memcpy(s->state.cells, s->saved_cells, bytes);
    return false;
}

bool simulation_advance(simulation *s, double day) {
    while (s->day < day) {
        /* Equal steps up to `day` leave no sliver at the end. */
        double steps_left = ceil((day - s->day) / s->step_days), days = (day - s->day) / steps_left;
        int earlier_newton_steps = s->newton_steps;
        if (!try_step(s, days)) {
            s->cuts++;
            s->step_days = days / 2;
            if (s->step_days < SHORTEST_STEP_DAYS) return false;
            continue;
        }
        s->steps++;
        s->day = steps_left > 1 ? s->day + days : day;
        for (int phase = 0; phase < PHASES; phase++)
            s->produced[phase] += days * s->state.production[phase];
        if (s->newton_steps - earlier_newton_steps <= EASY_NEWTON_STEPS) s->step_days *= STEP_GROWTH;
    }
    return true;
}

double simulation_imbalance(const simulation *s, int phase) {
    double injected = s->field.wells[INJECTOR].target * s->day;
    double expected = s->initial_mass[phase] + (phase == WATER ? injected : 0) - s->produced[phase];
    return fabs(flow_mass_in_place(&s->field, &s->state, phase) - expected) / injected;
}

simulation simulation_create(gsp_context *context, int32_t columns, uint64_t seed) {
    simulation s = {.step_days = FIRST_STEP_DAYS};
    s.field = field_create(columns, seed, &s.system);
    s.state = flow_create(&s.field);
    s.linear = linear_create(context, &s.system);
    s.saved_cells = zeros(s.field.cells, sizeof *s.saved_cells);
    for (int phase = 0; phase < PHASES; phase++)
        s.initial_mass[phase] = flow_mass_in_place(&s.field, &s.state, phase);
    return s;
}

void simulation_destroy(simulation *s) {
    free(s->saved_cells);
    linear_destroy(&s->linear);
    flow_destroy(&s->state);
    field_destroy(&s->field, &s->system);
}
