#include "explore/dispatch.h"

#include "explore/shape.h"

#include <inttypes.h>

uint64_t hash_input(const json_t *input)
{
    buffer text = {0};
    json_add(&text, input);
    uint64_t hash = hash_bytes(0, text.data, text.size);
    buffer_free(&text);
    return hash;
}

json_t *case_of_input(const driver *owner, json_t *input, uint64_t hash, json_t *keys)
{
    json_t *made = json_pack("{so ss}", "test_id", json_sprintf("mutant-%012" PRIx64, hash >> 16),
                             "driver", owner->calls.name);
    json_object_update(made, keys);
    json_object_update(made, input);
    return made;
}

json_t *heritable_keys(const json_t *test_case)
{
    return json_pack("{sO*}", "if_offered", json_object_get(test_case, "if_offered"));
}

bool dispatch_job(dispatch *self, json_t *test_case, target_set wanted, job **made, failure *why)
{
    cc_plan *plan = NULL;
    numbering before = self->numbers;
    size_t keys = json_object_size(before.by_key);
    bool good =
        plan_mutant(self->driver, test_case, self->as_written ? NULL : &self->numbers, &plan, why);
    /* A case that is not sent gives its number back, so that a generation stays one batch. */
    if (!plan && before.series == self->numbers.series &&
        keys == json_object_size(self->numbers.by_key))
        self->numbers.cases = before.cases;
    *made = plan ? job_of_plan(self->targets, plan) : NULL;
    if (*made)
        (*made)->wanted &= wanted;
    return good;
}

bool costs_a_start(const dispatch *self, const cc_plan *plan)
{
    return !self->as_written && plan->rewrite_key && !(plan->rewritten && plan->lot_name);
}
