/* report.h - what a worker says to its leader. Any thread may call these. Each message is sent
 * before the call returns, so a crash or hang in the next libfabric call loses nothing. */
#ifndef FABDIAG_WORKER_REPORT_H
#define FABDIAG_WORKER_REPORT_H

#include "fabdiag/protocol/contents.h"
#include "rank.h"

/* Why something could not be done. */
struct trouble {
    int status;          /* positive */
    bool unsupported;    /* nobody's fault: the case is a skip */
    bool is_node_broken; /* unless it is for want of what any sound node has */
    char call[32];       /* that returned the status */
    char text[MAX_REPORT_TEXT];
};

/* These return false. trouble_check returns true instead for a result that is no error. */
bool trouble_unsupported(struct trouble *trouble, const char *format, ...) PRINTF_LIKE(2);
bool trouble_broken_node(struct trouble *trouble, const char *format, ...) PRINTF_LIKE(2);
bool trouble_check(struct trouble *trouble, const char *call, ssize_t result);

/* Closes the object; `what` completes "fi_close of". */
bool trouble_close(struct trouble *trouble, struct page_thread *recorder, struct fid *object,
                   const char *what);
#define TRY(trouble, recorder, function, ...) \
    trouble_check(trouble, #function, WATCHED(recorder, function, __VA_ARGS__))

/* Takes over `results`, which may be NULL. */
void report_answer(struct rank *rank, uint32_t ticket, struct answer answer, json_t *results);
/* A plain answer: done, or not for the reason in a non-zero `trouble`. */
void report_done(struct rank *rank, uint32_t ticket, const struct trouble *trouble);
void report_bytes(struct rank *rank, uint32_t ticket, struct bytes bytes);
/* `found` is what its destination holds: runs, or the elements that an atomic has fetched. */
void report_completion(struct rank *rank, struct completion completion, struct bytes found);
void report_notice(struct rank *rank, struct notice notice);
/* Something that is recorded in the results, but not judged. */
void report_observation(struct rank *rank, const char *key, int status);
void report_violation(struct rank *rank, enum failure_kind kind, uint32_t line, const char *format,
                      ...) PRINTF_LIKE(4);

#endif
