#include "report/recipe.h"

#include "agent/message.h"
#include "base/bytes.h"
#include "base/files.h"
#include "base/places.h"
#include "base/text.h"
#include "target/template.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Added to the protocol's usual port, it gives one that is likely free and needs no privilege. */
enum { PORT_OFFSET = 20000, MAX_SHOWN_FILE = 16 << 10 };

typedef struct {
    recipe *made;
    const target *described;
    template_scope scope;
    json_t *launchers; /* has a member for each file that was written from the target's folder */
    failure *why;
} cooking;

/* A file of the target's own folder, if it is fit for a public report; else NULL. */
static json_t *shown_file(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    buffer content = {0};
    failure unreadable;
    bool fit = is_file(path) && file_read(path, MAX_SHOWN_FILE, &content, &unreadable) &&
               strlen(buffer_text(&content)) == content.size &&
               !strstr(buffer_text(&content), "PRIVATE KEY");
    json_t *text = fit ? json_string(buffer_text(&content)) : NULL;
    buffer_free(&content);
    free(path);
    return text;
}

static void add_launcher(cooking *self, const char *name)
{
    buffer *script = &self->made->script, *missing = &self->made->missing;
    json_t *text = strstr(name, "..") ? NULL : shown_file(self->described->build_folder, name);
    char *path = format_text("%s/%s", self->described->build_folder, name);
    if (text)
        reproduction_add_entry(script, &(site_entry){ENTRY_FILE, name, json_string_value(text),
                                                     json_string_length(text)});
    else
        buffer_format(missing, "%s%s", missing->size ? ", " : "", name);
    if (text && access(path, X_OK) == 0) {
        buffer_add_text(script, "chmod +x -- ");
        add_shell_word(script, name);
        buffer_add_text(script, "\n");
    }
    json_decref(text);
    free(path);
}

/* A command on the host names its files as {{target_dir}}/NAME. */
static void add_launchers(cooking *self, const json_t *words)
{
    static const char opening[] = "{{target_dir}}/";
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *at = strstr(json_string_value(json_array_get(words, i)), opening);
        if (!at)
            continue;
        at += strlen(opening);
        char *name = format_text("%.*s", (int)strcspn(at, " '\";{"), at);
        if (*name && !json_object_get(self->launchers, name))
            add_launcher(self, name);
        json_object_set_new(self->launchers, name, json_true());
        free(name);
    }
}

static bool add_word_filled(cooking *self, buffer *out, const char *text)
{
    buffer word = {0};
    bool good = template_render(text, &self->scope, &word, self->why);
    add_shell_word(out, buffer_text(&word));
    buffer_free(&word);
    return good;
}

static bool add_command(cooking *self, buffer *out, const json_t *words, const char *ending)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        buffer_add_text(out, i ? " " : "");
        if (!add_word_filled(self, out, json_string_value(json_array_get(words, i))))
            return false;
    }
    buffer_add_text(out, ending);
    return true;
}

static bool add_files(cooking *self, const char *kind, json_t *templates)
{
    const char *destination, *folder = json_text_at(self->scope.values, "dir", "");
    json_t *text;
    bool good = true;
    json_object_foreach (templates, destination, text) {
        buffer path = {0}, content = {0};
        good = good && template_render(destination, &self->scope, &path, self->why) &&
               template_render(json_string_value(text), &self->scope, &content, self->why);
        reproduction_add_entry(
            &self->made->script,
            &(site_entry){kind, buffer_text(&path), buffer_text(&content), content.size});
        self->made->changes_the_machine |=
            *buffer_text(&path) == '/' && !starts_with(path.data, folder);
        buffer_free(&path);
        buffer_free(&content);
    }
    return good;
}

static bool add_process(cooking *self, const json_t *process)
{
    buffer *script = &self->made->script;
    const json_t *words = json_object_get(process, "command");
    json_t *environment = json_object_get(process, "environment"), *value;
    const char *name;
    add_launchers(self, words);
    buffer_add_text(script, json_object_size(environment) ? "env " : "");
    json_object_foreach (environment, name, value) {
        char *setting = format_text("%s=%s", name, json_string_value(value));
        bool good = add_word_filled(self, script, setting);
        buffer_add_text(script, " ");
        free(setting);
        if (!good)
            return false;
    }
    return add_command(self, script, words, json_object_get(process, "role") ? "\n" : " &\n");
}

static bool add_script(cooking *self, bool has_site)
{
    const json_t *description = self->described->description;
    const char *folder = json_text_at(self->scope.values, "dir", "");
    buffer *script = &self->made->script, quoted = {0};
    add_shell_word(&quoted, folder);
    /* The folder must be new, or another user could have put links there. */
    buffer_format(script, "mkdir %s && %s%s%s && cd %s && {\n", quoted.data,
                  has_site ? "mv site " : "mkdir ", quoted.data, has_site ? "" : "/site",
                  quoted.data);
    buffer_free(&quoted);
    size_t i, start = script->size;
    json_t *step;
    bool good = true;
    json_array_foreach (json_object_get(description, "prepare"), i, step) {
        add_launchers(self, step);
        good = good && add_command(self, script, step, "\n");
        self->made->changes_the_machine = true;
    }
    good = good && add_files(self, ENTRY_SYMLINK, json_object_get(description, "site_links")) &&
           add_files(self, ENTRY_FILE, self->described->templates);
    json_array_foreach (json_object_get(description, "processes"), i, step)
        good = good && add_process(self, step);
    buffer_add_text(script, "}\n");
    if (script->size == start + strlen("}\n"))
        buffer_resize(script, 0);
    return good;
}

/* The driver gives these their values as it goes, so each name stands for its own, in capitals. */
static void add_stand_ins(json_t *stand_ins, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *at = json_string_value(json_array_get(words, i));
        while ((at = strstr(at, "{{"))) {
            at += strlen("{{");
            char *name = format_text("%.*s", (int)strcspn(at, "}"), at), *shown = copy_text(name);
            for (char *c = shown; *c; c++)
                *c = (char)toupper((unsigned char)*c);
            json_object_set_new(stand_ins, name, json_string(shown));
            free(shown);
            free(name);
        }
    }
}

static bool add_commands(cooking *self)
{
    json_t *stand_ins = json_object(), *words;
    template_scope outermost = {stand_ins, NULL};
    const char *name;
    bool good = true;
    self->scope.outer = &outermost;
    json_object_foreach (json_object_get(self->described->description, "commands"), name, words) {
        add_stand_ins(stand_ins, words);
        good = good && add_command(self, &self->made->commands, words, "\n");
    }
    self->scope.outer = NULL;
    json_decref(stand_ins);
    return good;
}

/* Stock tools talk to the first role that has a port. */
static void assign_ports(recipe *made, const target *described, unsigned next, json_t *site,
                         json_t *ports)
{
    for (const role *at = described->roles; at < described->roles + described->role_count; at++) {
        json_t *owner = at->port_per_site ? site : ports;
        const char *name = at->port_per_site ? "port" : at->port_name;
        if (name && !json_object_get(owner, name))
            json_object_set_new(owner, name, json_integer(next++));
        unsigned port =
            name ? (unsigned)json_integer_at(owner, name, 0) : ntohs(at->address.v4.sin_port);
        bool is_ours =
            !at->probe_stream && !at->probe_datagram && at->source.any.sa_family == AF_UNSPEC;
        if (port && made->listening.port && is_ours && !made->awaited) {
            made->awaited = at;
            made->awaited_port = port;
        }
        if (!port || made->listening.port)
            continue;
        bool is_v6 = at->address.any.sa_family == AF_INET6;
        made->listening.port = port;
        made->listening.host = inet_ntop(at->address.any.sa_family,
                                         is_v6 ? (const void *)&at->address.v6.sin6_addr
                                               : (const void *)&at->address.v4.sin_addr,
                                         made->host, sizeof made->host);
    }
}

bool recipe_make(recipe *made, const target *described, const cc_plan *plan, const char *folder,
                 failure *why)
{
    *made = (recipe){0};
    if (described->kind == TARGET_ADDRESS)
        return true;
    json_t *site = plan->setup.values ? json_copy(plan->setup.values) : json_object();
    json_t *values = json_pack("{so so s{} s[o]}", "dir", text_to_json(folder), "target_dir",
                               text_to_json(folder), "ports", "sites", site);
    json_object_set_new(site, "site_dir", json_sprintf("%s/site", folder));
    assign_ports(made, described, PORT_OFFSET + plan->driver->calls.usual_port % PORT_OFFSET, site,
                 json_object_get(values, "ports"));
    if (!json_object_get(site, "port"))
        json_object_set_new(site, "port", json_integer(0));
    json_object_update_missing(values, (json_t *)plan->setup.settings);
    json_object_update_missing(values, json_object_get(described->description, "case_settings"));
    json_object_update_missing(values, site);
    cooking self = {made, described, {values, NULL}, json_object(), why};
    bool good = add_script(&self, plan->setup.entries.count > 0) && add_commands(&self);
    json_decref(self.launchers);
    json_decref(values);
    return good;
}

void recipe_free(recipe *done)
{
    buffer_free(&done->script);
    buffer_free(&done->commands);
    buffer_free(&done->missing);
}

/* Every word of a COPY line but the last names a source, unless it copies from another stage. */
static void add_copied(json_t *files, const char *folder, const char *steps)
{
    char *text = copy_text(steps), *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (!starts_with(line, "COPY ") || strstr(line, "--from"))
            continue;
        strsep(&line, " ");
        for (char *name; (name = strsep(&line, " ")) && line;) {
            json_t *content = strstr(name, "..") ? NULL : shown_file(folder, name);
            if (content)
                json_object_set_new(files, name, content);
        }
    }
    free(text);
}

json_t *recipe_build_files(const target *described)
{
    json_t *files = json_object(), *layer;
    if (described->kind != TARGET_CONTAINER || json_object_get(described->description, "image"))
        return files;
    char *layers = bundled_path("containers/layers");
    size_t i;
    json_array_foreach (json_object_get(described->description, "layers"), i, layer) {
        char *name = format_text("%s/Containerfile", json_string_value(layer));
        json_t *steps = shown_file(layers, name);
        /* One that copies a script in only provides an installer. */
        if (steps && !strstr(json_string_value(steps), "\nCOPY "))
            json_object_set(files, name, steps);
        json_decref(steps);
        free(name);
    }
    free(layers);
    json_t *steps = shown_file(described->recipe_folder, "Containerfile");
    if (steps) {
        json_object_set_new(files, "Containerfile", steps);
        add_copied(files, described->build_folder, json_string_value(steps));
    }
    return files;
}
