#include "fabdiag/results/links.h"

struct pair_counts links_count_pairs(const struct links_report *report)
{
    struct pair_counts counts = {0};
    ARRAY_EACH(rail, report->rails.all) {
        ARRAY_EACH(pair, rail->pairs) {
            counts.all++;
            counts.unmeasured += pair->fault == FAULT_UNMEASURED;
            counts.cleared += pair->standing == STANDING_CLEARED;
            counts.unconfirmed += pair->standing == STANDING_DOUBTED;
        }
    }
    return counts;
}

const struct link_pair *links_find_unmeasured(const struct links_report *report)
{
    ARRAY_EACH(rail, report->rails.all)
        ARRAY_EACH(pair, rail->pairs)
            if (pair->fault == FAULT_UNMEASURED)
                return pair;
    return NULL;
}

bool links_has_measured_all(const struct links_report *report)
{
    return links_count_pairs(report).all && !links_find_unmeasured(report);
}

const char *link_pair_status(const struct link_pair *pair)
{
    return pair->standing == STANDING_DOUBTED   ? "unconfirmed"
           : pair->standing == STANDING_CLEARED ? "cleared"
                                                : link_fault_names[pair->fault];
}

json_t *link_pair_hosts(const json_t *hosts, const struct link_pair *pair)
{
    return json_pack("[OO]", json_array_get(hosts, pair->ends[0]),
                     json_array_get(hosts, pair->ends[1]));
}

void rails_free(struct rail_list *rails)
{
    ARRAY_EACH(rail, rails->all) {
        ARRAY_EACH(pair, rail->pairs) {
            json_decref(pair->first.message);
            json_decref(pair->retest.message);
        }
        free(rail->pairs.items);
        free(rail->domains);
    }
    free(rails->all.items);
}

void links_report_free(struct links_report *report)
{
    if (!report)
        return;
    rails_free(&report->rails);
    suspects_clear(&report->suspects);
    json_decref(report->hosts);
    json_decref(report->excluded);
    json_decref(report->sources);
    json_decref(report->json);
    free(report->exclude);
    free(report->nic_errors.items);
    free(report->stopped);
    free(report);
}
