#include "fabdiag/job/catalogue.h"

#include "nursery.h"

json_t *catalogue_read(struct job_options options)
{
    options.wants_catalogue = true;
    options.echoes_logs = false;
    struct nursery *nursery = nursery_start(&options, NULL);
    struct poller poller = {0};
    while (!nursery->inventory && !nursery->has_failed) {
        struct nursery_packet none;
        nursery_watch(nursery, &poller);
        poller_wait(&poller);
        nursery_next(nursery, &none);
    }
    json_t *catalogue = json_incref(nursery->inventory);
    poller_free(&poller);
    nursery_stop(nursery);
    return catalogue;
}
