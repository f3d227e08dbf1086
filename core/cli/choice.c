#include "cli/choice.h"

#include "base/json_reader.h"
#include "report/progress.h"

#include <stdlib.h>
#include <string.h>

static bool has_driver(const catalog *known, const target *described, failure *why)
{
    if (driver_named(&known->drivers, described->driver_name, why))
        return true;
    failure_prefix(why, "driver: ");
    char *path = format_text("%s/target.json", described->folder);
    json_reader reader;
    failure unreadable;
    if (json_reader_open(&reader, path, &unreadable) && json_reader_skip(&reader, &unreadable))
        json_reader_locate(&reader, why);
    json_reader_close(&reader);
    free(path);
    return false;
}

void warn_of_targets_with_no_driver(const catalog *known)
{
    for (size_t i = 0; i < known->targets.count; i++) {
        const target *next = known->targets.items[i];
        failure lack;
        if (!next->is_bundled && !has_driver(known, next, &lack))
            print_warning("the target %s cannot be used: %s", next->name, lack.message);
    }
}

bool choose_named_targets(choice *self, failure *why)
{
    for (size_t i = 0; i < self->target_names.count; i++)
        if (!catalog_choose(&self->known, self->target_names.items[i], &self->targets, why))
            return false;
    for (size_t i = 0; i < self->targets.count; i++)
        if (!has_driver(&self->known, self->targets.items[i], why))
            return false;
    warn_of_targets_with_no_driver(&self->known);
    return true;
}

/* The targets' driver, if they all have the same. */
static const char *common_driver(const list *targets)
{
    const char *name = targets->count ? ((target *)targets->items[0])->driver_name : NULL;
    for (size_t i = 1; i < targets->count; i++)
        if (strcmp(((target *)targets->items[i])->driver_name, name) != 0)
            return NULL;
    return name;
}

bool choose_cases(choice *self, failure *why)
{
    intake *cases = &self->cases;
    cases->drivers = &self->known.drivers;
    if (cases->default_driver && !driver_named(cases->drivers, cases->default_driver, why))
        return false;
    if (!cases->default_driver)
        cases->default_driver = common_driver(&self->targets);
    progress_show("checking the cases");
    return intake_read(cases, &self->suites, why);
}

bool match_targets_to_cases(choice *self, failure *why)
{
    const list *used = &self->cases.drivers_used;
    target_set needed = 0;
    for (size_t d = 0; d < used->count; d++) {
        const char *name = ((driver *)used->items[d])->calls.name;
        if (!self->target_names.count)
            catalog_add_default_set(&self->known, name, &self->targets);
        if (self->targets.count > MAX_TARGETS)
            return bad_input(why, "more than the limit of %d targets", MAX_TARGETS);
        target_set before = needed;
        for (size_t i = 0; i < self->targets.count; i++)
            if (strcmp(((target *)self->targets.items[i])->driver_name, name) == 0)
                needed |= target_bit(i);
        if (needed == before)
            return bad_input(why, "no target for the %s cases; name one with --target", name);
    }
    for (size_t i = 0; i < self->targets.count; i++) {
        const target *named = self->targets.items[i];
        bool gets_follow_ons = false;
        for (size_t d = 0; d < used->count; d++)
            gets_follow_ons |= strcmp(follow_on_driver(used->items[d]), named->driver_name) == 0;
        if (!(needed & target_bit(i)) && !gets_follow_ons)
            return bad_input(why, "--target %s: no case is for its driver, %s", named->name,
                             named->driver_name);
    }
    return true;
}

void choice_free(choice *self)
{
    intake_free(&self->cases);
    catalog_free(&self->known);
    list_free(&self->targets, NULL);
    list_free(&self->suites, NULL);
    list_free(&self->target_names, NULL);
}
