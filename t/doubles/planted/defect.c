#include "defect.h"

static const struct defect *const tables[] = {
    matching_defects,
    protocol_defects,
    cancel_defects,
    recovery_defects,
    cache_defects,
    rma_defects,
    matching_path_defects,
    cancel_queue_defects,
    recovery_connection_defects,
    cache_range_defects,
    matching_reservation_defects,
    protocol_long_message_defects,
    cancel_bookkeeping_defects,
    recovery_transmit_defects,
    cache_lifetime_defects,
    rma_right_defects,
    matching_leftover_defects,
    cancel_aftermath_defects,
    recovery_wait_defects,
    cache_translation_defects,
    atomic_defects,
};

const struct defect *defect_at(size_t index)
{
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const struct defect *defect = tables[i]; defect->name; defect++)
            if (index-- == 0)
                return defect;
    return NULL;
}
