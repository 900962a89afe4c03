/* The rule by which a team gives way to other processes, on a clock of the test's own. */
#include "backends/cpu/crowding.h"
#include "support/harness.h"

enum {
    THREADS = 16
};
static const double KERNEL = 50e-6, TIME_SLICE = 4e-3;
static double now = 1000;

/* Runs kernels for that long. A team of more than `free_cores` stalls in each. Returns the fraction that was lost. */
static double run_for(double seconds, int free_cores) {
    double lost = 0;
    for (double end = now + seconds; now < end;) {
        double start = now, stall = gsp_uncrowded_team(THREADS, now) > free_cores ? TIME_SLICE : 0;
        gsp_team_times times = {0};
        gsp_note_thread(&times, stall, KERNEL);
        gsp_note_team(&times, start, now += stall + KERNEL);
        lost += stall;
    }
    return lost / seconds;
}

static void a_team_shrinks_to_the_free_cores_and_grows_again(void **state) {
    for (int free_cores = 1; free_cores < THREADS; free_cores *= 3) {
        assert_true(run_for(1, free_cores) < 0.15 && run_for(20, free_cores) < 0.05);
        IN_RANGE(gsp_uncrowded_team(THREADS, now), (free_cores + 1) / 2, 2 * free_cores);
        run_for(3, THREADS);
        assert_int_equal(gsp_uncrowded_team(THREADS, now), THREADS);
    }
}

static void rare_stalls_and_long_work_change_nothing(void **state) {
    for (int visit = 0; visit < 100; visit++) {
        gsp_team_times uneven = {0};
        double start = now;
        gsp_note_thread(&uneven, 0, 0.001);
        gsp_note_thread(&uneven, 0, 0.1);
        gsp_note_team(&uneven, start, now += 0.1);
        run_for(KERNEL / 2, 1);
        assert_int_equal(gsp_uncrowded_team(THREADS, now), THREADS);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_team_shrinks_to_the_free_cores_and_grows_again),
                                       cmocka_unit_test(rare_stalls_and_long_work_change_nothing)};
    return RUN_TESTS(tests);
}
