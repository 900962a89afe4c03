#include "solve/ordering.h"

#include <math.h>

/* How rows are dealt to a CPU's threads.
 *
 * With `bands`, the rows are cut into that many ranges, which go to the threads in turn and are each worked through
 * level by level. Data flows one way between them, so a thread that is ahead never waits: on a grid they form a
 * pipeline. With 0 bands the threads share each level, which also suits rows that come in the order of their levels. */
typedef struct {
    int32_t threads, bands;
} dealing;

typedef struct {
    gsp_pool *host;
    const gsp_rows *graph;
    int32_t block, levels;
    int32_t *level, *lower_count, *leftmost, *rightmost; /* per row */
} planner;

static int32_t upper_count(const planner *p, int32_t i) {
    int32_t k = p->graph->ptr[i] + p->lower_count[i], end = p->graph->ptr[i + 1];
    return end - k - (k < end && p->graph->index[k] == i);
}

static gsp_status find_levels(planner *p) {
    const gsp_rows *m = p->graph;
    GSP_TRY(gsp_host_integers(p->host, m->rows, 0, &p->level));
    GSP_TRY(gsp_host_integers(p->host, m->rows, 0, &p->lower_count));
    GSP_TRY(GSP_ALLOCATE(p->host, m->rows, &p->leftmost));
    GSP_TRY(GSP_ALLOCATE(p->host, m->rows, &p->rightmost));
    for (int32_t i = 0; i < m->rows; i++) {
        int32_t begin = m->ptr[i], end = m->ptr[i + 1], middle = (int32_t)gsp_lower_bound(m->index, begin, end, i);
        int64_t level = p->level[i];
        for (int32_t k = begin; k < middle; k++)
            level = gsp_max(level, p->level[m->index[k]] + 1);
        for (int32_t k = middle; k < end; k++)
            p->level[m->index[k]] = (int32_t)gsp_max(p->level[m->index[k]], level + 1);
        p->level[i] = (int32_t)level;
        p->levels = (int32_t)gsp_max(p->levels, level + 1);
        p->lower_count[i] = middle - begin;
        p->leftmost[i] = begin < end ? m->index[begin] : i;
        p->rightmost[i] = begin < end ? m->index[end - 1] : i;
    }
    return GSP_OK;
}

/* Whether row i may meet a row of another part. Bands ascend, so there most rows are cleared by their two ends. */
static bool may_cross(const planner *p, dealing how, const int32_t *part, int32_t i) {
    return !how.bands || part[p->leftmost[i]] != part[i] || part[p->rightmost[i]] != part[i];
}

/* Sorts a list of all rows stably by a key of each. NULL stands for the rows in their order. */
static gsp_status sort_rows(gsp_pool *pool, int32_t count, const int32_t *key, int32_t bound, int32_t **list) {
    int32_t *keys = NULL, *sorted_keys, *sorted;
    if (count == 0) return GSP_OK;
    if (*list) {
        GSP_TRY(GSP_ALLOCATE(pool, count, &keys));
        GSP_TRY(GSP_RUN(pool->context, gather_index, count, .from = key, .order = *list, .to = keys));
    }
    GSP_TRY(GSP_ALLOCATE(pool, count, &sorted_keys));
    GSP_TRY(GSP_ALLOCATE(pool, count, &sorted));
    GSP_TRY(pool->context->backend->sort(pool->context, keys ? keys : key, *list, count, (uint32_t)bound - 1,
                                         sorted_keys, sorted));
    gsp_pool_free(pool, keys);
    gsp_pool_free(pool, sorted_keys);
    gsp_pool_free(pool, *list);
    *list = sorted;
    return GSP_OK;
}

/* Gives each row its band, or its thread. Threads get whole slices of a level, and enough rows to repay a wait. */
static gsp_status find_parts(gsp_pool *pool, const planner *p, dealing how, int32_t lanes, int32_t *part) {
    enum {
        FEWEST_ROWS = 16
    };
    const gsp_rows *m = p->graph;
    int32_t *width, *seen;
    GSP_TRY(gsp_host_integers(pool, p->levels, 0, &width));
    GSP_TRY(gsp_host_integers(pool, p->levels, 0, &seen));
    for (int32_t i = 0; i < m->rows; i++)
        width[p->level[i]]++;
    for (int32_t level = 0; level < p->levels; level++)
        width[level] = (int32_t)gsp_max(gsp_divide_up(width[level], (int64_t)how.threads * lanes) * lanes, FEWEST_ROWS);
    double bands_per_work = how.bands / ((double)m->count + m->rows);
    for (int32_t i = 0; i < m->rows; i++)
        part[i] =
            how.bands ? (int32_t)(((double)m->ptr[i] + i) * bands_per_work) : seen[p->level[i]]++ / width[p->level[i]];
    return GSP_OK;
}

/* Rows that meet another thread's go to the ends of their task, so that few cache lines pass between the two. Then rows
 * with as many entries on each side come together, so that their slices need little padding, and a CPU foresees where
 * the loops over single rows end. */
enum {
    LENGTHS = 64,
    ROW_KINDS = 3 * LENGTHS * LENGTHS
};

static int32_t kind_of_row(const planner *p, dealing how, const int32_t *part, int32_t i) {
    const gsp_rows *m = p->graph;
    int64_t place = 1, lower = gsp_min(p->lower_count[i], LENGTHS - 1), upper = gsp_min(upper_count(p, i), LENGTHS - 1);
    for (int32_t k = m->ptr[may_cross(p, how, part, i) ? i : i + 1]; k < m->ptr[i + 1]; k++)
        if (part[m->index[k]] != part[i]) place = m->index[k] < i ? 2 : 0;
    return (int32_t)((place * LENGTHS + lower) * LENGTHS + (lower % 2 ? upper : LENGTHS - 1 - upper));
}

static gsp_status list_rows(gsp_pool *pool, const planner *p, dealing how, bool by_kind, const int32_t *part,
                            int32_t **list) {
    int32_t rows = p->graph->rows, *kind;
    *list = NULL;
    if (by_kind) {
        GSP_TRY(GSP_ALLOCATE(pool, rows, &kind));
        for (int32_t i = 0; i < rows; i++)
            kind[i] = kind_of_row(p, how, part, i);
        GSP_TRY(sort_rows(pool, rows, kind, ROW_KINDS, list));
    }
    if (!how.bands) GSP_TRY(sort_rows(pool, rows, part, how.threads, list));
    GSP_TRY(sort_rows(pool, rows, p->level, p->levels, list));
    return how.bands > 1 ? sort_rows(pool, rows, part, how.bands, list) : GSP_OK;
}

/* Sets *fits to false if the fillers would take the rows past the limit of a dimension. */
static void cut_tasks(const planner *p, dealing how, const int32_t *list, const int32_t *part, int32_t *task_of,
                      gsp_ordering *o, bool *fits) {
    gsp_schedule *s = &o->schedule;
    int64_t next = 0;
    for (int32_t n = 0; n < p->graph->rows; n++) {
        int32_t i = list[n];
        if (n == 0 || p->level[i] != p->level[list[n - 1]] || part[i] != part[list[n - 1]]) {
            next = gsp_divide_up(next, o->lanes) * o->lanes;
            s->owner[s->tasks] = part[i] % how.threads;
            s->first[s->tasks++] = (int32_t)next;
        }
        o->position[i] = (int32_t)next++;
        task_of[i] = s->tasks - 1;
    }
    next = gsp_divide_up(next, o->lanes) * o->lanes;
    *fits = next * p->block <= INT32_MAX;
    o->positions = s->first[s->tasks] = (int32_t)next;
    s->owners = how.threads;
}

/* Of each other owner's tasks, a task waits only for the one that comes last in the sweep. `list` has the rows that
 * may wait, in order. */
static gsp_status list_waits(gsp_pool *pool, const planner *p, const int32_t *list, int32_t length,
                             const int32_t *task_of, bool backward, gsp_ordering *o) {
    const gsp_rows *m = p->graph;
    gsp_schedule *s = &o->schedule;
    int32_t *slot, *ptr, *wait, count = 0;
    GSP_TRY(gsp_host_integers(pool, s->owners, -1, &slot));
    GSP_TRY(gsp_host_integers(pool, (int64_t)s->tasks + 1, 0, &ptr));
    GSP_TRY(GSP_ALLOCATE(pool, gsp_min(m->count, (int64_t)s->tasks * s->owners), &wait));
    for (int32_t task = 0, n = 0; task < s->tasks; ptr[++task] = count)
        for (; n < length && task_of[list[n]] == task; n++) {
            int32_t i = list[n], middle = m->ptr[i] + p->lower_count[i];
            for (int32_t k = backward ? middle : m->ptr[i]; k < (backward ? m->ptr[i + 1] : middle); k++) {
                int32_t other = task_of[m->index[k]], owner = s->owner[other];
                if (owner == s->owner[task]) continue;
                o->crossings++;
                if (slot[owner] < ptr[task]) wait[slot[owner] = count++] = other;
                if (backward == (other < wait[slot[owner]])) wait[slot[owner]] = other;
            }
        }
    s->wait_ptr[backward] = ptr;
    s->wait[backward] = wait;
    return GSP_OK;
}

/* A trial leaves out what its time does not depend on. */
static gsp_status arrange(gsp_pool *pool, const planner *p, dealing how, int32_t lanes, bool trial, gsp_ordering *o,
                          bool *fits) {
    int32_t rows = p->graph->rows, *part, *list, *task_of;
    *o = (gsp_ordering){.levels = p->levels, .lanes = lanes};
    GSP_TRY(GSP_ALLOCATE(pool, rows, &part));
    GSP_TRY(GSP_ALLOCATE(pool, rows, &task_of));
    GSP_TRY(GSP_ALLOCATE(pool, rows, &o->position));
    GSP_TRY(GSP_ALLOCATE(pool, rows, &o->schedule.owner));
    GSP_TRY(GSP_ALLOCATE(pool, (int64_t)rows + 1, &o->schedule.first));
    GSP_TRY(find_parts(pool, p, how, lanes, part));
    GSP_TRY(list_rows(pool, p, how, !trial, part, &list));
    cut_tasks(p, how, list, part, task_of, o, fits);
    if (!*fits) return GSP_OK;
    int32_t waiting = 0;
    for (int32_t n = 0; n < rows && o->schedule.owners > 1; n++)
        if (may_cross(p, how, part, list[n])) list[waiting++] = list[n];
    GSP_TRY(list_waits(pool, p, list, waiting, task_of, false, o));
    if (trial) return GSP_OK;
    GSP_TRY(list_waits(pool, p, list, waiting, task_of, true, o));
    GSP_TRY(gsp_host_integers(pool, o->positions, -1, &o->row));
    for (int32_t i = 0; i < rows; i++)
        o->row[o->position[i]] = i;
    return GSP_OK;
}

/* A model of a sweep's time, in multiply-adds of the packed kernel. The constants are rough, and for cores that share
 * no cache. A handover is a task whose rows follow another thread's in memory, so that each prefetches the other's. */
static gsp_status model_time(gsp_pool *pool, const planner *p, const gsp_ordering *o, double *time) {
    enum {
        PER_TASK = 300,
        PER_WAIT = 300,
        PER_CROSSING = 60,
        PER_HANDOVER = 6000,
        BETWEEN_CORES = 2000,
        PER_THREAD = 6000
    };
    const gsp_schedule *s = &o->schedule;
    double per_row =
        (p->graph->count / (2.0 * p->graph->rows) + 2) * (p->block * p->block + 2) * (o->lanes == 1 ? 2 : 1);
    double *finish, *busy_until;
    GSP_TRY(GSP_ALLOCATE(pool, s->tasks, &finish));
    GSP_TRY(GSP_ALLOCATE(pool, s->owners, &busy_until));
    for (int32_t owner = 0; owner < s->owners; owner++)
        busy_until[owner] = s->owners > 1 ? PER_THREAD : 0;
    *time = 0;
    for (int32_t task = 0; task < s->tasks; task++) {
        double now = busy_until[s->owner[task]];
        for (int32_t k = s->wait_ptr[0][task]; k < s->wait_ptr[0][task + 1]; k++)
            now = fmax(now + PER_WAIT, finish[s->wait[0][k]] + BETWEEN_CORES);
        if (task > 0 && s->owner[task - 1] != s->owner[task]) now += PER_HANDOVER;
        now += PER_TASK + per_row * (s->first[task + 1] - s->first[task]);
        busy_until[s->owner[task]] = finish[task] = now;
        *time = fmax(*time, now);
    }
    *time += PER_CROSSING * (double)o->crossings / s->owners;
    return GSP_OK;
}

static gsp_status try_dealing(const planner *p, dealing how, int32_t lanes, dealing *best, double *least) {
    gsp_pool scratch = {.context = p->host->context};
    gsp_ordering o;
    bool fits = false;
    double time = INFINITY;
    gsp_status status = arrange(&scratch, p, how, lanes, true, &o, &fits);
    if (status == GSP_OK && fits) status = model_time(&scratch, p, &o, &time);
    gsp_pool_clear(&scratch);
    if (time < *least) *least = time, *best = how;
    return status;
}

static gsp_status choose_dealing(const planner *p, int32_t threads, int32_t lanes, dealing *best) {
    enum {
        FEWER_THREADS_BY = 4,
        MOST_BANDS_A_THREAD = 4
    };
    double least = INFINITY;
    *best = (dealing){1, 1};
    if (threads > 1) GSP_TRY(try_dealing(p, *best, lanes, best, &least));
    double enough = 1.15 * least; /* so near a perfect share, more trials cost more than they gain */
    for (; threads > 1; threads /= FEWER_THREADS_BY) {
        for (int32_t each = 1; each <= MOST_BANDS_A_THREAD && least > enough / threads; each *= 2)
            GSP_TRY(try_dealing(p, (dealing){threads, each * threads}, lanes, best, &least));
        if (least > enough / threads) GSP_TRY(try_dealing(p, (dealing){threads, 0}, lanes, best, &least));
    }
    return GSP_OK;
}

/* Whether the slices of L, U and D are full enough to beat rows taken one at a time. */
static bool fills_slices(const planner *p, const gsp_ordering *o) {
    int64_t steps = 0;
    for (int32_t top = 0; top < o->positions; top += o->lanes) {
        int64_t lower = 0, upper = 0;
        for (int32_t at = top; at < top + o->lanes && o->row[at] >= 0; at++) {
            lower = gsp_max(lower, p->lower_count[o->row[at]]);
            upper = gsp_max(upper, upper_count(p, o->row[at]));
        }
        steps += lower + upper + 1;
    }
    return steps * o->lanes <= gsp_min(gsp_max(p->graph->count, p->graph->rows) * 3 / 2, INT32_MAX);
}

/* One thread that takes a row at a time does best in the caller's order, as one task. */
static gsp_status keep_order(const planner *p, gsp_ordering *o) {
    int32_t rows = p->graph->rows, *zeros;
    *o = (gsp_ordering){
        .levels = p->levels, .is_kept = true, .lanes = 1, .positions = rows, .schedule = {.tasks = 1, .owners = 1}};
    GSP_TRY(gsp_host_integers(p->host, 2, 0, &zeros));
    GSP_TRY(gsp_host_integers(p->host, 2, rows, &o->schedule.first));
    GSP_TRY(GSP_ALLOCATE(p->host, rows, &o->row));
    o->schedule.first[0] = 0;
    o->schedule.owner = o->schedule.wait_ptr[0] = o->schedule.wait_ptr[1] = zeros;
    o->position = o->row;
    return GSP_RUN(p->host->context, count_up, rows, .to = o->row);
}

gsp_status gsp_find_ordering(gsp_pool *host, const gsp_context *context, const gsp_rows *graph, int32_t block,
                             int32_t lanes, gsp_ordering *ordering) {
    planner p = {.host = host, .graph = graph, .block = block};
    GSP_TRY(find_levels(&p));
    if ((int64_t)p.levels * lanes > 2 * (int64_t)graph->rows) lanes = 1;
    bool is_chain = 3 * (int64_t)p.levels > 2 * (int64_t)graph->rows; /* so threads would only take turns */
    for (;; lanes = 1) {
        dealing how;
        bool fits;
        GSP_TRY(choose_dealing(&p, is_chain ? 1 : gsp_host_threads(context), lanes, &how));
        if (lanes == 1 && how.threads == 1) return keep_order(&p, ordering);
        GSP_TRY(arrange(host, &p, how, lanes, false, ordering, &fits));
        if (lanes > 1 && !(fits && fills_slices(&p, ordering))) continue;
        if (fits) return GSP_OK;
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "the matrix is too large to factor: it has %d rows in %d levels",
                        graph->rows, p.levels);
    }
}

gsp_status gsp_upload_schedule(gsp_pool *pool, const gsp_schedule *host, gsp_schedule *device) {
    int64_t tasks = host->tasks;
    *device = *host;
    GSP_TRY(GSP_UPLOAD(pool, host->first, tasks + 1, &device->first));
    GSP_TRY(GSP_UPLOAD(pool, host->owner, tasks, &device->owner));
    for (int way = 0; way < 2; way++) {
        GSP_TRY(GSP_UPLOAD(pool, host->wait_ptr[way], tasks + 1, &device->wait_ptr[way]));
        GSP_TRY(GSP_UPLOAD(pool, host->wait[way], host->wait_ptr[way][tasks], &device->wait[way]));
    }
    GSP_TRY(GSP_UPLOAD(pool, &(unsigned long long){0}, 1, &device->clock));
    int64_t length = (int64_t)host->owners * GSP_PROGRESS_STRIDE;
    GSP_TRY(GSP_ALLOCATE(pool, length, &device->progress));
    return gsp_fill_bytes(pool->context, device->progress, 0, length * (int64_t)sizeof *device->progress);
}
