// The tests of the library, built with `scene.toml` and `examples/robots/arm.urdf`. For `chain.c`
// it is built again, with `five-bar.urdf` and no scene.

#ifndef TESTS_H
#define TESTS_H

#include "kinelet.h"

#define OK(call) expect((call) == KINELET_OK, #call, __FILE__, __LINE__)
#define REFUSED(call, why) expect((call) == KINELET_ERROR_##why, #call, __FILE__, __LINE__)
#define TRUE(fact) expect(fact, #fact, __FILE__, __LINE__)
#define NEAR(value, expected, within)                                                              \
    TRUE((value) - (expected) <= (within) && (expected) - (value) <= (within))

// Ends the program unless `holds`.
void expect(bool holds, const char *what, const char *file, int line);

// Exactly so many bytes at an odd address, ending where the address sanitizer watches.
void *block(size_t bytes);

void test_axis(void);
void test_chain(void);
void test_control(void);
void test_drive(void);
void test_robot(void);
void test_scene(void);

#endif
