/* The model, driven as the interpreter drives it, with two ranks and no fabric. */
#include "fabdiag/model/atomic_value.h"
#include "fabdiag/model/calls.h"
#include "fabdiag/model/expectations.h"
#include "fabdiag/model/inspection.h"
#include "fabdiag/model/memory.h"
#include "fabdiag/model/operations.h"
#include "tap.h"

#include <errno.h>
#include <stdlib.h>

enum {
    SIZE = 64
};

static const struct position step = {"unit.yaml", 7, 1};

/* Rank 1 has a registered buffer, whose bytes are in `memory`. */
struct world {
    struct finding finding;
    struct model *model;
    struct region *region;
    char memory[SIZE];
};

static void begin(struct world *world, uint32_t access)
{
    *world = (struct world){.model = model_create(2, &world->finding)};
    struct model *model = world->model;
    model->ranks[0].matching.tag_mask = model->ranks[1].matching.tag_mask = UINT64_MAX;
    struct buffer *buffer =
        memory_add_buffer(model, (struct buffer){"target", &step, .rank = 1, .size = SIZE});
    struct memory_range whole = {buffer->number, 0, SIZE};
    payload_fill(world->memory, SIZE, memory_fill(model, buffer, whole), 0);
    world->region =
        memory_add_region(model, (struct region){"window", .rank = 1, buffer, whole, access,
                                                 .exists = true, .is_open = true});
}

/* `part` is of the finding's message; NULL means that there must be none. */
static void end(struct world *world, const char *part, const char *name)
{
    const char *message = world->finding.verdict ? world->finding.message : "no finding";
    tap_contains(message, part ? part : "no finding", name);
    model_free(world->model);
    finding_clear(&world->finding);
}

static struct batch *post(struct world *world, int rank, struct post_command command)
{
    return operations_post(world->model, rank, command, "it", &step,
                           operation_row(command.kind)->remote_rights ? world->region : NULL);
}

/* `found` is what its destination holds, or NULL. */
static bool complete(struct world *world, const struct batch *batch, int status, const char *found)
{
    const struct post_command *command = &batch->post;
    struct completion completion = {
        batch->rank,     command->first_operation + batch->ended,
        status,          .has_message = operation_is_receiving(command->kind),
        .is_last = true, .length = command->memory.size};
    struct contents contents = {0};
    contents_describe(&contents, found, found ? command->memory.size : 0);
    return operations_complete(world->model, &completion,
                               operation_fetches(command->kind)
                                   ? (struct bytes){(char *)found, command->memory.size}
                                   : contents_bytes(&contents));
}

static struct bytes answer_to(const struct world *world, const struct inspection *inspection,
                              struct contents *contents)
{
    struct bytes bytes = {(char *)world->memory + inspection->range.at, inspection->range.size};
    *contents = (struct contents){0};
    contents_describe(contents, bytes.data, bytes.size);
    return inspection->last_atomic ? bytes : contents_bytes(contents);
}

static void inspect_due(struct world *world)
{
    struct contents contents;
    ARRAY_EACH(due, world->model->memory.due_inspections) {
        inspection_judge_due(world->model, *due, answer_to(world, *due, &contents));
        free(*due);
    }
    world->model->memory.due_inspections.count = 0;
}

static void test_message(int wrong_byte, const char *part, const char *name)
{
    struct world world;
    char bytes[SIZE];
    begin(&world, ACCESS_ALL);
    struct batch *receive = post(&world, 1, plain_post(OPERATION_RECV, ANY_PEER, SIZE));
    payload_fill(bytes, SIZE, post(&world, 0, plain_post(OPERATION_SEND, 1, SIZE))->post.payload,
                 0);
    if (wrong_byte >= 0)
        payload_fill(bytes + wrong_byte, SIZE - wrong_byte, PAYLOAD_BLANK, wrong_byte);
    complete(&world, receive, STATUS_OK, bytes);
    end(&world, part, name);
}

static void test_endings(void)
{
    struct world world;
    begin(&world, ACCESS_ALL);
    struct batch *send = post(&world, 0, plain_post(OPERATION_SEND, 1, SIZE));
    tap_ok(complete(&world, send, STATUS_OK, NULL) &&
               !operations_complete(world.model, &(struct completion){.is_last = true},
                                    (struct bytes){"", 0}),
           "an operation ends only once");
    struct batch *receive = post(&world, 0, plain_post(OPERATION_RECV, 1, SIZE));
    tap_ok(expect_must_complete(world.model, receive->records), "a receive is owed an end");
    ARRAY_PUSH(world.model->ranks[0].peers, 1);
    world.model->ranks[1].states = RANK_KILLED;
    operations_lose_endpoint(world.model, 1);
    tap_ok(!expect_must_complete(world.model, receive->records), "unless its peer has gone");
    expect_status(world.model, receive->records, &(struct expectation){1, {STATUS_OK}}, &step);
    end(&world, "did not complete; no message that it allows has been sent; rank 1 is killed",
        "which a wait for it says");
}

static void test_write(uint32_t access, bool lands, const char *part, const char *name)
{
    struct world world;
    begin(&world, access);
    struct post_command command = plain_post(OPERATION_WRITE, 1, SIZE);
    command.completion = call_completion_level(command.kind, false, COMPLETION_DEFAULT);
    struct batch *write = post(&world, 0, command);
    if (lands)
        payload_fill(world.memory, SIZE, write->post.payload, 0);
    complete(&world, write, access & ACCESS_REMOTE_WRITE ? STATUS_OK : EACCES, NULL);
    inspect_due(&world);
    end(&world, part, name);
}

static struct batch *post_sum(struct world *world, enum operation_kind kind, uint32_t count)
{
    struct post_command command = plain_post(kind, 1, 1);
    command.count = count;
    command.atomic = (struct atomic_arguments){ATOMIC_SUM, ATOMIC_UINT8, .operand = {{1}}};
    return post(world, 0, command);
}

/* Two fetch-and-adds, of which the second fetches and leaves what is given, less the first value.
 */
static void test_fetches(char fetched, char left, const char *part, const char *name)
{
    struct world world;
    begin(&world, ACCESS_ALL);
    struct batch *sums = post_sum(&world, OPERATION_ATOMIC_FETCH, 2);
    complete(&world, sums, STATUS_OK, world.memory);
    complete(&world, sums, STATUS_OK, &(char){(char)(*world.memory + fetched)});
    *world.memory = (char)(*world.memory + left);
    inspect_due(&world);
    end(&world, part, name);
}

static void test_landing(int status, const char *part, const char *name)
{
    struct world world;
    struct contents contents;
    begin(&world, ACCESS_ALL);
    complete(&world, post_sum(&world, OPERATION_ATOMIC, 1), status, NULL);
    struct buffer *buffer = world.region->buffer;
    struct inspection *inspection = inspection_of_history(buffer, buffer->histories.items[0]);
    if (!inspection_judge_history(world.model, inspection, answer_to(&world, inspection, &contents),
                                  false) &&
        tap_ok(!world.finding.verdict, "an atomic that has not landed gets time"))
        inspection_judge_history(world.model, inspection, answer_to(&world, inspection, &contents),
                                 true);
    free(inspection);
    end(&world, part, name);
}

static void test_message_after_atomic(char added, const char *part, const char *name)
{
    struct world world;
    char bytes[SIZE];
    begin(&world, ACCESS_ALL);
    complete(&world, post_sum(&world, OPERATION_ATOMIC, 1), STATUS_OK, NULL);
    *world.memory = (char)(*world.memory + added);
    payload_fill(bytes, SIZE, post(&world, 0, plain_post(OPERATION_SEND, 1, SIZE))->post.payload,
                 0);
    complete(&world, post(&world, 1, plain_post(OPERATION_RECV, ANY_PEER, SIZE)), STATUS_OK, bytes);
    inspect_due(&world);
    post(&world, 0, plain_post(OPERATION_WRITE, 1, SIZE));
    if (added)
        tap_ok(!world.model->unchecked, "a write after that leaves nothing unchecked");
    end(&world, part, name);
}

static void test_atomic_against_write(void)
{
    struct world world;
    begin(&world, ACCESS_ALL);
    post(&world, 0, plain_post(OPERATION_WRITE, 1, SIZE));
    complete(&world, post_sum(&world, OPERATION_ATOMIC_FETCH, 1), STATUS_OK, "?");
    inspect_due(&world);
    tap_contains(world.model->unchecked, "raced",
                 "an atomic that races with a write is named as unchecked");
    end(&world, NULL, "and may fetch anything");
}

static void test_legality(void)
{
    struct world world;
    begin(&world, ACCESS_ALL);
    struct post_command command = plain_post(OPERATION_RECV, ANY_PEER, 0);
    command.memory = (struct memory_range){0, 8, 8};
    post(&world, 1, command);
    struct attempt attempt = {"remap", &step};
    tap_ok(memory_check_idle(world.model, attempt, world.region->buffer,
                             (struct memory_range){0, 16, 8}, true),
           "memory beside a receive is idle");
    memory_check_idle(world.model, attempt, world.region->buffer, (struct memory_range){0, 15, 8},
                      true);
    end(&world, "unit.yaml:7:1: cannot remap here: 'target' is busy", "that under it is not");
}

static void test_calls(void)
{
    static const struct {
        struct call_form form;
        const char *call;
    } examples[] = {
        {{OPERATION_SEND, .tagged = true, .inject = true}, "fi_tinject"},
        {{OPERATION_SEND, .has_data = true, .vectored = true}, "fi_sendmsg"},
        {{OPERATION_RECV, .vectored = true}, "fi_recvv"},
        {{OPERATION_PEEK, .tagged = true, .flags = FI_PEEK}, "fi_trecvmsg"},
        {{OPERATION_WRITE, .inject = true}, "fi_inject_write"},
        {{.kind = OPERATION_ATOMIC_READ}, "fi_fetch_atomic"},
        {{OPERATION_ATOMIC_COMPARE, .vectored = true}, "fi_compare_atomicv"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        tap_text(page_call_name(call_choose(&examples[i].form)), examples[i].call,
                 examples[i].call);
}

int main(void)
{
    test_message(-1, NULL, "a message that arrives whole");
    test_message(32, "byte 32 was never written", "one that arrives in part");
    test_endings();
    test_write(ACCESS_ALL, true, NULL, "a write that has landed");
    test_write(ACCESS_ALL, false, "completed, but has not landed", "one that has not");
    test_write(ACCESS_REMOTE_READ, false, NULL, "one that is refused");
    test_write(ACCESS_REMOTE_READ, true, "changed what it had no right to",
               "one that is refused and lands");
    test_fetches(1, 2, NULL, "two fetch-and-adds");
    test_fetches(0, 1, "no order of the 2 atomics there gives that", "that fetch the same");
    test_fetches(1, 1, "no order of its 2 atomics on uint8 leaves there", "that leave too little");
    test_landing(STATUS_OK, "no order of its 1 atomic on uint8", "but must land in the end");
    test_landing(EIO, NULL, "unless it has failed");
    test_message_after_atomic(1, NULL, "a later message settles an atomic");
    test_message_after_atomic(0, "no order of its 1 atomic", "which must have landed by then");
    test_atomic_against_write();
    test_legality();
    test_calls();
    return tap_done();
}
