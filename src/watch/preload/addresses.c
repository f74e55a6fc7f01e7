/* Address vectors: from the numbers by which a program means its peers to their names. */
#include "objects.h"

#include "fabdiag/util/memory.h"

#include <string.h>

enum {
    MOST_PROBES = 32
};

struct vector {
    struct object object;
    TABLE(fi_ops_av) ops;
    uint64_t salt;
    uint64_t mask; /* takes off the number of a receive context */
    uint32_t address_format;
    bool is_asynchronous;
    bool has_gaps;
    _Atomic uint64_t inserted;
};

uint64_t address_name(const char *address, size_t size, uint32_t format)
{
    if (format == FI_ADDR_STR) {
        /* Providers keep these with or without their scheme. */
        size = strnlen(address, size);
        const char *scheme_end = memmem(address, size, "://", strlen("://"));
        size_t skipped = scheme_end ? scheme_end + strlen("://") - address : 0;
        address += skipped;
        size -= skipped;
    }
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)address[i]) * UINT64_C(0x100000001b3);
    return hash >> 1 | 1;
}

static uint64_t key_of(const struct vector *vector, fi_addr_t address)
{
    return vector->salt + (address & vector->mask);
}

int32_t peer_add(struct watch_page *watched, uint64_t key, uint64_t name)
{
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t place = (watch_page_hash(key) + probe) % WATCH_PEERS;
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&watched->peers[place].key, &found, key) ||
            found == key) {
            watched->peers[place].name = name;
            return (int32_t)place;
        }
    }
    return UNKNOWN_PEER;
}

int32_t vector_peer(const struct vector *vector, const struct watch_page *watched,
                    fi_addr_t address)
{
    for (uint32_t probe = 0; vector && probe < MOST_PROBES; probe++) {
        uint32_t place = (watch_page_hash(key_of(vector, address)) + probe) % WATCH_PEERS;
        if (page_load(&watched->peers[place].key) == key_of(vector, address))
            return (int32_t)place;
    }
    return UNKNOWN_PEER;
}

/* The provider is asked, since only it knows how long an address is. */
static void learn(struct vector *self, struct fid_av *vector, struct watch_page *watched,
                  fi_addr_t handle)
{
    char address[MAX_ADDRESS_BYTES] = "";
    size_t size = sizeof address - 1;
    if (handle != FI_ADDR_NOTAVAIL && self->ops.real->lookup &&
        self->ops.real->lookup(vector, handle, address, &size) == 0)
        peer_add(watched, key_of(self, handle),
                 address_name(address, SMALLER(size, sizeof address), self->address_format));
}

/* Without `handles`, a table numbers its addresses in order, until one fails or is removed. */
static int learn_all(struct thread *thread, struct fid_av *vector, const fi_addr_t *handles,
                     size_t count, int result)
{
    struct vector *self = OWNER(struct vector, ops, vector->ops);
    uint64_t first = atomic_fetch_add(&self->inserted, count);
    self->has_gaps |= result != (int)count;
    for (size_t i = 0; thread && !self->is_asynchronous && result > 0 && i < count; i++)
        if (handles ? result == (int)count : !self->has_gaps)
            learn(self, vector, thread->watched, handles ? handles[i] : first + i);
    return (int)thread_leave(thread, result);
}

static const struct fi_ops_av *real_of(const struct fid_av *vector)
{
    return OWNER(struct vector, ops, vector->ops)->ops.real;
}

static int insert(struct fid_av *vector, const void *addresses, size_t count, fi_addr_t *handles,
                  uint64_t flags, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_av_insert);
    int result = real_of(vector)->insert(vector, addresses, count, handles, flags, context);
    return thread ? learn_all(thread, vector, handles, count, result) : result;
}

static int insert_service(struct fid_av *vector, const char *node, const char *service,
                          fi_addr_t *handle, uint64_t flags, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_av_insert);
    int result = real_of(vector)->insertsvc(vector, node, service, handle, flags, context);
    return thread ? learn_all(thread, vector, handle, 1, result) : result;
}

static int insert_range(struct fid_av *vector, const char *node, size_t nodes, const char *service,
                        size_t services, fi_addr_t *handles, uint64_t flags, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_av_insert);
    int result =
        real_of(vector)->insertsym(vector, node, nodes, service, services, handles, flags, context);
    return thread ? learn_all(thread, vector, handles, nodes * services, result) : result;
}

static int remove_addresses(struct fid_av *vector, fi_addr_t *handles, size_t count, uint64_t flags)
{
    struct thread *thread = thread_enter(CALL_fi_av_remove);
    OWNER(struct vector, ops, vector->ops)->has_gaps = true;
    return (int)thread_leave(thread, real_of(vector)->remove(vector, handles, count, flags));
}

static void show(struct object *object, struct fid *fid, bool copies)
{
    struct vector *self = (struct vector *)object;
    struct fid_av *vector = (struct fid_av *)fid;
    if (!copies) {
        vector->ops = self->ops.real;
        return;
    }
    ADOPT(self->ops, vector->ops);
    REPLACE(self->ops, insert, insert);
    REPLACE(self->ops, insertsvc, insert_service);
    REPLACE(self->ops, insertsym, insert_range);
    REPLACE(self->ops, remove, remove_addresses);
    INSTALL(self->ops, vector->ops);
}

void vector_follow(struct fid_av *vector, const struct fi_av_attr *attributes,
                   uint32_t address_format)
{
    struct vector *self = object_create(sizeof *self);
    if (!self)
        return;
    self->object.show = show;
    self->salt = (uint64_t)++this_thread.watched->serials << 48;
    self->mask = UINT64_MAX >> (attributes ? attributes->rx_ctx_bits & 63 : 0);
    self->address_format = address_format;
    self->is_asynchronous = attributes && attributes->flags & FI_EVENT;
    object_follow(&self->object, &vector->fid);
} // NOLINT(clang-analyzer-unix.Malloc): its tables keep it
