// Prints a hash of each kind of answer that a generated robot gives. `programs/answers.rs` asks the
// generated Rust the same questions, in the same order.

#include "robot.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define N ROBOT_VELOCITIES

enum { GRAVITY, INVERSE, FORWARD, MASS, POSE, JACOBIAN, FRICTION, DRIVE, KINDS };

static uint32_t hashes[KINDS], seed;
static float q[ROBOT_POSITIONS], v[N], a[N], out[N * (N + 6)];

static float draw(float size) {
    seed = seed * 1664525u + 1013904223u;
    return ((float)(seed >> 8) / 8388608.0f - 1.0f) * size;
}

static void fill(float *values, int count, float size) {
    for (int i = 0; i < count; i++) {
        values[i] = draw(size);
    }
}

static void note(int kind, int status, const float *values, int count) {
    hashes[kind] = hashes[kind] * 31u + (uint32_t)status;
    for (int i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        hashes[kind] = ((hashes[kind] << 5 | hashes[kind] >> 27) ^ bits) * 16777619u;
    }
}

static void ask_dynamics(const robot_loads *loads, int frame) {
    robot_pose pose;
    note(GRAVITY, robot_gravity_torques(loads, q, out), out, N);
    note(INVERSE, robot_inverse_dynamics(loads, q, v, a, out), out, N);
    note(FORWARD, robot_forward_dynamics(loads, q, v, a, out), out, N);
    note(MASS, robot_mass_matrix(loads, q, out), out, N * N);
    note(POSE, robot_frame_pose(frame, q, &pose), pose.position, 3);
    note(POSE, 0, pose.rotation, 4);
    note(JACOBIAN, robot_frame_jacobian(frame, q, out, NULL), out, 6 * N);
}

static void ask_drive(int joint, float size) {
    const float velocity = draw(size), load = draw(30.0f);
    note(FRICTION, robot_friction(joint, velocity, load, out), out, 1);
    if (robot_drive_torque(joint, load, out) != ROBOT_ERROR_DRIVE) {
        note(DRIVE, 0, out, 1);
        note(DRIVE, robot_drive_current(joint, load, out), out, 1);
    }
    if (robot_drive_velocity(joint, load, out) != ROBOT_ERROR_ENCODER) {
        note(DRIVE, 0, out, 1);
        note(DRIVE, robot_drive_position(joint, (int64_t)(load * 1e8f), out), out, 1);
    }
}

// What only C can get wrong.
static void refusals(void) {
    robot_loads loads = robot_default_loads();
    out[0] = 1.0f;
    assert(robot_gravity_torques(NULL, NULL, out) == ROBOT_ERROR_NULL && out[0] == 0.0f);
    assert(robot_gravity_torques(NULL, q, NULL) == ROBOT_ERROR_NULL);
    assert(robot_inverse_dynamics(NULL, q, NULL, a, out) == ROBOT_ERROR_NULL);
    assert(robot_forward_dynamics(NULL, q, v, NULL, out) == ROBOT_ERROR_NULL);
    assert(robot_mass_matrix(NULL, q, NULL) == ROBOT_ERROR_NULL);
    assert(robot_frame_pose(0, q, NULL) == ROBOT_ERROR_NULL);
    assert(robot_frame_jacobian(0, q, NULL, NULL) == ROBOT_ERROR_NULL);
    assert(robot_frame_jacobian(-1, q, out, NULL) == ROBOT_ERROR_FRAME);
    assert(robot_friction(N, 0.0f, 0.0f, out) == ROBOT_ERROR_JOINT);
    assert(robot_friction(0, NAN, 0.0f, out) == ROBOT_ERROR_NOT_FINITE);
    assert(robot_transmission(v, a, NULL, out) == ROBOT_ERROR_NULL);
    assert(robot_drive_current(-1, 0.0f, out) == ROBOT_ERROR_JOINT);
    assert(robot_drive_current(0, INFINITY, out) != ROBOT_OK && out[0] == 0.0f);
    assert(robot_set_payload(&loads, 0, -1.0f, NULL, NULL) == ROBOT_ERROR_LOADS);
    assert(robot_set_payload(&loads, 0, NAN, NULL, NULL) != ROBOT_OK && !loads.has_payload);
    loads.losses = 4;
    assert(robot_inverse_dynamics(&loads, q, v, a, out) == ROBOT_ERROR_LOADS);
    assert(strstr(robot_message(ROBOT_ERROR_FRAME), "frame") && robot_message(99));
}

int main(void) {
    static const float INERTIA[6] = {3e-3f, 4e-3f, 5e-3f, 1e-4f, 2e-4f, 3e-4f};
    robot_pose pose;
    int frames = 1;
    fill(q, ROBOT_POSITIONS, 1.0f);
    while (robot_frame_pose(frames, q, &pose) == ROBOT_OK) {
        frames++;
    }
    refusals();
    for (int round = 0; round < 200; round++) {
        robot_loads loads = robot_default_loads();
        float center[3];
        fill(q, ROBOT_POSITIONS, round % 10 == 9 ? ldexpf(1.0f, 12 + round / 2) : 3.0f);
        fill(v, N, round % 7 == 0 ? 0.0f : 2.0f);
        fill(a, N, 5.0f);
        fill(loads.gravity, 3, 10.0f);
        fill(center, 3, 0.1f);
        loads.losses = round % 4;
        if (round % 3 == 0) {
            robot_set_payload(&loads, round / 3 % frames, 0.7f, center, INERTIA);
        }
        float *const spoilt[4] = {q, v, a, loads.gravity};
        if (round >= 196) {
            *spoilt[round - 196] = INFINITY;
        }
        ask_dynamics(round % 5 == 0 ? NULL : &loads, round % (frames + 1));
        note(FRICTION, robot_transmission(v, a, q, out), out, N);
        for (int joint = 0; joint < N; joint++) {
            ask_drive(joint, ldexpf(2.0f, -(round % 12)));
        }
    }
    for (int kind = 0; kind < KINDS; kind++) {
        printf("%08lx\n", (unsigned long)hashes[kind]);
    }
    return 0;
}
