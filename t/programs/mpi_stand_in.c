/* Just enough of an MPI for one process, so that the preloaded object's manners can be tested
 * without one. Each function returns a sum that shows what it was given, plus IDENTITY. */
#include <stdint.h>

#ifndef IDENTITY
#define IDENTITY 0
#endif

// NOLINTBEGIN(readability-identifier-naming)
#define FUNCTION(name, ...)                                                  \
    int PMPI_##name(__VA_ARGS__);                                            \
    int MPI_##name(__VA_ARGS__) __attribute__((weak, alias("PMPI_" #name))); \
    int PMPI_##name(__VA_ARGS__)

FUNCTION(Init, const int *count, char ***words)
{
    return (count != 0) + (words != 0);
}

FUNCTION(Barrier, int communicator)
{
    return communicator + IDENTITY;
}

/* Request 0 is the null one, 1 has just ended, and any other never does. */
FUNCTION(Test, int *request, int *flag, const void *status)
{
    *flag = *request <= 1;
    *request = *flag ? 0 : *request;
    return status != 0;
}

FUNCTION(Send_c, const void *bytes, int64_t count, int type, int to, int tag, int communicator)
{
    return (bytes != 0) + (int)(count >> 32) + type + to + tag + communicator;
}

FUNCTION(Rget_accumulate, long a, long b, long c, long d, long e, long f, long g, long h, long i,
         long j, long k, long l, long m)
{
    const long all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m};
    int in_place = 0;
    for (int place = 0; place < 13; place++)
        in_place += all[place] == (1L << 40) + place;
    return in_place;
}
// NOLINTEND(readability-identifier-naming)
