#include "model/store.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/provider.h"
#include "model/reply_limit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CACHE_NAME_DIGITS = 32, FILE_NAME_DIGITS = 8 };

static const char answer_ending[] = ".answer.json";
static const char *const kind_names[] = {[REPLY_COMPLETE] = "complete",
                                         [REPLY_CUT_OFF] = "cut_off",
                                         [REPLY_TOO_LONG] = "too_long",
                                         [REPLY_REFUSED] = "refused"};

static char *cache_file(const model *asked, const question *each, size_t limit, const char *effort)
{
    question whole = *each;
    whole.shared_size = 0;
    char *body = provider_request(asked, &whole, limit, effort);
    char *request = format_text("%s\n%s", asked->url, body);
    digest_text name = digest_hex(digest_of(request, strlen(request)), CACHE_NAME_DIGITS);
    free(request);
    free(body);
    return format_text("%s/%s.json", asked->cache_folder, name.text);
}

static question as_released(const question *each)
{
    question worded = *each;
    worded.prompt = each->released_prompt;
    worded.schema = each->released_schema;
    return worded;
}

/* Where a reply may be, best first. One that was made with no --effort serves for any, so that
 * setting it halfway costs nothing. Version 0.1.0 had the limit in the key: the user's, or its own.
 */
static void list_cache_files(const model *asked, const question *each, bool released, list *paths)
{
    const model_settings *settings = &asked->settings;
    const model_settings defaults = {.context_tokens = settings->context_tokens};
    const question former = as_released(each);
    if (!released) {
        if (settings->effort)
            list_add(paths, cache_file(asked, each, 0, settings->effort));
        list_add(paths, cache_file(asked, each, 0, NULL));
    } else if (former.prompt) {
        if (settings->max_reply_tokens)
            list_add(paths, cache_file(asked, &former, settings->max_reply_tokens, NULL));
        list_add(paths, cache_file(asked, &former, reply_room(&defaults), NULL));
    }
}

static bool is_of_kind(const json_t *kept, reply_kind kind)
{
    return texts_equal(json_text_at(kept, "kind", ""), kind_names[kind]);
}

/* A cut that version 0.1.0 kept names no limit, and stands: its halves are paid for. */
static bool has_more_room_now(const model *asked, const json_t *kept)
{
    json_int_t wanted = (json_int_t)reply_limit_wanted(&asked->settings);
    return json_integer_at(kept, "limit", wanted) < wanted;
}

static void cache_look_up(const model *asked, question *each, bool released)
{
    list paths = {0};
    list_cache_files(asked, each, released, &paths);
    for (size_t i = 0; i < paths.count && each->kind == REPLY_PENDING; i++) {
        json_t *kept = json_load_file(paths.items[i], 0, NULL);
        for (reply_kind kind = REPLY_COMPLETE; kind <= REPLY_REFUSED; kind++)
            if (is_of_kind(kept, kind) &&
                (kind != REPLY_CUT_OFF || !has_more_room_now(asked, kept)))
                question_settle(each, kind, json_text_at(kept, "text", ""));
        json_decref(kept);
    }
    list_free(&paths, free);
}

bool cache_keep(const model *asked, const question *each, failure *why)
{
    char *path = cache_file(asked, each, 0, asked->settings.effort);
    json_t *kept =
        json_pack("{ss ss sI ss}", "label", each->label, "kind", kind_names[each->kind], "limit",
                  (json_int_t)reply_limit_wanted(&asked->settings), "text", each->text);
    bool written = json_write_file(path, kept, why);
    json_decref(kept);
    free(path);
    return written;
}

void model_forget(const model *asked, const question *each)
{
    if (!asked->provider || asked->settings.dry_run)
        return;
    list paths = {0};
    list_cache_files(asked, each, each->is_released, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        json_t *kept = json_load_file(paths.items[i], 0, NULL);
        if (is_of_kind(kept, each->kind) && texts_equal(json_text_at(kept, "text", ""), each->text))
            unlink(paths.items[i]);
        json_decref(kept);
    }
    list_free(&paths, free);
}

/* The name holds the prompt's hash, so an answer is never taken for a prompt that has changed. */
static char *files_path(const model *asked, const question *each, const char *ending)
{
    digest hash = digest_of(each->prompt, strlen(each->prompt));
    return format_text("%s/%s-%s%s", asked->settings.answers_folder, each->label,
                       digest_hex(hash, FILE_NAME_DIGITS).text, ending);
}

static bool look_up(const model *asked, question *each, bool released, failure *why)
{
    if (asked->provider) {
        cache_look_up(asked, each, released);
        return true;
    }
    const question former = as_released(each);
    char *path = files_path(asked, released ? &former : each, answer_ending);
    buffer text = {0};
    bool done = !is_file(path) || file_read(path, MAX_REPLY_SIZE, &text, why);
    if (done && text.size)
        question_settle(each, REPLY_COMPLETE, text.data);
    buffer_free(&text);
    free(path);
    return done;
}

bool store_look_up(const model *asked, question *each, failure *why)
{
    return look_up(asked, each, false, why);
}

bool store_look_up_released(const model *asked, question *each, failure *why)
{
    return look_up(asked, each, true, why);
}

static void add_labelled(json_t *replies, const char *label, const char *text)
{
    if (!json_object_get(replies, label))
        json_object_set_new(replies, label, json_array());
    json_array_append_new(json_object_get(replies, label), json_string(text));
}

/* Only later versions note the limit. */
static void add_if_cached_by_release(json_t *replies, const char *path)
{
    json_t *kept = json_load_file(path, 0, NULL);
    if (is_of_kind(kept, REPLY_COMPLETE) && !json_object_get(kept, "limit"))
        add_labelled(replies, json_text_at(kept, "label", ""), json_text_at(kept, "text", ""));
    json_decref(kept);
}

static void add_if_answer(json_t *replies, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    size_t after_label = strlen("-") + FILE_NAME_DIGITS + strlen(answer_ending);
    buffer text = {0};
    failure unread;
    if (ends_with(name, answer_ending) && strlen(name) > after_label &&
        file_read(path, MAX_REPLY_SIZE, &text, &unread)) {
        char *label = format_text("%.*s", (int)(strlen(name) - after_label), name);
        add_labelled(replies, label, buffer_text(&text));
        free(label);
    }
    buffer_free(&text);
}

json_t *store_list_released(const model *asked)
{
    json_t *replies = json_object();
    list paths = {0};
    folder_list(asked->provider ? asked->cache_folder : asked->settings.answers_folder, &paths);
    for (size_t i = 0; i < paths.count; i++)
        (asked->provider ? add_if_cached_by_release : add_if_answer)(replies, paths.items[i]);
    list_free(&paths, free);
    return replies;
}

bool files_ask(model *asked, const list *questions, failure *why)
{
    bool written = true;
    for (size_t i = 0; written && i < questions->count; i++) {
        const question *each = questions->items[i];
        char *path = files_path(asked, each, ".prompt.md");
        buffer_format(&asked->waiting_files, "%s\n", path);
        written = file_replace(path, each->prompt, strlen(each->prompt), why);
        free(path);
    }
    char *path = format_text("%s/waiting.txt", asked->settings.answers_folder);
    written =
        written && file_replace(path, asked->waiting_files.data, asked->waiting_files.size, why);
    free(path);
    return written;
}
