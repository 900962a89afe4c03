/* through_dune PROBLEM: the solve and the product through examples/dune_istl's adapter, against the C calls, for blocks
 * of 1 or 3. The solve is timed as our solver behind Dune's interface, and as Dune's BiCGStab over our two parts. */
#include "../../examples/dune_istl/gpusparse_istl.h"
#include "side_by_side.h"

#include <dune/istl/solvers.hh>

namespace {

template <int Block>
class routes {
    using matrix = Dune::BCRSMatrix<Dune::FieldMatrix<double, Block, Block>>;
    using vector = Dune::BlockVector<Dune::FieldVector<double, Block>>;

    const bench_problem &problem;
    matrix a;
    vector b, x, y;
    gsp::istl::Operator<matrix, vector> product;
    gsp::istl::Preconditioner<matrix, vector> preconditioner;
    gsp::istl::Solver<matrix, vector> ours;
    Dune::BiCGSTABSolver<vector> dunes;

    static matrix assemble(const bench_matrix &m) {
        matrix result(m.rows, m.rows, m.count, matrix::row_wise);
        for (auto row = result.createbegin(); row != result.createend(); ++row)
            for (int32_t k = m.ptr[row.index()]; k < m.ptr[row.index() + 1]; k++)
                row.insert(m.col[k]);
        std::copy_n(m.values, int64_t{m.count} * Block * Block, &(*result[0].begin())[0][0]);
        return result;
    }

    static routes &self(void *user) {
        return *static_cast<routes *>(user);
    }

    int step(Dune::InverseOperator<vector, vector> &solver, double tolerance) {
        Dune::InverseOperatorResult result;
        std::copy_n(problem.rhs, b.dim(), &b[0][0]);
        y = 0;
        solver.apply(y, b, tolerance, result);
        return result.converged ? result.iterations : -1;
    }

  public:
    routes(gsp_context *context, const bench_problem &p)
        : problem(p), a(assemble(*bench_declared(&p))), b(a.N()), x(a.N()), y(a.N()), product(context, a),
          preconditioner(product), ours(product), dunes(product, preconditioner, 1, BENCH_MOST_ITERATIONS, 0) {
        std::copy_n(p.x, x.dim(), &x[0][0]);
    }

    void compare() {
        const bench_route both[] = {
            {"Dune", [](double tolerance, void *user) { return self(user).step(self(user).ours, tolerance); },
             [](void *user) { self(user).product.optimize(); },
             [](void *user) { self(user).product.apply(self(user).x, self(user).y); }, &y[0][0], this},
            {"Dune's BiCGStab",
             [](double tolerance, void *user) { return self(user).step(self(user).dunes, tolerance); }, nullptr,
             nullptr, &y[0][0], this}};
        bench_compare_with_c(&problem, both, 2);
    }
};

} // namespace

int main(int argc, char **argv) try {
    const bench_problem p = bench_load(argc > 1 ? argv[1] : nullptr);
    const int block = bench_declared(&p)->block;
    bench_require(p.rhs && (block == 1 || block == 3), "the problem needs a right-hand side, and blocks of 1 or 3");
    gsp_context *context;
    gsp::istl::require(gsp_context_create("cpu", &context));
    if (block == 1) routes<1>(context, p).compare();
    if (block == 3) routes<3>(context, p).compare();
} catch (const std::exception &error) {
    bench_require(false, error.what());
}
