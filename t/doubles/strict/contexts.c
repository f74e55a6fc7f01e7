#include "contexts.h"

#include "strict.h"

#include <search.h>
#include <string.h>

enum {
    RUBBISH = 0xc7
};

static bool applies(const struct operation *operation)
{
    return strict_demands(operation->endpoint->domain, FI_CONTEXT2) && !operation->call.injected;
}

/* A context in use names its operation, so sharing shows without a search of them all. */
static struct fi_context2 mark_of(const struct operation *operation)
{
    struct fi_context2 mark;
    memset(&mark, RUBBISH, sizeof mark);
    mark.internal[0] = (void *)operation;
    return mark;
}

void contexts_check_available(const struct operation *operation)
{
    if (!applies(operation))
        return;
    const struct fi_context2 *context = operation->call.context;
    if (!context)
        strict_violation("an operation has no context");
    if (operation->claimed) {
        contexts_check_intact(operation);
        return;
    }
    const struct operation *owner = context->internal[0];
    if (owner != operation &&
        tfind(owner, &operation->endpoint->domain->operations, object_compare) &&
        owner->call.context == context && (owner->pending || owner->claimed))
        strict_violation("context %p is shared with an outstanding operation", (void *)context);
}

void contexts_take(const struct operation *operation)
{
    if (applies(operation))
        *(struct fi_context2 *)operation->call.context = mark_of(operation);
}

void contexts_check_intact(const struct operation *operation)
{
    struct fi_context2 mark = mark_of(operation);
    if (applies(operation) && memcmp(operation->call.context, &mark, sizeof mark) != 0)
        strict_violation("context %p was modified or reused while its operation was outstanding",
                         operation->call.context);
}

void contexts_give_back(const struct operation *operation)
{
    if (applies(operation))
        memset(operation->call.context, RUBBISH, sizeof(struct fi_context2));
}
