/* python.h - the Python functions that a thread of CPython is in.
 * Only releases whose layout is known here are read. Others keep the interpreter's C frames. */
#ifndef FABDIAG_UNWIND_PYTHON_H
#define FABDIAG_UNWIND_PYTHON_H

#include "fabdiag/unwind/stack.h"

#include <sys/types.h>

struct python {
    const struct python_layout *layout; /* NULL for any other program */
    pid_t process;
    uint64_t runtime;
};

struct python_frame {
    struct stack_frame frame;
    bool is_called_from_c;
};

struct python_frames {
    ARRAY(struct python_frame) all; /* innermost first */
};

/* From the addresses of the symbols _PyRuntime and Py_Version, which may be 0. */
struct python python_recognize(pid_t process, uint64_t runtime, uint64_t version);
/* The thread must not be running. There are none unless all could be read. */
struct python_frames python_read_frames(const struct python *python, pid_t thread);
/* Puts them in place of the interpreter's own frames, if the two fit each other. */
void python_splice(const struct python_frames *frames, struct thread_stack *thread);
void python_frames_free(struct python_frames *frames);

#endif
