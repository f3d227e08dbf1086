#include "target/kind.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/process.h"

#include <string.h>

enum { ADDRESS_CONCURRENCY = 4, ADDRESS_START_TIMEOUT_MS = 3000 };

enum { CONTAINER = 1 << TARGET_CONTAINER, HOST = 1 << TARGET_HOST };
static const struct {
    const char *key;
    unsigned kinds;
} limited[] = {{"image", CONTAINER},
               {"debian", CONTAINER},
               {"layers", CONTAINER},
               {"build_from", CONTAINER},
               {"same_sources", CONTAINER},
               {"capabilities", CONTAINER},
               {"processes", CONTAINER | HOST},
               {"files", CONTAINER | HOST},
               {"site_links", CONTAINER | HOST},
               {"case_settings", CONTAINER | HOST},
               {"log", CONTAINER | HOST},
               {"parallel", CONTAINER | HOST},
               {"programs", HOST},
               {"has_setup", 1 << TARGET_ADDRESS}};

static target_kind kind_named(const char *kind)
{
    return strcmp(kind, "host") == 0      ? TARGET_HOST
           : strcmp(kind, "address") == 0 ? TARGET_ADDRESS
                                          : TARGET_CONTAINER;
}

void kind_drop_foreign_keys(json_t *inherited, const char *kind)
{
    if (kind_named(kind) == kind_named(json_text_at(inherited, "kind", "container")))
        return;
    for (size_t i = 0; i < COUNT_OF(limited); i++)
        if (!(limited[i].kinds & 1U << kind_named(kind)))
            json_object_del(inherited, limited[i].key);
    json_object_del(inherited, "untried");
    json_object_del(inherited, "version");
}

bool kind_find_programs(const target *described, failure *why)
{
    const char *name;
    json_t *advice;
    json_object_foreach (json_object_get(described->description, "programs"), name, advice)
        if (!program_exists(name))
            return setup_failed(why, "it needs the program %s, which is not on PATH. %s", name,
                                json_string_value(advice));
    return true;
}

static bool check_keys(const target *loaded, const char *kind, failure *why)
{
    for (size_t i = 0; i < COUNT_OF(limited); i++)
        if (json_object_get(loaded->description, limited[i].key) &&
            !(limited[i].kinds & 1U << loaded->kind))
            return bad_input(why, "%s: not for a target of kind \"%s\"", limited[i].key, kind);
    return true;
}

static bool check_stays_inside(const target *loaded, const char *key, failure *why)
{
    const char *path;
    json_t *source;
    json_object_foreach (json_object_get(loaded->description, key), path, source)
        if (*path == '/' || strstr(path, "..") || strstr(path, "target_dir"))
            return bad_input(why, "%s: on this host, \"%s\" must lie inside {{dir}}", key, path);
    return true;
}

static bool check_ports(const target *loaded, failure *why)
{
    for (size_t i = 0; i < loaded->role_count; i++) {
        const role *next = &loaded->roles[i];
        if (loaded->kind == TARGET_ADDRESS && next->port_name)
            return bad_input(why, "roles.%s.port: must be the running server's number", next->name);
        /* Several copies run at once, and a number could be another program's port. */
        if (loaded->kind == TARGET_HOST && next->address.v4.sin_port)
            return bad_input(why,
                             "roles.%s.port: on this host, give a name such as \"main\" and pass "
                             "{{ports.main}} to the server",
                             next->name);
    }
    return true;
}

static bool has_dialogue(const target *loaded)
{
    size_t i;
    json_t *process;
    json_array_foreach (json_object_get(loaded->description, "processes"), i, process)
        if (json_object_get(process, "role"))
            return true;
    return false;
}

bool kind_read(target *loaded, failure *why)
{
    const json_t *description = loaded->description;
    const char *kind = json_text_at(description, "kind", "container");
    loaded->kind = kind_named(kind);
    if (loaded->kind == TARGET_ADDRESS) {
        loaded->concurrency =
            (size_t)json_integer_at(description, "concurrency", ADDRESS_CONCURRENCY);
        loaded->start_timeout_ms =
            (size_t)json_integer_at(description, "start_timeout_ms", ADDRESS_START_TIMEOUT_MS);
    }
    if (has_dialogue(loaded))
        loaded->concurrency = 1;
    return check_keys(loaded, kind, why) && check_ports(loaded, why) &&
           (loaded->kind != TARGET_HOST || (check_stays_inside(loaded, "files", why) &&
                                            check_stays_inside(loaded, "site_links", why)));
}

json_t *kind_values(const target *described)
{
    if (described->kind == TARGET_CONTAINER)
        return json_object();
    return json_pack("{so}", "target_dir", text_to_json(described->build_folder));
}
