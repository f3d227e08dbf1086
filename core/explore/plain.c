#include "explore/plain.h"

#include "case/change.h"
#include "triage/oddness.h"

#include <stdlib.h>

typedef struct {
    json_t *input, *words;
    target_set ordinary, wrong;
} plain_case;

void plain_add(plain_cases *self, json_t *input, target_set ordinary, target_set wrong)
{
    plain_case *added = allocate(sizeof *added);
    *added = (plain_case){json_incref(input), json_object(), ordinary, wrong};
    vocabulary_add(added->words, input);
    list_add(&self->all, added);
}

json_t *plain_most_alike(const plain_cases *self, const json_t *input)
{
    json_t *nearest = NULL;
    for (size_t i = 0, least = SIZE_MAX; i < self->all.count; i++) {
        const plain_case *one = self->all.items[i];
        size_t oddness = oddness_of(one->words, input);
        if (oddness < least) {
            nearest = one->input;
            least = oddness;
        }
    }
    return nearest;
}

/* Where only the majority judges, any dispute on the ordinary case could tip over by chance. */
bool suits_as_ordinary(const deed *done, target_set ordinary, target_set wrong)
{
    return !(done->targets & ~ordinary) && !(done->needs_others && wrong);
}

/* Each mixture of two set-ups that shrinking tried would cost a start of the servers. */
static bool are_set_up_alike(const json_t *schema, const json_t *one, const json_t *other)
{
    const char *key;
    json_t *rule;
    json_object_foreach (json_object_get(schema, "properties"), key, rule) {
        const json_t *first = json_object_get(one, key), *second = json_object_get(other, key);
        if (json_object_get(rule, "mutants") && first != second && !json_equal(first, second))
            return false;
    }
    return true;
}

json_t *plain_nearer(const plain_cases *self, const json_t *schema, const deed *done,
                     json_t *faulty, size_t distance)
{
    json_t *nearest = NULL;
    for (size_t i = 0; i < self->all.count; i++) {
        const plain_case *one = self->all.items[i];
        size_t own = suits_as_ordinary(done, one->ordinary, one->wrong) &&
                             are_set_up_alike(schema, one->input, faulty)
                         ? change_distance(schema, one->input, faulty)
                         : SIZE_MAX;
        if (own && own < distance) {
            nearest = one->input;
            distance = own;
        }
    }
    return nearest;
}

static void plain_case_free(void *done)
{
    json_decref(((plain_case *)done)->input);
    json_decref(((plain_case *)done)->words);
    free(done);
}

void plain_free(plain_cases *self)
{
    list_free(&self->all, plain_case_free);
}
