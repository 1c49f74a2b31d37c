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

struct ConjugateGradients : understudy::Actor<double> {
  Input file{this, "matrix", "A in Matrix Market format"};
  Parameter<double> tolerance{this, "tolerance", 1e-10, "Length of the residual to reach", {0}};
  Constant<Shape> shape{this, "shape"};
  Constant<std::vector<SparseMatrix::Entry>> entries{this, "entries"};
  State<Vector> x{this, "x"}, r{this, "r"}, p{this, "p"}, q{this, "q"};
  State<double> rho{this, "rho"};
  Sum<double> r_dot_r{this, "r_dot_r"}, p_dot_q{this, "p_dot_q"};
  Eigen::SparseMatrix<double, Eigen::RowMajor> rows;  // Scratch.

  void load(Loading& /*loading*/) override {
    auto share = file.sparse_matrix();
    if (share.shape.total_rows != share.shape.columns) refuse("square");
    shape.set(share.shape);
    entries.set(std::move(share.entries));
    *x = *p = *q = Vector::Zero(shape->rows);
    *r = Vector::Ones(shape->rows);
  }

  void prepare() override {
    std::vector<Eigen::Triplet<double>> triplets;
    for (const auto& [row, column, value] : *entries) {
      triplets.emplace_back(row - shape->first_row, column, value);
    }
    rows.resize(shape->rows, shape->columns);
    rows.setFromTriplets(triplets.begin(), triplets.end());
  }

  // An iteration takes three supersteps, since each needs what all workers made in the one before.
  void superstep(Step& step) override {
    if (step.number() % 3 == 0) descend(step.number() == 0);
    if (step.number() % 3 == 1) turn(step);
    if (step.number() % 3 == 2) multiply();
  }

  void descend(bool first) {
    if (!first && !(*p_dot_q > 0)) refuse("positive definite");
    const double alpha = first ? 0 : *rho / *p_dot_q;
    *x += alpha * *p;
    *r -= alpha * *q;
    r_dot_r.add(r->squaredNorm());
  }

  void turn(Step& step) {
    if (std::sqrt(*r_dot_r) <= *tolerance) return step.halt();
    if (step.number() > 300 * static_cast<long>(shape->columns))
      refuse("well conditioned and symmetric");
    *p = *r + (step.number() == 1 ? 0 : *r_dot_r / *rho) * *p;
    *rho = *r_dot_r;
    send_to_all({p->data(), shape->rows});
  }

  void multiply() {
    Vector whole_p(shape->columns);
    inbox().copy_to(whole_p.data());  // An inbox is in the order of the senders.
    *q = rows * whole_p;
    p_dot_q.add(p->dot(*q));
  }

  void finish(Output& output) override { output.write({{"x", *x}}); }

  void refuse(const std::string& lack) const {
    throw understudy::InputError("the matrix in " + file.path() + " is not " + lack);
  }
};

int main(int argc, char** argv) { return understudy::main<ConjugateGradients>(argc, argv); }
