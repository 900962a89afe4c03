/* batch_cublas LEAST MOST COUNT: cuBLAS's batched routines. They take one size a call, so each size gets a call on a
 * stream of its own. An operation with several routines is reported for each; the least time counts. */
#include "cases.h"
#include "vendor.h"

#include <cublas_v2.h>
#include <map>
#include <vector>

namespace {

/* The items of one size. The pointers are arrays on the device. */
struct group {
    cublasHandle_t handle;
    int n, count;
    double **a, **b, **c, **x, **y;
    int *pivots, *info;
};

struct session {
    bench_batch given;
    double *general, *a, *b, *c, *x, *y;
    std::vector<group> groups;
    std::function<void(const group &)> routine;

    void run() const {
        for (const group &g : groups)
            routine(g);
    }

    void restore() const {
        must(cudaMemcpy(a, general, given.offsets[given.count] * sizeof *a, cudaMemcpyDeviceToDevice));
        must(cudaDeviceSynchronize());
    }

    void measure_factoring(const char *variant, const std::function<void(const group &)> &each) {
        routine = each;
        auto restore_all = [](void *s) { static_cast<session *>(s)->restore(); };
        auto run_all = [](void *s) { static_cast<session *>(s)->run(), must(cudaDeviceSynchronize()); };
        bench_report("cuBLAS", variant, bench_time_restored(restore_all, run_all, this));
    }

    void measure_product(const char *variant, const std::function<void(const group &)> &each) {
        routine = each;
        restore();
        measure_call("cuBLAS", variant, [this] { run(); });
    }
};

double **point_at(double *values, const int64_t *offsets, const std::vector<int> &items) {
    std::vector<double *> pointers(items.size());
    for (size_t i = 0; i < items.size(); i++)
        pointers[i] = values + offsets[items[i]];
    return to_device(pointers.data(), pointers.size());
}

session make_session(const bench_batch &given) {
    int64_t values = given.offsets[given.count], rows = given.row_offsets[given.count];
    session s = {given,
                 to_device(given.general, values),
                 to_device<double>(nullptr, values),
                 to_device(given.definite, values),
                 to_device<double>(nullptr, values),
                 to_device(bench_random(rows), rows),
                 to_device<double>(nullptr, rows),
                 {},
                 {}};
    std::map<int, std::vector<int>> by_size;
    for (int i = 0; i < given.count; i++)
        by_size[given.shapes[2 * int64_t{i}]].push_back(i);
    for (const auto &[n, items] : by_size) {
        cublasHandle_t handle;
        cudaStream_t stream;
        must(cublasCreate(&handle));
        must(cudaStreamCreate(&stream));
        must(cublasSetStream(handle, stream));
        s.groups.push_back({handle, n, static_cast<int>(items.size()), point_at(s.a, given.offsets, items),
                            point_at(s.b, given.offsets, items), point_at(s.c, given.offsets, items),
                            point_at(s.x, given.row_offsets, items), point_at(s.y, given.row_offsets, items),
                            to_device<int>(nullptr, items.size() * n), to_device<int>(nullptr, items.size())});
    }
    return s;
}

void factor_lu(const group &g) {
    must(cublasDgetrfBatched(g.handle, g.n, g.a, g.n, g.pivots, g.info, g.count));
}

void measure_factorizations(session &s, int most) {
    s.measure_factoring("LU", factor_lu);
    s.measure_factoring("inverse", [](const group &g) {
        factor_lu(g);
        must(cublasDgetriBatched(g.handle, g.n, g.a, g.n, g.pivots, g.c, g.n, g.info, g.count));
    });
    if (most <= 32)
        s.measure_factoring("inverse", [](const group &g) {
            must(cublasDmatinvBatched(g.handle, g.n, g.a, g.n, g.c, g.n, g.info, g.count));
        });
    s.measure_factoring("QR", [](const group &g) {
        int info; /* on the host, unlike the others' */
        must(cublasDgeqrfBatched(g.handle, g.n, g.n, g.a, g.n, g.y, &info, g.count));
    });
}

void measure_products(session &s) {
    constexpr auto N = CUBLAS_OP_N;
    s.measure_product("GEMM", [](const group &g) {
        must(cublasDgemmBatched(g.handle, N, N, g.n, g.n, g.n, &one, g.a, g.n, g.b, g.n, &zero, g.c, g.n, g.count));
    });
    s.measure_product("GEMV", [](const group &g) {
        must(cublasDgemvBatched(g.handle, N, g.n, g.n, &one, g.a, g.n, g.x, 1, &zero, g.y, 1, g.count));
    });
    if (s.groups.size() > 1) return;
    const int n = s.groups[0].n, size = n * n;
    s.measure_product("GEMM", [&](const group &g) {
        must(cublasDgemmStridedBatched(g.handle, N, N, n, n, n, &one, s.a, n, size, s.b, n, size, &zero, s.c, n, size,
                                       g.count));
    });
    s.measure_product("GEMV", [&](const group &g) {
        must(cublasDgemvStridedBatched(g.handle, N, n, n, &one, s.a, n, size, s.x, 1, n, &zero, s.y, 1, n, g.count));
    });
}

} // namespace

int main(int argc, char **argv) {
    int most = bench_number(argc, argv, 2);
    session s = make_session(bench_make_batch(bench_number(argc, argv, 1), most, bench_number(argc, argv, 3)));
    measure_factorizations(s, most);
    measure_products(s);
}
