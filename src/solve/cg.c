/* Preconditioned conjugate gradients (Hestenes and Stiefel):
 *
 *     z = M^-1 r,  rho = (r, z),  p = z + (rho / old rho) p
 *     q = A p,  alpha = rho / (p, q),  d += alpha p,  r -= alpha q */
#include "solve/solver.h"

enum {
    P = GSP_METHOD_VECTOR,
    Q,
    Z,
    VECTORS
};

enum {
    P_Q = 1,
    R_Z,
    R_R
};

static bool cycle(gsp_krylov *k) {
    void *r = gsp_krylov_vector(k, GSP_RESIDUAL), *p = gsp_krylov_vector(k, P), *q = gsp_krylov_vector(k, Q),
         *z = gsp_krylov_vector(k, Z);
    gsp_krylov_precondition(k, r, p, q);
    gsp_krylov_pass(k, (gsp_pass){.dots = {gsp_plain_dot(p, q), gsp_plain_dot(r, p)}, .slot = P_Q});
    const double *dot = gsp_krylov_sums(k);
    /* Negative definite serves as well as positive, but a change of sign shows that A or M is neither. */
    const double first_curvature = dot[P_Q], first_rho = dot[R_Z];
    for (double rho = first_rho;;) {
        gsp_term step = gsp_times_ratio(rho, P_Q, p);
        gsp_krylov_pass(k, (gsp_pass){.updates = {{r, {gsp_times(1, r), gsp_times_ratio(-rho, P_Q, q)}}}});
        gsp_krylov_precondition(k, r, z, NULL);
        gsp_krylov_pass(k, (gsp_pass){.dots = {gsp_plain_dot(r, z), gsp_inner(k, r, r)}, .slot = R_Z});
        dot = gsp_krylov_sums(k);
        bool continues = gsp_krylov_continues(k, sqrt(dot[R_R]));
        bool sound = dot[P_Q] / first_curvature > 0 && dot[R_Z] / first_rho > 0 && rho != 0;
        gsp_krylov_pass(k, (gsp_pass){.updates = {gsp_krylov_advance(k, step, (gsp_term){0}),
                                                  {continues && sound ? p : NULL,
                                                   {gsp_times(1, z), gsp_times(dot[R_Z] / rho, p)}}}});
        if (!continues || !sound) return !continues;
        rho = dot[R_Z];
        gsp_krylov_multiply(k, p, q);
        gsp_krylov_pass(k, (gsp_pass){.dots = {gsp_plain_dot(p, q)}, .slot = P_Q});
    }
}

const gsp_method_table gsp_cg_table = {"cg", VECTORS, 0, cycle};
