#include "shown_request.h"

#include "fabdiag/scenario/shown_source.h"

#include <string.h>

/* Not the usual placeholder, whose brackets a shell would not take. */
#define HIDDEN "hidden"

static void hide(struct shown_request *shown, const char *name)
{
    if (!json_object_get(shown->defines, name) ||
        text_equal(json_get_text(shown->defines, name), HIDDEN))
        return;
    char *definition = text_format("%s=%s", name, json_get_text(shown->defines, name));
    char *quoted = text_copy("");
    text_add_shell_word(&quoted, definition);
    /* The option may be in the same word, so the quotes around it are left out. */
    char *inner = quoted + strspn(quoted, " '");
    inner[strlen(inner) - (inner > quoted && inner[-1] == '\'')] = '\0';
    const char *place = strstr(shown->command_line, inner);
    if (place) {
        char *line = text_format("%.*s%s=" HIDDEN "%s", (int)(place - shown->command_line),
                                 shown->command_line, name, place + strlen(inner));
        free(shown->command_line);
        shown->command_line = line;
    }
    json_set_text(shown->defines, name, HIDDEN);
    free(quoted);
    free(definition);
}

struct shown_request shown_request_make(const struct run_request *request)
{
    struct shown_request shown = {text_copy(request->command_line),
                                  json_deep_copy(request->overrides)};
    ARRAY_EACH(file, request->selection->files) {
        for (const struct scenario *scenario = (*file)->scenarios;
             scenario < (*file)->scenarios + (*file)->count; scenario++) {
            bool *is_secret = scenario_secret_variables(scenario);
            for (size_t i = 0; i < scenario->variable_count; i++)
                if (is_secret[i])
                    hide(&shown, scenario->variables[i].name);
            free(is_secret);
        }
    }
    return shown;
}

void shown_request_clear(struct shown_request *shown)
{
    free(shown->command_line);
    json_decref(shown->defines);
}
