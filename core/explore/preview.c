#include "explore/preview.h"

#include "base/files.h"
#include "explore/dispatch.h"
#include "explore/mutator.h"

enum { MOST_VAIN_TRIES = 10000 };

static bool print_mutant(mutator *maker, const json_t *inputs, const json_t *keys, size_t *printed,
                         FILE *out, failure *why)
{
    size_t count = json_array_size(inputs), parent = roll(&maker->chance, count);
    parentage from = {json_array_get(inputs, parent), .readers = 1};
    from.other = json_array_get(inputs, roll(&maker->chance, count));
    mutant made;
    if (!mutator_make(maker, &from, &made, why))
        return false;
    if (!made.input)
        return true;
    json_t *test_case = case_of_input(maker->driver, made.input, 0, json_array_get(keys, parent));
    json_object_set_new(test_case, "test_id", json_integer((json_int_t)*printed + 1));
    cc_plan *plan;
    bool good = plan_mutant(maker->driver, test_case, NULL, &plan, why);
    if (plan) {
        json_dumpf(test_case, out, JSON_ENSURE_ASCII);
        fputc('\n', out);
        ++*printed;
    }
    plan_free(plan);
    json_decref(test_case);
    json_decref(made.input);
    return good;
}

bool preview_mutants(const list *plans, const json_t *tokens, uint64_t seed, size_t count,
                     FILE *out, failure *why)
{
    mutator maker = {((const cc_plan *)plans->items[0])->driver, tokens,
                     .chance = {scramble(seed)}};
    json_t *inputs = json_array(), *keys = json_array();
    for (size_t i = 0; i < plans->count; i++) {
        const cc_plan *plan = plans->items[i];
        if (plan->driver != maker.driver)
            continue;
        json_array_append_new(inputs, heritable_input(plan->driver, plan->test_case));
        json_array_append_new(keys, heritable_keys(plan->test_case));
    }
    bool good = true;
    for (size_t printed = 0, vain = 0; good && printed < count && vain < MOST_VAIN_TRIES;) {
        size_t before = printed;
        good = print_mutant(&maker, inputs, keys, &printed, out, why);
        vain = printed == before ? vain + 1 : 0;
    }
    json_decref(inputs);
    json_decref(keys);
    mutator_free(&maker);
    return good && file_flush(out, "standard output", why);
}
