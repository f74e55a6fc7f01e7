/* Lists of CPUs, as the kernel writes them. */
#include "fabdiag/host/system.h"

#include "sysfs.h"

#include <sched.h>
#include <stdlib.h>

struct phrase system_own_cpus(const char *procfs)
{
    struct phrase cpus = {""};
    FILE *stream = fopen(phrase("%s/self/status", procfs).text, "re");
    for (char line[4096]; stream && fgets(line, sizeof line, stream);)
        sscanf(line, "Cpus_allowed_list: %319s", cpus.text);
    if (stream)
        fclose(stream);
    return cpus;
}

static bool next_range(const char **cursor, long range[2])
{
    char *end = NULL;
    range[0] = range[1] = strtol(*cursor, &end, 10);
    if (end == *cursor)
        return false;
    if (*end == '-')
        range[1] = strtol(end + 1, &end, 10);
    *cursor = end + (*end == ',');
    return true;
}

bool system_cpus_intersect(const char *one, const char *other)
{
    for (long first[2], second[2]; next_range(&one, first);)
        for (const char *cursor = other; next_range(&cursor, second);)
            if (first[0] <= second[1] && second[0] <= first[1])
                return true;
    return false;
}

/* Whether no lower CPU of its core may be used. */
static bool leads_core(const char *sysfs, int cpu, const cpu_set_t *allowed)
{
    struct phrase siblings = sysfs_line(
        sysfs, phrase("devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu).text);
    const char *cursor = siblings.text;
    for (long range[2]; next_range(&cursor, range);)
        for (long other = LARGER(range[0], 0); other <= range[1] && other < cpu; other++)
            if (CPU_ISSET(other, allowed))
                return false;
    return true;
}

json_t *system_rank_cpus(const char *sysfs, const char *near)
{
    json_t *classes[4] = {json_array(), json_array(), json_array(), json_array()};
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            json_array_append_new(classes[2 * !leads_core(sysfs, cpu, &allowed) +
                                          !system_cpus_intersect(phrase("%d", cpu).text, near)],
                                  json_integer(cpu));
    for (size_t i = 1; i < COUNT_OF(classes); i++) {
        json_array_extend(classes[0], classes[i]);
        json_decref(classes[i]);
    }
    return classes[0];
}
