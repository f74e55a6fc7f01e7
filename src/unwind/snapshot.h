/* snapshot.h - a copy of one thread's registers and stack, to unwind while it runs on. */
#ifndef FABDIAG_UNWIND_SNAPSHOT_H
#define FABDIAG_UNWIND_SNAPSHOT_H

#include "machine.h"
#include "python.h"

enum {
    /* What lies further out belongs to callers, which seldom change, and is read as needed. */
    SNAPSHOT_STACK_BYTES = 128 * 1024,
    RED_ZONE_BYTES = 128, /* below the stack pointer, which a function may use */
};

struct snapshot {
    pid_t process;
    pid_t thread;
    const struct python *python;
    struct registers registers;
    uint64_t stack_start;
    size_t stack_size;
    char stack[SNAPSHOT_STACK_BYTES];
    struct python_frames python_frames;
};

/* The caller sets the first three members, and afterwards frees python_frames. */

/* For a thread that is not running, with the two registers that /proc shows. It is not touched. */
void snapshot_take_in_place(struct snapshot *snapshot, uint64_t pc, uint64_t sp);
/* Stops the thread for as long as the copying takes. Returns 0 or the cause, as errno has it. */
int snapshot_take_with_stop(struct snapshot *snapshot);

void snapshot_read_python(struct snapshot *snapshot);
bool snapshot_read_word(const struct snapshot *snapshot, uint64_t address, uint64_t *word);

#endif
