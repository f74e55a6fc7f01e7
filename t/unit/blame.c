/* Whom the analysis of a watched job blames, and whom it must not. */
#include "made_up_job.h"

static const char *const hosts[] = {"n1", "n2", "n3", "n4"};

/* One to a node, and all outside MPI. */
static struct watched_job mpi_job(void)
{
    struct watched_job job = job_of(4);
    ARRAY_EACH(rank, job.ranks) {
        rank->host = hosts[rank->number];
        rank->mpi.visibility = MPI_CALLS_SEEN;
        rank->idle_ms = 5000;
    }
    return job;
}

static struct mpi_call *enter(struct watched_job *job, int number, const char *name,
                              enum mpi_role role, int line)
{
    struct watched_rank *rank = rank_of(job, number);
    const int none = MPI_ARGUMENT_NONE;
    rank->mpi.call = (struct mpi_call){name, role, 5000, COMMUNICATOR_WORLD, none,
                                       none, none, none, .root = none};
    rank->mpi.world_collectives = role == MPI_ROLE_COLLECTIVE;
    rank->place.activity = THREAD_POLLING;
    TEXT_SET(rank->place.source, phrase("a.c:%d", line).text);
    return &rank->mpi.call;
}

static void enter_collective(struct watched_job *job, int number, const char *name, int root,
                             int line)
{
    struct watched_rank *rank = rank_of(job, number);
    enter(job, number, name, MPI_ROLE_COLLECTIVE, line)->root = root;
    rank->collectives.count = 0;
    ARRAY_PUSH(rank->collectives, (struct world_collective){0, name, root, "b.c:7"});
}

static void enter_receive(struct watched_job *job, int number, int source, int tag)
{
    struct mpi_call *call = enter(job, number, "MPI_Recv", MPI_ROLE_RECEIVE, 20);
    call->source = source;
    call->receive_tag = tag;
}

static void enter_send(struct watched_job *job, int number, int destination, int tag)
{
    struct mpi_call *call = enter(job, number, "MPI_Send", MPI_ROLE_SEND, 30);
    call->destination = destination;
    call->send_tag = tag;
}

static void compute(struct watched_job *job, int number)
{
    struct watched_rank *rank = rank_of(job, number);
    rank->mpi.call = (struct mpi_call){.name = ""};
    rank->mpi.world_collectives = rank->calls_per_s = 0;
    rank->quiet_ms = 5000;
    rank->place = (struct stack_place){THREAD_COMPUTING, .source = "a.c:40"};
}

static struct watched_job all_in_barrier(void)
{
    struct watched_job job = mpi_job();
    for (int i = 0; i < 4; i++)
        enter_collective(&job, i, "MPI_Barrier", -1, 10);
    return job;
}

struct outcome {
    struct phrase summary;
    unsigned kinds; /* a bit for each */
    bool may_be_progressing;
    bool has_lost_node;
};

static const unsigned blame =
    1U << FINDING_UNMATCHED | 1U << FINDING_CYCLE | 1U << FINDING_MISMATCH;

/* It frees the job. */
static struct outcome analyse(struct watched_job *job, struct stall_terms terms)
{
    struct watch_findings findings = stall_analyse(job, terms);
    struct outcome outcome = {
        phrase("%s", findings.summary.message ? findings.summary.message : ""), 0,
        findings.may_be_progressing, findings.has_lost_node};
    ARRAY_EACH(finding, findings.all)
        outcome.kinds |= 1U << finding->kind;
    watch_findings_free(&findings);
    watched_job_free(job);
    return outcome;
}

static struct outcome stall(struct watched_job *job)
{
    return analyse(job, (struct stall_terms){REASON_STALL, 5 * SECOND, 5 * SECOND, NULL});
}

static struct outcome while_others_go_on(struct watched_job *job, enum report_reason reason)
{
    return analyse(job, (struct stall_terms){reason, 0, 5 * SECOND, NULL});
}

/* Rank 1 has taken some of rank 0's three messages, and waits for its next step. */
static struct watched_job third_send(int received)
{
    struct watched_job job = job_of(2);
    struct pending_operation total = operation(OPERATION_SEND, 0, 1, 7);
    total.count = 3;
    rank_of(&job, 1)->host = "n2";
    post(&job, OPERATION_SEND, 0, 1, 7);
    post(&job, OPERATION_RECV, 1, 0, 9);
    ARRAY_PUSH(rank_of(&job, 0)->sent, total);
    ARRAY_PUSH(rank_of(&job, 0)->messages.peers, (struct peer_messages){101, 1, 3, 0});
    ARRAY_PUSH(rank_of(&job, 1)->messages.peers, (struct peer_messages){100, 0, 0, received});
    ARRAY_PUSH(rank_of(&job, 1)->receipts,
               (struct receipt_count){watch_page_receipt_slot(100, true, 7), received});
    return job;
}

static void test_cut_link(void)
{
    struct watched_job job = third_send(3);
    struct outcome outcome = stall(&job);
    tap_contains(outcome.summary.text, "the link between n1 and n2 is suspect",
                 "a lost acknowledgement");
    tap_number(outcome.kinds & blame, 0, "is not the program's fault");
    job = third_send(2);
    tap_number(stall(&job).kinds & (blame | 1U << FINDING_FABRIC), 1U << FINDING_UNMATCHED,
               "a message that was never taken is");
    job = third_send(2);
    rank_of(&job, 1)->counts_receipts = false;
    tap_number(stall(&job).kinds, 1U << FINDING_WAITING, "and without counts, neither is blamed");

    job = third_send(2);
    post(&job, OPERATION_RECV, 1, 0, 7);
    rank_of(&job, 0)->pending.items->size = 9;
    tap_number(stall(&job).kinds & (blame | 1U << FINDING_FABRIC), 1U << FINDING_UNMATCHED,
               "a message that its receive has no room for is not the fabric's fault");

    job = mpi_job();
    for (int i = 0; i < 4; i++) {
        enter_send(&job, i, (i + 1) % 4, 1);
        post(&job, OPERATION_SEND, i, (i + 1) % 4, 1);
    }
    post(&job, OPERATION_RECV, 2, 1, 1);
    post(&job, OPERATION_RECV, 3, 2, 1);
    outcome = stall(&job);
    tap_contains(outcome.summary.text, "the fabric at n3 is suspect",
                 "the node that two dead links share");
    tap_number(outcome.kinds & blame, 0, "ranks that stop behind them are no cycle");
}

static void test_collectives(void)
{
    struct watched_job job = all_in_barrier();
    enter_collective(&job, 2, "MPI_Allreduce", -1, 11);
    struct outcome outcome = stall(&job);
    tap_text(outcome.summary.text,
             "rank 2 (n3) waits in MPI_Allreduce, at a.c:11, while ranks 0-1,3 wait in "
             "MPI_Barrier, at a.c:10",
             "the odd collective");
    tap_number(outcome.kinds & blame, 1U << FINDING_MISMATCH, "is a mismatch");
    job = all_in_barrier();
    enter_collective(&job, 0, "MPI_Barrier", -1, 12);
    enter_collective(&job, 3, "MPI_Allreduce", -1, 11);
    tap_contains(stall(&job).summary.text, "rank 3 (n4) waits in MPI_Allreduce",
                 "one barrier may have two lines");
    job = mpi_job();
    for (int i = 0; i < 4; i++)
        enter_collective(&job, i, "MPI_Bcast", i == 2 ? 3 : 0, 10);
    rank_of(&job, 2)->status = PROCESS_ENDED;
    tap_text(stall(&job).summary.text,
             "rank 2 (n3) has called MPI_Bcast with root 3, at b.c:7, while ranks 0-1,3 wait in "
             "MPI_Bcast with root 0, at a.c:10",
             "a wrong root, in a call that has returned");
    job = all_in_barrier();
    compute(&job, 2);
    rank_of(&job, 2)->place = (struct stack_place){
        THREAD_SLEEPING, .source = "a.c:5", .system_call = "openat", .system_file = "/%s\x01"};
    tap_contains(stall(&job).summary.text,
                 "rank 2 (n3) sleeps in openat on /%s\x01, at a.c:5, while",
                 "a file's name stays text");
}

static void test_healthy(void)
{
    struct watched_job job = mpi_job();
    for (int i = 0; i < 4; i++) {
        compute(&job, i);
        post(&job, OPERATION_RECV, i, (i + 1) % 4, 1);
    }
    enter_send(&job, 0, 3, 1);
    rank_of(&job, 0)->mpi.call.age_ms = 300;
    tap_number(stall(&job).kinds, 0,
               "all compute with a receive posted, and the first is just done");
    job = all_in_barrier();
    compute(&job, 3);
    post(&job, OPERATION_RECV, 0, 1, 1);
    post(&job, OPERATION_RECV, 1, 0, 1);
    post(&job, OPERATION_SEND, 2, 3, 1);
    struct outcome outcome = stall(&job);
    tap_number(outcome.kinds & blame, 0,
               "early receives and sends are no deadlock while a rank computes");
    tap_contains(outcome.summary.text, "rank 3 (n4) computes at a.c:40", "which is named");
    job = mpi_job();
    compute(&job, 0);
    for (int i = 1; i < 4; i++)
        enter(&job, i, "MPI_Finalize", MPI_ROLE_FINALIZE, 50);
    tap_number(stall(&job).kinds, 0, "ranks in MPI_Finalize may wait for another's output");
    job = third_send(2);
    tap_number(while_others_go_on(&job, REASON_SIGNAL).kinds & blame, 0,
               "what is in flight at a signal is no mistake");
}

static struct watched_job with_heartbeat(void)
{
    struct watched_job job = all_in_barrier();
    enter_receive(&job, 2, 3, 5);
    enter_receive(&job, 3, 2, 5);
    rank_of(&job, 2)->idle_ms = rank_of(&job, 3)->idle_ms = 1;
    return job;
}

static void test_partial_stalls(void)
{
    struct watched_job job = with_heartbeat();
    post(&job, OPERATION_RECV, 0, 1, 1);
    post(&job, OPERATION_RECV, 1, 0, 1);
    tap_number(while_others_go_on(&job, REASON_PARTIAL_STALL).kinds, 0,
               "a barrier may wait long for busy ranks");
    job = with_heartbeat();
    enter_receive(&job, 0, 1, 2);
    enter_receive(&job, 1, 0, 2);
    tap_text(while_others_go_on(&job, REASON_PARTIAL_STALL).summary.text,
             "ranks 0-1 (n[1-2]) wait for each other in a cycle: 0 -> 1 -> 0; ranks 0-1 wait in "
             "MPI_Recv, at a.c:20",
             "two that wait for each other are found beside them");
    job = with_heartbeat();
    enter_receive(&job, 0, 1, 2);
    tap_contains(while_others_go_on(&job, REASON_PARTIAL_STALL).summary.text,
                 "rank 1 (n2) waits in MPI_Barrier",
                 "and so is a receive from a rank whose barrier needs the receiver");
    job = with_heartbeat();
    enter_receive(&job, 0, 1, 2);
    enter_receive(&job, 1, 2, 2);
    tap_number(while_others_go_on(&job, REASON_PARTIAL_STALL).kinds, 0,
               "but not a chain that ends at a busy rank");
}

static void test_blind_spots(void)
{
    struct watched_job job = job_of(2);
    post(&job, OPERATION_RECV, 0, 1, 1);
    rank_of(&job, 1)->mpi.visibility = MPI_CALLS_HIDDEN;
    tap_number(stall(&job).may_be_progressing, true,
               "an MPI whose calls are hidden may use shared memory");
    job = all_in_barrier();
    ARRAY_EACH(rank, job.ranks)
        rank->has_opened_fabric = false;
    tap_number(stall(&job).may_be_progressing, false,
               "calls that are seen tell, whatever the transport");
    job = all_in_barrier();
    enter(&job, 1, "MPI_Init", MPI_ROLE_INIT, 1);
    tap_number(stall(&job).may_be_progressing, true, "but not of a slow start");
    job = job_of(0);
    tap_contains(stall(&job).summary.text, "--mca pml cm",
                 "with nothing to see, the settings are named");
}

static struct watched_job with_silent_from(int first)
{
    struct watched_job job = all_in_barrier();
    ARRAY_EACH(rank, job.ranks)
        rank->status = rank->number >= first ? PROCESS_SILENT : PROCESS_RUNNING;
    return job;
}

static void test_nodes(void)
{
    struct watched_job job = with_silent_from(3);
    struct outcome outcome = stall(&job);
    tap_contains(outcome.summary.text, "rank 3 (n4) cannot be seen", "a silent node");
    tap_number(outcome.has_lost_node, true, "is lost");
    job = with_silent_from(3);
    rank_of(&job, 3)->host = "n3";
    tap_number(stall(&job).has_lost_node, false, "unless another agent there answers");
    job = with_silent_from(1);
    tap_contains(analyse(&job, (struct stall_terms){REASON_STALL, 5 * SECOND, 5 * SECOND, "n1"})
                     .summary.text,
                 "rank 0 (n1) has lost contact with all other nodes",
                 "a node that hears nobody suspects itself");
    job = mpi_job();
    for (int i = 1; i < 4; i++)
        post(&job, OPERATION_RECV, i, 0, 1);
    rank_of(&job, 1)->pending.items->age_ms = 5001;
    rank_of(&job, 3)->host = "n0";
    tap_contains(found(&job, REASON_CRASH, FINDING_WAITING).text, "ranks 1-3 (n[2-3,0])",
                 "hosts are in the order of their ranks");
}

int main(void)
{
    test_cut_link();
    test_collectives();
    test_healthy();
    test_partial_stalls();
    test_blind_spots();
    test_nodes();
    return tap_done();
}
