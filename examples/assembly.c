/* Finite elements on a bar: each element contributes a 2 x 2 stiffness matrix, and both ends are held fixed. The map is
 * built once, and each step assembles new values. Usage: assembly [DEVICE] */
#include "example.h"

enum {
    ELEMENTS = 100,
    NODES = ELEMENTS + 1,
    TRIPLETS = 4 * ELEMENTS
};

int main(int argc, char **argv) {
    gsp_context *context = open_device(argc, argv);
    int32_t rows[TRIPLETS], cols[TRIPLETS];
    for (int k = 0; k < TRIPLETS; k++) {
        rows[k] = k / 4 + k % 2;
        cols[k] = k / 4 + k / 2 % 2;
    }
    gsp_contributions triplets = {
        .block_rows = NODES, .block_cols = NODES, .count = TRIPLETS, .row_index = rows, .col_index = cols};
    gsp_row_list ends = {.count = 2, .row_index = (int32_t[]){0, NODES - 1}};
    gsp_assembly *assembly;
    gsp_matrix *K;
    check(gsp_assembly_create(context, &triplets, &assembly, &K));

    double values[TRIPLETS], u[NODES], force[NODES], error = 0;
    for (int i = 0; i < NODES; i++)
        u[i] = i * i;
    for (int stiffness = 1; stiffness <= 3; stiffness++) {
        for (int k = 0; k < TRIPLETS; k++)
            values[k] = rows[k] == cols[k] ? stiffness : -stiffness;
        check(gsp_assemble(assembly, gsp_host_vector(values, TRIPLETS), K));
        check(gsp_matrix_set_identity_rows(K, &ends));
        check(gsp_spmv(K, GSP_NORMAL, 1.0, gsp_host_vector(u, NODES), 0.0, gsp_host_vector(force, NODES)));
        for (int i = 0; i < NODES; i++) /* a parabola needs the same force everywhere inside */
            error = worse(error, fabs(force[i] - (i == 0 || i == NODES - 1 ? u[i] : -2 * stiffness)));
    }
    gsp_assembly_destroy(assembly);
    gsp_matrix_destroy(K);
    gsp_context_destroy(context);
    return conclude(error, 0);
}
