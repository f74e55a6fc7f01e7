#include "lifecycle.h"

#include "conditions.h"
#include "discovery.h"
#include "endpoint.h"
#include "posting.h"
#include "traffic.h"

static bool close_rank(struct rank *rank, struct trouble *trouble)
{
    traffic_before_close(rank);
    if (!endpoint_close(rank, trouble))
        return false;
    posting_abandon_all(rank);
    traffic_after_close(rank);
    rank->transmit_paused = rank->receive_paused = false;
    rank->page->is_paused = false;
    return true;
}

void lifecycle_open(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    bool ok = close_rank(rank, &trouble);
    rank->settings = command->open;
    ok = ok && (rank->process->is_prepared || conditions_apply(&command->open.options, &trouble));
    rank->process->is_prepared = true;
    if (ok && endpoint_open(rank, &trouble))
        report_answer(rank, command->ticket, (struct answer){.address = rank->address},
                      discovery_facts(rank->domain->info));
    else
        report_done(rank, command->ticket, &trouble);
}

void lifecycle_close(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    close_rank(rank, &trouble);
    report_done(rank, command->ticket, &trouble);
}

void lifecycle_finish(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    if (close_rank(rank, &trouble)) {
        traffic_advance(rank);
        /* rxm says FI_EBUSY here after an unfinished rendezvous, which harms no program. */
        struct trouble refusal = {0};
        if (!endpoint_close_domain(rank, &refusal))
            report_observation(rank, "domain.close", -refusal.status);
        holdings_flush(rank);
        buffers_check_guards(rank);
    }
    report_done(rank, command->ticket, &trouble);
}

bool lifecycle_replace_endpoint(struct rank *rank, struct trouble *trouble)
{
    rank->settings.address.size = 0;
    if (!close_rank(rank, trouble) || !endpoint_open(rank, trouble))
        return false;
    report_notice(rank, (struct notice){.kind = NOTICE_REOPENED, .address = rank->address});
    return true;
}
