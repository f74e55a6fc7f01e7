/* fiber.h - a function with a stack of its own, which runs only while its owner resumes it.
 * It lets code that waits for events read from top to bottom inside an event loop. */
#ifndef FABDIAG_UTIL_FIBER_H
#define FABDIAG_UTIL_FIBER_H

#include <stdbool.h>

struct fiber;

/* The function does not start before the first fiber_resume. */
struct fiber *fiber_create(void (*function)(void *argument), void *argument);
/* Runs it until it yields or returns, and says whether it has more to do. Fibers may resume
 * other fibers. */
bool fiber_resume(struct fiber *fiber);
/* Called inside the fiber. */
void fiber_yield(struct fiber *fiber);
/* For one that has returned or never started. Accepts NULL. */
void fiber_free(struct fiber *fiber);

#endif
