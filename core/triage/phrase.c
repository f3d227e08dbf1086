#include "triage/phrase.h"

#include "base/memory.h"
#include "base/text.h"
#include "case/expect.h"
#include "triage/difference.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_VALUE_SIZE = 48 };

json_t *flat_answer(const char *outcome_text, const json_t *observation)
{
    json_t *flat = json_is_object(observation) ? json_copy((json_t *)observation) : json_object();
    json_object_set_new(flat, "outcome", json_string(outcome_text));
    return flat;
}

static const char *outcome_of(const json_t *answer)
{
    return json_text_at(answer, "outcome", "answered");
}

bool is_answered(const json_t *answer)
{
    return strcmp(outcome_of(answer), "answered") == 0;
}

static json_t *without_ranges(const json_t *value)
{
    json_t *copy = json_copy((json_t *)partial_sample(value)), *member;
    for (size_t i = 0; i < json_array_size(copy); i++)
        json_array_set_new(copy, i, without_ranges(json_array_get(copy, i)));
    const char *key;
    json_object_foreach (copy, key, member)
        json_object_set_new(copy, key, without_ranges(member));
    return copy;
}

bool answer_accepts(const json_t *schema, const json_t *answer)
{
    json_t *sample = without_ranges(answer);
    bool accepts = is_answered(answer) && is_accepting(schema, sample);
    json_decref(sample);
    return accepts;
}

/* Of a list of objects, the first that is wrong. */
static const json_t *telling_part(const json_t *field, const json_t *wrong, const json_t *right)
{
    size_t i = 0;
    while (i + 1 < json_array_size(right) &&
           partial_matches(json_array_get(right, i), json_array_get(wrong, i)))
        i++;
    const json_t *part = json_is_array(field) ? json_array_get(field, i) : field;
    bool has_fields =
        json_is_object(part) && !partial_is_range(part) && !partial_is_condition_for(part, NULL);
    return has_fields ? part : NULL;
}

/* One of the two answers, with the fields of its inner objects beside its own. */
static json_t *opened(const json_t *answer, const json_t *wrong, const json_t *right)
{
    json_t *all = flat_answer(outcome_of(answer), answer), *field;
    const char *key;
    json_object_foreach ((json_t *)answer, key, field) {
        const json_t *part =
            telling_part(field, json_object_get(wrong, key), json_object_get(right, key));
        if (part)
            json_object_update_missing(all, (json_t *)part);
    }
    return all;
}

/* What the right answer leaves open stays as the wrong one has it. */
static json_t *corrected(const json_t *wrong, const json_t *right)
{
    if (strcmp(outcome_of(wrong), outcome_of(right)) != 0)
        return json_copy((json_t *)right);
    json_t *mended = json_copy((json_t *)wrong), *field;
    const char *key;
    json_object_foreach ((json_t *)right, key, field)
        if (!partial_matches(field, json_object_get(wrong, key)))
            json_object_set(mended, key, field);
    return mended;
}

/* A list of values asks for any one of them; a list field must then hold it. */
static bool field_fits(const json_t *wanted, const json_t *field)
{
    if (!field || !json_array_size(wanted))
        return field && partial_matches(wanted, partial_sample(field));
    size_t i;
    json_t *choice;
    json_array_foreach (wanted, i, choice)
        if (partial_matches(choice, partial_sample(field)) ||
            (json_is_string(choice) && json_has_text(field, json_string_value(choice))))
            return true;
    return partial_matches(wanted, field);
}

static bool fits(const json_t *wanted, const json_t *answer)
{
    const char *key;
    json_t *field;
    json_object_foreach ((json_t *)wanted, key, field)
        if (!field_fits(field, json_object_get(answer, key)))
            return false;
    return true;
}

static void add_range(buffer *out, const json_t *range)
{
    json_int_t min = json_integer_at(range, "min", -1), max = json_integer_at(range, "max", -1);
    if (min < 0 || max < 0)
        buffer_format(out, "%lld or %s", min < 0 ? max : min, min < 0 ? "less" : "more");
    else
        buffer_format(out, "%lld to %lld", min, max);
}

/* False for a value that would not read well in a sentence. */
static bool add_field(buffer *out, const json_t *field)
{
    size_t start = out->size;
    if (partial_is_range(field))
        add_range(out, field);
    else if (json_is_number(field) || json_is_string(field))
        json_add_plain(out, field);
    else if (json_array_size(field) == 1)
        return add_field(out, json_array_get(field, 0));
    else
        return false;
    return out->size - start <= MAX_VALUE_SIZE && strlen(buffer_text(out)) == out->size;
}

/* Fills in {field}, {#list} and the "(s)" after a count. NULL if the answer lacks a value. */
static char *filled(const char *pattern, const json_t *answer)
{
    buffer text = {0};
    size_t count = 1;
    bool good = true;
    for (const char *at = pattern, *end; good && *at;) {
        if (starts_with(at, "(s)")) {
            buffer_add_text(&text, plural(count));
            at += strlen("(s)");
        } else if (*at == '{' && (end = strchr(at, '}'))) {
            bool counts = at[1] == '#';
            char *key = format_text("%.*s", (int)(end - at - 1 - counts), at + 1 + counts);
            const json_t *field = json_object_get(answer, key);
            free(key);
            count = json_array_size(field);
            good = counts ? json_is_array(field) : add_field(&text, field);
            if (counts)
                buffer_format(&text, "%zu", count);
            at = end + 1;
        } else {
            buffer_add(&text, at++, 1);
        }
    }
    if (good)
        return buffer_take(&text);
    buffer_free(&text);
    return NULL;
}

static char *words_of(const json_t *entry, const char *key, const json_t *answer)
{
    const json_t *wanted = json_object_get(entry, "answer");
    const char *about = json_text_at(entry, "about", NULL);
    if (!fits(wanted, answer) || (!json_object_get(wanted, "outcome") && !is_answered(answer)) ||
        (about && !json_object_get(answer, about)))
        return NULL;
    return filled(json_text_at(entry, key, json_text_at(entry, "does", "")), answer);
}

/* The first entry that fits `answer` and tells it from `other`; or NULL. */
static const json_t *telling_entry(const json_t *wording, const json_t *answer, const json_t *other,
                                   const json_t *instead)
{
    size_t i;
    json_t *entry;
    json_array_foreach (wording, i, entry) {
        if (!fits(json_object_get(entry, "instead_of"), instead))
            continue;
        const char *about = json_text_at(entry, "about", "");
        char *own = words_of(entry, "does", answer), *others = words_of(entry, "does", other);
        bool tells = own && (!others || strcmp(own, others) != 0 ||
                             (*about && !json_equal(json_object_get(answer, about),
                                                    json_object_get(other, about))));
        free(own);
        free(others);
        if (tells)
            return entry;
    }
    return NULL;
}

/* The first field, verdicts before detail, in which the answers differ. */
static const char *differing_field(const json_t *schema, const json_t *wrong, const json_t *right,
                                   const json_t **rule)
{
    const char *key, *found = NULL;
    json_t *field;
    json_object_foreach ((json_t *)right, key, field) {
        const json_t *own = json_object_get(json_object_get(schema, "properties"), key);
        if (strcmp(key, "outcome") == 0 || partial_matches(field, json_object_get(wrong, key)) ||
            (found && (is_verdict(*rule) || !is_verdict(own))))
            continue;
        found = key;
        *rule = own;
    }
    return found;
}

/* "get the stored value wrong", from a description that starts "The stored value". */
static char *wrong_detail(const json_t *rule, const json_t *wanted)
{
    const char *description = json_text_at(rule, "description", "");
    if (!starts_with(description, "The "))
        return copy_text("give a wrong answer");
    char *subject = format_text("t%.*s", (int)strcspn(description + 1, ",;:.("), description + 1);
    buffer part = {0};
    char *words = add_field(&part, json_object_get(wanted, "has"))
                      ? format_text("leave \"%s\" out of %s", part.data, subject)
                  : !part.size && add_field(&part, json_object_get(wanted, "lacks"))
                      ? format_text("put \"%s\" in %s", part.data, subject)
                      : format_text("get %s wrong", subject);
    buffer_free(&part);
    free(subject);
    return words;
}

/* For what the driver has no words for. NULL if a right answer has none here either. */
static char *default_words(const json_t *schema, const json_t *answer, const json_t *wrong,
                           const json_t *right)
{
    static const char *const outcomes[][2] = {{"closed", "close the connection without an answer"},
                                              {"timeout", "give no answer"},
                                              {"crashed", "crash"},
                                              {"refused_setup", "refuse to load its set-up"}};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (strcmp(outcome_of(answer), outcomes[i][0]) == 0)
            return copy_text(outcomes[i][1]);
    const json_t *rule = NULL;
    const char *key = differing_field(schema, is_answered(right) ? wrong : NULL,
                                      is_answered(right) ? right : wrong, &rule);
    buffer text = {0};
    buffer_add_text(&text, "answer ");
    const json_t *field = key ? json_object_get(answer, key) : NULL;
    if ((!rule || is_verdict(rule)) && add_field(&text, field) && !ends_with(text.data, " "))
        return buffer_take(&text);
    buffer_free(&text);
    if (answer_accepts(schema, wrong) != answer_accepts(schema, right))
        return copy_text(answer_accepts(schema, answer) ? "accept the input" : "refuse the input");
    return answer == wrong ? wrong_detail(rule, key ? json_object_get(right, key) : NULL) : NULL;
}

phrases phrases_for(const json_t *schema, const json_t *wrong, const json_t *right)
{
    const json_t *wording = json_object_get(schema, "wording");
    json_t *own = opened(wrong, wrong, right), *due = opened(right, wrong, right);
    json_t *mended = corrected(own, due);
    phrases made = {.entry = telling_entry(wording, own, mended, due)};
    const json_t *entry = telling_entry(wording, due, own, own);
    made.does =
        made.entry ? words_of(made.entry, "does", own) : default_words(schema, own, own, due);
    made.should = entry ? words_of(entry, "should", due) : default_words(schema, due, own, due);
    made.alike = entry == made.entry && is_answered(own) && is_answered(due);
    if (made.should && (!*made.should || strcmp(made.should, made.does) == 0)) {
        free(made.should);
        made.should = NULL;
    }
    json_decref(own);
    json_decref(due);
    json_decref(mended);
    return made;
}

void phrases_free(phrases *done)
{
    free(done->does);
    free(done->should);
}
