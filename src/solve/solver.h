/* A solver's inside, and the primitives over which each Krylov method is written.
 *
 * A method runs one cycle: from d = 0 it improves d in A d = r until gsp_krylov_continues says no. solve.c forms the
 * true residual around it, and so restarts it, checks what it claims, and keeps x safe.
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

/* Every method has these vectors, and from GSP_METHOD_VECTOR its own, of which there is at least one. */
enum {
    GSP_CORRECTION,
    GSP_RESIDUAL,
    GSP_METHOD_VECTOR,
};

/* What a global sum carries after its values. */
enum {
    GSP_ALARM_FAILED,
    GSP_ALARM_SINGULAR,
    GSP_ALARM_NOT_FINITE,
    GSP_ALARM_CANCELLED,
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

    double analysis_seconds;
    bool busy;
};

/* One solve. */
struct gsp_krylov {
    gsp_solver *solver;
    bool reordered;          /* whether the vectors are in solver->order just now */
    double b_norm, residual; /* of the scaled system */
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

/* y = A x - b, in the caller's order. */
void gsp_krylov_defect(gsp_krylov *k, gsp_dense x, gsp_dense b, void *y);

/* Slots count from 1. */
void gsp_krylov_pass(gsp_krylov *k, gsp_pass pass);

/* All the slots, on the host. This is where an iteration waits. After a failure they are NaN. */
const double *gsp_krylov_sums(gsp_krylov *k);

/* Sets `count` slots from the host, for the last pass of a cycle. */
void gsp_krylov_set_sums(gsp_krylov *k, int slot, const double *values, int count);

void gsp_krylov_monitor(gsp_krylov *k);

/* Counts an iteration that has left this residual, and says whether another is due. */
bool gsp_krylov_continues(gsp_krylov *k, double residual);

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
