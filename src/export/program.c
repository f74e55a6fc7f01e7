/* The whole program: the case's heading, settings and steps within the fixed part. */
#include "quoting.h"
#include "template.h"
#include "translation.h"

/* Results are known only while a case runs, so they stay unknown here. */
static bool look_up(void *context, const char *name, const char *field, struct value *value,
                    struct error *error)
{
    const struct translation *self = context;
    (void)error;
    *value = field ? value_unknown(phrase("%s.%s", name, field).text)
                   : value_from_json(self->variables, name, name);
    return true;
}

static void print_paragraph(FILE *stream, const char *opening, char *text)
{
    quote_c_comment(stream, 0, opening, text, "");
    fputs(" *\n", stream);
    free(text);
}

static void print_heading(FILE *stream, const struct bug *bug)
{
    const json_t *result = bug->result;
    print_paragraph(stream, "/*",
                    text_format("%s on %s, with libfabric %s. %s", json_get_text(result, "id"),
                                json_get_text(result, "provider"),
                                json_get_text(bug->run, "libfabric"), bug->point->scenario->about));
    print_paragraph(stream, " *",
                    text_format("fabdiag saw this failure: %s: %s", json_get_text(result, "kind"),
                                json_get_text(result, "message")));
    fputs(" *     cc -g -o reproduce " EXPORT_PROGRAM " -lfabric\n"
          " *     ./reproduce [PROVIDER [LOCAL_IP_ADDRESS]]\n"
          " *\n"
          " * Start reading at steps(), at the end. The rest forks the ranks, keeps them reading\n"
          " * their queues and checks what libfabric does. The exit status is 1 for a failure, 0\n"
          " * for none, and 2 if the steps cannot run here. */\n",
          stream);
}

static void print_steps(FILE *stream, struct translation *self)
{
    self->output = stream;
    fputs("/* ---- The steps. Each starts when the one before has ended. ---- */\n\n"
          "void steps(void)\n{\n",
          stream);
    translate_steps(self, &self->bug->point->scenario->steps);
    fputs("}\n", stream);
}

static FILE *open_part(struct bytes *text)
{
    return memory_stream(&text->data, &text->size);
}

static void close_part(FILE *stream, struct bytes *text, json_t *parts, const char *name)
{
    fclose(stream);
    json_set_text(parts, name, text->data);
    free(text->data);
}

static char *assemble(struct translation *self, const struct setup *setup,
                      const struct survey *survey, struct error *error)
{
    json_t *parts = json_object();
    struct bytes text = {0};
    translate_keys(self, setup, survey);
    FILE *stream = open_part(&text);
    print_steps(stream, self);
    close_part(stream, &text, parts, "steps.h");
    translate_checks(self);
    char *whole = NULL;
    if (!self->refusals->all.count) {
        print_settings(stream = open_part(&text), self, setup, survey);
        close_part(stream, &text, parts, "settings.h");
        print_heading(stream = open_part(&text), self->bug);
        close_part(stream, &text, parts, "heading.h");
        whole = template_expand(parts, self->features, error);
    }
    char *program = whole ? template_prune(whole) : NULL;
    free(whole);
    json_decref(parts);
    return program;
}

char *program_text(const struct bug *bug, struct refusals *refusals, struct error *error)
{
    struct translation self = {bug,
                               json_object_get(bug->result, "variables"),
                               scenario_case_scope(bug->point),
                               refusals,
                               .features = json_object(),
                               .extents = json_object(),
                               .depth = 1,
                               .rounds = 1};
    self.scope.look_up = look_up;
    self.scope.context = &self;
    struct setup setup;
    struct survey survey = {0};
    bool ok = setup_evaluate(bug->point, self.variables, &setup, error);
    if (setup.ranks == RANKS_ALL)
        setup.ranks = SMALLER((uint64_t)json_get_integer(self.variables, "ranks"), MAX_RANKS);
    ok = ok && survey_case(bug->point, &setup, setup.ranks, &survey, error);
    if (!ok)
        ARRAY_PUSH(refusals->all, *error);
    char *program = ok ? assemble(&self, &setup, &survey, error) : NULL;
    survey_clear(&survey);
    setup_clear(&setup);
    json_decref(self.features);
    json_decref(self.extents);
    return program;
}
