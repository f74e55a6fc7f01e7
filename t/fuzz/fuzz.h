/* fuzz.h - what libFuzzer calls, and how a target says that a promise is broken. */
#ifndef FABDIAG_T_FUZZ_FUZZ_H
#define FABDIAG_T_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PROMISE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "broken promise: %s\n", #condition), abort()))

#endif
