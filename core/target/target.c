#include "target/target.h"

#include "base/files.h"
#include "base/json_reader.h"
#include "base/memory.h"
#include "base/places.h"
#include "base/text.h"
#include "case/schema.h"
#include "embedded.h"
#include "target/edition.h"
#include "target/kind.h"
#include "target/version.h"

#include <arpa/inet.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEMPLATE_SIZE = 1 << 20 };

socklen_t address_size(const socket_address *address)
{
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

static bool read_address(const char *text, socket_address *address)
{
    address->any.sa_family = strchr(text, ':') ? AF_INET6 : AF_INET;
    void *bytes = strchr(text, ':') ? (void *)&address->v6.sin6_addr : &address->v4.sin_addr;
    return inet_pton(address->any.sa_family, text, bytes) == 1;
}

static bool probes(const json_t *description, const char *transport)
{
    return json_has_text(json_object_get(description, "probe"), transport) ||
           strcmp(json_text_at(description, "probe", ""), transport) == 0;
}

static bool read_roles(target *loaded, failure *why)
{
    json_t *roles = json_object_get(loaded->description, "roles"), *description;
    loaded->roles = allocate(json_object_size(roles) * sizeof(role));
    const char *name;
    json_object_foreach (roles, name, description) {
        role *added = &loaded->roles[loaded->role_count++];
        added->name = name;
        if (!read_address(json_text_at(description, "address", "127.0.0.1"), &added->address))
            return bad_input(why, "roles.%s.address: must be an IP address", name);
        const char *source = json_text_at(description, "source", NULL);
        if (source && !read_address(source, &added->source))
            return bad_input(why, "roles.%s.source: must be an IP address", name);
        added->address.v4.sin_port = htons((uint16_t)json_integer_at(description, "port", 0));
        added->port_name = json_text_at(description, "port", NULL);
        added->port_per_site = added->port_name && strcmp(added->port_name, "site") == 0;
        added->path = json_text_at(description, "path", NULL);
        added->probe_stream = probes(description, "stream");
        added->probe_datagram = probes(description, "datagram");
    }
    return true;
}

static bool check_pattern(const json_t *object, const char *place, const char *key, failure *why)
{
    regex_t compiled;
    if (regcomp(&compiled, json_text_at(object, key, ""), REG_EXTENDED) != 0)
        return bad_input(why, "%s%s: not a POSIX extended regular expression", place, key);
    regfree(&compiled);
    return true;
}

static bool check_patterns(const json_t *description, failure *why)
{
    json_t *log = json_object_get(description, "log"), *member;
    const char *key;
    json_object_foreach (log, key, member)
        if (!check_pattern(log, "log.", key, why))
            return false;
    size_t i;
    json_array_foreach (json_object_get(description, "processes"), i, member)
        if (!check_pattern(member, "processes.", "ready", why))
            return false;
    return check_pattern(description, "", "caveat_cases", why);
}

/* Servers would take a byte-order mark or a carriage return for part of a setting. */
static json_t *as_clean_text(buffer *saved)
{
    size_t size = 0;
    for (size_t i = starts_with(buffer_text(saved), "\xef\xbb\xbf") ? 3 : 0; i < saved->size; i++)
        if (saved->data[i] != '\r' || saved->data[i + 1] != '\n')
            saved->data[size++] = saved->data[i];
    buffer_resize(saved, size);
    return json_stringn_nocheck(buffer_text(saved), size);
}

static bool read_templates(target *loaded, failure *why)
{
    loaded->templates = json_object();
    const char *destination;
    json_t *name;
    json_object_foreach (json_object_get(loaded->description, "files"), destination, name) {
        char *path = format_text("%s/%s", loaded->folder, json_string_value(name));
        if (loaded->original_folder && !is_file(path)) {
            free(path);
            path = format_text("%s/%s", loaded->original_folder, json_string_value(name));
        }
        buffer text = {0};
        bool read = file_read(path, MAX_TEMPLATE_SIZE, &text, why);
        json_object_set_new(loaded->templates, destination, as_clean_text(&text));
        buffer_free(&text);
        free(path);
        if (!read)
            return failed_at(why, "files: ");
    }
    return true;
}

static bool read_build_from(target *loaded, failure *why)
{
    const char *named = json_text_at(loaded->description, "build_from", NULL);
    if (!named)
        return true;
    char *path = format_text("%s/%s", loaded->recipe_folder, named);
    loaded->recipe_folder = loaded->build_folder = loaded->borrowed_folder = realpath(path, NULL);
    free(path);
    return loaded->borrowed_folder || bad_input(why, "build_from: there is no folder %s", named);
}

static bool read_description(target *loaded, failure *why)
{
    const json_t *description = loaded->description;
    /* Read once, since every command loads over a hundred descriptions. */
    static json_t *schema;
    if (!schema)
        schema = json_loads(target_schema_json, 0, NULL);
    bool valid = schema_validate(schema, description, why);
    loaded->driver_name = json_text_at(description, "driver", "");
    loaded->in_default_set = !json_is_false(json_object_get(description, "default")) &&
                             !json_is_true(json_object_get(description, "untried"));
    loaded->concurrency = (size_t)json_integer_at(description, "concurrency", 32);
    loaded->max_sites = (size_t)json_integer_at(description, "max_sites", 256);
    loaded->parallel = (size_t)json_integer_at(description, "parallel", 1);
    loaded->confirmations = (size_t)json_integer_at(description, "confirmations", 1);
    loaded->start_timeout_ms = (size_t)json_integer_at(description, "start_timeout_ms", 30000);
    return valid && read_roles(loaded, why) && check_patterns(description, why) &&
           kind_read(loaded, why) && read_build_from(loaded, why) && read_templates(loaded, why);
}

static target *target_new(const char *name, const char *folder)
{
    target *made = allocate(sizeof *made);
    const char *at = strchr(name, '@');
    made->name = copy_text(name);
    made->engine_name =
        at ? format_text("%.*s-at-%s", (int)(at - name), name, at + 1) : copy_text(name);
    made->recipe_folder = made->build_folder = made->folder = copy_text(folder);
    return made;
}

target *target_stand_in(uint16_t port)
{
    target *made = target_new("stand-in", "/");
    made->description = json_pack("{ss ss ss s{s{si}}}", "driver", "", "summary", "", "kind",
                                  "address", "roles", "any", "port", port);
    failure never;
    if (read_description(made, &never))
        made->kind = TARGET_STAND_IN;
    return made;
}

/* The name goes into image tags, which allow little. */
static bool check_name(const target *loaded, failure *why)
{
    const char *name = loaded->engine_name;
    return (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.")] == '\0' && *name &&
            !strchr("-_.", *name) && !ends_with(loaded->name, "@")) ||
           bad_input(why, "%s: name a target's folder with a-z, 0-9, '-', '_' and '.'",
                     loaded->folder);
}

static target *find_target(const list *targets, const char *name)
{
    for (size_t i = 0; i < targets->count; i++)
        if (strcmp(((target *)targets->items[i])->name, name) == 0)
            return targets->items[i];
    return NULL;
}

static bool inherit(target *loaded, const list *own, const list *bundled, failure *why)
{
    char *name = version_original_name(loaded->name);
    if (!name)
        return true;
    const target *original = find_target(own, name);
    original = original ? original : find_target(bundled, name);
    if (original)
        version_inherit(loaded, original);
    else
        failure_set(why, STATUS_BAD_INPUT,
                    "%s: there is no target \"%s\" for it to be a version of", loaded->folder,
                    name);
    free(name);
    return original != NULL;
}

/* Adds it to `own`, unless that has one of its name. */
static bool load_target(const char *folder, list *own, const list *bundled, failure *why)
{
    target *loaded = target_new(basename(folder), folder);
    char *path = format_text("%s/target.json", folder);
    json_reader reader;
    bool read = json_reader_open(&reader, path, why) && check_name(loaded, why) &&
                json_reader_only(&reader, &loaded->description, why) &&
                inherit(loaded, own, bundled, why) &&
                (read_description(loaded, why) || json_reader_locate(&reader, why));
    json_reader_close(&reader);
    free(path);
    if (read && !find_target(own, loaded->name))
        list_add(own, loaded);
    else
        target_free(loaded);
    return read;
}

void target_free(void *loaded)
{
    target *done = loaded;
    free(done->name);
    free(done->engine_name);
    free(done->folder);
    free(done->original_folder);
    free(done->borrowed_folder);
    free(done->means);
    if (done->original)
        target_free(done->original);
    list_free(&done->on_releases, target_free);
    free(done->roles);
    json_decref(done->description);
    json_decref(done->templates);
    free(done);
}

const role *target_role(const target *described, const char *name)
{
    for (size_t i = 0; i < described->role_count; i++)
        if (described->kind == TARGET_STAND_IN || strcmp(described->roles[i].name, name) == 0)
            return &described->roles[i];
    return NULL;
}

const char *target_lacks_feature(const target *described, const json_t *features)
{
    for (size_t i = 0; i < json_array_size(features); i++) {
        const char *feature = json_string_value(json_array_get(features, i));
        if (json_has_text(json_object_get(described->description, "lacks"), feature))
            return feature;
    }
    return NULL;
}

bool target_has_features(const target *described, const json_t *features)
{
    for (size_t i = 0; i < json_array_size(features); i++)
        if (!json_has_text(json_object_get(described->description, "features"),
                           json_string_value(json_array_get(features, i))))
            return false;
    return true;
}

const char *target_lacks_setting(const target *described, const json_t *settings)
{
    const json_t *named = json_object_get(described->description, "case_settings");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value)
        if (!json_object_get(named, name))
            return name;
    return NULL;
}

static bool is_target_folder(const char *folder)
{
    char *path = format_text("%s/target.json", folder);
    bool found = is_file(path);
    free(path);
    return found;
}

static bool add_target_folders(const char *folder, list *found, failure *why)
{
    list candidates = {0};
    if (is_target_folder(folder))
        list_add(&candidates, copy_text(folder));
    else
        folder_list(folder, &candidates);
    size_t before = found->count;
    for (size_t i = 0; i < candidates.count; i++) {
        char *real =
            is_target_folder(candidates.items[i]) ? realpath(candidates.items[i], NULL) : NULL;
        if (real)
            list_add(found, real);
    }
    list_free(&candidates, free);
    return found->count > before ||
           bad_input(why, "%s: no target.json there or one folder down", folder);
}

/* Other versions come last, since they inherit from the rest. */
static bool load_folders(const list *folders, list *own, const list *bundled, failure *why)
{
    list found = {0};
    bool good = true;
    for (size_t i = 0; good && i < folders->count; i++)
        good = add_target_folders(folders->items[i], &found, why);
    for (int versions = 0; versions <= 1; versions++)
        for (size_t i = 0; good && i < found.count; i++)
            if ((strchr(basename(found.items[i]), '@') != NULL) == versions)
                good = load_target(found.items[i], own, bundled, why);
    list_free(&found, free);
    return good;
}

/* The version under the bare name, which ids and images are made from. It owns `original`. */
static target *under_bare_name(const target *version, target *original)
{
    target *made = target_new(original->name, version->folder);
    made->means = copy_text(version->name);
    made->original = original;
    made->is_bundled = true;
    made->description = json_copy(version->description);
    version_find_folders(made, original);
    const char *summary = json_text_at(original->description, "summary", "");
    if (starts_with(json_text_at(version->description, "summary", ""), summary))
        json_object_set_new(made->description, "summary", json_string(summary));
    json_object_set_new(made->description, "default", json_boolean(original->in_default_set));
    return made;
}

static bool give_meanings(list *bundled, size_t edition, failure *why)
{
    json_t *meanings = edition_meanings(edition);
    bool good = true;
    for (size_t i = 0; good && i < bundled->count; i++) {
        target *next = bundled->items[i];
        next->is_bundled = true;
        const char *meant = json_text_at(meanings, next->name, NULL);
        const target *version = meant ? target_named(bundled, meant, why) : NULL;
        if (version)
            bundled->items[i] = next = under_bare_name(version, next);
        good = !meant || (version && read_description(next, why));
    }
    json_decref(meanings);
    return good;
}

bool targets_load(const list *folders, size_t edition, list *targets, failure *why)
{
    char *folder = bundled_path("containers");
    list bundled = {0};
    bool good = load_folders(&(list){(void *[]){folder}, 1, 1}, &bundled, &bundled, why) &&
                load_folders(folders, targets, &bundled, why) &&
                give_meanings(&bundled, edition, why);
    for (size_t i = 0; i < bundled.count; i++) {
        target *next = bundled.items[i];
        if (find_target(targets, next->name))
            target_free(next);
        else
            list_add(targets, next);
    }
    list_free(&bundled, NULL);
    free(folder);
    return good;
}

static const target *on_release(target *original, const char *name, failure *why)
{
    target *made = find_target(&original->on_releases, name);
    if (made)
        return made;
    if (original->kind != TARGET_CONTAINER || json_object_get(original->description, "image")) {
        failure_set(why, STATUS_BAD_INPUT, "%s: %s is not built on Debian", name, original->name);
        return NULL;
    }
    made = target_new(name, original->folder);
    made->description = json_object();
    made->is_bundled = original->is_bundled;
    version_inherit(made, original);
    if (!read_description(made, why)) {
        target_free(made);
        return NULL;
    }
    list_add(&original->on_releases, made);
    return made;
}

const target *target_named(const list *targets, const char *name, failure *why)
{
    const target *found = find_target(targets, name);
    if (found)
        return found;
    char *original_name = version_is_debian_release(name) ? version_original_name(name) : NULL;
    target *original = original_name ? find_target(targets, original_name) : NULL;
    free(original_name);
    if (original)
        return on_release(original->original ? original->original : original, name, why);
    failure_set(why, STATUS_BAD_INPUT,
                "unknown target \"%s\"; `cornercase targets` lists the known ones", name);
    return NULL;
}
