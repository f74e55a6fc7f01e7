/* Walks a case's steps with the run's values, and writes each as a comment and a call. */
#include "quoting.h"
#include "translation.h"

#include <inttypes.h>

enum {
    MOST_STEPS = 5000, /* written out */
    MOST_OPERATIONS = 50000,
};

/* The program never frees an operation's memory, and keeps two bytes for each of a buffer's. */
#define MOST_BYTES 2147483647.0

static int rank_of(const struct action *action)
{
    return (int)action_number(action, FIELD_RANK, 0);
}

static void translate_pause(struct translation *self, const struct action *action)
{
    static const char *const queues[] = {
        [ONLY_TRANSMIT] = "FI_TRANSMIT", [ONLY_RECEIVE] = "FI_RECV"};
    emit_line(self, "set_paused(%d, %s, %s);", rank_of(action),
              action_has(action, FIELD_ONLY) ? queues[action_number(action, FIELD_ONLY, 0)]
                                             : "FI_TRANSMIT | FI_RECV",
              action->step->kind == STEP_PAUSE ? "true" : "false");
}

static void translate_freeze(struct translation *self, const struct action *action)
{
    emit_line(self, "set_frozen(%d, %s);", rank_of(action),
              action->step->kind == STEP_FREEZE ? "true" : "false");
}

static void translate_loss(struct translation *self, const struct action *action)
{
    emit_line(self, "%s_rank(%d);", step_specs[action->step->kind].name, rank_of(action));
}

static void translate_return(struct translation *self, const struct action *action)
{
    static const char *const addresses[] = {[ADDRESS_NEW] = "NEW_ADDRESS",
                                            [ADDRESS_SAME] = "SAME_ADDRESS",
                                            [ADDRESS_REINSERT] = "REINSERTED_ADDRESS"};
    uint64_t address = action_number(action, FIELD_ADDRESS, ADDRESS_NEW);
    if (address != ADDRESS_NEW)
        translation_use(self, "old-address");
    emit_line(self, "%s_rank(%d, %s);", step_specs[action->step->kind].name, rank_of(action),
              addresses[address]);
}

static void translate_sleep(struct translation *self, const struct action *action)
{
    emit_line(self, "sleep_ms(%s);",
              c_milliseconds((int64_t)action_number(action, FIELD_TIME, 0)).text);
}

/* Its values are constants by now, so a program would prove nothing by testing them. */
static void translate_condition(struct translation *self, const struct action *action)
{
    if (!action_flag(action, FIELD_THAT))
        translation_refuse(self, &action->step->position,
                           "cannot export the step '%s', which is false whatever the provider does",
                           step_specs[action->step->kind].name);
}

static void translate_loop(struct translation *self, const struct action *action, uint64_t times)
{
    double rounds = self->rounds;
    self->rounds *= (double)times;
    emit_line(self, "for (long round = 0; round < %" PRIu64 "; round++) {", times);
    self->depth++;
    translate_steps(self, &action->step->branches[0]);
    self->depth--;
    emit_line(self, "}");
    self->rounds = rounds;
}

/* Rounds that can differ are written out. */
static void translate_repeat(struct translation *self, const struct action *action)
{
    uint64_t times = action_number(action, FIELD_TIMES, 0);
    struct loop_variable variable = {self->scope.loops, .name = action_text(action, FIELD_AS)};
    if (action_has(action, FIELD_DURATION))
        translation_refuse(self, action_position(action, FIELD_DURATION),
                           "cannot export 'duration' of the step 'repeat'; give it 'times'");
    if (!variable.name && times)
        translate_loop(self, action, times);
    for (uint64_t round = 0; variable.name && round < times && self->step_count++ <= MOST_STEPS;
         round++) {
        variable.value = value_integer(round);
        self->scope.loops = &variable;
        fputc('\n', self->output);
        emit_line(self, "/* Round %" PRIu64 " */", round);
        translate_steps(self, &action->step->branches[0]);
        self->scope.loops = variable.outer;
    }
}

/* Steps without a row are refused. */
static translator *const translators[STEP_KIND_COUNT] = {
    [STEP_SEND] = translate_post,         [STEP_RECV] = translate_post,
    [STEP_PEEK] = translate_post,         [STEP_WRITE] = translate_post,
    [STEP_READ] = translate_post,         [STEP_CANCEL] = translate_cancel,
    [STEP_WAIT] = translate_wait,         [STEP_ALLOC] = translate_alloc,
    [STEP_FREE] = translate_free,         [STEP_REMAP] = translate_remap,
    [STEP_REGISTER] = translate_register, [STEP_DEREGISTER] = translate_deregister,
    [STEP_PAUSE] = translate_pause,       [STEP_RESUME] = translate_pause,
    [STEP_FREEZE] = translate_freeze,     [STEP_THAW] = translate_freeze,
    [STEP_KILL] = translate_loss,         [STEP_CLOSE] = translate_loss,
    [STEP_RESTART] = translate_return,    [STEP_REOPEN] = translate_return,
    [STEP_SLEEP] = translate_sleep,       [STEP_CHECK] = translate_condition,
    [STEP_REQUIRE] = translate_condition, [STEP_REPEAT] = translate_repeat,
};

static void print_value(FILE *stream, const struct node *node)
{
    fputs(node->kind == NODE_LIST ? "[" : node->text, stream);
    for (size_t i = 0; i < node->count; i++) {
        fputs(i ? ", " : "", stream);
        print_value(stream, node->items[i]);
    }
    fputs(node->kind == NODE_LIST ? "]" : "", stream);
}

/* The step much as the scenario has it. */
static void emit_comment(struct translation *self, const struct step *step)
{
    struct bytes text = {0};
    FILE *stream = memory_stream(&text.data, &text.size);
    fprintf(stream, "%s:%d: %s {", EXPORT_SCENARIO, step->position.line,
            step_specs[step->kind].name);
    for (int field = 0, shown = 0; field < FIELD_TOTAL; field++) {
        if (!step->fields[field] || field_specs[field].type == TYPE_STEPS)
            continue;
        fprintf(stream, "%s%s: ", shown++ ? ", " : "", field_specs[field].name);
        print_value(stream, scope_substitute(&self->scope, step->fields[field]));
    }
    fputc('}', stream);
    fclose(stream);
    quote_c_comment(self->output, self->depth * INDENT_COLUMNS, "/*", text.data, " */");
    free(text.data);
}

static bool is_within_limits(const struct translation *self)
{
    return self->step_count <= MOST_STEPS &&
           self->operations + self->buffers + self->regions <= MOST_OPERATIONS &&
           self->operation_bytes + 2 * self->buffer_bytes <= MOST_BYTES;
}

/* It changes nothing, so a program can do without it unless it is what failed. */
static bool only_observes(const struct translation *self, const struct step *step)
{
    return (step->kind == STEP_CHECK || step->kind == STEP_SAMPLE) &&
           step->position.line != json_get_integer(self->bug->result, "line");
}

static void translate_step(struct translation *self, const struct step *step, bool is_first)
{
    const char *name = step_specs[step->kind].name;
    struct action action;
    enum step_fate fate = STEP_RUNS;
    struct error error;
    if (!action_evaluate(step, &self->scope, &action, &fate, &error)) {
        translation_refuse(self, &step->position, "cannot export the step '%s': %.900s", name,
                           error.text);
    } else if (fate == STEP_IS_LEFT_OUT) {
        return;
    } else if (only_observes(self, step)) {
        fputs(is_first ? "" : "\n", self->output);
        emit_comment(self, step);
        emit_line(self, "/* Left out: it only observes, and is not what failed. */");
    } else if (!translators[step->kind]) {
        translation_refuse(self, &step->position, "cannot export the step '%s'", name);
    } else if (*action.unknown_variable) {
        translation_refuse(self, &step->position,
                           "cannot export the step '%s', which depends on $%s", name,
                           action.unknown_variable);
    } else {
        fputs(is_first ? "" : "\n", self->output);
        emit_comment(self, step);
        translation_use(self, name);
        translators[step->kind](self, &action);
    }
}

void translate_steps(struct translation *self, const struct step_list *list)
{
    long start = ftell(self->output);
    for (size_t i = 0; i < list->count && is_within_limits(self); i++) {
        const struct step *step = &list->steps[i];
        self->step_count++;
        translate_step(self, step, ftell(self->output) == start);
        if (!is_within_limits(self) && !self->is_too_large)
            translation_refuse(self, &step->position,
                               "cannot export the step '%s': a program holds at most %d steps, "
                               "%d operations and 2 GiB",
                               step_specs[step->kind].name, MOST_STEPS, MOST_OPERATIONS);
        self->is_too_large = !is_within_limits(self);
    }
}
