#include "fabdiag/results/speed.h"

#include "fabdiag/util/memory.h"

struct speed speed_of(const json_t *measures)
{
    static const char *const keys[] = {"p50_us", "bytes_per_s", "messages_per_s"};
    for (size_t i = 0; i < COUNT_OF(keys) && !json_object_get(measures, "recovery_ms"); i++) {
        double value = json_get_real(measures, keys[i]);
        if (value > 0)
            return (struct speed){keys[i], value, i == 0 ? value : 1 / value};
    }
    return (struct speed){0};
}

struct phrase speed_text(const char *key, double value)
{
    if (text_equal(key, "p50_us"))
        return phrase("%.*f us", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value);
    return text_rate(value, text_equal(key, "bytes_per_s") ? "B/s" : "msg/s");
}
