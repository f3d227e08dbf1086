#include "stage/prompt.h"

#include "base/bytes.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/places.h"
#include "base/text.h"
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

static bool set_filled(wording *words, const char *name, const char *pattern, failure *why)
{
    char *filled = template_fill_prose(pattern, words->values, why);
    if (!filled)
        return failed_at(why, "%s.md: ", name);
    buffer text = {0};
    buffer_add_text(&text, filled);
    prompt_set(words->values, name, &text);
    free(filled);
    return true;
}

static bool add_fragment(const stage_tools *tools, const char *name, wording *words, failure *why)
{
    char *pattern = prompt_read(tools, name, words->released, why);
    bool added = pattern && set_filled(words, name, pattern, why);
    free(pattern);
    return added;
}

void wording_narrow(wording *words, const json_t *inputs, const json_t *observations)
{
    buffer text = {0};
    outline_write(&text, json_object_get(words->values, "case_schema"), words->detail, inputs);
    prompt_set(words->values, "case_keys", &text);
    outline_write(&text, json_object_get(words->values, "observation_schema"), words->detail,
                  observations);
    prompt_set(words->values, "observed_keys", &text);
}

/* Each with the default of the first target that has it. */
static json_t *settings_on_offer(const stage_tools *tools)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < tools->targets->count; i++) {
        const target *each = tools->targets->items[i];
        if (texts_equal(each->driver_name, tools->driver->calls.name))
            json_object_update_missing(settings,
                                       json_object_get(each->description, "case_settings"));
    }
    return settings;
}

static bool add_later_values(wording *words, const stage_tools *tools, failure *why)
{
    json_object_set_new(words->values, "settings", settings_on_offer(tools));
    wording_narrow(words, NULL, NULL);
    return add_fragment(tools, "expect", words, why);
}

bool wording_open(wording *words, const stage_tools *tools, failure *why)
{
    words->values =
        words->released ? driver_as_released(tools->driver, why) : driver_as_shown(tools->driver);
    return words->values && (words->released || add_later_values(words, tools, why)) &&
           (words->format_pattern = prompt_read(tools, "format", words->released, why)) &&
           set_filled(words, "format", words->format_pattern, why) &&
           add_fragment(tools, "rules", words, why) &&
           (words->pattern = prompt_read(tools, words->name, words->released, why)) &&
           (words->retry_pattern = prompt_read(tools, "retry", words->released, why)) &&
           (strstr(words->pattern, "{{items}}") ||
            bad_input(why, "%s.md: the prompt must hold {{items}}", words->name));
}

char *wording_fill(wording *words, const char *complaint, failure *why)
{
    if (!set_filled(words, "format", words->format_pattern, why))
        return NULL;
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
    free(words->format_pattern);
    free(words->retry_pattern);
    free(words->pattern);
}
