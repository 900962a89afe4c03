/* The float copy of a double matrix's values, from which GSP_OPTIMIZE_FLOAT_VALUES packs. Values beyond float's range
 * are left out of it, and each product adds their terms from the exact values. Only the device knows whether there are
 * any, so nothing waits. */
#ifndef GSP_MATRIX_ROUNDING_H
#define GSP_MATRIX_ROUNDING_H

#include "matrix/matrix.h"

gsp_status gsp_allocate_rounded(gsp_matrix *matrix, gsp_op op);
gsp_status gsp_round_values(gsp_matrix *matrix, gsp_op op);

/* Does nothing unless the packed form is rounded. */
gsp_status gsp_add_unrounded_values(gsp_matrix *matrix, gsp_op op, const gsp_product *product);

#endif
