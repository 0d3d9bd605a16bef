#include "tests.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *blocks[64];
static size_t count;

void expect(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
        exit(EXIT_FAILURE);
    }
}

void *block(size_t bytes) {
    blocks[count] = malloc(bytes + 1);
    return blocks[count++] + 1;
}

static void the_self_check_finds_other_arithmetic(void) {
    OK(kinelet_check_arithmetic());
    TRUE(fesetround(FE_TOWARDZERO) == 0);
    REFUSED(kinelet_check_arithmetic(), ROUNDING);
    TRUE(fesetround(FE_TONEAREST) == 0);
#ifdef __SSE__
    const unsigned usual = __builtin_ia32_stmxcsr(), flush_to_zero = 1u << 15;
    __builtin_ia32_ldmxcsr(usual | flush_to_zero);
    REFUSED(kinelet_check_arithmetic(), SUBNORMAL);
    __builtin_ia32_ldmxcsr(usual);
#endif
}

int main(void) {
    the_self_check_finds_other_arithmetic();
    for (int32_t status = KINELET_OK; status <= KINELET_ERROR_ROUNDING; status++) {
        TRUE(strcmp(kinelet_message(status), kinelet_message(-1)) != 0);
    }
#ifdef KINELET_SCENE_BYTES
    test_axis();
    test_control();
    test_drive();
    test_robot();
    test_scene();
#else
    test_chain();
#endif
    while (count > 0) {
        free(blocks[--count]);
    }
    return 0;
}
