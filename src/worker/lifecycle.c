#include "lifecycle.h"

#include "completion/method.h"
#include "conditions.h"
#include "endpoint/discovery.h"
#include "endpoint/endpoint.h"
#include "endpoint/extension.h"
#include "endpoint/type.h"
#include "memory/gpu.h"
#include "operation/posting.h"
#include "shortage.h"
#include "traffic/traffic.h"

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

static bool prepare_process(struct rank *rank, struct trouble *trouble)
{
    struct process *process = rank->process;
    if (process->is_prepared)
        return true;
    process->is_prepared = true;
    /* Under the limit, a provider's absence will be put down to that. */
    if (rank->settings.options.files_limit != NONE && !discovery_confirm(rank, trouble))
        return false;
    if (!conditions_apply(&rank->settings, trouble))
        return false;
    if (!(rank->settings.capabilities & CAPABILITY_GPU))
        return true;
    page_set_call(rank->recorder, CALL_cuInit);
    process->gpu = gpu_open(trouble);
    page_set_call(rank->recorder, CALL_NONE);
    return process->gpu != NULL;
}

static json_t *describe(struct rank *rank)
{
    json_t *facts = discovery_facts(rank->domain->info);
    if (rank->domain->extension_ops)
        json_object_set_new(facts, "domain_values", extension_read(rank));
    if (rank->process->gpu)
        json_set_text(facts, "gpu", gpu_name(rank->process->gpu));
    return facts;
}

void lifecycle_open(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    bool ok = close_rank(rank, &trouble);
    rank->settings = command->open;
    rank->endpoint_type = endpoint_type_of(rank->settings.options.kind);
    rank->completion = completion_method_of(rank->settings.options.completion);
    rank->provider = provider_traits(rank->settings.provider);
    rank->recorder->allowance_ns = rank->settings.setup_allowance_ns;
    if (ok && prepare_process(rank, &trouble) && endpoint_open(rank, &trouble)) {
        report_answer(rank, command->ticket,
                      (struct answer){.address = rank->address,
                                      .limits = discovery_limits(rank->domain->info)},
                      describe(rank));
        return;
    }
    shortage_explain(rank, &trouble);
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
        operation_buffers_flush(rank);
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
