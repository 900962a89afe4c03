#undef CELL
#define CELL(name) GSP_TYPED(cell_##name)
#include "common/cell_scalar.inc"

__device__ __forceinline__ void factor_in_shared(gsp_team team, const gsp_batch_job &job, int64_t item,
                                                 scalar *shared) {
    int rows = job.a.shapes[2 * item], cols = job.a.shapes[2 * item + 1],
        ld = rows | 1; /* odd, against bank conflicts */
    scalar *values = static_cast<scalar *>(job.a.values) + job.a.offsets[item];
    scalar *factors = shared, *work = factors + cols, *a = work + cols;
    for (int i = team.member; i < rows; i += team.width) {
        GSP_OVERLAP_LOADS
        for (int j = 0; j < cols; j++)
            a[i + j * ld] = values[i + j * rows];
    }
    for (int j = team.member; j < cols; j += team.width)
        factors[j] = 0;
    gsp_team_sync(team);
    scalar status = CELL(factor)(team, &job, a, ld, rows, cols, factors, work);
    for (int j = 0; j < cols; j++)
        for (int i = team.member; i < rows; i += team.width)
            values[i + j * rows] = a[i + j * ld];
    for (int j = team.member; j < cols; j += team.width)
        static_cast<scalar *>(job.factors)[job.col_offsets[item] + j] = factors[j];
    if (team.member == 0) gsp_record_outcome(&job, item, static_cast<int32_t>(status));
    gsp_team_sync(team);
}

__device__ __forceinline__ void run_item(gsp_team team, const gsp_batch_job &job, int64_t item, bool in_shared,
                                         scalar *shared) {
    if (job.task == GSP_TASK_MULTIPLY)
        CELL(multiply_item)(team, &job, item);
    else if (job.task == GSP_TASK_SOLVE)
        CELL(solve_item)(team, &job, item);
    else if (!in_shared)
        CELL(factor_in_place)(team, &job, item);
    else
        factor_in_shared(team, job, item, shared);
}
