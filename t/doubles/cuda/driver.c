#include "driver.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    UNKNOWN = 999,
    INVALID_CONTEXT = 201,
    MOST_ALLOCATIONS = 1024,
};

struct allocation {
    char *address; /* never accessible, and kept for the next allocation of its size */
    size_t size;
    char *bytes; /* NULL once freed */
};

/* A driver has no argument to keep these in. */
static struct allocation allocations[MOST_ALLOCATIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_context;

int cuInit(unsigned flags)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && strcmp(visible, "broken") == 0)
        return UNKNOWN;
    return flags ? INVALID_VALUE : visible && !*visible ? NO_DEVICE : SUCCESS;
}

int cuGetErrorName(int error, const char **name)
{
    *name = error == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : NULL;
    return *name ? SUCCESS : INVALID_VALUE;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = 0;
    return ordinal ? INVALID_VALUE : SUCCESS;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Stand-in GPU %d", device);
    return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = allocations;
    return device ? INVALID_VALUE : SUCCESS;
}

int cuCtxSetCurrent(void *context)
{
    has_context = context == allocations;
    return SUCCESS;
}

int cuCtxSynchronize(void)
{
    return has_context ? SUCCESS : INVALID_CONTEXT;
}

static char *map(size_t size, int protection)
{
    char *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

int cuMemAlloc_v2(uint64_t *address, size_t size)
{
    if (!has_context)
        return INVALID_CONTEXT;
    *address = 0;
    pthread_mutex_lock(&lock);
    for (struct allocation *slot = allocations; !*address && slot < allocations + MOST_ALLOCATIONS;
         slot++) {
        if (!slot->address)
            *slot = (struct allocation){map(size, PROT_NONE), size, NULL};
        if (!slot->address || slot->bytes || slot->size != size)
            continue;
        slot->bytes = map(size, PROT_READ | PROT_WRITE);
        *address = slot->bytes ? (uintptr_t)slot->address : 0;
    }
    pthread_mutex_unlock(&lock);
    return *address ? SUCCESS : OUT_OF_MEMORY;
}

static struct allocation *find(uint64_t address, size_t size)
{
    struct allocation *found = NULL;
    pthread_mutex_lock(&lock);
    for (struct allocation *slot = allocations; !found && slot < allocations + MOST_ALLOCATIONS;
         slot++) {
        uint64_t offset = address - (uintptr_t)slot->address;
        if (slot->bytes && offset < slot->size && size <= slot->size - offset)
            found = slot;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

int cuMemFree_v2(uint64_t address)
{
    struct allocation *allocation = find(address, 0);
    if (!allocation || (uintptr_t)allocation->address != address)
        return INVALID_VALUE;
    allocation->bytes = NULL;
    return cuCtxSynchronize();
}

char *stand_in_translate(uint64_t address, size_t size)
{
    const struct allocation *allocation = find(address, size);
    return allocation ? allocation->bytes + (address - (uintptr_t)allocation->address) : NULL;
}

int cuMemcpyHtoD_v2(uint64_t address, const void *source, size_t size)
{
    char *bytes = stand_in_translate(address, size);
    if (bytes)
        memcpy(bytes, source, size);
    return bytes ? cuCtxSynchronize() : INVALID_VALUE;
}

int cuMemcpyDtoH_v2(void *destination, uint64_t address, size_t size)
{
    const char *bytes = stand_in_translate(address, size);
    if (bytes)
        memcpy(destination, bytes, size);
    return bytes ? cuCtxSynchronize() : INVALID_VALUE;
}

int cuPointerSetAttribute(const void *value, int attribute, uint64_t address)
{
    return value && attribute && find(address, 0) ? SUCCESS : INVALID_VALUE;
}
