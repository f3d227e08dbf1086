#include "triage/split.h"

#include "triage/difference.h"

#include <stdlib.h>

/* Codes count and other detail does not: a shorter case may well fetch a shorter answer. */
static json_t *group_to_json(const comparison *answers, const answer_group *group,
                             const answer_group *reference)
{
    const json_t *schema = answers->job->plan->driver->observation_schema;
    return json_pack("[s b o]", outcome_name(group->result->kind), group->accepted,
                     differences_between(schema, group, reference, false));
}

char *split_of(const job *done)
{
    comparison answers;
    compare(done, &answers);
    /* The order of groups of one size goes by their detail, so it will not do here. */
    const answer_group *reference = &answers.groups[0];
    for (size_t i = 1; i < answers.count; i++)
        if (answers.groups[i].targets < reference->targets)
            reference = &answers.groups[i];
    json_t *groups = json_object();
    for (size_t i = 0; answers.is_anomaly && i < answers.count; i++) {
        const answer_group *group = &answers.groups[i];
        char *key = format_text("%llx", (unsigned long long)group->targets);
        json_object_set_new(groups, key, group_to_json(&answers, group, reference));
        free(key);
    }
    char *text = json_canonical(groups);
    json_decref(groups);
    comparison_free(&answers);
    return text;
}
