/* Lists of CPUs, as the kernel writes them. */
#include "fabdiag/host/system.h"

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
