#include "fabdiag/util/fiber.h"

#include "fabdiag/util/memory.h"

#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT: clang's, which GCC before 14 lacks
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/common_interface_defs.h>
#define START_SWITCH __sanitizer_start_switch_fiber
#define FINISH_SWITCH __sanitizer_finish_switch_fiber
#else
#define START_SWITCH(saved, bottom, size) ((void)(saved))
#define FINISH_SWITCH(saved, bottom, size) ((void)(saved))
#endif

enum {
    STACK_BYTES = 1024 * 1024,
    GUARD_BYTES = 64 * 1024,
};

struct fiber {
    ucontext_t context;
    ucontext_t resumer;
    char *stack;
    const void *resumer_stack;
    size_t resumer_stack_size;
    void (*function)(void *);
    void *argument;
    bool finished;
};

/* makecontext passes only ints. */
static void enter(unsigned high, unsigned low)
{
    struct fiber *fiber = (struct fiber *)(uintptr_t)((uint64_t)high << 32 | low);
    FINISH_SWITCH(NULL, &fiber->resumer_stack, &fiber->resumer_stack_size);
    fiber->function(fiber->argument);
    fiber->finished = true;
    START_SWITCH(NULL, fiber->resumer_stack, fiber->resumer_stack_size);
}

static void prepare_context(struct fiber *fiber)
{
    uint64_t address = (uintptr_t)fiber;
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES};
    fiber->context.uc_link = &fiber->resumer;
    makecontext(&fiber->context, (void (*)(void))enter, 2, (unsigned)(address >> 32),
                (unsigned)address);
}

struct fiber *fiber_create(void (*function)(void *argument), void *argument)
{
    struct fiber *fiber = NEW(struct fiber);
    void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    fiber->stack = allocated(stack == MAP_FAILED ? NULL : stack);
    mprotect(fiber->stack, GUARD_BYTES, PROT_NONE);
    fiber->function = function;
    fiber->argument = argument;
    getcontext(&fiber->context);
    prepare_context(fiber);
    return fiber;
}

bool fiber_resume(struct fiber *fiber)
{
    if (fiber->finished)
        return false;
    void *saved = NULL;
    START_SWITCH(&saved, fiber->stack, STACK_BYTES);
    swapcontext(&fiber->resumer, &fiber->context);
    FINISH_SWITCH(saved, NULL, NULL);
    return !fiber->finished;
}

void fiber_yield(struct fiber *fiber)
{
    void *saved = NULL;
    START_SWITCH(&saved, fiber->resumer_stack, fiber->resumer_stack_size);
    swapcontext(&fiber->context, &fiber->resumer);
    FINISH_SWITCH(saved, &fiber->resumer_stack, &fiber->resumer_stack_size);
}

void fiber_free(struct fiber *fiber)
{
    if (fiber)
        munmap(fiber->stack, STACK_BYTES);
    free(fiber);
}
