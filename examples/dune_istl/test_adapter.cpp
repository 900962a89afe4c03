/* Tests gpusparse_istl.h: what it assumes of Dune's storage, and Dune's conventions for solvers. */
#include "../example.h"
#include "gpusparse_istl.h"

#include <string>

namespace {

using Block = Dune::FieldMatrix<double, 2, 2>;
using Matrix = Dune::BCRSMatrix<Block>;
using Vector = Dune::BlockVector<Dune::FieldVector<double, 2>>;
using Operator = gsp::istl::Operator<Matrix, Vector>;

constexpr size_t rows = 40;
gsp_context *context;

void expect(bool condition, const char *what) {
    if (!condition) DUNE_THROW(Dune::Exception, "failed: " << what);
}

template <class Error, class Action>
void expect_refusal(const char *words, Action action) {
    std::string message;
    try {
        action();
    } catch (const Error &error) {
        message = error.what();
    }
    expect(message.find(words) != std::string::npos, words);
}

/* Tridiagonal, so that ILU(0) is exact. */
template <class Visit>
void for_each_column(size_t row, Visit visit) {
    for (size_t col = row ? row - 1 : 0; col < std::min(row + 2, rows); col++)
        visit(col);
}

template <class M>
void build_row_wise(M &a) {
    for (auto row = a.createbegin(); row != a.createend(); ++row)
        for_each_column(row.index(), [&](size_t col) { row.insert(col); });
}

void fill(Matrix &a, double diagonal) {
    for (size_t row = 0; row < rows; row++)
        for_each_column(row, [&](size_t col) {
            a[row][col] =
                row == col ? Block{{diagonal, 1}, {-2, diagonal}} : Block{{-1, 0.5}, {0, col < row ? -2. : 1}};
        });
}

Matrix tridiagonal() {
    Matrix a(rows, rows, 3 * rows, Matrix::row_wise);
    build_row_wise(a);
    fill(a, 6);
    return a;
}

template <class V = Vector>
V ramp() {
    V x(rows);
    for (size_t row = 0; row < rows; row++)
        x[row] = static_cast<float>(row);
    return x;
}

template <class M, class V>
void expect_dunes_products(const gsp::istl::Operator<M, V> &op, const char *what) {
    const V x = ramp<V>();
    V y = x;
    op.apply(x, y);
    op.applyscaleadd(2, x, y);
    op.getmat().usmv(-3, x, y);
    expect(y.one_norm() == 0, what); /* all the numbers are exact in binary */
}

void every_build_mode_is_used_or_refused() {
    Matrix oversized(rows, rows, Matrix::random), implicit(rows, rows, 2, 1.5, Matrix::implicit);
    Matrix scattered(rows, rows, Matrix::row_wise);
    expect_refusal<Dune::ISTLError>("not fully built", [&] { Operator(context, oversized).update(); });
    for (size_t row = 0; row < rows; row++)
        oversized.setrowsize(row, row ? 3 : 4);
    oversized.endrowsizes();
    for (size_t row = 0; row < rows; row++)
        for_each_column(row, [&](size_t col) { oversized.addindex(row, col), implicit.entry(row, col) = 0; });
    oversized.endindices();
    implicit.compress();
    build_row_wise(scattered);
    expect_refusal<Dune::ISTLError>("allocated one by one", [&] { Operator(context, scattered).update(); });
    Matrix copied = scattered;
    for (Matrix *a : {&oversized, &implicit, &copied}) {
        fill(*a, 6);
        expect_dunes_products(Operator(context, *a), "a build mode");
    }
}

void scalar_floats_work() {
    using Floats = Dune::BCRSMatrix<float>;
    Floats a(rows, rows, 3 * rows, Floats::row_wise);
    build_row_wise(a);
    a = 2;
    a[3][4] = 7;
    expect_dunes_products(gsp::istl::Operator<Floats, Dune::BlockVector<float>>(context, a), "floats");
}

void updates_reach_the_packed_copy_and_the_factors() {
    Matrix a = tridiagonal();
    Operator op(context, a);
    gsp_solver_options options = {};
    options.preconditioner.kind = GSP_PRECONDITIONER_ILU0;
    gsp::istl::Preconditioner preconditioner(op, options.preconditioner);
    gsp::istl::Solver solver(op, options);
    check(gsp_matrix_optimize(op.handle(), GSP_OPTIMIZE_FORCE));
    for (const double diagonal : {6, 20}) {
        fill(a, diagonal);
        op.update();
        expect_dunes_products(op, "an update");
        Vector x(rows), b = ramp();
        preconditioner.apply(x, b);
        a.mmv(x, b);
        expect(b.two_norm() < 1e-10, "the preconditioner's factors are current");
        Dune::InverseOperatorResult result;
        x = 0;
        b = 1;
        fill(a, diagonal + 1);
        solver.apply(x, b, result);
        a.mmv(x, b);
        expect(result.iterations == 1 && b.two_norm() < 1e-5, "a solve needs no update");
    }
}

void moved_storage_is_refused() {
    Matrix a = tridiagonal();
    Operator op(context, a);
    gsp::istl::Preconditioner preconditioner(op);
    Vector x = ramp(), y = x;
    const_cast<Matrix::size_type *>(a[0].getindexptr())[1] = 2; /* as by an assignment that gets the same memory */
    expect_refusal<Dune::ISTLError>("pattern has changed", [&] { op.update(); });
    a.setSize(rows, rows);
    expect_refusal<Dune::ISTLError>("make a new operator", [&] { op.apply(x, y); });
    expect_refusal<Dune::ISTLError>("make a new operator", [&] { preconditioner.apply(x, y); });
}

void the_solver_keeps_dunes_conventions() {
    Matrix a = tridiagonal();
    Operator op(context, a);
    gsp_solver_options options = {};
    options.preconditioner.kind = GSP_PRECONDITIONER_JACOBI;
    options.max_iterations = 4;
    gsp::istl::Solver solver(op, options);
    Dune::InverseOperatorResult result;

    Vector x = ramp(), b(rows);
    a.mv(x, b);
    x[5] += 1e-3;
    Vector before = b, after = b;
    a.mmv(x, before);
    solver.apply(x, b, 0.1, result);
    a.mmv(x, after);
    expect(result.converged && after.two_norm() <= 0.1 * before.two_norm(), "a good guess is still improved on");
    expect(std::abs(result.reduction - after.two_norm() / before.two_norm()) < 1e-6, "the reported reduction");

    b = 1;
    solver.apply(x, b, 1e-14, result);
    expect(!result.converged && result.iterations == 4, "the iteration limit is no exception");

    a = 0;
    op.update();
    b = 1;
    expect_refusal<Dune::SolverAbort>("singular", [&] { solver.apply(x, b, result); });
}

/* A first guess must be judged by the solver's operator, which is not always the matrix. */
void a_guess_does_not_change_the_solution() {
    const Matrix a = tridiagonal();
    Operator op(context, a);
    gsp_solver_options options = {};
    options.user = op.handle();
    options.apply_operator = [](gsp_dense x, gsp_dense y, void * /*stream*/, void *matrix) -> int {
        return gsp_spmv(static_cast<gsp_matrix *>(matrix), GSP_NORMAL, 2, x, 0, y);
    };
    gsp::istl::Solver solver(op, options);
    Dune::InverseOperatorResult result;
    Vector x = ramp(), b = ramp();
    solver.apply(x, b, 1e-12, result);
    a.usmv(-2, x, b);
    expect(result.converged && b.two_norm() < 1e-8, "the callback's system is solved");
}

void a_penalty_hides_no_other_row() {
    Matrix a = tridiagonal();
    a[1][1] = Block{{1e30, 0}, {0, 1e30}};
    Operator op(context, a);
    gsp_solver_options options = {};
    options.preconditioner.kind = GSP_PRECONDITIONER_JACOBI;
    gsp::istl::Solver solver(op, options);
    for (const double at_boundary : {0, 1}) {
        Dune::InverseOperatorResult result;
        Vector x(rows), b(rows);
        a.mv(ramp(), b);
        x = 0;
        x[1] = at_boundary;
        solver.apply(x, b, result);
        x -= ramp();
        expect(result.converged && x.infinity_norm() < 1e-3, "the rows beside a penalty are solved");
    }
}

} // namespace

int main(int argc, char **argv) try {
    context = open_device(argc, argv);
    every_build_mode_is_used_or_refused();
    scalar_floats_work();
    updates_reach_the_packed_copy_and_the_factors();
    moved_storage_is_refused();
    the_solver_keeps_dunes_conventions();
    a_guess_does_not_change_the_solution();
    a_penalty_hides_no_other_row();
    gsp_context_destroy(context);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
