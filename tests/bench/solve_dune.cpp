/* solve_dune PROBLEM: Dune ISTL's BiCGStab with ILU(0), for blocks of 1 to 3. The factors keep their storage from step
 * to step, and are resorted for faster sweeps, as in OPM Flow. */
#include "systems.h"

#include <dune/istl/bcrsmatrix.hh>
#include <dune/istl/ilu.hh>
#include <dune/istl/operators.hh>
#include <dune/istl/solvers.hh>

#include <cstring>

namespace {

template <int Block>
class newton_step : Dune::Preconditioner<Dune::BlockVector<Dune::FieldVector<double, Block>>,
                                         Dune::BlockVector<Dune::FieldVector<double, Block>>> {
    using block = Dune::FieldMatrix<double, Block, Block>;
    using matrix = Dune::BCRSMatrix<block>;
    using vector = Dune::BlockVector<Dune::FieldVector<double, Block>>;

    const bench_matrix &given;
    const double *rhs;
    matrix a, factors;
    Dune::ILU::CRS<block> lower, upper;
    std::vector<block> inverses;
    vector b, x;

    void pre(vector & /*x*/, vector & /*b*/) override {}
    void post(vector & /*x*/) override {}
    void apply(vector &z, const vector &r) override {
        Dune::ILU::blockILUBacksolve(lower, upper, inverses, z, r);
    }
    Dune::SolverCategory::Category category() const override {
        return Dune::SolverCategory::sequential;
    }

    int run(double tolerance) {
        size_t bytes = sizeof(block) * given.count;
        std::memcpy(&a[0].begin()->operator[](0)[0], given.values, bytes);
        std::memcpy(&factors[0].begin()->operator[](0)[0], given.values, bytes);
        std::memcpy(&b[0][0], rhs, sizeof(double) * b.dim());
        x = 0;
        Dune::ILU::blockILU0Decomposition(factors);
        lower.values_.clear(), lower.cols_.clear(), upper.values_.clear(), upper.cols_.clear();
        Dune::ILU::convertToCRS(factors, lower, upper, inverses);
        Dune::MatrixAdapter<matrix, vector, vector> product(a);
        Dune::InverseOperatorResult result;
        Dune::BiCGSTABSolver<vector>(product, *this, tolerance, BENCH_MOST_ITERATIONS, 0).apply(x, b, result);
        return result.converged ? result.iterations : -1;
    }

  public:
    newton_step(const bench_matrix &m, const double *side)
        : given(m), rhs(side), a(m.rows, m.rows, m.count, matrix::row_wise), b(m.rows), x(m.rows) {
        for (auto row = a.createbegin(); row != a.createend(); ++row)
            for (int32_t k = m.ptr[row.index()]; k < m.ptr[row.index() + 1]; k++)
                row.insert(m.col[k]);
        factors = a;
    }

    void measure(const bench_problem &p) {
        bench_solver solver = {
            "Dune", [](double tolerance, void *user) { return static_cast<newton_step *>(user)->run(tolerance); },
            [](void *user) -> const double * { return &static_cast<newton_step *>(user)->x[0][0]; }, nullptr, this};
        bench_measure_solver(&p, &solver);
    }
};

} // namespace

int main(int argc, char **argv) try {
    bench_problem p = bench_load(argc > 1 ? argv[1] : nullptr);
    const bench_matrix &m = p.declares_blocks ? p.bsr : p.csr;
    if (m.block == 1) newton_step<1>(m, p.rhs).measure(p);
    if (m.block == 2) newton_step<2>(m, p.rhs).measure(p);
    if (m.block == 3) newton_step<3>(m, p.rhs).measure(p);
} catch (const std::exception &error) { /* a breakdown or a singular block: this peer then has no time */
    fprintf(stderr, "Dune: %s\n", error.what());
}
