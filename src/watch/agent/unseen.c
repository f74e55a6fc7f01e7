#include "fabdiag/watch/agent/unseen.h"

#include "fabdiag/util/sockets.h"
#include "fabdiag/watch/analysis/findings.h"

#include <sys/wait.h>

json_t *unseen_describe(const struct flock *flock, pid_t program, int status)
{
    bool has_crashed = WIFSIGNALED(status) && !flock->terminated_ns;
    ARRAY_EACH(process, flock->processes)
        if (process->id == program || !has_crashed)
            return NULL;
    return json_pack(
        "{sbsisiso}", "crashed", has_crashed, "signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0,
        "code", WIFEXITED(status) ? WEXITSTATUS(status) : 0, "host", json_text(host_name().text));
}

bool unseen_has_crashed(const json_t *ending)
{
    return json_get_flag(ending, "crashed");
}

static struct phrase ending_text(const json_t *ending)
{
    int number = (int)json_get_integer(ending, "signal");
    if (!number)
        return phrase("exited with code %d", (int)json_get_integer(ending, "code"));
    return phrase("%s %s", unseen_has_crashed(ending) ? "died of" : "was ended by",
                  text_signal(number).text);
}

static void add_kind(json_t *findings, json_t *endings, bool of_crashes)
{
    json_t *tasks_by_text = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(endings, key, value)
        if (unseen_has_crashed(value) == of_crashes)
            json_object_set(json_child_object(tasks_by_text, ending_text(value).text), key,
                            json_object_get(value, "host"));
    json_object_foreach(tasks_by_text, key, value)
        json_array_append_new(
            findings,
            finding_on_programs(of_crashes ? "died" : "unknown", value,
                                phrase("%s, and was never seen to open libfabric", key).text));
    json_decref(tasks_by_text);
}

void unseen_add_findings(json_t *findings, json_t *endings, bool only_crashes)
{
    add_kind(findings, endings, true);
    if (!only_crashes)
        add_kind(findings, endings, false);
}
