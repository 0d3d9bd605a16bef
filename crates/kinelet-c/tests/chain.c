#include "tests.h"

// For the five-bar, whose two motors carry all four links.
void test_chain(void) {
    const float q[2] = {2.1f, 1.0f}, still[2] = {0, 0}, apart[2] = {3.14f, 0}, limp[2] = {0, 0};
    kinelet_robot *robot;
    kinelet_pose tip, end;
    size_t frames[2];
    float bare[2], loaded[2];
    TRUE(KINELET_ROBOT_POSITIONS == 2 && KINELET_ROBOT_VELOCITIES == 2);
    OK(kinelet_robot_init(block(KINELET_ROBOT_BYTES), KINELET_ROBOT_BYTES, 200, &robot));
    OK(kinelet_robot_find_frame("tip", &frames[0]));
    OK(kinelet_robot_find_frame("right_end", &frames[1]));
    OK(kinelet_robot_set_state(robot, q, 2, still, 2));
    OK(kinelet_robot_frame_pose(robot, frames[0], &tip));
    OK(kinelet_robot_frame_pose(robot, frames[1], &end));
    NEAR(tip.position[0], end.position[0], 1e-6f);
    NEAR(tip.position[2], end.position[2], 1e-6f);

    // By virtual work, a payload costs each motor its weight times the rate at which it lifts it.
    OK(kinelet_robot_gravity_compensation(robot, bare, 2));
    OK(kinelet_robot_observe(robot, 1000000, limp, loaded, 2));
    OK(kinelet_robot_set_payload(robot, frames[0], 0.5f, 0, 0, 0));
    OK(kinelet_robot_gravity_compensation(robot, loaded, 2));
    const float turned[2] = {q[0], q[1] + 0.001f};
    OK(kinelet_robot_set_state(robot, turned, 2, still, 2));
    OK(kinelet_robot_frame_pose(robot, frames[0], &end));
    NEAR(loaded[1] - bare[1], 0.5f * 9.81f * (end.position[2] - tip.position[2]) / 0.001f, 2e-3f);

    // A drive goes by its index among the driven joints. Its limits are -0.5 and 3.6 rad.
    kinelet_drive *right;
    OK(kinelet_drive_init(block(KINELET_DRIVE_BYTES), KINELET_DRIVE_BYTES, 1, &right));
    OK(kinelet_drive_find_turn(right, 16000, NULL));
    OK(kinelet_drive_position(right, 16000, &bare[0], NULL));
    NEAR(bare[0], -384 * 6.2831853f / 16384, 1e-6f);

    // The cranks cross, and the way there leads through a singular pose.
    const float crossed[2] = {0, 3.14f};
    OK(kinelet_robot_set_state(robot, apart, 2, still, 2));
    REFUSED(kinelet_robot_set_state(robot, crossed, 2, still, 2), UNREACHABLE);
    REFUSED(kinelet_robot_gravity_compensation(robot, loaded, 2), INVALID);
    TRUE(loaded[0] == 0 && loaded[1] == 0);
}
