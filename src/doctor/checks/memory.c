/* What ranks on one node share memory with, and huge pages. */
#include "checks.h"

enum {
    MIB = 1 << 20,
    /* A container's default is 64 MiB in all, which a few ranks of shm fill. */
    LEAST_FREE_SHM = 128 * MIB,
    ONE_PAIR_OF_SHM = 16 * MIB,
};

void check_cross_memory_attach(const struct node_facts *node, struct finding *finding)
{
    int64_t scope = LARGER(node->system.ptrace_scope, 0);
    const char *advice = scope ? "Have kernel.yama.ptrace_scope set to 0, or set "
                                 "FI_SHM_DISABLE_CMA=1 to copy through /dev/shm."
                               : "Give the container CAP_SYS_PTRACE, or set FI_SHM_DISABLE_CMA=1 "
                                 "to copy through /dev/shm.";
    if (!node->system.has_cross_memory_attach.is_true)
        remark(
            finding, HEALTH_WARN, advice,
            "one rank cannot read another's memory%s, so large messages within the node are slower",
            scope ? phrase(" (ptrace_scope is %d)", (int)scope).text : "");
    else if (scope)
        remark(finding, HEALTH_WARN, advice,
               "ptrace_scope is %d, so cross-memory attach works only with privileges", (int)scope);
    else
        remark(finding, HEALTH_OK, NULL, "cross-memory attach works%s",
               node->system.ptrace_scope == 0 ? " (ptrace_scope is 0)" : "");
}

void check_shared_memory(const struct node_facts *node, struct finding *finding)
{
    int64_t files = node->leftover_files;
    int64_t room = node->system.shm_free < 0 ? INT64_MAX : node->system.shm_free;
    enum health if_unusable = HEALTH_WARN;
    EACH_PRESENT(provider, node)
    if_unusable = provider->traits.node_local ? HEALTH_FAIL : if_unusable;
    remark(finding, HEALTH_OK, NULL, "/dev/shm has room, and no leftovers");
    if (!node->system.shm_is_writable.is_true)
        remark(finding, if_unusable, "Have it mounted, with mode 1777.",
               "/dev/shm cannot be written");
    else if (room < LEAST_FREE_SHM)
        remark(finding, room < ONE_PAIR_OF_SHM ? if_unusable : HEALTH_WARN,
               "Free some, or enlarge it (for a container, --shm-size); a rank that finds it full "
               "dies of SIGBUS.",
               "/dev/shm has only %d MiB free, of %d MiB", (int)(room / MIB),
               (int)(node->system.shm_size / MIB));
    if (files)
        remark(finding, HEALTH_WARN, "Remove the files /dev/shm/PID:UID:N whose process is gone.",
               "dead ranks have left %d file%s in /dev/shm, of %d MiB", (int)files,
               files == 1 ? "" : "s", (int)(node->leftover_bytes / MIB));
}

void check_huge_pages(const struct node_facts *node, struct finding *finding)
{
    int64_t reserved = node->system.huge_pages;
    bool on_demand = node->system.surplus_huge_pages_allowed > 0;
    struct phrase size = text_size((uint64_t)LARGER(node->system.huge_page_size, 0));
    if (reserved < 0) {
        remark(finding, HEALTH_SKIP, NULL, "the kernel has no huge pages");
        return;
    }
    if (reserved && !on_demand && node->system.free_huge_pages <= 0)
        remark(finding, HEALTH_WARN, "End what holds them, or have vm.nr_hugepages raised.",
               "all %d huge pages of %s are taken", (int)reserved, size.text);
    else if (reserved)
        remark(finding, HEALTH_OK, NULL, "%d huge pages of %s are reserved", (int)reserved,
               size.text);
    else
        remark(finding, HEALTH_OK, NULL,
               on_demand ? "huge pages are made on demand" : "no huge pages are reserved");
    EACH_PRESENT(provider, node)
    if (provider->traits.wants_huge_pages && !reserved && !on_demand)
        remark(finding, HEALTH_WARN, "Have vm.nr_hugepages or vm.nr_overcommit_hugepages raised.",
               "there are no huge pages, which %s prefers for its own buffers",
               provider->traits.name);
}
