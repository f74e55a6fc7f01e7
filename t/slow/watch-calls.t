#!/bin/bash
# Under each MPI, watch sees the calls of C, Fortran and loaded modules, and names only a real straggler.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/mpi.sh
. "$TOP/t/mpi.sh"

in_private_network true || missing_rig "it needs root"

cat >rounds.c <<'END'
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
int run(int factor) {
    static char out[1 << 18], in[1 << 18];
    int rank, sum;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 12; round++) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 200 * (rank == 2 ? factor : 1); clock() < end;)
            continue;
        MPI_Sendrecv(out, sizeof out, MPI_CHAR, (rank + 1) % 4, 1, in, sizeof in, MPI_CHAR, (rank + 3) % 4, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize() || sum != 6;
}
END
# As an interpreter loads mpi4py.
cc -w -o loader -x c - -ldl <<'END'
#include <dlfcn.h>
int main(int count, char **words) {
    return ((int (*)(int))dlsym(dlopen(words[1], RTLD_NOW | RTLD_LOCAL), "run"))(atoi(words[2]));
}
END
cat >stuck.f90 <<'END'
program stuck
    include 'mpif.h'
    integer rank, status(MPI_STATUS_SIZE), error
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Recv(rank, 1, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, status, error)
end
END

for mpi in "${MPIS[@]}"; do
    use_mpi "$mpi" || { missing_part "$mpi" "it is not installed" && continue; }
    case $mpi in
    openmpi4) read -ra flags < <(echo "$(mpicc.openmpi --showme:compile) $(mpifort.openmpi --showme:compile)") ;;
    openmpi5) flags=(-I"$OPENMPI5/include" -L"$OPENMPI5/lib" "-Wl,-rpath,$OPENMPI5/lib") ;;
    *) flags=(-I"$MPICH/include" -L"$MPICH/lib" "-Wl,-rpath,$MPICH/lib") ;;
    esac
    flags+=("-Wl,--enable-new-dtags,--allow-shlib-undefined")
    cc -shared -fPIC -o rounds.so rounds.c "${flags[@]}" -lmpi

    capture mpi_here 4 "$FABDIAG" watch --json results.json -- ./loader ./rounds.so 10
    is "$mpi: the rank with ten times the work is a straggler" \
        "$status $(jq -c '[.findings[] | .kind, .subjects]' results.json)" '0 ["straggler",[2]]'
    results_are "$mpi: its neighbour has waited for it" '.ranks[3].performance.waited_for[0].rank' 2
    results_are "$mpi: each send is counted once, whatever the transport" \
        '[.ranks[].performance.sizes[] | select(.up_to == 262144).count]' '[12,12,12,12]'
    results_are "$mpi: libfabric is seen" '[.ranks[].provider | startswith("tcp")] | all' true
    capture mpi_here 4 "$FABDIAG" watch --json results.json -- ./loader ./rounds.so 1
    is "$mpi: nothing is said of a balanced job" "$status $(grep -c fabdiag stderr) $(jq -c .findings results.json)" "0 0 []"

    command -v gfortran >/dev/null || { missing_part "$mpi: Fortran" "it needs gfortran" && continue; }
    [[ $mpi == openmpi* ]] && bindings=-lmpi_mpifh || bindings=-lmpifort
    gfortran -o stuck stuck.f90 "${flags[@]}" "$bindings" -lmpi
    capture mpi_here 2 "$FABDIAG" watch --stall 1s --on-stall exit --json results.json -- ./stuck
    results_are "$mpi: Fortran's calls are seen" '[.ranks[].mpi_call]' '["MPI_Recv","MPI_Recv"]'
done

done_testing
