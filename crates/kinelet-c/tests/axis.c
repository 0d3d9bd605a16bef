#include "tests.h"

#include <math.h>

static void every_estimator_finds_a_steady_speed(void) {
    const size_t bytes = KINELET_ESTIMATOR_BYTES,
                 more = bytes + (size_t)8 * KINELET_WINDOW_SAMPLE_BYTES;
    kinelet_estimator *all[4];
    OK(kinelet_estimator_init_tracking_loop(block(bytes), bytes, 0.01f, 8000000, &all[0]));
    OK(kinelet_estimator_init_filtered_difference(block(bytes), bytes, 0.01f, 3000000, &all[1]));
    OK(kinelet_estimator_init_edge_timing(block(bytes), bytes, 0.01f, 100000000, &all[2]));
    OK(kinelet_estimator_init_window_fit(block(more), more, 0.01f, 2, 8, &all[3]));
    for (int method = 0; method < 4; method++) {
        float velocity = 0, acceleration = 1;
        for (int64_t tick = 0; tick < 300; tick++) {
            OK(kinelet_estimator_update(all[method], (uint64_t)tick * 1000000, 3 * tick, &velocity,
                                        &acceleration));
        }
        NEAR(velocity, 30, 1e-3f);
        NEAR(acceleration, 0, 0.1f);
        REFUSED(kinelet_estimator_update(all[method], 0, 0, &velocity, NULL), TIME);
        REFUSED(kinelet_estimator_update(all[method], 0, 0, NULL, NULL), NULL);
    }
    REFUSED(kinelet_estimator_capture(all[0], 0), INVALID);
}

static void captured_edges_give_a_speed_between_samples(void) {
    const size_t bytes = KINELET_ESTIMATOR_BYTES;
    const uint64_t period = 7300000;
    kinelet_estimator *edges;
    float velocity = 0;
    OK(kinelet_estimator_init_edge_timing(block(bytes), bytes, 0.73f, 100000000, &edges));
    for (uint64_t time = 0; time < 50000000; time += 1000000) {
        OK(kinelet_estimator_capture(edges, time - time % period));
        OK(kinelet_estimator_update(edges, time, (int64_t)(time / period), &velocity, NULL));
    }
    NEAR(velocity, 100, 1e-3f);
}

static void a_bad_estimator_is_refused(void) {
    const size_t bytes = KINELET_ESTIMATOR_BYTES,
                 more = bytes + (size_t)2 * KINELET_WINDOW_SAMPLE_BYTES;
    void *memory = block(more);
    kinelet_estimator *estimator;
    float velocity;
    REFUSED(kinelet_estimator_init_tracking_loop(NULL, bytes, 1, 0, &estimator), NULL);
    REFUSED(kinelet_estimator_init_tracking_loop(memory, bytes, 1, 0, NULL), NULL);
    REFUSED(kinelet_estimator_init_tracking_loop(memory, bytes - 1, 1, 0, &estimator), MEMORY);
    REFUSED(kinelet_estimator_init_tracking_loop(memory, bytes, NAN, 0, &estimator), INVALID);
    REFUSED(kinelet_estimator_init_window_fit(memory, more, 1, 1, 3, &estimator), MEMORY);
    REFUSED(kinelet_estimator_init_window_fit(memory, more, 1, 2, 2, &estimator), INVALID);
    REFUSED(kinelet_estimator_update(estimator, 0, 0, &velocity, NULL), NULL);
}

static void a_wall_pushes_back_up_to_the_cap(void) {
    void *memory = block(KINELET_HAPTIC_AXIS_BYTES);
    kinelet_effects effects = {.walls = {-1, 1, 2, 0}};
    kinelet_haptic_axis *axis;
    float torque;
    REFUSED(kinelet_haptic_axis_init(memory, KINELET_HAPTIC_AXIS_BYTES, &effects, &axis), INVALID);
    REFUSED(kinelet_haptic_axis_init(memory, KINELET_HAPTIC_AXIS_BYTES, NULL, &axis), NULL);
    effects.max_force = 1;
    OK(kinelet_haptic_axis_init(memory, KINELET_HAPTIC_AXIS_BYTES, &effects, &axis));
    OK(kinelet_haptic_axis_update(axis, 1.25f, 0, 1000000, &torque));
    NEAR(torque, -0.5f, 1e-6f);
    OK(kinelet_haptic_axis_update(axis, -9, 0, 1000000, &torque));
    TRUE(torque == 1);
    REFUSED(kinelet_haptic_axis_update(axis, NAN, 0, 1000000, &torque), INVALID);
    TRUE(torque == 0);
    effects = (kinelet_effects){.max_force = 1, .detents = {0, 1, 0.3f}};
    OK(kinelet_haptic_axis_set_effects(axis, &effects));
    OK(kinelet_haptic_axis_update(axis, 0.25f, 0, 1000000, &torque));
    NEAR(torque, -0.3f, 1e-6f);
    REFUSED(kinelet_haptic_axis_update(NULL, 0, 0, 0, &torque), NULL);
    REFUSED(kinelet_haptic_axis_set_effects(axis, NULL), NULL);
}

void test_axis(void) {
    every_estimator_finds_a_steady_speed();
    captured_edges_give_a_speed_between_samples();
    a_bad_estimator_is_refused();
    a_wall_pushes_back_up_to_the_cap();
}
