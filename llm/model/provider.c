#include "model/provider.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/errors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUOTED_REASON = 1000 };

static const provider providers[] = {
    {"openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY",
     "max_completion_tokens", .jobs = 4, .is_hosted = true},
    {"anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY",
     "max_tokens", .jobs = 4, .is_hosted = true, .speaks_messages = true},
    {"llama.cpp", "http://127.0.0.1:8080/v1", NULL, "LLAMA_API_KEY", "max_tokens", .jobs = 1},
    {"ollama", "http://127.0.0.1:11434/v1", NULL, "OLLAMA_API_KEY", "max_tokens", .jobs = 1,
     .context_tokens = 4096, .effort = "none"},
    {"vllm", "http://127.0.0.1:8000/v1", NULL, "VLLM_API_KEY", "max_tokens", .jobs = 4},
};

const provider *provider_named(const char *name, failure *why)
{
    buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        if (strcmp(providers[i].name, name) == 0)
            return &providers[i];
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        buffer_format(&names, "%s, ", providers[i].name);
    failure_set(why, STATUS_BAD_INPUT, "--provider %s: must be one of %sfiles", name, names.data);
    buffer_free(&names);
    return NULL;
}

char *provider_url(const provider *service, const char *base_url, const char *path)
{
    size_t size = strlen(base_url);
    while (size && base_url[size - 1] == '/')
        size--;
    const char *host = strstr(base_url, "://") ? strstr(base_url, "://") + 3 : base_url;
    bool has_path = host + strcspn(host, "/") < base_url + size;
    bool has_version = size >= 3 && starts_with(base_url + size - 3, "/v1");
    bool add_version = service->speaks_messages ? !has_version : !has_path;
    return format_text("%.*s%s/%s", (int)size, base_url, add_version ? "/v1" : "", path);
}

/* Anthropic caches only up to a mark. The others find a common beginning by themselves. */
static size_t mark_for_caching(json_t *request, const question *each)
{
    if (each->shared_size)
        json_object_set_new(request, "system",
                            json_pack("[{ss ss% s{ss}}]", "type", "text", "text", each->prompt,
                                      each->shared_size, "cache_control", "type", "ephemeral"));
    return each->shared_size;
}

/* No temperature is sent: reasoning models refuse one. */
char *provider_request(const model *asked, const question *each, size_t limit, const char *effort)
{
    const provider *service = asked->provider;
    json_t *request = json_pack("{ss}", "model", asked->settings.name);
    if (limit)
        json_object_set_new(request, service->limit_field, json_integer((json_int_t)limit));
    size_t marked = service->speaks_messages ? mark_for_caching(request, each) : 0;
    json_object_set_new(request, "messages",
                        json_pack("[{ss ss}]", "role", "user", "content", each->prompt + marked));
    if (effort && service->speaks_messages)
        json_object_set_new(request, "output_config", json_pack("{ss}", "effort", effort));
    else if (effort)
        json_object_set_new(request, "reasoning_effort", json_string(effort));
    if (!service->speaks_messages && !asked->settings.no_schema)
        json_object_set_new(request, "response_format",
                            json_pack("{ss s{ss sb sO}}", "type", "json_schema", "json_schema",
                                      "name", "reply", "strict", each->schema_is_strict, "schema",
                                      each->schema));
    buffer text = {0};
    json_add(&text, request);
    json_decref(request);
    return buffer_take(&text);
}

struct curl_slist *provider_headers(const model *asked)
{
    bool messages = asked->provider->speaks_messages;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (messages)
        headers = curl_slist_append(headers, "anthropic-version: 2023-06-01");
    if (asked->key) {
        char *line =
            format_text("%s %s", messages ? "x-api-key:" : "Authorization: Bearer", asked->key);
        headers = curl_slist_append(headers, line);
        free(line);
    }
    return headers;
}

static size_t count_at(const json_t *usage, const char *key)
{
    json_int_t count = json_integer_at(usage, key, 0);
    return count > 0 ? (size_t)count : 0;
}

/* With no `reason`, what the model wrote is the reason. */
static void refuse(response *read, const char *reason, const char *category)
{
    char *written = buffer_take(&read->text);
    if (!*reason)
        reason = *written ? written : "no reason was given";
    read->meaning = RESPONSE_REFUSED;
    buffer_add_text(&read->text, "the model refused: ");
    buffer_add_text(&read->text, reason);
    shorten_text(&read->text, MAX_QUOTED_REASON);
    if (category)
        buffer_format(&read->text, " (%s)", category);
    free(written);
}

/* Reasoning is in a field of its own, or in the text between tags. */
static response_meaning kind_of_cut(const char *text)
{
    const char *thought_end = strstr(text, "</think>");
    bool began = thought_end ? strpbrk(thought_end, "{[") != NULL
                             : !strstr(text, "<think>") && strpbrk(text, "{[");
    return began ? RESPONSE_CUT_OFF : RESPONSE_ONLY_THOUGHT;
}

static bool read_chat_completion(const json_t *document, response *read)
{
    const json_t *choice = json_array_get(json_object_get(document, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
    const char *reason = json_text_at(choice, "finish_reason", "");
    const char *refusal = json_text_at(message, "refusal", "");
    buffer_add_text(&read->text, json_text_at(message, "content", ""));
    if (strcmp(reason, "length") == 0)
        read->meaning = kind_of_cut(buffer_text(&read->text));
    if (*refusal || strcmp(reason, "content_filter") == 0)
        refuse(read, *refusal ? refusal : reason, NULL);
    const json_t *usage = json_object_get(document, "usage");
    read->cached_tokens =
        count_at(json_object_get(usage, "prompt_tokens_details"), "cached_tokens");
    read->prompt_tokens = count_at(usage, "prompt_tokens");
    read->reply_tokens = count_at(usage, "completion_tokens");
    return message != NULL;
}

static bool read_message(const json_t *document, response *read)
{
    const json_t *content = json_object_get(document, "content");
    for (size_t i = 0; i < json_array_size(content); i++)
        buffer_add_text(&read->text, json_text_at(json_array_get(content, i), "text", ""));
    const char *reason = json_text_at(document, "stop_reason", "");
    const json_t *details = json_object_get(document, "stop_details");
    if (strcmp(reason, "max_tokens") == 0)
        read->meaning = kind_of_cut(buffer_text(&read->text));
    else if (strcmp(reason, "model_context_window_exceeded") == 0)
        read->meaning = RESPONSE_CUT_OFF;
    else if (strcmp(reason, "refusal") == 0)
        refuse(read, json_text_at(details, "explanation", ""),
               json_text_at(details, "category", NULL));
    const json_t *usage = json_object_get(document, "usage");
    read->cached_tokens = count_at(usage, "cache_read_input_tokens");
    read->prompt_tokens = count_at(usage, "input_tokens") +
                          count_at(usage, "cache_creation_input_tokens") + read->cached_tokens;
    read->reply_tokens = count_at(usage, "output_tokens");
    return json_is_array(content);
}

static size_t count_words(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += isalnum((unsigned char)text[0]) && !isalnum((unsigned char)text[1]);
    return count;
}

/* A word is at least one token, so fewer tokens than words shows that the prompt was cut. */
static void notice_silent_cut(const question *each, response *read)
{
    if (!read->prompt_tokens || read->prompt_tokens >= count_words(each->prompt))
        return;
    read->meaning = RESPONSE_TOO_LONG;
    buffer_resize(&read->text, 0);
    buffer_format(&read->text, "the server read only %zu tokens of the prompt",
                  read->prompt_tokens);
}

response provider_read(const model *asked, const question *each, long status, const buffer *body)
{
    response read = {.meaning = RESPONSE_COMPLETE};
    json_t *document = json_loadb(buffer_text(body), body->size, JSON_ALLOW_NUL, NULL);
    bool is_reply =
        status == 200 && (asked->provider->speaks_messages ? read_message(document, &read)
                                                           : read_chat_completion(document, &read));
    if (!is_reply || error_is_inside(document))
        error_read(asked, status, document, buffer_text(body), &read);
    else if (asked->provider->context_tokens)
        notice_silent_cut(each, &read);
    json_decref(document);
    return read;
}
