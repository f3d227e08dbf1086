#include "target/site.h"

#include "agent/message.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static bool is_name(const char *name, size_t length, const char *wanted)
{
    return length == strlen(wanted) && memcmp(name, wanted, length) == 0;
}

/* Gives the path without "." and empty names, and its number of names. Where `may_climb`, it may
 * open with ".."; a later ".." could follow a symlink, so its end cannot be told from the text. */
static bool clean_path(const char *path, size_t size, size_t may_climb, buffer *clean,
                       size_t *depth, failure *why)
{
    if (strlen(path) != size)
        return bad_input(why, "a path cannot hold a NUL");
    if (size == 0 || size > MAX_SITE_PATH)
        return bad_input(why, "a path must be 1 to %d bytes long", MAX_SITE_PATH);
    if (*path == '/')
        return bad_input(why, "\"%s\" is outside the case's folder; paths are relative", path);
    *depth = 0;
    for (const char *name = path; *name; name += *name == '/') {
        size_t length = strcspn(name, "/");
        if (length > NAME_MAX)
            return bad_input(why, "a file name is longer than the limit of %d bytes", NAME_MAX);
        if (is_name(name, length, "..")) {
            if (*depth > 0 || may_climb-- == 0)
                return bad_input(why, "the \"..\" in \"%s\" could lead outside the case's folder",
                                 path);
        } else if (length && !is_name(name, length, ".")) {
            buffer_add(clean, "/", (*depth)++ > 0);
            buffer_add(clean, name, length);
        }
        name += length;
    }
    return true;
}

static bool is_directory(const site_entry *entry)
{
    return strcmp(entry->kind, ENTRY_DIRECTORY) == 0;
}

static bool is_inside(const site_entry *inner, const site_entry *outer)
{
    return starts_with(inner->path, outer->path) && inner->path[strlen(outer->path)] == '/';
}

static bool check_clash(const site_entry *a, const site_entry *b, failure *why)
{
    if (is_inside(a, b) && !is_directory(b))
        return bad_input(why, "\"%s\" would be written through the %s \"%s\"", a->path, b->kind,
                         b->path);
    bool same = strcmp(a->kind, b->kind) == 0 && a->size == b->size &&
                memcmp(a->content, b->content, a->size) == 0;
    return strcmp(a->path, b->path) != 0 || (same && strcmp(a->kind, ENTRY_SYMLINK) != 0) ||
           bad_input(why, "\"%s\" is given twice, as a %s and a %s", a->path, a->kind, b->kind);
}

bool site_add_entry(site_setup *site, const char *kind, const char *path, size_t path_size,
                    const char *content, size_t size, failure *why)
{
    if (site->entries.count == MAX_SITE_ENTRIES)
        return bad_input(why, "more than the limit of %d files", MAX_SITE_ENTRIES);
    site_entry *entry = arena_allocate(&site->memory, sizeof *entry);
    *entry = (site_entry){kind, arena_copy(&site->memory, path, path_size),
                          arena_copy(&site->memory, content, size), size};
    buffer clean = {0};
    size_t depth = 0;
    bool good = clean_path(entry->path, path_size, 0, &clean, &depth, why) &&
                (depth > 0 || is_directory(entry) || bad_input(why, "the path names no file"));
    entry->path = arena_copy(&site->memory, clean.data, clean.size);
    if (good && strcmp(kind, ENTRY_SYMLINK) == 0)
        good = clean_path(entry->content, size, depth - 1, &clean, &depth, why);
    buffer_free(&clean);
    for (size_t i = 0; good && i < site->entries.count; i++)
        good = check_clash(entry, site->entries.items[i], why) &&
               check_clash(site->entries.items[i], entry, why);
    if (good)
        list_add(&site->entries, entry);
    return good;
}

bool template_value_is_safe(const json_t *value, failure *why)
{
    const unsigned char *text = (const unsigned char *)json_string_value(value);
    for (size_t i = 0; i < json_string_length(value); i++)
        if (iscntrl(text[i]) || strchr("\"'`;{}#$<>", text[i]) ||
            (text[i] == '\\' && !isdigit(text[i + 1])))
            return bad_input(why, "byte 0x%02x cannot go into a target's configuration", text[i]);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!template_value_is_safe(json_array_get(value, i), why))
            return false;
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        if (!template_value_is_safe(member, why))
            return false;
    return true;
}

bool site_add_value(site_setup *site, const char *name, json_t *value, failure *why)
{
    if (!site->values)
        site->values = json_object();
    bool safe = template_value_is_safe(value, why);
    json_object_set_new(site->values, name, value);
    return safe;
}

void site_seal(site_setup *site)
{
    if (!site->entries.count && !site->values && !site->settings)
        return;
    enum { USUAL_SIZE = 4000 };
    message whole = {0};
    buffer_reserve(&whole.fields, USUAL_SIZE);
    for (size_t i = 0; i < site->entries.count; i++) {
        const site_entry *entry = site->entries.items[i];
        message_add_text(&whole, entry->kind);
        message_add_text(&whole, entry->path);
        message_add(&whole, entry->content, entry->size);
    }
    if (site->values)
        json_add(&whole.fields, site->values);
    if (site->settings)
        json_add(&whole.fields, site->settings);
    site->identity = digest_of(whole.fields.data, whole.fields.size);
    message_free(&whole);
}

void site_free(site_setup *site)
{
    list_free(&site->entries, NULL);
    json_decref(site->values);
    arena_free(&site->memory);
}
