#include "engine/plan.h"

#include "agent/message.h"
#include "base/bytes.h"
#include "case/expect.h"
#include "case/schema.h"
#include "case/test_case.h"
#include "engine/guard.h"
#include "engine/values.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CASE_BYTES = 32 << 20, PARSED_GROWTH = 8 };

__attribute__((format(printf, 3, 4))) static void reject(cc_plan *plan, const char *key,
                                                         const char *format, ...)
{
    if (plan->rejection)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *problem = format_arguments(format, arguments);
    va_end(arguments);
    plan->rejection = format_text("%s%s%s", key ? key : "", key ? ": " : "", problem);
    free(problem);
}

static void *allocate_for_case(cc_plan *plan, size_t size)
{
    plan->size += size;
    return arena_allocate(&plan->memory, size);
}

static bool has_room(cc_plan *plan, size_t size)
{
    if (plan->size + size <= MAX_CASE_BYTES)
        return true;
    reject(plan, NULL, "the case needs more than the limit of %d MiB", MAX_CASE_BYTES >> 20);
    return false;
}

static const cc_bytes nothing = {(const uint8_t *)"", 0};

static cc_bytes bytes(cc_plan *plan, const cc_value *value)
{
    const json_t *notation = as_json(value);
    /* A mutant's values are replaced while the driver still looks at their bytes. */
    if (json_is_string(notation) && !plan->chance)
        return (cc_bytes){(const uint8_t *)json_string_value(notation),
                          json_string_length(notation)};
    if (!notation || json_is_null(notation))
        return nothing;
    size_t size;
    failure why;
    if (!bytes_measure(notation, &size, &why)) {
        reject(plan, NULL, "%s", why.message);
        return nothing;
    }
    if (!has_room(plan, size))
        return nothing;
    char *expanded = allocate_for_case(plan, size + 1);
    bytes_expand(notation, expanded);
    return (cc_bytes){(const uint8_t *)expanded, size};
}

static cc_bytes join(cc_plan *plan, const cc_bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    if (!has_room(plan, size))
        return nothing;
    uint8_t *joined = allocate_for_case(plan, size + 1), *end = joined;
    for (size_t i = 0; i < count; i++)
        if (parts[i].size)
            end = mempcpy(end, parts[i].data, parts[i].size);
    return (cc_bytes){joined, size};
}

static void expect(cc_plan *plan, cc_value *allowed_answers)
{
    if (plan->expect)
        json_decref(as_json(allowed_answers));
    else
        plan->expect = as_json(allowed_answers);
}

static void add_feature(json_t **features, const char *feature)
{
    if (!*features)
        *features = json_array();
    json_array_append_new(*features, json_string(feature));
}

static void need(cc_plan *plan, const char *feature)
{
    add_feature(&plan->needs, feature);
}

static void assume(cc_plan *plan, const char *feature)
{
    add_feature(&plan->assumes, feature);
}

static void add_entry(cc_plan *plan, const char *key, const char *kind, cc_bytes path,
                      cc_bytes content)
{
    failure why;
    if (plan->rejection || !has_room(plan, content.size))
        return;
    plan->size += content.size;
    if (!site_add_entry(&plan->setup, kind, (const char *)path.data, path.size,
                        (const char *)content.data, content.size, &why))
        reject(plan, key, "%s", why.message);
}

static void setup_file(cc_plan *plan, const char *key, cc_bytes path, cc_bytes content)
{
    add_entry(plan, key, ENTRY_FILE, path, content);
}

static void setup_directory(cc_plan *plan, const char *key, cc_bytes path)
{
    add_entry(plan, key, ENTRY_DIRECTORY, path, nothing);
}

static void setup_symlink(cc_plan *plan, const char *key, cc_bytes path, cc_bytes destination)
{
    add_entry(plan, key, ENTRY_SYMLINK, path, destination);
}

static void setup_value(cc_plan *plan, const char *name, cc_value *value)
{
    failure why;
    if (!site_add_value(&plan->setup, name, as_json(value), &why))
        reject(plan, name, "%s", why.message);
}

static void share_with(cc_plan *plan, const char *name)
{
    plan->lot_name = name ? arena_copy(&plan->memory, name, strlen(name)) : NULL;
}

static void allow_reuse(cc_plan *plan)
{
    plan->allows_reuse = true;
}

static unsigned rewrite_number(cc_plan *plan)
{
    plan->rewritten = true;
    if (plan->numbers && !plan->rewrite_number)
        plan->rewrite_number = numbering_take(plan->numbers, plan->rewrite_key);
    return plan->rewrite_number;
}

static void rewrite_key(cc_plan *plan, const char *key)
{
    plan->rewrite_key = arena_copy(&plan->memory, key, strlen(key));
}

static cc_bytes to_json(cc_plan *plan, const cc_value *value)
{
    buffer text = {0};
    json_add(&text, as_json(value));
    cc_bytes line = join(plan, &(cc_bytes){(const uint8_t *)text.data, text.size}, 1);
    buffer_free(&text);
    return line;
}

static uint64_t random_below(cc_plan *plan, uint64_t below)
{
    return plan->chance ? roll(plan->chance, below) : 0;
}

void plan_fill_host(cc_host *host)
{
    host->random = random_below;
    host->to_json = to_json;
    host->allocate = allocate_for_case;
    host->bytes = bytes;
    host->join = join;
    host->reject = reject;
    host->expect = expect;
    host->need = need;
    host->assume = assume;
    host->setup_file = setup_file;
    host->setup_directory = setup_directory;
    host->setup_symlink = setup_symlink;
    host->setup_value = setup_value;
    host->share_with = share_with;
    host->allow_reuse = allow_reuse;
    host->rewrite_number = rewrite_number;
    host->rewrite_key = rewrite_key;
}

bool case_validate(const driver *owner, const json_t *test_case, failure *why)
{
    const json_t *offer = json_object_get(test_case, "if_offered");
    return case_check_id(test_case, why) &&
           schema_validate(owner->full_case_schema, test_case, why) &&
           expect_validate(json_object_get(test_case, "expect"), owner->observation_schema, why) &&
           (!offer || partial_check(offer, owner->observation_schema, why) ||
            failed_at(why, "if_offered."));
}

static void reject_after_crash(cc_plan *plan, const char *deed)
{
    char *id = case_id(plan->test_case);
    free(plan->rejection);
    plan->rejection = NULL;
    reject(plan, NULL, "the driver \"%s\" crashed (%s) while it %s case %s",
           plan->driver->calls.name, guard_cause(), deed, id);
    free(id);
}

static void call_prepare(cc_plan *plan)
{
    GUARDED(plan->prepared = plan->driver->calls.prepare(plan, as_value(plan->test_case)),
            reject_after_crash(plan, "prepared"));
}

/* A `number` other than 0 is given to the driver in place of one from `numbers`. */
static cc_plan *prepare(const driver *owner, json_t *test_case, numbering *numbers, unsigned number)
{
    cc_plan *plan = allocate(sizeof *plan);
    *plan = (cc_plan){.driver = owner,
                      .test_case = json_incref(test_case),
                      .expect = json_incref(json_object_get(test_case, "expect")),
                      .offer = json_incref(json_object_get(test_case, "if_offered")),
                      .lot_name = "",
                      .numbers = numbers,
                      .series = numbers ? numbers->series : 0,
                      .rewrite_number = number};
    call_prepare(plan);
    plan->numbers = NULL;
    return plan;
}

static cc_plan *prepare_again(cc_plan *plan, numbering *numbers, unsigned number)
{
    cc_plan *again = prepare(plan->driver, plan->test_case, numbers, number);
    plan_free(plan);
    return again;
}

/* Only cases that ask for the same settings share a server. */
static void take_settings(cc_plan *plan)
{
    const json_t *settings = json_object_get(plan->test_case, SETTINGS_KEY);
    if (!json_object_size(settings) ||
        json_object_get(json_object_get(plan->driver->case_schema, "properties"), SETTINGS_KEY))
        return;
    plan->setup.settings = settings;
    if (!plan->lot_name)
        return;
    buffer name = {0};
    buffer_add_text(&name, plan->lot_name);
    json_add(&name, settings);
    share_with(plan, name.data);
    buffer_free(&name);
}

cc_plan *plan_make(const driver *owner, json_t *test_case, numbering *numbers, failure *why)
{
    if (numbers)
        numbering_begin_case(numbers);
    cc_plan *plan = prepare(owner, test_case, numbers, 0);
    /* Only a driver that names its key after it has asked for its number gets a wrong one. */
    unsigned number =
        numbers && plan->rewrite_number ? numbering_take(numbers, plan->rewrite_key) : 0;
    if (number != plan->rewrite_number)
        plan = prepare_again(plan, numbers, number);
    /* Rewriting can take a case past a limit that it keeps as written. */
    if (plan->rejection && plan->rewrite_number)
        plan = prepare_again(plan, NULL, 0);
    if (plan->rejection) {
        failure_set(why, STATUS_BAD_INPUT, "%s", plan->rejection);
        plan_free(plan);
        return NULL;
    }
    /* A case that would have been rewritten to share a server can share one as written only with
     * those of its key. */
    if (plan->rewritten && !plan->rewrite_number) {
        plan->rewritten = false;
        plan->lot_name = plan->lot_name ? plan->rewrite_key : NULL;
    }
    take_settings(plan);
    site_seal(&plan->setup);
    return plan;
}

size_t plan_footprint(const cc_plan *plan)
{
    return sizeof *plan + plan->size + plan->text_size * PARSED_GROWTH;
}

static void call_reproduce(cc_plan *plan, cc_bytes *lines)
{
    GUARDED(*lines = plan->driver->calls.reproduce(plan, plan->prepared),
            reject_after_crash(plan, "wrote a reproduction of"));
}

cc_bytes plan_reproduce(cc_plan *plan)
{
    cc_bytes lines = {0};
    if (!plan->driver->calls.reproduce || plan->rejection)
        return lines;
    call_reproduce(plan, &lines);
    if (!plan->rejection)
        return lines;
    failure why;
    failure_set(&why, STATUS_BAD_INPUT, "a reproduction is left out: %s", plan->rejection);
    failure_report(&why);
    return (cc_bytes){0};
}

static void call_mutate(cc_plan *plan, const json_t *other, bool *changed, bool *crashed)
{
    GUARDED(*changed = plan->driver->calls.mutate(plan, as_value(plan->test_case), as_value(other)),
            *crashed = true);
}

bool driver_mutate(const driver *owner, json_t *mutant, const json_t *other, dice *chance,
                   bool *changed, failure *why)
{
    cc_plan *plan = allocate(sizeof *plan);
    *plan = (cc_plan){.driver = owner, .test_case = json_incref(mutant), .chance = chance};
    bool crashed = false;
    call_mutate(plan, other, changed, &crashed);
    plan_free(plan);
    return !crashed || bad_input(why, "the driver \"%s\" crashed (%s) in mutate", owner->calls.name,
                                 guard_cause());
}

static void call_worth_sending(const cc_plan *plan, bool *worth, bool *crashed)
{
    GUARDED(*worth = plan->driver->calls.worth_sending(plan->prepared), *crashed = true);
}

bool plan_mutant(const driver *owner, json_t *test_case, numbering *numbers, cc_plan **plan,
                 failure *why)
{
    size_t crashes = guard_crashes();
    bool worth = true, crashed = false;
    *plan = case_validate(owner, test_case, why) ? plan_make(owner, test_case, numbers, why) : NULL;
    if (*plan && owner->calls.worth_sending)
        call_worth_sending(*plan, &worth, &crashed);
    if (!worth || crashed) {
        plan_free(*plan);
        *plan = NULL;
    }
    if (guard_crashes() == crashes)
        return true;
    char *text = json_canonical(test_case);
    failure_set(why, STATUS_BAD_INPUT,
                "the driver \"%s\" crashed (%s) while it prepared this case: %s", owner->calls.name,
                guard_cause(), text);
    free(text);
    return false;
}

void plan_free(cc_plan *plan)
{
    if (!plan)
        return;
    json_decref(plan->test_case);
    json_decref(plan->expect);
    json_decref(plan->offer);
    json_decref(plan->needs);
    json_decref(plan->assumes);
    site_free(&plan->setup);
    arena_free(&plan->memory);
    free(plan->rejection);
    free(plan);
}

bool case_is_runnable(const driver *owner, json_t *test_case, failure *why)
{
    cc_plan *plan =
        case_validate(owner, test_case, why) ? plan_make(owner, test_case, NULL, why) : NULL;
    bool runnable = plan != NULL;
    plan_free(plan);
    return runnable;
}
