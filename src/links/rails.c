/* Which NIC of one node goes with which of another: the one of the same name. Where nodes call
 * theirs differently, those that are left over go together in order. */
#include "rail.h"

static bool is_wanted(const json_t *wanted, const char *domain, const json_t *is_loopback)
{
    return json_array_size(wanted) ? json_has_text(wanted, domain) : !json_is_true(is_loopback);
}

/* Returns how many ends have each name, and in `most` the most NICs that one end has. */
static json_t *count_names(const json_t *offers, const json_t *wanted, size_t *most)
{
    json_t *counts = json_object();
    const char *domain = NULL;
    json_t *is_loopback = NULL;
    for (size_t end = 0; end < json_array_size(offers); end++) {
        size_t own = 0;
        json_object_foreach(json_array_get(offers, end), domain, is_loopback) {
            if (is_wanted(wanted, domain, is_loopback)) {
                json_add_integer(counts, domain, 1);
                own++;
            }
        }
        *most = LARGER(*most, own);
    }
    return counts;
}

/* Takes it out of the counts. The name is borrowed from the offers. */
static const char *take_commonest(json_t *counts, const json_t *offers)
{
    const char *best = "";
    const char *domain = NULL;
    json_t *unused = NULL;
    for (size_t end = 0; end < json_array_size(offers); end++)
        json_object_foreach(json_array_get(offers, end), domain, unused)
            if (json_get_integer(counts, domain) > json_get_integer(counts, best))
                best = domain;
    json_object_del(counts, best);
    return best;
}

static void assign_domains(struct rail_list *rails, size_t end, json_t *offer,
                           const json_t *leftovers)
{
    const char *domain = NULL;
    json_t *unused = NULL;
    ARRAY_EACH(rail, rails->all)
        rail->domains[end] = json_object_get(offer, rail->name) ? rail->name : NULL;
    json_object_foreach(offer, domain, unused) {
        ARRAY_EACH(rail, rails->all) {
            if (json_object_get(leftovers, domain) && !rail->domains[end]) {
                rail->domains[end] = domain;
                break;
            }
        }
    }
}

void rails_match(struct rail_list *rails, const json_t *ends, const json_t *offers,
                 const json_t *wanted)
{
    size_t count = 0;
    json_t *counts = count_names(offers, wanted, &count);
    while (rails->all.count < count) {
        struct rail rail = {take_commonest(counts, offers), ends,
                            .domains = allocate(json_array_size(ends), sizeof *rail.domains)};
        ARRAY_PUSH(rails->all, rail);
    }
    for (size_t end = 0; end < json_array_size(ends); end++)
        assign_domains(rails, end, json_array_get(offers, end), counts);
    json_decref(counts);
}
