#include "placement.h"

#include <string.h>

enum {
    DEFAULT_RANKS_FOR_ALL = 4
};

struct slot {
    uint32_t task;
    uint32_t host;  /* numbered by first appearance */
    uint32_t index; /* among its host's slots */
};

static int by_host(const void *left, const void *right)
{
    const struct slot *a = left;
    const struct slot *b = right;
    return a->host != b->host ? (int)(a->host - b->host) : (int)(a->index - b->index);
}

static int across_hosts(const void *left, const void *right)
{
    const struct slot *a = left;
    const struct slot *b = right;
    return a->index != b->index ? (int)(a->index - b->index) : (int)(a->host - b->host);
}

static struct slot *list_slots(const struct placement_request *request, size_t *listed)
{
    size_t count = (size_t)request->task_count * LARGER(request->slots_per_task, 1);
    struct slot *slots = allocate(count, sizeof *slots);
    uint32_t *used = allocate(count, sizeof *used);
    json_t *numbers = json_object();
    for (size_t i = 0; i < count; i++) {
        uint32_t task = i % request->task_count;
        if (json_has_text(request->avoided_hosts, request->hosts[task]))
            continue;
        if (!json_object_get(numbers, request->hosts[task]))
            json_set_integer(numbers, request->hosts[task], (int64_t)json_object_size(numbers));
        uint32_t host = (uint32_t)json_get_integer(numbers, request->hosts[task]);
        slots[(*listed)++] = (struct slot){task, host, used[host]++};
    }
    json_decref(numbers);
    free(used);
    qsort(slots, *listed, sizeof *slots, request->within_node ? by_host : across_hosts);
    return slots;
}

/* A last group that is short borrows slots from the start. */
static void add_groups(const struct placement_request *request, const struct slot *slots,
                       size_t count, json_t *groups)
{
    uint32_t ranks = request->ranks;
    if (ranks == RANKS_ALL)
        ranks = count > 1 || request->slots_per_task ? count * request->ranks_per_process
                                                     : DEFAULT_RANKS_FOR_ALL;
    size_t processes = (ranks + request->ranks_per_process - 1) / request->ranks_per_process;
    for (size_t first = 0; first < count; first += processes) {
        json_t *tasks = json_array();
        for (size_t i = 0; i < processes; i++)
            json_array_append_new(tasks, json_integer(slots[(first + i) % count].task));
        json_array_append_new(groups, json_pack("{siso}", "ranks", (int)ranks, "tasks", tasks));
    }
}

json_t *placement_make(const struct placement_request *request)
{
    size_t count = 0;
    struct slot *slots = list_slots(request, &count);
    json_t *groups = json_array();
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && (!request->within_node || slots[end].host == slots[first].host))
            end++;
        add_groups(request, slots + first, end - first, groups);
    }
    free(slots);
    return groups;
}
