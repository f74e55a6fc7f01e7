/* The steps on named buffers and their registrations. */
#include "estate.h"
#include "steps.h"

bool perform_alloc(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    int rank = (int)action_number(action, FIELD_RANK, 0);
    struct holder *holder = NEW(struct holder);
    *holder = (struct holder){action_text(action, FIELD_ID),
                              strand->position,
                              (int32_t)trial->estate->holders.count,
                              rank,
                              trial->members[rank].seat,
                              .size = action_number(action, FIELD_SIZE, 0),
                              .misalignment = action_number(action, FIELD_MISALIGN, 0)};
    ARRAY_PUSH(trial->estate->holders, holder);
    trial_allow(trial, params_transfer_ns(trial->params, holder->size));
    struct memory_range whole = {holder->number, 0, holder->size};
    struct memory_command alloc = {whole, estate_fill(trial, holder, whole),
                                   action_number(action, FIELD_KIND, MEMORY_MMAP),
                                   trial->survey.uses_break, .misalignment = holder->misalignment};
    return strand_order(strand, rank, (struct command){COMMAND_ALLOC, .memory = alloc});
}

/* What a remap of the range really replaces. */
static struct memory_range whole_pages(const struct trial *trial, const struct holder *holder,
                                       struct memory_range range)
{
    uint64_t page = (uint64_t)json_get_integer(trial->facts, "page_size");
    uint64_t lead = SMALLER((holder->misalignment + range.at) % page, range.at);
    uint64_t tail = (page - (holder->misalignment + range.at + range.size) % page) % page;
    return (struct memory_range){range.buffer, range.at - lead, lead + range.size + tail};
}

static bool check_unregistered(struct trial *trial, const struct action *action,
                               const struct holder *holder, struct memory_range range)
{
    ARRAY_EACH(entry, trial->estate->regions) {
        const struct region *region = *entry;
        if (region->holder == holder && region->is_open && ranges_overlap(region->range, range))
            return trial_refuse(
                trial, &action->step->position,
                "cannot %s '%s' while it is registered as '%s'; deregister that first",
                step_specs[action->step->kind].name, holder->name, region->name);
    }
    return true;
}

/* What the buffer holds is about to be lost, so it is checked first. */
static struct holder *prepare_to_replace(struct strand *strand, const struct action *action,
                                         struct memory_range *range)
{
    struct trial *trial = strand->trial;
    struct holder *holder = estate_find_range(trial, action, range);
    bool ok = holder && interpreter_check_state(strand, action, holder->rank) &&
              estate_check_idle(trial, action, holder, (struct memory_range){.size = holder->size},
                                true) &&
              check_unregistered(trial, action, holder, whole_pages(trial, holder, *range)) &&
              estate_inspect(strand, holder);
    return ok ? holder : NULL;
}

bool perform_free(struct strand *strand, const struct action *action)
{
    struct memory_range range;
    struct holder *holder = prepare_to_replace(strand, action, &range);
    if (!holder)
        return false;
    estate_fill(strand->trial, holder, range);
    holder->is_gone = true;
    return strand_order(strand, holder->rank,
                        (struct command){COMMAND_FREE, .memory.range = range});
}

bool perform_remap(struct strand *strand, const struct action *action)
{
    struct memory_range range;
    struct holder *holder = prepare_to_replace(strand, action, &range);
    if (!holder)
        return false;
    holder->was_remapped = true;
    struct memory_command remap = {
        range, estate_fill(strand->trial, holder, (struct memory_range){.size = holder->size}),
        .method = action_number(action, FIELD_HOW, REMAP_MUNMAP),
        .by_system_call = action_flag(action, FIELD_REMAP_VIA)};
    return strand_order(strand, holder->rank, (struct command){COMMAND_REMAP, .memory = remap});
}

static bool judge_registration(struct strand *strand, const struct action *action,
                               struct region *region, struct reply *reply)
{
    struct trial *trial = strand->trial;
    int status = reply->answer.status;
    json_t *results = reply->results ? reply->results : json_object();
    json_set_integer(results, "ok", status == STATUS_OK);
    trial_keep_results(trial, region->name, results, true);
    region->exists = region->is_open = status == STATUS_OK && !reply->is_lost;
    region->remote = reply->answer.region;
    region->remote.raw_key_size = SMALLER(region->remote.raw_key_size, MAX_RAW_KEY_BYTES);
    if (expectation_is_open(&action->expectation))
        trial_observe(trial, region->name, status_name(status).text);
    return expectation_allows(&action->expectation, status) ||
           trial_fail(trial, FAILURE_WRONG_RESULT,
                      (struct blame){strand->position, region->rank,
                                     expectation_text(&action->expectation).text,
                                     status_name(status).text},
                      "on rank %d, registering %s of '%s': %s", region->rank,
                      text_size(region->range.size).text, region->holder->name,
                      status ? reply->answer.text : "it succeeded");
}

bool perform_register(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct memory_range range;
    struct holder *holder = estate_find_range(trial, action, &range);
    if (!holder)
        return false;
    int rank = (int)action_number(action, FIELD_RANK, holder->rank);
    if (trial->members[rank].seat != holder->seat)
        return trial_refuse(trial, action_position(action, FIELD_RANK),
                            "the buffer '%s' is in another process than rank %d", holder->name,
                            rank);
    if (!interpreter_check_state(strand, action, rank) ||
        !estate_check_idle(trial, action, holder, range, true))
        return false;
    struct region *region = NEW(struct region);
    *region = (struct region){action_text(action, FIELD_ID),
                              (int32_t)trial->estate->regions.count,
                              rank,
                              holder,
                              range,
                              .access = action_number(action, FIELD_ACCESS, ACCESS_ALL)};
    ARRAY_PUSH(trial->estate->regions, region);
    struct memory_command registration = {range, estate_fill(trial, holder, range),
                                          .region = region->number, .access = region->access,
                                          .reuses_key = action_flag(action, FIELD_REUSE_KEY)};
    struct reply reply = {0};
    if (strand_ask(strand, rank, (struct command){COMMAND_REGISTER, .memory = registration},
                   &reply))
        return judge_registration(strand, action, region, &reply);
    json_decref(reply.results);
    return false;
}

static bool uses_region(const struct use *use, const struct region *region)
{
    return !use->is_remote && ranges_overlap(use->range, region->range) &&
           !use->batch->post.withhold_registration;
}

bool perform_deregister(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct region *region = estate_find_region(trial, action);
    if (!region || !interpreter_check_state(strand, action, region->rank))
        return false;
    if (!region->is_open)
        return !region->exists || region->is_lost ||
               trial_refuse(trial, strand->position, "'%s' is no longer registered", region->name);
    ARRAY_EACH(use, region->holder->uses)
        if (uses_region(use, region))
            return trial_refuse(trial, strand->position,
                                "cannot deregister '%s' while the %s uses it; wait for that first",
                                region->name, record_text(use->batch->records).text);
    /* A write that has completed may still be on its way, and is owed its landing. */
    if (extents_has_landing(&region->holder->contents, region->range) &&
        !estate_inspect(strand, region->holder))
        return false;
    extents_forget_landings(&region->holder->contents, region->range, NONE);
    region->is_open = false;
    return strand_order(strand, region->rank,
                        (struct command){COMMAND_DEREGISTER, .memory.region = region->number});
}
