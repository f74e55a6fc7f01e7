/* What the forms of a `links` report make of odd names, and of pairs that were not measured. */
#include "tap.h"

#include "fabdiag/doctor/doctor.h"
#include "fabdiag/report/links.h"
#include "fabdiag/util/memory.h"

static char *print(report_form *form, const json_t *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&text, &size);
    form(stream, report);
    fclose(stream);
    return text;
}

static json_t *report_of(const char *host, const char *second_status)
{
    return json_pack("{s[sss]s[{sssi}]s[{s[ss]ssss}{s[ss]ssss}]}", "hosts", host, "b", "c", "nics",
                     "name", "x", "pairs", 2, "pairs", "hosts", host, "b", "nic", "x", "status",
                     "ok", "hosts", "b", "c", "nic", "x", "status", second_status);
}

static void test_name(const char *host, const char *field, const char *name)
{
    json_t *report = report_of(host, "ok");
    char *csv = print(links_print_csv, report);
    char *text = print(links_print_text, report);
    char *html = print(links_print_html, report);
    tap_contains(csv, phrase("\n%s,b,x,ok,", field).text, name);
    tap_ok(!strpbrk(text, "\033\r\a") && !strpbrk(html, "\033\r\a"),
           "and the text and the page are clean");
    free(csv);
    free(text);
    free(html);
    json_decref(report);
}

static void test_verdict(const char *pair_status, int passes, const char *verdict, const char *name)
{
    struct triage triage = {.links = report_of("a", pair_status),
                            .smoke =
                                json_pack("{s[{ss}]s{si}}", "cases", "verdict",
                                          passes ? "pass" : "skip", "summary", "pass", passes)};
    json_t *report = triage_conclude(&triage);
    tap_text(json_get_text(report, "verdict"), verdict, name);
    json_decref(report);
    json_decref(triage.links);
    json_decref(triage.smoke);
}

int main(void)
{
    test_name("a\033[2J\a\r\n", "a\\x1b[2J\\x07\\x0d\\x0a", "the CSV has no control characters");
    test_name("a\xc2\x9b", "a\\x9b", "not even those above ASCII");
    test_name("=1+1", "'=1+1", "a formula is text");
    test_name(" @a", "' @a", "after a blank too");
    test_name("a;=\"b\"", "\"a;=\"\"b\"\"\"", "and a field stays one");

    json_t *report = report_of("a", "unmeasured");
    char *text = print(links_print_text, report);
    tap_contains(text, "but some pairs could not be measured", "half a measurement clears nobody");
    tap_ok(!links_has_measured_all(report), "and is not whole");
    free(text);
    json_decref(report);

    test_verdict("ok", 1, "healthy", "a triage that has tried everything is healthy");
    test_verdict("unmeasured", 1, "unfinished", "but not if a pair was left out");
    test_verdict("ok", 0, "unfinished", "or if every scenario was skipped");
    return tap_done();
}
