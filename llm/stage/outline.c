#include "stage/outline.h"

#include "base/memory.h"

#include <string.h>

static void write_each(buffer *out, const json_t *values, const char *between,
                       void (*write)(buffer *, const json_t *))
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        buffer_add_text(out, i ? between : "");
        write(out, json_array_get(values, i));
    }
}

static void write_if_given(buffer *out, const char *words, const json_t *value)
{
    if (value) {
        buffer_add_text(out, words);
        json_add(out, value);
    }
}

static void write_type(buffer *out, const json_t *schema)
{
    static const char *const bounds[][2] = {{"minimum", " from "},
                                            {"maximum", " to "},
                                            {"minItems", " with at least "},
                                            {"maxItems", " up to "},
                                            {"pattern", " like "}};
    const json_t *type = json_object_get(schema, "type"), *items = json_object_get(schema, "items");
    const json_t *tuple = json_object_get(schema, "prefixItems");
    const json_t *others = json_object_get(schema, "additionalProperties");
    if (json_object_get(schema, "enum"))
        write_each(out, json_object_get(schema, "enum"), "|", json_add);
    else if (json_object_get(schema, "anyOf"))
        write_each(out, json_object_get(schema, "anyOf"), " or ", write_type);
    else if (json_is_array(type))
        write_each(out, type, "|", json_add_plain);
    else
        buffer_add_text(out, json_text_at(schema, "type", "any"));
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        write_if_given(out, bounds[i][1], json_object_get(schema, bounds[i][0]));
    if (tuple || items || json_is_object(others)) {
        buffer_add_text(out, tuple || items ? " [" : " of any names [");
        if (tuple)
            write_each(out, tuple, ", ", write_type);
        else
            write_type(out, items ? items : others);
        buffer_add_text(out, "]");
    }
}

/* The schemas of the objects that a value may be or hold. */
static void list_objects(const json_t *schema, list *objects)
{
    static const char *const ways[] = {"items", "additionalProperties", "anyOf", "prefixItems"};
    if (json_object_size(json_object_get(schema, "properties")))
        list_add(objects, schema);
    for (size_t i = 0; json_is_object(schema) && i < COUNT_OF(ways); i++) {
        const json_t *inner = json_object_get(schema, ways[i]);
        list_objects(inner, objects);
        for (size_t j = 0; j < json_array_size(inner); j++)
            list_objects(json_array_get(inner, j), objects);
    }
}

static void add_members(const json_t *sample, const char *key, json_t *members)
{
    json_array_append(members, json_object_get(sample, key));
    for (size_t i = 0; i < json_array_size(sample); i++)
        add_members(json_array_get(sample, i), key, members);
}

static void write_description(buffer *out, const json_t *schema, outline_detail detail)
{
    const char *text = json_text_at(schema, "description", "");
    const char *end = detail == OUTLINE_BRIEF ? strstr(text, ". ") : NULL;
    if (*text)
        buffer_format(out, " %.*s", (int)(end ? (size_t)(end + 1 - text) : strlen(text)), text);
}

static void write_names(buffer *out, const json_t *schema)
{
    list objects = {0};
    list_objects(schema, &objects);
    const char *key, *before = " {";
    json_t *rule;
    for (size_t i = 0; i < objects.count; i++)
        json_object_foreach (json_object_get(objects.items[i], "properties"), key, rule) {
            buffer_format(out, "%s%s", before, key);
            write_names(out, rule);
            before = ", ";
        }
    buffer_add_text(out, objects.count ? "}" : "");
    list_free(&objects, NULL);
}

static void write_line(buffer *out, const json_t *rule, bool required, outline_detail detail)
{
    if (detail == OUTLINE_BRIEF) {
        write_names(out, rule);
        buffer_add_text(out, ":");
        write_description(out, rule, detail);
    } else {
        buffer_add_text(out, " (");
        write_type(out, rule);
        write_if_given(out, ", default ", json_object_get(rule, "default"));
        buffer_add_text(out, required ? ", required):" : "):");
        write_description(out, rule, detail);
        write_description(out, json_object_get(rule, "items"), detail);
        write_if_given(out, " Example: ", json_array_get(json_object_get(rule, "examples"), 0));
    }
    buffer_add_text(out, "\n");
}

static void write_keys(buffer *out, const json_t *schema, outline_detail detail,
                       const json_t *samples, int depth)
{
    list objects = {0};
    list_objects(schema, &objects);
    const char *key;
    json_t *rule;
    for (size_t i = 0; i < objects.count; i++) {
        const json_t *required = json_object_get(objects.items[i], "required");
        json_object_foreach (json_object_get(objects.items[i], "properties"), key, rule) {
            json_t *members = samples ? json_array() : NULL;
            add_members(samples, key, members);
            if (!samples || json_array_size(members)) {
                buffer_format(out, "%*s- %s", 2 * depth, "", key);
                write_line(out, rule, json_has_text(required, key), detail);
                if (detail == OUTLINE_FULL)
                    write_keys(out, rule, detail, members, depth + 1);
            }
            json_decref(members);
        }
    }
    list_free(&objects, NULL);
}

void outline_write(buffer *out, const json_t *schema, outline_detail detail, const json_t *samples)
{
    if (*json_text_at(schema, "description", ""))
        buffer_format(out, "%s\n", json_text_at(schema, "description", ""));
    write_keys(out, schema, detail, samples, 0);
    if (!json_object_size(json_object_get(schema, "properties")))
        buffer_add_text(out, "(any keys)");
}
