/* The schedule, the pairing of NICs and the blame, on invented readings. */
#include "../../src/links/rail.h"
#include "fabdiag/util/hostlist.h"
#include "tap.h"

enum {
    MOST_NODES = 16
};

#define USUAL 1e10

/* What each link does among the others and alone. A rate of 0 is unreachable, and below it corrupt.
 */
struct fabric {
    uint32_t nodes;
    double rates[2][MOST_NODES][MOST_NODES];
    double latencies[MOST_NODES];
    int retests;
    bool is_starved;
};

static struct fabric healthy(uint32_t nodes)
{
    struct fabric fabric = {.nodes = nodes};
    for (uint32_t from = 0; from < nodes; from++)
        for (uint32_t to = 0; to < nodes; to++)
            fabric.rates[0][from][to] = fabric.rates[1][from][to] = USUAL;
    return fabric;
}

static void set_one_way(struct fabric *fabric, uint32_t from, uint32_t to, double rate)
{
    fabric->rates[0][from][to] = fabric->rates[1][from][to] = rate;
}

static void set_link(struct fabric *fabric, uint32_t a, uint32_t b, double rate)
{
    set_one_way(fabric, a, b, rate);
    set_one_way(fabric, b, a, rate);
}

static void set_node(struct fabric *fabric, uint32_t node, double rate)
{
    for (uint32_t peer = 0; peer < fabric->nodes; peer++)
        set_link(fabric, node, peer, rate);
}

static struct link_reading read_link(const struct fabric *fabric, int alone, uint32_t a, uint32_t b)
{
    double rate = fabric->rates[alone][a][b];
    if (rate <= 0)
        return (struct link_reading){.fault = rate < 0 ? FAULT_CORRUPT : FAULT_UNREACHABLE};
    return (struct link_reading){FAULT_NONE,
                                 2 + fabric->latencies[a] + fabric->latencies[b],
                                 {rate, fabric->rates[alone][b][a]},
                                 NULL,
                                 fabric->is_starved};
}

static bool measure(void *context, const struct rail *rail, const struct link_pair *pair,
                    struct link_reading *reading)
{
    (void)rail;
    struct fabric *fabric = context;
    fabric->retests++;
    *reading = read_link(fabric, 1, pair->ends[0], pair->ends[1]);
    return true;
}

/* `expected` has the reasons, and then the hosts to exclude, each followed by a semicolon. */
static void expect(struct fabric *fabric, const char *expected, const char *name)
{
    json_t *ends = json_array();
    struct rail rail = {"ib0", .ends = ends};
    for (uint32_t b = 0; b < fabric->nodes; b++) {
        json_array_append_new(ends, json_string(phrase("n%u", b).text));
        for (uint32_t a = 0; a < b; a++)
            ARRAY_PUSH(rail.pairs, (struct link_pair){{a, b}, .first = read_link(fabric, 0, a, b)});
    }
    struct suspect_list suspects = {0};
    rail_find_outliers(&rail, (struct link_limits){0});
    rail_retest(&rail, (struct tester){measure, fabric, 48, false});
    rail_blame(&rail, &suspects);
    char got[1024] = "";
    ARRAY_EACH(suspect, suspects.all)
        text_append(got, sizeof got, "%s; ", suspect->reason);
    json_t *cover = suspects_cover(&suspects, ends);
    text_append(got, sizeof got, "%s", hostlist_phrase(cover).text);
    tap_text(got, expected, name);
    json_decref(cover);
    suspects_clear(&suspects);
    json_decref(ends);
    free(rail.pairs.items);
}

static void test_nodes(void)
{
    struct fabric fabric = healthy(8);
    expect(&fabric, "", "a healthy fabric has no suspect");
    tap_number(fabric.retests, 0, "and needs no retest");
    set_node(&fabric, 6, USUAL / 2);
    expect(&fabric, "n6 is slow to all 7 peers (5 GB/s, median 10 GB/s); n6",
           "a node at half speed");
    tap_number(fabric.retests, 15,
               "three of its pairs are retested four times, each with a control");
    set_node(&fabric, 2, 0);
    expect(&fabric,
           "n2 is unreachable from all 7 peers; n6 is slow to all 7 peers (5 GB/s, median 10 "
           "GB/s); n[2,6]",
           "a dead node beside it");
    fabric = healthy(3);
    set_node(&fabric, 0, 1e6);
    expect(&fabric, "n0 is slow to both peers (1 MB/s, median 10 GB/s); n0",
           "a slow node that spoils most pairs");
    fabric = healthy(8);
    for (uint32_t peer = 0; peer < 8; peer++)
        set_one_way(&fabric, peer, 3, 1e9);
    expect(&fabric, "n3 is slow to receive from all 7 peers (1 GB/s, median 10 GB/s); n3",
           "one direction");
    fabric = healthy(8);
    fabric.latencies[1] = 98;
    expect(&fabric, "n1 is slow to all 7 peers (latency 100 us, median 2 us); n1", "latency");
}

static void test_links(void)
{
    struct fabric fabric = healthy(8);
    set_link(&fabric, 2, 5, 0);
    expect(&fabric, "the link between n2 and n5 is down: each is unreachable from the other; n5",
           "a cut link");
    set_one_way(&fabric, 7, 2, 1e8);
    expect(&fabric,
           "the link between n2 and n5 is down: each is unreachable from the other; "
           "the link from n7 to n2 is slow (100 MB/s, median 10 GB/s); n2",
           "two links of one node, which is excluded but not blamed");
    fabric.is_starved = true;
    expect(&fabric, "the link between n2 and n5 is down: each is unreachable from the other; n5",
           "ranks that wait for a CPU prove no link slow");
    fabric = healthy(8);
    fabric.rates[0][1][4] = 1e8;
    fabric.rates[0][2][3] = 0;
    expect(&fabric, "", "pairs that do well alone are cleared");
    fabric.rates[0][0][7] = -1;
    expect(&fabric, "the link between n0 and n7 delivers corrupt data; n7",
           "but wrong bytes never are");
    fabric = healthy(8);
    fabric.rates[0][1][4] = 1e8;
    for (uint32_t from = 0; from < 8; from++)
        for (uint32_t to = 0; to < 8; to++)
            fabric.rates[1][from][to] = 1e8;
    expect(&fabric, "", "nobody is blamed for a time when all are slow");
    set_link(&fabric, 1, 4, 1e6);
    expect(&fabric, "the link between n1 and n4 is slow (1 MB/s, median 10 GB/s); n4",
           "unless it is slower still");
    fabric = healthy(4);
    for (uint32_t node = 0; node < 4; node++)
        set_node(&fabric, node, 0);
    expect(&fabric, "no pair does well: of 6 tried, most are unreachable; ",
           "nor if nothing works");
}

static void test_schedule(void)
{
    bool ok = true;
    for (uint32_t members = 2; members <= MOST_NODES; members++) {
        int meetings[MOST_NODES][MOST_NODES] = {0};
        for (uint32_t round = 0; round < schedule_length(members); round++) {
            for (uint32_t member = 0; member < members; member++) {
                uint32_t partner = schedule_partner(members, round, member);
                ok &= partner < members && schedule_partner(members, round, partner) == member;
                meetings[member][partner % members]++;
            }
        }
        for (uint32_t a = 0; a < members; a++)
            for (uint32_t b = 0; b < a; b++)
                ok &= meetings[a][b] == 1;
    }
    tap_ok(ok, "rounds are of disjoint pairs, and every pair meets once");
    tap_number(schedule_length(8), 7, "in N - 1 of them");
}

static void test_rails(void)
{
    json_t *ends = json_pack("[sss]", "a", "b", "c");
    json_t *offers = json_loads(
        "[{\"lo\": true, \"ib0\": false, \"ib1\": false}, {\"ib1\": false, \"ibp5s0\": false},"
        " {\"ib0\": false}]",
        0, NULL);
    struct rail_list rails = {0};
    rails_match(&rails, ends, offers, NULL);
    char got[128] = "";
    ARRAY_EACH(rail, rails.all)
        for (int end = 0; end < 3; end++)
            text_append(got, sizeof got, "%s ", rail->domains[end] ? rail->domains[end] : "-");
    tap_text(got, "ib0 ibp5s0 ib0 ib1 ib1 - ", "NICs pair by name, and then in order");
    rails_free(&rails);
    json_decref(offers);
    json_decref(ends);
}

static void test_host_lists(void)
{
    static const char *const lists[] = {"n1", "n[1-3,7,9-11]", "nid[0008-0010],login,x[1,01]",
                                        "a1,b2", "c1.site,c2.site"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *hosts = json_array();
        for (uint64_t index = 0; *hostlist_item(lists[i], index).text; index++)
            json_array_append_new(hosts, json_string(hostlist_item(lists[i], index).text));
        tap_text(hostlist_phrase(hosts).text, lists[i], "a host list is read and written again");
        json_decref(hosts);
    }
    tap_text(hostlist_item("a,nid[0008-0010]-ib", 3).text, "nid0010-ib",
             "with its zeros and suffix");
    tap_text(hostlist_item("r[1-2]n[1-2]", 0).text, "", "but not with two brackets");
}

int main(void)
{
    test_nodes();
    test_links();
    test_schedule();
    test_rails();
    test_host_lists();
    return tap_done();
}
