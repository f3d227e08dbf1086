/* The providers' dialects: what a request holds and what a response means. */
#ifndef MODEL_PROVIDER_H
#define MODEL_PROVIDER_H

#include "model/model.h"

#include <curl/curl.h>

typedef struct provider {
    const char *name;
    const char *base_url;
    const char *base_url_variable; /* or NULL */
    const char *key_variable;
    const char *limit_field; /* that caps the reply */
    size_t jobs;
    size_t context_tokens; /* of a server that cuts longer prompts without saying so; else 0 */
    const char *effort;    /* that suits so small a context; or NULL */
    bool is_hosted;        /* its own address needs a key */
    bool speaks_messages;  /* Anthropic's API, not OpenAI's */
} provider;

typedef enum {
    RESPONSE_COMPLETE,
    RESPONSE_CUT_OFF,
    RESPONSE_ONLY_THOUGHT,   /* cut off before an answer began */
    RESPONSE_REFUSED,        /* for what the prompt says */
    RESPONSE_TOO_LONG,       /* the prompt */
    RESPONSE_LIMIT_TOO_HIGH, /* the limit on the reply */
    RESPONSE_SUM_TOO_HIGH,   /* the two together */
    RESPONSE_REJECTED,       /* this request is at fault, and perhaps every one */
    RESPONSE_TRY_LATER,
    RESPONSE_UNKNOWN_MODEL, /* or a wrong path in the address */
    RESPONSE_BAD_ACCESS,    /* the key or the address is wrong */
    RESPONSE_NO_CREDIT
} response_meaning;

typedef struct {
    response_meaning meaning;
    long status; /* of an error, which may differ from HTTP's; 0 if the model ran */
    buffer text; /* the reply, or the provider's message */
    size_t prompt_tokens, cached_tokens, reply_tokens;
} response;

MUST_CHECK const provider *provider_named(const char *name, failure *why);
/* Each is to free(). A `limit` of 0 and an `effort` of NULL are left out. */
char *provider_url(const provider *service, const char *base_url, const char *path);
char *provider_request(const model *asked, const question *each, size_t limit, const char *effort);
struct curl_slist *provider_headers(const model *asked);

response provider_read(const model *asked, const question *each, long status, const buffer *body);

#endif
