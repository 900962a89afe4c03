/* The command solve. */
#include "cli/cli.h"

#include <inttypes.h>

static int show_iteration(int32_t iteration, double residual, void *user) {
    show_progress(user, "iteration %d: residual %.2e", iteration, residual);
    return 0;
}

/* An array file gives a dense matrix, which most preconditioners do not take. */
static bool prepare_matrix(const options *o, session *s, gsp_matrix_info *info) {
    CHECK(gsp_matrix_get_info(s->matrix, info));
    if (info->rows != info->cols)
        return complain("%s: the matrix is %" PRId64 " x %" PRId64 ", but must be square", o->input, info->rows,
                        info->cols);
    if (info->format == GSP_FORMAT_DENSE) {
        s->second = s->matrix;
        CHECK(gsp_matrix_convert(s->second, &(gsp_conversion){.format = GSP_FORMAT_CSR}, &s->matrix));
    }
    return true;
}

static bool report_solver(const options *o, const session *s) {
    gsp_solver_info info;
    CHECK(gsp_solver_get_info(s->solver, &info));
    fprintf(report_stream(o), "solver:    %s with %s, to %g, %s on the device\n", gsp_method_name(info.method),
            gsp_preconditioner_name(info.preconditioner.kind), info.tolerance, format_bytes((double)info.bytes).text);
    return true;
}

static void report_result(const options *o, const gsp_solve_result *r) {
    FILE *out = report_stream(o);
    fprintf(out, "outcome:   %s after %d iterations, residual %.3g%s\n", gsp_outcome_name(r->outcome), r->iterations,
            r->residual, r->weighted ? "; the rows were also tested at one scale" : "");
    fprintf(out, "time:      analysis %s, factorisation %s, iterations %s\n", format_seconds(r->analysis_seconds).text,
            format_seconds(r->factor_seconds).text, format_seconds(r->iteration_seconds).text);
    fflush(out); /* so that a reason on standard error comes after it */
}

bool run_solve(const options *o, session *s) {
    gsp_matrix_info info;
    gsp_solver_options settings = o->solver;
    progress shown;
    settings.monitor = show_iteration;
    settings.user = &shown;
    if (!load_matrix(o, o->backend, s) || !prepare_matrix(o, s, &info)) return false;
    if (!load_columns(o, "b", o->rhs, info.rows, s, &s->y)) return false;
    CHECK(gsp_dense_create(s->context, info.type, GSP_DEVICE, info.rows, s->y.cols, &s->x));
    CHECK(gsp_solver_create(s->matrix, &settings, &s->solver));
    if (!report_matrix(o, s) || !report_solver(o, s)) return false;
    for (int64_t j = 0; j < s->y.cols; j++) {
        gsp_dense b, x;
        gsp_solve_result result;
        CHECK(gsp_dense_column(s->y, j, &b));
        CHECK(gsp_dense_column(s->x, j, &x));
        shown = begin_progress();
        gsp_status status = gsp_solve(s->solver, b, x, &result);
        end_progress(&shown);
        if (result.outcome != GSP_OUTCOME_FAILED) report_result(o, &result);
        CHECK(status);
    }
    return !o->output || succeeded(gsp_dense_write(s->context, s->x, o->output));
}
