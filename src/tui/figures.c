#include "figures.h"

#include "fabdiag/util/memory.h"

struct phrase figure_count(double count)
{
    const char *prefix = "kMGTPE";
    if (count < 999.5)
        return phrase("%.0f", count);
    for (count /= 1000; count >= 999.5 && prefix[1]; prefix++)
        count /= 1000;
    return phrase("%.*f%c", count < 9.995 ? 2 : count < 99.95, count, *prefix);
}

struct phrase figure_of(const json_t *count)
{
    return json_is_number(count) ? figure_count(json_number_value(count)) : phrase("-");
}

struct phrase figure_age(double milliseconds)
{
    double seconds = milliseconds / 1000;
    return seconds < 1      ? phrase("%.0fms", milliseconds)
           : seconds < 99.9 ? phrase("%.1fs", seconds)
           : seconds < 600  ? phrase("%.0fs", seconds)
           : seconds < 7200 ? phrase("%.0fm", seconds / 60)
                            : phrase("%.1fh", seconds / 3600);
}

struct phrase figure_clock(double seconds)
{
    long whole = (long)SMALLER(LARGER(seconds, 0), 1e9);
    return whole < 3600 ? phrase("%ld:%02ld", whole / 60, whole % 60)
                        : phrase("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}
