#include "backends/cpu/crowding.h"

#include <math.h>
#include <stdatomic.h>

/* Longer than waking a sleeping thread, and shorter than a time slice. */
static const double STALL = 1e-3;
/* Stalls are paid from a credit, which lets a daemon's brief visit pass. */
static const double TOLERATED_FRACTION = 0.1, MOST_CREDIT = 10e-3;
static const double SHORTEST_PAUSE = 50e-3, LONGEST_PAUSE = 1;

static _Thread_local struct {
    int halvings;
    double credit, credit_time;
    double pause, pause_end; /* before the team is doubled again */
} crowding;

int gsp_uncrowded_team(int threads, double now) {
    if (now > crowding.pause_end && crowding.pause > 0) {
        crowding.halvings -= crowding.halvings > 0;
        crowding.pause = crowding.halvings > 0 || crowding.pause >= SHORTEST_PAUSE ? crowding.pause / 2 : 0;
        crowding.pause_end = now + crowding.pause;
    }
    return threads >> crowding.halvings > 1 ? threads >> crowding.halvings : 1;
}

/* Rarely writes, so that a small kernel's threads do not contend for the line. */
static void keep_longest(_Atomic double *longest, double time) {
    if (time < STALL / 4) return;
    double known = *longest;
    while (time > known && !atomic_compare_exchange_weak(longest, &known, time)) {
    }
}

void gsp_note_thread(gsp_team_times *times, double delay, double work) {
    keep_longest(&times->longest_delay, delay);
    keep_longest(&times->longest_work, work);
}

void gsp_note_team(const gsp_team_times *times, double start, double end) {
    if (end - start < STALL) return;
    /* In a sweep the others wait for a late thread inside their work. */
    double lost = fmax(times->longest_delay, end - start - times->longest_work);
    if (lost < STALL) return;
    crowding.credit = fmin(crowding.credit + TOLERATED_FRACTION * (end - crowding.credit_time), MOST_CREDIT) - lost;
    crowding.credit_time = end;
    if (crowding.credit >= 0) return;
    crowding.credit = 0;
    crowding.halvings++;
    crowding.pause = fmin(fmax(4 * fmax(crowding.pause, lost), SHORTEST_PAUSE), LONGEST_PAUSE);
    crowding.pause_end = end + crowding.pause;
}
