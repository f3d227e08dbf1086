#include "engine/result.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/skim.h"
#include "case/expect.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *take_as_text(json_t *value)
{
    char *text = json_canonical(value);
    json_decref(value);
    return text;
}

void result_set(result *out, outcome kind, const char *note_name, const char *note)
{
    free(out->observation);
    free(out->notes);
    *out = (result){.kind = kind,
                    .notes = take_as_text(json_pack("{so}", note_name, text_to_json(note))),
                    .recording = out->recording};
}

const char *result_observation(const result *given)
{
    return given->observation ? given->observation : "{}";
}

bool results_agree(const result *a, const result *b)
{
    return a->kind == b->kind && strcmp(result_observation(a), result_observation(b)) == 0;
}

static bool is_uncompared(const json_t *schema)
{
    return json_is_false(json_object_get(schema, "compared"));
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strcasestr(at, word)); at++)
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
            return true;
    return false;
}

void drop_uncompared(const json_t *schema, json_t *observation, const char *naming)
{
    for (size_t i = 0; i < json_array_size(observation); i++)
        drop_uncompared(json_object_get(schema, "items"), json_array_get(observation, i), naming);
    const char *key;
    json_t *property;
    json_object_foreach (json_object_get(schema, "properties"), key, property)
        if (is_uncompared(property) && !has_word(naming, key))
            json_object_del(observation, key);
        else
            drop_uncompared(property, json_object_get(observation, key), naming);
}

enum { MAX_KEY_SIZE = 255 };

/* One of two observations that are compared as the texts that they are. */
typedef struct {
    const char *at;
    bool has_uncompared;
} side;

/* Moves to the next member that counts, and gives its schema. False at the object's end. */
static bool find_compared(side *one, const json_t *properties, bool with_rules,
                          const json_t **schema)
{
    for (;; one->at = past_value(one->at)) {
        one->at += *one->at == ',';
        if (*one->at != '"')
            return false;
        size_t size = (size_t)(past_string(one->at) - one->at) - strlen("\"\"");
        char key[MAX_KEY_SIZE + 1];
        *(char *)mempcpy(key, one->at + 1, size <= MAX_KEY_SIZE ? size : 0) = '\0';
        *schema = json_object_get(properties, key);
        one->has_uncompared |= is_uncompared(*schema);
        if (!is_uncompared(*schema) && (with_rules || !json_object_get(*schema, "rules")))
            return true;
    }
}

/* Up to the given ends, and the character there, so that "1," comes before "12". */
static int order_texts(side *a, side *b, const char *(*end_of)(const char *))
{
    const char *first = a->at, *second = b->at;
    a->at = end_of(first);
    b->at = end_of(second);
    size_t size = (size_t)(a->at - first), other = (size_t)(b->at - second);
    return memcmp(first, second, size == other ? size : (size < other ? size : other) + 1);
}

static int order_values(const json_t *schema, side *a, side *b, bool with_rules)
{
    const json_t *properties = json_object_get(schema, "properties"), *inner = NULL;
    const json_t *items = json_object_get(schema, "items");
    bool objects = properties && *a->at == '{' && *b->at == '{';
    if (!objects && !(json_is_object(items) && *a->at == '[' && *b->at == '['))
        return order_texts(a, b, past_value);
    for (a->at++, b->at++;; a->at += *a->at == ',', b->at += *b->at == ',') {
        bool more = objects ? find_compared(a, properties, with_rules, &inner) : *a->at != ']';
        bool others = objects ? find_compared(b, properties, with_rules, &inner) : *b->at != ']';
        int order = others - more;
        if (!more || !others) {
            a->at++, b->at++;
            return order;
        }
        if (objects && (order = order_texts(a, b, past_string)))
            return order;
        a->at += objects, b->at += objects;
        if ((order = order_values(objects ? inner : items, a, b, with_rules)))
            return order;
    }
}

int results_order(const json_t *schema, const result *a, const result *b)
{
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return order_values(schema, &(side){.at = result_observation(a)},
                        &(side){.at = result_observation(b)}, true);
}

bool results_alike(const json_t *schema, const result *a, const result *b)
{
    return results_agree(a, b) || results_order(schema, a, b) == 0;
}

bool result_repeats(const json_t *schema, const json_t *expect, const result *earlier,
                    const result *latest)
{
    if (results_agree(earlier, latest))
        return true;
    side before = {.at = result_observation(earlier)}, now = {.at = result_observation(latest)};
    if (earlier->kind != latest->kind || order_values(schema, &before, &now, false) != 0 ||
        result_is_usual(earlier, expect) != result_is_usual(latest, expect))
        return false;
    /* A driver that had no judged-only fields yet had no rules either. */
    return (now.has_uncompared && !before.has_uncompared) || results_alike(schema, earlier, latest);
}

json_t *result_to_json(const result *given)
{
    const char *observation = result_observation(given);
    return json_pack("{ss so}", "outcome", outcome_name(given->kind), "observation",
                     json_parse(observation, strlen(observation), NULL));
}

void result_check(result *given, const json_t *expect, const json_t *observation)
{
    if (expect)
        given->checked =
            expect_allows(expect, given->kind, observation) ? AS_EXPECTED : NOT_AS_EXPECTED;
}

bool result_is_usual(const result *given, const json_t *expect)
{
    if (!expect)
        return given->kind == OUTCOME_ANSWERED;
    if (given->checked != NOT_CHECKED)
        return given->checked == AS_EXPECTED;
    json_t *answer = result_to_json(given);
    bool allowed = expect_allows(expect, given->kind, json_object_get(answer, "observation"));
    json_decref(answer);
    return allowed;
}

static void add_answers(json_t *seen, const result *given)
{
    json_t *notes =
        given->kind == OUTCOME_FLAKY ? json_parse(given->notes, strlen(given->notes), NULL) : NULL;
    json_t *answers = notes ? json_incref(json_object_get(notes, "seen"))
                            : json_pack("[o]", result_to_json(given));
    for (size_t i = 0; i < json_array_size(answers); i++) {
        bool known = false;
        for (size_t k = 0; k < json_array_size(seen); k++)
            known |= json_equal(json_array_get(seen, k), json_array_get(answers, i)) != 0;
        if (!known)
            json_array_append(seen, json_array_get(answers, i));
    }
    json_decref(answers);
    json_decref(notes);
}

void result_merge(const json_t *schema, const json_t *expect, result *kept, result *latest)
{
    if (kept->kind != OUTCOME_NONE && latest->kind != OUTCOME_ERROR &&
        (kept->kind == OUTCOME_FLAKY || !result_repeats(schema, expect, kept, latest))) {
        json_t *seen = json_array();
        add_answers(seen, kept);
        add_answers(seen, latest);
        result_free(latest);
        *latest =
            (result){.kind = OUTCOME_FLAKY, .notes = take_as_text(json_pack("{so}", "seen", seen))};
    }
    result_free(kept);
    *kept = *latest;
    *latest = (result){0};
}

result result_copy(const result *given)
{
    return (result){given->kind, given->checked,
                    given->observation ? copy_text(given->observation) : NULL,
                    .notes = given->notes ? copy_text(given->notes) : NULL};
}

void result_free(result *done)
{
    free(done->observation);
    free(done->notes);
    json_decref(done->recording);
    *done = (result){0};
}

void result_add_line(buffer *out, const char *id, const char *target_name, const result *given)
{
    const char *pieces[] = {"{\"test_id\":",
                            id,
                            ",\"target\":\"",
                            target_name,
                            "\",\"outcome\":\"",
                            outcome_name(given->kind),
                            "\",\"observation\":",
                            result_observation(given),
                            given->notes ? ",\"notes\":" : "",
                            given->notes ? given->notes : "",
                            "}\n"};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        buffer_add_text(out, pieces[i]);
}

result result_from_json(const json_t *line)
{
    const json_t *observation = json_object_get(line, "observation");
    const json_t *notes = json_object_get(line, "notes");
    result read = {outcome_named(json_text_at(line, "outcome", NULL)),
                   NOT_CHECKED,
                   json_object_size(observation) ? json_canonical(observation) : NULL,
                   notes ? json_canonical(notes) : NULL,
                   NULL,
                   0,
                   OUTCOME_NONE};
    if (read.kind == OUTCOME_FLAKY && !notes)
        read.notes = take_as_text(json_object());
    return read;
}
