#include "fabdiag/run/catalogue.h"

#include "fabdiag/supervise/fork_server.h"

json_t *catalogue_read(struct job_options options)
{
    options.wants_catalogue = true;
    options.echoes_logs = false;
    struct fork_server *fork_server = fork_server_start(&options, NULL);
    struct poller poller = {0};
    while (!fork_server->inventory && !fork_server->has_failed) {
        struct fork_server_packet none;
        fork_server_watch(fork_server, &poller);
        poller_wait(&poller);
        fork_server_next(fork_server, &none);
    }
    json_t *catalogue = json_incref(fork_server->inventory);
    poller_free(&poller);
    fork_server_stop(fork_server);
    return catalogue;
}
