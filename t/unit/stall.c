/* The analysis of a watched job, on ranks that are made up here. */
#include "made_up_job.h"

static struct watched_job send_and_receive(uint64_t tag, uint64_t ignore)
{
    struct watched_job job = job_of(2);
    post(&job, OPERATION_SEND, 0, 1, 7);
    post(&job, OPERATION_RECV, 1, 0, tag);
    rank_of(&job, 1)->pending.items->ignore = ignore;
    return job;
}

static void test_matching(void)
{
    struct watched_job job = send_and_receive(6, 0);
    tap_text(found(&job, REASON_STALL, FINDING_UNMATCHED).text,
             "rank 0 (n1) has sent 8 bytes with tag 7 to rank 1, which no posted receive allows: "
             "only the tag differs",
             "a wrong tag");
    job = send_and_receive(6, 1);
    tap_contains(found(&job, REASON_STALL, FINDING_FABRIC).text, "matches a posted receive",
                 "an ignored bit matches, so the fabric is suspect");
    job = send_and_receive(7, 0);
    rank_of(&job, 1)->quiet_ms = 5000;
    tap_text(found(&job, REASON_STALL, FINDING_FABRIC).text, "", "but not while the peer computes");
    job = send_and_receive(6, 0);
    rank_of(&job, 1)->unlisted = 1;
    tap_text(found(&job, REASON_STALL, FINDING_UNMATCHED).text, "",
             "a receive that is not listed might match");
}

static void test_counting(int64_t received, const char *expected, const char *name)
{
    struct watched_job job = job_of(2);
    ARRAY_PUSH(rank_of(&job, 0)->sent, operation(OPERATION_SEND, 0, 1, 7));
    ARRAY_PUSH(rank_of(&job, 1)->receipts,
               (struct receipt_count){watch_page_receipt_slot(100, true, 7), received});
    post(&job, OPERATION_RECV, 1, 0, 6);
    tap_text(found(&job, REASON_STALL, FINDING_UNMATCHED).text, expected, name);
}

static struct watched_job ring_of(int count)
{
    struct watched_job job = job_of(count);
    for (int i = 0; i < count; i++)
        post(&job, OPERATION_RECV, i, (i + 1) % count, 1);
    return job;
}

static void test_folding(void)
{
    struct watched_job job = ring_of(3);
    tap_text(found(&job, REASON_STALL, FINDING_CYCLE).text,
             "ranks 0-2 (n1) wait for each other in a cycle: 0 -> 1 -> 2 -> 0", "a cycle");
    job = ring_of(2);
    tap_text(found(&job, REASON_STALL, FINDING_WAITING).text,
             "rank 0 (n1) waits for tag 1 from rank 1, 8 bytes, posted 5 s ago | rank 1 (n1) waits "
             "for tag 1 from rank 0, 8 bytes, posted 5 s ago",
             "few peers are named apart, in the order of the ranks");
    job = ring_of(4);
    tap_text(found(&job, REASON_STALL, FINDING_WAITING).text,
             "ranks 0-3 (n1) wait for tag 1 from ranks 0-3, 8 bytes, posted 5 s ago",
             "many are folded");
    job = job_of(3);
    post(&job, OPERATION_ATOMIC, 0, 1, 0);
    post(&job, OPERATION_ATOMIC, 2, 1, 0);
    struct watch_findings findings =
        stall_analyse(&job, (struct stall_terms){REASON_STALL, SECOND, .stall_ns = SECOND});
    tap_contains(findings.all.items->message, "ranks 0,2 (n1) wait for an atomic of 8 bytes",
                 "an operation goes by its noun");
    tap_number(findings.all.items->subjects.all.count, 2, "the subjects leave out the peer");
    tap_number(findings.all.items->ranks.all.count, 3, "the ranks include it once");
    watch_findings_free(&findings);
    watched_job_free(&job);
}

static void test_endings(void)
{
    struct watched_job job = job_of(2);
    rank_of(&job, 0)->status = rank_of(&job, 1)->status = PROCESS_DIED;
    rank_of(&job, 0)->died_ms = 1000;
    tap_text(found(&job, REASON_CRASH, FINDING_DIED).text,
             "rank 1 (n1) has died | rank 0 (n1) has died since, perhaps killed by the launcher",
             "the first death is told from later ones");
    job = job_of(1);
    rank_of(&job, 0)->status = PROCESS_STOPPED;
    tap_text(found(&job, REASON_STALL, FINDING_STOPPED).text, "", "no stall if nobody waits");
    job = job_of(0);
    ARRAY_PUSH(job.unseen, (struct unseen_program){0, "n1", .exit_code = 4});
    ARRAY_PUSH(job.unseen, (struct unseen_program){1, "n2", .exit_code = 4});
    tap_text(found(&job, REASON_END, FINDING_UNKNOWN).text,
             "the program of tasks 0-1 (n[1-2]) exited with code 4, and was never seen to open "
             "libfabric",
             "programs that ended alike share a finding");
}

int main(void)
{
    test_matching();
    test_counting(0,
                  "rank 0 (n1) has sent 8 bytes with tag 7 to rank 1, which no posted receive "
                  "allows: only the tag differs",
                  "a completed send that was never received");
    test_counting(1, "", "and one that was");
    test_folding();
    test_endings();
    return tap_done();
}
