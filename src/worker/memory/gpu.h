/* gpu.h - the memory of the first visible NVIDIA GPU. The CUDA driver is opened at run time, so
 * nothing of CUDA's is needed to build. Any thread may call these. */
#ifndef FABDIAG_WORKER_MEMORY_GPU_H
#define FABDIAG_WORKER_MEMORY_GPU_H

#include "../report.h"

struct gpu;

/* It lasts as long as the process. NULL, with the reason for a skip, if there is none. */
struct gpu *gpu_open(struct trouble *trouble);
const char *gpu_name(const struct gpu *gpu);
/* Its CUdevice. */
int gpu_device(const struct gpu *gpu);

/* The host must not touch what this returns. NULL, with the reason for a skip, if it fails. */
char *gpu_allocate(const struct gpu *gpu, size_t size, struct trouble *trouble);
void gpu_free(const struct gpu *gpu, char *address);

/* Both have finished when they return. They fail only once something has broken the context, and
 * then end the process as a crash. */
void gpu_read(const struct gpu *gpu, const char *address, size_t size, void *destination);
void gpu_write(const struct gpu *gpu, char *address, size_t size, const void *source);

#endif
