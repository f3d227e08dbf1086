#include "grammar/place.h"

#include "base/bytes.h"
#include "base/digest.h"
#include "base/text.h"
#include "case/bytes_notation.h"
#include "case/schema.h"
#include "case/stencil.h"
#include "case/test_case.h"
#include "embedded.h"
#include "grammar/parser.h"

#include <stdlib.h>
#include <string.h>

enum {
    ID_DIGITS = 10,
    MAX_TEXT_SHOWN = 60,
    MAX_CONSTRAINT_SIZE = 400,
    WORK_FOR_CONDITION = 1000000
};

static const char AXIS[] = "text";

static bool inherit(place *self, const json_t *earlier, failure *why)
{
    static const char *const keys[] = {"valid", "invalid", "recipient_only", "exceptions"};
    const char *like = json_text_at(self->settings, "like", NULL);
    const json_t *model = like ? json_object_get(earlier, like) : NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(model, keys[i]) && !json_object_get(self->settings, keys[i]))
            json_object_set(self->settings, keys[i], json_object_get(model, keys[i]));
    return !like || model ||
           bad_input(why, "grammar.like: no earlier place has the test_id \"%.80s\"", like);
}

static bool read_examples(place *self, failure *why)
{
    json_t *written = json_object_get(self->settings, "ending");
    if (written && !bytes_add(&self->ending, written, why))
        return false;
    size_t i;
    json_array_foreach (json_object_get(self->settings, "examples"), i, written) {
        buffer *example = allocate(sizeof *example);
        list_add(&self->examples, example);
        if (!bytes_add(example, written, why))
            return false;
        buffer_add(example, self->ending.data, self->ending.size);
        if (example->size > MAX_STRING_SIZE)
            return bad_input(why, "grammar.examples: one is over the limit of %d bytes",
                             MAX_STRING_SIZE);
    }
    return true;
}

bool place_open(place *self, json_t *written, json_t *earlier, failure *why)
{
    *self = (place){.stencil = json_copy(written),
                    .settings = json_copy(json_object_get(written, "grammar"))};
    json_object_del(self->stencil, "grammar");
    json_t *schema = json_loads(place_schema_json, 0, NULL);
    bool good = schema_validate(schema, written, why) && case_check_id(written, why) &&
                inherit(self, earlier, why) && read_examples(self, why);
    json_decref(schema);
    if (!good)
        return false;
    char *id = case_id(written);
    good = !json_object_get(earlier, id) || bad_input(why, "test_id: \"%s\" is used twice", id);
    json_object_set(earlier, id, self->settings);
    free(id);
    return good && (stencil_uses(self->stencil, AXIS) ||
                    bad_input(why, "grammar: the case has no blank {\"axis\": \"%s\"}", AXIS));
}

static bool read_condition(const json_t *exception, const rule *placed, rule **condition,
                           failure *why)
{
    const char *is = json_text_at(exception, "is", NULL);
    const char *holds = json_text_at(exception, "holds", NULL);
    if (!is == !holds)
        return !is || bad_input(why, "give \"is\" or \"holds\", not both");
    char *name = format_text("an exception for %s", placed->name);
    char *text = is ? copy_text(is) : format_text("*OCTET (%s\n) *OCTET", holds);
    syntax_error error;
    *condition = rule_new(placed->set, name, strlen(name), placed->line, placed->section);
    (*condition)->body = parse_elements(*condition, text, &error);
    free(text);
    free(name);
    return (*condition)->body || bad_input(why, "its ABNF cannot be read: %s", error.message);
}

static const char *undefined_name_in(const term *part)
{
    if (part->named && !part->named->body && !rule_set_find(part->home->set, part->text))
        return part->text;
    const char *found = NULL;
    for (const term *inner = part->first; inner && !found; inner = inner->next)
        found = undefined_name_in(inner);
    return found;
}

bool place_prepare(place *self, grammar *owner, const rule *placed, failure *why)
{
    size_t i;
    json_t *exception;
    json_array_foreach (json_object_get(self->settings, "exceptions"), i, exception) {
        rule *condition = NULL;
        if (!read_condition(exception, placed, &condition, why))
            return failed_at(why, "grammar.exceptions[%zu]: ", i);
        list_add(&self->conditions, condition);
        if (!condition)
            continue;
        grammar_prepare(owner, &(list){(void *[]){condition}, 1, 1});
        const char *undefined = condition->body ? undefined_name_in(condition->body) : NULL;
        if (undefined)
            return bad_input(why, "grammar.exceptions[%zu]: it uses %.80s, which is undefined", i,
                             undefined);
    }
    return true;
}

static const char *side_name(const boundary_string *string)
{
    return string->side == LABEL_INVALID ? "invalid" : "valid";
}

static label meets(const rule *condition, const buffer *text)
{
    if (!condition || !condition->body)
        return condition ? LABEL_UNKNOWN : LABEL_VALID;
    return label_of(condition->body, buffer_text(text), text->size, &(int64_t){WORK_FOR_CONDITION});
}

/* The keys that a string's side or first exception gives its case. NULL skips the string, as does
 * a condition that cannot be decided: a wrong `expect` costs more than a missing case. */
static json_t *keys_for(const place *self, const boundary_string *string)
{
    const char *side = side_name(string);
    json_t *keys = json_object_get(self->settings, "recipient_only"), *exception;
    if (!keys || string->side != LABEL_RECIPIENT_ONLY)
        keys = json_object_get(self->settings, side);
    size_t i;
    json_array_foreach (json_object_get(self->settings, "exceptions"), i, exception) {
        bool applies = strcmp(json_text_at(exception, "side", side), side) == 0;
        label met = applies ? meets(self->conditions.items[i], &string->text) : LABEL_INVALID;
        if (met > LABEL_INVALID)
            return NULL;
        if (met != LABEL_INVALID) {
            keys = json_object_get(exception, "then");
            break;
        }
    }
    const char *word = json_string_value(keys);
    if (texts_equal(word, "valid") || texts_equal(word, "invalid"))
        word = json_string_value(keys = json_object_get(self->settings, word));
    if (texts_equal(word, "free"))
        return json_pack("{s[{}{ss}] ss}", "expect", "outcome", "closed", "level", "MAY");
    return word ? NULL : keys ? json_incref(keys) : json_object();
}

static void add_cite(json_t *cites, json_t *cite)
{
    bool known = false;
    for (size_t i = 0; i < json_array_size(cites); i++)
        known |= json_equal(json_array_get(cites, i), cite);
    if (!known)
        json_array_append(cites, cite);
}

/* What settles the answer comes first, then the rule of the boundary, then the placed rule. */
static json_t *cites_of(const json_t *made, const rule *placed, const rule *source)
{
    json_t *cites = json_array();
    json_array_extend(cites, json_object_get(made, "cites"));
    const rule *const cited[] = {source, placed};
    for (size_t i = 0; i < COUNT_OF(cited); i++) {
        json_t *cite = cited[i]->set->is_core
                           ? json_pack("{siss}", "rfc", 5234, "section", "B.1")
                           : spec_cite(cited[i]->set->document, cited[i]->section);
        add_cite(cites, cite);
        json_decref(cite);
    }
    return cites;
}

/* A title ends at "; ", so the string's own semicolons must not be followed by a space. */
static json_t *description_of(const place *self, const rule *placed, const boundary_string *string)
{
    buffer text = {0}, shown = {0};
    add_escaped(&shown, buffer_text(&string->text), string->text.size, MAX_TEXT_SHOWN);
    buffer_format(&text, "%s is \"", json_text_at(self->stencil, "description", placed->name));
    for (size_t i = 0; i < shown.size; i++) {
        bool would_end = i && shown.data[i] == ' ' && shown.data[i - 1] == ';';
        buffer_format(&text, would_end ? "\\x%02x" : "%c", shown.data[i]);
    }
    buffer_format(&text, "\"; that is %s, with %s.",
                  string->side == LABEL_RECIPIENT_ONLY ? "valid for a recipient"
                                                       : side_name(string),
                  string->why);
    json_t *description = text_to_json(text.data);
    buffer_free(&shown);
    buffer_free(&text);
    return description;
}

static json_t *constraint_of(const rule *source)
{
    buffer text = {0};
    buffer_format(&text, "%s = ", source->name);
    add_term(&text, source->body);
    shorten_text(&text, MAX_CONSTRAINT_SIZE);
    json_t *constraint = text_to_json(text.data);
    buffer_free(&text);
    return constraint;
}

/* The id follows the string, so it stays the same as the grammar or this program changes. */
static json_t *opening_keys(const place *self, const rule *placed, const boundary_string *string)
{
    char *id = case_id(self->stencil);
    digest hash = digest_of(buffer_text(&string->text), string->text.size);
    const char *side = string->side == LABEL_INVALID ? "Negative" : "Positive";
    json_t *keys = json_pack("{so so so so}", "test_id",
                             json_sprintf("%s/%s", id, digest_hex(hash, ID_DIGITS).text),
                             "description", description_of(self, placed, string), "tag",
                             json_sprintf("%s_%s", string->source->name, side), "constraint",
                             constraint_of(string->source));
    free(id);
    return keys;
}

static bool drop_ending(const place *self, buffer *text)
{
    const buffer *ending = &self->ending;
    if (text->size < ending->size || memcmp(buffer_text(text) + text->size - ending->size,
                                            buffer_text(ending), ending->size) != 0)
        return false;
    buffer_resize(text, text->size - ending->size);
    return true;
}

bool place_fill(const place *self, const rule *placed, boundary_string *string, json_t **made,
                failure *why)
{
    json_t *keys = drop_ending(self, &string->text) ? keys_for(self, string) : NULL;
    *made = NULL;
    if (!keys)
        return true;
    json_t *stencil = json_copy(self->stencil);
    json_object_update(stencil, keys);
    json_t *point = json_pack("[{ss so}]", "axis", AXIS, "value",
                              bytes_notation(buffer_text(&string->text), string->text.size));
    json_t *filled = stencil_fill(stencil, point, why);
    if (filled) {
        *made = opening_keys(self, placed, string);
        json_object_set_new(*made, "cites", cites_of(filled, placed, string->source));
        json_object_update_missing(*made, filled);
    }
    json_decref(filled);
    json_decref(point);
    json_decref(stencil);
    json_decref(keys);
    return *made != NULL;
}

static void example_free(void *example)
{
    buffer_free(example);
    free(example);
}

void place_close(place *self)
{
    json_decref(self->stencil);
    json_decref(self->settings);
    buffer_free(&self->ending);
    list_free(&self->conditions, NULL);
    list_free(&self->examples, example_free);
}
