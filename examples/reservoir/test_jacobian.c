/* Compares every column of the Jacobian, its zeros included, with central differences of the residuals. */
#include "../example.h"
#include "flow.h"

#include <string.h>

enum {
    COLUMNS = 8,
    CELLS = COLUMNS * COLUMNS * 3 / 4,
    NODES = CELLS + WELLS /* the cells, and then the wells */
};

static const double DAYS = 10, NUDGE = 1e-5;

static double *unknowns_of(flow *state, int node) {
    return node < CELLS ? state->cells[node] : state->wells[node - CELLS];
}

/* Flow in every direction, valves open and shut, and saturations on all three parts of the curves. */
static void stir(flow *state) {
    for (int node = 0; node < NODES; node++) {
        unknowns_of(state, node)[0] = 200 + (node < CELLS ? 60 : 10) * sin(2.4 * node);
        unknowns_of(state, node)[1] = 0.5 + 0.45 * cos(1.7 * node);
    }
}

static void analytic_column(const linear_system *system, int node, int unknown, pair column[NODES]) {
    memset(column, 0, NODES * sizeof *column);
    for (int equation = 0; equation < BLOCK; equation++) {
        for (int cell = 0; cell < CELLS; cell++)
            for (int32_t k = system->row_ptr[cell]; k < system->row_ptr[cell + 1]; k++)
                if (system->col_index[k] == node) column[cell][equation] += system->A[k][equation][unknown];
        for (int w = 0; w < WELLS; w++) {
            if (node == CELLS + w) column[node][equation] = system->D[w][equation][unknown];
            for (int32_t c = system->connection_ptr[w]; c < system->connection_ptr[w + 1]; c++) {
                int32_t cell = system->cell_index[c];
                if (node == cell) column[CELLS + w][equation] += system->B[c][equation][unknown];
                if (node == CELLS + w) column[cell][equation] += system->C[c][unknown][equation];
            }
        }
    }
}

static void residuals_at(const field *f, flow *state, linear_system *system, double *unknown, double shift,
                         pair residuals[NODES]) {
    double original = *unknown;
    *unknown += shift;
    flow_assemble(f, state, DAYS, system);
    *unknown = original;
    memcpy(residuals, system->b, CELLS * sizeof *residuals);
    memcpy(residuals + CELLS, system->bw, WELLS * sizeof *residuals);
}

int main(void) {
    linear_system system;
    field f = field_create(COLUMNS, 1, &system);
    flow state = flow_create(&f);
    flow_begin_step(&f, &state);
    stir(&state);

    double error = 0;
    for (int node = 0; node < NODES; node++)
        for (int unknown = 0; unknown < BLOCK; unknown++) {
            pair exact[NODES], above[NODES], below[NODES];
            flow_assemble(&f, &state, DAYS, &system);
            analytic_column(&system, node, unknown, exact);
            residuals_at(&f, &state, &system, unknowns_of(&state, node) + unknown, NUDGE, above);
            residuals_at(&f, &state, &system, unknowns_of(&state, node) + unknown, -NUDGE, below);
            for (int row = 0; row < NODES; row++)
                for (int equation = 0; equation < BLOCK; equation++) {
                    double estimate = (above[row][equation] - below[row][equation]) / (2 * NUDGE);
                    error = worse(error, fabs(exact[row][equation] - estimate) / (1 + fabs(estimate)));
                }
        }

    flow_destroy(&state);
    field_destroy(&f, &system);
    return conclude(error, 1e-6);
}
