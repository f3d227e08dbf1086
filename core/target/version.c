#include "target/version.h"

#include "base/files.h"
#include "base/memory.h"
#include "target/kind.h"

#include <stdlib.h>
#include <string.h>

char *version_original_name(const char *name)
{
    const char *at = strchr(name, '@');
    return at ? format_text("%.*s", (int)(at - name), name) : NULL;
}

bool version_is_debian_release(const char *name)
{
    static const char *const releases[] = {"@bookworm", "@trixie", "@forky", "@sid"};
    const char *at = strchr(name, '@');
    for (size_t i = 0; at && i < COUNT_OF(releases); i++)
        if (strcmp(at, releases[i]) == 0)
            return true;
    return false;
}

void version_find_folders(target *version, const target *original)
{
    char *recipe = format_text("%s/Containerfile", version->folder);
    version->original_folder = copy_text(original->folder);
    /* NAME@RELEASE may have no folder but NAME's. */
    bool has_recipe = strcmp(version->folder, original->folder) != 0 && is_file(recipe);
    version->recipe_folder = has_recipe ? version->folder : version->original_folder;
    version->build_folder = json_is_true(json_object_get(version->description, "same_sources"))
                                ? version->original_folder
                                : version->recipe_folder;
    free(recipe);
}

void version_inherit(target *version, const target *original)
{
    version_find_folders(version, original);
    json_t *inherited = json_copy(original->description);
    const char *word = strchr(version->name, '@') + 1;
    json_object_set_new(inherited, "summary",
                        json_sprintf("%s (%s)", json_text_at(inherited, "summary", ""), word));
    json_object_set_new(inherited, "default", json_false());
    if (version_is_debian_release(version->name))
        json_object_set_new(inherited, "debian", json_string(word));
    if (version->recipe_folder != version->original_folder) {
        json_object_del(inherited, "image");
        json_object_del(inherited, "layers");
        json_object_del(inherited, "build_from");
    }
    const char *kind = json_text_at(version->description, "kind", NULL);
    if (kind)
        kind_drop_foreign_keys(inherited, kind);
    json_object_update_missing_new(version->description, inherited);
}
