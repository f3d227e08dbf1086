#include "triage/real_pairs.h"

#include "triage/controls.h"

#include <string.h>

bool real_pairs_open(real_pairs *self, const list *targets, const list *drivers,
                     image_store *images, failure *why)
{
    *self = (real_pairs){fleet_open(targets, drivers, 1, 1, images, why), {.drivers = drivers}};
    if (!self->fleet)
        return false;
    for (size_t *i = &self->names.count; *i < targets->count; ++*i) {
        const target *next = targets->items[*i];
        self->names.names[*i] = next->name;
        self->names.driver_names[*i] = next->driver_name;
    }
    list controls = {0};
    bool good = controls_run(self->fleet, &self->names, (run_mode){0}, &controls, why);
    list_free(&controls, job_free);
    return good && fleet_check(self->fleet, why);
}

job *real_pair_job(const real_pairs *self, json_t *test_case, const char *proxy, const char *origin,
                   failure *why)
{
    struct server *behind = fleet_server(self->fleet, roster_index(&self->names, origin));
    if (!behind) {
        failure_set(why, STATUS_SETUP, "the target %s is not running", origin);
        return NULL;
    }
    job *made = job_new(&self->names, test_case, NULL, why);
    if (made) {
        made->wanted &= target_bit(roster_index(&self->names, proxy));
        made->onward = behind;
    }
    return made;
}

bool shows_misreading(const result *given)
{
    json_t *notes = given->notes ? json_parse(given->notes, strlen(given->notes), NULL) : NULL;
    bool misread = json_is_true(json_object_get(notes, "misread"));
    json_decref(notes);
    return misread;
}
