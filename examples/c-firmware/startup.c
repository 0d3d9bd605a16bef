// The least start-up code for a Cortex-M4F. On a board, your vendor's takes its place.

#include <stdint.h>
#include <stdlib.h>

// From mps2.ld.
extern uint32_t data_start[], data_end[], data_in_flash[], bss_start[], bss_end[], stack_top[];

// Newlib's, which sends `printf` and `exit` to the debugger or to QEMU.
void initialise_monitor_handles(void);
int main(void);
void reset(void);

// Inlined into `reset`, this could save floating-point registers before the FPU is on.
__attribute__((noinline)) static void start(void) {
    for (uint32_t *to = data_start, *from = data_in_flash; to < data_end;) {
        *to++ = *from++;
    }
    for (uint32_t *to = bss_start; to < bss_end;) {
        *to++ = 0;
    }
    initialise_monitor_handles();
    exit(main());
}

void reset(void) {
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20; // CPACR: turns the FPU on.
    __asm__ volatile("dsb\n isb" ::: "memory");
    start();
}

static void fault(void) {
    _Exit(EXIT_FAILURE);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void); // Reset, NMI and hard fault.
} VECTORS = {stack_top, {reset, fault, fault}};
