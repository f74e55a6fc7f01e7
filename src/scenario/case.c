/* The points of a scenario's matrix, and their ids. */
#include "fabdiag/scenario/scenario.h"

#include "fabdiag/scenario/shown_source.h"

/* As written, less spaces, so that an id is the same on every provider. */
static void print_value(FILE *stream, const struct node *value)
{
    for (const char *at = value->text; *at; at++)
        if (*at != ' ')
            fputc(*at, stream);
    for (size_t i = 0; i < value->count; i++) {
        fputc(i ? ',' : '[', stream);
        print_value(stream, value->items[i]);
    }
    if (value->count)
        fputc(']', stream);
}

void scenario_case_init(struct scenario_case *point, const struct scenario *scenario, size_t index)
{
    *point = (struct scenario_case){
        scenario, index, allocate(scenario->variable_count, sizeof *point->bindings), NULL};
    size_t id_size = 0;
    FILE *id = memory_stream(&point->id, &id_size);
    fputs(scenario->name, id);
    bool *is_secret = scenario_secret_variables(scenario);
    size_t stride = scenario->case_count; /* the last variable changes fastest */
    for (size_t i = 0; i < scenario->variable_count; i++) {
        const struct matrix_variable *variable = &scenario->variables[i];
        size_t choices = node_length(variable->values);
        stride /= choices;
        point->bindings[i] =
            (struct binding){variable->name, node_item(variable->values, index / stride % choices)};
        fprintf(id, "%c%s=", i ? ',' : '[', variable->name);
        if (is_secret[i])
            fprintf(id, "hidden-%zu", index / stride % choices + 1);
        else
            print_value(id, point->bindings[i].value);
    }
    free(is_secret);
    if (scenario->variable_count)
        fputc(']', id);
    fclose(id);
}

void scenario_case_clear(struct scenario_case *point)
{
    free(point->bindings);
    free(point->id);
    *point = (struct scenario_case){0};
}

struct scope scenario_case_scope(const struct scenario_case *point)
{
    return (struct scope){.bindings = point->bindings,
                          .binding_count = point->scenario->variable_count};
}
