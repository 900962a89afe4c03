/* Spoils solves on purpose, to see that the time step is cut and that no mass is lost by it. The linker sends the
 * simulator's calls of gsp_solve here. Usage: test_step_cuts [DEVICE] */
#include "../example.h"
#include "simulation.h"

#include <limits.h>

typedef enum fault {
    SOLVE_FAILS,
    NEWTON_STALLS
} fault;

static fault current_fault;
static int sound_solves, spoilt_solves; /* still to come, in this order */

gsp_status __real_gsp_solve(gsp_solver *solver, gsp_dense b, gsp_dense x, gsp_solve_result *result);
gsp_status __wrap_gsp_solve(gsp_solver *solver, gsp_dense b, gsp_dense x, gsp_solve_result *result);

gsp_status __wrap_gsp_solve(gsp_solver *solver, gsp_dense b, gsp_dense x, gsp_solve_result *result) {
    if (sound_solves-- > 0 || spoilt_solves-- <= 0) return __real_gsp_solve(solver, b, x, result);
    if (current_fault == NEWTON_STALLS) {
        *result = (gsp_solve_result){.outcome = GSP_OUTCOME_CONVERGED};
        return GSP_OK; /* with x still zero */
    }
    *(double *)b.data = NAN;
    return __real_gsp_solve(solver, b, x, result);
}

static bool behaves(gsp_context *context, fault kind, int spoilt, bool should_finish) {
    current_fault = kind;
    sound_solves = 1; /* so that the failed step has a changed state to undo */
    spoilt_solves = spoilt;
    simulation s = simulation_create(context, FEWEST_COLUMNS, 1);
    bool finished = simulation_advance(&s, 10);
    double imbalance = finished ? worse(simulation_imbalance(&s, WATER), simulation_imbalance(&s, OIL)) : 0;
    bool correct = finished == should_finish && s.cuts > 0 && imbalance <= MASS_TOLERANCE;
    printf("day %g after %d cuts, imbalance %.1e: %s\n", s.day, s.cuts, imbalance, correct ? "correct" : "WRONG");
    simulation_destroy(&s);
    return correct;
}

int main(int argc, char **argv) {
    gsp_context *context = open_device(argc, argv);
    bool correct = behaves(context, SOLVE_FAILS, 2, true);
    correct &= behaves(context, NEWTON_STALLS, 25, true);
    correct &= behaves(context, SOLVE_FAILS, INT_MAX, false);
    gsp_context_destroy(context);
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
