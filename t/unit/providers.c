/* What settings turn into on providers that cannot run here. */
#include "fabdiag/providers/providers.h"
#include "fabdiag/protocol/command.h"
#include "tap.h"

static void expect(const char *provider, enum setting setting, const char *value,
                   const char *expected)
{
    json_t *defined = json_array();
    for (const struct provider *row = provider_rows; row->name; row++)
        for (const struct tuning *tuning = row->tunings; tuning && tuning->variable; tuning++)
            json_add_text(defined, tuning->variable);
    struct tuned tuned = {json_object(), json_object()};
    char got[512] = "";
    const char *name = NULL;
    json_t *text = NULL;
    bool has_setting = provider_tune(provider, setting, value, defined, tuned);
    json_object_foreach(tuned.environment, name, text)
        text_append(got, sizeof got, "%s=%s ", name, json_string_value(text));
    json_object_foreach(tuned.domain_values, name, text)
        text_append(got, sizeof got, "%s:%s ", name, json_string_value(text));
    tap_text(has_setting ? got : "", expected,
             phrase("%s: %s on %s", setting_names[setting], value, provider).text);
    json_decref(tuned.environment);
    json_decref(tuned.domain_values);
    json_decref(defined);
}

int main(void)
{
    enum setting threshold = SETTING_RENDEZVOUS_THRESHOLD;
    expect("cxi", threshold, "8192", "FI_CXI_RDZV_THRESHOLD=8191 FI_CXI_RDZV_GET_MIN=0 ");
    expect("cxi", SETTING_MR_CACHE, "kdreg2", "FI_MR_CACHE_MONITOR=kdreg2 ");
    expect("efa", threshold, "32768", "FI_EFA_INTER_MAX_MEDIUM_MESSAGE_SIZE=32767 ");
    expect("efa", SETTING_MR_CACHE, "off", "FI_EFA_MR_CACHE_ENABLE=0 ");
    expect("efa", SETTING_MR_CACHE_ENTRIES, "16", "FI_EFA_MR_MAX_CACHED_COUNT=16 ");
    expect("psm3", threshold, "32768", "PSM3_MQ_RNDV_NIC_THRESH=32767 ");
    expect("opx", threshold, "32768", "FI_OPX_RZV_MIN_PAYLOAD_BYTES=32768 ");
    expect("opx", threshold, "65537", "");
    expect("verbs;ofi_rxm", threshold, "32768",
           "FI_OFI_RXM_BUFFER_SIZE=32767 FI_OFI_RXM_SAR_LIMIT=32767 ");
    expect("gni", threshold, "16384", "GNI_MSG_RENDEZVOUS_THRESHOLD:16384 ");
    expect("gni", threshold, "65536", "");
    expect("gni", SETTING_REGISTRATIONS, "8", "GNI_MR_HARD_REG_LIMIT:8 GNI_MR_SOFT_REG_LIMIT:8 ");
    expect("gni", SETTING_MR_CACHE, "memhooks", "");

    const struct extension *extension = provider_traits("gni").extension;
    size_t count = 0;
    while (extension->values[count].name)
        count++;
    tap_ok(count <= MAX_DOMAIN_VALUES, "an extension's values fit a command");

    json_t *built_in = json_pack("[ss]", "ofi_hook", "ofi_hook_perf");
    tap_text(provider_of_variable("FI_OFI_HOOK_PERF_CNTR", built_in), "ofi_hook_perf",
             "a variable belongs to the longest name");
    tap_ok(!provider_of_variable("FI_LOG_LEVEL", built_in), "or to the core");
    json_decref(built_in);
    return tap_done();
}
