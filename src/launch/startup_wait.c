#include "fabdiag/launch/startup_wait.h"

#include "fabdiag/protocol/run_file.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/poller.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A large job is slower to start, and should not burden the file system for that. */
#define PATIENCE_NS (4 * SECOND)
#define PATIENCE_PER_TASK_NS (5 * MILLISECOND)
#define SIGNING_NS SECOND

enum {
    MOST_NAMED = 8
};

struct attempt {
    struct launcher_request request;
    char value[BOOTSTRAP_VALUE_BYTES];
    pthread_t thread;
    int done; /* an eventfd */
    bool is_done;
    bool has_signal;
    bool ok;
    struct error error;
};

static void *ask_launcher(void *argument)
{
    struct attempt *attempt = argument;
    const struct launcher_request *request = &attempt->request;
    const struct bootstrap_component *component = request->bootstrap->component;
    attempt->ok =
        (!request->fences || component->fence(request->bootstrap, &attempt->error)) &&
        (!*request->key.text || component->get(request->bootstrap, request->owner,
                                               request->key.text, attempt->value, &attempt->error));
    eventfd_write(attempt->done, 1);
    return NULL;
}

/* True if there is no more reason to wait. */
static bool wait_until(struct attempt *attempt, int64_t deadline_ns)
{
    struct poller poller = {0};
    while (!attempt->is_done && !attempt->has_signal && clock_now_ns() < deadline_ns) {
        poller_watch(&poller, attempt->done, POLLIN, &attempt->is_done);
        poller_watch(&poller, attempt->request.signals, POLLIN, &attempt->has_signal);
        poller_wake_at(&poller, deadline_ns);
        poller_wait(&poller);
    }
    poller_free(&poller);
    return attempt->is_done || attempt->has_signal;
}

/* `act` is given the path of the task's file, and returns 0 for success. */
static bool with_marker(const char *folder, uint32_t task, int (*act)(const char *path))
{
    char *path = text_format("%s/%u", folder, task);
    bool ok = act(path) == 0;
    free(path);
    return ok;
}

static int create_marker(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file < 0 ? file : close(file);
}

static int look_for(const char *path)
{
    return access(path, F_OK);
}

void missing_tasks_add(struct missing_tasks *list, const struct bootstrap *bootstrap, uint32_t task)
{
    struct phrase host = list->count < MOST_NAMED ? launcher_host_of(bootstrap->launcher, task)
                                                  : (struct phrase){""};
    if (list->count < MOST_NAMED)
        text_append(list->text.text, sizeof list->text.text, "%stask %u%s%s",
                    list->count ? ", " : "", task, *host.text ? " on " : "", host.text);
    else if (list->count == MOST_NAMED)
        text_append(list->text.text, sizeof list->text.text, " and more");
    list->count++;
}

static struct phrase list_missing_tasks(const struct bootstrap *bootstrap, const char *folder)
{
    struct missing_tasks list = {0};
    for (uint32_t task = 0; task < bootstrap->task_count && list.count <= MOST_NAMED; task++)
        if (!with_marker(folder, task, look_for))
            missing_tasks_add(&list, bootstrap, task);
    return list.count && with_marker(folder, bootstrap->task, look_for) ? list.text
                                                                        : phrase("some task");
}

int64_t startup_wait_limit_ns(const struct bootstrap *bootstrap, const struct params *params)
{
    return params_deadline_ns(params, PARAM_DEADLINE_STARTUP) +
           bootstrap->task_count * PATIENCE_PER_TASK_NS;
}

int64_t startup_wait_patience_ns(const struct bootstrap *bootstrap, const struct params *params)
{
    return SMALLER(PATIENCE_NS + bootstrap->task_count * PATIENCE_PER_TASK_NS,
                   startup_wait_limit_ns(bootstrap, params) / 2);
}

static bool is_reporter(const struct bootstrap *bootstrap, const char *folder)
{
    uint32_t lowest = 0;
    while (lowest < bootstrap->task && !with_marker(folder, lowest, look_for))
        lowest++;
    return lowest == bootstrap->task;
}

static void find_missing_tasks(struct attempt *attempt, int64_t deadline_ns, struct error *error)
{
    struct bootstrap *bootstrap = attempt->request.bootstrap;
    const struct job_options *options = attempt->request.options;
    char *parent = run_file_folder(options->params);
    char *folder =
        text_format("%s/roll-call-%s", parent ? parent : "/dev/null", bootstrap->job_name);
    bool has_signed =
        file_make_folder(folder, 0700) && with_marker(folder, bootstrap->task, create_marker);
    bool speaks = !wait_until(attempt, clock_now_ns() + SIGNING_NS) &&
                  (has_signed ? is_reporter(bootstrap, folder) : bootstrap->task == 0);
    if (speaks)
        options->warn(
            phrase("waiting for %.250s to start", list_missing_tasks(bootstrap, folder).text).text);
    /* The others leave later, so that the reporting task still finds their markers. */
    if (!wait_until(attempt, deadline_ns + (speaks ? 0 : SIGNING_NS)) && speaks) {
        error_describe(
            error, NULL, "%s did not start within %s (by a roll call in %s)",
            list_missing_tasks(bootstrap, folder).text,
            text_duration(params_deadline_ns(options->params, PARAM_DEADLINE_STARTUP)).text,
            parent ? parent : "view.folder");
        bootstrap->must_abort = true;
    }
    for (uint32_t task = 0; task < bootstrap->task_count; task++)
        if (task == bootstrap->task || bootstrap->must_abort)
            with_marker(folder, task, unlink);
    rmdir(folder);
    free(folder);
    free(parent);
}

bool startup_wait_run(struct launcher_request request, char value[BOOTSTRAP_VALUE_BYTES],
                      struct error *error)
{
    struct attempt *attempt = NEW(struct attempt);
    *attempt = (struct attempt){request, .done = eventfd(0, EFD_CLOEXEC)};
    if (attempt->done < 0 || pthread_create(&attempt->thread, NULL, ask_launcher, attempt) != 0) {
        free(attempt);
        return error_set(error, "cannot start a thread");
    }
    const struct params *params = request.options->params;
    int64_t deadline = clock_now_ns() + startup_wait_limit_ns(request.bootstrap, params);
    *error = (struct error){0};
    if (!request.fences)
        wait_until(attempt, deadline + SIGNING_NS);
    else if (!wait_until(attempt,
                         clock_now_ns() + startup_wait_patience_ns(request.bootstrap, params)))
        find_missing_tasks(attempt, deadline, error);
    request.bootstrap->is_abandoned = !attempt->is_done;
    if (!attempt->is_done)
        return false; /* the thread keeps what it uses, until the process ends */
    pthread_join(attempt->thread, NULL);
    bool ok = attempt->ok;
    *error = attempt->error;
    if (*request.key.text)
        text_store(value, BOOTSTRAP_VALUE_BYTES, attempt->value);
    close(attempt->done);
    free(attempt);
    return ok;
}
