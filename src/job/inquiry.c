#include "inquiry.h"

#include "agent.h"
#include "fabdiag/host/nics.h"
#include "fabdiag/host/system.h"
#include "fabdiag/providers/providers.h"
#include "settings.h"

static void reply(struct tree *tree, json_t *answer)
{
    tree_send_json(tree, FRAME_REPLY, (struct frame_address){0}, answer);
}

static json_t *risen_errors(struct respondent *self, const struct params *params)
{
    json_t *nics = nics_read(params_text(params, PARAM_HOST_SYSFS), NULL);
    json_t *risen = json_object();
    nics_compare(nics, self->nics, 0);
    for (size_t i = 0; i < json_array_size(nics); i++) {
        const json_t *nic = json_array_get(nics, i);
        if (json_object_size(json_object_get(nic, "new_errors")))
            json_object_set(risen, json_get_text(nic, "name"), json_object_get(nic, "new_errors"));
    }
    json_decref(self->nics);
    self->nics = nics;
    return risen;
}

void respondent_take(struct respondent *self, const struct frame *frame, struct tree *tree,
                     const struct params *params)
{
    int32_t question = INQUIRY_PROFILE;
    frame_read(frame, &question, sizeof question);
    if (question == INQUIRY_NIC_ERRORS)
        reply(tree, risen_errors(self, params));
    else if (question == INQUIRY_BINDING)
        reply(tree,
              json_pack("{so}", "cpus",
                        json_text(system_own_cpus(params_text(params, PARAM_HOST_PROCFS)).text)));
    self->question = question;
    self->owes_answer = question == INQUIRY_PROFILE || question == INQUIRY_CHECKUP;
}

static json_t *make_profile(const struct nursery *nursery)
{
    json_t *profile = json_pack("{s{}soso}", "domains", "settings", settings_of_environment(),
                                "shared_memory", shared_memory_measure());
    const json_t *endpoints = json_object_get(nursery->inventory, "endpoints");
    json_set_text(profile, "libfabric", json_get_text(nursery->inventory, "libfabric"));
    if (nursery->has_failed)
        json_set_text(profile, "error", nursery->failure.text);
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const json_t *entry = json_array_get(endpoints, i);
        json_object_set(json_child_object(json_object_get(profile, "domains"),
                                          json_get_text(entry, "provider")),
                        json_get_text(entry, "domain"), json_object_get(entry, "loopback"));
    }
    return profile;
}

void respondent_advance(struct respondent *self, struct tree *tree, const struct nursery *nursery)
{
    if (!self->owes_answer || (!nursery->inventory && !nursery->has_failed))
        return;
    self->owes_answer = false;
    json_t *answer =
        self->question == INQUIRY_CHECKUP ? checkup_make(nursery) : make_profile(nursery);
    settings_attach_secrets(answer);
    reply(tree, answer);
}

void respondent_clear(struct respondent *self)
{
    json_decref(self->nics);
}

json_t *job_inquire(struct job *job, enum inquiry question, struct error *error)
{
    bool asks_all = question == INQUIRY_BINDING;
    size_t count = asks_all ? job->bootstrap.task_count : json_array_size(job->nodes);
    uint32_t *tasks = allocate(count, sizeof *tasks);
    for (size_t i = 0; i < count; i++) {
        tasks[i] = asks_all ? i : (uint32_t)json_get_integer(json_array_get(job->nodes, i), "task");
        tree_send(job->tree, FRAME_INQUIRY, (struct frame_address){.to_task = tasks[i]},
                  &(int32_t){question}, sizeof(int32_t));
    }
    json_t *by_task = json_object();
    while (json_object_size(by_task) < count && !job->is_stopping && job_turn(job))
        for (struct frame frame; frame_queue_pop(&job->replies, &frame);)
            json_object_set_new(by_task, phrase("%u", frame.header.address.from_task).text,
                                frame_json(&frame, 0));
    json_t *answers = json_object_size(by_task) == count ? json_array() : NULL;
    for (size_t i = 0; answers && i < count; i++)
        json_array_append(answers, json_object_get(by_task, phrase("%u", tasks[i]).text));
    settings_number_secrets(answers);
    json_decref(by_task);
    free(tasks);
    if (!answers)
        job_explain_stop(job, error);
    return answers;
}
