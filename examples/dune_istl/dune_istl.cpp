/* dune_istl [DEVICE]: a Dune BCRSMatrix, used in place. Each step changes its values and solves twice: by Dune's
 * BiCGStab with our operator and preconditioner, and by our solver behind Dune's interface. */
#include "../example.h"
#include "gpusparse_istl.h"

#include <dune/istl/solvers.hh>

namespace {

using Matrix = Dune::BCRSMatrix<Dune::FieldMatrix<double, 2, 2>>;
using Vector = Dune::BlockVector<Dune::FieldVector<double, 2>>;

constexpr size_t side = 16, cells = side * side;
constexpr double reduction = 1e-9;

/* Given the number of blocks, Dune allocates them as one array. */
Matrix five_point_pattern() {
    Matrix a(cells, cells, 5 * cells, Matrix::row_wise);
    for (auto row = a.createbegin(); row != a.createend(); ++row) {
        const size_t cell = row.index();
        row.insert(cell);
        if (cell >= side) row.insert(cell - side);
        if (cell % side > 0) row.insert(cell - 1);
        if (cell % side < side - 1) row.insert(cell + 1);
        if (cell < cells - side) row.insert(cell + side);
    }
    return a;
}

/* Two species that diffuse and drift, while the first decays into the second. */
void assemble(Matrix &a, double decay) {
    for (auto row = a.begin(); row != a.end(); ++row)
        for (auto block = row->begin(); block != row->end(); ++block) {
            const double flux = block.index() < row.index() ? -1.5 : -1;
            if (block.index() == row.index())
                *block = {{5 + decay, 0}, {-decay, 5}};
            else
                *block = {{flux, 0}, {0, flux}};
        }
}

/* Returns the reduction of the residual, by Dune's own product. */
double solve(const char *name, Dune::InverseOperator<Vector, Vector> &solver, const Matrix &a) {
    Vector x(cells), b(cells);
    x = 0;
    b = 1;
    Vector residual = b;
    const double initial = residual.two_norm();
    Dune::InverseOperatorResult result;
    solver.apply(x, b, result);
    a.mmv(x, residual);
    printf("%s: %d iterations\n", name, result.iterations);
    return residual.two_norm() / initial;
}

} // namespace

int main(int argc, char **argv) try {
    gsp_context *context = open_device(argc, argv);
    Matrix a = five_point_pattern();
    gsp_solver_options options = {};
    options.tolerance = reduction;

    gsp::istl::Operator<Matrix, Vector> product(context, a);
    gsp_context_destroy(context); /* the operator keeps it alive */
    gsp::istl::Preconditioner preconditioner(product);
    Dune::BiCGSTABSolver<Vector> dunes_solver(product, preconditioner, reduction, 100, 0);
    gsp::istl::Solver our_solver(product, options);

    double error = 0;
    for (const double decay : {0.5, 4.0}) {
        assemble(a, decay);
        error = worse(error, solve("Dune's BiCGStab", dunes_solver, a));
        error = worse(error, solve("gsp_solve", our_solver, a));
    }
    return conclude(error, 2 * reduction);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
