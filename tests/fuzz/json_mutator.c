/* Mutates inside a JSON text's values, since few changes to its bytes would leave it JSON. */
#include "base/bytes.h"
#include "base/memory.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { GROWTH = 64 };

typedef struct {
    json_t *parent, *value;
    const char *key; /* NULL in an array */
    size_t index;
} place;

static void list_places(json_t *parent, arena *memory, list *places)
{
    void *member = json_object_iter(parent);
    for (size_t i = 0; member || i < json_array_size(parent); i++) {
        place *found = arena_allocate(memory, sizeof *found);
        *found = member ? (place){parent, json_object_iter_value(member),
                                  json_object_iter_key(member), 0}
                        : (place){parent, json_array_get(parent, i), NULL, i};
        list_add(places, found);
        list_places(found->value, memory, places);
        member = json_object_iter_next(parent, member);
    }
}

static json_t *mutated(const json_t *value, unsigned choice)
{
    if (json_is_string(value)) {
        size_t size = json_string_length(value);
        uint8_t *text = memcpy(allocate(size + GROWTH), json_string_value(value), size);
        json_t *made = bytes_to_json(text, LLVMFuzzerMutate(text, size, size + GROWTH));
        free(text);
        return made;
    }
    uint64_t number = (uint64_t)json_integer_value(value);
    if (choice % 2)
        number = (UINT64_C(1) << choice / 2 % 64) - choice / 128 % 2;
    else
        LLVMFuzzerMutate((uint8_t *)&number, sizeof number, sizeof number);
    return json_integer((json_int_t)number);
}

static void change(const place *at, const place *other, unsigned choice)
{
    enum { REMOVE, ADD_OTHER, BECOME_OTHER, REPEAT, CHOICES = 12 };
    unsigned kind = choice % CHOICES;
    bool is_container = json_is_object(at->value) || json_is_array(at->value);
    if (kind == REMOVE && at->key) {
        json_object_del(at->parent, at->key);
    } else if (kind == REMOVE) {
        json_array_remove(at->parent, at->index);
    } else if (kind == ADD_OTHER && !at->key) {
        json_array_append_new(at->parent, json_deep_copy(choice & 16 ? other->value : at->value));
    } else if (kind == ADD_OTHER && other->key) {
        json_object_set_new(at->parent, other->key, json_deep_copy(other->value));
    } else {
        json_t *made =
            kind == REPEAT
                ? json_pack("{sO si}", "repeat", at->value, "count", (int)(choice / CHOICES % 300))
            : kind == BECOME_OTHER || is_container ? json_deep_copy(other->value)
                                                   : mutated(at->value, choice / CHOICES);
        if (at->key)
            json_object_set_new(at->parent, at->key, made);
        else
            json_array_set_new(at->parent, at->index, made);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    json_t *root =
        rand_r(&seed) % 16 ? json_parse((const char *)data, size, &(json_error_t){0}) : NULL;
    arena memory = {0};
    list places = {0};
    buffer text = {0};
    list_places(root, &memory, &places);
    if (places.count) {
        const place *at = places.items[(size_t)rand_r(&seed) % places.count];
        const place *other = places.items[(size_t)rand_r(&seed) % places.count];
        change(at, other, (unsigned)rand_r(&seed));
        json_add(&text, root);
    }
    if (text.size && text.size <= room)
        memcpy(data, text.data, size = text.size);
    else
        size = LLVMFuzzerMutate(data, size, room);
    buffer_free(&text);
    list_free(&places, NULL);
    arena_free(&memory);
    json_decref(root);
    return size;
}
