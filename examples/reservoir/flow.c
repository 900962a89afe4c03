/* For each phase in cell i, with neighbours j and connections c, the residual is
 *
 *     (m_i - old m_i) / dt + sum_j T_ij l_upwind (p_i - p_j) + sum_c q_c,      q_c = W_c l_i (p_i - p_bore),
 *
 * where m = V S b is the mass, l = b kr(S) / viscosity the mobility, and b = exp(c (p - p0)) the relative density.
 * Each well adds sum_c q_c - rate, and its control: rate + target, or p_bore - target. */
#include "flow.h"

#include "../example.h"

#include <string.h>

static const double INITIAL_PRESSURE = 200;
static const double VISCOSITY[PHASES] = {[WATER] = 0.5, [OIL] = 2};
static const double COMPRESSIBILITY[PHASES] = {[WATER] = 1e-4, [OIL] = 2e-4}; /* the pores' included */

static quantity times(quantity a, quantity b) {
    return (quantity){a.value * b.value,
                      {a.by[0] * b.value + a.value * b.by[0], a.by[1] * b.value + a.value * b.by[1]}};
}

static quantity plus(quantity a, quantity b) {
    return (quantity){a.value + b.value, {a.by[0] + b.by[0], a.by[1] + b.by[1]}};
}

static quantity scaled(double factor, quantity a) {
    return (quantity){factor * a.value, {factor * a.by[0], factor * a.by[1]}};
}

/* Corey's curve: the square of the share of the movable fluid that this phase has. */
static quantity relative_permeability(quantity saturation, int phase) {
    double trapped = phase == WATER ? LEAST_SATURATION : 1 - MOST_SATURATION;
    quantity share = scaled(1 / (MOST_SATURATION - LEAST_SATURATION), plus(saturation, (quantity){.value = -trapped}));
    if (share.value <= 0) return (quantity){.value = 0};
    return share.value < 1 ? times(share, share) : (quantity){.value = 1};
}

static phase_state evaluate(const field *f, const flow *state, int32_t cell, int phase) {
    double water = state->cells[cell][SATURATION];
    double b = exp(COMPRESSIBILITY[phase] * (state->cells[cell][PRESSURE] - INITIAL_PRESSURE));
    quantity density = {b, {[PRESSURE] = COMPRESSIBILITY[phase] * b}};
    quantity saturation = {phase == WATER ? water : 1 - water, {[SATURATION] = phase == WATER ? 1 : -1}};
    return (phase_state){.mass = scaled(f->pore_volume[cell], times(density, saturation)),
                         .mobility =
                             scaled(1 / VISCOSITY[phase], times(density, relative_permeability(saturation, phase)))};
}

/* Adds a term to one equation: to its residual, and to its row of a Jacobian block. */
static void add_term(quantity term, double *residual, pair row) {
    *residual += term.value;
    row[0] += term.by[0];
    row[1] += term.by[1];
}

/* Writes this cell's block row and nothing else, so rows can be assembled side by side. */
static void assemble_cell(const field *f, const flow *state, double days, int32_t cell, linear_system *system) {
    int32_t diagonal = system->row_ptr[cell], end = system->row_ptr[cell + 1];
    block *A = system->A;
    memset(A + diagonal, 0, (end - diagonal) * sizeof *A);
    for (int phase = 0; phase < PHASES; phase++) {
        double *residual = &system->b[cell][phase];
        *residual = -state->old_mass[cell][phase] / days;
        add_term(scaled(1 / days, state->phases[cell][phase].mass), residual, A[diagonal][phase]);
        for (int32_t k = diagonal + 1; k < end; k++) {
            int32_t other = system->col_index[k];
            double drop = state->cells[cell][PRESSURE] - state->cells[other][PRESSURE];
            bool leaves = drop >= 0;
            quantity conductance = scaled(f->transmissibility[k], state->phases[leaves ? cell : other][phase].mobility);
            add_term(scaled(drop, conductance), residual, A[leaves ? diagonal : k][phase]);
            A[diagonal][phase][PRESSURE] += conductance.value;
            A[k][phase][PRESSURE] -= conductance.value;
        }
    }
}

/* Injected water must push aside whatever the cell holds, so it enters with the mobility of both phases. */
static quantity connection_mobility(const well *w, const phase_state phases[PHASES], int phase) {
    if (!w->injects) return phases[phase].mobility;
    return phase == WATER ? plus(phases[WATER].mobility, phases[OIL].mobility) : (quantity){.value = 0};
}

static void assemble_well(const field *f, flow *state, int w, linear_system *system) {
    const well *control = &f->wells[w];
    const double *unknowns = state->wells[w];
    double *bw = system->bw[w];
    pair *D = system->D[w];
    memset(D, 0, sizeof(block));
    bw[CONTROL] = control->injects ? unknowns[RATE] + control->target : unknowns[BORE_PRESSURE] - control->target;
    D[CONTROL][control->injects ? RATE : BORE_PRESSURE] = 1;
    bw[BORE_BALANCE] = -unknowns[RATE];
    D[BORE_BALANCE][RATE] = -1;

    for (int32_t c = system->connection_ptr[w]; c < system->connection_ptr[w + 1]; c++) {
        int32_t cell = system->cell_index[c];
        quantity drawdown = {state->cells[cell][PRESSURE] - unknowns[BORE_PRESSURE], {[PRESSURE] = 1}};
        memset(system->B[c], 0, sizeof(block));
        memset(system->C[c], 0, sizeof(block));
        if (control->injects ? drawdown.value > 0 : drawdown.value < 0) continue; /* a valve stops any backflow */
        for (int phase = 0; phase < PHASES; phase++) {
            quantity conductance = scaled(f->well_index[c], connection_mobility(control, state->phases[cell], phase));
            quantity outflow = times(conductance, drawdown);
            add_term(outflow, &system->b[cell][phase], system->A[system->row_ptr[cell]][phase]);
            add_term(outflow, &bw[BORE_BALANCE], system->B[c][BORE_BALANCE]);
            system->C[c][BORE_PRESSURE][phase] = -conductance.value; /* the Jacobian holds C transposed */
            D[BORE_BALANCE][BORE_PRESSURE] -= conductance.value;
            if (!control->injects) state->production[phase] += outflow.value;
        }
    }
}

void flow_assemble(const field *f, flow *state, double days, linear_system *system) {
#pragma omp parallel for
    for (int32_t cell = 0; cell < f->cells; cell++)
        for (int phase = 0; phase < PHASES; phase++)
            state->phases[cell][phase] = evaluate(f, state, cell, phase);
#pragma omp parallel for
    for (int32_t cell = 0; cell < f->cells; cell++)
        assemble_cell(f, state, days, cell, system);
    state->production[WATER] = state->production[OIL] = 0;
    for (int w = 0; w < WELLS; w++)
        assemble_well(f, state, w, system);
}

void flow_begin_step(const field *f, flow *state) {
    for (int32_t cell = 0; cell < f->cells; cell++)
        for (int phase = 0; phase < PHASES; phase++)
            state->old_mass[cell][phase] = evaluate(f, state, cell, phase).mass.value;
}

double flow_mass_in_place(const field *f, const flow *state, int phase) {
    double mass = 0;
    for (int32_t cell = 0; cell < f->cells; cell++)
        mass += evaluate(f, state, cell, phase).mass.value;
    return mass;
}

flow flow_create(const field *f) {
    flow state = {.cells = zeros(f->cells, sizeof *state.cells),
                  .old_mass = zeros(f->cells, sizeof *state.old_mass),
                  .phases = zeros(f->cells, sizeof *state.phases)};
    for (int32_t cell = 0; cell < f->cells; cell++) {
        state.cells[cell][PRESSURE] = INITIAL_PRESSURE;
        state.cells[cell][SATURATION] = LEAST_SATURATION;
    }
    for (int w = 0; w < WELLS; w++)
        state.wells[w][BORE_PRESSURE] = f->wells[w].injects ? INITIAL_PRESSURE : f->wells[w].target;
    return state;
}

void flow_destroy(flow *state) {
    free(state->cells);
    free(state->old_mass);
    free(state->phases);
}
