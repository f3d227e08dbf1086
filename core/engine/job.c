#include "engine/job.h"

#include <stdlib.h>
#include <string.h>

size_t roster_index(const roster *targets, const char *name)
{
    size_t i = 0;
    while (i < targets->count && strcmp(targets->names[i], name) != 0)
        i++;
    return i;
}

json_t *roster_names(const roster *targets, target_set chosen)
{
    json_t *names = json_array();
    for (size_t i = 0; i < targets->count; i++)
        if (chosen & target_bit(i))
            json_array_append_new(names, json_string(targets->names[i]));
    return names;
}

job *job_of_plan(const roster *targets, cc_plan *plan)
{
    job *made = allocate(sizeof *made + targets->count * sizeof(result));
    made->plan = plan;
    made->target_count = targets->count;
    for (size_t i = 0; i < targets->count; i++)
        if (strcmp(targets->driver_names[i], plan->driver->calls.name) == 0)
            made->wanted |= target_bit(i);
    return made;
}

job *job_new(const roster *targets, json_t *test_case, numbering *numbers, failure *why)
{
    const driver *owner =
        driver_named(targets->drivers, json_text_at(test_case, "driver", ""), why);
    cc_plan *plan = owner && case_validate(owner, test_case, why)
                        ? plan_make(owner, test_case, numbers, why)
                        : NULL;
    return plan ? job_of_plan(targets, plan) : NULL;
}

bool control_jobs(const roster *targets, numbering *numbers, list *jobs, failure *why)
{
    for (size_t d = 0; d < targets->drivers->count; d++) {
        const driver *owner = targets->drivers->items[d];
        for (size_t i = 0; i < json_array_size(owner->controls); i++) {
            job *control = job_new(targets, json_array_get(owner->controls, i), numbers, why);
            if (!control)
                return false;
            if (control->wanted)
                list_add(jobs, control);
            else
                job_free(control);
        }
    }
    return true;
}

void job_free(void *done)
{
    job *freed = done;
    if (!freed)
        return;
    for (size_t i = 0; i < freed->target_count; i++)
        result_free(&freed->results[i]);
    if (freed->free_tag)
        freed->free_tag(freed->tag);
    plan_free(freed->plan);
    free(freed);
}

void job_add_lines(buffer *out, const roster *targets, const job *done)
{
    char *id = json_canonical(json_object_get(done->plan->test_case, "test_id"));
    for (size_t i = 0; i < targets->count; i++)
        if (done->results[i].kind != OUTCOME_NONE)
            result_add_line(out, id, targets->names[i], &done->results[i]);
    free(id);
}

target_set targets_with(const job *done, outcome kind)
{
    target_set found = 0;
    for (size_t i = 0; i < done->target_count; i++)
        found |= done->results[i].kind == kind ? target_bit(i) : 0;
    return found;
}

target_set targets_unsettled(const job *done)
{
    return done->wanted & (targets_with(done, OUTCOME_NONE) | targets_with(done, OUTCOME_ERROR));
}
