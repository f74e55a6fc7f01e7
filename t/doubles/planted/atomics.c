/* Defects in atomics. */
#include "../wrap/clock.h"
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"

static bool is_atomic(const struct operation *operation)
{
    return operation->call.atomic.element_size > 0;
}

static bool is_plain(const struct operation *operation)
{
    return is_atomic(operation) && operation->call.direction == FI_WRITE;
}

/* Its pieces are then the operand and the result. */
static bool is_fetch_and_add(const struct operation *operation)
{
    const struct atomic_call *atomic = &operation->call.atomic;
    return is_atomic(operation) && operation->call.direction == FI_READ && atomic->op == FI_SUM &&
           atomic->type == FI_UINT64 && operation_length(operation) == 2 * sizeof(uint64_t);
}

static uint64_t *word(const struct operation *operation, size_t piece)
{
    return operation->iov[piece].iov_base;
}

static bool follows_pending_add(const struct operation *operation)
{
    const struct operation *before = TAILQ_PREV(operation, operation_list, link);
    return before && before->pending && is_fetch_and_add(before) &&
           before->call.remote_address == operation->call.remote_address;
}

static ssize_t lose_overlapping_add(struct operation *operation)
{
    static const uint64_t nothing = 0;
    if (is_fetch_and_add(operation) && follows_pending_add(operation))
        operation->iov[0].iov_base = (void *)&nothing;
    return operation_forward(operation);
}

static void fetch_new_value(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (is_fetch_and_add(operation) && entry->err == 0)
        *word(operation, 1) += *word(operation, 0);
    operation_report(operation, entry);
}

static void resend_slow_atomic(struct operation *operation, struct fi_cq_err_entry *entry)
{
    bool was_slow = operation->note && clock_now_us() - (int64_t)operation->note > 50 * MS;
    operation->note = 0;
    if (!is_plain(operation) || !was_slow || operation_forward(operation) != 0)
        operation_report(operation, entry);
}

static ssize_t cut_long_array(struct operation *operation)
{
    if (is_plain(operation) && operation->iov[0].iov_len > KIB)
        operation->iov[0].iov_len = KIB;
    return operation_forward(operation);
}

static ssize_t use_first_piece(struct operation *operation)
{
    if (is_plain(operation))
        operation->iov_count = operation->call.atomic.piece_counts[ATOMIC_OPERANDS] = 1;
    return operation_forward(operation);
}

static ssize_t drop_sign(struct operation *operation)
{
    if (is_atomic(operation) && operation->call.atomic.type == FI_INT16)
        operation->call.atomic.type = FI_UINT16;
    return operation_forward(operation);
}

static ssize_t compare_strictly(struct operation *operation)
{
    if (is_atomic(operation) && operation->call.atomic.op == FI_CSWAP_GE)
        operation->call.atomic.op = FI_CSWAP_GT;
    return operation_forward(operation);
}

static ssize_t compare_bits(struct operation *operation)
{
    struct atomic_call *atomic = &operation->call.atomic;
    if (atomic->piece_counts[ATOMIC_COMPARES] && atomic->type == FI_DOUBLE)
        atomic->type = FI_INT64;
    return operation_forward(operation);
}

static ssize_t inject_later(struct operation *operation)
{
    if (!is_atomic(operation) || !operation->call.injected)
        return operation_forward(operation);
    mischief_forward_later(operation, 0);
    return 0;
}

static ssize_t pad_array(struct operation *operation)
{
    if (!is_plain(operation) || operation->iov_count != 1 || operation->iov[0].iov_len >= 4)
        return operation_forward(operation);
    unsigned char *padded = operation->scratch = object_allocate(4);
    for (size_t i = 0; i < 4; i++)
        padded[i] = *mischief_byte(operation, i % operation->iov[0].iov_len);
    operation->iov[0] = (struct iovec){padded, 4};
    operation->descriptors[0] = NULL;
    return operation_forward(operation);
}

static int grant_both_rights(struct region *region)
{
    if (region->access & FI_REMOTE_READ)
        region->access |= FI_REMOTE_WRITE;
    return region_forward(region);
}

/* The result goes to memory of the double's own, since the application may have freed its. */
static ssize_t complete_fetch_at_once(struct operation *operation)
{
    if (!is_fetch_and_add(operation) || !(operation->call.flags & FI_INJECT_COMPLETE))
        return operation_forward(operation);
    uint64_t *copy = operation->scratch = object_allocate(2 * sizeof *copy);
    copy[0] = *word(operation, 0);
    for (size_t i = 0; i < 2; i++) {
        operation->iov[i].iov_base = &copy[i];
        operation->descriptors[i] = NULL;
    }
    ssize_t status = operation_forward(operation);
    if (status == 0)
        mischief_preempt(operation, 0);
    return status;
}

static ssize_t apply_late(struct operation *operation)
{
    if (!is_plain(operation) || (operation->call.flags & FI_DELIVERY_COMPLETE))
        return operation_forward(operation);
    mischief_bounce(operation);
    operation->call.atomic.piece_counts[ATOMIC_OPERANDS] = 1;
    mischief_preempt(operation, 0);
    mischief_forward_later(operation, 500 * MS);
    return 0;
}

#define DEFECT(name, sentence, ...)              \
    {                                            \
        name, "atomic", "tcp;ofi_rxm", sentence, \
        {                                        \
            __VA_ARGS__                          \
        }                                        \
    }

const struct defect atomic_defects[] = {
    DEFECT("overlapping-add-lost",
           "A fetch-and-add adds nothing while the one before it is still under way.",
           .post = lose_overlapping_add),
    DEFECT("fetch-gives-new-value", "A fetch-and-add returns the sum instead of the old value.",
           .complete = fetch_new_value),
    DEFECT("slow-atomic-applied-twice",
           "A plain atomic that takes over 50 ms is sent again, and applied again.",
           .post = mischief_note_time, .complete = resend_slow_atomic),
    DEFECT("long-array-cut", "A plain atomic changes only the first KiB of its array.",
           .post = cut_long_array),
    DEFECT("atomic-uses-first-piece",
           "A plain atomic ignores all pieces of its vector but the first.",
           .post = use_first_piece),
    DEFECT("int16-taken-as-unsigned", "Atomics order 16-bit integers as if they had no sign.",
           .post = drop_sign),
    DEFECT("cswap-ge-misses-equal", "FI_CSWAP_GE does not swap when the values are equal.",
           .post = compare_strictly),
    DEFECT("doubles-compared-as-bits", "Comparing atomics order doubles as 64-bit integers.",
           .post = compare_bits),
    DEFECT("atomic-inject-not-copied",
           "An injected atomic reads its operands after the call has returned.",
           .post = inject_later),
    DEFECT("narrow-atomic-widened", "A plain atomic on fewer than four bytes is applied to four.",
           .post = pad_array),
    DEFECT("read-right-admits-atomic", "An atomic can change a region that peers may only read.",
           .open_region = grant_both_rights),
    DEFECT("fetch-completes-before-result",
           "A fetch-and-add at the inject level completes without its result.",
           .post = complete_fetch_at_once),
    DEFECT("message-overtakes-atomic",
           "A plain atomic completes at once, and later messages pass it for 500 ms.",
           .post = apply_late),
    {0},
};
