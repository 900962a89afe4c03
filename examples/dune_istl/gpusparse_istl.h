/* libgpusparse behind Dune ISTL's interfaces: an operator, a preconditioner and a solver for a BCRSMatrix of scalars or
 * of square FieldMatrix blocks, in float or double. Copy this header into your project. Failures are Dune exceptions.
 */
#ifndef GPUSPARSE_ISTL_H
#define GPUSPARSE_ISTL_H

#include <gpusparse/gpusparse.h>

#include <dune/common/timer.hh>
#include <dune/istl/bcrsmatrix.hh>
#include <dune/istl/bvector.hh>
#include <dune/istl/operators.hh>
#include <dune/istl/preconditioner.hh>
#include <dune/istl/solver.hh>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

namespace gsp::istl {

inline void require(gsp_status status) {
    if (status != GSP_OK) DUNE_THROW(Dune::ISTLError, gsp_last_error());
}

namespace detail {

template <class Object>
using owner = std::unique_ptr<Object, void (*)(Object *)>;

template <class Block>
inline constexpr int block_size = Dune::IsNumber<Block>::value ? 1 : 0;
template <class Scalar, int Size>
inline constexpr int block_size<Dune::FieldMatrix<Scalar, Size, Size>> = Size;

/* A BlockVector's blocks lie back to back. */
template <class Vector>
gsp_dense view(const Vector &vector) {
    using scalar = typename Vector::field_type;
    static_assert(std::is_trivially_destructible_v<typename Vector::block_type>,
                  "the vector's blocks must be scalars or FieldVectors");
    constexpr size_t block_bytes = sizeof(typename Vector::block_type), scalar_bytes = sizeof(scalar);
    const auto *first = vector.N() ? reinterpret_cast<const scalar *>(&vector[0]) : nullptr;
    return gsp_host_vector(first, static_cast<int64_t>(vector.N() * block_bytes / scalar_bytes));
}

} // namespace detail

/* y = A x. The cpu back end reads the values where Dune keeps them, and a GPU gets a copy straight from there.
 * The matrix must outlive the operator and keep its storage. Each solve takes the values as they are;
 * before products outside a solve, call update() if they have changed. */
template <class Matrix, class Vector>
class Operator : public Dune::AssembledLinearOperator<Matrix, Vector, Vector> {
    using block = typename Matrix::block_type;
    using scalar = typename Matrix::field_type;
    static constexpr int size = detail::block_size<block>;
    static_assert(size > 0 && sizeof(block) == sizeof(scalar[size ? size * size : 1]),
                  "the matrix's blocks must be scalars or square FieldMatrices");

  public:
    Operator(gsp_context *context, const Matrix &matrix) : dune(matrix) {
        if (dune.buildStage() != Matrix::built) DUNE_THROW(Dune::ISTLError, "the matrix is not fully built");
        gsp_device_info device;
        require(gsp_context_get_info(context, &device));
        borrows = std::string_view(device.backend) == "cpu";
        storage = first_block();
        pattern = hash_pattern();

        create(context);
    }
    Operator(gsp_context *context, const Matrix &&matrix) = delete;

    void update() const {
        gsp_dense edited;
        if (hash_pattern() != pattern)
            DUNE_THROW(Dune::ISTLError, "the matrix's pattern has changed: make a new operator");
        if (borrows) { /* the values are in place already: an empty edit brings a packed copy up to date */
            require(gsp_matrix_edit_begin(handle(), &edited));
            require(gsp_matrix_edit_end(handle()));
        } else {
            require(gsp_matrix_update(handle(), gsp_host_vector(values(), blocks * size * size)));
        }
        updates++;
    }

    /* Packs the matrix for many products. */
    void optimize() {
        require(gsp_matrix_optimize(handle(), 0));
    }

    void apply(const Vector &x, Vector &y) const override {
        require(gsp_spmv(handle(), GSP_NORMAL, 1, detail::view(x), 0, detail::view(y)));
    }
    void applyscaleadd(scalar alpha, const Vector &x, Vector &y) const override {
        require(gsp_spmv(handle(), GSP_NORMAL, alpha, detail::view(x), 1, detail::view(y)));
    }
    const Matrix &getmat() const override {
        return dune;
    }
    Dune::SolverCategory::Category category() const override {
        return Dune::SolverCategory::sequential;
    }

    /* For the rest of the C API. */
    gsp_matrix *handle() const {
        if (first_block() != storage)
            DUNE_THROW(Dune::ISTLError, "the matrix was assigned to or resized, which moved it: make a new operator");
        return own.get();
    }

    uint64_t update_count() const {
        return updates;
    }

  private:
    const Matrix &dune;
    const block *storage = nullptr;
    int64_t blocks = 0;
    bool borrows = false;
    uint64_t pattern = 0;
    mutable uint64_t updates = 0;
    detail::owner<gsp_matrix> own{nullptr, gsp_matrix_destroy};

    const block *first_block() const {
        for (const auto &row : dune)
            if (row.getsize()) return row.getptr();
        return nullptr;
    }

    /* An assignment can put another pattern at the very same address. */
    uint64_t hash_pattern() const {
        constexpr uint64_t odd = 0x9e3779b97f4a7c15;
        uint64_t hash = dune.M();
        for (const auto &row : dune) {
            hash = ~hash * odd + row.getsize();
            for (size_t k = 0; k < row.getsize(); k++)
                hash = hash * odd + row.getindexptr()[k];
        }
        return hash;
    }

    const scalar *values() const {
        return reinterpret_cast<const scalar *>(storage);
    }

    /* Dune has no row pointers, and its size_t column indices can have gaps between rows, so the pattern is gathered.
     * The library copies 64-bit indices even when it borrows the values. */
    void create(gsp_context *context) {
        std::vector<int64_t> row_ptr{0}, col_index;
        for (const auto &row : dune) {
            if (row.getsize() && row.getptr() != storage + col_index.size())
                DUNE_THROW(Dune::ISTLError, "the matrix's rows were allocated one by one: pass its constructor the "
                                            "number of blocks, or use a copy of the matrix");
            col_index.insert(col_index.end(), row.getindexptr(), row.getindexptr() + row.getsize());
            row_ptr.push_back(static_cast<int64_t>(col_index.size()));
        }
        blocks = row_ptr.back();

        gsp_bsr bsr = {};
        bsr.block_rows = static_cast<int64_t>(dune.N());
        bsr.block_cols = static_cast<int64_t>(dune.M());
        bsr.blocks = blocks;
        bsr.block_size = size;
        bsr.block_order = GSP_ROW_MAJOR;
        bsr.row_ptr64 = row_ptr.data();
        bsr.col_index64 = col_index.data();
        bsr.type = gsp_type_of(values());
        bsr.memory = borrows ? GSP_DEVICE : GSP_HOST;
        if constexpr (std::is_same_v<scalar, float>)
            bsr.values_float = values();
        else
            bsr.values = values();
        gsp_matrix *matrix;
        require((borrows ? gsp_matrix_wrap_bsr : gsp_matrix_upload_bsr)(context, &bsr, &matrix));
        own.reset(matrix);
    }
};

/* Any of the library's preconditioners, for Dune's solvers. It factors for each solve and after each update() of the
 * operator, which must outlive it; with the option `keep`, only once. */
template <class Matrix, class Vector>
class Preconditioner : public Dune::Preconditioner<Vector, Vector> {
  public:
    explicit Preconditioner(const Operator<Matrix, Vector> &a, gsp_preconditioner_options options = {})
        : op(a), keeps(options.keep) {
        gsp_preconditioner *preconditioner;
        options.keep = true; /* or borrowed values would be factored at every application */
        require(gsp_preconditioner_create(op.handle(), &options, &preconditioner));
        own.reset(preconditioner);
    }

    void pre(Vector & /*x*/, Vector & /*b*/) override {
        op.update();
    }
    void post(Vector & /*x*/) override {}
    void apply(Vector &z, const Vector &r) override {
        op.handle(); /* throws if the values have moved */
        if (factored_at != op.update_count() && !keeps) require(gsp_preconditioner_refresh(own.get()));
        factored_at = op.update_count();
        require(gsp_preconditioner_apply(own.get(), detail::view(r), detail::view(z)));
    }
    Dune::SolverCategory::Category category() const override {
        return op.category();
    }

  private:
    const Operator<Matrix, Vector> &op;
    bool keeps;
    uint64_t factored_at = 0;
    detail::owner<gsp_preconditioner> own{nullptr, gsp_preconditioner_destroy};
};

/* gsp_solve in place of one of Dune's solvers, so that the vectors stay on the device between iterations. As in Dune,
 * the tolerance is a reduction of the first guess's residual. The operator must outlive it.
 */
template <class Matrix, class Vector>
class Solver : public Dune::InverseOperator<Vector, Vector> {
  public:
    explicit Solver(const Operator<Matrix, Vector> &a, const gsp_solver_options &options = {})
        : op(a), tolerance(options.tolerance), max_iterations(options.max_iterations) {
        gsp_solver *solver;
        require(gsp_solver_create(op.handle(), &options, &solver));
        own.reset(solver);
    }

    void apply(Vector &x, Vector &b, Dune::InverseOperatorResult &result) override {
        apply(x, b, tolerance, result);
    }

    void apply(Vector &x, Vector &b, double reduction, Dune::InverseOperatorResult &result) override {
        const Dune::Timer timer;
        op.update();
        require(gsp_solver_set_limits(own.get(), reduction, max_iterations));
        /* gsp_solve measures against |b|. With any tolerance met, it only reports where the first guess stands. */
        gsp_solver_info info;
        require(gsp_solver_get_info(own.get(), &info));
        const double start = x.one_norm() == 0 ? 1 : solve(x, b, std::numeric_limits<double>::max()).residual;
        /* A guess with exact boundary values under a penalty can start below the rounding of b. */
        const double least =
            std::min<double>(info.tolerance, std::numeric_limits<typename Matrix::field_type>::epsilon());
        const gsp_solve_result ours = solve(x, b, std::max(info.tolerance * start, least));
        result.converged = ours.outcome == GSP_OUTCOME_CONVERGED;
        result.iterations = ours.iterations;
        result.reduction = start == 0 ? 0 : ours.residual / start;
        result.conv_rate = std::pow(result.reduction, 1.0 / std::max(ours.iterations, 1));
        result.elapsed = timer.elapsed();
    }

    Dune::SolverCategory::Category category() const override {
        return op.category();
    }

    /* For the rest of the C API, such as gsp_solver_set_wells. */
    gsp_solver *handle() const {
        return own.get();
    }

  private:
    const Operator<Matrix, Vector> &op;
    double tolerance;
    int32_t max_iterations;

    detail::owner<gsp_solver> own{nullptr, gsp_solver_destroy};

    /* Like Dune's solvers, it reports a shortfall in the result, and throws SolverAbort if it cannot go on. */
    gsp_solve_result solve(Vector &x, const Vector &b, double relative_to_b) {
        gsp_solve_result ours;
        require(gsp_solver_set_limits(own.get(), relative_to_b, max_iterations));
        const gsp_status status = gsp_solve(own.get(), detail::view(b), detail::view(x), &ours);
        if (status != GSP_ERROR_NOT_CONVERGED) require(status);
        if (ours.outcome == GSP_OUTCOME_BREAKDOWN || ours.outcome == GSP_OUTCOME_NOT_FINITE ||
            ours.outcome == GSP_OUTCOME_SINGULAR_BLOCK)
            DUNE_THROW(Dune::SolverAbort, gsp_last_error());
        return ours;
    }
};

} // namespace gsp::istl

#endif
