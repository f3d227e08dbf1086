#include "stage/prompt.h"

#include "base/bytes.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/places.h"
#include "spec/pages.h"
#include "stage/driver_view.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROMPT_FILE_SIZE = 1 << 20 };

static char *prompt_path(const stage_tools *tools, const char *name, bool released)
{
    if (tools->prompt_folder) {
        char *own = format_text("%s/%s.md", tools->prompt_folder, name);
        if (is_file(own))
            return own;
        free(own);
    }
    char *relative = format_text("llm/prompts/%s%s.md", released ? "0.1.0/" : "", name);
    char *path = bundled_path(relative);
    free(relative);
    return path;
}

static char *prompt_read(const stage_tools *tools, const char *name, bool released, failure *why)
{
    char *path = prompt_path(tools, name, released);
    buffer raw = {0}, text = {0};
    list lines = {0};
    bool read =
        file_read(path, MAX_PROMPT_FILE_SIZE, &raw, why) &&
        (lines_from_text(buffer_text(&raw), raw.size, &lines, why) || failed_at(why, "%s: ", path));
    for (size_t i = 0; i < lines.count; i++)
        buffer_format(&text, "%s\n", (char *)lines.items[i]);
    list_free(&lines, free);
    buffer_free(&raw);
    free(path);
    return read ? buffer_take(&text) : NULL;
}

void prompt_set(json_t *values, const char *name, buffer *text)
{
    while (text->size && text->data[text->size - 1] == '\n')
        buffer_resize(text, text->size - 1);
    json_object_set_new(values, name, text_to_json(buffer_text(text)));
    buffer_free(text);
}

static bool add_fragment(const stage_tools *tools, const char *name, wording *words, failure *why)
{
    json_t *values = words->values;
    char *pattern = prompt_read(tools, name, words->released, why);
    char *filled = pattern ? template_fill_prose(pattern, values, why) : NULL;
    bool added = filled || (pattern && failed_at(why, "%s.md: ", name));
    if (added) {
        buffer text = {0};
        buffer_add_text(&text, filled);
        prompt_set(values, name, &text);
    }
    free(filled);
    free(pattern);
    return added;
}

bool wording_open(wording *words, const stage_tools *tools, failure *why)
{
    words->values =
        words->released ? driver_as_released(tools->driver, why) : driver_as_shown(tools->driver);
    return words->values && add_fragment(tools, "format", words, why) &&
           add_fragment(tools, "rules", words, why) &&
           (words->pattern = prompt_read(tools, words->name, words->released, why)) &&
           (words->retry_pattern = prompt_read(tools, "retry", words->released, why)) &&
           (strstr(words->pattern, "{{items}}") ||
            bad_input(why, "%s.md: the prompt must hold {{items}}", words->name));
}

char *wording_fill(wording *words, const char *complaint, failure *why)
{
    char *first = template_fill_prose(words->pattern, words->values, why);
    if (!first)
        (void)failed_at(why, "%s.md: ", words->name);
    if (!first || !complaint)
        return first;
    json_object_set_new(words->values, "complaint", text_to_json(complaint));
    char *more = template_fill_prose(words->retry_pattern, words->values, why);
    char *prompt = more ? format_text("%s\n%s", first, more) : NULL;
    if (!more)
        (void)failed_at(why, "retry.md: ");
    free(more);
    free(first);
    return prompt;
}

void wording_close(wording *words)
{
    json_decref(words->values);
    free(words->retry_pattern);
    free(words->pattern);
}
