#include "roll_call.h"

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

struct fence {
    struct bootstrap *bootstrap;
    pthread_t thread;
    int done; /* an eventfd */
    int signals;
    bool is_done;
    bool has_signal;
    bool ok;
    struct error error;
};

static void *run_fence(void *argument)
{
    struct fence *fence = argument;
    fence->ok = fence->bootstrap->component->fence(fence->bootstrap, &fence->error);
    eventfd_write(fence->done, 1);
    return NULL;
}

/* True if there is no more reason to wait. */
static bool wait_until(struct fence *fence, int64_t deadline_ns)
{
    struct poller poller = {0};
    while (!fence->is_done && !fence->has_signal && clock_now_ns() < deadline_ns) {
        poller_watch(&poller, fence->done, POLLIN, &fence->is_done);
        poller_watch(&poller, fence->signals, POLLIN, &fence->has_signal);
        poller_wake_at(&poller, deadline_ns);
        poller_wait(&poller);
    }
    poller_free(&poller);
    return fence->is_done || fence->has_signal;
}

/* `act` is given the path of the task's file, and returns 0 for success. */
static bool with_signature(const char *folder, uint32_t task, int (*act)(const char *path))
{
    char *path = text_format("%s/%u", folder, task);
    bool ok = act(path) == 0;
    free(path);
    return ok;
}

static int sign(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file < 0 ? file : close(file);
}

static int look_for(const char *path)
{
    return access(path, F_OK);
}

void roll_call_name_task(struct phrase *list, size_t *count, uint32_t task, const char *host)
{
    if (*count < MOST_TASKS_NAMED)
        text_append(list->text, sizeof list->text, "%stask %u%s%s", *count ? ", " : "", task,
                    *host ? " on " : "", host);
    else if (*count == MOST_TASKS_NAMED)
        text_append(list->text, sizeof list->text, " and more");
    ++*count;
}

static struct phrase list_absentees(const struct bootstrap *bootstrap, const char *folder)
{
    struct phrase list = {""};
    size_t count = 0;
    for (uint32_t task = 0; task < bootstrap->task_count && count <= MOST_TASKS_NAMED; task++)
        if (!with_signature(folder, task, look_for))
            roll_call_name_task(&list, &count, task,
                                launcher_host_of(bootstrap->launcher, task).text);
    return count && with_signature(folder, bootstrap->task, look_for) ? list : phrase("some task");
}

static bool is_speaker(const struct bootstrap *bootstrap, const char *folder)
{
    uint32_t lowest = 0;
    while (lowest < bootstrap->task && !with_signature(folder, lowest, look_for))
        lowest++;
    return lowest == bootstrap->task;
}

static void call_roll(struct fence *fence, const struct job_options *options, int64_t deadline_ns,
                      struct error *error)
{
    struct bootstrap *bootstrap = fence->bootstrap;
    char *parent = run_file_folder(options->params);
    char *folder =
        text_format("%s/roll-call-%s", parent ? parent : "/dev/null", bootstrap->job_name);
    bool has_signed =
        file_make_private_folder(folder) && with_signature(folder, bootstrap->task, sign);
    bool speaks = !wait_until(fence, clock_now_ns() + SIGNING_NS) &&
                  (has_signed ? is_speaker(bootstrap, folder) : bootstrap->task == 0);
    if (speaks)
        options->warn(
            phrase("waiting for %.250s to start", list_absentees(bootstrap, folder).text).text);
    /* The others leave later, so that the speaker still finds their signatures. */
    if (!wait_until(fence, deadline_ns + (speaks ? 0 : SIGNING_NS)) && speaks) {
        error_describe(
            error, NULL, "%s did not start within %s (by a roll call in %s)",
            list_absentees(bootstrap, folder).text,
            text_duration(params_deadline_ns(options->params, PARAM_DEADLINE_STARTUP)).text,
            parent ? parent : "view.folder");
        bootstrap->must_abort = true;
    }
    for (uint32_t task = 0; task < bootstrap->task_count; task++)
        if (task == bootstrap->task || bootstrap->must_abort)
            with_signature(folder, task, unlink);
    rmdir(folder);
    free(folder);
    free(parent);
}

bool roll_call_fence(struct bootstrap *bootstrap, const struct job_options *options, int signals,
                     struct error *error)
{
    struct fence *fence = NEW(struct fence);
    *fence = (struct fence){bootstrap, .done = eventfd(0, EFD_CLOEXEC), .signals = signals};
    if (fence->done < 0 || pthread_create(&fence->thread, NULL, run_fence, fence) != 0) {
        free(fence);
        return error_set(error, "cannot start a thread");
    }
    int64_t start = clock_now_ns();
    int64_t allowed = params_deadline_ns(options->params, PARAM_DEADLINE_STARTUP);
    *error = (struct error){0};
    if (!wait_until(fence,
                    start + SMALLER(PATIENCE_NS + bootstrap->task_count * PATIENCE_PER_TASK_NS,
                                    allowed / 2)))
        call_roll(fence, options, start + allowed, error);
    bootstrap->is_in_fence = !fence->is_done;
    if (bootstrap->is_in_fence)
        return false; /* the thread keeps what it uses, until the process ends */
    pthread_join(fence->thread, NULL);
    bool ok = fence->ok;
    *error = fence->error;
    close(fence->done);
    free(fence);
    return ok;
}
