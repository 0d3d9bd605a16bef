// Prints a hash of each kind of answer that a generated robot gives. `programs/answers.rs` asks the
// generated Rust the same questions, in the same order.

#include "robot.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define N ROBOT_VELOCITIES

enum { GRAVITY, INVERSE, FORWARD, MASS, POSE, JACOBIAN, FRICTION, DRIVE, ENCODER, KINDS };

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

static void ask_position(robot_encoders *encoders, int joint, int64_t count) {
    note(ENCODER, robot_drive_position(encoders, joint, count, out), out, 1);
}

// Each way to start an encoder, and the positions that follow.
static void ask_encoder(int joint, int round) {
    static const float ENDLESS[2] = {-INFINITY, INFINITY};
    robot_encoders encoders;
    memset(&encoders, 0, sizeof encoders);
    const float middle = draw(round % 16 == 1 ? 1e30f : 8.0f), reach = draw(3.0f) + 2.9f;
    const float wide[2] = {middle - reach, middle + reach};
    const float narrow[2] = {middle - reach / 100.0f, middle + reach / 100.0f};
    const float *const limits[4] = {NULL, wide, narrow, ENDLESS};
    const float size = round % 3 == 0 ? 510.0f : round % 3 == 1 ? 2100.0f : 8300.0f;
    const int64_t count = (int64_t)draw(3e9f), first = (int64_t)(draw(size) + size - 9.0f);
    ask_position(&encoders, joint, count);
    note(ENCODER, robot_drive_trust_zero(&encoders, joint), out, 0);
    ask_position(&encoders, joint, count);
    note(ENCODER, robot_drive_home(&encoders, joint, first, middle), out, 0);
    ask_position(&encoders, joint, count);
    note(ENCODER, robot_drive_find_turn(&encoders, joint, first, limits[round % 4]), out, 0);
    ask_position(&encoders, joint, first);
    // Half a turn of 4,096 counts, and then anywhere.
    ask_position(&encoders, joint, (first + 2048) % 4096);
    for (int i = 0; i < 4; i++) {
        ask_position(&encoders, joint, (int64_t)(draw(size) + size - 9.0f));
    }
}

static void ask_drive(int joint, int round) {
    const float velocity = draw(ldexpf(2.0f, -(round % 12))), load = draw(30.0f);
    robot_command command;
    note(FRICTION, robot_friction(joint, velocity, load, out), out, 1);
    if (robot_drive_torque(joint, load, out) != ROBOT_ERROR_DRIVE) {
        note(DRIVE, 0, out, 1);
        note(DRIVE, robot_drive_current(joint, load, out), out, 1);
        note(DRIVE, robot_drive_command(joint, load, &command), &command.current, 1);
        note(DRIVE, command.saturated, &command.torque, 1);
    }
    if (robot_drive_velocity(joint, load, out) != ROBOT_ERROR_ENCODER) {
        note(DRIVE, 0, out, 1);
        ask_encoder(joint, round);
    }
}

// The self-check, in each mode that this processor has.
static void other_arithmetic(void) {
#if defined(__arm__) && defined(__ARM_FP)
    const unsigned usual = __builtin_arm_get_fpscr(), flush = 1u << 24, to_zero = 3u << 22;
#define SET_MODE __builtin_arm_set_fpscr
#elif defined(__SSE__)
    const unsigned usual = __builtin_ia32_stmxcsr(), flush = 1u << 15, to_zero = 3u << 13;
#define SET_MODE __builtin_ia32_ldmxcsr
#endif
#ifdef SET_MODE
    SET_MODE(usual | flush);
    assert(robot_check_arithmetic() == ROBOT_ERROR_SUBNORMAL);
    SET_MODE(usual | to_zero);
    assert(robot_check_arithmetic() == ROBOT_ERROR_ROUNDING);
    SET_MODE(usual);
#endif
    assert(robot_check_arithmetic() == ROBOT_OK);
}

// What only C can get wrong.
static void refusals(void) {
    static robot_encoders encoders;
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
    assert(robot_drive_command(0, 0.0f, NULL) == ROBOT_ERROR_NULL);
    assert(robot_drive_position(NULL, 0, 0, out) == ROBOT_ERROR_NULL);
    assert(robot_drive_find_turn(NULL, 0, 0, NULL) == ROBOT_ERROR_NULL);
    assert(robot_drive_trust_zero(&encoders, N) == ROBOT_ERROR_JOINT);
    assert(robot_drive_home(&encoders, 0, 0, NAN) != ROBOT_OK);
    assert(robot_drive_position(&encoders, 0, 0, out) != ROBOT_OK);
    assert(robot_set_payload(&loads, 0, -1.0f, NULL, NULL) == ROBOT_ERROR_LOADS);
    assert(robot_set_payload(&loads, 0, NAN, NULL, NULL) != ROBOT_OK && !loads.has_payload);
    loads.losses = 4;
    assert(robot_inverse_dynamics(&loads, q, v, a, out) == ROBOT_ERROR_LOADS);
    assert(strstr(robot_message(ROBOT_ERROR_FRAME), "frame") && robot_message(99));
    assert(strstr(robot_message(ROBOT_ERROR_FUSED), "fused"));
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
    other_arithmetic();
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
            ask_drive(joint, round);
        }
    }
    for (int kind = 0; kind < KINDS; kind++) {
        printf("%08lx\n", (unsigned long)hashes[kind]);
    }
    return 0;
}
