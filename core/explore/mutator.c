#include "explore/mutator.h"

#include "base/bytes.h"
#include "base/text.h"
#include "case/change.h"
#include "case/test_case.h"

#include <stdlib.h>
#include <string.h>

enum { KIND_LOST_END = TEXT_KINDS, KIND_SCALAR, KIND_LIST, KIND_OBJECT, KIND_OF_DRIVER };
enum { SHORT_TEXT_SIZE = 512, MOST_INVENTED_DEPTH = 6 };
/* A kind that stalls more often than one time in so many is held back, but never entirely. */
enum { BEARABLE_STALLS = 200, LEAST_SAMPLE = 8, RAREST_USEFUL_KIND = 6, RAREST_KIND = 100 };

/* A value of an input, and where it hangs. */
typedef struct {
    json_t *holder, *value;
    const char *key; /* NULL in a list */
    size_t index;
    const json_t *schema, *tokens;
} spot;

/* Chooses one of an input's spots, by their weights. */
typedef struct {
    dice *chance;
    const json_t *only;    /* the schema that it must have; or NULL */
    const json_t *earlier; /* if set, the input before the last change: only what differs counts */
    size_t total;
    spot chosen;
    const json_t *chosen_earlier;
} draw;

static bool is_marked(const json_t *schema, const char *mark)
{
    return strcmp(json_text_at(schema, "mutants", ""), mark) == 0;
}

static bool is_free(const json_t *schema)
{
    return json_is_object(schema) && !json_object_get(schema, "mutants");
}

static bool holds_bytes(const json_t *schema, const json_t *value)
{
    return json_is_string(value) ? !json_object_get(schema, "enum")
                                 : schema_has_type(schema, "bytes") &&
                                       (json_is_array(value) || json_is_object(value));
}

static void drop_marked(const json_t *schema, json_t *value)
{
    schema = schema_that_fits(schema, value);
    const char *key;
    json_t *inner;
    void *next;
    json_object_foreach_safe(value, next, key, inner)
    {
        if (is_marked(member_schema(schema, key), "drop"))
            json_object_del(value, key);
        else
            drop_marked(member_schema(schema, key), inner);
    }
    for (size_t i = 0; schema && i < json_array_size(value); i++)
        drop_marked(element_schema(schema, i), json_array_get(value, i));
}

json_t *heritable_input(const driver *owner, const json_t *test_case)
{
    json_t *shared = case_input(test_case), *input = json_deep_copy(shared);
    json_decref(shared);
    drop_marked(owner->case_schema, input);
    return input;
}

static bool is_tuple(const json_t *schema)
{
    return json_equal(json_object_get(schema, "minItems"), json_object_get(schema, "maxItems"));
}

static size_t weight_of(const json_t *schema, json_t *value)
{
    if (holds_bytes(schema, value)) {
        size_t size = input_weight(schema, value);
        return 4 + (size < 400 ? size : 400) / 4;
    }
    if (json_is_array(value))
        return is_tuple(schema) ? 0 : 8;
    return json_is_integer(value) ? 4 : json_is_object(value) ? 3 : 2;
}

static void walk(draw *self, spot at, const json_t *earlier)
{
    if (!is_free(at.schema) || (self->earlier && json_equal(at.value, earlier)))
        return;
    const json_t *schema = schema_that_fits(at.schema, at.value);
    const json_t *tokens = json_object_get(at.schema, "tokens");
    if (tokens && (!at.tokens || !roll_one_in(self->chance, 4)))
        at.tokens = tokens;
    bool is_leaf =
        holds_bytes(schema, at.value) || !(json_is_array(at.value) || json_is_object(at.value));
    size_t weight = self->only                  ? self->only == at.schema
                    : self->earlier && !is_leaf ? 0
                                                : weight_of(schema, at.value);
    self->total += weight;
    if (weight && roll(self->chance, self->total) < weight) {
        self->chosen = at;
        self->chosen_earlier = earlier;
    }
    const char *key;
    json_t *inner;
    json_object_foreach (is_leaf ? NULL : at.value, key, inner)
        walk(self, (spot){at.value, inner, key, 0, member_schema(schema, key), at.tokens},
             json_object_get(earlier, key));
    for (size_t i = 0; !is_leaf && i < json_array_size(at.value); i++)
        walk(self,
             (spot){at.value, json_array_get(at.value, i), NULL, i, element_schema(schema, i),
                    at.tokens},
             json_array_get(earlier, i));
}

typedef struct {
    mutator *mutator;
    dice *chance;
    const parentage *from;
    mutant *made;
    bool avoids_repeats;
} changing;

static json_t *any_element(dice *chance, const json_t *array)
{
    return json_array_get(array, roll(chance, json_array_size(array)));
}

/* The other case's value for the same schema; or NULL. */
static json_t *donated(const changing *self, const json_t *schema)
{
    draw like = {self->chance, .only = schema};
    walk(&like, (spot){.value = self->from->other, .schema = self->mutator->driver->case_schema},
         NULL);
    return like.chosen.value;
}

static json_t *edge_integer(dice *chance, const json_t *schema, json_int_t old)
{
    json_int_t least = json_integer_at(schema, "minimum", INT64_MIN);
    json_int_t most = json_integer_at(schema, "maximum", INT64_MAX);
    static const int widths[] = {4, 7, 8, 12, 15, 16, 24, 31, 32};
    uint64_t power = UINT64_C(1) << widths[roll(chance, COUNT_OF(widths))], was = (uint64_t)old;
    const uint64_t edges[] = {0,
                              1,
                              was - 1,
                              was + 1,
                              was ^ UINT64_C(1) << roll(chance, 8),
                              (uint64_t)least,
                              (uint64_t)most,
                              (uint64_t)most - 1,
                              power,
                              power - 1,
                              UINT64_MAX,
                              roll(chance, 64)};
    json_int_t chosen = (json_int_t)edges[roll(chance, COUNT_OF(edges))];
    return json_integer(chosen < least ? least : chosen > most ? most : chosen);
}

static json_t *invent(const changing *self, const json_t *schema, size_t depth);

static json_t *invent_object(const changing *self, const json_t *schema, size_t depth)
{
    json_t *made = json_object(), *rule;
    const json_t *required = json_object_get(schema, "required");
    json_t *properties = json_object_get(schema, "properties");
    size_t extra = required ? SIZE_MAX : roll(self->chance, json_object_size(properties)), i = 0;
    const char *key;
    json_object_foreach (properties, key, rule)
        if ((i++ == extra && is_free(rule)) || json_has_text(required, key))
            json_object_set_new(made, key, invent(self, rule, depth + 1));
    return made;
}

static json_t *invent_list(const changing *self, const json_t *schema, size_t depth)
{
    json_t *made = json_array();
    for (json_int_t i = 0; i == 0 || i < json_integer_at(schema, "minItems", 1); i++)
        json_array_append_new(made, invent(self, element_schema(schema, (size_t)i), depth + 1));
    return made;
}

/* A new value that is likely to fit. */
static json_t *invent(const changing *self, const json_t *schema, size_t depth)
{
    dice *chance = self->chance;
    json_t *known = roll_one_in(chance, 3) ? NULL : donated(self, schema);
    static const char *const sources[] = {"enum", "examples", "tokens"};
    for (size_t i = 0; !known && i < COUNT_OF(sources); i++)
        known = any_element(chance, json_object_get(schema, sources[i]));
    if (known || depth == MOST_INVENTED_DEPTH)
        return known ? json_deep_copy(known) : json_null();
    if (json_object_get(schema, "anyOf"))
        return invent(self, any_element(chance, json_object_get(schema, "anyOf")), depth + 1);
    const json_t *types = json_object_get(schema, "type");
    const char *type =
        text_or(json_string_value(json_is_array(types) ? any_element(chance, types) : types), "");
    if (strcmp(type, "integer") == 0 || strcmp(type, "number") == 0)
        return edge_integer(chance, schema, json_integer_at(schema, "default", 0));
    if (strcmp(type, "boolean") == 0)
        return json_boolean(!json_is_true(json_object_get(schema, "default")));
    if (strcmp(type, "object") == 0)
        return invent_object(self, schema, depth);
    if (strcmp(type, "array") == 0)
        return invent_list(self, schema, depth);
    return strcmp(type, "null") == 0 ? json_null()
                                     : json_string(json_text_at(schema, "default", "a"));
}

static void put(const spot *at, json_t *value)
{
    if (at->key)
        json_object_set_new(at->holder, at->key, value);
    else
        json_array_set_new(at->holder, at->index, value);
}

/* Most mutants are short and plain, and finding runs in them would cost more than all else. */
static json_t *value_of_bytes(const json_t *schema, const buffer *bytes)
{
    json_t *plain =
        bytes->size < SHORT_TEXT_SIZE ? json_stringn(buffer_text(bytes), bytes->size) : NULL;
    return plain ? plain : typed_from_bytes(schema, buffer_text(bytes), bytes->size);
}

/* How many line ends close the text, up to the two of an empty line. */
static size_t closing_lines(const buffer *bytes)
{
    size_t count = 0;
    for (size_t at = bytes->size; at && count < 2 && bytes->data[at - 1] == '\n'; count++)
        at -= 1 + (at > 1 && bytes->data[at - 2] == '\r');
    return count;
}

static size_t change_text(const changing *self, const spot *at, const json_t *earlier)
{
    const json_t *schema = schema_that_fits(at->schema, at->value), *extra = self->mutator->tokens;
    const json_t *tokens = json_array_size(extra) && (!at->tokens || roll_one_in(self->chance, 3))
                               ? extra
                               : at->tokens;
    buffer bytes = {0}, donor = {0}, token = {0}, before = {0};
    failure checked_at_load;
    typed_bytes(schema, at->value, &bytes);
    json_t *given = donated(self, at->schema);
    if (!typed_bytes(schema_that_fits(at->schema, given), given, &donor))
        buffer_add(&donor, buffer_text(&bytes), bytes.size);
    if (json_array_size(tokens) &&
        !bytes_add(&token, any_element(self->chance, tokens), &checked_at_load))
        buffer_resize(&token, 0);
    text_order order = {self->chance,
                        &bytes,
                        &donor,
                        &token,
                        .made = self->avoids_repeats ? &self->mutator->changes : NULL,
                        .line_changes = self->mutator->line_changes,
                        .readers = self->from->readers};
    if (typed_bytes(schema, earlier, &before)) {
        common_ends(&before, &bytes, &order.focus_start, &order.focus_end);
        order.focus_end = bytes.size - order.focus_end;
    }
    size_t size = bytes.size, ends = closing_lines(&bytes), kind = 2 * mutate_text(&order);
    kind = closing_lines(&bytes) < ends ? KIND_LOST_END : kind + (bytes.size < size);
    self->made->stale_changes += order.stale_changes;
    put(at, value_of_bytes(schema, &bytes));
    buffer_free(&bytes);
    buffer_free(&donor);
    buffer_free(&token);
    buffer_free(&before);
    return kind;
}

static void change_list(const changing *self, const json_t *schema, json_t *array)
{
    size_t size = json_array_size(array), from = roll(self->chance, size);
    size_t to = roll(self->chance, size + 1);
    json_t *element = json_deep_copy(json_array_get(array, from));
    uint64_t sort = size ? roll(self->chance, 8) : 7;
    if (sort < 2 || sort == 4)
        json_array_remove(array, from);
    if (sort == 1 || sort == 2)
        json_array_insert(array, to < json_array_size(array) ? to : json_array_size(array),
                          element);
    for (size_t i = sort == 3 ? (size_t)1 << roll(self->chance, 1 + roll(self->chance, 8)) : 0;
         i > 0; i--)
        json_array_insert_new(array, from, json_deep_copy(element));
    if (sort >= 4)
        json_array_insert_new(array, sort == 4 ? from : to,
                              invent(self, element_schema(schema, to), 0));
    json_decref(element);
}

/* Adds an optional member, or takes one out. */
static void change_object(const changing *self, const json_t *schema, json_t *object)
{
    const char *key, *chosen = NULL;
    json_t *rule;
    size_t seen = 0;
    json_object_foreach (json_object_get(schema, "properties"), key, rule)
        if (is_free(rule) && !json_has_text(json_object_get(schema, "required"), key) &&
            roll_one_in(self->chance, ++seen))
            chosen = key;
    if (chosen && json_object_del(object, chosen) != 0)
        json_object_set_new(object, chosen, invent(self, member_schema(schema, chosen), 0));
}

/* With `earlier`, it changes what the last change brought. Returns the kind. */
static size_t change_by_schema(const changing *self, json_t *input, const json_t *earlier)
{
    draw any = {self->chance, .earlier = earlier};
    walk(&any, (spot){.value = input, .schema = self->mutator->driver->case_schema}, earlier);
    const spot *at = &any.chosen;
    const json_t *schema = schema_that_fits(at->schema, at->value);
    bool retypes = at->holder && json_is_array(json_object_get(schema, "type")) &&
                   roll_one_in(self->chance, 16);
    if (!at->value)
        return KIND_OBJECT;
    if (!retypes && holds_bytes(schema, at->value))
        return change_text(self, at, any.chosen_earlier);
    if (!retypes && json_is_array(at->value)) {
        change_list(self, schema, at->value);
        return KIND_LIST;
    }
    if (!retypes && json_is_object(at->value)) {
        change_object(self, schema, at->value);
        return KIND_OBJECT;
    }
    if (json_is_boolean(at->value))
        put(at, json_boolean(!json_is_true(at->value)));
    else if (json_is_integer(at->value) && !json_object_get(schema, "enum") &&
             !roll_one_in(self->chance, 5))
        put(at, edge_integer(self->chance, schema, json_integer_value(at->value)));
    else
        put(at, invent(self, at->schema, 0));
    return KIND_SCALAR;
}

/* One that often does not stall still has flaws to find. */
static bool is_held_back(mutator *self, size_t kind)
{
    size_t made = self->kinds[kind].made, stalled = self->kinds[kind].stalled;
    size_t most = made * (2 * stalled > made ? RAREST_KIND : RAREST_USEFUL_KIND);
    size_t odds = stalled * BEARABLE_STALLS < most ? stalled * BEARABLE_STALLS : most;
    return made >= LEAST_SAMPLE && stalled > 1 && roll(&self->chance, odds) >= made;
}

bool mutator_make(mutator *self, const parentage *from, mutant *made, failure *why)
{
    static const size_t stack_sizes[] = {1, 1, 1, 1, 1, 1, 2, 2, 2, MOST_STACKED};
    changing work = {self, &self->chance, from, made, false};
    const json_t *parent = from->parent;
    *made = (mutant){json_deep_copy(parent),
                     .kind_count = stack_sizes[roll(&self->chance, COUNT_OF(stack_sizes))]};
    bool good = true, wanted = true, is_taken = from->readers;
    for (size_t i = 0; good && wanted && i < made->kind_count; i++) {
        /* A flaw in a part that no seed has takes two steps: the part, and an edge of it. */
        const json_t *earlier = roll_one_in(&self->chance, i ? 4 : 2) ? NULL
                                : i                                   ? parent
                                                                      : from->grandparent;
        bool by_driver = false;
        uint64_t fifths = i + 1 < made->kind_count ? 4 : from->is_foothold ? 3 : 1;
        if (self->driver->calls.mutate && !earlier && roll(&self->chance, 5) < fifths)
            good = driver_mutate(self->driver, made->input, from->other, &self->chance, &by_driver,
                                 why);
        /* Beside a second chance change, a change may never be read. */
        work.avoids_repeats = is_taken && i + 1 == made->kind_count;
        made->kinds[i] =
            by_driver || !good ? KIND_OF_DRIVER : change_by_schema(&work, made->input, earlier);
        wanted = !is_held_back(self, made->kinds[i]);
        is_taken &= by_driver;
    }
    if (!good || !wanted || json_equal(made->input, parent)) {
        json_decref(made->input);
        made->input = NULL;
    }
    return good;
}

void mutator_learn(mutator *self, const mutant *sent, bool stalled)
{
    if (sent->kind_count != 1)
        return;
    self->kinds[sent->kinds[0]].made++;
    self->kinds[sent->kinds[0]].stalled += stalled;
}

void mutator_free(mutator *self)
{
    free(self->changes.cells);
    self->changes.cells = NULL;
}
