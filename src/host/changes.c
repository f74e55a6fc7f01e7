/* What has changed from one reading of the NICs to the next. */
#include "fabdiag/host/nics.h"

#include "sysfs.h"

static const char *const traffic[] = {"rx_bytes", "tx_bytes", "rx_packets", "tx_packets"};

static const json_t *find_nic(const json_t *nics, const char *name)
{
    for (size_t i = 0; i < json_array_size(nics); i++)
        if (text_equal(json_get_text(json_array_get(nics, i), "name"), name))
            return json_array_get(nics, i);
    return NULL;
}

/* A counter that went back was reset or has wrapped, and nothing tells which. */
static int64_t rise(const json_t *now, const json_t *before, const char *counter)
{
    const json_t *later = json_object_get(now, counter);
    const json_t *earlier = json_object_get(before, counter);
    if (!json_is_integer(later) || !json_is_integer(earlier))
        return NO_COUNT;
    int64_t difference = json_integer_value(later) - json_integer_value(earlier);
    return difference < 0 ? NO_COUNT : difference;
}

static json_t *rate(int64_t count, double seconds)
{
    if (count == NO_COUNT || !(seconds > 0))
        return json_null();
    double rounded = (double)count / seconds + 0.5;
    return rounded < (double)INT64_MAX ? json_integer((int64_t)rounded) : json_null();
}

/* Adding up the steps, unlike subtracting the first reading, survives a reset of the counter. */
static void add_new_errors(json_t *nic, const json_t *before)
{
    json_t *totals = json_deep_copy(json_object_get(before, "new_errors"));
    json_object_set_new(nic, "new_errors", totals ? totals : json_object());
    totals = json_object_get(nic, "new_errors");
    json_t *errors = json_object_get(nic, "errors");
    for (void *at = json_object_iter(errors); at; at = json_object_iter_next(errors, at)) {
        const char *counter = json_object_iter_key(at);
        int64_t step = rise(errors, json_object_get(before, "errors"), counter);
        int64_t total = sysfs_sum(json_get_integer(totals, counter), step);
        if (total > 0)
            json_set_integer(totals, counter, total);
    }
}

void nics_compare(json_t *now, const json_t *before, double seconds)
{
    for (size_t i = 0; i < json_array_size(now); i++) {
        json_t *nic = json_array_get(now, i);
        const json_t *earlier = find_nic(before, json_get_text(nic, "name"));
        for (size_t j = 0; j < COUNT_OF(traffic); j++)
            json_object_set_new(nic, phrase("%s_per_s", traffic[j]).text,
                                rate(rise(nic, earlier, traffic[j]), seconds));
        add_new_errors(nic, earlier);
    }
}
