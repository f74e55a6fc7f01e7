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
                 struct error *error)
{
    int file = memfd_create("known", 0);
    dprintf(file,
            "- {provider: [shm, '*;ofi_rxm'], versions: '%s', cases: '%s', kinds: [hang, crash],\n"
            "   message: 'stuck in * for', summary: A sentence., evidence: A trace.}\n",
            versions, pattern);
    bool ok = known_load(list, phrase("/proc/self/fd/%d", file).text, error);
    close(file);
    return ok;
}

static void test_failures(const struct known_defect *defect)
{
    const char *message = "rank 1 is stuck in fi_cq_read for good";
    tap_ok(known_covers(defect, "tcp;ofi_rxm", "1.17.0", "a"), "a provider by wildcard");
    tap_ok(!known_covers(defect, "tcp", "1.17.0", "a"), "not another provider");
    tap_ok(known_explains(defect, "crash", message), "a listed kind with the message");
    tap_ok(!known_explains(defect, "timeout", message), "not another kind");
    tap_ok(!known_explains(defect, "hang", "rank 1 is elsewhere"), "not another message");
}

int main(void)
{
    struct known_list list = {0};
    struct error error = {.located = false};
    for (const struct entry *entry = entries; entry < entries + COUNT_OF(entries); entry++) {
        tap_ok(load(&list, entry->versions, entry->pattern, &error) &&
                   known_covers(list.defects.items, "shm", entry->version, entry->case_id) ==
                       entry->covers,
               phrase("%s in %s %s %s in %s", entry->pattern, entry->versions,
                      entry->covers ? "covers" : "leaves out", entry->case_id, entry->version)
                   .text);
        known_clear(&list);
    }
    if (tap_ok(load(&list, "all", "a", &error), "an entry loads"))
        test_failures(list.defects.items);
    known_clear(&list);
    tap_contains(load(&list, "2.6 - 1.15", "a", &error) ? "accepted" : error.text, "'versions'",
                 "a range that runs backwards is refused");
    known_clear(&list);
    return tap_done();
}
