
#include "pinning.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/host/system.h"

/* Waking up and the agent's ticks cost a rank a few percent. */
#define MOST_SHARE_OF_WAITING 0.25
/* One time slice of somebody else's would be that share of anything shorter. */
#define SHORTEST_JUDGED_S 0.02

static json_t *cpus_for(const struct case_run *run)
{
    const char *sysfs = params_text(run->params, PARAM_HOST_SYSFS);
    json_t *nics = nics_read(sysfs, json_get_text(run->notes.facts, "domain"));
    nics_add_cards(sysfs, nics);
    json_t *cpus = system_rank_cpus(sysfs, json_get_text(json_array_get(nics, 0), "cpus"));
    json_decref(nics);
    return cpus;
}

static bool pin_processes(struct branch *branch, const json_t *cpus)
{
    struct case_run *run = branch->run;
    for (size_t i = 0; i < run->processes.count; i++) {
        json_t *cpu = json_array_get(cpus, run->address.group * run->processes.count + i);
        struct reply reply = {0};
        if (!branch_ask(branch, (int)run->processes.items[i].first_rank,
                        (struct command){COMMAND_PIN, .cpu = (int32_t)json_integer_value(cpu)},
                        &reply))
            return false;
        json_array_append(json_child_array(run->notes.facts, "cpus"),
                          reply.answer.status ? json_null() : cpu);
    }
    return true;
}

bool pinning_apply(struct branch *branch)
{
    struct case_run *run = branch->run;
    size_t processes = run->order.local_groups * run->processes.count;
    if (!run->survey.measures)
        return true;
    json_t *cpus = processes ? cpus_for(run) : NULL;
    bool has_enough = processes <= json_array_size(cpus);
    json_object_set_new(run->notes.facts, "oversubscribed", json_boolean(!has_enough));
    /* A stream's threads would inherit the one CPU. */
    bool ok = !processes || !has_enough || run->survey.capabilities & CAPABILITY_THREADS ||
              !params_integer(run->params, PARAM_RUN_PIN) || pin_processes(branch, cpus);
    json_decref(cpus);
    return ok;
}

static const json_t *cpu_of(const struct case_run *run, int rank)
{
    size_t process = run->processes.count - 1;
    while (process && (int)run->processes.items[process].first_rank > rank)
        process--;
    return json_array_get(json_object_get(run->notes.facts, "cpus"), process);
}

double pinning_crossing_ns(const struct case_run *run, int one_rank, int other_rank)
{
    const json_t *one = cpu_of(run, one_rank);
    const json_t *other = cpu_of(run, other_rank);
    return json_is_integer(one) && json_is_integer(other) && one != other
               ? system_crossing_ns((int)json_integer_value(one), (int)json_integer_value(other))
               : 0;
}

void pinning_note_wait(struct case_run *run, const json_t *results)
{
    double seconds = json_get_real(results, "seconds");
    if (run->survey.measures && seconds >= SHORTEST_JUDGED_S &&
        json_get_real(results, "cpu_wait_s") > MOST_SHARE_OF_WAITING * seconds)
        json_object_set_new(run->notes.facts, "oversubscribed", json_true());
}
