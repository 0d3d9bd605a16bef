// What a solver gives to mpc_loop.cpp. mpc_peers.py writes the problems.

#ifndef BENCHES_PYTHON_MPC_LOOP_H_
#define BENCHES_PYTHON_MPC_LOOP_H_

// Matrices are stored row by row.
struct Problem {
  int states, inputs, horizon, ticks;
  float max_state, max_input;
  const float *a, *b, *q, *r, *start;
  // A row of inputs for each tick, or null.
  const float* wanted;
  // DAQP's least-distance form, which its code generators also find beforehand, in double. With
  // `parameters` the state and then what is wanted, each row is within `level` of `response` times
  // them. `root` has the inputs' triangular rows and `rows` the states', each times its `scale`.
  const float *root, *rows, *response, *level, *scale;
  // TinyMPC's penalty.
  float rho;
};

extern const Problem kProblems[];
extern const int kProblemCount;

void SetUp(const Problem& problem);

// Writes the first input, and says whether the solver converged.
bool Solve(const Problem& problem, const float* parameters, float* input);

#endif  // BENCHES_PYTHON_MPC_LOOP_H_
