#include "explore/edits.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A name and its value read as the line that they make. False for anything but texts. */
static bool add_as_text(buffer *out, const json_t *schema, json_t *value, bool *is_pair)
{
    schema = schema_that_fits(schema, value);
    if (json_object_get(schema, "enum"))
        return false;
    if (!value || typed_bytes(schema, value, out))
        return true;
    *is_pair = json_array_size(value) == 2 && json_integer_at(schema, "maxItems", 0) == 2;
    for (size_t i = 0; *is_pair && i < 2; i++) {
        *is_pair = typed_bytes(element_schema(schema, i), json_array_get(value, i), out);
        buffer_add_text(out, i ? "\n" : ": ");
    }
    return *is_pair;
}

void add_sort(buffer *out, const json_t *schema, const json_t *object, const json_t *other)
{
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *key = json_string_value(json_array_get(required, i));
        const json_t *rule = member_schema(schema, key), *value = json_object_get(object, key);
        if (json_is_object(value) && !other)
            add_sort(out, rule, value, NULL);
        if (value && (!other || json_equal(value, json_object_get(other, key))) &&
            (json_object_get(rule, "enum") || json_integer_at(rule, "maximum", 256) < 256)) {
            buffer_add_text(out, " ");
            json_add_plain(out, value);
        }
    }
}

static json_t *or_default(const place *at, json_t *value)
{
    return value || !at->key ? value : json_object_get(at->schema, "default");
}

static void visit_value(const place *at, const place *whole, const char *path, const char *owner,
                        edit_visitor *visit, void *context)
{
    edit found = {at, whole, path, owner, .is_lines = false};
    bool is_pair = false;
    bool are_texts = add_as_text(&found.before, at->schema, or_default(at, at->before), &is_pair) &&
                     add_as_text(&found.after, at->schema, or_default(at, at->after), &is_pair);
    const buffer *plainer = found.before.size ? &found.before : &found.after;
    found.is_lines = is_pair || memchr(buffer_text(plainer), '\n', plainer->size);
    /* An element that comes or goes is like a line. */
    if (are_texts && !at->key && !found.is_lines && !(at->before && at->after))
        buffer_add_text(at->before ? &found.before : &found.after, "\n");
    buffer_resize(&found.before, are_texts ? found.before.size : 0);
    buffer_resize(&found.after, are_texts ? found.after.size : 0);
    visit(context, &found);
    buffer_free(&found.before);
    buffer_free(&found.after);
}

static void visit_place(const place *at, const place *whole, const char *path, const char *owner,
                        edit_visitor *visit, void *context)
{
    if (!at->edits)
        return;
    char *inner = format_text("%s%s%s", path, *path && at->key ? "." : "", text_or(at->key, ""));
    buffer sort = {0};
    if (at->form == FORM_OBJECT && *inner && at->before)
        add_sort(&sort, at->schema, at->after, at->before);
    if (at->form == FORM_VALUE || at->form == FORM_LINES)
        visit_value(at, whole, inner, owner, visit, context);
    else
        for (size_t i = 0; i < at->parts.count; i++)
            visit_place(at->parts.items[i], at, inner, sort.size ? sort.data : owner, visit,
                        context);
    buffer_free(&sort);
    free(inner);
}

void each_edit(const place *change, edit_visitor *visit, void *context)
{
    visit_place(change, NULL, "", "", visit, context);
}

view line_around(const buffer *text, size_t at)
{
    const char *all = buffer_text(text), *start = memrchr(all, '\n', at);
    const char *end = memchr(all + at, '\n', text->size - at);
    start = start ? start + 1 : all;
    return (view){start, (size_t)((end ? end + 1 : all + text->size) - start)};
}

bool is_whole_lines(const buffer *text, size_t start, size_t size)
{
    return size && text->data[start + size - 1] == '\n' &&
           (!start || text->data[start - 1] == '\n');
}

static bool has_line_from(const buffer *text, view start)
{
    for (size_t at = 0; at + start.size <= text->size; at += line_around(text, at).size)
        if (strncasecmp(buffer_text(text) + at, start.data, start.size) == 0)
            return true;
    return false;
}

bool has_namesake(const edit *found, view line)
{
    /* A colon that opens the line belongs to the name. */
    const char *colon = line.size ? memchr(line.data + 1, ':', line.size - 1) : NULL;
    if (!colon || memchr(line.data, ' ', (size_t)(colon - line.data)))
        return false;
    view name = {line.data, (size_t)(colon + 1 - line.data)};
    bool has = has_line_from(&found->before, name);
    for (size_t i = 0; !found->at->key && found->whole && i < found->whole->parts.count; i++) {
        const place *sibling = found->whole->parts.items[i];
        buffer text = {0};
        bool is_pair;
        has |= add_as_text(&text, sibling->schema, sibling->before, &is_pair) &&
               has_line_from(&text, name);
        buffer_free(&text);
    }
    return has;
}

bool is_binary(const edit *found)
{
    return !is_text(found->before.size ? &found->before : &found->after) && !is_text(&found->after);
}
