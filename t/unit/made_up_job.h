/* made_up_job.h - watched jobs for the tests of the analysis. */
#ifndef FABDIAG_T_UNIT_MADE_UP_JOB_H
#define FABDIAG_T_UNIT_MADE_UP_JOB_H

#include "fabdiag/util/clock.h"
#include "fabdiag/watch/analysis/stall.h"
#include "tap.h"

/* All poll without pause, and know what they have received. They are listed in reverse. */
static inline struct watched_job job_of(int count)
{
    struct watched_job job = {0};
    while (count--)
        ARRAY_PUSH(job.ranks,
                   (struct watched_rank){count, .host = "n1", .call = "", .calls_per_s = 100000,
                                         .scheme = tag_scheme_of(TAGS_RAW, ""),
                                         .counts_receipts = true, .has_opened_fabric = true});
    return job;
}

static inline struct watched_rank *rank_of(struct watched_job *job, int number)
{
    return &job->ranks.items[job->ranks.count - 1 - number];
}

static inline struct pending_operation operation(enum operation_kind kind, int owner, int peer,
                                                 uint64_t tag)
{
    return (struct pending_operation){kind,
                                      peer,
                                      .peer_name = 100 + peer,
                                      .own_name = 100 + owner,
                                      .is_tagged = operation_row(kind)->matching != NOT_MATCHED,
                                      .tag = tag,
                                      .size = 8,
                                      .age_ms = 5000,
                                      .count = 1};
}

static inline void post(struct watched_job *job, enum operation_kind kind, int owner, int peer,
                        uint64_t tag)
{
    ARRAY_PUSH(rank_of(job, owner)->pending, operation(kind, owner, peer, tag));
}

/* The messages of the findings of one kind, joined. It frees the job. */
static inline struct phrase found(struct watched_job *job, enum report_reason reason,
                                  enum watch_finding_kind kind)
{
    struct watch_findings findings =
        stall_analyse(job, (struct stall_terms){reason, 5 * SECOND, .stall_ns = 5 * SECOND});
    struct phrase text = {""};
    ARRAY_EACH(finding, findings.all)
        if (finding->kind == kind)
            text_append(text.text, sizeof text.text, "%s%s", *text.text ? " | " : "",
                        finding->message);
    watch_findings_free(&findings);
    watched_job_free(job);
    return text;
}

#endif
