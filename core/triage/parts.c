#include "triage/parts.h"

#include "base/digest.h"
#include "case/test_case.h"
#include "run/files.h"
#include "target/edition.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char id[FINDING_ID_SIZE];
    const char *joint_id; /* of the first by name of the suspects that do alike */
    char *cause, *kind;
    target_set deviants;
    case_tally cases;
    bool accuses, repeated;
} part;

const char *part_topic(const json_t *test_case)
{
    const json_t *former = json_object_get(test_case, "former_topic");
    return json_string_value(former ? former : json_object_get(test_case, "topic"));
}

char *subject_of(const json_t *test_case, const char *topic)
{
    if (topic)
        return copy_text(topic);
    if (json_array_size(json_object_get(test_case, "cites")))
        return case_section(test_case);
    if (json_object_get(test_case, "tag"))
        return case_constraint_id(test_case);
    return copy_text(json_text_at(test_case, "constraint", ""));
}

void make_id(char id[FINDING_ID_SIZE], const roster *targets, const char *cause,
             target_set deviants)
{
    list names = {0};
    for (size_t i = 0; i < targets->count; i++)
        if (deviants & target_bit(i))
            list_add(&names, targets->names[i]);
    list_sort_texts(&names);
    buffer key = {0};
    buffer_add_text(&key, cause);
    for (size_t i = 0; i < names.count; i++)
        buffer_format(&key, "\n%s", (char *)names.items[i]);
    snprintf(id, FINDING_ID_SIZE, "F%.9s", digest_hex(digest_of(key.data, key.size), 9).text);
    buffer_free(&key);
    list_free(&names, NULL);
}

/* FNV-1a, over the id and its NUL. */
void tally_add(case_tally *tally, const char *case_id)
{
    tally->count++;
    for (size_t i = 0, size = strlen(case_id); i <= size; i++)
        tally->hash = (tally->hash ^ (unsigned char)case_id[i]) * 0x100000001b3;
}

const char *first_name(const roster *targets, target_set among)
{
    const char *first = NULL;
    for (size_t i = 0; i < targets->count; i++)
        if ((among & target_bit(i)) && (!first || strcmp(targets->names[i], first) < 0))
            first = targets->names[i];
    return first;
}

static part *part_with(const part_set *set, const char *id)
{
    json_int_t index = json_integer_at(set->index_by_id, id, -1);
    return index >= 0 ? set->all.items[index] : NULL;
}

static void start_parts(part_set *set, const roster *targets)
{
    set->index_by_id = json_object();
    set->former = *targets;
    set->former_meanings = edition_meanings(FIRST_EDITION);
    const char *bare_name;
    json_t *meant;
    json_object_foreach (set->former_meanings, bare_name, meant) {
        size_t index = roster_index(targets, json_string_value(meant));
        if (index < targets->count && roster_index(targets, bare_name) == targets->count)
            set->former.names[index] = bare_name;
    }
}

static part *part_for(part_set *set, const cc_plan *plan, const charge *made)
{
    char *subject = made->standing ? copy_text("standing")
                                   : subject_of(plan->test_case, part_topic(plan->test_case));
    char *cause =
        format_text("%s\n%d\n%s\n%s\n%s", plan->driver->calls.name, made->accuses, made->kind,
                    made->part_level && !made->standing ? made->part_level : "-", subject);
    free(subject);
    part wanted = {.cause = cause, .deviants = made->deviants, .accuses = made->accuses};
    make_id(wanted.id, &set->former, cause, made->deviants);
    part *known = part_with(set, wanted.id);
    if (known) {
        free(cause);
        return known;
    }
    json_object_set_new(set->index_by_id, wanted.id, json_integer((json_int_t)set->all.count));
    wanted.kind = copy_text(made->kind);
    part *added = memcpy(allocate(sizeof wanted), &wanted, sizeof wanted);
    list_add(&set->all, added);
    return added;
}

bool parts_add(part_set *set, json_t *shares, const roster *targets, const cc_plan *plan,
               const charge *made, const json_t *marks)
{
    if (!set->index_by_id)
        start_parts(set, targets);
    part *own = part_for(set, plan, made);
    char *id = case_id(plan->test_case);
    tally_add(&own->cases, id);
    free(id);
    if (!json_object_get(shares, own->id))
        json_object_set_new(shares, own->id, json_array());
    if (own->cases.count <= MAX_LISTED_CASES)
        json_array_append(json_object_get(shares, own->id),
                          json_object_get(plan->test_case, "test_id"));
    bool repeated = json_object_get(marks, own->id);
    own->repeated |= repeated;
    return repeated;
}

static char *likeness_of(const part *one)
{
    return format_text("%s\n%zu %" PRIx64 " %s", one->cause, one->cases.count, one->cases.hash,
                       one->accuses ? "" : one->id);
}

void parts_join(part_set *set)
{
    const roster *targets = &set->former;
    json_t *first_ids = json_object();
    for (size_t i = 0; i < set->all.count; i++) {
        const part *one = set->all.items[i];
        char *key = likeness_of(one);
        const part *first = part_with(set, json_text_at(first_ids, key, ""));
        if (!first ||
            strcmp(first_name(targets, one->deviants), first_name(targets, first->deviants)) < 0)
            json_object_set_new(first_ids, key, json_string(one->id));
        free(key);
    }
    for (size_t i = 0; i < set->all.count; i++) {
        part *one = set->all.items[i];
        char *key = likeness_of(one);
        one->joint_id = part_with(set, json_text_at(first_ids, key, ""))->id;
        free(key);
    }
    json_decref(first_ids);
}

bool parts_have_repeated(const part_set *set, const json_t *shares)
{
    const char *id;
    json_t *cases;
    json_object_foreach ((json_t *)shares, id, cases)
        if (part_with(set, id)->repeated)
            return true;
    return false;
}

json_t *parts_to_json(const part_set *set, const roster *targets, const json_t *shares)
{
    json_t *parts = json_array(), *cases;
    const char *id;
    json_object_foreach ((json_t *)shares, id, cases) {
        const part *one = part_with(set, id);
        json_t *entry = json_pack("{s[s s*] so ss sI}", "ids", id,
                                  one->joint_id == one->id ? NULL : one->joint_id, "targets",
                                  roster_names(targets, one->deviants), "kind", one->kind,
                                  "case_count", (json_int_t)one->cases.count);
        if (one->cases.count <= MAX_LISTED_CASES)
            json_object_set(entry, "cases", cases);
        json_array_append_new(parts, entry);
    }
    return parts;
}

static void part_free(void *done)
{
    free(((part *)done)->cause);
    free(((part *)done)->kind);
    free(done);
}

void parts_free(part_set *set)
{
    list_free(&set->all, part_free);
    json_decref(set->index_by_id);
    json_decref(set->former_meanings);
    set->index_by_id = set->former_meanings = NULL;
}
