// The closed loop of tests/firmware/src/bin/control-cost, around another solver. It prints JSON.

#include "mpc_loop.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>

// The start-up code of a C program leaves out what only C++'s destructors need.
void* __dso_handle;
extern "C" void _fini() {}

namespace {

constexpr int kMost = 32;

void Run(const Problem& problem) {
  // The board's timer 0, at 25 MHz. Unlike SysTick, it does not wrap within a slow solve.
  auto* const timer = reinterpret_cast<volatile uint32_t*>(0x40000000);
  timer[2] = UINT32_MAX;
  timer[0] = 1;

  const int n = problem.states, m = problem.inputs;
  float x[kMost] = {}, next[kMost], u[kMost], violation = 0;
  double total = 0, worst = 0;
  int unsolved = 0;
  std::copy_n(problem.start, n, x);
  SetUp(problem);
  for (int tick = 0; tick < problem.ticks; tick++) {
    if (problem.wanted) std::copy_n(problem.wanted + tick * m, m, x + n);
    timer[1] = UINT32_MAX;
    unsolved += !Solve(problem, x, u);
    const uint32_t ticks = UINT32_MAX - timer[1];
    const double instructions = ticks * 5.0 / 8.0;
    total += instructions;
    worst = std::max(worst, instructions);
    for (int i = 0; i < n; i++) {
      next[i] = std::inner_product(x, x + n, problem.a + i * n, 0.0f) +
                std::inner_product(u, u + m, problem.b + i * m, 0.0f);
      violation = std::max(violation, std::fabs(next[i]) - problem.max_state);
    }
    for (int i = 0; i < m; i++) {
      violation = std::max(violation, std::fabs(u[i]) - problem.max_input);
    }
    std::copy_n(next, n, x);
  }
  std::printf("{\"mean\":%.0f,\"worst\":%.0f,\"violation\":%g,\"unsolved\":%d,\"end\":[",
              total / problem.ticks, worst, violation, unsolved);
  for (int i = 0; i < n; i++) std::printf(i + 1 < n ? "%g," : "%g]}\n", x[i]);
}

}  // namespace

int main() { std::for_each(kProblems, kProblems + kProblemCount, Run); }
