/* Defects in remote reads and writes. */
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"

static ssize_t land_late(struct operation *operation)
{
    const struct call *call = &operation->call;
    if (call->direction != FI_WRITE || !(call->flags & FI_DELIVERY_COMPLETE) ||
        operation_length(operation) > operation->endpoint->inject_size)
        return operation_forward(operation);
    mischief_bounce(operation);
    mischief_preempt(operation, 0);
    mischief_forward_later(operation, 50 * MS);
    return 0;
}

static ssize_t read_whole_words(struct operation *operation)
{
    if (operation->call.direction == FI_READ && operation->iov_count == 1 &&
        operation->iov[0].iov_len > 4 * KIB)
        operation->iov[0].iov_len -= operation->iov[0].iov_len % 4;
    return operation_forward(operation);
}

/* To a cache line, which is on a page that is mapped. */
static int round_up_bounds(struct region *region)
{
    region->range.iov_len += -((uintptr_t)region->range.iov_base + region->range.iov_len) % 64;
    return region_forward(region);
}

const struct defect rma_defects[] = {
    {"small-write-lands-late",
     "cache",
     "any",
     "A write of up to inject_size bytes reports delivery 50 ms before it lands.",
     {.post = land_late}},
    {"read-drops-odd-tail",
     "cache",
     "any",
     "A read of more than 4 KiB leaves unwritten the bytes past its last whole word.",
     {.post = read_whole_words}},
    {"bounds-rounded-up",
     "cache",
     "tcp",
     "Remote access may run past a region's end, up to the next multiple of 64 bytes.",
     {.open_region = round_up_bounds}},
    {0},
};
