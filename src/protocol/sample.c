#include "fabdiag/protocol/sample.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <inttypes.h>

const char *const row_state_names[] = {
    [STATE_CRASHED] = "crashed", [STATE_STUCK] = "stuck",     [STATE_SILENT] = "silent",
    [STATE_STALLED] = "stalled", [STATE_KILLED] = "killed",   [STATE_FROZEN] = "frozen",
    [STATE_PAUSED] = "paused",   [STATE_CLOSED] = "closed",   [STATE_STARTING] = "starting",
    [STATE_WAITING] = "waiting", [STATE_RUNNING] = "running", [STATE_IDLE] = "idle",
    [STATE_ENDED] = "ended",     [STATE_COUNT] = NULL,
};

json_t *row_create(void)
{
    json_t *row = json_array();
    for (int field = 0; field < ROW_FIELD_COUNT; field++)
        json_array_append_new(row, json_null());
    return row;
}

void row_set(json_t *row, enum row_field field, json_t *value)
{
    json_array_set_new(row, field, value ? value : json_null());
}

bool row_has(const json_t *row, enum row_field field)
{
    const json_t *value = json_array_get(row, field);
    return value && !json_is_null(value);
}

int64_t row_integer(const json_t *row, enum row_field field)
{
    return json_integer_value(json_array_get(row, field));
}

const char *row_text(const json_t *row, enum row_field field)
{
    return json_item_text(row, field);
}

enum row_state row_state(const json_t *row)
{
    int state = text_index(row_state_names, row_text(row, ROW_STATE));
    return state < 0 ? STATE_COUNT : (enum row_state)state;
}

struct rank_key row_key(const json_t *row)
{
    return (struct rank_key){row_integer(row, ROW_CASE), row_integer(row, ROW_GROUP),
                             row_integer(row, ROW_RANK)};
}

int rank_key_compare(struct rank_key a, struct rank_key b)
{
    return a.case_number != b.case_number ? COMPARE(a.case_number, b.case_number)
           : a.group != b.group           ? COMPARE(a.group, b.group)
                                          : COMPARE(a.rank, b.rank);
}

json_t *rank_key_to_json(struct rank_key key)
{
    return json_pack("{sIsIsI}", "case", (json_int_t)key.case_number, "group",
                     (json_int_t)key.group, "rank", (json_int_t)key.rank);
}

struct rank_key rank_key_from_json(const json_t *object)
{
    return (struct rank_key){json_get_integer(object, "case"), json_get_integer(object, "group"),
                             json_get_integer(object, "rank")};
}

json_t *sample_create(void)
{
    return json_pack("{s{}s{}s[]}", "totals", "cases", "ranks");
}

json_t *sample_case(json_t *sample, int64_t case_number)
{
    return json_child_object(json_object_get(sample, "cases"),
                             phrase("%" PRId64, case_number).text);
}

void sample_add_row(json_t *sample, json_t *row)
{
    json_add_integer(json_object_get(sample, "totals"), "ranks", 1);
    json_add_integer(json_object_get(sample, "totals"), "troubled",
                     state_is_trouble(row_state(row)));
    json_array_append_new(json_object_get(sample, "ranks"), row);
}

static void add_numbers(json_t *sums, json_t *numbers)
{
    const char *key = NULL;
    json_t *number = NULL;
    json_object_foreach(numbers, key, number)
        json_add_integer(sums, key, json_integer_value(number));
}

static void merge_case(json_t *merged, json_t *other)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(other, key, value) {
        for (size_t i = 0; i < json_array_size(value); i++)
            json_add_unique(json_child_array(merged, key), json_incref(json_array_get(value, i)));
        if (json_is_object(value))
            add_numbers(json_child_object(merged, key), value);
        if (json_is_integer(value))
            json_set_integer(merged, key,
                             LARGER(json_get_integer(merged, key), json_integer_value(value)));
    }
}

void sample_merge(json_t *sample, const json_t *other)
{
    const char *number = NULL;
    json_t *state = NULL;
    add_numbers(json_object_get(sample, "totals"), json_object_get(other, "totals"));
    json_object_foreach(json_object_get(other, "cases"), number, state)
        merge_case(json_child_object(json_object_get(sample, "cases"), number), state);
    json_array_extend(json_object_get(sample, "ranks"), json_object_get(other, "ranks"));
}

struct candidate {
    json_t *row;
    struct rank_key key;
    int urgency;
};

static int urgency_of(const json_t *row, const json_t *focus)
{
    for (size_t i = 0; i < json_array_size(focus); i++)
        if (!rank_key_compare(row_key(row), rank_key_from_json(json_array_get(focus, i))))
            return STATE_COUNT + 1;
    enum row_state state = row_state(row);
    return state <= STATE_CLOSED ? STATE_COUNT - (int)state : state != STATE_ENDED;
}

static int by_urgency(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->urgency != b->urgency ? b->urgency - a->urgency : rank_key_compare(a->key, b->key);
}

void sample_reduce(json_t *sample, struct sample_limits limits, const json_t *focus)
{
    const json_t *rows = json_object_get(sample, "ranks");
    size_t count = json_array_size(rows);
    struct candidate *candidates = allocate(count, sizeof *candidates);
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_array_get(rows, i);
        candidates[i] = (struct candidate){row, row_key(row), urgency_of(row, focus)};
    }
    qsort(candidates, count, sizeof *candidates, by_urgency);
    json_t *kept = json_array();
    for (size_t i = 0; i < SMALLER(count, limits.rows); i++) {
        if (i >= limits.details)
            row_set(candidates[i].row, ROW_DETAILS, NULL);
        json_array_append(kept, candidates[i].row);
    }
    free(candidates);
    json_object_set_new(sample, "ranks", kept);
}

void sample_silence(json_t *sample)
{
    json_t *totals = json_object_get(sample, "totals");
    json_set_integer(totals, "troubled", json_get_integer(totals, "ranks"));
    json_set_integer(totals, "bytes_per_s", 0);
    json_set_integer(totals, "operations_per_s", 0);
    /* Rows are replaced, not changed, since earlier samples share them. */
    json_t *rows = json_object_get(sample, "ranks");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = row_create();
        for (int field = ROW_CASE; field <= ROW_HOST; field++)
            json_array_set(row, field, json_array_get(json_array_get(rows, i), field));
        row_set(row, ROW_STATE, json_string(row_state_names[STATE_SILENT]));
        json_array_set_new(rows, i, row);
    }
}
