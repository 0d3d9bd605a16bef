// Counts the instructions of each call on a generated robot, on the states and with the counter of
// tests/firmware/src/bin/arm.rs. Each figure is the most over the states. It prints JSON.

#include "robot.h"

#include <math.h>
#include <stdio.h>

#define N ROBOT_VELOCITIES
#define SYSTICK ((volatile uint32_t *)0xe000e010)

static float q[N], v[N], a[N], tau[N], out[N * N];
static robot_loads loads;

static int nothing(void) {
    return 0;
}

static int gravity(void) {
    return robot_gravity_torques(&loads, q, out);
}

static int inverse(void) {
    return robot_inverse_dynamics(&loads, q, v, a, tau);
}

static int mass_matrix(void) {
    return robot_mass_matrix(&loads, q, out);
}

static int forward(void) {
    return robot_forward_dynamics(&loads, q, v, tau, out);
}

int main(void) {
    int (*volatile const calls[5])(void) = {nothing, gravity, inverse, mass_matrix, forward};
    unsigned long most[5] = {0};
    int failed = 0;
    loads = robot_default_loads();
    loads.losses = ROBOT_LOSSES_NONE;
    // The longest period, on the core's clock.
    SYSTICK[1] = 0xffffff;
    SYSTICK[0] = 5;
    for (int state = 0; state < 20; state++) {
        for (int i = 0; i < N; i++) {
            q[i] = 2.5f * sinf((float)(5 * i + 37 * state));
            v[i] = 2.5f * sinf((float)(1 + 5 * i + 37 * state));
            a[i] = 2.5f * sinf((float)(2 + 5 * i + 37 * state));
        }
        for (int call = 0; call < 5; call++) {
            const uint32_t start = SYSTICK[2];
            failed += calls[call]();
            const unsigned long instructions = (((start - SYSTICK[2]) & 0xffffff) * 5 + 4) / 8;
            most[call] = instructions > most[call] ? instructions : most[call];
        }
    }
    printf("{\"gravity\":%lu,\"inverse\":%lu,\"mass_matrix\":%lu,\"forward\":%lu}\n",
           most[1] - most[0], most[2] - most[0], most[3] - most[0], most[4] - most[0]);
    return failed;
}
