/* The JSON of a report. */
#include "rail.h"

static json_t *figure(double value)
{
    return value > 0 ? json_real(value) : json_null();
}

static json_t *encode_reading(const struct link_reading *reading, const char *status)
{
    const double *rates = reading->bytes_per_s;
    return json_pack("{sss{sosososo}sO*}", "status", status, "measures", "latency_us",
                     figure(reading->latency_us), "bytes_per_s", figure(slower_rate(reading)),
                     "forward_bytes_per_s", figure(rates[0]), "backward_bytes_per_s",
                     figure(rates[1]), "message", reading->message);
}

json_t *pair_encode(const struct rail *rail, const struct link_pair *pair)
{
    json_t *object =
        json_pack("{sosos[oo]}", "hosts", link_pair_hosts(rail->ends, pair), "nic",
                  json_text(rail->name), "domains", json_text(rail->domains[pair->ends[0]]),
                  json_text(rail->domains[pair->ends[1]]));
    json_t *first = encode_reading(&pair->first, link_pair_status(pair));
    json_object_update(object, first);
    json_decref(first);
    if (pair->retest.fault != FAULT_UNMEASURED)
        json_object_set_new(
            object, "retest",
            encode_reading(&pair->retest,
                           link_fault_names[norms_judge(&rail->norms, &pair->retest)]));
    return object;
}

static json_t *rail_encode(const struct rail *rail)
{
    const struct link_norms *norms = &rail->norms;
    return json_pack("{sosIsIsbsosososo}", "name", json_text(rail->name), "rounds",
                     (json_int_t)rail->rounds, "pairs", (json_int_t)rail->pairs.count, "sampled",
                     rail->is_sampled, "median_bytes_per_s", figure(norms->median_bytes_per_s),
                     "median_latency_us", figure(norms->median_latency_us), "least_bytes_per_s",
                     figure(norms->limits.least_bytes_per_s), "most_latency_us",
                     figure(norms->limits.most_latency_us));
}

json_t *links_report_encode(const struct links_report *report)
{
    static const char *const of_the_run[] = {"fabdiag",     "libfabric",  "library",
                                             "started",     "bootstrap",  "tasks",
                                             "differences", "parameters", "libfabric_parameters"};
    json_t *object =
        json_pack("{sssOsOsfsos[]s[]s[]}", "format", "fabdiag-links/1", "provider",
                  json_array_get(report->run.providers, 0), "hosts", report->hosts, "seconds",
                  report->seconds, "suspects", suspects_encode(&report->suspects, false),
                  "nic_errors", "nics", "pairs");
    for (size_t i = 0; i < COUNT_OF(of_the_run); i++)
        json_object_set(object, of_the_run[i], json_object_get(report->run.json, of_the_run[i]));
    ARRAY_EACH(error, report->nic_errors)
        json_array_append_new(json_object_get(object, "nic_errors"),
                              json_pack("{sssssssI}", "host", error->host, "nic", error->nic,
                                        "counter", error->counter, "rise",
                                        (json_int_t)error->rise));
    ARRAY_EACH(rail, report->rails.all) {
        json_array_append_new(json_object_get(object, "nics"), rail_encode(rail));
        ARRAY_EACH(pair, rail->pairs)
            json_array_append_new(json_object_get(object, "pairs"), pair_encode(rail, pair));
    }
    if (report->stopped)
        json_set_text(object, "stopped", report->stopped);
    json_set_text(object, "exclude", report->exclude);
    return object;
}
