/* survey_eigen PROBLEM: the operations of the survey that Eigen has. */
#include "survey.h"

#include <Eigen/SparseCore>
#include <functional>
#include <vector>

namespace {

using matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

void measure(const char *name, std::function<void()> call) {
    if (!survey_wants(name)) return;
    bench_call *adapter = [](void *user) { (*static_cast<std::function<void()> *>(user))(); };
    bench_report("Eigen", name, bench_time(adapter, nullptr, &call));
}

void keep(const matrix &made) {
    bench_require(made.nonZeros() > 0, "an empty result");
}

} // namespace

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : nullptr);
    const bench_matrix &m = p.csr;
    const matrix a = Eigen::Map<const matrix>(m.rows, m.cols, m.count, m.ptr, m.col, m.values);
    Eigen::Map<Eigen::VectorXd> x(p.x, m.cols), y(p.y, m.rows);
    measure("upload", [&] { keep(matrix(a)); });
    measure("product, CSR", [&] { y.noalias() = a * x; });
    measure("product, transposed", [&] { y.noalias() = a.transpose() * x; });
    measure("transposition", [&] { keep(a.transpose()); });
    if (survey_can_square(&m)) measure("A A, first", [&] { keep(a * a); });

    survey_triplets t = survey_contributions(&m);
    std::vector<Eigen::Triplet<double>> triplets(t.count);
    for (int64_t k = 0; k < t.count; k++)
        triplets[k] = {t.row[k], t.col[k], t.values[k]};
    measure("assembly, first", [&] {
        matrix assembled(m.rows, m.cols);
        assembled.setFromTriplets(triplets.begin(), triplets.end());
        keep(assembled);
    });
}
