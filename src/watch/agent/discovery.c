#include "discovery.h"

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

void discovery_init(struct discovery *discovery, const struct params *params, const char *purpose,
                    pid_t task_process)
{
    const struct launcher *launcher = launcher_find();
    *discovery =
        (struct discovery){params, .task = launcher_task(launcher),
                           .task_count = launcher ? (uint32_t)launcher_task_count(launcher) : 1};
    char *folder = discovery->task_count == 1 ? NULL : run_file_folder(params);
    struct phrase job = launcher_job_name(launcher, (pid_t)proc_status(task_process, "PPid"));
    for (char *slash; (slash = strchr(job.text, '/'));)
        *slash = '_';
    if (folder && *job.text)
        discovery->path = text_format("%s/%.200s.%s", folder, job.text, purpose);
    free(folder);
}

void discovery_clear(struct discovery *discovery)
{
    discovery_close(discovery);
    free(discovery->path);
}

static bool has_token(const char *path, const char *token)
{
    json_t *contents = json_load_file(path, 0, NULL);
    bool has = contents && text_equal(json_get_text(contents, "token"), token);
    json_decref(contents);
    return has;
}

struct channel *discovery_join(struct discovery *discovery)
{
    json_t *contents = discovery->path ? json_load_file(discovery->path, 0, NULL) : NULL;
    struct error cause;
    int socket = contents ? socket_connect(json_get_text(contents, "address"), SECOND, &cause) : -1;
    /* Its hub has died. */
    if (contents && socket < 0 && errno == ECONNREFUSED &&
        has_token(discovery->path, json_get_text(contents, "token")))
        unlink(discovery->path);
    struct channel *channel = socket < 0 ? NULL : channel_open(socket);
    if (channel)
        channel_send_json(channel, FRAME_JOIN,
                          json_pack("{sssssi}", "token", json_get_text(contents, "token"), "build",
                                    BUILD_IDENTITY, "task", (int)discovery->task));
    json_decref(contents);
    return channel;
}

/* A link is atomic on NFS too, and nobody sees half of the file. */
static bool write_file(const struct discovery *discovery, const char *address, bool replaces)
{
    char *folder = run_file_folder(discovery->params);
    char *draft = text_format("%s.%u.tmp", discovery->path, discovery->task);
    json_t *contents = json_pack("{ssss}", "address", address, "token", discovery->token.text);
    int file = file_make_folder(folder, 0700)
                   ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                   : -1;
    bool ok = file >= 0 && json_dumpfd(contents, file, 0) == 0;
    ok = file >= 0 && close(file) == 0 && ok &&
         (replaces ? rename : link)(draft, discovery->path) == 0;
    int cause = errno;
    unlink(draft);
    json_decref(contents);
    free(draft);
    free(folder);
    errno = cause;
    return ok;
}

bool discovery_announce(struct discovery *discovery, bool replaces, struct error *error)
{
    struct phrase address;
    struct rlimit files;
    if (!discovery->path)
        return error_set(error, "the launcher gives the job no name, or there is no view.folder");
    /* It has a connection to every task. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    if (!acceptor_make_token(&discovery->token, error) ||
        !(discovery->acceptor =
              acceptor_open(params_text(discovery->params, PARAM_CONTROL_INTERFACE),
                            discovery->token.text, &address, error)))
        return false;
    if (write_file(discovery, address.text, replaces))
        return true;
    *error = (struct error){.located = false};
    if (errno != EEXIST)
        error_describe(error, NULL, "cannot write %s: %s", discovery->path, strerror(errno));
    acceptor_close(discovery->acceptor);
    discovery->acceptor = NULL;
    return false;
}

bool discovery_is_replaced(const struct discovery *discovery)
{
    return discovery->acceptor && access(discovery->path, R_OK) == 0 &&
           !has_token(discovery->path, discovery->token.text);
}

void discovery_remove_file(const struct discovery *discovery)
{
    if (discovery->acceptor && has_token(discovery->path, discovery->token.text))
        unlink(discovery->path);
}

void discovery_close(struct discovery *discovery)
{
    discovery_remove_file(discovery);
    acceptor_close(discovery->acceptor);
    discovery->acceptor = NULL;
}
