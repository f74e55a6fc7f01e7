/* Finding, by behaviour, the smallest send that waits for its receive.
 * A send that completes proves that it does not wait; one that does not complete may just be slow.
 * So the search is quick, and only its answer is confirmed with patience. */
#include "fabdiag/model/operations.h"
#include "posting.h"
#include "steps.h"
#include "wait.h"

#define LARGEST_SIZE (INT64_C(16) << 20)
#define QUICK_PATIENCE_NS (3 * MILLISECOND)
#define FULL_PATIENCE_NS (100 * MILLISECOND)

struct search {
    struct branch *branch;
    int sender;
    int receiver;
    int64_t eager;      /* the largest size known not to wait, or -1 */
    int64_t slowest_ns; /* that any message has taken, once its receive was posted */
    int64_t waiting;    /* the smallest that seems to, or -1 */
};

static bool try_size(struct search *search, int64_t size, int64_t patience_ns)
{
    struct branch *branch = search->branch;
    const struct params *params = branch->run->params;
    struct post_command post = plain_post(OPERATION_SEND, search->receiver, (uint64_t)size);
    post.tagged = true;
    post.tag = branch->run->limits.tag_mask;
    struct batch *batches[2] = {posting_start(branch, search->sender, post, NULL, NULL)};
    struct watchlist list = {.batches = {batches, 1, 2}};
    /* A slow provider must not look like one that waits. */
    patience_ns = params_scale(params, patience_ns) + params_transfer_ns(params, size) +
                  (patience_ns == FULL_PATIENCE_NS ? 8 : 2) * search->slowest_ns;
    if (!branch_settle(branch) || !wait_for_end(branch, &list, patience_ns))
        return false;
    if (batches[0]->ended)
        search->eager = size;
    search->waiting = !batches[0]->ended ? size : search->waiting > size ? search->waiting : -1;

    post.kind = OPERATION_RECV;
    post.peer = ANY_PEER;
    batches[list.batches.count++] = posting_start(branch, search->receiver, post, NULL, NULL);
    int64_t start = branch->run->clock.now_ns;
    bool ok = branch_settle(branch) &&
              wait_for_success(branch, &list, params_deadline_ns(params, PARAM_DEADLINE_WAIT));
    search->slowest_ns = LARGER(search->slowest_ns, branch->run->clock.now_ns - start);
    return ok;
}

/* Limits tend to be powers of two, and the threshold is then one more. */
static int64_t next_size(const struct search *search, int64_t largest)
{
    int64_t eager = search->eager;
    if (search->waiting < 0)
        return eager < 0
                   ? 0
                   : SMALLER(eager ? INT64_C(1) << (64 - __builtin_clzll(eager)) : 1024, largest);
    return (eager & (eager - 1)) == 0 ? eager + 1 : (eager + search->waiting) / 2;
}

bool perform_threshold(struct branch *branch, const struct action *action)
{
    struct search search = {branch, (int)action_number(action, FIELD_RANK, 0),
                            (int)action_number(action, FIELD_TO, 0), .eager = -1, .waiting = -1};
    uint64_t limit = branch->run->limits.max_msg_size;
    int64_t largest = (int64_t)SMALLER(limit, (uint64_t)LARGEST_SIZE);
    if (!operand_check_state(branch, action, search.receiver) ||
        !operations_check_high_tags_free(branch->run->model, search.receiver, branch->position))
        return false;
    /* Above 1 MiB, a transfer's time varies so much that one confirmation is too few. */
    int doubts = 2;
    for (int64_t patience = QUICK_PATIENCE_NS; search.eager < largest;) {
        bool confirms = search.waiting == search.eager + 1;
        if (!try_size(&search, confirms ? search.waiting : next_size(&search, largest),
                      confirms ? FULL_PATIENCE_NS : patience))
            return false;
        if (confirms && search.waiting >= 0 && (search.waiting <= 1 << 20 || doubts-- == 0))
            break;
        if (confirms)
            patience = SMALLER(4 * patience, FULL_PATIENCE_NS);
    }
    json_t *results = json_object();
    json_object_set_new(results, "size",
                        search.waiting < 0 ? json_null() : json_integer(search.waiting));
    notes_keep_measures(&branch->run->notes, action_text(action, FIELD_ID), results);
    return true;
}
