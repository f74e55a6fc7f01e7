/* sentence.h - writing one sentence about several groups of ranks. */
#ifndef FABDIAG_WATCH_ANALYSIS_SENTENCE_H
#define FABDIAG_WATCH_ANALYSIS_SENTENCE_H

#include "calls.h"
#include "fabdiag/watch/analysis/findings.h"

/* In the order of the ranks. The functions that take one by value free it. */
struct rank_list {
    ARRAY(const struct watched_rank *) all;
};

struct rank_groups {
    ARRAY(struct rank_list) all; /* the smallest first */
};

typedef bool rank_test(const struct watched_rank *rank);

struct rank_list ranks_where(const struct watched_job *job, rank_test *test);
struct rank_list ranks_numbered(const struct watched_job *job, struct number_set numbers);
/* Those that are doing the same; `details` are those of rank_doing. */
struct rank_groups ranks_group(struct rank_list list, unsigned details);
void rank_groups_free(struct rank_groups *groups);

struct sentence {
    const struct watched_job *job;
    FILE *stream;
    size_t size;
    struct watch_finding finding;
};

/* The sentence must stay where it is until it has ended. */
void sentence_begin(struct sentence *sentence, const struct watched_job *job);
struct watch_finding sentence_end(struct sentence *sentence);

void say(struct sentence *sentence, const char *format, ...) PRINTF_LIKE(2);
/* "ranks 1-2 (n[2-3])", which become suspects */
void say_suspects(struct sentence *sentence, const struct rank_list *list);
/* "ranks 1-2" */
void say_ranks(struct sentence *sentence, const struct rank_list *list);
/* " wait in MPI_Barrier, at solver.c:88", with the source only if all have the same */
void say_doing(struct sentence *sentence, const struct rank_list *list);
/* "rank 1 (n2) waits in MPI_Recv for tag 5 from rank 0, at solver.c:70" */
void say_one(struct sentence *sentence, const struct watched_rank *rank, bool is_suspect);
/* ", while ranks 0,3 wait in MPI_Barrier, at solver.c:88", of those that it has not named yet */
void say_others(struct sentence *sentence, rank_test *test);

void number_set_sort(struct number_set *set); /* and drops repeats */
/* "rank 1", "ranks 0-3,7" */
void number_set_print(FILE *stream, const char *noun, struct number_set set);

#endif
