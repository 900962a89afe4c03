/* BiCGStab (van der Vorst), preconditioned from the right:
 *
 *     y = M^-1 p,  v = A y,  alpha = rho / (shadow, v),  s = r - alpha v
 *     z = M^-1 s,  t = A z,  omega = (t, s) / (t, t),    r = s - omega t,  d += alpha y + omega z
 *     beta = (new rho / rho) (alpha / omega), with rho = (shadow, r),      p = r + beta (p - omega v)
 *
 * The new rho and |r| follow from dot products with s and t. So an iteration has two reductions, and its last three
 * updates share a pass. */
#include "solve/solver.h"

enum {
    SHADOW = GSP_METHOD_VECTOR,
    P,
    V,
    T,
    Y,
    Z,
    VECTORS
};

enum {
    SHADOW_V = 1,
    T_S,
    T_T,
    S_S,
    SHADOW_S,
    SHADOW_T
};

static bool cycle(gsp_krylov *k) {
    void *r = gsp_krylov_vector(k, GSP_RESIDUAL), *s = r;
    void *shadow = gsp_krylov_vector(k, SHADOW), *p = gsp_krylov_vector(k, P), *v = gsp_krylov_vector(k, V);
    void *t = gsp_krylov_vector(k, T), *y = gsp_krylov_vector(k, Y), *z = gsp_krylov_vector(k, Z);
    double rho = k->residual * k->residual, shadow_norm = k->residual;
    gsp_krylov_pass(k, (gsp_pass){.updates = {{shadow, {gsp_times(1, r)}}, {p, {gsp_times(1, r)}}}});
    for (;;) {
        gsp_krylov_precondition(k, p, y, v);
        gsp_krylov_pass(k, (gsp_pass){.dots = {gsp_inner(k, shadow, v)}, .slot = SHADOW_V});
        gsp_krylov_pass(k, (gsp_pass){.updates = {{s, {gsp_times(1, r), gsp_times_ratio(-rho, SHADOW_V, v)}}}});
        gsp_krylov_precondition(k, s, z, t);
        gsp_krylov_pass(k, (gsp_pass){.dots = {gsp_inner(k, t, s), gsp_inner(k, t, t), gsp_inner(k, s, s),
                                               gsp_inner(k, shadow, s), gsp_inner(k, shadow, t)},
                                      .slot = T_S});

        const double *dot = gsp_krylov_sums(k);
        double alpha = rho / dot[SHADOW_V], omega = dot[T_T] > 0 ? dot[T_S] / dot[T_T] : 0;
        if (isinf(alpha)) return false;
        double square = dot[S_S] - omega * dot[T_S] + 0 * dot[T_T], next_rho = dot[SHADOW_S] - omega * dot[SHADOW_T];
        double beta = next_rho / rho * (alpha / omega);
        /* The difference resolves no less than the rounding error of its terms. */
        bool continues =
            gsp_krylov_continues(k, sqrt(square < DBL_EPSILON * dot[S_S] ? DBL_EPSILON * dot[S_S] : square));
        bool sound = isfinite(beta) && fabs(next_rho) > DBL_EPSILON * DBL_EPSILON * shadow_norm * k->residual;
        gsp_pass pass = {.updates = {gsp_krylov_advance(k, gsp_times(alpha, y), gsp_times(omega, z)),
                                     {r, {gsp_times(1, s), gsp_times(-omega, t)}},
                                     {p, {gsp_times(1, r), gsp_times(beta, p), gsp_times(-beta * omega, v)}}}};
        if (!continues || !sound) pass.updates[1].to = pass.updates[2].to = NULL;
        gsp_krylov_pass(k, pass);
        if (!continues || !sound) return !continues;
        rho = next_rho;
    }
}

const gsp_method_table gsp_bicgstab_table = {"bicgstab", VECTORS, 0, cycle};
