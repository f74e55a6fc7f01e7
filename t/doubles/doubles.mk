# The test doubles (see README.md). Include this from the top-level Makefile, or run
# `make -f t/doubles/doubles.mk` from the top.

BUILD ?= build
FABRIC_LIBS ?= -lfabric

DOUBLES_SOURCE := t/doubles
DOUBLES_BUILD := $(BUILD)/t/doubles

doubles_objects = $(patsubst $(DOUBLES_SOURCE)/%.c,$(DOUBLES_BUILD)/%.o, \
	$(wildcard $(addprefix $(DOUBLES_SOURCE)/,$(1))))

# libfabric loads all that it finds in a directory, so each provider has its own.
PLANTED_LIBRARY := $(BUILD)/t/planted/libplanted-fi.so
STRICT_LIBRARY := $(BUILD)/t/strict/libstrict-fi.so
GNI_LIBRARY := $(BUILD)/t/gni/libgni-fi.so
BROKEN_LIBRARY := $(BUILD)/t/broken/libbroken-fi.so
PLANTED_DEFECTS := $(BUILD)/t/planted/defects.tsv

PMI2_LIBRARY := $(BUILD)/t/pmi2/libpmi2.so
CUDA_LIBRARY := $(BUILD)/t/cuda/libcuda.so.1

.PHONY: doubles
doubles: $(PMI2_LIBRARY) $(CUDA_LIBRARY) $(PLANTED_LIBRARY) $(STRICT_LIBRARY) $(GNI_LIBRARY) \
	$(BROKEN_LIBRARY) $(PLANTED_DEFECTS)

$(PLANTED_LIBRARY): $(call doubles_objects,wrap/*.c planted/*.c)
$(STRICT_LIBRARY): $(call doubles_objects,wrap/*.c strict/*.c)
$(GNI_LIBRARY): $(call doubles_objects,wrap/*.c gni/*.c)
$(PLANTED_LIBRARY) $(STRICT_LIBRARY) $(GNI_LIBRARY):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -o $@ $^ $(FABRIC_LIBS) -ldl

# Watched programs load it too, and they have no sanitizer.
$(BROKEN_LIBRARY): $(wildcard $(DOUBLES_SOURCE)/wrap/* $(DOUBLES_SOURCE)/broken/*) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(FABRIC_CFLAGS) $(CPPFLAGS) $(WARNINGS) $(PLAIN_CFLAGS) $(LDFLAGS) \
		-fPIC -fvisibility=hidden -shared -pthread -o $@ $(filter %.c,$^) $(FABRIC_LIBS) -ldl

# Without CFLAGS, since fabdiag does not export a static sanitizer's symbols.
$(PMI2_LIBRARY): $(DOUBLES_SOURCE)/pmi2/pmi2.c
$(CUDA_LIBRARY): $(DOUBLES_SOURCE)/cuda/driver.c
$(PMI2_LIBRARY) $(CUDA_LIBRARY): | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -O1 -fPIC -shared -pthread -Wl,-soname,$(@F) -o $@ $^

$(DOUBLES_BUILD)/list_defects: $(call doubles_objects,list_defects.c wrap/*.c planted/*.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(FABRIC_LIBS)

$(PLANTED_DEFECTS): $(DOUBLES_BUILD)/list_defects
	@mkdir -p $(@D)
	$< >$@.new && mv $@.new $@

$(DOUBLES_BUILD)/%.o: $(DOUBLES_SOURCE)/%.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(FABRIC_CFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
		-fPIC -fvisibility=hidden -pthread -MMD -MP -c -o $@ $<

-include $(wildcard $(DOUBLES_BUILD)/*.d $(DOUBLES_BUILD)/*/*.d)
