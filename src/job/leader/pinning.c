/* Ranks that measure: a CPU for each, and a mark on the result if they were short of one. */
#include "steps.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/host/system.h"

/* Waking up and the agent's ticks cost a rank a few percent. */
#define MOST_SHARE_OF_WAITING 0.25
/* One time slice of somebody else's would be that share of anything shorter. */
#define SHORTEST_JUDGED_S 0.02

static json_t *cpus_for(const struct trial *trial)
{
    const char *sysfs = params_text(trial->params, PARAM_HOST_SYSFS);
    json_t *nics = nics_read(sysfs, json_get_text(trial->facts, "domain"));
    nics_add_cards(sysfs, nics);
    json_t *cpus = system_rank_cpus(sysfs, json_get_text(json_array_get(nics, 0), "cpus"));
    json_decref(nics);
    return cpus;
}

static bool pin_seats(struct strand *strand, const json_t *cpus)
{
    struct trial *trial = strand->trial;
    for (size_t i = 0; i < trial->seats.count; i++) {
        json_t *cpu = json_array_get(cpus, trial->address.group * trial->seats.count + i);
        struct reply reply = {0};
        if (!strand_ask(strand, (int)trial->seats.items[i].first_rank,
                        (struct command){COMMAND_PIN, .cpu = (int32_t)json_integer_value(cpu)},
                        &reply))
            return false;
        json_array_append(json_child_array(trial->facts, "cpus"),
                          reply.answer.status ? json_null() : cpu);
    }
    return true;
}

bool pinning_apply(struct strand *strand)
{
    struct trial *trial = strand->trial;
    size_t processes = (size_t)json_get_integer(trial->order, "local_groups") * trial->seats.count;
    if (!trial->survey.measures)
        return true;
    json_t *cpus = processes ? cpus_for(trial) : NULL;
    bool has_enough = processes <= json_array_size(cpus);
    json_object_set_new(trial->facts, "oversubscribed", json_boolean(!has_enough));
    /* A stream's threads would inherit the one CPU. */
    bool ok = !processes || !has_enough || trial->survey.capabilities & CAPABILITY_THREADS ||
              !params_integer(trial->params, PARAM_RUN_PIN) || pin_seats(strand, cpus);
    json_decref(cpus);
    return ok;
}

static const json_t *cpu_of(const struct trial *trial, int rank)
{
    size_t seat = trial->seats.count - 1;
    while (seat && (int)trial->seats.items[seat].first_rank > rank)
        seat--;
    return json_array_get(json_object_get(trial->facts, "cpus"), seat);
}

double pinning_crossing_ns(const struct trial *trial, int one_rank, int other_rank)
{
    const json_t *one = cpu_of(trial, one_rank);
    const json_t *other = cpu_of(trial, other_rank);
    return json_is_integer(one) && json_is_integer(other) && one != other
               ? system_crossing_ns((int)json_integer_value(one), (int)json_integer_value(other))
               : 0;
}

void pinning_note_wait(struct trial *trial, const json_t *results)
{
    double seconds = json_get_real(results, "seconds");
    if (trial->survey.measures && seconds >= SHORTEST_JUDGED_S &&
        json_get_real(results, "cpu_wait_s") > MOST_SHARE_OF_WAITING * seconds)
        json_object_set_new(trial->facts, "oversubscribed", json_true());
}
