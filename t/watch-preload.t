#!/bin/bash
# fabdiag-watch.so sees a program's calls, however it makes them, and changes nothing for it.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

[[ $(uname -m) == @(x86_64|aarch64) ]] || skip_all "MPI's calls are not followed on this machine"
export IPATH_NO_BACKTRACE=1

# build NAME OPTION... <SOURCE
build() {
    cat - >"$1.c"
    cc -w -O1 -D_GNU_SOURCE -pthread -include stdio.h -include dlfcn.h -include unistd.h -o "$1" "$1.c" \
        -L. -Wl,-rpath,"$PWD" "${@:2}" -ldl
}
cc -shared -fPIC -o libmpi.so "$TOP/t/programs/mpi_stand_in.c"
cc -shared -fPIC -DIDENTITY=100 -o libserial.so "$TOP/t/programs/mpi_stand_in.c"

# same NAME OUTPUT RETURNS COMMAND...: it prints that with and without watch, which sees so many calls return.
same() {
    local alone
    alone=$("${@:4}" 2>&1)
    fabdiag watch --json results.json -- "${@:4}"
    is "$1" "$alone | $(<stdout) | $status $(jq -c '[.ranks[].completions]' results.json)" "$2 | $2 | 0 $3"
}

build probes -Wl,-z,now,-z,relro <<'END'
extern int MPI_Init() __attribute__((weak)), PMPI_Barrier() __attribute__((weak));
int main(void) {
    printf("%d %d %d ", !MPI_Init, !PMPI_Barrier, !dlsym(dlopen(NULL, RTLD_NOW), "MPI_Send"));
    int is_absent = !dlsym(RTLD_DEFAULT, "MPI_Init") && dlerror();
    printf("%d %d\n", is_absent, !dlsym(RTLD_NEXT, "PMPI_Init"));
}
END
same "a program without MPI finds none" "1 1 1 1 1" "[]" ./probes

build arguments -lmpi -Wl,-z,now,-z,relro <<'END'
#define A(n) ((1L << 40) + n)
int main(void) {
    MPI_Init(0L, 0L);
    printf("%d ", MPI_Rget_accumulate(A(0), A(1), A(2), A(3), A(4), A(5), A(6), A(7), A(8), A(9), A(10), A(11), A(12)));
    printf("%d %d\n", MPI_Send_c(0L, 5L << 32, 0, 0, 0, 0), PMPI_Barrier(7));
}
END
same "arguments and results pass whole, also for large counts and by the PMPI name" "13 5 7" "[4]" ./arguments

build polls -lmpi <<'END'
int main(void) {
    int never = 2, ended = 1, flag;
    MPI_Init(0L, 0L);
    for (int i = 0; i < 100; i++)
        MPI_Test(&never, &flag, 0L), MPI_Test(&ended, &flag, 0L);
    printf("%d\n", flag);
}
END
same "a test is progress only when it ends a request" 1 "[2]" ./polls

module='int run(void) { MPI_Init(0L, 0L); return 1000 + MPI_Barrier(1); }'
build real.so -shared -fPIC -lmpi <<<"$module"
build solver.so -shared -fPIC -lserial <<<"$module"
build interpreter <<'END'
int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        void *module = dlopen(words[i], RTLD_NOW | RTLD_LOCAL);
        printf("%d,", ((int (*)(void))dlsym(module, "run"))());
    }
    return dlsym(RTLD_DEFAULT, "MPI_Init") != NULL;
}
END
same "modules that are opened locally each keep their own MPI" 1001,1101,1001, "[6]" \
    ./interpreter ./real.so ./solver.so ./real.so

tool='int MPI_Barrier(int communicator) { return 10 + PMPI_Barrier(communicator); }'
main='int main(void) { MPI_Init(0L, 0L); printf("%d\n", MPI_Barrier(1)); }'
build libtool.so -shared -fPIC -lmpi <<<"$tool"
build plain -lmpi <<<"$main"
build linked -ltool -lmpi <<<"$main"
build built-in -lmpi <<<"$tool $main"
same "a site's tool stays in the chain when it is linked" 11 "[3]" ./linked
same "or part of the program" 11 "[2]" ./built-in
# shellcheck disable=SC2016 # for the inner shell
same "or preloaded" 11 "[2]" sh -c 'LD_PRELOAD=$PWD/libtool.so:$LD_PRELOAD exec ./plain'

build workers -lmpi <<'END'
#include <pthread.h>
static pthread_barrier_t all;
static void *work(void *sum) {
    *(int *)sum = MPI_Barrier(1);
    pthread_barrier_wait(&all);
    return 0;
}
int main(void) {
    pthread_t threads[10];
    int sums[10], total = 0, status;
    MPI_Init(0L, 0L);
    if (!fork())
        _exit(MPI_Barrier(5));
    wait(&status);
    pthread_barrier_init(&all, 0, 10);
    for (int i = 0; i < 10; i++)
        pthread_create(&threads[i], 0, work, &sums[i]);
    for (int i = 0; i < 10; i++)
        pthread_join(threads[i], 0), total += sums[i];
    printf("%d %d\n", status >> 8, total);
}
END
same "threads are counted, and a forked worker is no rank" "5 10" "[11]" ./workers

# An MPI that is linked statically shows only in the program's constants.
echo 'const char *message = "MPI_Init has failed";' >static.c
read -ra fabric < <(pkg-config --cflags --libs libfabric)
cc -w -D_GNU_SOURCE -pthread -o static static.c "$TOP/t/programs/pair.c" "${fabric[@]}" -ldl
fabdiag watch --stall 500ms --on-stall exit -- ./static tcp computing
is "a job is not ended if its MPI's calls cannot be seen" "$status" 0

for moment in bind enable; do
    FI_PROVIDER_PATH=$BUILD/t/broken BROKEN_FAULT=$moment \
        fabdiag watch --json results.json -- "$BUILD/t/programs/pair" broken healthy
    results_are "a queue that gets new functions in its $moment still shows its completions" \
        '[.ranks[].completions]' '[4,4]'
done
results_are "sizes are counted" '.ranks[0].performance.sizes' '[{"up_to":8,"count":2}]'

fabdiag watch --json results.json -- "$BUILD/t/programs/pair" tcp by-version
results_are "fi_fabric is seen when it is found by dlvsym" '[.ranks[].completions]' '[4,4]'

fabdiag watch --json results.json --record run.jsonl -- "$BUILD/t/programs/pair" tcp straggler
results_are "a straggler is named without MPI too" '[.findings[] | .kind, .subjects]' '["straggler",[1]]'
results_are "with whom the other has waited for" '.ranks[0].performance | [.waited_for[0].rank, .waited_s > .worked_s]' '[1,true]'
contains "the text has the table" "$(<stderr)" "WORKED   WAITED"
fabdiag top -b run.jsonl
contains "and so has top" "$(<stdout)" "WORKED   WAITED"
contains "with the straggler" "$(<stdout)" "rank 1 ($HOSTNAME) is a straggler"
lacks "and no cases" "$(<stdout)" Cases

done_testing
