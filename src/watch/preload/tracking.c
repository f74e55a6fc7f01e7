#include "tracking.h"

#include "fabdiag/util/memory.h"
#include "times.h"

/* A locked instruction waits for the provider's stores to memory that the peer shares, which takes
 * longer than all else here. So they are used only once a second thread has made a call. */
static bool has_threads(const struct watch_page *watched)
{
    return __builtin_expect(atomic_load_explicit(&watched->has_threads, memory_order_relaxed), 0);
}

static void count_one(const struct watch_page *watched, _Atomic uint64_t *counter)
{
    if (has_threads(watched))
        ++*counter;
    else
        page_add(counter, 1);
}

static uint32_t now_ms(const struct thread *thread)
{
    return page_now_ms(thread->watched->page.threads);
}

/* The compiler reduces the loop to a constant mask, so the hot path reads no table. */
static inline __attribute__((always_inline)) bool kind_has(enum operation_kind kind,
                                                           bool (*trait)(enum operation_kind))
{
    uint32_t kinds = 0;
#pragma GCC unroll 32
    for (int each = 0; each < OPERATION_KIND_COUNT; each++)
        kinds |= (uint32_t)trait(each) << each;
    return kinds & (kinds - 1) ? kinds >> kind % 32 & 1 : kind == (unsigned)__builtin_ctz(kinds);
}

static enum direction direction_of(enum operation_kind kind)
{
    return kind_has(kind, operation_is_receiving) ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;
}

static size_t first_way(uint64_t key)
{
    return (size_t)watch_page_hash(key) % (WATCH_OPERATIONS / WATCH_WAYS) * WATCH_WAYS;
}

static struct watched_operation *find(struct watch_page *watched, uint64_t key)
{
    size_t first = first_way(key);
    for (size_t place = first; place < first + WATCH_WAYS; place++)
        if (page_load(&watched->contexts[place]) == key && watched->operations[place].count)
            return &watched->operations[place];
    return NULL;
}

/* All but the count, whose store publishes the rest. */
static void describe(struct watched_operation *entry, const struct posting *posting)
{
    entry->kind = posting->kind;
    entry->is_tagged = posting->is_tagged;
    entry->is_multi = kind_has(posting->kind, operation_takes_message) && !posting->is_tagged &&
                      posting->flags & FI_MULTI_RECV;
    entry->discards = posting->is_tagged && kind_has(posting->kind, operation_is_receiving) &&
                      posting->flags & FI_DISCARD;
    entry->is_vague = false;
    entry->peer = posting->peer;
    entry->since_ms = now_ms(posting->thread);
    entry->endpoint = posting->endpoint->serial;
    entry->own_name = posting->endpoint->root->name;
    entry->size = posting->size;
    entry->tag = posting->tag;
    entry->ignore = posting->ignore;
}

static bool is_alike(const struct watched_operation *entry, const struct posting *posting)
{
    return entry->kind == posting->kind && entry->peer == posting->peer &&
           entry->tag == posting->tag && entry->size == posting->size &&
           entry->ignore == posting->ignore && entry->endpoint == posting->endpoint->serial;
}

static bool take_place(struct watch_page *watched, size_t place, uint64_t key)
{
    if (page_load(&watched->contexts[place]))
        return false;
    if (has_threads(watched))
        return atomic_compare_exchange_strong(&watched->contexts[place], &(uint64_t){0}, key);
    atomic_store_explicit(&watched->contexts[place], key, memory_order_relaxed);
    return true;
}

static struct watched_operation *enter(struct watch_page *watched, const struct posting *posting)
{
    uint64_t key =
        posting->endpoint->sides[direction_of(posting->kind)].salt + (uintptr_t)posting->context;
    struct watched_operation *entry = find(watched, key);
    for (uint32_t count = entry ? entry->count : 0; count;) {
        if (atomic_compare_exchange_weak(&entry->count, &count, count + 1)) {
            entry->is_vague |= !is_alike(entry, posting);
            return entry;
        }
    }
    size_t first = first_way(key);
    for (size_t place = first; place < first + WATCH_WAYS; place++) {
        if (take_place(watched, place, key)) {
            describe(&watched->operations[place], posting);
            atomic_store_explicit(&watched->operations[place].count, 1, memory_order_release);
            return &watched->operations[place];
        }
    }
    watched->unlisted++;
    return NULL;
}

static void release(struct watch_page *watched, struct watched_operation *entry)
{
    bool is_shared = has_threads(watched);
    uint32_t count = is_shared ? atomic_fetch_sub(&entry->count, 1) : entry->count;
    if (!is_shared)
        atomic_store_explicit(&entry->count, count - 1, memory_order_relaxed);
    if (count == 1)
        atomic_store_explicit(&watched->contexts[entry - watched->operations], 0,
                              memory_order_release);
}

static int32_t peer_of(const struct posting *posting)
{
    struct endpoint *endpoint = posting->endpoint;
    if (endpoint->is_connected)
        return endpoint_connected_peer(endpoint, posting->thread->watched);
    if (kind_has(posting->kind, operation_is_receiving) &&
        (!endpoint->is_directed || posting->address == FI_ADDR_UNSPEC))
        return ANY_PEER;
    return vector_peer(endpoint->vector ? endpoint->vector : endpoint->root->vector,
                       posting->thread->watched, posting->address);
}

/* The entry is made first, since another thread may read the completion before the call returns. */
__attribute__((flatten)) void tracking_before(struct posting *posting, struct endpoint *endpoint,
                                              enum call call)
{
    posting->thread = thread_enter(call);
    posting->endpoint = endpoint;
    if (!posting->thread)
        return;
    if (posting->size > BRIEF_BYTES)
        times_enter_fabric(posting->thread);
    const struct side *side = &endpoint->sides[direction_of(posting->kind)];
    if (posting->form == FORM_PLAIN)
        posting->flags = side->default_flags;
    posting->peer = peer_of(posting);
    posting->is_reported = side->salt && (!side->is_selective || posting->flags & FI_COMPLETION);
    if (posting->is_reported)
        posting->entry = enter(posting->thread->watched, posting);
}

static void record(struct thread *thread, const struct watched_operation *operation,
                   enum page_event_kind kind, int status)
{
    page_record(thread->recorder,
                (struct page_event){kind, operation->kind, operation->is_tagged, operation->peer,
                                    status, NO_LINE, operation->size, operation->tag});
}

/* Returns whether it is a new one. */
static bool note_attempt(struct thread *thread, const struct watched_operation *operation)
{
    struct watched_operation *earlier = &thread->own->attempt.operation;
    bool is_new = !earlier->count || earlier->kind != operation->kind ||
                  earlier->peer != operation->peer || earlier->tag != operation->tag ||
                  now_ms(thread) - thread->own->attempt.last_ms > WATCH_ATTEMPT_MS;
    if (is_new) {
        *earlier = *operation;
        earlier->count = 1;
    }
    thread->own->attempt.last_ms = now_ms(thread);
    return is_new;
}

static struct watched_sending *sending_of(struct watch_page *watched,
                                          const struct watched_operation *send, bool *is_same)
{
    struct watched_sending *sending =
        &watched->sendings[watch_page_hash(send->tag * WATCH_PEERS + (uint32_t)send->peer) %
                           WATCH_SENDINGS];
    *is_same = sending->count && sending->peer == send->peer && sending->tag == send->tag &&
               sending->is_tagged == send->is_tagged && sending->own_name == send->own_name;
    return sending;
}

static void count_sending(struct thread *thread, const struct watched_operation *send)
{
    bool is_same = false;
    struct watched_sending *sending = sending_of(thread->watched, send, &is_same);
    *sending = (struct watched_sending){
        send->peer,     send->is_tagged, now_ms(thread), is_same ? sending->count + 1 : 1,
        send->own_name, send->tag,       send->size};
    if (send->peer >= 0)
        count_one(thread->watched, &thread->watched->peers[send->peer].sent);
}

static void count_receipt(struct thread *thread, const struct watched_operation *receive,
                          const struct ending *ending)
{
    struct watch_page *watched = thread->watched;
    count_one(watched, receive->peer >= 0 ? &watched->peers[receive->peer].received
                                          : &watched->received_from_any);
    if (receive->is_vague || (receive->is_tagged && receive->ignore && !ending->has_tag))
        watched->has_uncounted_receipts = true;
    else
        count_one(watched, &watched->receipts[watch_page_receipt_slot(
                               watch_page_name_of(watched, receive->peer), receive->is_tagged,
                               receive->ignore ? ending->tag : receive->tag)]);
}

static void count_for(struct page_thread *recorder, struct page_peer *peer, enum counter counter,
                      uint64_t amount)
{
    page_add(&recorder->counters[counter], amount);
    if (peer)
        page_add(&peer->counters[counter], amount);
}

static void count_success(struct thread *thread, const struct watched_operation *operation,
                          uint64_t length)
{
    struct page_thread *recorder = thread->recorder;
    struct page_peer *peer = page_peer(recorder, operation->peer);
    enum direction direction = direction_of(operation->kind);
    uint32_t now = page_now_ms(recorder);
    count_for(recorder, peer, COUNTER_COMPLETED, 1);
    if (kind_has(operation->kind, operation_writes_local))
        count_for(recorder, peer, COUNTER_BYTES_RECEIVED, length);
    else if (!kind_has(operation->kind, operation_only_probes))
        count_for(recorder, peer, COUNTER_BYTES_SENT, length);
    if (kind_has(operation->kind, operation_reads_remote))
        count_for(recorder, peer, COUNTER_BYTES_READ, length);
    if (peer)
        atomic_store_explicit(&peer->succeeded_ms[direction], now, memory_order_relaxed);
    if (direction == DIRECTION_RECEIVE)
        atomic_store_explicit(&recorder->received_ms, now, memory_order_relaxed);
}

static void count_end(struct thread *thread, const struct watched_operation *operation, int status,
                      uint64_t length)
{
    /* A peek that finds nothing is a way of waiting, and no progress. */
    if (kind_has(operation->kind, operation_only_probes) && status == FI_ENOMSG) {
        page_count(thread->recorder, COUNTER_ABANDONED, operation->peer, 1);
        note_attempt(thread, operation);
        return;
    }
    if (status)
        page_count(thread->recorder, COUNTER_ERRORS, operation->peer, 1);
    else
        count_success(thread, operation, length);
    if (thread->part == NONE)
        thread->watched->other_progress++;
    record(thread, operation, PAGE_EVENT_ENDED, status);
}

static void note_accepted(const struct posting *posting, const struct watched_operation *operation)
{
    struct thread *thread = posting->thread;
    if (!kind_has(operation->kind, operation_only_probes)) {
        if (thread->own->attempt.operation.kind == operation->kind)
            atomic_store_explicit(&thread->own->attempt.operation.count, 0, memory_order_relaxed);
        record(thread, operation, PAGE_EVENT_POSTED, 0);
    }
    if (kind_has(operation->kind, operation_is_message))
        count_sending(thread, operation);
    if (!kind_has(operation->kind, operation_is_receiving) && !thread->is_in_mpi_send)
        page_add(&thread->own->sizes[watch_page_size_class(operation->size)], 1);
    if (posting->is_reported || posting->form == FORM_INJECT) {
        page_count(thread->recorder, COUNTER_POSTED, operation->peer, 1);
    } else {
        thread->watched->unreported++;
        if (kind_has(operation->kind, operation_is_receiving))
            thread->watched->has_unreported_receives = true;
        thread->watched->other_progress++;
    }
    if (posting->form == FORM_INJECT)
        count_end(thread, operation, 0, operation->size);
    else if (kind_has(operation->kind, operation_is_receiving) && !posting->entry)
        thread->watched->has_uncounted_receipts = true;
}

__attribute__((flatten)) ssize_t tracking_after(struct posting *posting, ssize_t result)
{
    struct thread *thread = posting->thread;
    if (!thread)
        return result;
    struct watched_operation operation;
    atomic_init(&operation.count, 1);
    describe(&operation, posting);
    if (result && posting->entry)
        release(thread->watched, posting->entry);
    else if (result && posting->is_reported)
        thread->watched->unlisted--;

    if (result == 0) {
        note_accepted(posting, &operation);
    } else if (result == -FI_EAGAIN) {
        page_count(thread->recorder, COUNTER_RETRIES, operation.peer, 1);
        if (note_attempt(thread, &operation))
            record(thread, &operation, PAGE_EVENT_REFUSED, 0);
    } else {
        page_count(thread->recorder, COUNTER_POSTED, operation.peer, 1);
        count_end(thread, &operation, (int)-result, 0);
    }
    bool is_poll = result == -FI_EAGAIN || kind_has(posting->kind, operation_only_probes);
    bool is_brief = posting->form == FORM_INJECT || posting->size <= BRIEF_BYTES;
    if (is_brief)
        times_enter_fabric(thread);
    times_leave_fabric(thread, is_poll, is_brief);
    return thread_leave(thread, result);
}

ssize_t tracking_after_inject(struct posting *posting, struct endpoint *endpoint, ssize_t result)
{
    posting->endpoint = endpoint;
    if (posting->thread)
        posting->peer = peer_of(posting);
    return tracking_after(posting, result);
}

/* The completion of a remote write, a suppressed operation that failed, or an operation that did
 * not fit in the table. */
static void end_untracked(struct thread *thread, const struct ending *ending)
{
    struct watch_page *watched = thread->watched;
    bool is_remote = ending->flags & (FI_REMOTE_WRITE | FI_REMOTE_READ);
    uint64_t unlisted = is_remote ? 0 : watched->unlisted;
    while (unlisted && !atomic_compare_exchange_weak(&watched->unlisted, &unlisted, unlisted - 1))
        continue;
    if (!unlisted && ending->status)
        page_count(thread->recorder, COUNTER_POSTED, ANY_PEER, 1);
    if (unlisted || ending->status)
        page_count(thread->recorder, ending->status ? COUNTER_ERRORS : COUNTER_COMPLETED, ANY_PEER,
                   1);
    watched->other_progress++;
}

__attribute__((flatten)) void tracking_end(struct thread *thread, const struct ending *ending)
{
    bool is_remote = ending->flags & (FI_REMOTE_WRITE | FI_REMOTE_READ) && !ending->context;
    struct watched_operation *entry = NULL;
    /* Some providers give an error no flags, so the other direction is tried too. */
    for (int tries = 0; !is_remote && !entry && tries < DIRECTION_COUNT; tries++)
        entry = find(thread->watched, ending->salts[((ending->flags & FI_RECV) != 0) ^ tries] +
                                          (uintptr_t)ending->context);
    if (!entry) {
        end_untracked(thread, ending);
        return;
    }
    struct watched_operation operation = *entry;
    bool stays = operation.is_multi && ending->has_flags && !(ending->flags & FI_MULTI_RECV) &&
                 ending->status != FI_ECANCELED;
    if (stays)
        page_count(thread->recorder, COUNTER_POSTED, operation.peer, 1);
    else
        release(thread->watched, entry);
    if (operation.is_vague)
        operation.peer = UNKNOWN_PEER;
    thread->stopwatch.last_peer = operation.peer + 1;
    bool takes = kind_has(operation.kind, operation_takes_message) || operation.discards ||
                 operation.is_vague;
    if (takes && ending->status != FI_ECANCELED && ending->status != FI_ENOMSG)
        count_receipt(thread, &operation, ending);
    if (kind_has(operation.kind, operation_is_message) && ending->status) {
        bool is_same = false;
        struct watched_sending *sending = sending_of(thread->watched, &operation, &is_same);
        sending->count -= is_same;
    }
    if (kind_has(operation.kind, operation_takes_message) && ending->has_flags)
        operation.size = ending->length;
    count_end(thread, &operation, ending->status,
              kind_has(operation.kind, operation_takes_message) && !ending->has_flags
                  ? 0
                  : operation.size);
}

/* The usual case, which lies between a message and the answer to it: a tagged receive that has its
 * context to itself has succeeded. It is what tracking_end would do, without the other questions.
 */
static bool end_plain_receive(struct thread *thread, uint64_t salt,
                              const struct fi_cq_tagged_entry *completion)
{
    struct watch_page *watched = thread->watched;
    uint64_t key = salt + (uintptr_t)completion->op_context;
    size_t place = first_way(key);
    struct watched_operation *entry = &watched->operations[place];
    if ((completion->flags & (FI_RECV | FI_REMOTE_WRITE | FI_REMOTE_READ)) != FI_RECV ||
        has_threads(watched) || page_load(&watched->contexts[place]) != key || entry->count != 1 ||
        entry->kind != OPERATION_RECV || !entry->is_tagged || entry->is_vague)
        return false;
    const struct watched_operation receive = {.kind = OPERATION_RECV,
                                              .is_tagged = true,
                                              .peer = entry->peer,
                                              .size = completion->len,
                                              .tag = entry->tag,
                                              .ignore = entry->ignore};
    atomic_store_explicit(&entry->count, 0, memory_order_relaxed);
    atomic_store_explicit(&watched->contexts[place], 0, memory_order_release);
    thread->stopwatch.last_peer = receive.peer + 1;
    count_receipt(thread, &receive, &(struct ending){.has_tag = true, .tag = completion->tag});
    count_success(thread, &receive, receive.size);
    record(thread, &receive, PAGE_EVENT_ENDED, 0);
    times_leave_fabric(thread, false, receive.size <= BRIEF_BYTES);
    return true;
}

/* Each format starts like the one before. */
__attribute__((noinline)) static void end_entries(struct thread *thread, const uint64_t *salts,
                                                  enum fi_cq_format format, const char *entries,
                                                  size_t count)
{
    static const size_t sizes[] = {
        [FI_CQ_FORMAT_UNSPEC] = sizeof(struct fi_cq_entry),
        [FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
        [FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
        [FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
        [FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
    };
    for (size_t i = 0; i < count; i++) {
        const struct fi_cq_tagged_entry *entry = (const void *)(entries + i * sizes[format]);
        struct ending ending = {salts, entry->op_context, .has_flags = format >= FI_CQ_FORMAT_MSG,
                                .has_tag = format == FI_CQ_FORMAT_TAGGED};
        if (ending.has_flags) {
            ending.flags = entry->flags;
            ending.length = entry->len;
        }
        ending.tag = ending.has_tag ? entry->tag : 0;
        /* The provider has chosen the format, so only the first entry's place is known. */
        if (i && format == FI_CQ_FORMAT_UNSPEC)
            thread->watched->has_lost_track = true;
        else
            tracking_end(thread, &ending);
    }
    times_leave_fabric(thread, false, false);
}

__attribute__((flatten)) void tracking_end_all(struct thread *thread, const uint64_t *salts,
                                               enum fi_cq_format format, const void *entries,
                                               size_t count)
{
    if (count > 1 || format != FI_CQ_FORMAT_TAGGED ||
        !end_plain_receive(thread, salts[DIRECTION_RECEIVE], entries))
        end_entries(thread, salts, format, entries, count);
}

void tracking_note_cancel(struct thread *thread, const struct endpoint *endpoint,
                          const void *context, int result)
{
    const struct watched_operation *entry = NULL;
    for (int direction = 0; direction < DIRECTION_COUNT && !entry; direction++)
        entry = find(thread->watched, endpoint->sides[direction].salt + (uintptr_t)context);
    page_count(thread->recorder, COUNTER_CANCELS, ANY_PEER, 1);
    if (entry)
        record(thread, entry, PAGE_EVENT_CANCELLED, result);
}

void tracking_abandon(struct thread *thread, uint32_t endpoint)
{
    struct watch_page *watched = thread->watched;
    for (size_t place = 0; place < WATCH_OPERATIONS; place++) {
        struct watched_operation *entry = &watched->operations[place];
        if (!page_load(&watched->contexts[place]) || entry->endpoint != endpoint || !entry->count)
            continue;
        page_count(thread->recorder, COUNTER_ABANDONED, entry->peer,
                   atomic_exchange(&entry->count, 0));
        watched->contexts[place] = 0;
    }
}
