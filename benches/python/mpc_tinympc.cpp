// TinyMPC as its examples use it: warm started, with at most 100 iterations.

#include <tinympc/tiny_api.hpp>

#include "mpc_loop.h"

namespace {

using Rows = Map<const Matrix<float, Dynamic, Dynamic, RowMajor>>;
using Column = Map<const tinyVector>;

TinySolver* solver;

}  // namespace

void SetUp(const Problem& problem) {
  // Its horizon counts the first state.
  const int n = problem.states, m = problem.inputs, knots = problem.horizon + 1;
  const tinyMatrix a = Rows(problem.a, n, n), b = Rows(problem.b, n, m);
  const tinyVector q = Column(problem.q, n), r = Column(problem.r, m), drift = tinyVector::Zero(n);
  // It adds `rho` to the weights twice, so that it would solve another problem.
  const tinyVector less_q = q.array() - problem.rho, less_r = r.array() - problem.rho;
  tiny_setup(&solver, a, b, drift, less_q.asDiagonal(), less_r.asDiagonal(), problem.rho, n, m,
             knots, 0);
  const tinyMatrix states = tinyMatrix::Constant(n, knots, problem.max_state);
  const tinyMatrix inputs = tinyMatrix::Constant(m, knots - 1, problem.max_input);
  tiny_set_bound_constraints(solver, -states, states, -inputs, inputs);
  solver->settings->max_iter = 100;
}

bool Solve(const Problem& problem, const float* parameters, float* input) {
  const int n = problem.states, m = problem.inputs;
  solver->work->x.col(0) = Column(parameters, n);
  if (problem.wanted) {
    solver->work->Uref.colwise() = Column(parameters + n, m);
    // Or else it may stop before it has looked at the new reference.
    update_linear_cost(solver);
    backward_pass_grad(solver);
  }
  const bool solved = tiny_solve(solver) == 0;
  Map<tinyVector>(input, m) = solver->solution->u.col(0);
  return solved;
}
