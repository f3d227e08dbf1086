#include "explore/footholds.h"

#include <string.h>

/* Memory and disk still follow the behaviours. */
enum { FIRST_FOOTHOLDS = 16, BEHAVIOURS_FOR_ONE = 4 };

void footholds_learn(footholds *self, const job *kept, target_set takers)
{
    shapes_add(&self->taking, kept, takers);
    for (size_t i = 0; i < kept->target_count; i++)
        buffer_add(&self->shapes, &(uint16_t){(uint16_t)shape_hash(kept, i)}, sizeof(uint16_t));
}

target_set footholds_moved(const footholds *self, const corpus *kept, size_t parent,
                           const job *mutant)
{
    const kept_case *from = corpus_at(kept, parent);
    size_t room = FIRST_FOOTHOLDS + json_object_size(kept->behaviours) / BEHAVIOURS_FOR_ONE;
    if ((parent >= kept->seeds && !from->moved) || corpus_footholds(kept) >= room)
        return 0;
    const uint16_t *before = (const uint16_t *)self->shapes.data + parent * mutant->target_count;
    target_set moved = 0;
    for (size_t i = 0; i < mutant->target_count; i++) {
        uint64_t shape = shape_hash(mutant, i);
        if ((uint16_t)shape != before[i] && shapes_have(&self->taking, i, shape))
            moved |= target_bit(i);
    }
    return moved & from->ordinary;
}

static hash_key effect_key(const job *mutant, size_t target_index, const char *subject)
{
    return key_of_hash(
        hash_bytes(shape_hash(mutant, target_index) + target_index, subject, strlen(subject)));
}

bool footholds_is_new(const footholds *self, const job *mutant, target_set moved,
                      const char *subject)
{
    for (size_t i = 0; i < mutant->target_count; i++)
        if (moved & target_bit(i) &&
            !json_object_get(self->effects, effect_key(mutant, i, subject).text))
            return true;
    return false;
}

void footholds_add(footholds *self, const job *mutant, target_set moved, const char *subject)
{
    self->effects = self->effects ? self->effects : json_object();
    for (size_t i = 0; i < mutant->target_count; i++)
        if (moved & target_bit(i))
            json_object_set_new(self->effects, effect_key(mutant, i, subject).text, json_true());
}

void footholds_free(footholds *self)
{
    shapes_free(&self->taking);
    buffer_free(&self->shapes);
    json_decref(self->effects);
}
