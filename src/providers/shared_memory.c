/* The room that providers need in /dev/shm. They withdraw from fi_getinfo, with no reason given,
 * whenever it would not hold an endpoint for each of the node's CPUs. */
#include "fabdiag/providers/providers.h"

#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MIB = 1 << 20
};

json_t *shared_memory_measure(void)
{
    struct statvfs status;
    json_t *room = json_pack("{sI}", "cpus", (json_int_t)sysconf(_SC_NPROCESSORS_ONLN));
    if (statvfs("/dev/shm", &status) == 0 && status.f_blocks)
        json_set_integer(room, "free", (int64_t)(status.f_bavail * status.f_frsize));
    return room;
}

int64_t shared_memory_spare_endpoints(const struct provider *provider, const json_t *room)
{
    if (!provider->shared_bytes || !json_object_get(room, "free"))
        return INT32_MAX;
    return json_get_integer(room, "free") / provider->shared_bytes - json_get_integer(room, "cpus");
}

struct phrase shared_memory_shortage(const struct provider *provider, const json_t *room)
{
    if (shared_memory_spare_endpoints(provider, room) >= 0)
        return (struct phrase){""};
    return phrase("/dev/shm has only %lld MiB free, and %s wants up to %lld MiB free for each of "
                  "the node's %lld CPUs",
                  (long long)json_get_integer(room, "free") / MIB, provider->name,
                  (long long)provider->shared_bytes / MIB,
                  (long long)json_get_integer(room, "cpus"));
}
