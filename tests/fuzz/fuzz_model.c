/* What a provider sends back, and the list in a model's reply. */
#include "base/memory.h"
#include "harness.h"
#include "model/provider.h"
#include "model/reply.h"

#include <stdlib.h>

static void read_as(const char *provider_name, long status, const buffer *body)
{
    model asked = {.provider = provider_named(provider_name, &(failure){0}), .key = "secret"};
    REQUIRE(asked.provider);
    response read = provider_read(&asked, &(question){.prompt = "Say."}, status, body);
    buffer_free(&read.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const providers[] = {"openai", "anthropic", "ollama"};
    static const long statuses[] = {400, 401, 404, 413, 429, 500};
    buffer body = {exact_text(data, size), size, size + 1};
    for (size_t i = 0; i < COUNT_OF(providers); i++) {
        read_as(providers[i], 200, &body);
        read_as(providers[i], statuses[size % COUNT_OF(statuses)], &body);
    }
    failure why;
    json_t *entries = reply_list(body.data, "cases", &why);
    REQUIRE(entries ? json_is_array(entries) : *why.message != '\0');
    json_decref(entries);
    buffer_free(&body);
    return 0;
}
