// Conjugate gradients on Eigen: a library's type as state, a sparse matrix as input, and scratch
// that `prepare` rebuilds. It solves A x = 1 for a symmetric, positive definite A. Each worker has
// a run of A's rows, and the same run of every vector.
//
//     conjugate_gradients run examples/data/laplacian.mtx
#include <Eigen/SparseCore>

#include "understudy/actor.hpp"
#include "understudy/main.hpp"

using Vector = Eigen::VectorXd;

// This pair is all that it takes to store a type.
void save(understudy::Writer& out, const Vector& vector) {
  out(vector.size());
  out.array(vector.data(), vector.size());
}
void load(understudy::Reader& in, Vector& vector) {
  Eigen::Index size = 0;
  in(size);
  vector.resize(size);
  in.array(vector.data(), size);
}

struct ConjugateGradients : understudy::Actor<> {
  Input file{this, "matrix", "A in Matrix Market format"};
  Parameter<double> tolerance{this, "tolerance", 1e-10, "Length of the residual to reach", {0}};
  Constant<Shape> shape{this, "shape"};
  Constant<std::vector<SparseMatrix::Entry>> entries{this, "entries"};
  State<Vector> x{this, "x"}, r{this, "r"}, p{this, "p"};
  Gauge residual{this, "residual"};
  Eigen::SparseMatrix<double, Eigen::RowMajor> rows;  // Scratch.

  void load(Loading& /*loading*/) override {
    auto share = file.sparse_matrix();
    if (share.shape.total_rows != share.shape.columns) refuse("square");
    shape.set(share.shape);
    entries.set(std::move(share.entries));
    *x = Vector::Zero(shape->rows);
    *r = *p = Vector::Ones(shape->rows);
  }

  void prepare() override {
    std::vector<Eigen::Triplet<double>> triplets;
    for (const auto& [row, column, value] : *entries) {
      triplets.emplace_back(row - shape->first_row, column, value);
    }
    rows.resize(shape->rows, shape->columns);
    rows.setFromTriplets(triplets.begin(), triplets.end());
  }

  // Checkpoints fall between supersteps, so each takes only some of the iterations.
  void superstep(Step& step) override {
    constexpr int kIterations = 100;
    if (step.number() * kIterations > 100 * static_cast<long>(shape->columns))
      refuse("well conditioned and symmetric");
    double rho = step.all_reduce(r->squaredNorm());
    for (int iteration = 0; iteration < kIterations && std::sqrt(rho) > *tolerance; ++iteration) {
      const std::vector<double> whole_p = step.all_gather(std::span(p->data(), p->size()));
      const Vector q = rows * Vector::Map(whole_p.data(), rows.cols());
      const double curvature = step.all_reduce(p->dot(q));
      if (!(curvature > 0)) refuse("positive definite");
      *x += rho / curvature * *p;
      *r -= rho / curvature * q;
      const double before = std::exchange(rho, step.all_reduce(r->squaredNorm()));
      *p = *r + rho / before * *p;
      residual.set(std::sqrt(rho));
    }
    if (std::sqrt(rho) <= *tolerance) step.halt();
  }

  void finish(Output& output) override { output.write({{"x", *x}}); }

  void refuse(const std::string& lack) const {
    throw understudy::InputError("the matrix in " + file.shown_name() + " is not " + lack);
  }
};

int main(int argc, char** argv) { return understudy::main<ConjugateGradients>(argc, argv); }
