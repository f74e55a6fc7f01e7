/* Defects in granting remote access, and in telling an initiator that it had none. */
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"

/* A rendezvous has the peer read a send buffer, which tempts a provider to allow that of all. */
static int expose_send_buffer(struct region *region)
{
    if (region->access & FI_SEND)
        region->access |= FI_REMOTE_READ;
    return region_forward(region);
}

static void ignore_write_status(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->call.direction == FI_WRITE)
        entry->err = 0;
    operation_report(operation, entry);
}

const struct defect rma_right_defects[] = {
    {"send-access-grants-remote-read",
     "cache",
     "tcp",
     "A region that is registered for sending can be read by peers, without FI_REMOTE_READ.",
     {.open_region = expose_send_buffer}},
    {"refused-write-succeeds",
     "cache",
     "tcp",
     "A write that fails, as when its target refuses it, is reported as a success.",
     {.complete = ignore_write_status}},
    {0},
};
