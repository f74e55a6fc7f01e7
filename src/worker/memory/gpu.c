#include "gpu.h"

#include <dlfcn.h>
#include <string.h>

#define DRIVER "libcuda.so.1"

enum {
    POINTER_ATTRIBUTE_SYNC_MEMOPS = 6
};

/* As cuda.h has them, where a CUresult is an int and a CUdeviceptr has 64 bits. */
// clang-format off
#define DRIVER_CALLS(X) \
    X(cuInit, unsigned) \
    X(cuGetErrorName, int, const char **) \
    X(cuDeviceGet, int *, int) \
    X(cuDeviceGetName, char *, int, int) \
    X(cuDevicePrimaryCtxRetain, void **, int) \
    X(cuCtxSetCurrent, void *) \
    X(cuCtxSynchronize, void) \
    X(cuMemAlloc_v2, uint64_t *, size_t) \
    X(cuMemFree_v2, uint64_t) \
    X(cuMemcpyHtoD_v2, uint64_t, const void *, size_t) \
    X(cuMemcpyDtoH_v2, void *, uint64_t, size_t) \
    X(cuPointerSetAttribute, const void *, int, uint64_t)
// clang-format on

struct gpu {
#define X(name, ...) int (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
    DRIVER_CALLS(X)
#undef X
    int device;
    void *context;
    char name[128];
};

static bool check(const struct gpu *gpu, const char *call, int result, struct trouble *trouble)
{
    const char *name = NULL;
    if (result)
        gpu->cuGetErrorName(result, &name);
    return !result || trouble_unsupported(trouble, "%s returned %s", call,
                                          name ? name : phrase("error %d", result).text);
}

#define CUDA(trouble, function, ...) check(gpu, #function, gpu->function(__VA_ARGS__), trouble)

static bool load(struct gpu *gpu, struct trouble *trouble)
{
    static const struct {
        const char *name;
        size_t offset;
    } calls[] = {
#define X(name, ...) {#name, offsetof(struct gpu, name)},
        DRIVER_CALLS(X)
#undef X
    };
    void *driver = dlopen(DRIVER, RTLD_NOW);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        void *function = driver ? dlsym(driver, calls[i].name) : NULL;
        if (!function)
            return trouble_unsupported(trouble, "no CUDA driver: %s", dlerror());
        memcpy((char *)gpu + calls[i].offset, &function, sizeof function);
    }
    return true;
}

/* A node may have no GPU. But a driver that fails otherwise is broken, and the case fails. */
static bool start_driver(const struct gpu *gpu, struct trouble *trouble)
{
    enum {
        ERROR_STUB_LIBRARY = 34,
        ERROR_NO_DEVICE = 100
    };
    int result = gpu->cuInit(0);
    if (result && result != ERROR_STUB_LIBRARY && result != ERROR_NO_DEVICE)
        trouble->status = FI_EIO;
    return check(gpu, "cuInit", result, trouble);
}

struct gpu *gpu_open(struct trouble *trouble)
{
    struct gpu *gpu = NEW(struct gpu);
    if (load(gpu, trouble) && start_driver(gpu, trouble) &&
        CUDA(trouble, cuDeviceGet, &gpu->device, 0) &&
        CUDA(trouble, cuDeviceGetName, gpu->name, sizeof gpu->name - 1, gpu->device) &&
        CUDA(trouble, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device) &&
        CUDA(trouble, cuCtxSetCurrent, gpu->context))
        return gpu;
    free(gpu);
    trouble_unsupported(trouble, "there is no usable GPU (%s)",
                        phrase("%.300s", trouble->text).text);
    trouble->unsupported = !trouble->status;
    return NULL;
}

const char *gpu_name(const struct gpu *gpu)
{
    return gpu->name;
}

int gpu_device(const struct gpu *gpu)
{
    return gpu->device;
}

char *gpu_allocate(const struct gpu *gpu, size_t size, struct trouble *trouble)
{
    uint64_t address = 0;
    if (!CUDA(trouble, cuCtxSetCurrent, gpu->context) ||
        !CUDA(trouble, cuMemAlloc_v2, &address, size))
        return NULL;
    /* What GPUDirect RDMA asks of memory that a NIC is to read after a copy. */
    gpu->cuPointerSetAttribute(&(unsigned){1}, POINTER_ATTRIBUTE_SYNC_MEMOPS, address);
    return (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static _Noreturn void give_up(const struct trouble *trouble)
{
    fprintf(stderr, "fabdiag-worker: %s\n", trouble->text);
    abort();
}

void gpu_free(const struct gpu *gpu, char *address)
{
    struct trouble trouble;
    if (!CUDA(&trouble, cuCtxSetCurrent, gpu->context) ||
        !CUDA(&trouble, cuMemFree_v2, (uintptr_t)address))
        give_up(&trouble);
}

void gpu_read(const struct gpu *gpu, const char *address, size_t size, void *destination)
{
    struct trouble trouble;
    if (size && (!CUDA(&trouble, cuCtxSetCurrent, gpu->context) ||
                 !CUDA(&trouble, cuMemcpyDtoH_v2, destination, (uintptr_t)address, size)))
        give_up(&trouble);
}

/* From pageable memory, the copy may return while the bytes are still on their way. */
void gpu_write(const struct gpu *gpu, char *address, size_t size, const void *source)
{
    struct trouble trouble;
    if (size && (!CUDA(&trouble, cuCtxSetCurrent, gpu->context) ||
                 !CUDA(&trouble, cuMemcpyHtoD_v2, (uintptr_t)address, source, size) ||
                 !check(gpu, "cuCtxSynchronize", gpu->cuCtxSynchronize(), &trouble)))
        give_up(&trouble);
}
