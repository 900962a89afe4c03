/* Flexible GMRES (Saad). Step j sets z_j = M^-1 v_j, and orthogonalises A z_j against v_0 ... v_j to give v_j+1. Then
 * A Z = V H, and d = Z y for the y that minimises | |r| e_0 - H y |. Givens rotations keep H triangular.
 *
 * Classical Gram-Schmidt, done twice, is as orthogonal as the modified form and has three reductions a step. */
#include "solve/solver.h"

enum {
    NORM = 1,
    FIRST_PROJECTIONS,
};

/* On the host. Column j of the triangle starts at triangle[j * restart]. */
typedef struct {
    int restart;
    double *triangle, *cosine, *sine, *side;
} least_squares;

/* Adds column j, with `below` under its diagonal. Returns false, and keeps the rest, if that would be singular. */
static bool add_column(const least_squares *h, int j, double below) {
    double *column = h->triangle + j * h->restart;
    for (int i = 0; i < j; i++) {
        double upper = h->cosine[i] * column[i] + h->sine[i] * column[i + 1];
        column[i + 1] = h->cosine[i] * column[i + 1] - h->sine[i] * column[i];
        column[i] = upper;
    }
    double diagonal = hypot(column[j], below);
    if (diagonal == 0) return false;
    h->cosine[j] = column[j] / diagonal;
    h->sine[j] = below / diagonal;
    column[j] = diagonal;
    h->side[j + 1] = -h->sine[j] * h->side[j];
    h->side[j] *= h->cosine[j];
    return true;
}

/* Leaves -y in `side`. */
static void substitute(const least_squares *h, int steps) {
    for (int j = steps - 1; j >= 0; j--) {
        h->side[j] /= -h->triangle[j + j * h->restart];
        for (int i = 0; i < j; i++)
            h->side[i] += h->triangle[i + j * h->restart] * h->side[j];
    }
}

static bool cycle(gsp_krylov *k) {
    int restart = k->solver->options.restart, second_projections = FIRST_PROJECTIONS + restart, steps = 0;
    double *work = k->solver->method_work, norm = k->residual;
    least_squares h = {restart, work + 3 * (restart + 1), work, work + restart + 1, work + 2 * (restart + 1)};
    /* The residual's vector is v_0. */
    void *vs = gsp_krylov_vector(k, GSP_RESIDUAL), *zs = gsp_krylov_vector(k, GSP_METHOD_VECTOR + restart);
    bool sound = true;
    h.side[0] = norm;
    do {
        int j = steps;
        void *v = gsp_krylov_vector(k, GSP_RESIDUAL + j), *w = gsp_krylov_vector(k, GSP_RESIDUAL + j + 1);
        gsp_dot square = gsp_inner(k, w, w);
        gsp_pass project = {
            .dots = {square}, .basis = vs, .basis_size = j + 1, .projected = w, .slot = FIRST_PROJECTIONS};
        gsp_pass remove = {.updates = {{w, {gsp_times(1, w)}}}, .dots = {square}, .basis = vs, .basis_size = j + 1};
        gsp_krylov_pass(k, (gsp_pass){.updates = {{v, {gsp_times(1 / norm, v)}}}});
        gsp_krylov_precondition(k, v, gsp_krylov_vector(k, GSP_METHOD_VECTOR + restart + j), w);
        gsp_krylov_pass(k, project);
        remove.removed = FIRST_PROJECTIONS, remove.projected = w, remove.slot = second_projections;
        gsp_krylov_pass(k, remove);
        remove.removed = second_projections, remove.projected = NULL, remove.slot = NORM;
        gsp_krylov_pass(k, remove);

        const double *dot = gsp_krylov_sums(k);
        for (int i = 0; i <= j; i++)
            h.triangle[i + j * restart] = dot[FIRST_PROJECTIONS + i] + dot[second_projections + i];
        norm = sqrt(dot[NORM]);
        sound = !isfinite(norm) || add_column(&h, j, norm);
        steps += sound && isfinite(norm);
    } while (sound && gsp_krylov_continues(k, isfinite(norm) ? fabs(h.side[steps]) : NAN) && steps < restart);

    substitute(&h, steps);
    gsp_krylov_set_sums(k, FIRST_PROJECTIONS, h.side, steps);
    gsp_krylov_pass(k, (gsp_pass){.updates = {{k->correction, {gsp_times(1, k->correction)}}},
                                  .basis = zs,
                                  .basis_size = steps,
                                  .removed = FIRST_PROJECTIONS});
    if (steps > 0) k->cycle.best = k->correction; /* the residual never rises */
    return sound;
}

const gsp_method_table gsp_gmres_table = {"gmres", GSP_METHOD_VECTOR, 2, cycle};
