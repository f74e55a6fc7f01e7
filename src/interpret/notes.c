#include "notes.h"

#include "fabdiag/util/memory.h"

struct notes notes_create(void)
{
    return (struct notes){json_object(), json_object(), json_object(), json_object(),
                          .last_states = json_array()};
}

void notes_clear(struct notes *notes)
{
    json_t *values[] = {notes->facts,       notes->measures, notes->observed, notes->must_vary,
                        notes->last_states, notes->by_hand,  notes->fault};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        json_decref(values[i]);
}

void notes_observe(struct notes *notes, const char *key, const char *what)
{
    json_add_text(json_child_array(notes->observed, key), what);
}

void notes_keep_measures(struct notes *notes, const char *id, json_t *numbers)
{
    if (id)
        json_object_set(notes->measures, id, numbers);
    json_decref(numbers);
}
