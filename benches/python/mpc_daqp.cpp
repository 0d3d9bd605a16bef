// DAQP as its code generators use it: a solve only moves the bounds, starts warm, and finds no
// input but the first.

#include <api.h>

#include <numeric>

#include "mpc_loop.h"

namespace {

DAQPWorkspace work;

}  // namespace

void SetUp(const Problem& problem) {
  const int variables = problem.horizon * problem.inputs;
  const int rows = variables + problem.horizon * problem.states;
  work = {};
  allocate_daqp_workspace(&work, variables, 0);
  allocate_daqp_ldp(&work, variables, rows, variables, 0, 0);
  allocate_daqp_settings(&work);
  // The default is below the rounding of `float`.
  work.settings->primal_tol = 1e-5f;
  work.m = rows;
  work.ms = variables;
  work.Rinv = const_cast<float*>(problem.root);
  work.M = const_cast<float*>(problem.rows);
  work.scaling = const_cast<float*>(problem.scale);
  work.sense = new int[rows]();
}

bool Solve(const Problem& problem, const float* parameters, float* input) {
  const float* const end = parameters + problem.states + (problem.wanted ? problem.inputs : 0);
  const float* response = problem.response;
  for (int i = 0; i < work.m; i++, response += end - parameters) {
    const float offset = std::inner_product(parameters, end, response, 0.0f);
    work.dupper[i] = problem.level[i] - offset;
    work.dlower[i] = -problem.level[i] - offset;
  }
  work.reuse_ind = 0;
  const bool solved = daqp_ldp(&work) > 0;
  const float* root = problem.root;
  for (int i = 0; i < problem.inputs; root += work.n - i, i++) {
    const float offset = problem.level[i] - work.dupper[i];
    input[i] = std::inner_product(work.u + i, work.u + work.n, root, offset) / problem.scale[i];
  }
  return solved;
}
