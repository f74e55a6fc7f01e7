/* judge.h - what is always checked of a completion, and saying what went wrong. */
#ifndef FABDIAG_JOB_LEADER_JUDGE_H
#define FABDIAG_JOB_LEADER_JUDGE_H

#include "ledger.h"

/* Fails the trial if the completion breaks a rule. Whether its status is the one that the
 * scenario expects is for `wait` to say. */
void judge_completion(struct trial *trial, struct record *record,
                      const struct completion *completion, const struct contents *contents);

/* Where the wrong bytes at that offset came from, as the end of "byte N ...". `expected` is what
 * should have been there, from that offset on. `remapped` says that pages were replaced under
 * memory that took part. The caller frees it. */
char *judge_explain_bytes(const struct trial *trial, const struct contents *contents,
                          uint64_t offset, struct run expected, bool remapped);

/* Fails the trial as corrupt: "`subject`: byte N ...". */
bool judge_fail_bytes(struct trial *trial, struct blame blame, const char *subject,
                      const struct contents *contents, uint64_t offset, struct run expected,
                      bool remapped);

#endif
