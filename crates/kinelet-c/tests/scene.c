#include "tests.h"

#include <math.h>

static const kinelet_spatial STILL = {{0, 0, 0}, {0, 0, 0}};
static kinelet_scene *scene;
static size_t ball, axle, arm, hand, turned;

static void advance(int steps) {
    for (int step = 0; step < steps; step++) {
        OK(kinelet_scene_step(scene));
    }
}

static void forces_accelerate_as_newton_says(void) {
    const kinelet_spatial push = {{4, 0, 0}, {0, 0, 0}};
    kinelet_pose pose;
    kinelet_spatial twist;
    float position, velocity, integral;
    OK(kinelet_scene_set_joint_force(scene, axle, 0.5f));
    for (int step = 0; step < 100; step++) {
        OK(kinelet_scene_apply_wrench(scene, ball, &push));
        advance(1);
    }
    OK(kinelet_scene_joint_state(scene, axle, &position, &velocity));
    OK(kinelet_scene_measure(scene, turned, &integral));
    OK(kinelet_scene_body_state(scene, ball, &pose, &twist));
    NEAR(velocity, 0.5f, 1e-4f);
    NEAR(position, 0.025f, 3e-4f);
    NEAR(integral, 0.025f, 3e-4f);
    NEAR(twist.linear[0], 0.2f, 1e-5f);
    TRUE(pose.position[1] == 5 && pose.rotation[0] == 1);
}

static void a_robot_moves_under_its_torques(void) {
    const float start[3] = {1, 0, 0}, rest[3] = {0, 0, 0}, tau[3] = {2, 0, 0};
    float q[3], v[3];
    OK(kinelet_scene_set_robot_state(scene, arm, start, 3, rest, 3));
    OK(kinelet_scene_set_robot_torques(scene, arm, tau, 3));
    advance(1);
    OK(kinelet_scene_robot_state(scene, arm, q, 3, v, 3));
    // The torque less dry friction, over the links' inertia about the waist.
    NEAR(v[0], (2 - 0.2f) / 0.1485f * 0.001f, 1e-4f);
    NEAR(q[0], 1, 1e-4f);
    REFUSED(kinelet_scene_robot_state(scene, arm, block(8), 2, v, 3), LENGTH);
    REFUSED(kinelet_scene_robot_state(scene, arm, q, 3, NULL, 3), NULL);
    REFUSED(kinelet_scene_set_robot_state(scene, arm, start, 3, block(8), 2), LENGTH);
    REFUSED(kinelet_scene_set_robot_torques(scene, arm, NULL, 3), NULL);
}

static void a_hand_feels_the_force_on_its_tool(void) {
    const kinelet_pose pose = {{0.001f, 0, 5}, {1, 0, 0, 0}};
    const kinelet_spatial push = {{0, 1, 0}, {0, 0, 0}};
    kinelet_spatial wrench;
    size_t held;
    OK(kinelet_scene_find_body("held", &held));
    OK(kinelet_scene_set_device(scene, hand, &pose, &STILL));
    for (int step = 0; step < 1000; step++) {
        OK(kinelet_scene_apply_wrench(scene, held, &push));
        advance(1);
    }
    OK(kinelet_scene_device_wrench(scene, hand, &wrench));
    NEAR(wrench.linear[1], 1, 1e-2f);
    REFUSED(kinelet_scene_device_wrench(scene, 1, &wrench), UNKNOWN);
    TRUE(wrench.linear[1] == 0);
}

static void a_restored_scene_repeats_its_run(void) {
    const size_t room = KINELET_SNAPSHOT_SCRATCH_BYTES;
    void *scratch = block(room);
    uint8_t *snapshot = block(KINELET_SNAPSHOT_BYTES);
    size_t length = KINELET_SNAPSHOT_BYTES, few = 10;
    kinelet_pose pose;
    kinelet_spatial first, second;
    REFUSED(kinelet_scene_save(scene, scratch, room, block(few), &few), MEMORY);
    REFUSED(kinelet_scene_save(scene, scratch, room - 1, snapshot, &length), MEMORY);
    REFUSED(kinelet_scene_save(scene, scratch, room, NULL, &length), NULL);
    OK(kinelet_scene_save(scene, scratch, room, snapshot, &length));
    OK(kinelet_scene_body_state(scene, ball, &pose, &first));
    OK(kinelet_scene_set_body_velocity(scene, ball, &STILL));
    REFUSED(kinelet_scene_restore(scene, scratch, room, snapshot, length - 1), SNAPSHOT);
    REFUSED(kinelet_scene_restore(scene, NULL, room, snapshot, length), NULL);
    OK(kinelet_scene_restore(scene, scratch, room, snapshot, length));
    OK(kinelet_scene_body_state(scene, ball, &pose, &second));
    TRUE(second.linear[0] == first.linear[0] && first.linear[0] > 0);
}

static void a_fault_lasts_until_it_is_cleared(void) {
    const kinelet_spatial wreck = {{0, 0, 0}, {3e38f, 3e38f, 0}};
    OK(kinelet_scene_apply_wrench(scene, ball, &wreck));
    REFUSED(kinelet_scene_step(scene), FAULT);
    REFUSED(kinelet_scene_step(scene), FAULT);
    OK(kinelet_scene_clear_fault(scene));
    advance(1);
}

static void bad_arguments_are_refused(void) {
    kinelet_pose pose = {{0, 9, 0}, {0, 0, 0, 0}};
    uint64_t hash;
    float value;
    size_t index;
    REFUSED(kinelet_scene_set_body_pose(scene, ball, &pose), INVALID);
    pose.rotation[3] = 2;
    OK(kinelet_scene_set_body_pose(scene, ball, &pose));
    REFUSED(kinelet_scene_find_joint(NULL, &index), NULL);
    REFUSED(kinelet_scene_find_joint("axle", NULL), NULL);
    REFUSED(kinelet_scene_find_joint("ball", &index), UNKNOWN);
    REFUSED(kinelet_scene_set_joint_force(scene, index, 1), UNKNOWN);
    REFUSED(kinelet_scene_set_joint_force(scene, axle, INFINITY), INVALID);
    REFUSED(kinelet_scene_joint_state(scene, axle, &value, NULL), NULL);
    REFUSED(kinelet_scene_body_state(scene, ball, &pose, NULL), NULL);
    REFUSED(kinelet_scene_apply_wrench(scene, ball, NULL), NULL);
    REFUSED(kinelet_scene_set_device(scene, hand, NULL, &STILL), NULL);
    REFUSED(kinelet_scene_measure(scene, 1, &value), UNKNOWN);
    REFUSED(kinelet_scene_hash(NULL, &hash), NULL);
    REFUSED(kinelet_scene_step(NULL), NULL);
}

void test_scene(void) {
    void *memory = block(KINELET_SCENE_BYTES);
    REFUSED(kinelet_scene_init(memory, KINELET_SCENE_BYTES - 1, &scene), MEMORY);
    OK(kinelet_scene_init(memory, KINELET_SCENE_BYTES, &scene));
    TRUE(kinelet_scene_step_ns() == 1000000 && kinelet_scene_steps() == 200);
    OK(kinelet_scene_find_body("ball", &ball));
    OK(kinelet_scene_find_joint("axle", &axle));
    OK(kinelet_scene_find_robot("arm", &arm));
    OK(kinelet_scene_find_coupler("hand", &hand));
    OK(kinelet_scene_find_measure("turned", &turned));
    forces_accelerate_as_newton_says();
    a_robot_moves_under_its_torques();
    a_hand_feels_the_force_on_its_tool();
    a_restored_scene_repeats_its_run();
    a_fault_lasts_until_it_is_cleared();
    bad_arguments_are_refused();
}
