/* Running the solvers' kernels on threads. Work on a row goes to the row's owner in the schedule, also where no order
 * is needed, so that its part of each vector stays in one cache. */
#include "backends/cpu/cpu.h"

#include <sched.h>

typedef struct {
    const gsp_schedule *schedule;
    gsp_range_task *run;
    const void *args;
    bool backward;
    unsigned long long start;         /* the clock before this sweep */
    int64_t per_row, per_unit, units; /* for work in no order: see share_units */
} scheduled_work;

/* With fewer threads than owners, a thread stands in for several. */
static bool owns(const gsp_schedule *s, gsp_share share, int64_t task) {
    return (share.count == s->owners ? s->owner[task] : s->owner[task] % share.count) == share.index;
}

/* Spins only briefly, since the thread that it waits for may need this core. */
static unsigned long long await(const unsigned long long *progress, unsigned long long number) {
    enum {
        SPINS = 20000
    };
    for (int spins = 0;; spins += spins < SPINS) {
        unsigned long long seen = __atomic_load_n(progress, __ATOMIC_ACQUIRE);
        if (seen >= number) return seen;
        if (spins == SPINS) sched_yield();
    }
}

/* All threads go in the tasks' order, so none can deadlock. */
static void follow_schedule(const void *args, gsp_share share) {
    const scheduled_work w = *(const scheduled_work *)args;
    const gsp_schedule s = *w.schedule;
    const int32_t *ptr = s.wait_ptr[w.backward], *wait = s.wait[w.backward];
    int64_t watched = -1;
    unsigned long long seen = 0; /* of that owner: a look at its progress costs a cache miss */
    for (int64_t n = 1; n <= s.tasks; n++) {
        int64_t task = w.backward ? s.tasks - n : n - 1;
        if (!owns(&s, share, task)) continue;
        for (int64_t k = ptr[task]; k < ptr[task + 1]; k++) {
            unsigned long long number = w.start + (unsigned)(w.backward ? s.tasks - wait[k] : wait[k] + 1);
            if (s.owner[wait[k]] == watched && seen >= number) continue;
            watched = s.owner[wait[k]];
            seen = await(s.progress + watched * GSP_PROGRESS_STRIDE, number);
        }
        w.run(w.args, (gsp_range){s.first[task], s.first[task + 1]});
        __atomic_store_n(s.progress + (int64_t)s.owner[task] * GSP_PROGRESS_STRIDE, w.start + (unsigned)n,
                         __ATOMIC_RELEASE);
    }
}

static void run_in_order(const gsp_context *context, const gsp_schedule *schedule, bool backward, gsp_range_task *run,
                         const void *args) {
    scheduled_work work = {
        .schedule = schedule, .run = run, .args = args, .backward = backward, .start = *schedule->clock};
    *schedule->clock += (unsigned)schedule->tasks;
    gsp_parallel_on(context, schedule->owners, follow_schedule, &work);
}

/* A unit of work, such as a tile, goes to the owner of its first element. Without a schedule, units are split evenly.
 */
static void share_units(const void *args, gsp_share share) {
    const scheduled_work *w = args;
    const gsp_schedule *s = w->schedule;
    if (!s) w->run(w->args, gsp_share_of(share, w->units));
    for (int64_t task = 0; s && task < s->tasks; task++) {
        if (!owns(s, share, task)) continue;
        int64_t begin = s->first[task];
        while (task + 1 < s->tasks && owns(s, share, task + 1))
            task++;
        w->run(w->args, (gsp_range){gsp_divide_up(begin * w->per_row, w->per_unit),
                                    gsp_divide_up(s->first[task + 1] * w->per_row, w->per_unit)});
    }
}

static void run_in_any_order(const gsp_context *context, scheduled_work work, int64_t operations) {
    int threads = gsp_threads_for(context, operations);
    if (work.schedule && 2 * work.schedule->owners <= threads) work.schedule = NULL; /* it would leave most idle */
    gsp_parallel_on(context, work.schedule && threads > 1 ? work.schedule->owners : threads, share_units, &work);
}

gsp_status gsp_cpu_factor(gsp_context *context, const gsp_schedule *schedule, const gsp_factoring *factoring) {
    run_in_order(context, schedule, false, gsp_cpu_level_of(context)->solve[factoring->factors.type].factor, factoring);
    return GSP_OK;
}

gsp_status gsp_cpu_sweep(gsp_context *context, const gsp_schedule *schedule, const gsp_sweep *sweep) {
    const gsp_factors *f = &sweep->factors;
    gsp_range_task *run = gsp_cpu_level_of(context)->solve[f->type].sweep;
    if (sweep->phase == GSP_SWEEP_PRODUCT)
        run_in_any_order(context,
                         (scheduled_work){schedule, run, sweep, .per_row = 1, .per_unit = f->lanes,
                                          .units = f->lower.rows / f->lanes},
                         ((int64_t)f->lower.count + f->lower.rows) * f->block * f->block);
    else
        run_in_order(context, schedule, sweep->phase == GSP_SWEEP_BACKWARD, run, sweep);
    return GSP_OK;
}

gsp_status gsp_cpu_run_pass(gsp_context *context, const gsp_schedule *schedule, const gsp_pass *pass) {
    int64_t tiles = gsp_divide_up(pass->length, GSP_PASS_TILE);
    run_in_any_order(context,
                     (scheduled_work){schedule, gsp_cpu_level_of(context)->solve[pass->type].run_pass, pass,
                                      .per_row = schedule ? pass->length / schedule->first[schedule->tasks] : 1,
                                      .per_unit = GSP_PASS_TILE, .units = tiles},
                     pass->length * (2 + pass->basis_size / 2));
    for (int n = 0; n < pass->dot_count; n++) {
        double sum = 0;
        for (int64_t tile = 0; tile < tiles; tile++)
            sum += pass->partials[n * tiles + tile];
        pass->sums[pass->slot + n] = sum;
    }
    return GSP_OK;
}
