/* Rails and pairs as the report has them. */
#include "rail.h"

const char *const fault_names[FAULT_COUNT] = {"unmeasured", "ok",          "slow",
                                              "failing",    "unreachable", "corrupt"};

static json_t *figure(double value)
{
    return value > 0 ? json_real(value) : json_null();
}

static json_t *describe_reading(const struct reading *reading, const char *status)
{
    const double *rates = reading->bytes_per_s;
    return json_pack("{sss{sosososo}sO*}", "status", status, "measures", "latency_us",
                     figure(reading->latency_us), "bytes_per_s", figure(slower_rate(reading)),
                     "forward_bytes_per_s", figure(rates[0]), "backward_bytes_per_s",
                     figure(rates[1]), "message", reading->message);
}

json_t *pair_describe(const struct rail *rail, const struct pair *pair)
{
    const char *status = pair->standing == STANDING_DOUBTED   ? "unconfirmed"
                         : pair->standing == STANDING_CLEARED ? "cleared"
                                                              : fault_names[pair->fault];
    json_t *object = json_pack(
        "{s[OO]sos[oo]}", "hosts", json_array_get(rail->ends, pair->ends[0]),
        json_array_get(rail->ends, pair->ends[1]), "nic", json_text(rail->name), "domains",
        json_text(rail->domains[pair->ends[0]]), json_text(rail->domains[pair->ends[1]]));
    json_t *first = describe_reading(&pair->first, status);
    json_object_update(object, first);
    json_decref(first);
    if (pair->retest.fault != FAULT_UNMEASURED)
        json_object_set_new(
            object, "retest",
            describe_reading(&pair->retest, fault_names[norms_judge(&rail->norms, &pair->retest)]));
    return object;
}

json_t *rail_describe(const struct rail *rail)
{
    const struct norms *norms = &rail->norms;
    return json_pack("{sosIsIsbsosososo}", "name", json_text(rail->name), "rounds",
                     (json_int_t)rail->rounds, "pairs", (json_int_t)rail->pairs.count, "sampled",
                     rail->is_sampled, "median_bytes_per_s", figure(norms->median_bytes_per_s),
                     "median_latency_us", figure(norms->median_latency_us), "least_bytes_per_s",
                     figure(norms->limits.least_bytes_per_s), "most_latency_us",
                     figure(norms->limits.most_latency_us));
}
