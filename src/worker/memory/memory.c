#include "memory.h"

#include "fabdiag/util/proc.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 * 1024 * 1024,
    TRIVIAL_BYTES = 16 * 1024 * 1024,
    MAPPED_HEAP_BYTES = 128 * 1024, /* glibc's own first threshold */
    HEAP_RESERVE_BYTES = 32 * 1024 * 1024,
};

bool memory_fits(double bytes, struct trouble *trouble)
{
    int64_t available = bytes > TRIVIAL_BYTES ? proc_available_memory_bytes() : -1;
    return available < 0 || bytes <= (double)available ||
           trouble_broken_node(trouble,
                               "buffers of %.0f MiB exceed the limit of the node's free memory, "
                               "%.0f MiB",
                               bytes / (1 << 20), (double)available / (1 << 20));
}

/* The break can only shrink from its top, so malloc gets a reserve below and stays there. */
static char *take_from_break(size_t span)
{
    mallopt(M_TOP_PAD, HEAP_RESERVE_BYTES);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    ARRAY(void *) filler = {0};
    for (void *top = sbrk(0); top == sbrk(0) && filler.count < HEAP_RESERVE_BYTES >> 16;)
        ARRAY_PUSH(filler, malloc(1 << 16));
    ARRAY_EACH(block, filler)
        free(*block);
    free(filler.items);
    char *base = sbrk((intptr_t)span);
    return (intptr_t)base == -1 ? NULL : base;
}

static char *take_from_heap(const struct memory *memory)
{
    if (memory->request.on_break)
        return take_from_break(memory->span);
    /* Left alone, glibc raises the threshold at the first free, and never unmaps again. */
    if (!memory->request.compact)
        mallopt(M_MMAP_THRESHOLD, MAPPED_HEAP_BYTES);
    return malloc(memory->span);
}

static char *map_pages(struct memory *memory)
{
    int flags =
        MAP_PRIVATE | MAP_ANONYMOUS | (memory->request.kind == MEMORY_HUGE ? MAP_HUGETLB : 0);
    if (memory->request.kind == MEMORY_MEMFD) {
        flags = MAP_SHARED;
        memory->file = memfd_create("fabdiag-buffer", MFD_CLOEXEC);
        if (memory->file < 0 || ftruncate(memory->file, (off_t)memory->span) != 0)
            return NULL;
    }
    char *base = mmap(NULL, memory->span, PROT_READ | PROT_WRITE, flags, memory->file, 0);
    return base == MAP_FAILED ? NULL : base;
}

static bool add_device_copy(struct memory *memory, struct trouble *trouble)
{
    /* The survey cannot see a kind that only a step's result decides. */
    if (!memory->request.gpu)
        trouble_unsupported(trouble, "device memory must be named before the ranks start");
    else
        memory->device_base = gpu_allocate(memory->request.gpu, memory->span, trouble);
    if (!memory->device_base) {
        memory_destroy(memory);
        return false;
    }
    memory_publish(memory, memory->base, memory->span);
    return true;
}

bool memory_create(struct memory *memory, struct memory_request request, struct trouble *trouble)
{
    size_t page = request.compact               ? GUARD_BYTES
                  : request.kind == MEMORY_HUGE ? HUGE_PAGE_BYTES
                                                : (size_t)sysconf(_SC_PAGESIZE);
    /* A page on each side holds the guards; the heap needs one more to align with. */
    size_t pages =
        (request.misalignment + request.size + page - 1) / page + 2 + (request.kind == MEMORY_HEAP);
    *memory = (struct memory){request, .span = pages * page, .page_size = page, .file = -1};
    if (!memory_fits((double)memory->span, trouble))
        return false;
    memory->base = request.kind == MEMORY_HEAP ? take_from_heap(memory) : map_pages(memory);
    if (!memory->base && errno == ENOMEM && request.kind != MEMORY_HUGE)
        return trouble_broken_node(trouble, "cannot allocate %s: %s", text_size(request.size).text,
                                   strerror(errno));
    if (!memory->base)
        return trouble_unsupported(
            trouble, "cannot allocate %s%s: %s", text_size(request.size).text,
            request.kind == MEMORY_HUGE ? " of huge pages" : "", strerror(errno));
    memory->data =
        memory->base + (page - (uintptr_t)memory->base % page) % page + page + request.misalignment;
    guards_arm(memory->data, request.size);
    return request.kind != MEMORY_DEVICE || add_device_copy(memory, trouble);
}

void memory_read(const struct memory *memory, char *start, size_t size, void *destination)
{
    struct span span = memory_span(memory, start, size);
    if (span.gpu)
        gpu_read(span.gpu, span.start, size, destination);
    else
        memcpy(destination, start, size);
}

void memory_write(const struct memory *memory, char *start, size_t size, const void *source)
{
    struct span span = memory_span(memory, start, size);
    if (span.gpu)
        gpu_write(span.gpu, span.start, size, source);
    else
        memcpy(start, source, size);
}

void memory_destroy(struct memory *memory)
{
    if (!memory->base)
        return;
    if (memory->device_base)
        gpu_free(memory->request.gpu, memory->device_base);
    if (memory->request.kind != MEMORY_HEAP)
        munmap(memory->base, memory->span);
    else if (!memory->request.on_break)
        free(memory->base);
    else if (sbrk(0) == memory->base + memory->span)
        brk(memory->base);
    if (memory->file >= 0)
        close(memory->file);
    *memory = (struct memory){0};
}

void guards_arm(char *start, size_t size)
{
    payload_fill(start - GUARD_BYTES, GUARD_BYTES, PAYLOAD_GUARD, 0);
    payload_fill(start + size, GUARD_BYTES, PAYLOAD_GUARD, 0);
}

static size_t intact_bytes(const char *guard)
{
    return payload_match(guard, GUARD_BYTES, PAYLOAD_GUARD, 0);
}

bool guards_intact(const char *start, size_t size)
{
    return intact_bytes(start - GUARD_BYTES) == GUARD_BYTES &&
           intact_bytes(start + size) == GUARD_BYTES;
}

bool guards_check(struct rank *rank, const char *start, size_t size, uint32_t line,
                  const char *owner)
{
    if (guards_intact(start, size))
        return true;
    size_t after = intact_bytes(start + size);
    report_violation(rank, FAILURE_CORRUPT, line, "memory %s the buffer of %s was overwritten, %s",
                     after < GUARD_BYTES ? "after" : "before", owner,
                     after < GUARD_BYTES ? phrase("from %zu bytes past its end", after).text
                                         : phrase("from %zu bytes before its start",
                                                  GUARD_BYTES - intact_bytes(start - GUARD_BYTES))
                                               .text);
    return false;
}
