/* What a case needs on the target: files in a folder of its own, and values for the templates. */
#ifndef TARGET_SITE_H
#define TARGET_SITE_H

#include "base/digest.h"
#include "base/json.h"
#include "base/memory.h"

enum { MAX_SITE_ENTRIES = 1024, MAX_SITE_PATH = 3000 };

typedef struct {
    const char *kind; /* an ENTRY_ name of the agent link */
    const char *path;
    const char *content;
    size_t size;
} site_entry;

/* Starts zeroed. */
typedef struct {
    list entries;
    json_t *values;         /* or NULL */
    const json_t *settings; /* of the whole server, on loan; or NULL */
    digest identity;
    arena memory;
} site_setup;

/* Refuses an entry that could reach outside the folder, or that clashes with an earlier one. */
MUST_CHECK bool site_add_entry(site_setup *site, const char *kind, const char *path,
                               size_t path_size, const char *content, size_t size, failure *why);
/* Takes the value over. */
MUST_CHECK bool site_add_value(site_setup *site, const char *name, json_t *value, failure *why);
/* Sets `identity`, once all is added. */
void site_seal(site_setup *site);
void site_free(site_setup *site);

/* Refuses text that could break out of its place in a configuration. */
MUST_CHECK bool template_value_is_safe(const json_t *value, failure *why);

#endif
