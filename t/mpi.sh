# shellcheck shell=bash
# t/programs/mpi.c under four MPIs, after lib.sh (and slurm.sh, for mpi_across).
#
#   use_mpi mpich && capture mpi_here 4 "$FABDIAG" watch -- "$APP" skipped-barrier
#
# openmpi4 is Debian's. OPENMPI5, MPICH and INTEL_MPI name the folders of conda-forge's openmpi,
# mpich and impi_rt. All use libfabric's tcp provider, and MPICH and Intel MPI use their own shared
# memory within a node. A setting that is added to the array mpi_settings overrides that.

# shellcheck disable=SC2034 # for the scripts
MPIS=(openmpi4 openmpi5 mpich impi)
MPI_TIMEOUT=${MPI_TIMEOUT:-60}
unset "${!I_MPI_@}" "${!MPIR_CVAR_@}"

# line_of WORD: as "mpi.c:88", for the line that is marked [WORD].
line_of() { echo "mpi.c:$(grep -nF "/* [$1]" "$TOP/t/programs/mpi.c" | cut -d: -f1)"; }

# compile_for FOLDER: -O0 keeps each call on its own line, and in its own function.
compile_for() {
    cc -g -O0 -o "$APP" "$TOP/t/programs/mpi.c" -I"$1/include" -L"$1/lib" -lmpi \
        -Wl,--enable-new-dtags,-rpath,"$1/lib",--allow-shlib-undefined
}

set_up_open_mpi() {
    mpi_plugin=pmix
    mpi_settings=(OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
        OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi "OMPI_MCA_mtl_ofi_provider_include=tcp;ofi_rxm")
}

# use_mpi NAME: sets APP, the program built for it. Fails if that MPI is missing.
use_mpi() {
    APP=$SCRATCH/$1/app$$ # found by name, while other suites run theirs
    mkdir -p "$SCRATCH/$1"
    case $1 in
    openmpi4)
        set_up_open_mpi
        mpi_settings+=(OMPI_MCA_btl=self OMPI_MCA_osc=pt2pt)
        mpi_launcher=(mpirun.openmpi --oversubscribe --bind-to none)
        [[ -e $APP ]] || mpicc.openmpi -g -O0 -o "$APP" "$TOP/t/programs/mpi.c"
        ;;
    openmpi5)
        set_up_open_mpi
        mpi_settings+=("OMPI_MCA_btl=self,sm,tcp")
        mpi_launcher=("${OPENMPI5:-}/bin/mpirun" --oversubscribe --bind-to none)
        [[ -e $APP ]] || { [[ -d ${OPENMPI5:-} ]] && compile_for "$OPENMPI5"; }
        ;;
    mpich)
        mpi_plugin=pmi2
        mpi_settings=(MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp)
        mpi_launcher=("${MPICH:-}/bin/mpiexec.hydra" -launcher fork -hosts localhost)
        [[ -e $APP ]] || { [[ -d ${MPICH:-} ]] && compile_for "$MPICH"; }
        ;;
    impi) # It comes without headers, and runs what is built for MPICH.
        mpi_plugin=pmi2
        mpi_settings=("I_MPI_ROOT=${INTEL_MPI:-}" FI_PROVIDER=tcp I_MPI_PIN=0
            "LD_LIBRARY_PATH=${INTEL_MPI:-}/lib" "FI_PROVIDER_PATH=${INTEL_MPI:-}/lib")
        mpi_launcher=("${INTEL_MPI:-}/bin/mpiexec.hydra" -launcher fork -hosts localhost)
        [[ -e $APP ]] || { [[ -d ${INTEL_MPI:-} && -d ${MPICH:-} ]] && compile_for "$MPICH"; }
        ;;
    *) false ;;
    esac
}

# in_private_network COMMAND...: where there is only a loopback interface. It needs root.
in_private_network() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --net --uts --mount sh -ec 'hostname localhost; ip link set lo up
        mount -t tmpfs shm /dev/shm; exec "$@"' sh "$@"
}

# mpi_here RANKS COMMAND...: on one node, through the MPI's own launcher.
mpi_here() {
    in_private_network env FI_TCP_IFACE=lo TMPDIR="$SCRATCH" "${mpi_settings[@]}" \
        timeout -k 5 "$MPI_TIMEOUT" "${mpi_launcher[@]}" -n "$@" </dev/null
}

# mpi_across NODES RANKS COMMAND...: through srun, with neighbouring ranks on one node.
mpi_across() {
    local pmi=()
    [[ $APP != */impi/app* ]] || pmi=(I_MPI_PMI_LIBRARY=libpmi2.so.0)
    rig exec timeout -k 5 "$MPI_TIMEOUT" srun --mpi="$mpi_plugin" -N"$1" -n"$2" \
        --ntasks-per-node=$((($2 + $1 - 1) / $1)) \
        env FI_TCP_IFACE=fab0 "${pmi[@]}" "${mpi_settings[@]}" "${@:3}" </dev/null
}
