#include "meeting.h"

#include "fabdiag/launch/launcher.h"
#include "fabdiag/protocol/run_file.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/proc.h"
#include "fabdiag/util/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

void meeting_init(struct meeting *meeting, const struct params *params, const char *purpose,
                  pid_t task_process)
{
    const struct launcher *launcher = launcher_find();
    *meeting =
        (struct meeting){params, .task = launcher_task(launcher),
                         .task_count = launcher ? (uint32_t)launcher_task_count(launcher) : 1};
    char *folder = meeting->task_count == 1 ? NULL : run_file_folder(params);
    struct phrase job = launcher_job_name(launcher, (pid_t)proc_status(task_process, "PPid"));
    for (char *slash; (slash = strchr(job.text, '/'));)
        *slash = '_';
    if (folder && *job.text)
        meeting->path = text_format("%s/%.200s.%s", folder, job.text, purpose);
    free(folder);
}

void meeting_clear(struct meeting *meeting)
{
    meeting_adjourn(meeting);
    free(meeting->path);
}

static bool has_token(const char *path, const char *token)
{
    json_t *notice = json_load_file(path, 0, NULL);
    bool has = notice && text_equal(json_get_text(notice, "token"), token);
    json_decref(notice);
    return has;
}

struct channel *meeting_join(struct meeting *meeting)
{
    json_t *notice = meeting->path ? json_load_file(meeting->path, 0, NULL) : NULL;
    struct error cause;
    int socket = notice ? socket_connect(json_get_text(notice, "address"), SECOND, &cause) : -1;
    /* Its hub has died. */
    if (notice && socket < 0 && errno == ECONNREFUSED &&
        has_token(meeting->path, json_get_text(notice, "token")))
        unlink(meeting->path);
    struct channel *channel = socket < 0 ? NULL : channel_open(socket);
    if (channel)
        channel_send_json(channel, FRAME_JOIN,
                          json_pack("{sssssi}", "token", json_get_text(notice, "token"), "build",
                                    BUILD_IDENTITY, "task", (int)meeting->task));
    json_decref(notice);
    return channel;
}

/* A link is atomic on NFS too, and nobody sees half of the file. */
static bool post_notice(const struct meeting *meeting, const char *address, bool replaces)
{
    char *folder = run_file_folder(meeting->params);
    char *draft = text_format("%s.%u.tmp", meeting->path, meeting->task);
    json_t *notice = json_pack("{ssss}", "address", address, "token", meeting->token.text);
    int file = file_make_folder(folder, 0700)
                   ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                   : -1;
    bool ok = file >= 0 && json_dumpfd(notice, file, 0) == 0;
    ok = file >= 0 && close(file) == 0 && ok &&
         (replaces ? rename : link)(draft, meeting->path) == 0;
    int cause = errno;
    unlink(draft);
    json_decref(notice);
    free(draft);
    free(folder);
    errno = cause;
    return ok;
}

bool meeting_host(struct meeting *meeting, bool succeeds, struct error *error)
{
    struct phrase address;
    struct rlimit files;
    if (!meeting->path)
        return error_set(error, "the launcher gives the job no name, or there is no view.folder");
    /* It has a connection to every task. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    if (!gate_make_token(&meeting->token, error) ||
        !(meeting->gate = gate_open(params_text(meeting->params, PARAM_CONTROL_INTERFACE),
                                    meeting->token.text, &address, error)))
        return false;
    if (post_notice(meeting, address.text, succeeds))
        return true;
    *error = (struct error){.located = false};
    if (errno != EEXIST)
        error_describe(error, NULL, "cannot write %s: %s", meeting->path, strerror(errno));
    gate_close(meeting->gate);
    meeting->gate = NULL;
    return false;
}

bool meeting_is_usurped(const struct meeting *meeting)
{
    return meeting->gate && access(meeting->path, R_OK) == 0 &&
           !has_token(meeting->path, meeting->token.text);
}

void meeting_withdraw_notice(const struct meeting *meeting)
{
    if (meeting->gate && has_token(meeting->path, meeting->token.text))
        unlink(meeting->path);
}

void meeting_adjourn(struct meeting *meeting)
{
    meeting_withdraw_notice(meeting);
    gate_close(meeting->gate);
    meeting->gate = NULL;
}
