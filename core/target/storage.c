#include "target/storage.h"

#include "base/files.h"
#include "base/memory.h"

#include <stdlib.h>
#include <unistd.h>

static char *podman_folder(const char *variable, const char *home, const char *usual)
{
    const char *chosen = getenv(variable);
    return chosen && *chosen ? format_text("%s/containers", chosen)
                             : format_text("%s/%s/containers", home, usual);
}

void storage_choose_overlay(void)
{
    static const char overlay[] = "[storage]\ndriver = \"overlay\"\n";
    const char *home = getenv("HOME");
    if (geteuid() == 0 || !home || getenv("CONTAINERS_STORAGE_CONF") ||
        is_file("/etc/containers/storage.conf"))
        return;
    char *settings_folder = podman_folder("XDG_CONFIG_HOME", home, ".config");
    char *data_folder = podman_folder("XDG_DATA_HOME", home, ".local/share");
    char *settings = format_text("%s/storage.conf", settings_folder);
    char *storage = format_text("%s/storage", data_folder);
    failure only_slower;
    if (!is_file(settings) && !is_folder(storage) && folder_make(settings_folder, &only_slower) &&
        file_replace(settings, overlay, sizeof overlay - 1, &only_slower))
        fprintf(stderr, "Chose overlay storage for Podman, in %s\n", settings);
    free(storage);
    free(settings);
    free(data_folder);
    free(settings_folder);
}
