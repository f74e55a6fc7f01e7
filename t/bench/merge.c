/* What merging stacks costs in a large job. It plays every task of the tree in turn, with made-up
 * ranks but with the real merging and the real JSON between tasks.
 *
 * usage: merge RANKS RANKS_PER_NODE FANOUT PLACES
 * Rank 2 is at a place of its own, and the others are spread over so many PLACES. */
#include "fabdiag/stacks/merge.h"
#include "fabdiag/util/clock.h"

#include <string.h>

enum {
    DEPTH = 24,
    THREADS = 3,
};

struct shape {
    long ranks, ranks_per_node, fanout, places;
};

/* What a task sends its parent. */
struct message {
    ARRAY(char *) parts;
    size_t bytes;
    int64_t ready_ns; /* if all tasks ran at once, and sending took no time */
};

static json_t *make_stacks(const struct shape *shape, long rank)
{
    struct process_stacks stacks = {0};
    int line = rank == 2 ? 1 : 2 + (int)(rank % shape->places);
    for (int number = 0; number < THREADS; number++) {
        struct thread_stack thread = {THREAD_POLLING, text_copy(""), text_copy(""), {0}};
        for (int depth = 0; depth < DEPTH; depth++) {
            bool is_call = !number && depth == DEPTH / 2;
            bool is_program = !number && depth > DEPTH / 2;
            ARRAY_PUSH(thread.frames,
                       (struct stack_frame){
                           is_call ? text_copy("MPI_Barrier")
                                   : text_format("function_%d_of_thread_%d", depth, number),
                           text_copy(is_program ? "/home/user/project/solver.c" : ""),
                           is_program ? line : 0, text_copy(is_program ? "app" : "libmpi.so.40"),
                           is_program});
        }
        ARRAY_PUSH(stacks.threads, thread);
    }
    json_t *json = process_stacks_to_json(&stacks);
    process_stacks_free(&stacks);
    return json;
}

/* Returns when the merge would be whole. */
static int64_t gather(const struct shape *shape, long task, long task_count,
                      struct message *messages, struct stack_merge *merge)
{
    int64_t ready_ns = 0;
    for (long rank = task * shape->ranks_per_node;
         rank < SMALLER((task + 1) * shape->ranks_per_node, shape->ranks); rank++) {
        json_t *stacks = make_stacks(shape, rank);
        int64_t start = clock_now_ns();
        stack_merge_add(merge, (int)rank, phrase("n%ld", task).text, 1000 + (int)rank, stacks);
        ready_ns += clock_now_ns() - start;
        json_decref(stacks);
    }
    for (long child = task * shape->fanout + 1;
         child <= (task + 1) * shape->fanout && child < task_count; child++) {
        int64_t start = clock_now_ns();
        ARRAY_EACH(text, messages[child].parts) {
            json_t *part = json_loads(*text, 0, NULL);
            stack_merge_add_part(merge, part);
            json_decref(part);
            free(*text);
        }
        free(messages[child].parts.items);
        ready_ns = LARGER(ready_ns, messages[child].ready_ns) + clock_now_ns() - start;
    }
    return ready_ns;
}

static void send_up(const struct stack_merge *merge, struct message *message)
{
    int64_t start = clock_now_ns();
    json_t *parts = stack_merge_pack(merge);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        char *text = allocated(json_dumps(json_array_get(parts, i), JSON_COMPACT));
        message->bytes += strlen(text);
        ARRAY_PUSH(message->parts, text);
    }
    json_decref(parts);
    message->ready_ns += clock_now_ns() - start;
}

int main(int count, char **words)
{
    long numbers[4] = {0};
    for (int i = 0; i < 4; i++)
        if (count != 5 || (numbers[i] = strtol(words[i + 1], NULL, 10)) <= 0)
            return fputs("usage: merge RANKS RANKS_PER_NODE FANOUT PLACES\n", stderr), 2;
    struct shape shape = {numbers[0], numbers[1], numbers[2], numbers[3]};
    long task_count = (shape.ranks + shape.ranks_per_node - 1) / shape.ranks_per_node;
    struct message *messages = allocate((size_t)task_count, sizeof *messages);
    struct stack_merge merge = {0};
    size_t root_bytes = 0;
    for (long task = task_count - 1; task > 0; task--) {
        messages[task].ready_ns = gather(&shape, task, task_count, messages, &merge);
        send_up(&merge, &messages[task]);
        root_bytes += task <= shape.fanout ? messages[task].bytes : 0;
        stack_merge_free(&merge);
    }
    int64_t ready_ns = gather(&shape, 0, task_count, messages, &merge);
    int64_t start = clock_now_ns();
    stack_merge_finish(&merge);
    json_t *document = json_pack("{so}", "findings", stack_merge_findings(&merge));
    stack_merge_describe(&merge, document);
    printf(
        "%ld ranks on %ld nodes, in %zu groups: %.0f ms on the longest path, %zu KiB into task 0\n",
        shape.ranks, task_count, merge.leading.all.count,
        (double)(ready_ns + clock_now_ns() - start) / MILLISECOND, root_bytes / 1024);
    json_decref(document);
    stack_merge_free(&merge);
    free(messages);
    return 0;
}
