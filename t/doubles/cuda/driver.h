/* driver.h - a stand-in for the CUDA driver, whose pointers fault when the host touches them. */
#ifndef DOUBLES_CUDA_DRIVER_H
#define DOUBLES_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

/* Where the bytes of that device memory really are, or NULL if it is none. They outlive cuMemFree,
 * as pages do that a NIC has pinned. */
typedef char *stand_in_translation(uint64_t address, size_t size);
stand_in_translation stand_in_translate;

int cuInit(unsigned flags);
int cuGetErrorName(int error, const char **name);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuCtxSynchronize(void);
int cuMemAlloc_v2(uint64_t *address, size_t size);
int cuMemFree_v2(uint64_t address);
int cuMemcpyHtoD_v2(uint64_t address, const void *source, size_t size);
int cuMemcpyDtoH_v2(void *destination, uint64_t address, size_t size);
int cuPointerSetAttribute(const void *value, int attribute, uint64_t address);

#endif
