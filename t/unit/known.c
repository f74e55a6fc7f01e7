/* Which cases, versions and failures an entry of the known defects covers. */
#include "tap.h"

#include "fabdiag/scenario/known.h"

#include <sys/mman.h>
#include <unistd.h>

static const struct entry {
    const char *versions;
    const char *pattern;
    const char *version;
    const char *case_id;
    bool covers;
} entries[] = {
    {"1.17", "a", "1.17.3", "a", true},
    {"1.17", "a", "1.18.0", "a", false},
    {"1.17.0", "a", "1.17.1", "a", false},
    {"1.9 - 1.17", "a", "1.10.0", "a", true},
    {"1.15 - 2.6", "a", "2.6.1", "a", true},
    {"1.15 - 2.6", "a", "2.7.0", "a", false},
    {"1.15 -", "a", "3.0.0rc1", "a", true},
    {"1.15 -", "a", "1.14.9", "a", false},
    {"all", "a", "1.17.0", "a[size=8]", true},
    {"all", "a", "1.17.0", "ab", false},
    {"all", "cancel/*", "1.17.0", "cancel/twice[size=8]", true},
    {"all", "cancel/*", "1.17.0", "timeout/cancel/twice", false},
    {"all", "a[size=8]", "1.17.0", "a[how=x,size=8]", true},
    {"all", "a[size=8]", "1.17.0", "a[size=80]", false},
    {"all", "a[size=8]", "1.17.0", "a[max_size=8]", false},
    {"all", "a[size=8]", "1.17.0", "a", false},
    {"all", "a[size=8|1MiB]", "1.17.0", "a[size=1MiB]", true},
    {"all", "a[size=8, how=x]", "1.17.0", "a[how=x,size=8]", true},
    {"all", "a[size=8, how=x]", "1.17.0", "a[how=y,size=8]", false},
};

static bool load(struct known_list *list, const char *versions, const char *pattern,
                 const char *conditions, struct error *error)
{
    int file = memfd_create("known", 0);
    dprintf(file,
            "- {provider: [shm, '*;ofi_rxm'], versions: '%s', cases: '%s', kinds: [hang, crash],\n"
            "   summary: A sentence., evidence: A trace., %s}\n",
            versions, pattern, conditions);
    bool ok = known_load(list, phrase("/proc/self/fd/%d", file).text, error);
    close(file);
    return ok;
}

/* Each failure is a hang in fi_cq_read during a wait, but for the one field. */
static const struct failure {
    const char *conditions;
    const char *field;
    const char *value;
    bool is_explained;
} failures[] = {
    {"", "kind", "crash", true},
    {"", "kind", "timeout", false},
    {"message: 'stuck in * for'", "message", "rank 1 is stuck in fi_cq_read for good", true},
    {"message: 'stuck in * for'", "message", "rank 1 is elsewhere", false},
    {"", "stage", "closing", true},
    {"", "stage", "set-up", false},
    {"message: during set-up", "stage", "set-up", false},
    {"stage: set-up", "stage", "set-up", true},
    {"stage: set-up", "stage", "steps", false},
    {"stage: [set-up, closing]", "stage", "closing", true},
    {"step: wait", "step", "wait", true},
    {"step: wait", "step", "send", false},
    {"operation: first", "operation", "first", true},
    {"operation: first", "operation", "first-of-two", false},
    {"call: fi_cq_*", "call", "fi_cq_sread", true},
    {"call: fi_cq_read", "call", "fi_cq_readerr", false},
    {"call: fi_cq_read", "call", "", false},
    {"call: [fi_cq_read, none]", "call", "", true},
    {"call: none", "call", "fi_fabric", false},
    {"expected: ok", "expected", "ok", true},
    {"expected: ok", "expected", "ok or FI_ETRUNC", false},
    {"got: FI_ETRUNC", "got", "FI_ETRUNC", true},
    {"got: FI_ETRUNC", "got", "-FI_ETRUNC", false},
    {"step: wait, got: pending", "got", "ok", false},
    {"backtrace: munmap+", "kind", "crash", true},
    {"backtrace: fi_fabric+", "kind", "crash", false},
    {"", "control", "pass", true},
    {"", "control", "fail", false},
};

static void test_failure(const struct failure *test)
{
    struct known_list list = {0};
    struct error error;
    json_t *failure = json_pack("{ssssssssss}", "kind", "hang", "stage", "steps", "step", "wait",
                                "call", "fi_cq_read", "message", "during set-up, or so it says");
    json_object_set_new(failure, "backtrace",
                        json_pack("[ss]", "worker(+0x10)", "libc.so.6(munmap+0x9)"));
    json_set_text(failure, test->field, test->value);
    struct result result = result_decode(failure);
    tap_ok(load(&list, "all", "a", test->conditions, &error) &&
               known_explains(list.defects.items, &result) == test->is_explained,
           phrase("{%s} %s the %s '%s'", test->conditions,
                  test->is_explained ? "explains" : "leaves out", test->field, test->value)
               .text);
    json_decref(failure);
    known_clear(&list);
}

static void test_refusal(const char *versions, const char *conditions, const char *complaint)
{
    struct known_list list = {0};
    struct error error;
    tap_contains(load(&list, versions, "a", conditions, &error) ? "accepted" : error.text,
                 complaint, phrase("{versions: %s, %s} is refused", versions, conditions).text);
    known_clear(&list);
}

int main(void)
{
    struct known_list list = {0};
    struct error error = {.located = false};
    for (const struct entry *entry = entries; entry < entries + COUNT_OF(entries); entry++) {
        tap_ok(load(&list, entry->versions, entry->pattern, "", &error) &&
                   known_covers(list.defects.items, "shm", entry->version, entry->case_id) ==
                       entry->covers,
               phrase("%s in %s %s %s in %s", entry->pattern, entry->versions,
                      entry->covers ? "covers" : "leaves out", entry->case_id, entry->version)
                   .text);
        known_clear(&list);
    }
    if (tap_ok(load(&list, "all", "a", "", &error), "an entry loads")) {
        tap_ok(known_covers(list.defects.items, "tcp;ofi_rxm", "1.17.0", "a"),
               "a provider by wildcard");
        tap_ok(!known_covers(list.defects.items, "tcp", "1.17.0", "a"), "not another provider");
    }
    known_clear(&list);
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        test_failure(&failures[i]);
    test_refusal("2.6 - 1.15", "", "'versions'");
    test_refusal("all", "stage: setup", "did you mean 'set-up'?");
    test_refusal("all", "step: [wait, sned]", "did you mean 'send'?");
    test_refusal("all", "got: {a: b}", "'got'");
    return tap_done();
}
