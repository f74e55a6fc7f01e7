/* machine.h - what depends on the kind of processor: x86-64 and AArch64 are known. */
#ifndef FABDIAG_UNWIND_MACHINE_H
#define FABDIAG_UNWIND_MACHINE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MOST_REGISTERS = 32
};

struct registers {
    uint64_t pc;
    uint64_t sp;
    uint64_t values[MOST_REGISTERS]; /* by their numbers in DWARF */
    uint32_t known;                  /* a bit for each of those */
    long system_call;                /* that the thread is in or has just left; or negative */
};

/* All that /proc shows of a thread that is not running. */
struct registers machine_few_registers(uint64_t pc, uint64_t sp);
/* These two are for a thread that ptrace has stopped. */
bool machine_read_registers(pid_t thread, struct registers *registers);
/* The mask of registers to ask the profiler for, and what its values mean. */
uint64_t machine_profiled_registers(void);
struct registers machine_registers_from_profile(const uint64_t *values);

void machine_set_frame_pointer(struct registers *registers, uint64_t value);
/* The function that the instruction before a return address calls, or 0 if it does not say. */
uint64_t machine_called_address(pid_t process, uint64_t return_address);

#endif
