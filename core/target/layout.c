#include "target/layout.h"

#include "target/kind.h"
#include "target/ports.h"

#include <stdlib.h>
#include <string.h>

enum { WRITE_REQUEST_SIZE = 1 << 20 };

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(digest));
}

static int compare_setups(const void *a, const void *b)
{
    return compare_identities(&(*(const site_setup *const *)a)->identity,
                              &(*(const site_setup *const *)b)->identity);
}

site *layout_site(const layout *made, const site_setup *setup)
{
    return bsearch(&setup->identity, made->sites, made->site_count, sizeof(site),
                   compare_identities);
}

socket_address layout_address(const layout *made, const role *wanted, const site *at)
{
    socket_address address = wanted->address;
    if (wanted->port_per_site)
        address.v4.sin_port = htons(at->port);
    else if (wanted->port_name)
        address.v4.sin_port = htons((uint16_t)json_integer_at(
            json_object_get(made->values, "ports"), wanted->port_name, 0));
    return address;
}

char *layout_render(const layout *made, const char *text, const site *at, failure *why)
{
    buffer out = {0};
    if (template_render(text, &(template_scope){at ? at->values : NULL, &made->scope}, &out, why))
        return buffer_take(&out);
    buffer_free(&out);
    return NULL;
}

static void add_entry(list *requests, const char *folder, const site_entry *entry)
{
    message *request = requests->count ? requests->items[requests->count - 1] : NULL;
    if (!request || request->fields.size >= WRITE_REQUEST_SIZE) {
        request = request_new(REQUEST_WRITE);
        list_add(requests, request);
    }
    char *path =
        *entry->path == '/' ? copy_text(entry->path) : format_text("%s/%s", folder, entry->path);
    message_add_text(request, entry->kind);
    message_add_text(request, path);
    message_add(request, entry->content, entry->size);
    free(path);
}

static bool add_rendered(layout *made, list *requests, const char *kind, json_t *templates,
                         const site *at, failure *why)
{
    const char *destination;
    json_t *text;
    json_object_foreach (templates, destination, text) {
        char *path = layout_render(made, destination, at, why);
        char *content = path ? layout_render(made, json_string_value(text), at, why) : NULL;
        bool added = content || failed_at(why, "the template for %s, ", destination);
        if (content)
            add_entry(requests, made->folder, &(site_entry){kind, path, content, strlen(content)});
        free(path);
        free(content);
        if (!added)
            return false;
    }
    return true;
}

/* Otherwise thousands of sites would use the numbers up, and come round to a running server's. */
static bool has_site_ports(const target *described)
{
    for (size_t i = 0; i < described->role_count; i++)
        if (described->roles[i].port_per_site)
            return true;
    return false;
}

static bool add_site(layout *made, list *requests, const site_setup *setup, failure *why)
{
    const json_t *description = made->box->target->description;
    site *added = &made->sites[made->site_count++];
    added->identity = setup->identity;
    added->port = has_site_ports(made->box->target) ? port_take(made->box) : 0;
    added->values = setup->values ? json_deep_copy(setup->values) : json_object();
    json_object_set_new(added->values, "port", json_integer(added->port));
    json_object_set_new(added->values, "site_dir",
                        json_sprintf("%s/sites/%zu", made->folder, made->site_count));
    json_array_append_new(json_object_get(made->values, "sites"), added->values);

    const char *folder = json_text_at(added->values, "site_dir", "");
    add_entry(requests, folder, &(site_entry){ENTRY_DIRECTORY, "", "", 0});
    for (size_t i = 0; i < setup->entries.count; i++)
        add_entry(requests, folder, setup->entries.items[i]);
    added->name =
        layout_render(made, json_text_at(description, "site_name", "{{site_dir}}/"), added, why);
    return (added->name || failed_at(why, "site_name, ")) &&
           add_rendered(made, requests, ENTRY_SYMLINK, json_object_get(description, "site_links"),
                        added, why);
}

static json_t *named_ports(container *box)
{
    json_t *ports = json_object();
    for (size_t i = 0; i < box->target->role_count; i++) {
        const role *named = &box->target->roles[i];
        if (named->port_name && !named->port_per_site && !json_object_get(ports, named->port_name))
            json_object_set_new(ports, named->port_name, json_integer(port_take(box)));
    }
    return ports;
}

bool layout_make(layout *made, container *box, const list *setups, list *requests, failure *why)
{
    *made = (layout){.box = box, .sites = allocate(setups->count * sizeof(site))};
    made->folder = format_text("%s/%u", box->scratch, ++box->servers_started);
    made->values =
        json_pack("{ss so s[]}", "dir", made->folder, "ports", named_ports(box), "sites");
    json_object_update_new(made->values, kind_values(box->target));
    json_t *defaults = json_object_get(box->target->description, "case_settings");
    /* Cases that share a server ask for the same. */
    if (setups->count)
        json_object_update_missing(made->values,
                                   (json_t *)((site_setup *)setups->items[0])->settings);
    json_object_update_missing(made->values, defaults);
    made->scope.values = made->values;

    qsort(setups->items, setups->count, sizeof(void *), compare_setups);
    bool good = true;
    for (size_t i = 0; good && i < setups->count; i++)
        if (i == 0 || compare_setups(&setups->items[i - 1], &setups->items[i]) != 0)
            good = add_site(made, requests, setups->items[i], why);
    if (made->site_count == 1)
        json_object_update_missing(made->values, made->sites[0].values);
    return good && add_rendered(made, requests, ENTRY_FILE, box->target->templates, NULL, why);
}

void layout_free(layout *made)
{
    for (size_t i = 0; i < made->site_count; i++) {
        free(made->sites[i].name);
        free(made->sites[i].refusal);
    }
    free(made->sites);
    free(made->folder);
    json_decref(made->values);
}
