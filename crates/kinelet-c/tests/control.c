#include "tests.h"

#include <math.h>

// A 1 kg mass, in steps of 0.1 s.
static const float A[4] = {1, 0.1f, 0, 1}, B[2] = {0.005f, 0.1f}, Q[4] = {10, 0, 0, 1}, R = 0.1f;

static void a_move_takes_the_textbook_time(void) {
    const kinelet_limits limits[2] = {{1, 2, 10, 0, 0}, {1, 2, 10, -2, 2}};
    const size_t bytes = kinelet_trajectory_bytes(2);
    const float zeros[2] = {0}, goal[2] = {3, -1}, beyond[2] = {0, 3}, ones[2] = {1, 1};
    void *memory = block(bytes);
    kinelet_trajectory *path;
    float p[2], v[2], a[2];
    uint64_t remaining;
    TRUE(bytes <= 2 * (size_t)KINELET_TRAJECTORY_BYTES_PER_AXIS);
    REFUSED(kinelet_trajectory_init(memory, bytes - 1, limits, zeros, 2, &path), MEMORY);
    REFUSED(kinelet_trajectory_init(memory, bytes, limits, zeros, SIZE_MAX, &path), MEMORY);
    OK(kinelet_trajectory_init(memory, bytes, limits, zeros, 2, &path));
    OK(kinelet_trajectory_move_to(path, goal, 2));
    REFUSED(kinelet_trajectory_move_to(path, beyond, 2), LIMITS);
    REFUSED(kinelet_trajectory_move_to(path, goal, 1), LENGTH);
    REFUSED(kinelet_trajectory_step(path, 1000000000, p, v, NULL, 2, NULL), NULL);
    OK(kinelet_trajectory_step(path, 1850000000, p, v, a, 2, &remaining));
    NEAR((float)remaining, 1.85e9f, 1e3f);
    NEAR(p[0], 1.5f, 1e-5f);
    NEAR(p[1], -0.5f, 1e-5f);
    OK(kinelet_trajectory_set_limits(path, limits, 2, false));
    OK(kinelet_trajectory_restart(path, zeros, ones, zeros, ones, true, 2));
    OK(kinelet_trajectory_shift(path, 0, -5));
    OK(kinelet_trajectory_step(path, 9000000000, p, v, a, 2, NULL));
    NEAR(p[0], 4, 1e-5f);
    TRUE(v[0] == 1 && p[1] == 2 && v[1] == 0);
    OK(kinelet_trajectory_move_at(path, zeros, 2));
}

static void an_mpc_is_the_lqr_until_it_meets_a_bound(void) {
    const float speed[2] = {0, 1}, lower = -2, upper = 2, near[2] = {0.01f, 0}, far[2] = {-3, 0.4f};
    const float lost[2] = {NAN, 0}, fast[2] = {0, 2}, zeros[2] = {0};
    const kinelet_bound bound = {.states = speed, .lower = -0.5f, .upper = 0.5f};
    kinelet_mpc_def def = {2, 1, 10, A, B, Q, &R, NULL, NULL, &lower, &upper, &bound, 1, 0};
    const size_t bytes = kinelet_design_bytes(2, 1);
    void *scratch = block(bytes);
    kinelet_mpc *mpc;
    kinelet_report report;
    float gain[2], u;
    REFUSED(kinelet_lqr(scratch, bytes, 2, 1, A, zeros, Q, &R, gain), NO_GAIN);
    OK(kinelet_lqr(scratch, bytes, 2, 1, A, B, Q, &R, gain));
    OK(kinelet_mpc_init(block(kinelet_mpc_bytes(&def)), kinelet_mpc_bytes(&def), &def, &mpc));
    OK(kinelet_mpc_solve(mpc, near, 2, &u, 1, &report));
    NEAR(u, -0.01f * gain[0], 1e-6f);
    OK(kinelet_mpc_solve(mpc, fast, 2, &u, 1, &report));
    TRUE(report.solution == KINELET_INFEASIBLE && u == -2);
    OK(kinelet_mpc_solve(mpc, far, 2, &u, 1, &report));
    TRUE(report.solution == KINELET_OPTIMAL);
    u = 0;
    REFUSED(kinelet_mpc_solve(mpc, lost, 2, &u, 1, &report), INVALID);
    NEAR(u, 1, 1e-4f);
    OK(kinelet_mpc_set_bound(mpc, 0, -9, 9));
    OK(kinelet_mpc_set_input_bounds(mpc, &lower, &R, 1));
    OK(kinelet_mpc_solve(mpc, far, 2, &u, 1, &report));
    TRUE(u == R);
    OK(kinelet_mpc_replace(mpc, &def));
    OK(kinelet_mpc_set_reference(mpc, near, 2, NULL, 0));
    OK(kinelet_mpc_solve(mpc, near, 2, &u, 1, &report));
    NEAR(u, 0, 1e-6f);
    def.horizon = 11;
    REFUSED(kinelet_mpc_replace(mpc, &def), INVALID);
}

static void a_random_walks_filter_has_the_golden_ratio(void) {
    const size_t bytes = kinelet_design_bytes(1, 1);
    const float one = 1;
    float gain;
    OK(kinelet_kalman_gain(block(bytes), bytes, 1, 1, &one, &one, &one, &one, &gain));
    NEAR(gain, 0.618034f, 1e-5f);
}

static void a_rolling_wheel_has_one_freedom(void) {
    const float a[4][4] = {
        {1, 0, 0.08f, 0.01f}, {0, 1, 0.16f, 0.02f}, {0, 0, 0.8f, 0.1f}, {0, 0, 1.6f, 0.2f}};
    const float b[4] = {0.01f, 0.02f, 0.2f, 0.4f};
    const size_t bytes = kinelet_design_bytes(4, 1), both[2] = {0, 1};
    void *scratch = block(bytes);
    float new_a[16], new_b[4];
    REFUSED(kinelet_reduce_model(scratch, bytes, 2, 1, a[0], b, both, 2, new_a, new_b), FREEDOMS);
    OK(kinelet_reduce_model(scratch, bytes, 2, 1, a[0], b, both, 1, new_a, new_b));
    for (int i = 0; i < 4; i++) {
        NEAR(new_a[i], A[i], 1e-6f);
    }
}

static void a_qp_finds_the_nearest_point(void) {
    const float h[4] = {1, 0, 0, 1}, sum[2] = {1, 1}, g[2] = {-2, -1};
    const float lower[3] = {-INFINITY, 0.25f, -INFINITY}, upper[3] = {INFINITY, INFINITY, 1};
    const size_t bytes = kinelet_qp_bytes(2, 1);
    kinelet_qp *qp;
    kinelet_report report;
    float x[2];
    OK(kinelet_qp_init(block(bytes), bytes, 2, 1, 0, &qp));
    REFUSED(kinelet_qp_solve(qp, g, x, 2, &report), INVALID);
    OK(kinelet_qp_set_matrices(qp, h, sum, 2, 1));
    REFUSED(kinelet_qp_set_bounds(qp, lower, upper, 2), LENGTH);
    OK(kinelet_qp_set_bounds(qp, lower, upper, 3));
    OK(kinelet_qp_solve(qp, g, x, 2, &report));
    TRUE(report.solution == KINELET_OPTIMAL && x[1] == 0.25f);
    NEAR(x[0], 0.75f, 1e-6f);
}

static void the_derivatives_by_the_inputs_undo_each_other(void) {
    const float q[3] = {0.3f, 0.5f, -0.7f}, v[3] = {1, -1, 0.5f}, a[3] = {2, 1, -3};
    kinelet_robot *robot;
    float tau[3], back[3], inverse[27], forward[27], momenta[18];
    OK(kinelet_robot_init(block(KINELET_ROBOT_BYTES), KINELET_ROBOT_BYTES, 100, &robot));
    REFUSED(kinelet_robot_inverse_dynamics_derivatives(robot, a, tau, inverse, 3), INVALID);
    OK(kinelet_robot_set_state(robot, q, 3, v, 3));
    REFUSED(kinelet_robot_inverse_dynamics_derivatives(robot, a, tau, NULL, 3), NULL);
    OK(kinelet_robot_inverse_dynamics_derivatives(robot, a, tau, inverse, 3));
    OK(kinelet_robot_forward_dynamics_derivatives(robot, tau, back, forward, 3));
    for (int i = 0; i < 3; i++) {
        float product = 0;
        for (int k = 0; k < 3; k++) {
            product += inverse[18 + 3 * i + k] * forward[18 + 3 * k + i];
        }
        NEAR(product, 1, 1e-5f);
        NEAR(back[i], a[i], 1e-4f);
    }
    // The waist lifts nothing, and the shoulder does.
    OK(kinelet_robot_centroidal_momentum_matrix(robot, momenta, 3));
    NEAR(momenta[6], 0, 1e-6f);
    TRUE(momenta[7] > 0.1f);
}

void test_control(void) {
    a_move_takes_the_textbook_time();
    an_mpc_is_the_lqr_until_it_meets_a_bound();
    a_random_walks_filter_has_the_golden_ratio();
    a_rolling_wheel_has_one_freedom();
    a_qp_finds_the_nearest_point();
    the_derivatives_by_the_inputs_undo_each_other();
}
