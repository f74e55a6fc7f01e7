#include "fabdiag/scenario/keys.h"

#include "fabdiag/providers/providers.h"

const char *const scenario_keys[] = {
    "version",   "name",     "about",    "rule",  "tags", "ranks",    "placement",
    "providers", "needs",    "matrix",   "env",   "tune", "endpoint", "limits",
    "timeout",   "watchdog", "question", "steps", NULL,
};

const struct key_spec key_specs[KEY_COUNT] = {
    [KEY_RANKS] = {NULL, {"ranks", TYPE_NUMBER, .lowest = 1, .highest = MAX_RANKS}},
    [KEY_PLACEMENT] = {NULL, {"placement", TYPE_WORD, WORDS("across", "within")}},
    [KEY_QUESTION] = {NULL, {"question", .type = TYPE_FLAG}},
    [KEY_NEEDS] = {NULL, {"needs", TYPE_WORDS, WORDS("mr-cache", "rendezvous", "manual-progress")}},
    [KEY_TIMEOUT] = {NULL, {"timeout", TYPE_TIME, .lowest = 1}},
    [KEY_WATCHDOG] = {NULL, {"watchdog", TYPE_TIME, .lowest = 1}},
    [KEY_CQ_SIZE] = {"endpoint", {"cq-size", TYPE_NUMBER, .lowest = 1, .highest = 1 << 24}},
    [KEY_CQS] = {"endpoint", {"cqs", TYPE_WORD, WORDS("shared", "separate")}},
    [KEY_DOMAINS] = {"endpoint", {"domains", TYPE_WORD, WORDS("shared", "separate")}},
    [KEY_PER_PROCESS] = {"endpoint",
                         {"per-process", TYPE_NUMBER, .lowest = 1,
                          .highest = MAX_RANKS_PER_PROCESS}},
    [KEY_MR_LOCAL] = {"endpoint", {"mr-local", .type = TYPE_FLAG}},
    [KEY_CONNECT] = {"endpoint", {"connect", TYPE_WORD, WORDS("eager", "lazy")}},
    [KEY_HOLD] = {"endpoint", {"hold", TYPE_WORD, WORDS("none", "kdreg")}},
    [KEY_EXPECT] = {"endpoint", {"expect", .type = TYPE_EXPECTATION}},
    [KEY_CHURN] = {"endpoint", {"churn", .type = TYPE_FLAG}},
    [KEY_REUSE_CONTEXTS] = {"endpoint", {"reuse-contexts", .type = TYPE_FLAG}},
    [KEY_MEMLOCK] = {"limits", {"memlock", TYPE_NUMBER, .highest = INT64_MAX}},
    [KEY_FILES] = {"limits", {"files", TYPE_NUMBER, .highest = INT32_MAX}},
};

struct field_spec key_of_setting(int setting)
{
    static const char *const caches[] = {"default", "off",      "on",    "memhooks", "userfaultfd",
                                         "kdreg2",  "internal", "udreg", NULL};
    const char *name = setting_names[setting];
    if (setting == SETTING_MR_CACHE)
        return (struct field_spec){name, TYPE_WORD, .words = caches};
    if (setting == SETTING_LAZY_DEREGISTRATION)
        return (struct field_spec){name, .type = TYPE_FLAG};
    return (struct field_spec){name, TYPE_NUMBER, .highest = INT64_MAX};
}
