#include "stage/driver_view.h"

#include "base/bytes.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/places.h"
#include "base/text.h"
#include "case/test_case.h"

#include <stdlib.h>

static json_t *without_later_keys(json_t *schema)
{
    json_t *shown = json_copy(schema);
    json_object_del(shown, "raw");
    json_object_del(shown, "wording");
    return shown;
}

static json_t *whole_view(const driver *owner)
{
    return json_pack("{so so so so so}", "driver", text_to_json(owner->calls.name), "summary",
                     text_to_json(text_or(owner->calls.summary, "")), "case_schema",
                     without_later_keys(owner->case_schema), "observation_schema",
                     without_later_keys(owner->observation_schema), "example",
                     case_input(json_array_get(owner->controls, 0)));
}

json_t *driver_as_shown(const driver *owner)
{
    json_t *view = whole_view(owner), *schema = json_object_get(view, "case_schema"), *rule;
    json_t *all = json_object_get(owner->case_schema, "properties"), *shown = json_copy(all);
    const char *key;
    json_object_foreach (all, key, rule)
        if (texts_equal(json_text_at(rule, "mutants", ""), "drop")) {
            json_object_del(shown, key);
            json_object_del(json_object_get(view, "example"), key);
        }
    json_object_set_new(schema, "properties", shown);
    return view;
}

/* A user's driver is as it was. A bundled one has grown since, and keeps a record of then. */
json_t *driver_as_released(const driver *owner, failure *why)
{
    json_t *view = whole_view(owner);
    char *relative = format_text("drivers/%s/prompted-0.1.0.json", owner->calls.name);
    char *path = bundled_path(relative), *bundled = program_path("drivers");
    if (starts_with(owner->path, bundled) && is_file(path) &&
        json_object_update_new(view, json_read_file(path, why)) != 0) {
        json_decref(view);
        view = NULL;
    }
    free(bundled);
    free(path);
    free(relative);
    return view;
}
