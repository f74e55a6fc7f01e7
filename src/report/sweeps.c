#include "sweeps.h"

#include <string.h>

enum {
    FEWEST_SIZES = 3,
    COLUMN_WIDTH = 12,
};

/* "rate, verify=no", from the step's id and the case's "name[verify=no,size=8]". */
static char *label_of(const char *step, const struct result *result)
{
    const char *id = result->id;
    size_t skipped = SMALLER(strlen(result->scenario) + 1, strlen(id));
    char *assignments = text_format("%.*s", (int)LARGER(strlen(id + skipped), 1) - 1, id + skipped);
    struct phrase label = phrase("%s", step);
    for (char *rest = assignments, *each; (each = strsep(&rest, ","));)
        if (*each && !text_starts_with(each, "size="))
            text_append(label.text, sizeof label.text, ", %s", each);
    free(assignments);
    return text_copy(label.text);
}

static struct sweep *sweep_for(struct sweeps *sweeps, const struct result *result,
                               enum speed_kind kind)
{
    struct sweep wanted = {result->scenario, result->provider, kind,
                           .threshold = (uint64_t)result->rendezvous_threshold};
    ARRAY_EACH(sweep, sweeps->all) {
        if (text_equal(sweep->scenario, wanted.scenario) &&
            text_equal(sweep->provider, wanted.provider) && sweep->kind == kind) {
            sweep->threshold = sweep->threshold == wanted.threshold ? wanted.threshold : 0;
            return sweep;
        }
    }
    ARRAY_PUSH(sweeps->all, wanted);
    return &sweeps->all.items[sweeps->all.count - 1];
}

/* Takes over the label. */
static struct sweep_series *series_for(struct sweep *sweep, char *label)
{
    ARRAY_EACH(series, sweep->series) {
        if (text_equal(series->label, label)) {
            free(label);
            return series;
        }
    }
    ARRAY_PUSH(sweep->series, (struct sweep_series){.label = label});
    return &sweep->series.items[sweep->series.count - 1];
}

static void add_case(struct sweeps *sweeps, const struct result *result)
{
    const char *step = NULL;
    json_t *json = NULL;
    json_object_foreach(result->measures, step, json) {
        struct measures measures = measures_decode(json);
        struct speed speed = speed_of(&measures);
        uint64_t size = (uint64_t)measures.message_size;
        if (!speed.kind || measures.message_size < 0)
            continue;
        struct sweep *sweep = sweep_for(sweeps, result, speed.kind);
        struct sweep_series *series = series_for(sweep, label_of(step, result));
        sweep->was_starved |= result->oversubscribed.is_true;
        ARRAY_PUSH(series->points, (struct sweep_point){size, speed.value});
        bool is_new = true;
        ARRAY_EACH(other, sweep->sizes)
            is_new &= *other != size;
        if (is_new)
            ARRAY_PUSH(sweep->sizes, size);
    }
}

/* A point starts with its size, too. */
static int by_size(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void free_sweep(struct sweep *sweep)
{
    ARRAY_EACH(series, sweep->series) {
        free(series->label);
        free(series->points.items);
    }
    free(sweep->series.items);
    free(sweep->sizes.items);
}

struct sweeps sweeps_find(const json_t *cases)
{
    struct sweeps sweeps = {0};
    RESULT_EACH(result, cases)
        if (result.verdict == VERDICT_PASS && strstr(result.id, "size="))
            add_case(&sweeps, &result);
    size_t kept = 0;
    ARRAY_EACH(sweep, sweeps.all) {
        qsort(sweep->sizes.items, sweep->sizes.count, sizeof *sweep->sizes.items, by_size);
        ARRAY_EACH(series, sweep->series)
            qsort(series->points.items, series->points.count, sizeof *series->points.items,
                  by_size);
        if (sweep->sizes.count >= FEWEST_SIZES)
            sweeps.all.items[kept++] = *sweep;
        else
            free_sweep(sweep);
    }
    sweeps.all.count = kept;
    return sweeps;
}

void sweeps_free(struct sweeps *sweeps)
{
    ARRAY_EACH(sweep, sweeps->all)
        free_sweep(sweep);
    free(sweeps->all.items);
}

static void print_cell(const struct sweep_series *series, const char *text)
{
    printf("  %*s",
           (int)(LARGER(strlen(series->label), COLUMN_WIDTH) -
                 SMALLER(strlen(text), LARGER(strlen(series->label), COLUMN_WIDTH))),
           "");
    text_print_safely(stdout, text);
}

static void print_row(const struct sweep *sweep, uint64_t size, const char *prefix)
{
    printf("%s%*s", prefix, COLUMN_WIDTH, text_size(size).text);
    ARRAY_EACH(series, sweep->series) {
        struct phrase cell = phrase("-");
        ARRAY_EACH(point, series->points)
            cell = point->size == size ? speed_text(sweep->kind, point->value) : cell;
        print_cell(series, cell.text);
    }
    putchar('\n');
}

static void print_table(const struct sweep *sweep, const char *prefix)
{
    fputs(prefix, stdout);
    text_print_safely(stdout, phrase("%.150s on %.80s%s%s", sweep->scenario, sweep->provider,
                                     sweep->kind == SPEED_LATENCY ? ": median latency" : "",
                                     sweep->was_starved ? " (short of CPUs)" : "")
                                  .text);
    printf("\n%s%*s", prefix, COLUMN_WIDTH, "size");
    ARRAY_EACH(series, sweep->series)
        print_cell(series, series->label);
    putchar('\n');
    uint64_t previous = 0;
    ARRAY_EACH(size, sweep->sizes) {
        if (previous < sweep->threshold && sweep->threshold <= *size)
            printf("%s%*s  rendezvous from %s\n", prefix, COLUMN_WIDTH, "---",
                   text_size(sweep->threshold).text);
        print_row(sweep, *size, prefix);
        previous = *size;
    }
    printf("%.1s\n", prefix);
}

void sweeps_print_tables(const json_t *cases, const char *prefix)
{
    struct sweeps sweeps = sweeps_find(cases);
    ARRAY_EACH(sweep, sweeps.all)
        print_table(sweep, prefix);
    sweeps_free(&sweeps);
}
