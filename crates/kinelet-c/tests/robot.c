#include "tests.h"

#include <math.h>

// Level along x, the links' first moments about the shoulder and the elbow, kg m.
#define SHOULDER (1.0f * 0.15f + 0.5f * 0.41f + 0.1f * 0.55f)
#define ELBOW (0.5f * 0.11f + 0.1f * 0.25f)

static const float ZERO[3] = {0, 0, 0}, ONES[3] = {1, 1, 1};
static kinelet_robot *robot;
static size_t tool;
static float tau[3];

static void no_law_acts_without_a_state(void) {
    const float broken[3] = {0, NAN, 0};
    REFUSED(kinelet_robot_gravity_compensation(robot, tau, 3), INVALID);
    OK(kinelet_robot_set_state(robot, ZERO, 3, ZERO, 3));
    OK(kinelet_robot_gravity_compensation(robot, tau, 3));
    REFUSED(kinelet_robot_set_state(robot, ZERO, 3, broken, 3), INVALID);
    REFUSED(kinelet_robot_set_state(robot, block(8), 2, ZERO, 3), LENGTH);
    REFUSED(kinelet_robot_set_state(robot, ZERO, 3, NULL, 3), NULL);
    REFUSED(kinelet_robot_gravity_compensation(robot, tau, 3), INVALID);
    TRUE(tau[1] == 0);
    OK(kinelet_robot_set_state(robot, ZERO, 3, ZERO, 3));
}

static void gravity_compensation_bears_the_weight(void) {
    float two[2];
    OK(kinelet_robot_set_payload(robot, tool, 0.2f, 0, 0, 0));
    OK(kinelet_robot_gravity_compensation(robot, tau, 3));
    NEAR(tau[1], 9.81f * (SHOULDER + 0.2f * 0.55f), 1e-5f);
    TRUE(!kinelet_robot_is_saturated(robot));
    OK(kinelet_robot_set_payload(robot, tool, 0, 0, 0, 0));
    REFUSED(kinelet_robot_set_payload(robot, 99, 1, 0, 0, 0), UNKNOWN);
    REFUSED(kinelet_robot_set_payload(robot, tool, -1, 0, 0, 0), INVALID);
    REFUSED(kinelet_robot_gravity_compensation(robot, two, 2), LENGTH);
    REFUSED(kinelet_robot_gravity_compensation(robot, NULL, 3), NULL);
    REFUSED(kinelet_robot_gravity_compensation(NULL, tau, 3), NULL);
}

static void the_observer_feels_what_holds_a_limp_arm(void) {
    for (int tick = 0; tick < 200; tick++) {
        OK(kinelet_robot_observe(robot, 1000000, ZERO, tau, 3));
    }
    NEAR(tau[2], 9.81f * ELBOW, 1e-4f);
    REFUSED(kinelet_robot_observe(robot, 1000000, NULL, tau, 3), NULL);
}

static void springs_pull_as_hooke_says(void) {
    kinelet_joint_target joints = {3, 3, ONES, NULL, NULL, ONES, ONES};
    kinelet_frame_target frame = {.frame = tool, .stiffness = {{0, 0, 100}, {0, 0, 0}}};
    REFUSED(kinelet_robot_set_gravity(robot, 0, 0, NAN), INVALID);
    OK(kinelet_robot_set_gravity(robot, 0, 0, 0));
    OK(kinelet_robot_joint_impedance(robot, &joints, tau, 3));
    NEAR(tau[1], 1, 1e-6f);
    // The waist's inertia: its rotor's, and the links' about its axis.
    const float links = 0.0015f + 0.0076f + 0.0225f + 0.0026f + 0.08405f + 1.6e-5f + 0.03025f;
    OK(kinelet_robot_computed_torque(robot, &joints, tau, 3));
    NEAR(tau[0], 6e-6f * 50 * 50 + links, 1e-6f);
    joints.damping = NULL;
    REFUSED(kinelet_robot_computed_torque(robot, &joints, tau, 3), NULL);
    REFUSED(kinelet_robot_joint_impedance(robot, NULL, tau, 3), NULL);

    REFUSED(kinelet_robot_cartesian_impedance(robot, &frame, tau, 3), INVALID);
    OK(kinelet_robot_frame_pose(robot, tool, &frame.pose));
    frame.pose.position[2] += 0.01f;
    OK(kinelet_robot_cartesian_impedance(robot, &frame, tau, 3));
    NEAR(tau[1], 0.55f, 1e-4f);
    OK(kinelet_robot_add_friction_compensation(robot, ONES, tau, 3));
    NEAR(tau[0], 0.25f + 0.1f, 1e-5f);
}

static void limits_hold(void) {
    const float near_stop[3] = {2.94f, 0, 0}, weak[3] = {0.5f, 0.5f, 0.5f};
    const kinelet_joint_target joints = {3, 3, ONES, NULL, NULL, ONES, ONES};
    OK(kinelet_robot_set_max_forces(robot, weak, 3));
    OK(kinelet_robot_joint_impedance(robot, &joints, tau, 3));
    TRUE(tau[0] == 0.5f && kinelet_robot_is_saturated(robot));
    OK(kinelet_robot_set_state(robot, near_stop, 3, ONES, 3));
    OK(kinelet_robot_add_soft_stop(robot, tau, 3));
    TRUE(tau[0] < 0);
}

static void inverse_kinematics_reaches_a_point(void) {
    kinelet_pose pose = {{0.3f, 0.2f, 0.3f}, {1, 0, 0, 0}};
    float q[3] = {0, 0.2f, 0.8f}, distance, angle;
    OK(kinelet_robot_inverse_kinematics(robot, tool, &pose, false, q, 3, &distance, &angle));
    OK(kinelet_robot_set_state(robot, q, 3, ZERO, 3));
    OK(kinelet_robot_frame_pose(robot, tool, &pose));
    NEAR(pose.position[1], 0.2f, 1e-5f);
    NEAR(distance, 0, 1e-5f);
    // No joint can roll the tool over.
    pose = (kinelet_pose){{0.3f, 0.2f, 0.3f}, {0.8f, 0.6f, 0, 0}};
    OK(kinelet_robot_inverse_kinematics(robot, tool, &pose, true, q, 3, &distance, &angle));
    TRUE(angle > 0.1f);
    REFUSED(kinelet_robot_inverse_kinematics(robot, tool, &pose, true, q, 2, &distance, &angle),
            LENGTH);
}

void test_robot(void) {
    void *memory = block(KINELET_ROBOT_BYTES);
    REFUSED(kinelet_robot_init(memory, KINELET_ROBOT_BYTES - 1, 200, &robot), MEMORY);
    REFUSED(kinelet_robot_init(memory, KINELET_ROBOT_BYTES, -1, &robot), INVALID);
    OK(kinelet_robot_init(memory, KINELET_ROBOT_BYTES, 200, &robot));
    REFUSED(kinelet_robot_find_frame("toe", &tool), UNKNOWN);
    OK(kinelet_robot_find_frame("tool", &tool));
    no_law_acts_without_a_state();
    gravity_compensation_bears_the_weight();
    the_observer_feels_what_holds_a_limp_arm();
    springs_pull_as_hooke_says();
    limits_hold();
    inverse_kinematics_reaches_a_point();
}
