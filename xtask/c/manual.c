// Holds the example in docs/guide/c.md to what it says, for the arm with `absolute.drives.toml`.

#include "arm.h"

#include <assert.h>
#include <math.h>

int start(const int64_t *readings);
int tick(const int64_t *readings, float *currents, int *saturated);

static float currents[3];
static int saturated;

static void is_refused_with_no_current(const int64_t *readings, int status) {
    currents[0] = currents[1] = currents[2] = 1.0f;
    assert(tick(readings, currents, &saturated) == status);
    assert(currents[0] == 0.0f && currents[1] == 0.0f && currents[2] == 0.0f);
}

// The shoulder reads 4,000 at 0, so it wraps at 0.147 rad.
static void the_shoulder_is_found_beyond_its_wrap(void) {
    static arm_encoders encoders;
    const float per_count = 6.2831853f / 4096;
    float q;
    assert(arm_drive_position(&encoders, ARM_JOINT_SHOULDER, 100, &q) == ARM_ERROR_NOT_STARTED);
    assert(arm_drive_find_turn(&encoders, ARM_JOINT_SHOULDER, 100, NULL) == ARM_OK);
    assert(arm_drive_position(&encoders, ARM_JOINT_SHOULDER, 100, &q) == ARM_OK);
    assert(fabsf(q - 196 * per_count) < 1e-6f);
    assert(arm_drive_position(&encoders, ARM_JOINT_SHOULDER, 4090, &q) == ARM_OK);
    assert(fabsf(q - 90 * per_count) < 1e-6f);
}

int main(void) {
    const int64_t level[3] = {0, 4000, 0}, raised[3] = {0, 800, 0};
    const int64_t behind[3] = {0, 2500, 0}, broken[3] = {0, 800, 5000};
    the_shoulder_is_found_beyond_its_wrap();
    is_refused_with_no_current(level, ARM_ERROR_NOT_STARTED);
    assert(start(behind) == ARM_ERROR_OUT_OF_LIMITS);
    is_refused_with_no_current(behind, ARM_ERROR_NOT_STARTED);
    assert(start(level) == ARM_OK);
    // Level, the arm's first moment is 0.41 kg m about the shoulder, which has 2 N m at 2 A.
    assert(tick(level, currents, &saturated) == ARM_OK && saturated && currents[1] == 2.0f);
    assert(tick(raised, currents, &saturated) == ARM_OK && !saturated);
    assert(fabsf(currents[1] - 9.81f * 0.41f * cosf(896 * 6.2831853f / 4096)) < 1e-5f);
    is_refused_with_no_current(broken, ARM_ERROR_READING);
    return 0;
}
