/* The steps on named buffers and their registrations. */
#include "inspection.h"
#include "steps.h"

#include <unistd.h>

bool perform_alloc(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    int rank = (int)action_number(action, FIELD_RANK, 0);
    struct buffer *buffer = memory_add_buffer(
        run->model, (struct buffer){action_text(action, FIELD_ID), branch->position, .rank = rank,
                                    .size = action_number(action, FIELD_SIZE, 0),
                                    .misalignment = action_number(action, FIELD_MISALIGN, 0)});
    case_clock_allow(&run->clock, params_transfer_ns(run->params, buffer->size));
    struct memory_range whole = {buffer->number, 0, buffer->size};
    struct memory_command alloc = {whole, memory_fill(run->model, buffer, whole),
                                   action_number(action, FIELD_KIND, MEMORY_MMAP),
                                   run->survey.uses_break, .misalignment = buffer->misalignment};
    return branch_order(branch, rank, (struct command){COMMAND_ALLOC, .memory = alloc});
}

/* What the buffer holds is about to be lost, so it is checked first. */
static struct buffer *prepare_to_replace(struct branch *branch, const struct action *action,
                                         struct memory_range *range)
{
    struct case_run *run = branch->run;
    struct buffer *buffer = operand_buffer(run, action, range);
    bool ok = buffer && operand_check_state(branch, action, buffer->rank) &&
              memory_check_idle(run->model, operand_attempt(action), buffer,
                                (struct memory_range){.size = buffer->size}, true) &&
              memory_check_unregistered(run->model, operand_attempt(action), buffer, *range,
                                        (uint64_t)sysconf(_SC_PAGESIZE)) &&
              inspect_buffer(branch, buffer);
    return ok ? buffer : NULL;
}

bool perform_free(struct branch *branch, const struct action *action)
{
    struct memory_range range;
    struct buffer *buffer = prepare_to_replace(branch, action, &range);
    if (!buffer)
        return false;
    memory_fill(branch->run->model, buffer, range);
    buffer->is_gone = true;
    return branch_order(branch, buffer->rank,
                        (struct command){COMMAND_FREE, .memory.range = range});
}

bool perform_remap(struct branch *branch, const struct action *action)
{
    struct memory_range range;
    struct buffer *buffer = prepare_to_replace(branch, action, &range);
    if (!buffer)
        return false;
    buffer->was_remapped = true;
    struct memory_command remap = {
        range, memory_fill(branch->run->model, buffer, (struct memory_range){.size = buffer->size}),
        .method = action_number(action, FIELD_HOW, REMAP_MUNMAP),
        .by_system_call = action_flag(action, FIELD_REMAP_VIA)};
    return branch_order(branch, buffer->rank, (struct command){COMMAND_REMAP, .memory = remap});
}

static bool judge_registration(struct branch *branch, const struct action *action,
                               struct region *region, struct reply *reply)
{
    struct case_run *run = branch->run;
    int status = reply->answer.status;
    json_t *results = reply->results ? reply->results : json_object();
    json_set_integer(results, "ok", status == STATUS_OK);
    notes_keep_measures(&run->notes, region->name, results);
    region->exists = region->is_open = status == STATUS_OK && !reply->is_lost;
    region->remote = reply->answer.region;
    region->remote.raw_key_size = SMALLER(region->remote.raw_key_size, MAX_RAW_KEY_BYTES);
    if (expectation_is_open(&action->expectation))
        notes_observe(&run->notes, region->name, status_name(status).text);
    return expectation_allows(&action->expectation, status) ||
           finding_fail(run->finding, FAILURE_WRONG_RESULT,
                        (struct blame){branch->position, region->rank,
                                       expectation_text(&action->expectation).text,
                                       status_name(status).text},
                        "on rank %d, registering %s of '%s': %s", region->rank,
                        text_size(region->range.size).text, region->buffer->name,
                        status ? reply->answer.text : "it succeeded");
}

bool perform_register(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    struct memory_range range;
    struct buffer *buffer = operand_buffer(run, action, &range);
    if (!buffer)
        return false;
    int rank = (int)action_number(action, FIELD_RANK, buffer->rank);
    if (!memory_check_owner(run->model, action_position(action, FIELD_RANK), buffer, rank) ||
        !operand_check_state(branch, action, rank) ||
        !memory_check_idle(run->model, operand_attempt(action), buffer, range, true))
        return false;
    struct region *region = memory_add_region(
        run->model, (struct region){action_text(action, FIELD_ID), .rank = rank, buffer, range,
                                    .access = action_number(action, FIELD_ACCESS, ACCESS_ALL)});
    struct memory_command registration = {range, memory_fill(run->model, buffer, range),
                                          .region = region->number, .access = region->access,
                                          .reuses_key = action_flag(action, FIELD_REUSE_KEY)};
    struct reply reply = {0};
    if (branch_ask(branch, rank, (struct command){COMMAND_REGISTER, .memory = registration},
                   &reply))
        return judge_registration(branch, action, region, &reply);
    json_decref(reply.results);
    return false;
}

bool perform_deregister(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    struct region *region = operand_region(run, action);
    if (!region || !operand_check_state(branch, action, region->rank))
        return false;
    if (!region->is_open)
        return !region->exists || region->is_lost ||
               finding_refuse(run->finding, branch->position, "'%s' is no longer registered",
                              region->name);
    if (!memory_check_unused(run->model, branch->position, region))
        return false;
    /* What has completed may still be on its way, and is owed its landing. */
    if (memory_awaits_landing(region) && !inspect_buffer(branch, region->buffer))
        return false;
    memory_close_region(region);
    return branch_order(branch, region->rank,
                        (struct command){COMMAND_DEREGISTER, .memory.region = region->number});
}
