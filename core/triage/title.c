#include "triage/title.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"
#include "triage/phrase.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TITLE_SIZE = 400 };

static void add_subject(buffer *out, const json_t *names)
{
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i == 0 ? "" : i + 1 < count ? ", " : " and ");
        json_add_plain(out, json_array_get(names, i));
    }
}

/* "answer 400" becomes "answers 400". */
static void add_for_one(buffer *out, const char *phrase)
{
    size_t size = strcspn(phrase, " ,");
    char *verb = format_text("%.*s", (int)size, phrase);
    if (strcmp(verb, "are") == 0 || strcmp(verb, "have") == 0)
        buffer_add_text(out, *verb == 'a' ? "is" : "has");
    else if (size > 1 && ends_with(verb, "y") && !strchr("aeiou", verb[size - 2]))
        buffer_format(out, "%.*sies", (int)size - 1, verb);
    else if (size &&
             (strchr("osxz", verb[size - 1]) || ends_with(verb, "sh") || ends_with(verb, "ch")))
        buffer_format(out, "%ses", verb);
    else
        buffer_format(out, "%ss", verb);
    buffer_add_text(out, phrase + size);
    free(verb);
}

static bool is_among(const char *word, size_t size, const char *words)
{
    char *spaced = format_text(" %.*s ", (int)size, word);
    bool among = strstr(words, spaced);
    free(spaced);
    return among;
}

/* Whether it can follow "when". A miss costs only a colon, so the verbs are those that are seldom
 * nouns. */
static bool is_clause(const char *description)
{
    static const char verbs[] =
        " is are has have does holds hold comes come lacks lack follows follow precedes starts"
        " begins ends says asks sends claims carries contains stands offers uses gives gets differs"
        " differ equals exceeds omits repeats announces proposes picks echoes accepts arrives"
        " remains remain names lists counts leads needs takes appears includes spells adds would ";
    static const char joints[] = " that which whose where who when if ";
    for (const char *at = description; *at && !strchr(",;:", *at);) {
        size_t size = strcspn(at, " ,;:");
        if (is_among(at, size, joints) || is_among(at, size, verbs))
            return at > description && is_among(at, size, verbs);
        at += size + (at[size] == ' ');
    }
    return false;
}

/* Only an ordinary word loses its capital: "Host" and "MED" keep theirs. */
static bool opens_with_ordinary_word(const char *description)
{
    return is_among(description, strcspn(description, " ,"),
                    " A An The One Two Three Four Five Six Ten Both Each Every All No Only Another"
                    " Some Several Nothing There Even Of After Before With Without In On White"
                    " Equal Empty Neither Its Any ");
}

/* Without the stop, and without the reasoning that may follow what the case sends. */
static void add_description(buffer *out, const char *description)
{
    static const char *const asides[] = {"; ", ", so ", ", where ", ", unless "};
    size_t size = strlen(description) - ends_with(description, ".");
    for (size_t i = 0; i < COUNT_OF(asides); i++) {
        const char *aside = strstr(description, asides[i]);
        if (aside && (size_t)(aside - description) < size)
            size = (size_t)(aside - description);
    }
    size_t start = out->size;
    buffer_add(out, description, size);
    if (opens_with_ordinary_word(description))
        out->data[start] = (char)tolower((unsigned char)*description);
}

static void add_right_answer(buffer *out, const json_t *found, const mistake *made, bool one)
{
    if (!made->should)
        return;
    const json_t *expect = json_object_get(found, "expect");
    bool allows_any = strcmp(made->should, "accept the input") == 0 &&
                      json_array_size(expect) == 1 && !json_object_size(json_array_get(expect, 0));
    if (expect)
        buffer_format(out, ", where %s should %s", one ? "it" : "they",
                      allows_any ? "answer" : made->should);
    else
        buffer_format(out, ", where others %s", made->should);
}

static void add_circumstances(buffer *out, const json_t *found, const mistake *made, bool one)
{
    const json_t *lead = json_object_get(found, "lead");
    const char *description = json_text_at(lead, "description", "");
    bool in_line = !*description || is_clause(description);
    if (!*description) {
        buffer_add_text(out, " in case ");
        json_add_plain(out, json_object_get(lead, "test_id"));
    } else if (in_line) {
        buffer_add_text(out, " when ");
        add_description(out, description);
    }
    add_right_answer(out, found, made, one);
    if (!in_line) {
        buffer_add_text(out, ": ");
        add_description(out, description);
    }
}

void finding_set_title(json_t *found, const mistake *made)
{
    const json_t *names = json_object_get(found, "differing");
    bool one = json_array_size(names) == 1;
    buffer title = {0};
    add_subject(&title, names);
    buffer_add_text(&title, " ");
    if (one)
        add_for_one(&title, made->does);
    else
        buffer_add_text(&title, made->does);
    const json_t *lead = json_object_get(found, "lead");
    /* A search's description is the change itself, which may be all that sets two findings apart.
     */
    if (json_object_get(json_object_get(lead, "explored"), "marks")) {
        buffer_format(&title, "%s when %s", made->whole ? "," : "",
                      json_text_at(lead, "description", ""));
        const char *context = json_text_at(json_object_get(lead, "explored"), "context", "");
        buffer_format(&title, "%s%s", *context ? " " : "", context);
        add_right_answer(&title, found, made, one);
    } else if (!made->whole)
        add_circumstances(&title, found, made, one);
    if (title.size > MAX_TITLE_SIZE) {
        size_t size = MAX_TITLE_SIZE;
        while (size && (title.data[size] & 0xc0) == 0x80)
            size--;
        buffer_resize(&title, size);
        buffer_add_text(&title, "...");
    }
    json_object_set_new(found, "title", text_to_json(buffer_text(&title)));
    buffer_free(&title);
    if (made->harm && json_array_size(json_object_get(found, "targets")))
        json_object_set_new(found, "harm", json_string(harm_name(made->harm)));
}

char *finding_title_for(const json_t *found, const char *target_name)
{
    const char *title = json_text_at(found, "title", json_text_at(found, "summary", ""));
    const json_t *names = json_object_get(found, "differing");
    buffer subject = {0}, own = {0};
    add_subject(&subject, names);
    buffer_add_text(&subject, " ");
    if (target_name && json_array_size(names) > 1 && starts_with(title, subject.data)) {
        const char *deed = title + subject.size, *should = strstr(deed, ", where they should ");
        char *before = format_text("%.*s", should ? (int)(should - deed) : (int)strlen(deed), deed);
        buffer_format(&own, "%s ", target_name);
        add_for_one(&own, before);
        if (should)
            buffer_format(&own, ", where it%s", should + strlen(", where they"));
        free(before);
    } else {
        buffer_add_text(&own, title);
    }
    buffer_free(&subject);
    return buffer_take(&own);
}

/* Of the first group that holds the target, or that does not. */
static json_t *answer_of(const json_t *found, const char *target_name, bool holding)
{
    size_t i;
    json_t *group;
    json_array_foreach (json_object_get(found, "groups"), i, group)
        if (json_has_text(json_object_get(group, "targets"), target_name) == holding)
            return flat_answer(json_text_at(group, "outcome", ""),
                               json_object_get(group, "observation"));
    return json_object();
}

void finding_recover_title(json_t *found, const json_t *schema)
{
    const char *name = json_string_value(json_array_get(json_object_get(found, "differing"), 0));
    json_t *wrong = answer_of(found, name, true), *expect = json_object_get(found, "expect");
    json_t *rights = json_is_object(json_array_get(expect, 0))
                         ? json_incref(expect)
                         : json_pack("[o]", answer_of(found, name, false));
    mistake made = mistake_in(schema, wrong, rights);
    /* Without the schema, only the kind tells accepting from refusing. */
    const char *kind = json_text_at(found, "kind", "");
    if (!schema && is_answered(wrong))
        made.harm = starts_with(kind, "accepts")   ? HARM_TAKES_INVALID
                    : starts_with(kind, "refuses") ? HARM_REFUSES_VALID
                                                   : made.harm;
    finding_set_title(found, &made);
    mistake_free(&made);
    json_decref(wrong);
    json_decref(rights);
}
