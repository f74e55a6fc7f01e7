#include "fabdiag/util/document.h"

#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

#include <iconv.h>
#include <string.h>
#include <yaml.h>

struct reader {
    yaml_parser_t parser;
    struct arena *arena;
    const char *file;
    struct bytes source;
    json_t *anchor_numbers; /* name to index in `anchored` */
    ARRAY(const struct node *) anchored;
    size_t nodes;
    size_t text_bytes;
    struct error *error;
};

struct children {
    ARRAY(const struct node *) keys;
    ARRAY(const struct node *) items;
};

static struct position position_of(const struct reader *reader, yaml_mark_t mark)
{
    return (struct position){reader->file, (int)mark.line + 1, (int)mark.column + 1};
}

/* Encoding errors come with a byte offset instead of a line. */
static struct position position_of_offset(const struct reader *reader, size_t offset)
{
    struct position position = {reader->file, 1, 1};
    for (size_t i = 0; i < offset && i < reader->source.size; i++) {
        bool newline = reader->source.data[i] == '\n';
        position.line += newline;
        position.column = newline ? 1 : position.column + 1;
    }
    return position;
}

static const char *line_start(const struct reader *reader, int line)
{
    const char *at = reader->source.data;
    while (--line > 0 && (at = strchr(at, '\n')))
        at++;
    return at ? at : "";
}

static bool line_starts_with_tab(const struct reader *reader, int line)
{
    const char *start = line_start(reader, line);
    return start[strspn(start, " -")] == '\t';
}

static bool line_has(const struct reader *reader, int line, const char *part)
{
    const char *start = line_start(reader, line);
    return memmem(start, strcspn(start, "\n"), part, strlen(part)) != NULL;
}

static bool starts_tag(const struct reader *reader, yaml_mark_t mark)
{
    const char *start = line_start(reader, (int)mark.line + 1);
    return mark.column < strcspn(start, "\n") && start[mark.column] == '!';
}

/* YAML would drop the '!', and whatever is joined to it, from the value. */
static bool refuse_tag(const struct reader *reader, struct position position)
{
    return error_at(reader->error, position,
                    "'!' starts a YAML tag, and fabdiag takes none; did you mean 'not'? Text that "
                    "starts with '!' needs quotes");
}

static bool describe_syntax_error(const struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        struct position position = position_of_offset(reader, parser->problem_offset);
        return error_at(reader->error, position, "%s; save the file as UTF-8 text", problem);
    }
    struct position position = position_of(reader, parser->problem_mark);
    if (line_starts_with_tab(reader, position.line))
        return error_at(reader->error, position, "a tab indents this line; YAML needs spaces");
    if (line_has(reader, position.line, "\u00a0") || line_has(reader, position.line - 1, ":\u00a0"))
        return error_at(reader->error, position,
                        "there is a no-break space here or on the line before, as in text copied "
                        "from a web page; YAML needs plain spaces");
    if (text_starts_with(line_start(reader, position.line), "```"))
        return error_at(reader->error, position, "this is a Markdown code fence; remove the line");
    if (parser->context && starts_tag(reader, parser->context_mark))
        return refuse_tag(reader, position_of(reader, parser->context_mark));
    if (!parser->context)
        return error_at(reader->error, position,
                        "%s; check the indentation, and quote text with ': '", problem);
    return error_at(reader->error, position, "%s (%s from line %zu)", problem, parser->context,
                    parser->context_mark.line + 1);
}

static bool next_event(struct reader *reader, yaml_event_t *event)
{
    if (yaml_parser_parse(&reader->parser, event))
        return true;
    if (reader->parser.error == YAML_MEMORY_ERROR)
        allocated(NULL);
    return describe_syntax_error(reader);
}

static bool within_limits(struct reader *reader, size_t nodes, int depth, struct position position)
{
    reader->nodes += nodes;
    if (reader->nodes > DOCUMENT_MAX_NODES)
        return error_at(reader->error, position,
                        "the file exceeds the limit of 100,000 nodes, counting aliases in full");
    if (reader->text_bytes > DOCUMENT_MAX_TEXT_BYTES)
        return error_at(reader->error, position,
                        "the file exceeds the limit of 4 MiB of text, counting aliases in full");
    return depth <= DOCUMENT_MAX_DEPTH ||
           error_at(reader->error, position, "nesting exceeds the limit of 32 levels");
}

static const struct node **keep_nodes(struct reader *reader, const struct node **nodes,
                                      size_t count)
{
    const struct node **kept = arena_allocate(reader->arena, count, sizeof *kept);
    return nodes ? memcpy(kept, nodes, count * sizeof *kept) : kept;
}

static void adopt_children(struct reader *reader, struct node *node, struct children *children)
{
    node->count = children->items.count;
    node->items = keep_nodes(reader, children->items.items, node->count);
    node->keys = keep_nodes(reader, children->keys.items, children->keys.count);
    for (size_t i = 0; i < node->count; i++)
        node->height = LARGER(node->height, node->items[i]->height + 1);
    free(children->items.items);
    free(children->keys.items);
}

/* Keys written in the map itself win over merged ones, and earlier merges over later. */
static bool merge_into(struct reader *reader, struct children *map, const struct node *merged,
                       json_t *seen)
{
    for (size_t i = 0; i < node_length(merged); i++) {
        const struct node *source = node_item(merged, i);
        if (!node_require(source, NODE_MAP, "what '<<' merges", reader->error))
            return false;
        for (size_t k = 0; k < source->count; k++) {
            if (json_object_get(seen, source->keys[k]->text))
                continue;
            json_set_integer(seen, source->keys[k]->text, 0);
            ARRAY_PUSH(map->keys, source->keys[k]);
            ARRAY_PUSH(map->items, source->items[k]);
        }
    }
    return true;
}

static bool accept_key(struct reader *reader, const struct node *key, json_t *seen)
{
    if (key->kind != NODE_SCALAR)
        return error_at(reader->error, key->position, "a key must be a word, not a list or map");
    if (strstr(key->text, "\u00a0"))
        return error_at(reader->error, key->position,
                        "there is a no-break space here, as in text copied from a web page; YAML "
                        "needs plain spaces");
    if (json_object_get(seen, key->text))
        return error_at(reader->error, key->position, "duplicate key '%s', first given on line %d",
                        key->text, (int)json_get_integer(seen, key->text));
    json_set_integer(seen, key->text, key->position.line);
    return true;
}

static bool read_node(struct reader *reader, int depth, const struct node **result);

static bool read_pairs(struct reader *reader, int depth, struct children *map)
{
    json_t *seen = json_object();
    const struct node *merged = NULL;
    const struct node *key = NULL;
    const struct node *value = NULL;
    bool ok = true;
    while ((ok = read_node(reader, depth, &key)) && key &&
           (ok = accept_key(reader, key, seen) && read_node(reader, depth, &value))) {
        if (text_equal(key->text, "<<")) {
            merged = value;
        } else {
            ARRAY_PUSH(map->keys, key);
            ARRAY_PUSH(map->items, value);
        }
    }
    ok = ok && merge_into(reader, map, merged, seen);
    json_decref(seen);
    return ok;
}

static bool read_items(struct reader *reader, int depth, struct children *list)
{
    for (const struct node *item = NULL; read_node(reader, depth, &item);) {
        if (!item)
            return true;
        ARRAY_PUSH(list->items, item);
    }
    return false;
}

static bool read_collection(struct reader *reader, int depth, struct node *node)
{
    struct children children = {0};
    bool ok = (node->kind == NODE_MAP ? read_pairs : read_items)(reader, depth + 1, &children);
    adopt_children(reader, node, &children);
    return ok;
}

static bool read_scalar(struct reader *reader, const yaml_event_t *event, struct node *node)
{
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length)
        return error_at(reader->error, node->position, "text must not contain a NUL character");
    node->text = arena_copy(reader->arena, text);
    reader->text_bytes += event->data.scalar.length;
    node->is_empty = !*text && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    return true;
}

static bool follow_alias(struct reader *reader, const yaml_event_t *event, int depth,
                         const struct node **result)
{
    const char *name = (const char *)event->data.alias.anchor;
    struct position position = position_of(reader, event->start_mark);
    if (!json_object_get(reader->anchor_numbers, name) || !reader->anchored.items)
        return error_at(reader->error, position, "no anchor '&%s' ends before this alias", name);
    *result = reader->anchored.items[json_get_integer(reader->anchor_numbers, name)];
    reader->text_bytes += (*result)->text_bytes;
    return within_limits(reader, (*result)->weight, depth + (*result)->height, position);
}

static bool build_node(struct reader *reader, const yaml_event_t *event, int depth,
                       const struct node **result)
{
    struct node *node = arena_allocate(reader->arena, 1, sizeof *node);
    *node = (struct node){.position = position_of(reader, event->start_mark), .text = ""};
    const yaml_char_t *anchor = NULL;
    const yaml_char_t *tag = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        tag = event->data.scalar.tag;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        node->is_flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        anchor = event->data.sequence_start.anchor;
        tag = event->data.sequence_start.tag;
    } else {
        node->kind = NODE_MAP;
        node->is_flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        anchor = event->data.mapping_start.anchor;
        tag = event->data.mapping_start.tag;
    }
    if (tag)
        return refuse_tag(reader, node->position);
    size_t nodes_before = reader->nodes;
    size_t bytes_before = reader->text_bytes;
    if (!within_limits(reader, 1, depth, node->position) ||
        !(node->kind == NODE_SCALAR ? read_scalar(reader, event, node)
                                    : read_collection(reader, depth, node)))
        return false;
    node->weight = reader->nodes - nodes_before;
    node->text_bytes = reader->text_bytes - bytes_before;
    if (anchor) {
        json_set_integer(reader->anchor_numbers, (const char *)anchor,
                         (int64_t)reader->anchored.count);
        ARRAY_PUSH(reader->anchored, node);
    }
    *result = node;
    return true;
}

/* Sets *result to NULL at the end of the enclosing list, map or stream. */
static bool read_node(struct reader *reader, int depth, const struct node **result)
{
    *result = NULL;
    yaml_event_t event;
    for (;; yaml_event_delete(&event)) {
        if (!next_event(reader, &event))
            return false;
        if (event.type != YAML_STREAM_START_EVENT && event.type != YAML_DOCUMENT_START_EVENT &&
            event.type != YAML_DOCUMENT_END_EVENT)
            break;
    }
    bool ok = true;
    if (event.type == YAML_ALIAS_EVENT)
        ok = follow_alias(reader, &event, depth, result);
    else if (event.type == YAML_SCALAR_EVENT || event.type == YAML_SEQUENCE_START_EVENT ||
             event.type == YAML_MAPPING_START_EVENT)
        ok = build_node(reader, &event, depth, result);
    yaml_event_delete(&event);
    return ok;
}

const struct node *document_parse(struct arena *arena, const char *file, struct bytes source,
                                  struct error *error)
{
    struct node *documents = arena_allocate(arena, 1, sizeof *documents);
    *documents = (struct node){NODE_LIST, {arena_copy(arena, file), 1, 1}, .text = ""};
    if (source.size > DOCUMENT_MAX_BYTES) {
        error_describe(error, &documents->position, "the file exceeds the limit of 1 MiB");
        return NULL;
    }
    struct reader reader = {.arena = arena,
                            .file = documents->position.file,
                            .source = source,
                            .anchor_numbers = json_object(),
                            .error = error};
    allocated(yaml_parser_initialize(&reader.parser) ? &reader.parser : NULL);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source.data, source.size);
    bool ok = read_collection(&reader, -1, documents);
    yaml_parser_delete(&reader.parser);
    json_decref(reader.anchor_numbers);
    free(reader.anchored.items);

    size_t kept = 0;
    for (size_t i = 0; i < documents->count; i++)
        if (!documents->items[i]->is_empty)
            documents->items[kept++] = documents->items[i];
    documents->count = kept;
    return ok ? documents : NULL;
}

bool document_is_wide(struct bytes source)
{
    yaml_parser_t parser;
    yaml_token_t start;
    allocated(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)source.data, source.size);
    bool is_wide =
        yaml_parser_scan(&parser, &start) && start.data.stream_start.encoding != YAML_UTF8_ENCODING;
    yaml_parser_delete(&parser);
    return is_wide;
}

char *document_text(struct bytes source)
{
    size_t room = 2 * source.size;
    char *text = allocate(room + 1, 1);
    iconv_t converter = iconv_open("UTF-8", document_is_wide(source) ? "UTF-16" : "UTF-8");
    iconv(converter, &source.data, &source.size, &(char *){text}, &room);
    iconv_close(converter);
    if (text_starts_with(text, "\xef\xbb\xbf"))
        memmove(text, text + 3, strlen(text + 3) + 1);
    return text;
}
