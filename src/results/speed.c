#include "fabdiag/results/speed.h"

#include "fabdiag/util/memory.h"

struct speed speed_of(const struct measures *measures)
{
    double values[] = {[SPEED_LATENCY] = measures->p50_us.value,
                       [SPEED_BANDWIDTH] = measures->bytes_per_s.value,
                       [SPEED_MESSAGE_RATE] = measures->messages_per_s.value};
    for (size_t kind = 0; kind < COUNT_OF(values) && !measures->recovery_ms.is_given; kind++)
        if (values[kind] > 0)
            return (struct speed){(enum speed_kind)kind, values[kind],
                                  kind == SPEED_LATENCY ? values[kind] : 1 / values[kind]};
    return (struct speed){0};
}

struct phrase speed_text(enum speed_kind kind, double value)
{
    if (kind == SPEED_LATENCY)
        return phrase("%.*f us", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value);
    return text_rate(value, kind == SPEED_BANDWIDTH ? "B/s" : "msg/s");
}
