#include "backends/cpu/threads.h"

#include "backends/cpu/crowding.h"
#include "core/traps.h"

#include <omp.h>
#include <pthread.h>
#include <sys/stat.h>

/* GCC's OpenMP waits for ever for threads that a fork has left behind, whoever made them. */
static _Thread_local bool forks_from_threads;
static bool has_lost_threads;

static void before_fork(void) {
    enum {
        LINKS_OF_ONE_THREAD = 3
    };
    struct stat tasks;
    forks_from_threads = stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != LINKS_OF_ONE_THREAD;
}

static void in_child(void) {
    has_lost_threads |= forks_from_threads;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, NULL, in_child);
}

int gsp_cpu_threads(const gsp_context *context) {
    return context->threads ? context->threads : omp_get_max_threads();
}

int gsp_threads_for(const gsp_context *context, int64_t work) {
    enum {
        WORTH_A_THREAD = 6000, /* multiply-adds */
        TO_WAKE_A_THREAD = 400 /* the whole team wakes, also those that get no share */
    };
    if (work < 2 * (int64_t)WORTH_A_THREAD) return 1;
    int threads = gsp_cpu_threads(context);
    return work < (int64_t)TO_WAKE_A_THREAD * threads ? 1 : (int)gsp_min(work / WORTH_A_THREAD, threads);
}

void gsp_parallel(const gsp_context *context, int64_t work, gsp_task *task, const void *args) {
    gsp_parallel_on(context, gsp_threads_for(context, work), task, args);
}

static void run_share(gsp_task *task, const void *args, gsp_share share) {
    GSP_WITHOUT_TRAPS;
    task(args, share);
}

static void run_on_team(int team, int shares, double start, gsp_task *task, const void *args) {
    GSP_WITH_CALLERS_TRAPS;
    gsp_team_times times = {0};
#pragma omp parallel num_threads(team)
    {
        gsp_share share = {omp_get_thread_num(), (int)gsp_min(shares, omp_get_num_threads())};
        double arrival = omp_get_wtime();
        if (share.index < share.count) run_share(task, args, share);
        gsp_note_thread(&times, arrival - start, omp_get_wtime() - arrival);
    }
    gsp_note_team(&times, start, omp_get_wtime());
}

/* The team has one size whatever the work, since GCC's OpenMP ends the threads that a team leaves out. */
void gsp_parallel_on(const gsp_context *context, int threads, gsp_task *task, const void *args) {
    bool is_alone = threads == 1 || has_lost_threads;
    double start = is_alone ? 0 : omp_get_wtime();
    int team = is_alone ? 1 : gsp_uncrowded_team(gsp_cpu_threads(context), start);
    if (team == 1)
        run_share(task, args, (gsp_share){0, 1});
    else
        run_on_team(team, threads, start, task, args);
}

typedef struct {
    gsp_job *job;
    void *args;
    int count;
    _Atomic int *next;
} job_queue;

static void take_jobs(const void *args, gsp_share share) {
    (void)share;
    const job_queue *queue = args;
    for (int number; (number = (*queue->next)++) < queue->count;)
        queue->job(queue->args, number);
}

void gsp_cpu_run_jobs(const gsp_context *context, int count, gsp_job *job, void *args) {
    _Atomic int next = 0;
    if (count > 0) gsp_parallel_on(context, count, take_jobs, &(job_queue){job, args, count, &next});
}
