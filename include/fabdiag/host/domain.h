/* domain.h - from libfabric's name for a domain to the kernel's names for devices. */
#ifndef FABDIAG_HOST_DOMAIN_H
#define FABDIAG_HOST_DOMAIN_H

#include <stdbool.h>

/* Goes by the names alone, so that a device that is ruled out is never touched. */
bool domain_uses_device(const char *domain, const char *device);

#endif
