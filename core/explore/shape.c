#include "explore/shape.h"

#include "triage/difference.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Longer lists count as this long, and only their first elements have a shape. */
enum { LONGEST_LIST = 3, ELEMENTS_SHAPED = 2 };
enum { MOST_SHAPES = 1024, RECENT_ANSWERS = 4096 };

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return scramble(hash + size + 1);
}

static uint64_t mixed(uint64_t hash, uint64_t number)
{
    return scramble(hash * 3 + number + 1);
}

/* The order of an object's members does not count. */
static uint64_t hash_value(const json_t *value)
{
    uint64_t hash = value ? mixed(json_typeof(value), (uint64_t)json_integer_value(value)) : 0;
    hash = hash_bytes(hash, json_string_value(value), json_string_length(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        hash = mixed(hash, hash_value(json_array_get(value, i)));
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        hash += hash_bytes(hash_value(member), key, strlen(key));
    return hash;
}

typedef struct {
    uint64_t shape;
    uint64_t rest; /* counts only by which targets share it */
} outline;

static const char *usual_shape(const json_t *schema)
{
    if (json_is_false(json_object_get(schema, "compared")))
        return "none";
    if (is_verdict(schema) || json_object_get(schema, "enum") || json_object_get(schema, "rules") ||
        json_object_get(json_object_get(schema, "items"), "enum") ||
        strcmp(json_text_at(schema, "type", ""), "boolean") == 0)
        return "value";
    return json_object_get(schema, "items") || json_object_get(schema, "properties") ? "parts"
                                                                                     : "agreement";
}

static void add_outline(outline *out, const json_t *schema, const json_t *value)
{
    const char *shape = json_text_at(schema, "shape", NULL), *key;
    shape = shape ? shape : usual_shape(schema);
    size_t size = json_array_size(value) + json_string_length(value);
    bool by_parts = strcmp(shape, "parts") == 0;
    if (strcmp(shape, "value") == 0)
        out->shape = mixed(out->shape, hash_value(value));
    else if (strcmp(shape, "agreement") == 0)
        out->rest = mixed(out->rest, hash_value(value));
    else if (by_parts || strcmp(shape, "size") == 0)
        out->shape = mixed(out->shape, size < LONGEST_LIST ? size : LONGEST_LIST);
    for (size_t i = 0; by_parts && i < json_array_size(value); i++) {
        outline later = {0};
        add_outline(i < ELEMENTS_SHAPED ? out : &later, json_object_get(schema, "items"),
                    json_array_get(value, i));
        out->rest = mixed(out->rest, mixed(later.shape, later.rest));
    }
    json_t *rule, *properties = json_object_get(schema, "properties");
    json_object_foreach (by_parts &&json_is_object(value) ? properties : NULL, key, rule)
        add_outline(out, rule, json_object_get(value, key));
}

/* Most answers have been seen before, and parsing them again would cost more than the search. */
static outline outline_of(const job *done, const result *given)
{
    static struct {
        uint64_t answer;
        outline made;
    } recent[RECENT_ANSWERS];
    outline made = {mixed(given->kind, given->checked == NOT_AS_EXPECTED), 0};
    if (!given->observation || !outcome_is_compared(given->kind))
        return made;
    const driver *owner = done->plan->driver;
    size_t size = strlen(given->observation);
    uint64_t answer = hash_bytes(made.shape + (uintptr_t)owner->calls.observation_schema,
                                 given->observation, size);
    size_t cell = answer % RECENT_ANSWERS;
    if (recent[cell].answer == answer)
        return recent[cell].made;
    json_t *observation = json_parse(given->observation, size, NULL);
    add_outline(&made, owner->observation_schema, observation);
    json_decref(observation);
    recent[cell].answer = answer;
    return recent[cell].made = made;
}

uint64_t outline_hash(const job *done, size_t target_index)
{
    outline own = outline_of(done, &done->results[target_index]);
    return mixed(own.shape, own.rest);
}

uint64_t shape_hash(const job *done, size_t target_index)
{
    return outline_of(done, &done->results[target_index]).shape;
}

hash_key key_of_hash(uint64_t hash)
{
    hash_key key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, hash);
    return key;
}

void shapes_add(shape_sets *known, const job *kept, target_set of)
{
    for (size_t i = 0; i < kept->target_count; i++) {
        json_t **own = &known->of_target[i];
        *own = *own ? *own : json_object();
        if (of & target_bit(i) && json_object_size(*own) < MOST_SHAPES)
            json_object_set_new(*own, key_of_hash(shape_hash(kept, i)).text, json_true());
    }
}

bool shapes_have(const shape_sets *known, size_t target_index, uint64_t shape)
{
    return json_object_get(known->of_target[target_index], key_of_hash(shape).text);
}

void shapes_free(shape_sets *known)
{
    for (size_t i = 0; i < MAX_TARGETS; i++)
        json_decref(known->of_target[i]);
}

uint64_t behaviour_of(const shape_sets *known, const job *done, target_set counted)
{
    outline outlines[MAX_TARGETS] = {0};
    uint64_t behaviour = 0, crashes = counted & targets_with(done, OUTCOME_CRASHED);
    for (size_t i = 0; i < done->target_count; i++) {
        if (!(counted & target_bit(i)))
            continue;
        size_t twin = 0, like = 0;
        while (twin < i && !(counted & target_bit(twin) &&
                             results_agree(&done->results[twin], &done->results[i])))
            twin++;
        outlines[i] = twin < i ? outlines[twin] : outline_of(done, &done->results[i]);
        while (like < i && memcmp(&outlines[like], &outlines[i], sizeof(outline)) != 0)
            like++;
        bool is_other = json_object_size(known->of_target[i]) == MOST_SHAPES &&
                        !shapes_have(known, i, outlines[i].shape);
        behaviour = mixed(mixed(behaviour, is_other ? 0 : outlines[i].shape), like);
    }
    /* Whatever the others did, so that a target that often crashes does not fill the corpus. */
    return crashes ? scramble(crashes) : behaviour;
}
