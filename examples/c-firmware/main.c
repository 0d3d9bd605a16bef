// Steps a scene on a Cortex-M4F, and then raises its arm by computed torque.

#include "kinelet.h"

#include <stdio.h>
#include <stdlib.h>

#define JOINTS KINELET_ROBOT_VELOCITIES

static char scene_memory[KINELET_SCENE_BYTES], robot_memory[KINELET_ROBOT_BYTES];

static void check(kinelet_status status) {
    if (status != KINELET_OK) {
        printf("error: %s\n", kinelet_message(status));
        exit(EXIT_FAILURE); // Real firmware would switch the motors off here.
    }
}

int main(void) {
    kinelet_scene *scene;
    kinelet_robot *robot;
    size_t arm;
    uint64_t hash;
    check(kinelet_check_arithmetic());
    check(kinelet_scene_init(scene_memory, sizeof scene_memory, &scene));
    check(kinelet_robot_init(robot_memory, sizeof robot_memory, 200.0f, &robot));
    check(kinelet_scene_find_robot("arm", &arm));

    // Left alone, the scene ends with the hash that `kinelet run scene.toml` prints.
    for (uint64_t step = 0; step < kinelet_scene_steps(); step++) {
        check(kinelet_scene_step(scene));
    }
    check(kinelet_scene_hash(scene, &hash));
    printf("hash %08lx%08lx\n", (unsigned long)(hash >> 32), (unsigned long)(uint32_t)hash);

    // The scene stands in for encoders and motors.
    const float goal[JOINTS] = {0.5f, 1.0f, -0.5f};
    const float stiffness[JOINTS] = {900, 900, 900}, damping[JOINTS] = {60, 60, 60};
    const kinelet_joint_target target = {JOINTS, JOINTS, goal, NULL, NULL, stiffness, damping};
    float q[JOINTS], v[JOINTS], tau[JOINTS];
    for (int tick = 0; tick < 1000; tick++) {
        check(kinelet_scene_robot_state(scene, arm, q, JOINTS, v, JOINTS));
        check(kinelet_robot_set_state(robot, q, JOINTS, v, JOINTS));
        check(kinelet_robot_computed_torque(robot, &target, tau, JOINTS));
        check(kinelet_scene_set_robot_torques(scene, arm, tau, JOINTS));
        check(kinelet_scene_step(scene));
    }
    printf("the shoulder is at %.3f rad\n", (double)q[1]);
    return q[1] > 0.98f && q[1] < 1.02f ? EXIT_SUCCESS : EXIT_FAILURE;
}
