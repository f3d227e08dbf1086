#include "engine/plugin.h"

#include "base/files.h"
#include "base/places.h"
#include "base/text.h"
#include "case/schema.h"
#include "case/test_case.h"
#include "engine/exchange.h"
#include "engine/values.h"
#include "engine/variant.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The least that any release has asked of a descriptor. */
#define LEAST_DESCRIPTOR_SIZE (offsetof(cc_driver, on_end) + sizeof(void (*)(void)))

static const cc_host *host_table(void)
{
    static cc_host host;
    if (!host.size) {
        host.size = sizeof host;
        values_fill_host(&host);
        plan_fill_host(&host);
        exchange_fill_host(&host);
        channel_fill_host(&host);
    }
    return &host;
}

static bool read_descriptor(driver *loaded, failure *why)
{
    void *library = dlopen(loaded->path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return bad_input(why, "cannot be loaded: %s", dlerror());
    const cc_driver *exported = dlsym(library, "cornercase_driver");
    if (!exported)
        return bad_input(why, "not a driver: it does not export cornercase_driver");
    if (exported->size < LEAST_DESCRIPTOR_SIZE || exported->interface_version == 0)
        return bad_input(why, "its descriptor must set `size` and `interface_version`");
    /* The size alone would miss a driver that only calls newer entries of the host table. */
    if (exported->interface_version > CC_INTERFACE_VERSION || exported->size > sizeof *exported)
        return bad_input(why,
                         "built for a newer driver interface (version %u) than this program's "
                         "(version %d); upgrade cornercase, or build the driver again with this "
                         "program's driver.h",
                         exported->interface_version, CC_INTERFACE_VERSION);
    memcpy(&loaded->calls, exported, exported->size);
    const cc_driver *calls = &loaded->calls;
    return (calls->name && calls->summary && calls->timeout_ms && calls->load && calls->prepare &&
            calls->start && calls->on_data) ||
           bad_input(why, "its descriptor must set name, summary, timeout_ms, load, prepare, start "
                          "and on_data");
}

static bool read_json(const char *field, const char *text, json_t **value, failure *why)
{
    if (!text)
        return bad_input(why, "its descriptor must set %s", field);
    json_error_t error;
    *value = json_parse(text, strlen(text), &error);
    return *value || bad_input(why, "%s, line %d: %s", field, error.line, error.text);
}

static bool read_schema(const char *field, const char *text, json_t **schema, failure *why)
{
    return read_json(field, text, schema, why) &&
           (schema_check(*schema, why) || failed_at(why, "%s: ", field));
}

static bool check_own_case(const driver *loaded, const char *field, json_t *test_case,
                           size_t number, failure *why)
{
    if (!json_object_get(test_case, "test_id"))
        json_object_set_new(test_case, "test_id", json_sprintf("control-%zu", number));
    json_object_set_new(test_case, "driver", json_string(loaded->calls.name));
    return case_is_runnable(loaded, test_case, why) || failed_at(why, "%s: ", field);
}

static bool read_own_cases(driver *loaded, failure *why)
{
    if (!read_json("controls", loaded->calls.controls, &loaded->controls, why))
        return false;
    if (json_array_size(loaded->controls) == 0)
        return bad_input(why, "controls: must be an array of one or more cases");
    for (size_t i = 0; i < json_array_size(loaded->controls); i++)
        if (!check_own_case(loaded, "controls", json_array_get(loaded->controls, i), i + 1, why))
            return false;
    return !loaded->calls.ping || (read_json("ping", loaded->calls.ping, &loaded->ping, why) &&
                                   check_own_case(loaded, "ping", loaded->ping, 0, why));
}

/* A campaign opens a library again for each run, and `load` is promised to come once. The address
 * of its name tells one library from another. */
static bool call_load(const driver *loaded, failure *why)
{
    static list started;
    for (size_t i = 0; i < started.count; i++)
        if (started.items[i] == loaded->calls.name)
            return true;
    guard_thread();
    GUARDED(loaded->calls.load(host_table()),
            return bad_input(why, "the driver crashed (%s) in load", guard_cause()));
    list_add(&started, loaded->calls.name);
    return true;
}

static bool load(driver *loaded, failure *why)
{
    const cc_driver *calls = &loaded->calls;
    if (!read_schema("case_schema", calls->case_schema, &loaded->case_schema, why) ||
        !read_schema("observation_schema", calls->observation_schema, &loaded->observation_schema,
                     why))
        return false;
    loaded->full_case_schema = case_schema_with_engine_keys(loaded->case_schema, why);
    if (!loaded->full_case_schema)
        return failed_at(why, "case_schema: ");
    return (loaded->variant || call_load(loaded, why)) && read_own_cases(loaded, why);
}

driver *driver_load(const char *path, failure *why)
{
    driver *loaded = allocate(sizeof *loaded);
    /* With no slash, dlopen would search the system's libraries. */
    loaded->path = format_text("%s%s", strchr(path, '/') ? "" : "./", path);
    if (read_descriptor(loaded, why) && load(loaded, why))
        return loaded;
    failure_prefix(why, "%s: ", path);
    driver_free(loaded);
    return NULL;
}

static driver *load_variant(const char *path, const list *bases, failure *why)
{
    driver *loaded = allocate(sizeof *loaded);
    loaded->path = copy_text(path);
    if (variant_read(loaded, bases, why) && (load(loaded, why) || failed_at(why, "%s: ", path)))
        return loaded;
    driver_free(loaded);
    return NULL;
}

const char *follow_on_driver(const driver *owner)
{
    return json_text_at(owner->observation_schema, "follow_on_driver", owner->calls.name);
}

void driver_free(void *loaded)
{
    driver *done = loaded;
    free(done->path);
    json_decref(done->case_schema);
    json_decref(done->full_case_schema);
    json_decref(done->observation_schema);
    json_decref(done->controls);
    json_decref(done->ping);
    json_decref(done->variant);
    free(done);
}

static const driver *find_driver(const list *drivers, const char *name)
{
    for (size_t i = 0; i < drivers->count; i++)
        if (strcmp(((driver *)drivers->items[i])->calls.name, name) == 0)
            return drivers->items[i];
    return NULL;
}

static bool load_folder(const char *folder, const char *suffix, list *drivers, size_t *found,
                        failure *why)
{
    list paths = {0};
    folder_list(folder, &paths);
    bool good = true;
    for (size_t i = 0; good && i < paths.count; i++) {
        const char *path = paths.items[i];
        if (!ends_with(path, suffix))
            continue;
        driver *loaded =
            ends_with(path, ".so") ? driver_load(path, why) : load_variant(path, drivers, why);
        good = loaded != NULL;
        ++*found;
        if (loaded && find_driver(drivers, loaded->calls.name))
            driver_free(loaded);
        else if (loaded)
            list_add(drivers, loaded);
    }
    list_free(&paths, free);
    return good;
}

bool drivers_load(const list *folders, list *drivers, failure *why)
{
    char *bundled = program_path("drivers");
    size_t last = folders->count, *found = allocate((last + 1) * sizeof *found);
    bool good = true;
    for (size_t i = 0; good && i <= last; i++)
        good = load_folder(i < last ? folders->items[i] : bundled, ".so", drivers, &found[i], why);
    /* Variants come after all that they may be based on. */
    for (size_t i = 0; good && i <= last; i++) {
        const char *folder = i < last ? folders->items[i] : bundled;
        good = load_folder(folder, VARIANT_SUFFIX, drivers, &found[i], why) &&
               (found[i] || bad_input(why, "%s: not a folder with a driver (.so) in it", folder));
    }
    free(found);
    free(bundled);
    return good;
}

const driver *driver_named(const list *drivers, const char *name, failure *why)
{
    const driver *found = find_driver(drivers, name);
    if (found)
        return found;
    failure_set(why, STATUS_BAD_INPUT,
                "unknown driver \"%s\"; `cornercase drivers` lists the loaded ones, and "
                "--driver-path adds your own",
                name);
    for (size_t i = 0; i < drivers->count; i++) {
        const char *known = ((driver *)drivers->items[i])->calls.name;
        if (strcasecmp(known, name) == 0)
            failure_set(why, STATUS_BAD_INPUT, "unknown driver \"%s\"; write it as \"%s\"", name,
                        known);
    }
    return NULL;
}
