/* fabric.h - the wrapping fabric, which fixes the base and the hooks for all that it opens. */
#ifndef DOUBLES_WRAP_FABRIC_H
#define DOUBLES_WRAP_FABRIC_H

#include "hooks.h"
#include "object.h"

struct fabric {
    struct object object;
    const struct hooks *hooks;
    char *base_name;
};

/* The provider's fabric entry point. */
int fabric_open(struct fi_fabric_attr *attributes, struct fid_fabric **result, void *context);

#endif
