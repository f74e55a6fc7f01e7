/* A page's table of peers. The preloaded library links this too, so it uses no other library. */
#include "fabdiag/protocol/page.h"

/* The peer's entry or the free one that it would get; PAGE_PEERS if there is neither. */
static size_t place_of(const struct page_thread *thread, int32_t peer)
{
    for (size_t step = 0; step < PAGE_PEERS; step++) {
        size_t place = ((size_t)peer + step) % PAGE_PEERS;
        if (thread->peers[place].key == (int64_t)peer + 1 || !thread->peers[place].key)
            return place;
    }
    return PAGE_PEERS;
}

struct page_peer *page_add_peer(struct page_thread *thread, int32_t peer)
{
    size_t place = place_of(thread, peer);
    if (place == PAGE_PEERS) {
        thread->has_uncounted_peers = true;
        return NULL;
    }
    atomic_store_explicit(&thread->peers[place].key, peer + 1, memory_order_relaxed);
    return &thread->peers[place];
}

const struct page_peer *page_find_peer(const struct page_thread *thread, int32_t peer)
{
    size_t place = place_of(thread, peer);
    return place < PAGE_PEERS && thread->peers[place].key ? &thread->peers[place] : NULL;
}
