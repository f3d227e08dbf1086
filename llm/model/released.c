#include "model/released.h"

#include "base/files.h"
#include "base/text.h"
#include "model/reply_limit.h"
#include "model/store.h"

#include <string.h>

/* Maps each label to the texts of its replies. */
static json_t *replies_by_label(model *asked)
{
    if (!asked->released_replies)
        asked->released_replies = store_list_released(asked);
    return asked->released_replies;
}

/* A label and the ids prove neither the model nor the campaign. NULL unless just one fits. */
static const char *only_likely_reply(model *asked, const question *each, size_t *count)
{
    const json_t *texts = json_object_get(replies_by_label(asked), each->label);
    const char *found = NULL;
    *count = 0;
    for (size_t i = 0; each->is_reply_to && i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        if (each->is_reply_to(each, text) && !texts_equal(found, text)) {
            found = text;
            ++*count;
        }
    }
    return *count == 1 ? found : NULL;
}

/* It stored nothing for a prompt that it split ahead, but the first part's label begins alike. */
static bool was_split_ahead(model *asked, const question *each)
{
    const char *label;
    json_t *texts;
    if (!fits_context(&asked->settings, each->released_prompt))
        json_object_foreach (replies_by_label(asked), label, texts)
            if (starts_with(label, each->label))
                return true;
    return false;
}

bool released_look_up(model *asked, question *each, failure *why)
{
    if (each->released_prompt) {
        if (was_split_ahead(asked, each)) {
            question_settle(each, REPLY_TOO_LONG, "it does not fit --context-tokens");
            return true;
        }
        if (!store_look_up_released(asked, each, why))
            return false;
    }
    size_t count;
    const char *likely = each->kind == REPLY_PENDING && asked->repeats_released
                             ? only_likely_reply(asked, each, &count)
                             : NULL;
    if (likely)
        question_settle(each, REPLY_COMPLETE, likely);
    each->is_released = each->kind != REPLY_PENDING;
    /* It kept errors as replies too. */
    asked->repeats_released |= each->kind == REPLY_COMPLETE && strchr(each->text, '[');
    return true;
}

bool released_began(model *asked, question *each)
{
    failure reported_when_asked;
    if (!each->released_prompt)
        return false;
    return !fits_context(&asked->settings, each->released_prompt) ||
           !released_look_up(asked, each, &reported_when_asked) || asked->repeats_released ||
           each->kind == REPLY_CUT_OFF || each->kind == REPLY_TOO_LONG;
}

bool released_forbids(model *asked, const question *each)
{
    if (!asked->provider || asked->settings.ask_new)
        return false;
    size_t likely = 0;
    if (!each->released_prompt)
        only_likely_reply(asked, each, &likely);
    return asked->repeats_released || likely;
}
