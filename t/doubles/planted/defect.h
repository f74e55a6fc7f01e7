/* defect.h - the catalogue of defects. Each is one row, in a table of its subject. */
#ifndef DOUBLES_PLANTED_DEFECT_H
#define DOUBLES_PLANTED_DEFECT_H

#include "../wrap/hooks.h"

struct defect {
    const char *name;
    const char *subject;
    const char *base; /* The only base on which it shows, or "any". */
    const char *sentence;
    struct hooks hooks;
};

/* Each ends with a row that has no name. */
extern const struct defect matching_defects[];
extern const struct defect protocol_defects[];
extern const struct defect cancel_defects[];
extern const struct defect recovery_defects[];
extern const struct defect cache_defects[];
extern const struct defect rma_defects[];
extern const struct defect matching_path_defects[];
extern const struct defect cancel_queue_defects[];
extern const struct defect recovery_connection_defects[];
extern const struct defect cache_range_defects[];
extern const struct defect matching_reservation_defects[];
extern const struct defect protocol_long_message_defects[];
extern const struct defect cancel_bookkeeping_defects[];
extern const struct defect recovery_transmit_defects[];
extern const struct defect cache_lifetime_defects[];
extern const struct defect rma_right_defects[];
extern const struct defect matching_leftover_defects[];
extern const struct defect cancel_aftermath_defects[];
extern const struct defect recovery_wait_defects[];
extern const struct defect cache_translation_defects[];
extern const struct defect atomic_defects[];

/* Counts through all the tables; NULL past the last. */
const struct defect *defect_at(size_t index);

#endif
