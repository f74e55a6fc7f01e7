#include "words.h"

#include <ctype.h>
#include <string.h>

struct checker {
    const struct scenario *scenario;
    json_t *vocabularies; /* by variable: its "words", by word_key, and if it has "numbers" too */
    struct error *error;
};

static bool is_flag(const char *word)
{
    return quantity_parse_flag(word, &(bool){false});
}

/* The same for words that compare as equal. */
static struct phrase word_key(const char *word)
{
    bool flag = false;
    struct phrase key = quantity_parse_flag(word, &flag) ? phrase("%d", flag) : phrase("%s", word);
    for (char *at = key.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return key;
}

static json_t *vocabulary_of(struct checker *checker, const char *variable)
{
    json_t *vocabulary = json_object_get(checker->vocabularies, variable);
    if (vocabulary)
        return vocabulary;
    vocabulary = json_pack("{s{}}", "words");
    json_object_set_new_nocheck(checker->vocabularies, variable, vocabulary);
    struct phrase reference = phrase("$%s", variable);
    struct leaves values =
        scenario_leaves(checker->scenario, &(struct node){.text = reference.text});
    ARRAY_EACH(value, values.all) {
        struct comparand side = expression_comparand((*value)->text);
        if (side.kind == COMPARAND_WORD)
            json_object_set_new_nocheck(json_object_get(vocabulary, "words"),
                                        word_key(side.name).text, json_text(side.name));
        else
            json_object_set_new(vocabulary, "numbers", json_true());
    }
    free(values.all.items);
    return vocabulary;
}

static bool refuse_for_number(struct checker *checker, const struct node *node, const char *word)
{
    struct suggestion suggestion = {.wrong = word};
    suggestion_offer(&suggestion, "true");
    suggestion_offer(&suggestion, "false");
    return error_at(checker->error, node->position,
                    "a number is never the word '%s' (a variable starts with '$')%s", word,
                    suggestion.distance <= 1 ? suggestion_text(&suggestion).text : "");
}

static bool check_against_variable(struct checker *checker, const struct node *node,
                                   const char *word, const char *variable)
{
    json_t *vocabulary = vocabulary_of(checker, variable);
    json_t *words = json_object_get(vocabulary, "words");
    if (json_object_get(words, word_key(word).text) ||
        (is_flag(word) && json_get_flag(vocabulary, "numbers")))
        return true;
    if (!json_object_size(words))
        return refuse_for_number(checker, node, word);
    struct suggestion suggestion = {.wrong = word};
    for (void *at = json_object_iter(words); at; at = json_object_iter_next(words, at))
        suggestion_offer(&suggestion, json_string_value(json_object_iter_value(at)));
    return error_at(checker->error, node->position, "$%s is never '%s'%s", variable, word,
                    suggestion_text(&suggestion).text);
}

static bool refuse_two_words(struct checker *checker, const struct node *node, const char *word,
                             const char *other)
{
    bool is_other_meant = node_get(node_get(checker->scenario->root, "matrix"), other);
    return error_at(checker->error, node->position,
                    "'%s' and '%s' are both plain words; did you mean '$%s'?", word, other,
                    is_other_meant ? other : word);
}

static bool check_side(struct checker *checker, const struct node *node,
                       const struct comparand *side, const struct comparand *other)
{
    if (side->kind != COMPARAND_WORD)
        return true;
    if (other->kind == COMPARAND_VARIABLE)
        return check_against_variable(checker, node, side->name, other->name);
    if (is_flag(side->name))
        return true;
    return other->kind == COMPARAND_WORD ? refuse_two_words(checker, node, side->name, other->name)
                                         : refuse_for_number(checker, node, side->name);
}

static bool check_expression(struct checker *checker, const struct node *node)
{
    struct comparisons comparisons = expression_comparisons(node->text);
    bool ok = true;
    ARRAY_EACH(each, comparisons.all)
        ok = ok && check_side(checker, node, &each->sides[0], &each->sides[1]) &&
             check_side(checker, node, &each->sides[1], &each->sides[0]);
    free(comparisons.all.items);
    return ok;
}

/* Where plain text may stand too, only a variable makes it an expression. */
static bool check_tree(struct checker *checker, const struct node *node, bool may_be_text)
{
    static const char *const texts[] = {"name", "about", "rule", "tags", "because", NULL};
    if (node->kind == NODE_SCALAR)
        return (may_be_text && !strchr(node->text, '$')) || check_expression(checker, node);
    for (size_t i = 0; i < node->count; i++) {
        const char *key = node->kind == NODE_MAP && !may_be_text ? node->keys[i]->text : "";
        if (text_index(texts, key) < 0 &&
            !check_tree(checker, node->items[i],
                        may_be_text || text_equal(key, "env") || text_equal(key, "matrix")))
            return false;
    }
    return true;
}

bool words_check(const struct scenario *scenario, struct error *error)
{
    struct checker checker = {scenario, json_object(), error};
    bool ok = check_tree(&checker, scenario->root, false);
    for (size_t i = 0; ok && i < scenario->variable_count; i++)
        ok = check_tree(&checker, scenario->variables[i].values, true);
    json_decref(checker.vocabularies);
    return ok;
}
