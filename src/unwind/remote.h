/* remote.h - reading another process's memory, which needs no stop. */
#ifndef FABDIAG_UNWIND_REMOTE_H
#define FABDIAG_UNWIND_REMOTE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns how many bytes it got before the first that is not mapped. */
size_t remote_read_some(pid_t process, uint64_t address, void *destination, size_t size);
bool remote_read(pid_t process, uint64_t address, void *destination, size_t size);
uint64_t remote_word(pid_t process, uint64_t address); /* 0 if it cannot be read */

/* NULL if its memory may be read. Otherwise why not and what to do, which the caller frees. */
char *remote_refusal(pid_t process);
/* The same from the facts. `scope` is kernel.yama.ptrace_scope, and 0 without Yama. */
char *remote_explain_refusal(int scope, bool is_own);

#endif
