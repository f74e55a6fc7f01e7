"""fabdiag for Spack. docs/install.md says how to use it."""

from __future__ import annotations

import os

from spack.package import *


class Fabdiag(MakefilePackage):
    """Diagnostics and a test harness for libfabric.

    On Cray's Aries, depend on libfabric ~kdreg. With +kdreg its gni provider opens /dev/kdreg,
    which a process can open only once, and Cray MPICH has usually done so: fi_domain then fails
    inside MPI programs. With ~kdreg nothing tells the provider of unmapped memory, so it does
    without lazy deregistration. To diagnose an application, use the libfabric that it uses.
    """

    license("BSD-2-Clause")

    # The tarball that `make dist` writes, in the current folder.
    url = f"file://{os.getcwd()}/fabdiag-0.1.0.tar.gz"
    manual_download = True
    version("0.1.0")

    variant("curses", default=True, description="The live view")
    variant("stacks", default=True, description="Stacks of running jobs, through libdw")
    variant("pmi2", default=False, description="Load PMI2 from Spack's Slurm, not from the system")
    variant("pmix", default=False, description="Load Spack's PMIx, not the system's")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("libfabric@1.11:")
    depends_on("libyaml")
    depends_on("jansson@2.13:")
    depends_on("ncurses", when="+curses")
    depends_on("elfutils@0.170:", when="+stacks")
    depends_on("slurm", when="+pmi2", type="run")
    depends_on("pmix", when="+pmix", type="run")

    @property
    def build_targets(self) -> list[str]:
        switches = {"~curses": "CURSES_LIBS=", "~stacks": "DW_LIBS="}
        return [setting for variant_name, setting in switches.items() if self.spec.satisfies(variant_name)]

    @property
    def install_targets(self) -> list[str]:
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        for variant_name, package in (("pmi2", "slurm"), ("pmix", "pmix")):
            if self.spec.satisfies(f"+{variant_name}"):
                library = find_libraries(f"lib{variant_name}", self.spec[package].prefix, recursive=True)
                env.set(f"FABDIAG_BOOTSTRAP_{variant_name.upper()}_LIBRARY", library[0])
