#include "transfers.h"

#include "contexts.h"
#include "keys.h"
#include "prefix.h"
#include "regions.h"
#include "strict.h"

#include <stdlib.h>
#include <string.h>

/* What the application has lent to an outstanding operation, kept as its scratch. */
struct loan {
    size_t count;
    struct iovec iov[OPERATION_IOV_LIMIT];
    void *descriptors[OPERATION_IOV_LIMIT];
    struct region *regions[OPERATION_IOV_LIMIT]; /* NULL for a piece that needs none. */
    void *prefix;
};

/* Whether the provider keeps the memory beyond the call. */
static bool borrows_memory(const struct operation *operation)
{
    const struct call *call = &operation->call;
    return !call->injected && !(call->flags & (FI_INJECT | FI_PEEK | FI_DISCARD));
}

/* An atomic sends its operands as a write does, and takes its results as a read does. */
static uint64_t access_for(const struct call *call, size_t piece)
{
    if (!call->atomic.element_size)
        return call->direction;
    return piece < call->iov_count - call->atomic.piece_counts[ATOMIC_RESULTS] ? FI_WRITE : FI_READ;
}

static void find_regions(const struct operation *operation, struct loan *loan)
{
    if (!borrows_memory(operation) || operation_length(operation) == 0)
        return;
    for (size_t i = 0; i < loan->count; i++) {
        const struct iovec *piece = &loan->iov[i];
        if (piece->iov_len == 0)
            continue;
        if (loan->descriptors[i])
            regions_check_use(operation, piece, loan->descriptors[i],
                              access_for(&operation->call, i));
        else if (strict_demands_mr(operation->endpoint->domain, FI_MR_LOCAL))
            strict_violation("%zu bytes at %p have no descriptor", piece->iov_len, piece->iov_base);
        loan->regions[i] = loan->descriptors[i];
    }
}

/* Checks the operation's memory, and leaves it as the base should see it. */
static void borrow(struct operation *operation, struct loan *loan)
{
    loan->count = operation->iov_count;
    memcpy(loan->iov, operation->iov, sizeof loan->iov);
    memcpy(loan->descriptors, operation->descriptors, sizeof loan->descriptors);
    memset(operation->descriptors, 0, sizeof operation->descriptors);
    if (prefix_applies(operation))
        loan->prefix = prefix_take(operation);
    find_regions(operation, loan);
    for (size_t i = 0; i < loan->count; i++)
        if (loan->regions[i])
            operation->iov[i].iov_base =
                (char *)operation->iov[i].iov_base + loan->regions[i]->shift;
}

static void remember(struct operation *operation, const struct loan *loan)
{
    operation->scratch = memcpy(object_allocate(sizeof *loan), loan, sizeof *loan);
    for (size_t i = 0; i < loan->count; i++)
        if (loan->regions[i])
            loan->regions[i]->users++;
}

void transfers_forget(struct operation *operation)
{
    struct loan *loan = operation->scratch;
    for (size_t i = 0; loan && i < loan->count; i++)
        if (loan->regions[i])
            loan->regions[i]->users--;
    free(loan);
    operation->scratch = NULL;
}

ssize_t transfers_post(struct operation *operation)
{
    const struct call *call = &operation->call;
    if ((call->flags & (FI_PEEK | FI_CLAIM)) == FI_CLAIM && !operation->claimed)
        strict_violation("FI_CLAIM has context %p, which no peek has claimed with", call->context);
    contexts_check_available(operation);
    if (call->direction & (FI_READ | FI_WRITE))
        keys_translate(operation);
    struct loan loan = {0};
    borrow(operation, &loan);

    ssize_t status = operation_forward(operation);
    if (operation->pending) {
        contexts_take(operation);
        remember(operation, &loan);
    }
    return status;
}

/* fi_getinfo(3) lends the arrays only where they have more than one element. */
static void check_arrays(const struct call *call, const struct loan *loan)
{
    if (loan->count < 2 || call->atomic.element_size)
        return;
    if (memcmp(call->iov, loan->iov, loan->count * sizeof *loan->iov) != 0)
        strict_violation("an iov array was changed while its operation was outstanding");
    if (call->descriptors &&
        memcmp(call->descriptors, loan->descriptors, loan->count * sizeof *loan->descriptors) != 0)
        strict_violation("a descriptor array was changed while its operation was outstanding");
}

static void check_loan(const struct operation *operation, const struct loan *loan)
{
    contexts_check_intact(operation);
    if (!borrows_memory(operation))
        return;
    if (strict_demands(operation->endpoint->domain, FI_ASYNC_IOV))
        check_arrays(&operation->call, loan);
    if (loan->prefix)
        prefix_check_intact(loan->prefix);
}

void transfers_complete(struct operation *operation, struct fi_cq_err_entry *entry)
{
    const struct loan *loan = operation->scratch;
    if (loan) {
        check_loan(operation, loan);
        bool received = operation->call.direction == FI_RECV && (entry->err == 0 || entry->len > 0);
        if (loan->prefix && received)
            entry->len += MODES_PREFIX_SIZE;
        if (!operation->pending && !operation->claimed)
            contexts_give_back(operation);
        if (!operation->pending)
            transfers_forget(operation);
    }
    operation_report(operation, entry);
}
