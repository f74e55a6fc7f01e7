/* What the forms of a `links` report make of odd names, and of pairs that were not measured. */
#include "tap.h"

#include "fabdiag/doctor/doctor.h"
#include "fabdiag/report/links.h"
#include "fabdiag/util/memory.h"

static struct links_report *report_of(const char *host, enum link_fault second)
{
    struct links_report *report = NEW(struct links_report);
    *report = (struct links_report){results_decode(NULL), json_pack("[sss]", host, "b", "c"),
                                    .exclude = text_copy("")};
    struct rail rail = {"x", .ends = report->hosts};
    ARRAY_PUSH(rail.pairs, (struct link_pair){{0, 1}, .fault = FAULT_NONE});
    ARRAY_PUSH(rail.pairs, (struct link_pair){{1, 2}, .fault = second});
    ARRAY_PUSH(report->rails.all, rail);
    return report;
}

static void test_name(const char *host, const char *field, const char *name)
{
    struct links_report *report = report_of(host, FAULT_NONE);
    char *csv = links_render(links_print_csv, report);
    char *text = links_render(links_print_text, report);
    char *html = links_render(links_print_html, report);
    tap_contains(csv, phrase("\n%s,b,x,ok,", field).text, name);
    tap_ok(!strpbrk(text, "\033\r\a") && !strpbrk(html, "\033\r\a"),
           "and the text and the page are clean");
    free(csv);
    free(text);
    free(html);
    links_report_free(report);
}

static void test_verdict(enum link_fault fault, int passes, enum triage_verdict verdict,
                         const char *name)
{
    struct triage triage = {.links = report_of("a", fault),
                            .smoke =
                                json_pack("{s[{ss}]s{si}}", "cases", "verdict",
                                          passes ? "pass" : "skip", "summary", "pass", passes)};
    struct conclusion conclusion = triage_conclude(&triage);
    tap_number(conclusion.verdict, verdict, name);
    conclusion_clear(&conclusion);
    links_report_free(triage.links);
    json_decref(triage.smoke);
}

static void test_absent_nodes(void)
{
    struct triage triage = {.links = report_of("a", FAULT_NONE)};
    for (int node = 2; node <= 5; node++)
        ARRAY_PUSH(triage.links->suspects.all,
                   (struct suspect){FOUND_BY_LINKS, json_pack("[s]", phrase("n%d", node).text),
                                    text_copy("it has none"), FAULT_ABSENT,
                                    node < 5 ? "ib0" : "ib1"});
    struct conclusion conclusion = triage_conclude(&triage);
    tap_text(conclusion.text, "n[2-4] have no ib0, unlike other nodes (and 1 more finding)",
             "nodes that lack the same NIC are named together");
    conclusion_clear(&conclusion);
    links_report_free(triage.links);
}

int main(void)
{
    test_name("a\033[2J\a\r\n", "a\\x1b[2J\\x07\\x0d\\x0a", "the CSV has no control characters");
    test_name("a\xc2\x9b", "a\\x9b", "not even those above ASCII");
    test_name("=1+1", "'=1+1", "a formula is text");
    test_name(" @a", "' @a", "after a blank too");
    test_name("a;=\"b\"", "\"a;=\"\"b\"\"\"", "and a field stays one");

    struct links_report *report = report_of("a", FAULT_UNMEASURED);
    char *text = links_render(links_print_text, report);
    tap_contains(text, "but some pairs could not be measured", "half a measurement clears nobody");
    tap_ok(!links_has_measured_all(report), "and is not whole");
    free(text);
    links_report_free(report);

    test_verdict(FAULT_NONE, 1, TRIAGE_HEALTHY, "a triage that has tried everything is healthy");
    test_verdict(FAULT_UNMEASURED, 1, TRIAGE_UNFINISHED, "but not if a pair was left out");
    test_verdict(FAULT_NONE, 0, TRIAGE_UNFINISHED, "or if every scenario was skipped");
    test_absent_nodes();
    return tap_done();
}
