/* spmv_eigen PROBLEM: Eigen's row-major product, built for this processor, on one thread and on all. */
#include "bench.h"

#include <Eigen/SparseCore>
#include <string>

static void multiply(void *user) {
    const auto &p = *static_cast<const bench_problem *>(user);
    Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> a(p.csr.rows, p.csr.cols, p.csr.count, p.csr.ptr,
                                                                     p.csr.col, p.csr.values);
    Eigen::Map<Eigen::VectorXd>(p.y, p.csr.rows).noalias() = a * Eigen::Map<const Eigen::VectorXd>(p.x, p.csr.cols);
}

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : nullptr);
    for (int threads : {Eigen::nbThreads(), 1}) {
        Eigen::setNbThreads(threads);
        bench_report("Eigen", ("csr x" + std::to_string(threads)).c_str(), bench_time(multiply, nullptr, &p));
        bench_check(&p, p.y, 0, p.csr.rows);
    }
}
