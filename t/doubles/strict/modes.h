/* modes.h - the bits that STRICT_MODES demands, and how they show in fi_info. */
#ifndef DOUBLES_STRICT_MODES_H
#define DOUBLES_STRICT_MODES_H

#include <rdma/fabric.h>
#include <stdbool.h>

enum {
    MODES_PREFIX_SIZE = 24,
    MODES_RAW_KEY_SIZE = 16
};

struct modes {
    uint64_t mode;
    int mr_mode;
    bool keeps_stale_translation;
};

/* Returns false, having said why on stderr, if the variable holds an unknown name. */
bool modes_read(struct modes *modes);

/* Hooks. */
bool modes_offered(const struct fi_info *hints);
void modes_hide(struct fi_info *info);
void modes_demand(struct fi_info *info);

#endif
