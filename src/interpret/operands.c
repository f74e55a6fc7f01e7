#include "operands.h"

#include "fabdiag/model/atomic_value.h"
#include "fabdiag/model/operations.h"
#include "manual_control.h"

static struct value batch_result(const struct batch *batch, const char *field, const char *variable)
{
    const struct {
        const char *name;
        uint64_t number;
    } counts[] = {
        {"ok", batch->ended - batch->failed},
        {"failed", batch->failed},
        {"pending", batch->post.count - batch->ended},
        {"unposted", batch->backlogged},
        {"messages", batch->messages},
        {"limit", batch->most_elements},
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (text_equal(counts[i].name, field))
            return value_integer(counts[i].number);
    return value_unknown(variable);
}

/* It has no value if the last atomic has failed, or was left out. */
static bool look_up_fetched(const struct batch *batch, struct value *value, struct error *error)
{
    const struct record *last = batch->post.count ? &batch->records[batch->post.count - 1] : NULL;
    enum atomic_type type = batch->post.atomic.type;
    if (!operation_fetches(batch->post.kind))
        return error_set(error, "'%s' has no value, since it lacks 'fetch: true'", batch->id);
    if (last && last->status == STATUS_PENDING && !last->is_excused)
        return error_set(error, "'%s' has no value yet; wait for it first", batch->id);
    if (last && last->atomic.fetched) {
        struct atomic_value element = atomic_value_load(type, last->atomic.fetched);
        *value = (struct value){VALUE_QUANTITY, .quantity = atomic_value_to_number(type, &element)};
    }
    return true;
}

static bool look_up(void *context, const char *name, const char *field, struct value *value,
                    struct error *error)
{
    const struct case_run *run = context;
    if (!field) {
        *value = value_from_json(run->notes.facts, name, name);
        return true;
    }
    const struct batch *batch = operations_find(run->model, name);
    struct phrase variable = phrase("%s.%s", name, field);
    *value =
        batch ? batch_result(batch, field, variable.text)
              : value_from_json(json_object_get(run->notes.measures, name), field, variable.text);
    return !batch || !text_equal(field, "value") || look_up_fetched(batch, value, error);
}

struct scope operand_scope(struct branch *branch)
{
    struct scope scope = scenario_case_scope(&branch->run->point);
    scope.loops = branch->loops;
    scope.look_up = look_up;
    scope.context = branch->run;
    return scope;
}

struct batch *operand_batch(struct branch *branch, const struct action *action, size_t index)
{
    struct scope scope = operand_scope(branch);
    const char *id =
        scope_substitute(&scope, node_item(action->operands[FIELD_FOR].node, index))->text;
    struct batch *batch = operations_find(branch->run->model, id);
    if (!batch)
        finding_refuse(branch->run->finding, action_position(action, FIELD_FOR),
                       "the step with the id '%s' has not run", id);
    return batch;
}

bool operand_check_state(struct branch *branch, const struct action *action, int rank)
{
    const struct step_spec *spec = &step_specs[action->step->kind];
    if (!manual_await_rank(branch, rank, spec->illegal_in))
        return false;
    struct error error;
    return legality_check_state(spec->name, spec->illegal_in, rank,
                                branch->run->model->ranks[rank].states, &action->step->position,
                                &error) ||
           finding_reject(branch->run->finding, &error);
}

int64_t operand_patience_ns(const struct branch *branch, const struct action *action)
{
    const struct params *params = branch->run->params;
    return action_has(action, FIELD_WITHIN)
               ? params_scale(params, (int64_t)action_number(action, FIELD_WITHIN, 0))
               : params_deadline_ns(params, PARAM_DEADLINE_WAIT);
}

struct buffer *operand_buffer(struct case_run *run, const struct action *action,
                              struct memory_range *range)
{
    const char *name = action_text(action, FIELD_BUFFER);
    const struct position *position = action_position(action, FIELD_BUFFER);
    struct buffer *buffer = memory_find_buffer(run->model, name);
    if (!buffer || buffer->is_gone) {
        finding_refuse(run->finding, position, "the buffer '%s' does not exist at this point",
                       name);
        return NULL;
    }
    uint64_t at = action_number(action, FIELD_AT, 0);
    *range = (struct memory_range){
        buffer->number, at,
        action_number(action, FIELD_SIZE, buffer->size - SMALLER(at, buffer->size))};
    struct error error;
    if (legality_check_range(*range, name, buffer->size, position, &error))
        return buffer;
    finding_reject(run->finding, &error);
    return NULL;
}

struct region *operand_region(struct case_run *run, const struct action *action)
{
    const char *name = action_text(action, FIELD_REGION);
    struct region *region = memory_find_region(run->model, name);
    if (!region)
        finding_refuse(run->finding, action_position(action, FIELD_REGION),
                       "the step with the id '%s' has not run", name);
    return region;
}
