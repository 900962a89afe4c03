/* survey_hip PROBLEM, survey_cuda PROBLEM: the survey's operations that the vendor's library has, by each algorithm; a
 * name's least time counts. All memory is allocated beforehand, as if it came from a pool. */
#include "survey.h"
#include "vendor_incomplete.h"

#include <string>

namespace {

void measure(const std::string &name, const std::function<void()> &call) {
    if (survey_wants(name.c_str())) measure_call(vendor_calls::NAME, name.c_str(), call);
}

/* An optimised product of ours is compared with the same ones. */
void measure_product(const std::string &kind, const std::function<void()> &call) {
    std::string name = "product, " + kind;
    if (survey_wants(name.c_str()) || survey_wants((name + ", optimised").c_str()))
        measure_call(vendor_calls::NAME, name.c_str(), call);
}

template <typename T>
T *room(size_t count) {
    return to_device<T>(nullptr, count);
}

struct operands {
    bench_problem host;
    bench_matrix csr = to_device(host.csr), bsr = to_device(host.bsr), given = host.declares_blocks ? bsr : csr;
    int32_t *row = to_device(survey_entries(&host.csr).row, csr.count);
    size_t length = size_t(csr.rows) * SURVEY_COLUMNS;
    double *x = to_device(bench_random(int64_t(length)), length), *y = room<double>(length);
    bench_matrix result = {1,
                           csr.rows,
                           csr.cols,
                           csr.count,
                           room<int32_t>(csr.rows + 1),
                           room<int32_t>(csr.count),
                           room<double>(csr.count)};
};

#ifdef GSP_FOR_CUDA
const auto PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;
const auto INDEX = CUSPARSE_INDEX_32I;
const auto BASE = CUSPARSE_INDEX_BASE_ZERO;

void survey_products(cusparseHandle_t handle, const operands &o) {
    const bench_matrix &m = o.csr;
    auto measure_one = [&](const char *kind, const vendor_product &product) {
        measure_product(kind, [&] { product(o.x, o.y); });
    };
    cusparseSpMatDescr_t coo, transposed;
    must(cusparseCreateCoo(&coo, m.rows, m.cols, m.count, o.row, m.col, m.values, INDEX, BASE, CUDA_R_64F));
    must(cusparseCreateCsc(&transposed, m.cols, m.rows, m.count, m.ptr, m.col, m.values, INDEX, INDEX, BASE,
                           CUDA_R_64F));
    for (cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2})
        measure_one("CSR", csr_product(handle, m, algorithm));
    if (o.bsr.block) measure_one("BSR", bsr_product(handle, o.bsr));
    measure_one("COO", generic_product(handle, coo, m.rows, m.cols, CUSPARSE_SPMV_COO_ALG1));
    measure_one("transposed", generic_product(handle, transposed, m.cols, m.rows, CUSPARSE_SPMV_ALG_DEFAULT));
}

void survey_conversions(cusparseHandle_t handle, const operands &o) {
    const bench_matrix &m = o.csr, &t = o.result;
    size_t bytes;
    auto transposition = [&](auto routine, auto last) {
        must(routine(handle, m.rows, m.cols, m.count, m.values, m.ptr, m.col, t.values, t.ptr, t.col, CUDA_R_64F,
                     CUSPARSE_ACTION_NUMERIC, BASE, CUSPARSE_CSR2CSC_ALG1, last));
    };
    transposition(cusparseCsr2cscEx2_bufferSize, &bytes);
    void *buffer = room<char>(bytes);
    measure("transposition", [&] { transposition(cusparseCsr2cscEx2, buffer); });
}

/* Each stage is called for the size of its buffer, and then to work. */
void survey_square(cusparseHandle_t handle, const operands &o) {
    const auto algorithm = CUSPARSE_SPGEMM_DEFAULT;
    const bench_matrix &m = o.csr;
    bench_matrix square = {1, m.rows, m.cols, 0, o.result.ptr, nullptr, nullptr};
    cusparseSpMatDescr_t a, c;
    cusparseSpGEMMDescr_t plan;
    size_t bytes[5] = {};
    void *buffer[5] = {};
    must(cusparseCreateCsr(&a, m.rows, m.cols, m.count, m.ptr, m.col, m.values, INDEX, INDEX, BASE, CUDA_R_64F));
    auto in_two_calls = [&](int first, int end, auto stage) {
        void *none[5] = {};
        stage(none);
        for (int n = first; n < end; n++)
            if (!buffer[n]) buffer[n] = room<char>(bytes[n]);
        stage(buffer);
    };
    auto again = [&] {
        must(cusparseSpGEMMreuse_compute(handle, PLAIN, PLAIN, &one, a, a, &zero, c, CUDA_R_64F, algorithm, plan));
    };
    auto first = [&] {
        int64_t rows, cols, count;
        must(cusparseSpGEMM_createDescr(&plan));
        must(cusparseCreateCsr(&c, m.rows, m.cols, 0, square.ptr, nullptr, nullptr, INDEX, INDEX, BASE, CUDA_R_64F));
        in_two_calls(0, 1, [&](void **b) {
            must(cusparseSpGEMMreuse_workEstimation(handle, PLAIN, PLAIN, a, a, c, algorithm, plan, bytes, b[0]));
        });
        in_two_calls(1, 4, [&](void **b) {
            must(cusparseSpGEMMreuse_nnz(handle, PLAIN, PLAIN, a, a, c, algorithm, plan, bytes + 1, b[1], bytes + 2,
                                         b[2], bytes + 3, b[3]));
        });
        must(cusparseSpMatGetSize(c, &rows, &cols, &count));
        if (!square.col) square.col = room<int32_t>(count), square.values = room<double>(count);
        must(cusparseCsrSetPointers(c, square.ptr, square.col, square.values));
        in_two_calls(4, 5, [&](void **b) {
            must(cusparseSpGEMMreuse_copy(handle, PLAIN, PLAIN, a, a, c, algorithm, plan, bytes + 4, b[4]));
        });
        again();
    };
    first();
    measure("A A, first", first);
    measure("A A, again", again);
}

cusparseHandle_t make_handle() {
    cusparseHandle_t handle;
    must(cusparseCreate(&handle));
    return handle;
}
#else
const auto PLAIN = rocsparse_operation_none;
const auto ROW = rocsparse_direction_row;
rocsparse_mat_descr general;

void survey_products(rocsparse_handle handle, const operands &o) {
    const bench_matrix &m = o.csr, &g = o.given;
    rocsparse_mat_info adaptive;
    must(rocsparse_create_mat_info(&adaptive));
    must(rocsparse_dcsrmv_analysis(handle, PLAIN, m.rows, m.cols, m.count, general, m.values, m.ptr, m.col, adaptive));
    auto csrmv = [&](rocsparse_operation op, rocsparse_mat_info info) {
        return [&, op, info] {
            must(rocsparse_dcsrmv(handle, op, m.rows, m.cols, m.count, &one, general, m.values, m.ptr, m.col, info, o.x,
                                  &zero, o.y));
        };
    };
    for (const char *kind : {"CSR", "DIA"}) /* it has no DIA */
        for (rocsparse_mat_info info : {adaptive, rocsparse_mat_info{}})
            if (kind == std::string("CSR") || survey_is_banded(&o.host.csr)) measure_product(kind, csrmv(PLAIN, info));
    measure_product("transposed", csrmv(rocsparse_operation_transpose, nullptr));
    measure_product("COO", [&] {
        must(rocsparse_dcoomv(handle, PLAIN, m.rows, m.cols, m.count, &one, general, m.values, o.row, m.col, o.x, &zero,
                              o.y));
    });
    measure_product("8 columns", [&] {
        must(rocsparse_dcsrmm(handle, PLAIN, PLAIN, m.rows, SURVEY_COLUMNS, m.cols, m.count, &one, general, m.values,
                              m.ptr, m.col, o.x, m.cols, &zero, o.y, m.rows));
    });
    if (g.block > 1)
        measure_product("8 columns", [&] {
            must(rocsparse_dbsrmm(handle, ROW, PLAIN, PLAIN, g.rows, SURVEY_COLUMNS, g.cols, g.count, &one, general,
                                  g.values, g.ptr, g.col, g.block, o.x, m.cols, &zero, o.y, m.rows));
        });
    const vendor_calls blocks = {o.bsr, nullptr, handle, general};
    if (o.bsr.block) measure_product("BSR", [&] { blocks.multiply(o.x, o.y); });
}

void survey_conversions(rocsparse_handle handle, const operands &o) {
    const bench_matrix &m = o.csr, &b = o.bsr, &t = o.result;
    int size = b.block ? b.block : SURVEY_BLOCK, blocks;
    size_t bytes;
    must(
        rocsparse_csr2csc_buffer_size(handle, m.rows, m.cols, m.count, m.ptr, m.col, rocsparse_action_numeric, &bytes));
    void *buffer = room<char>(bytes);
    measure("transposition", [&] {
        must(rocsparse_dcsr2csc(handle, m.rows, m.cols, m.count, m.values, m.ptr, m.col, t.values, t.col, t.ptr,
                                rocsparse_action_numeric, rocsparse_index_base_zero, buffer));
    });
    measure("COO to CSR",
            [&] { /* into a matrix of its own, as ours is */
                  must(rocsparse_coo2csr(handle, o.row, m.count, m.rows, t.ptr, rocsparse_index_base_zero));
                  must(hipMemcpyAsync(t.col, m.col, sizeof *m.col * m.count, hipMemcpyDeviceToDevice));
                  must(hipMemcpyAsync(t.values, m.values, sizeof *m.values * m.count, hipMemcpyDeviceToDevice));
            });
    double *values = nullptr;
    measure("CSR to BSR", [&] {
        must(rocsparse_csr2bsr_nnz(handle, ROW, m.rows, m.cols, general, m.ptr, m.col, size, general, t.ptr, &blocks));
        if (!values) values = room<double>(size_t(blocks) * size * size);
        must(rocsparse_dcsr2bsr(handle, ROW, m.rows, m.cols, general, m.values, m.ptr, m.col, size, general, values,
                                t.ptr, t.col));
    });
    if (!b.block) return;
    size_t count = size_t(b.count) * size * size;
    int32_t *col = room<int32_t>(count);
    values = room<double>(count);
    measure("BSR to CSR", [&] {
        must(rocsparse_dbsr2csr(handle, ROW, b.rows, b.cols, general, b.values, b.ptr, b.col, size, general, values,
                                t.ptr, col));
    });
}

void survey_square(rocsparse_handle handle, const operands &o) {
    const bench_matrix &m = o.csr;
    bench_matrix c = {1, m.rows, m.cols, 0, o.result.ptr, nullptr, nullptr};
    rocsparse_mat_info info;
    size_t bytes;
    must(rocsparse_create_mat_info(&info));
    must(rocsparse_dcsrgemm_buffer_size(handle, PLAIN, PLAIN, m.rows, m.cols, m.cols, &one, general, m.count, m.ptr,
                                        m.col, general, m.count, m.ptr, m.col, nullptr, nullptr, 0, nullptr, nullptr,
                                        info, &bytes));
    void *buffer = room<char>(bytes);
    auto multiply = [&](auto routine) {
        must(routine(handle, PLAIN, PLAIN, m.rows, m.cols, m.cols, &one, general, m.count, m.values, m.ptr, m.col,
                     general, m.count, m.values, m.ptr, m.col, nullptr, nullptr, 0, nullptr, nullptr, nullptr, general,
                     c.values, c.ptr, c.col, info, buffer));
    };
    auto first = [&] {
        must(rocsparse_csrgemm_nnz(handle, PLAIN, PLAIN, m.rows, m.cols, m.cols, general, m.count, m.ptr, m.col,
                                   general, m.count, m.ptr, m.col, nullptr, 0, nullptr, nullptr, general, c.ptr,
                                   &c.count, info, buffer));
        if (!c.col) c.col = room<int32_t>(c.count), c.values = room<double>(c.count);
        multiply(rocsparse_dcsrgemm);
    };
    first();
    measure("A A, first", first);
    measure("A A, again", [&] { multiply(rocsparse_dcsrgemm); });
    /* This one needs the buffer as the symbolic routine leaves it. */
    must(rocsparse_csrgemm_symbolic(handle, PLAIN, PLAIN, m.rows, m.cols, m.cols, general, m.count, m.ptr, m.col,
                                    general, m.count, m.ptr, m.col, nullptr, 0, nullptr, nullptr, general, c.count,
                                    c.ptr, c.col, info, buffer));
    measure("A A, again", [&] {
        must(rocsparse_dcsrgemm_numeric(handle, PLAIN, PLAIN, m.rows, m.cols, m.cols, &one, general, m.count, m.values,
                                        m.ptr, m.col, general, m.count, m.values, m.ptr, m.col, nullptr, nullptr, 0,
                                        nullptr, nullptr, nullptr, general, c.count, c.values, c.ptr, c.col, info,
                                        buffer));
    });
#if ROCSPARSE_VERSION_MAJOR >= 3
    const bench_matrix &b = o.given;
    if (b.block == 1) return;
    must(rocsparse_dbsrgemm_buffer_size(handle, ROW, PLAIN, PLAIN, b.rows, b.cols, b.cols, b.block, &one, general,
                                        b.count, b.ptr, b.col, general, b.count, b.ptr, b.col, nullptr, nullptr, 0,
                                        nullptr, nullptr, info, &bytes));
    buffer = room<char>(bytes);
    auto again = [&] {
        must(rocsparse_dbsrgemm(handle, ROW, PLAIN, PLAIN, b.rows, b.cols, b.cols, b.block, &one, general, b.count,
                                b.values, b.ptr, b.col, general, b.count, b.values, b.ptr, b.col, nullptr, nullptr, 0,
                                nullptr, nullptr, nullptr, general, c.values, c.ptr, c.col, info, buffer));
    };
    auto first_by_blocks = [&] {
        must(rocsparse_bsrgemm_nnzb(handle, ROW, PLAIN, PLAIN, b.rows, b.cols, b.cols, b.block, general, b.count, b.ptr,
                                    b.col, general, b.count, b.ptr, b.col, nullptr, 0, nullptr, nullptr, general, c.ptr,
                                    &c.count, info, buffer));
        again();
    };
    first_by_blocks();
    measure("A A, first", first_by_blocks);
    measure("A A, again", again);
#endif
}

rocsparse_handle make_handle() {
    rocsparse_handle handle;
    must(rocsparse_create_handle(&handle));
    must(rocsparse_create_mat_descr(&general));
    return handle;
}
#endif

/* It has no DILU, so its users would take ILU(0). */
void survey_incomplete(const operands &o) {
    size_t count = size_t(o.given.count) * o.given.block * o.given.block;
    vendor_calls calls = {o.given, room<double>(count)};
    auto factor = [&] {
        must(GPU(MemcpyAsync)(calls.factors, o.given.values, count * sizeof(double), GPU(MemcpyDeviceToDevice)));
        calls.factor();
    };
    bool is_factored = false;
    auto measure_phase = [&](const std::string &phase, const std::function<void()> &call) {
        if (!survey_wants(("ilu0, " + phase).c_str()) && !survey_wants(("dilu, " + phase).c_str())) return;
        if (!is_factored) calls.start(), calls.analyse(), factor();
        is_factored = true;
        measure_call(vendor_calls::NAME, ("ilu0, " + phase).c_str(), call);
    };
    measure_phase("first set-up", [&] { calls.analyse(), factor(); });
    measure_phase("set-up again", factor);
    measure_phase("application", [&] { calls.sweep(0, o.x, o.y), calls.sweep(1, o.y, o.y + o.csr.rows); });
}

} // namespace

int main(int argc, char **argv) {
    const operands o = {bench_load(argc > 1 ? argv[1] : nullptr)};
    auto *handle = make_handle();
    survey_products(handle, o);
    survey_conversions(handle, o);
    if (survey_can_square(o.host.declares_blocks ? &o.host.bsr : &o.host.csr) &&
        (survey_wants("A A, first") || survey_wants("A A, again")))
        survey_square(handle, o);
    if (vendor_calls::takes(o.given)) survey_incomplete(o);
}
