/* The ways in which a program ends up with new pages at an old address. A registration cache has
 * to notice each, whether it goes through libc or straight to the kernel. */
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0 /* the address is then a hint, and the result is checked anyway */
#endif

struct remapping {
    struct memory *memory;
    char *start; /* whole pages */
    size_t size;
    bool raw;
};

#define CALL(remapping, name, ...) \
    ((remapping)->raw ? syscall(SYS_##name, __VA_ARGS__) : (long)name(__VA_ARGS__))

static long map_fresh(const struct remapping *remapping, void *address, long flags)
{
    return CALL(remapping, mmap, address, remapping->size, (long)(PROT_READ | PROT_WRITE),
                MAP_PRIVATE | MAP_ANONYMOUS | flags, -1L, 0L);
}

static bool by_munmap(const struct remapping *remapping)
{
    return CALL(remapping, munmap, remapping->start, remapping->size) == 0 &&
           map_fresh(remapping, remapping->start, MAP_FIXED_NOREPLACE) == (long)remapping->start;
}

static bool by_map_fixed(const struct remapping *remapping)
{
    return map_fresh(remapping, remapping->start, MAP_FIXED) == (long)remapping->start;
}

static bool by_mremap(const struct remapping *remapping)
{
    void *fresh =
        mmap(NULL, remapping->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return fresh != MAP_FAILED &&
           CALL(remapping, mremap, fresh, remapping->size, remapping->size,
                (long)(MREMAP_MAYMOVE | MREMAP_FIXED), remapping->start) == (long)remapping->start;
}

static bool by_madvise(const struct remapping *remapping)
{
    return CALL(remapping, madvise, remapping->start, remapping->size, (long)MADV_DONTNEED) == 0;
}

static bool by_malloc(const struct remapping *remapping)
{
    struct memory *memory = remapping->memory;
    if (memory->request.on_break)
        return false;
    uintptr_t old_address = (uintptr_t)memory->base;
    free(memory->base);
    memory->base = malloc(memory->span);
    return (uintptr_t)memory->base == old_address;
}

static bool by_brk(const struct remapping *remapping)
{
    char *top = remapping->memory->base + remapping->memory->span;
    if (!remapping->memory->request.on_break || sbrk(0) != top)
        return false;
    /* The system call returns the new break, and libc's wrapper 0. */
    return CALL(remapping, brk, remapping->start) ==
               (remapping->raw ? (long)remapping->start : 0) &&
           CALL(remapping, brk, top) == (remapping->raw ? (long)top : 0);
}

static bool by_hole_punch(const struct remapping *remapping)
{
    return CALL(remapping, fallocate, remapping->memory->file,
                (long)(FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE),
                remapping->start - remapping->memory->base, (long)remapping->size) == 0;
}

/* The old pages had been written to, so one that is not resident must be new. */
static bool has_new_pages(const struct remapping *remapping)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char resident = 1;
    return mincore(remapping->start + remapping->size / 2 / page * page, page, &resident) == 0 &&
           !(resident & 1);
}

static bool reallocate_on_device(struct memory *memory, struct trouble *trouble)
{
    const char *old = memory->device_base;
    gpu_free(memory->request.gpu, memory->device_base);
    memory->device_base = gpu_allocate(memory->request.gpu, memory->span, trouble);
    if (memory->device_base != old)
        return memory->device_base &&
               trouble_unsupported(trouble, "the GPU gave the new buffer another address");
    memory_publish(memory, memory->base, memory->span);
    return true;
}

bool memory_remap(struct memory *memory, const struct memory_command *command,
                  struct trouble *trouble)
{
    static bool (*const methods[])(const struct remapping *) = {
        [REMAP_MUNMAP] = by_munmap,         [REMAP_MAP_FIXED] = by_map_fixed,
        [REMAP_MREMAP] = by_mremap,         [REMAP_MADVISE] = by_madvise,
        [REMAP_MALLOC] = by_malloc,         [REMAP_BRK] = by_brk,
        [REMAP_HOLE_PUNCH] = by_hole_punch,
    };
    if (memory_is_on_device(memory))
        return reallocate_on_device(memory, trouble);
    char *first = memory->data + command->range.at;
    size_t page = memory->page_size;
    size_t lead = (uintptr_t)first % page;
    struct remapping remapping = {memory, first - lead,
                                  (lead + command->range.size + page - 1) / page * page,
                                  command->by_system_call};
    errno = 0;
    if (!methods[command->method](&remapping) || !has_new_pages(&remapping))
        return trouble_unsupported(trouble, "the remap left no new pages at the same address%s%s",
                                   errno ? ": " : "", errno ? strerror(errno) : "");
    guards_arm(memory->data, memory->request.size);
    return true;
}
