# `make` needs only a C compiler, libfabric, libyaml and Jansson. Libraries are found through
# pkg-config (PKG_CONFIG_PATH) or CPPFLAGS and LDFLAGS; CPATH and LIBRARY_PATH work too.
# The live view needs ncursesw, from pkg-config or as CURSES_LIBS; `CURSES_LIBS=` leaves it out.
# Stacks need elfutils' libdw, from pkg-config or as DW_LIBS; `DW_LIBS=` leaves it out.

BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
PROVE_FLAGS ?= -j3
# A `switch` that forgets a kind is an error in every build.
WARNINGS = -Werror=switch -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# $(call package,OPTION,NAME,FALLBACK)
package = $(shell $(PKG_CONFIG) $(1) $(2) 2>/dev/null || echo $(3))

# Lazy, because `make deps demo` installs the packages after this file has been read.
FABRIC_CFLAGS = $(call package,--cflags,libfabric)
FABRIC_LIBS = $(call package,--libs,libfabric,-lfabric)
COMMON_CFLAGS = $(call package,--cflags,yaml-0.1) $(call package,--cflags,jansson)
COMMON_LIBS = $(call package,--libs,yaml-0.1,-lyaml) $(call package,--libs,jansson,-ljansson) -ldl -lm
CURSES_LIBS ?= $(call package,--libs,ncursesw)
CURSES_CFLAGS = $(if $(CURSES_LIBS),$(call package,--cflags,ncursesw))
DW_LIBS ?= $(call package,--libs,libdw)
DW_CFLAGS = $(if $(DW_LIBS),$(call package,--cflags,libdw))
PLAIN_CFLAGS = $(filter-out -fsanitize% -static-lib%,$(CFLAGS))
C_OPTIONS = -std=c11 -D_GNU_SOURCE -Iinclude $(COMMON_CFLAGS) $(FABRIC_CFLAGS) $(CPPFLAGS)

# Library folders outside the system's become RUNPATH, which LD_LIBRARY_PATH overrides.
comma := ,
system_folders := /lib /lib64 /usr/lib /usr/lib64 /lib/%-linux-gnu /usr/lib/%-linux-gnu
library_folders = $(abspath $(patsubst -L%,%,$(filter -L%,$(1) $(LDFLAGS))) $(subst :, ,$(LIBRARY_PATH)))
link_with = $(LDFLAGS) $(1) $(LDLIBS) -Wl,--as-needed,--enable-new-dtags \
	$(addprefix -Wl$(comma)-rpath$(comma),$(filter-out $(system_folders),$(call library_folders,$(1))))

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(patsubst %,src/%/*.c,$(1))))
BASE := $(call objects,results protocol providers params util) $(BUILD)/identity.o
DRIVER := $(call objects,compare control doctor doctor/checks explore export host interpret launch links \
	model report run scenario stacks supervise tui unwind watch/agent watch/analysis)
DRIVER := $(filter-out %_absent.o,$(DRIVER))
DRIVER_LIBS = $(CURSES_LIBS) $(DW_LIBS) $(COMMON_LIBS) -pthread
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%.t,$(wildcard t/unit/*.c))
TOOLS := $(BUILD)/t/bench/crowd $(BUILD)/t/bench/merge $(BUILD)/t/tools/schema
FABRIC_PROGRAMS := $(BUILD)/t/bench/bare $(BUILD)/t/programs/pair $(BUILD)/t/programs/crashing
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard t/fuzz/*.c))
C_FILES := $(shell find src include t data -name '*.[ch]' | sort)
SCRIPTS := $(wildcard .ci/* t/*.t t/*/*.t t/*.sh t/*/*.sh examples/*.sh examples/*.sbatch data/completion/*.bash data/install/*.sh)

.PHONY: all deps demo test test-programs fuzzers fuzz-programs bench lint install uninstall dist clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/fabdiag $(BUILD)/fabdiag-worker $(BUILD)/fabdiag-watch.so $(BUILD)/share

# With `deps` among the goals, nothing compiles before it has finished, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

COMPILE = $(CC) $(C_OPTIONS) $(WARNINGS) $(CFLAGS) -pthread -MMD -MP -c -o $@

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) $<

$(BUILD)/src/tui/terminal.o: src/tui/terminal.c src/tui/terminal_absent.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC    $(if $(CURSES_LIBS),$<,src/tui/terminal_absent.c: no ncursesw$(comma) so no live view)"
	@$(COMPILE) $(CURSES_CFLAGS) $(if $(CURSES_LIBS),$<,src/tui/terminal_absent.c)

$(BUILD)/src/unwind/image.o: src/unwind/image.c src/unwind/image_absent.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC    $(if $(DW_LIBS),$<,src/unwind/image_absent.c: no libdw$(comma) so no stacks)"
	@$(COMPILE) $(DW_CFLAGS) $(if $(DW_LIBS),$<,src/unwind/image_absent.c)

# Only image.c uses it, so without libdw it is empty.
$(BUILD)/src/unwind/names.o: src/unwind/names.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@$(COMPILE) $(DW_CFLAGS) $(if $(DW_LIBS),$<,-x c /dev/null)

# The headers have the structs that travel between programs, and these sources write the JSON.
PROTOCOL_FILES := $(filter include/% $(addprefix src/,$(addsuffix /%,results protocol control launch run interpret \
	stacks supervise unwind watch worker)),$(C_FILES))

$(BUILD)/identity.c: $(PROTOCOL_FILES)
	@mkdir -p $(@D)
	@digest=$$(cat $(sort $^) | sha256sum) && printf '%s\n' '#include "fabdiag/protocol/frame.h"' \
		"const char BUILD_IDENTITY[] = FABDIAG_VERSION \"/$$(printf %.12s "$$digest")\";" >$@

$(BUILD)/identity.o: $(BUILD)/identity.c | $(AFTER_DEPS)
	@$(COMPILE) $<

$(BUILD)/base.a: $(BASE)
$(BUILD)/driver.a: $(DRIVER)
$(BUILD)/base.a $(BUILD)/driver.a:
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/fabdiag: $(call objects,cli) $(DRIVER) $(BUILD)/base.a
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) -o $@ $^ $(call link_with,$(DRIVER_LIBS))

# -rdynamic puts the worker's function names in backtraces.
$(BUILD)/fabdiag-worker: $(call objects,worker worker/*) $(BUILD)/base.a
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) -pthread -rdynamic -o $@ $^ $(call link_with,$(FABRIC_LIBS) $(COMMON_LIBS))

# It is loaded into other people's programs, so it links only libc and gets no sanitizer. Its dlsym
# depends on the optimisation.
$(BUILD)/fabdiag-watch.so: $(wildcard src/watch/preload/* include/fabdiag/protocol/*.h) src/protocol/page_peers.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(C_OPTIONS) $(WARNINGS) $(PLAIN_CFLAGS) -O2 -fPIC -shared \
		-fvisibility=hidden -pthread -o $@ $(filter %.c,$^) $(LDFLAGS) -Wl,-z,defs,-z,nodelete,-Bsymbolic -ldl

# Where the program looks for its library while it runs from the build folder.
$(BUILD)/share:
	@mkdir -p $@
	@ln -sfr scenarios data $@/

$(BUILD)/t/unit/%.t: $(BUILD)/t/unit/%.o $(BUILD)/driver.a $(BUILD)/base.a
	@$(CC) $(CFLAGS) -o $@ $^ $(call link_with,$(DRIVER_LIBS))

$(TOOLS) $(FUZZERS): %: %.o $(BUILD)/driver.a $(BUILD)/base.a
	@$(CC) $(CFLAGS) $(if $(filter $@,$(FUZZERS)),-fsanitize=fuzzer) -o $@ $^ $(call link_with,$(DRIVER_LIBS))

# They stand for other people's programs, so they get no sanitizer.
$(FABRIC_PROGRAMS): $(BUILD)/%: %.c t/programs/side.h | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@$(CC) $(C_OPTIONS) $(WARNINGS) $(PLAIN_CFLAGS) -pthread -o $@ $< $(call link_with,$(FABRIC_LIBS) -ldl)

# The tests look for its lines. Without optimisation, unwinding it needs the frame pointer.
STACK_PROGRAMS := $(BUILD)/t/programs/places-O0 $(BUILD)/t/programs/places-O2
$(STACK_PROGRAMS): $(BUILD)/t/programs/places-%: t/programs/places.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -g -$* -pthread -o $@ $<

include t/doubles/doubles.mk

deps:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)' sh .ci/deps

demo: all
	$(BUILD)/fabdiag run --format pretty -p shm,tcp -t smoke

test-programs: all doubles $(UNIT_TESTS) $(TOOLS) $(FABRIC_PROGRAMS) $(STACK_PROGRAMS)

FUZZ_BUILD ?= $(BUILD)/fuzz
fuzz-programs: $(FUZZERS)
fuzzers:
	@$(MAKE) -s fuzz-programs BUILD=$(FUZZ_BUILD) CC=clang \
		CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

test: test-programs
	BUILD=$(abspath $(BUILD)) prove --norc --exec '' $(PROVE_FLAGS) $(UNIT_TESTS) t/*.t

bench: test-programs
	for script in t/bench/*.sh; do BUILD=$(abspath $(BUILD)) $$script || exit; done

lint:
	.ci/layers
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)
	mandoc -Tlint -W warning man/*
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- $(C_OPTIONS) \
		$(patsubst -I%,-isystem %,$(call package,--cflags,ompi-c))

# The installed tree refers to itself by relative paths only, so it can be moved.
VERSION := $(shell sed -n 's/.*FABDIAG_VERSION "\(.*\)"/\1/p' include/fabdiag/version.h)
ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
man_path = share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
# Each is SOURCE:PLACE.
PROGRAMS = $(BUILD)/fabdiag:bin/fabdiag $(BUILD)/fabdiag-worker:libexec/fabdiag/fabdiag-worker \
	$(BUILD)/fabdiag-watch.so:libexec/fabdiag/fabdiag-watch.so
LOOSE_FILES = $(foreach page,$(wildcard man/*),$(page):$(call man_path,$(page))) \
	data/completion/fabdiag.bash:share/bash-completion/completions/fabdiag \
	data/completion/fabdiag.zsh:share/zsh/site-functions/_fabdiag \
	data/modulefile:share/modulefiles/fabdiag/$(VERSION)
SHARED = scenarios examples docs README.md LICENSE data/known.yaml data/reproducer $(wildcard data/*.json)
SHARED_FILES = $(foreach file,$(shell find $(SHARED) -type f),$(file):share/fabdiag/$(file))

install: all
	@bash data/install/files.sh "$(ROOT)" $(PROGRAMS) $(LOOSE_FILES) $(SHARED_FILES)
	@echo "Installed $(ROOT)/bin/fabdiag"

uninstall:
	@bash data/install/files.sh "$(ROOT)"

DIST ?= fabdiag-$(VERSION).tar.gz
dist:
	tar -czf $(DIST) --sort=name --owner=0 --group=0 --transform 's,^,fabdiag-$(VERSION)/,S' \
		Makefile README.md LICENSE .ci .clang-format .clang-tidy data docs examples include man scenarios src t

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d $(addsuffix /*.d,$(addprefix $(BUILD)/t/,unit bench fuzz tools)))
