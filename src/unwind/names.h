/* names.h - the functions and source lines at an address, from libdw. */
#ifndef FABDIAG_UNWIND_NAMES_H
#define FABDIAG_UNWIND_NAMES_H

#include "fabdiag/unwind/stack.h"

#include <elfutils/libdwfl.h>
#include <limits.h>

/* It remembers answers by file and offset, and borrows the first module that it sees of a file. */
struct names;

struct names *names_create(void);
void names_free(struct names *names);

/* Adds a frame for each inlined function and one for their host. `module` may be NULL. */
void names_add_frames(struct names *names, Dwfl_Module *module, uint64_t address,
                      const char *executable, struct thread_stack *thread);

Dwfl_Module *names_find_module(Dwfl *session, const char *path);
/* In the first module that has it, among those whose file name has that part. Otherwise 0. */
uint64_t names_find_symbol(Dwfl *session, const char *module_part, const char *symbol);

#endif
