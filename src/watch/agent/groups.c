#include "groups.h"

#include "fabdiag/stacks/merge.h"
#include "process_table.h"

void groups_note_answer(json_t *table, uint32_t task, const json_t *answer)
{
    json_t *by_task = json_child_object(table, "pageless");
    struct phrase key = phrase("%u", task);
    if (json_object_set(by_task, key.text, json_object_get(answer, "pageless")) != 0)
        json_object_del(by_task, key.text);
}

static void add(struct stack_merge *merge, const json_t *process)
{
    stack_merge_add(merge, (int)json_get_integer(process, "rank"), json_get_text(process, "host"),
                    (int)json_get_integer(process, "pid"), json_object_get(process, "stacks"));
}

void groups_describe(const json_t *table, json_t *document)
{
    struct stack_merge merge = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(process_table_states(table), key, value)
        add(&merge, value);
    json_object_foreach(json_object_get(table, "pageless"), key, value)
        for (size_t i = 0; i < json_array_size(value); i++)
            add(&merge, json_array_get(value, i));
    stack_merge_finish(&merge);
    stack_merge_describe(&merge, document);
    stack_merge_free(&merge);
}
