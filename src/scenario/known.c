#include "fabdiag/scenario/known.h"

#include "fabdiag/results/verdict.h"

#include "fabdiag/scenario/steps.h"

#include <ctype.h>
#include <string.h>

enum {
    VERSION_PARTS = 3,
    VERSION_PART_BITS = 16,
    VERSION_PART_MAX = (1 << VERSION_PART_BITS) - 1,
};

/* Each is a key of an entry, and the field of a failure that it must match: see meets_conditions.
 */
static const char *const conditions[] = {"stage",    "step", "operation", "call",
                                         "expected", "got",  NULL};
/* What a condition sees of a field that the failure lacks. */
#define NO_VALUE "none"

/* Reads "1.17" or "1.17.0"; parts that are left out become `missing`. */
static bool scan_version(const char **cursor, uint64_t missing, uint64_t *version)
{
    *cursor += strspn(*cursor, " ");
    if (!isdigit((unsigned char)**cursor))
        return false;
    *version = 0;
    for (int part = 0; part < VERSION_PARTS; part++) {
        uint64_t number = missing;
        if (part == 0 || (**cursor == '.' && isdigit((unsigned char)(*cursor)[1]))) {
            char *end = NULL;
            number = strtoull(*cursor + (part > 0), &end, 10);
            *cursor = end;
        }
        *version = *version << VERSION_PART_BITS | SMALLER(number, VERSION_PART_MAX);
    }
    *cursor += strspn(*cursor, " ");
    return true;
}

/* "1.17", "1.15 - 2.6", "1.15 -" or "all" */
static bool parse_versions(const struct node *node, struct known_defect *defect,
                           struct error *error)
{
    defect->highest_version = UINT64_MAX;
    if (text_equal(node->text, "all"))
        return true;
    const char *cursor = node->text;
    bool ok = scan_version(&cursor, 0, &defect->lowest_version);
    cursor = *cursor == '-' ? cursor + 1 : node->text;
    ok = ok && (!*cursor || scan_version(&cursor, VERSION_PART_MAX, &defect->highest_version));
    return (ok && !*cursor && defect->lowest_version <= defect->highest_version) ||
           error_at(error, node->position,
                    "'versions' is one version (1.17), a range (1.15 - 2.6, or 1.15 -) or all");
}

static bool check_texts(const struct node *entry, const char *key, bool may_be_list,
                        struct error *error)
{
    const struct node *value = node_get(entry, key);
    if (node_length(value) == 0)
        return error_at(error, entry->position, "a known defect needs '%s'", key);
    for (size_t i = 0; i < (may_be_list ? node_length(value) : 1); i++)
        if (!node_require(may_be_list ? node_item(value, i) : value, NODE_SCALAR,
                          phrase("'%s'", key).text, error))
            return false;
    return true;
}

static bool parse_kinds(const struct node *kinds, struct known_defect *defect, struct error *error)
{
    for (size_t i = 0; i < node_length(kinds); i++) {
        const struct node *name = node_item(kinds, i);
        int kind = text_index(failure_kind_names, name->text);
        if (kind < 0)
            return error_at(error, name->position, "unknown kind '%s'%s", name->text,
                            text_suggest(name->text, failure_kind_names).text);
        defect->kinds |= 1U << kind;
    }
    return true;
}

static bool check_words(const struct node *entry, const char *key, const char *const *words,
                        struct error *error)
{
    const struct node *values = node_get(entry, key);
    for (size_t i = 0; i < node_length(values); i++) {
        const struct node *value = node_item(values, i);
        if (text_index(words, value->text) < 0)
            return error_at(error, value->position, "unknown %s '%s'%s", key, value->text,
                            text_suggest(value->text, words).text);
    }
    return true;
}

static bool check_conditions(const struct node *entry, struct error *error)
{
    const char *steps[STEP_KIND_COUNT + 2] = {NO_VALUE};
    for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++)
        steps[kind + 1] = step_specs[kind].name;
    for (const char *const *key = conditions; *key; key++)
        if (node_get(entry, *key) && !check_texts(entry, *key, true, error))
            return false;
    return check_words(entry, "stage", stage_names, error) &&
           check_words(entry, "step", steps, error);
}

static bool parse_defect(struct known_list *list, const struct node *entry, struct error *error)
{
    static const char *const keys[] = {"id",        "provider", "versions", "cases",     "kinds",
                                       "message",   "summary",  "evidence", "flaky",     "triggers",
                                       "backtrace", "stage",    "step",     "operation", "call",
                                       "expected",  "got",      NULL};
    if (!node_check_keys(entry, keys, "a known defect", error) ||
        !check_texts(entry, "provider", true, error) || !check_texts(entry, "cases", true, error) ||
        !check_texts(entry, "kinds", true, error) ||
        !check_texts(entry, "versions", false, error) ||
        !check_texts(entry, "summary", false, error) ||
        !check_texts(entry, "evidence", false, error) ||
        (node_get(entry, "id") && !check_texts(entry, "id", false, error)) ||
        (node_get(entry, "message") && !check_texts(entry, "message", true, error)) ||
        (node_get(entry, "backtrace") && !check_texts(entry, "backtrace", true, error)) ||
        (node_get(entry, "triggers") && !check_texts(entry, "triggers", true, error)) ||
        !check_conditions(entry, error))
        return false;
    struct phrase place = phrase("%s:%d", basename(entry->position.file), entry->position.line);
    struct known_defect defect = {
        .id = node_get(entry, "id") ? node_get(entry, "id")->text
                                    : arena_copy(&list->arena, place.text),
        .summary = node_get(entry, "summary")->text,
        .evidence = node_get(entry, "evidence")->text,
        .providers = node_get(entry, "provider"),
        .cases = node_get(entry, "cases"),
        .entry = entry,
        .triggers = node_get(entry, "triggers"),
    };
    const struct node *flaky = node_get(entry, "flaky");
    if (flaky && !quantity_parse_flag(flaky->text, &defect.flaky))
        return error_at(error, flaky->position, "'flaky' must be true or false");
    ARRAY_EACH(other, list->defects)
        if (text_equal(other->id, defect.id))
            return error_at(error, entry->position, "the id '%s' is already used", defect.id);
    if (!parse_versions(node_get(entry, "versions"), &defect, error) ||
        !parse_kinds(node_get(entry, "kinds"), &defect, error))
        return false;
    ARRAY_PUSH(list->defects, defect);
    return true;
}

bool known_load(struct known_list *list, const char *path, struct error *error)
{
    struct bytes source;
    if (!file_read(path, DOCUMENT_MAX_BYTES, &source, error))
        return false;
    const struct node *documents = document_parse(&list->arena, path, source, error);
    free(source.data);
    for (size_t i = 0; i < node_length(documents); i++)
        for (size_t k = 0; k < node_length(documents->items[i]); k++)
            if (!parse_defect(list, node_item(documents->items[i], k), error))
                return false;
    return documents != NULL;
}

void known_clear(struct known_list *list)
{
    arena_free(&list->arena);
    free(list->defects.items);
    *list = (struct known_list){0};
}

/* Whether "name=a|b" holds among an id's assignments, given as ",x=1,name=b,". */
static bool has_assignment(const char *assignments, char *condition)
{
    const char *name = strsep(&condition, "=");
    bool found = false;
    for (const char *value; !found && (value = strsep(&condition, "|"));) {
        char *wanted = text_format(",%s=%s,", name, value);
        found = strstr(assignments, wanted) != NULL;
        free(wanted);
    }
    return found;
}

/* A pattern is a scenario name, in which '*' is a wildcard, and optionally conditions on some of
 * its variables: "rendezvous/truncate-*[size=4097|1MiB]". */
static bool case_matches(const char *pattern, const char *case_id)
{
    if (text_equal(pattern, case_id))
        return true;
    char *pattern_copy = text_copy(pattern);
    char *kept = pattern_copy + strcspn(pattern_copy, "[");
    for (const char *at = kept; (*kept = *at); at++) /* ids have their values without spaces */
        kept += *at != ' ';
    char *id_copy = text_copy(case_id);
    char *tests = pattern_copy;
    char *variables = id_copy;
    const char *name_pattern = strsep(&tests, "[");
    bool matches = text_matches(name_pattern, strsep(&variables, "["));
    char *assignments = text_format(",%.*s,", variables ? (int)strlen(variables) - 1 : 0,
                                    variables ? variables : "");
    for (char *condition; matches && (condition = strsep(&tests, ",]")) && *condition;)
        matches = has_assignment(assignments, condition);
    free(assignments);
    free(id_copy);
    free(pattern_copy);
    return matches;
}

static bool any_matches(const struct node *patterns, const char *text,
                        bool (*matches)(const char *pattern, const char *text))
{
    for (size_t i = 0; i < node_length(patterns); i++)
        if (matches(node_item(patterns, i)->text, text))
            return true;
    return false;
}

bool known_applies(const struct known_defect *defect, const char *provider, const char *version)
{
    uint64_t number = 0;
    return scan_version(&version, 0, &number) && number >= defect->lowest_version &&
           number <= defect->highest_version &&
           any_matches(defect->providers, provider, text_matches);
}

bool known_covers(const struct known_defect *defect, const char *provider, const char *version,
                  const char *case_id)
{
    return known_applies(defect, provider, version) &&
           any_matches(defect->cases, case_id, case_matches);
}

static bool contains(const char *pattern, const char *text)
{
    char *anywhere = text_format("*%s*", pattern);
    bool found = text_matches(anywhere, text);
    free(anywhere);
    return found;
}

static bool has_frame(const struct node *patterns, const json_t *backtrace)
{
    for (size_t i = 0; i < json_array_size(backtrace); i++)
        if (any_matches(patterns, json_item_text(backtrace, i), contains))
            return true;
    return false;
}

static bool meets_conditions(const struct node *entry, const struct result *failure)
{
    const char *const values[COUNT_OF(conditions)] = {failure->stage_name, failure->step,
                                                      failure->operation,  failure->call,
                                                      failure->expected,   failure->got};
    for (size_t i = 0; conditions[i]; i++) {
        const struct node *patterns = node_get(entry, conditions[i]);
        if (patterns && !any_matches(patterns, *values[i] ? values[i] : NO_VALUE, text_matches))
            return false;
    }
    const struct node *messages = node_get(entry, "message");
    const struct node *frames = node_get(entry, "backtrace");
    return (!messages || any_matches(messages, failure->message, contains)) &&
           (!frames || has_frame(frames, failure->backtrace));
}

bool known_explains(const struct known_defect *defect, const struct result *failure)
{
    /* Until set-up is over every case does much the same, so naming the case says nothing. */
    if (failure->stage == STAGE_SET_UP && !node_get(defect->entry, "stage"))
        return false;
    return failure->kind != FAILURE_NONE && defect->kinds & 1U << failure->kind &&
           failure->control != VERDICT_FAIL && meets_conditions(defect->entry, failure);
}
