#include "tests.h"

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

int main(void) {
    for (int32_t status = KINELET_OK; status <= KINELET_ERROR_FREEDOMS; status++) {
        TRUE(strcmp(kinelet_message(status), kinelet_message(-1)) != 0);
    }
#ifdef KINELET_SCENE_BYTES
    test_axis();
    test_control();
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
