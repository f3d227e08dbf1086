#include "base/places.h"

#include "base/files.h"
#include "base/memory.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char *beside_program(const char *folder, const char *name)
{
    /* Not realpath(), which fails once an upgrade or a build has replaced the program. */
    char program[PATH_MAX] = "";
    bool known = readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    return format_text("%s/%s%s", known ? dirname(program) : "/proc/self/exe", folder, name);
}

char *program_path(const char *name)
{
    return beside_program("", name);
}

char *bundled_path(const char *name)
{
    return beside_program("share/", name);
}

char *cache_path(const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return format_text("%s/cornercase/%s", cache, name);
    if (home && *home)
        return format_text("%s/.cache/cornercase/%s", home, name);
    return format_text("%s/cornercase-cache-%d/%s", scratch_folder(), (int)getuid(), name);
}
