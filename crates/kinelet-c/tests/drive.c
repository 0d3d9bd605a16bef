#include "tests.h"

#include <math.h>

#define TURN 6.2831853f

// The waist has 4,096 counts a turn of its motor, at 50:1. The elbow has 16,384 a turn of its own,
// reads 8,192 at 0, and has limits of 2.6 rad either way.
static kinelet_drive *waist, *elbow;
static float value;

static void no_position_comes_before_the_turn_is_known(void) {
    value = 1;
    REFUSED(kinelet_drive_position(elbow, 100, &value, NULL), NOT_STARTED);
    TRUE(value == 0);
    OK(kinelet_drive_find_turn(elbow, 12288, NULL));
    OK(kinelet_drive_position(elbow, 12288, &value, NULL));
    NEAR(value, TURN / 4, 1e-6f);
    REFUSED(kinelet_drive_find_turn(elbow, 100, NULL), OUT_OF_LIMITS);
    REFUSED(kinelet_drive_position(elbow, 100, &value, NULL), NOT_STARTED);
    REFUSED(kinelet_drive_find_turn(elbow, 16384, NULL), READING);
    REFUSED(kinelet_drive_find_turn(waist, 100, NULL), AMBIGUOUS);
    REFUSED(kinelet_drive_find_turn(NULL, 100, NULL), NULL);
}

static void a_parked_joint_is_found_and_followed_through_a_wrap(void) {
    const float step = TURN / 50 / 4096, parked[2] = {0.98f, 1.02f}, reversed[2] = {1, 0};
    int64_t count;
    REFUSED(kinelet_drive_find_turn(waist, 4000, reversed), INVALID);
    OK(kinelet_drive_find_turn(waist, 4000, parked));
    OK(kinelet_drive_position(waist, 4000, &value, NULL));
    NEAR(value, (7 * 4096 + 4000) * step, 1e-6f);
    REFUSED(kinelet_drive_position(waist, -1, &value, NULL), READING);
    OK(kinelet_drive_position(waist, 100, &value, &count));
    NEAR(value, (8 * 4096 + 100) * step, 1e-6f);
    TRUE(count == 4196);
    REFUSED(kinelet_drive_position(waist, 100, NULL, NULL), NULL);
}

static void a_homed_joint_takes_counts(void) {
    OK(kinelet_drive_home(elbow, -50000, 1));
    OK(kinelet_drive_position(elbow, -50000 - 4096, &value, NULL));
    NEAR(value, 1 - TURN / 4, 1e-6f);
    REFUSED(kinelet_drive_home(elbow, 0, NAN), INVALID);
    REFUSED(kinelet_drive_position(elbow, 0, &value, NULL), NOT_STARTED);
    OK(kinelet_drive_trust_zero(elbow));
    OK(kinelet_drive_position(elbow, 8192 + 16384, &value, NULL));
    NEAR(value, TURN, 1e-6f);
    OK(kinelet_drive_velocity(elbow, 16384, &value));
    NEAR(value, TURN, 1e-6f);
}

// The elbow makes 1.5 N m an ampere, up to 4 A.
static void a_command_says_when_it_is_cut(void) {
    kinelet_command command;
    OK(kinelet_drive_command(elbow, 3, &command));
    TRUE(command.current == 2 && command.torque == 3 && !command.saturated);
    OK(kinelet_drive_command(elbow, -9, &command));
    TRUE(command.current == -4 && command.torque == -6 && command.saturated);
    REFUSED(kinelet_drive_command(elbow, NAN, &command), INVALID);
    TRUE(command.current == 0);
    REFUSED(kinelet_drive_command(elbow, 1, NULL), NULL);
    OK(kinelet_drive_torque(elbow, 2, &value));
    TRUE(value == 3);
    REFUSED(kinelet_drive_torque(elbow, INFINITY, &value), INVALID);
}

void test_drive(void) {
    void *memory = block(KINELET_DRIVE_BYTES);
    REFUSED(kinelet_drive_init(memory, KINELET_DRIVE_BYTES - 1, 0, &waist), MEMORY);
    REFUSED(kinelet_drive_init(memory, KINELET_DRIVE_BYTES, 3, &waist), UNKNOWN);
    OK(kinelet_drive_init(memory, KINELET_DRIVE_BYTES, 0, &waist));
    OK(kinelet_drive_init(block(KINELET_DRIVE_BYTES), KINELET_DRIVE_BYTES, 2, &elbow));
    no_position_comes_before_the_turn_is_known();
    a_parked_joint_is_found_and_followed_through_a_wrap();
    a_homed_joint_takes_counts();
    a_command_says_when_it_is_cut();
}
