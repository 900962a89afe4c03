/* A solver's inside, and the primitives over which each Krylov method is written.
 *
 * A method runs one cycle: it adds the solution of A e = r to the correction d, until gsp_krylov_continues says no.
 * solve.c has the true residual formed around it, and so restarts it, checks what it claims, and keeps x safe.
 *
 * The primitives return nothing. A failure is noted, and a rank carries on until the next global sum has told the
 * others; from then on, or at once without one, they do nothing. */
#ifndef GSP_SOLVE_SOLVER_H
#define GSP_SOLVE_SOLVER_H

#include "gpusparse/solver.h"
#include "solve/incomplete.h"
#include "solve/wells.h"

typedef struct gsp_krylov gsp_krylov;

typedef struct gsp_method_table {
    const char *name;
    int vectors, vectors_per_step; /* the second times the restart length */
    /* Returns false on a breakdown. */
    bool (*cycle)(gsp_krylov *k);
} gsp_method_table;

extern const gsp_method_table gsp_bicgstab_table, gsp_cg_table, gsp_gmres_table;

/* Every method has these vectors, and from GSP_METHOD_VECTOR its own, which are scratch between cycles. */
enum {
    GSP_CORRECTION,
    GSP_SPARE, /* these two trade places: see gsp_krylov_advance */
    GSP_RESIDUAL,
    GSP_METHOD_VECTOR,
};

/* What a global sum carries after its values, followed by the number of rows. */
enum {
    GSP_ALARM_FAILED,
    GSP_ALARM_SINGULAR,
    GSP_ALARM_NOT_FINITE,
    GSP_ALARM_CANCELLED,
    GSP_ALARM_PROBES, /* no failure: the rank has no matrix to measure, so all must probe the operator */
    GSP_ALARMS,
};

struct gsp_solver {
    gsp_pool pool;
    gsp_solver_options options; /* with the defaults filled in */
    const gsp_method_table *method;
    gsp_matrix *matrix;
    gsp_preconditioner *preconditioner;
    const gsp_reordering *order; /* NULL where the vectors stay in the caller's */
    gsp_wells *wells;
    gsp_well_places well_places; /* in `order` */
    gsp_pool well_pool;
    gsp_type type;
    int64_t rows;

    gsp_pass pass; /* the fields that all passes share */
    char *vectors;
    int32_t slots;
    gsp_dense sums;      /* a pinned copy of pass.sums */
    double *message;     /* for the global sum */
    double *method_work; /* on the host: (restart + 1) * (restart + 4) values */
    gsp_dense held[2];   /* b and x: see gsp_hold_vector */
    gsp_dense weights;   /* of the rows, in `order`; allocated by the first system that needs them */

    double analysis_seconds;
    bool busy;
};

/* A cycle's progress. Residuals are the method's estimates, for the scaled system and in the cycle's norm. */
typedef struct gsp_cycle {
    double start, goal;
    double to_relative; /* turns a residual into what the monitor sees */
    double least;       /* after any iteration */
    int32_t high_iterations;
    bool diverges;
    void *best; /* the correction that had the least residual, if that was below the start */
    double best_residual;
} gsp_cycle;

/* One solve. */
struct gsp_krylov {
    gsp_solver *solver;
    bool reordered; /* whether the vectors are in solver->order just now */
    void *correction, *spare;
    const void *weights; /* of the inner product; NULL for the plain one */
    double gain;         /* a power of two that keeps A M^-1 within range, and is nearly always 1 */
    double all_rows;     /* of all ranks */
    double residual;
    gsp_cycle cycle;
    int32_t iterations;
    gsp_status failure;
    bool raised[GSP_ALARMS], agreed[GSP_ALARMS]; /* on this rank; and known to all */
};

void *gsp_krylov_vector(const gsp_krylov *k, int number);
gsp_dense gsp_krylov_view(const gsp_krylov *k, const void *vector);

/* Notes a failure, unless `status` is GSP_OK. */
void gsp_krylov_note(gsp_krylov *k, gsp_status status);
void gsp_krylov_raise(gsp_krylov *k, int alarm);

/* Whether all ranks know of a failure; and whether this rank's own work is still of use. */
bool gsp_krylov_has_failed(const gsp_krylov *k);
bool gsp_krylov_is_working(const gsp_krylov *k);

/* A global sum of the alarms alone. */
void gsp_krylov_agree(gsp_krylov *k);

/* y = A x; and z = M^-1 r, with product = A z unless that is NULL. */
void gsp_krylov_multiply(gsp_krylov *k, const void *x, void *y);
void gsp_krylov_precondition(gsp_krylov *k, const void *r, void *z, void *product);

/* Subtracts the wells' part of A x from y. */
void gsp_krylov_subtract_wells(gsp_krylov *k, const void *x, void *y);

/* Slots count from 1. */
void gsp_krylov_pass(gsp_krylov *k, gsp_pass pass);

/* All the slots, on the host. This is where an iteration waits. After a failure they are NaN. */
const double *gsp_krylov_sums(gsp_krylov *k);

/* The 2-norms of each dot's `a`, with its weights. They neither overflow nor underflow, unless the dot has a factor of
 * its own. Waits. */
void gsp_krylov_norms(gsp_krylov *k, int count, const gsp_dot *dots, long double *norms);

/* Sets `count` slots from the host, for the last pass of a cycle. */
void gsp_krylov_set_sums(gsp_krylov *k, int slot, const double *values, int count);

void gsp_krylov_monitor(gsp_krylov *k, double relative_residual);

/* Counts an iteration that has left this residual, and says whether another is due. */
bool gsp_krylov_continues(gsp_krylov *k, double residual);

/* The update d += first + second, for the iteration that was just counted. Where that leaves the best correction
 * behind, the new one goes to the spare vector, so keeping the best costs no copy. */
gsp_update gsp_krylov_advance(gsp_krylov *k, gsp_term first, gsp_term second);

/* The inner product in whose norm the residual is measured. */
static inline gsp_dot gsp_inner(const gsp_krylov *k, const void *a, const void *b) {
    return (gsp_dot){.a = a, .b = b, .weights = k->weights};
}

static inline gsp_dot gsp_plain_dot(const void *a, const void *b) {
    return (gsp_dot){.a = a, .b = b};
}

static inline gsp_term gsp_times(double factor, const void *vector) {
    return (gsp_term){vector, factor, 0};
}

/* factor / sums[slot] times the vector. */
static inline gsp_term gsp_times_ratio(double factor, int slot, const void *vector) {
    return (gsp_term){vector, factor, slot};
}

gsp_status gsp_solver_check_idle(const gsp_solver *solver);
double gsp_seconds(void);

#endif
