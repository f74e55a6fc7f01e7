#if USES_REMAP
/* ---- Putting new pages at an old address ---- */

#if USES_SYSCALL
#define SYSTEM(name, ...) \
    (pages->by_syscall ? syscall(SYS_##name, __VA_ARGS__) : (long)name(__VA_ARGS__))
#else
#define SYSTEM(name, ...) ((long)name(__VA_ARGS__))
#endif

static bool by_map_fixed(const struct remapping *pages)
{
    return SYSTEM(mmap, pages->start, pages->length, (long)(PROT_READ | PROT_WRITE),
                  (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED), -1L, 0L) == (long)pages->start;
}

static bool by_munmap(const struct remapping *pages)
{
    return SYSTEM(munmap, pages->start, pages->length) == 0 &&
           SYSTEM(mmap, pages->start, pages->length, (long)(PROT_READ | PROT_WRITE),
                  (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE), -1L,
                  0L) == (long)pages->start;
}

static bool by_mremap(const struct remapping *pages)
{
    void *fresh =
        mmap(NULL, pages->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return SYSTEM(mremap, fresh, pages->length, pages->length,
                  (long)(MREMAP_MAYMOVE | MREMAP_FIXED), pages->start) == (long)pages->start;
}

static bool by_madvise(const struct remapping *pages)
{
    return SYSTEM(madvise, pages->start, pages->length, (long)MADV_DONTNEED) == 0;
}

static bool by_malloc(const struct remapping *pages)
{
    volatile uintptr_t old_address = (uintptr_t)pages->memory->base;
    free(pages->memory->base);
    pages->memory->base = malloc(pages->memory->span);
    return (uintptr_t)pages->memory->base == old_address;
}

/* The system call returns the new break, and libc's wrapper 0. */
static bool by_brk(const struct remapping *pages)
{
    char *top = pages->memory->base + pages->memory->span;
    return sbrk(0) == top &&
           SYSTEM(brk, pages->start) == (pages->by_syscall ? (long)pages->start : 0) &&
           SYSTEM(brk, top) == (pages->by_syscall ? (long)top : 0);
}

static bool by_hole_punch(const struct remapping *pages)
{
    return SYSTEM(fallocate, pages->memory->file,
                  (long)(FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE),
                  pages->start - pages->memory->base, (long)pages->length) == 0;
}

static void remap_here(void *argument)
{
    struct remapping *pages = argument;
    size_t page = getpagesize();
    size_t lead = (uintptr_t)(pages->memory->data + pages->at) % page;
    pages->start = (char *)pages->memory->data + pages->at - lead;
    pages->length = (lead + pages->size + page - 1) / page * page;
    enter_call("a remap");
    if (!leave_call(pages->how(pages)))
        fail("cannot run", "the remap of %s left no new pages at the same address", pages->buffer);
    prepare_buffer(pages->memory);
}

static void remap(struct remapping step)
{
    step.memory = buffer_named(step.buffer);
    inspect(step.memory);
    shared->remapping = step;
    on_rank(step.memory->rank, remap_here, &shared->remapping);
}

#define REMAP(...) remap((struct remapping){.how = __VA_ARGS__})
#endif
