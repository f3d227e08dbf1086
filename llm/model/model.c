#include "model/model.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/places.h"
#include "base/text.h"
#include "model/calls.h"
#include "model/offered.h"
#include "model/provider.h"
#include "model/released.h"
#include "model/reply_limit.h"
#include "model/store.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Anthropic reckons half an hour for 64,000 tokens, the most that is asked for by default. */
enum { DEFAULT_ATTEMPTS = 5, DEFAULT_TIMEOUT_SECONDS = 1800 };

static const char *variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

static const char *provider_name(const model_settings *settings)
{
    return settings->provider ? settings->provider : variable("CORNERCASE_PROVIDER");
}

bool model_is_configured(const model_settings *settings)
{
    return provider_name(settings) || settings->name || settings->base_url ||
           settings->answers_folder;
}

bool model_is_local(const model *asked)
{
    return asked->provider && !asked->provider->is_hosted;
}

static void set_default(size_t *setting, size_t fallback)
{
    if (!*setting)
        *setting = fallback;
}

static bool is_one_word(const char *text)
{
    for (; *text; text++)
        if (!isgraph((unsigned char)*text))
            return false;
    return true;
}

static bool open_service(model *asked, failure *why)
{
    model_settings *settings = &asked->settings;
    const provider *service = asked->provider;
    const char *base_url =
        settings->base_url ? settings->base_url : variable(service->base_url_variable);
    const char *address = base_url ? base_url : service->base_url;
    asked->url =
        provider_url(service, address, service->speaks_messages ? "messages" : "chat/completions");
    asked->models_url =
        provider_url(service, address, service->speaks_messages ? "models?limit=1000" : "models");
    asked->key = variable(service->key_variable);
    if (asked->key && !is_one_word(asked->key))
        return bad_input(why, "%s holds a space or a line break", service->key_variable);
    if (!asked->key && service->is_hosted && !base_url && !settings->dry_run)
        return bad_input(why, "set %s to your key", service->key_variable);
    if (!settings->name && !settings->dry_run)
        print_offered_models(asked);
    if (!settings->name || !is_one_word(settings->name))
        return bad_input(why, "--model must give the model's name at %s", service->name);
    if (settings->effort && (!*settings->effort || !is_one_word(settings->effort)))
        return bad_input(why, "--effort must be one word, such as low");
    asked->effort =
        settings->effort || settings->context_tokens ? settings->effort : service->effort;
    set_default(&settings->jobs, service->jobs);
    set_default(&settings->attempts, DEFAULT_ATTEMPTS);
    set_default(&settings->timeout_seconds, DEFAULT_TIMEOUT_SECONDS);
    set_default(&settings->context_tokens, service->context_tokens);
    asked->cache_folder =
        settings->cache_folder ? copy_text(settings->cache_folder) : cache_path("replies");
    return settings->dry_run || folder_make(asked->cache_folder, why);
}

static bool open_files(model *asked, failure *why)
{
    if (!asked->settings.answers_folder)
        return bad_input(why, "--provider files needs --answers DIR, for prompts and answers");
    return asked->settings.dry_run || folder_make(asked->settings.answers_folder, why);
}

bool model_open(model *asked, const model_settings *settings, failure *why)
{
    *asked = (model){.settings = *settings};
    model_settings *own = &asked->settings;
    own->provider = provider_name(settings);
    if (!own->name)
        own->name = variable("CORNERCASE_MODEL");
    if (!own->provider)
        return bad_input(why, "this needs a model: name one with --provider and --model, or use "
                              "--provider files to answer the prompts yourself");
    bool opened =
        strcmp(own->provider, "files") == 0
            ? open_files(asked, why)
            : (asked->provider = provider_named(own->provider, why)) && open_service(asked, why);
    return opened && (!own->context_tokens || reply_room(own) < own->context_tokens ||
                      bad_input(why, "--max-reply-tokens must be below the context of %zu tokens",
                                own->context_tokens));
}

size_t estimate_tokens(const char *text)
{
    size_t size = 0;
    for (; *text; text++)
        size += text[0] != ' ' || text[1] != ' ';
    return size * 2 / 7 + 1;
}

void question_settle(question *each, reply_kind kind, const char *text)
{
    each->kind = kind;
    each->text = copy_text(text);
}

bool fits_context(const model_settings *settings, const char *prompt)
{
    return !settings->context_tokens ||
           estimate_tokens(prompt) + reply_room(settings) <= settings->context_tokens;
}

static bool look_up(model *asked, question *each, failure *why)
{
    if (!store_look_up(asked, each, why) ||
        (each->kind == REPLY_PENDING && !released_look_up(asked, each, why)))
        return false;
    if (each->kind != REPLY_PENDING)
        asked->usage.reused++;
    else if (!each->is_optional && !fits_context(&asked->settings, each->prompt))
        question_settle(each, REPLY_TOO_LONG, "it does not fit --context-tokens");
    return true;
}

static void count_pending(model *asked, const question *each)
{
    asked->usage.pending++;
    asked->usage.pending_reply_tokens += reply_limit_for(asked, each);
    asked->usage.pending_tokens += estimate_tokens(each->prompt);
}

/* Up to the last heading that all have in common. One prompt alone has nothing worth caching. */
static void mark_shared_part(const list *questions)
{
    if (questions->count < 2)
        return;
    const char *first = ((question *)questions->items[0])->prompt;
    size_t size = strlen(first);
    for (size_t i = 1; i < questions->count; i++) {
        const char *other = ((question *)questions->items[i])->prompt;
        size_t same = 0;
        while (same < size && first[same] == other[same])
            same++;
        size = same;
    }
    while (size && !starts_with(first + size, "\n## "))
        size--;
    for (size_t i = 0; i < questions->count; i++)
        ((question *)questions->items[i])->shared_size = size;
}

bool model_ask(model *asked, const list *questions, failure *why)
{
    for (size_t i = 0; i < questions->count; i++)
        if (!look_up(asked, questions->items[i], why))
            return false;
    list open = {0};
    for (size_t i = 0; i < questions->count; i++) {
        const question *each = questions->items[i];
        if (each->kind != REPLY_PENDING || each->is_optional)
            continue;
        if (released_forbids(asked, each)) {
            asked->usage.held++;
            count_pending(asked, each);
        } else {
            list_add(&open, each);
        }
    }
    mark_shared_part(&open);
    bool done =
        asked->settings.dry_run || (asked->provider ? !open.count || calls_make(asked, &open, why)
                                                    : files_ask(asked, &open, why));
    for (size_t i = 0; i < open.count; i++)
        if (((question *)open.items[i])->kind == REPLY_PENDING)
            count_pending(asked, open.items[i]);
    list_free(&open, NULL);
    return done;
}

void model_print_usage(const model *asked)
{
    const model_usage *usage = &asked->usage;
    const model_settings *settings = &asked->settings;
    size_t pending = usage->pending;
    if (settings->dry_run) {
        printf("Dry run: %zu call%s to make, with about %zu prompt tokens and at most %zu reply "
               "tokens; %zu already answered.\n",
               pending, plural(pending), usage->pending_tokens, usage->pending_reply_tokens,
               usage->reused);
    } else if (!asked->provider) {
        printf("%zu answer%s read, %zu prompt%s waiting.\n", usage->reused, plural(usage->reused),
               pending, plural(pending));
        if (pending)
            printf("%s/waiting.txt lists them. Save the reply to each NAME.prompt.md as "
                   "NAME.answer.json, then run this command again.\n",
                   settings->answers_folder);
    } else {
        printf("%zu call%s, %zu prompt tokens, %zu reply tokens; %zu from the cache.\n",
               usage->calls, plural(usage->calls), usage->prompt_tokens, usage->reply_tokens,
               usage->reused);
        if (usage->cached_tokens)
            printf("The provider had cached %zu of the prompt tokens.\n", usage->cached_tokens);
        if (asked->budget_spent)
            printf("Stopped: one more call, with a reply of up to %zu tokens, could pass "
                   "--max-tokens-total.\n",
                   reply_room(settings));
        if (pending > usage->held)
            printf("%zu prompt%s waiting; the same command goes on from here.\n", pending,
                   plural(pending));
    }
    if (usage->held)
        printf("Version 0.1.0 stored replies for this work, but none that surely answers %zu of "
               "today's prompts. Add --ask-new to pay for those.\n",
               usage->held);
    else if (keeps_to_released(asked))
        puts("This repeats what version 0.1.0 stored. --ask-new adds the steps that it lacked.");
}

char *model_label(const model *asked)
{
    const char *name = asked->settings.name;
    buffer label = {0};
    buffer_format(&label, "%s%s", asked->settings.provider, name ? " " : "");
    if (name)
        add_escaped(&label, name, strlen(name), strlen(name));
    return buffer_take(&label);
}

void model_close(model *asked)
{
    free(asked->url);
    free(asked->models_url);
    free(asked->cache_folder);
    buffer_free(&asked->waiting_files);
    json_decref(asked->released_replies);
}
