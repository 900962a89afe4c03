/* Finding the long rows of a pattern (kernels/common/long_rows.h). */
#ifndef GSP_MATRIX_LONG_ROWS_H
#define GSP_MATRIX_LONG_ROWS_H

#include "matrix/matrix.h"

/* Fills pattern->long_rows[op] from the rows of op(pattern), where the device has a use for that. The first call waits.
 */
gsp_status gsp_find_long_rows(gsp_pattern *pattern, gsp_op op, const gsp_rows *rows);

#endif
