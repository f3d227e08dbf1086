/* Asking a model, whichever way it is reached. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/json.h"

/* The exit status when prompts still wait or were given up: the same command goes on from there. */
enum { STATUS_UNFINISHED = 4 };

typedef enum {
    REPLY_PENDING,  /* none yet: a dry run, an unanswered file, a spent budget, an outage */
    REPLY_COMPLETE, /* `text` is what the model wrote */
    REPLY_CUT_OFF,  /* it ran into the limit on replies */
    REPLY_TOO_LONG, /* the prompt does not fit; `text` says why */
    REPLY_REFUSED   /* by the model or its provider; `text` says why */
} reply_kind;

typedef struct question {
    char *label; /* for people, and safe as a file's name */
    char *prompt;
    size_t shared_size;    /* how much of it the other prompts of its call begin with */
    const json_t *schema;  /* of the reply */
    bool schema_is_strict; /* it requires every key and allows no other */
    bool is_optional;      /* a stored reply is taken, but it is never asked */
    /* For released.h. The prompt is NULL where it cannot be made again. */
    char *released_prompt;
    const json_t *released_schema;
    bool (*is_reply_to)(const struct question *asked, const char *text); /* or NULL */
    reply_kind kind;
    char *text;
    bool is_released; /* the reply is one that version 0.1.0 stored */
} question;

/* Zero or NULL means the default. */
typedef struct {
    const char *provider;
    const char *name;
    const char *base_url;
    const char *effort;         /* of reasoning, in the provider's word */
    const char *answers_folder; /* of the files provider */
    const char *cache_folder;
    size_t jobs;
    size_t attempts;
    size_t timeout_seconds;
    size_t context_tokens;
    size_t max_reply_tokens;
    size_t max_tokens_total;
    bool no_schema;
    bool dry_run;
    bool ask_new; /* pay for what the replies of version 0.1.0 leave open */
} model_settings;

typedef struct {
    size_t calls, reused, pending;
    size_t held;                        /* of the pending: they wait for --ask-new */
    size_t prompt_tokens, reply_tokens; /* of this process's calls */
    size_t cached_tokens;               /* of those prompts, by the provider */
    size_t pending_reply_tokens;        /* at most */
    size_t pending_tokens;              /* estimated, of the pending prompts */
} model_usage;

/* What this command's calls have taught about the limit on a reply. */
typedef struct {
    bool raised;
    size_t refused, refused_sum; /* the lowest limit refused, alone and added to a prompt; or 0 */
} reply_limits;

typedef struct {
    model_settings settings;
    const struct provider *provider; /* NULL for files */
    char *url, *models_url;
    char *cache_folder;
    const char *key;
    const char *effort; /* as sent; or NULL */
    reply_limits limits;
    model_usage usage;
    buffer waiting_files;
    size_t cut_off_in_a_row;
    bool has_answered; /* so the address, the key and the model's name are good */
    bool budget_spent;
    bool repeats_released; /* it has taken a reply that version 0.1.0 stored */
    json_t *released_replies;
} model;

/* Work that version 0.1.0 began gets no stage that it lacked, unless the user asks. */
static inline bool keeps_to_released(const model *asked)
{
    return asked && asked->repeats_released && !asked->settings.ask_new;
}

bool model_is_configured(const model_settings *settings);
/* Whether it is a server of the user's own, which decodes by a reply's schema. */
bool model_is_local(const model *asked);
/* Close the model even if this fails. */
MUST_CHECK bool model_open(model *asked, const model_settings *settings, failure *why);
/* Sets each question's `kind` and `text`. False for what no question could survive. */
MUST_CHECK bool model_ask(model *asked, const list *questions, failure *why);
/* Drops a kept reply, so that the next run asks again. */
void model_forget(const model *asked, const question *each);
/* Says what was used and what still waits. */
void model_print_usage(const model *asked);
/* The provider and the model's name, to label what the model wrote. To free(). */
char *model_label(const model *asked);
void model_close(model *asked);

void question_settle(question *each, reply_kind kind, const char *text);
bool fits_context(const model_settings *settings, const char *prompt);
/* On the high side, for English and JSON. */
size_t estimate_tokens(const char *text);

#endif
