/* Putting a question to every node, or task, and collecting the answers. */
#include "agent.h"
#include "fabdiag/params/settings.h"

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
