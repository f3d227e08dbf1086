#include "base/files.h"
#include "base/text.h"
#include "cli/choice.h"
#include "cli/commands.h"
#include "cli/scaffold.h"
#include "cli/solo.h"
#include "cli/targets_check.h"
#include "report/progress.h"
#include "target/runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *image_state(catalog *known, const target *listed)
{
    const char *id = NULL;
    failure no_engine;
    if (json_is_true(json_object_get(listed->description, "untried")))
        return "has not been run";
    if (listed->kind != TARGET_CONTAINER)
        return "needs none";
    if (!image_find(&known->images, listed, &id, &no_engine))
        return "unknown";
    return id ? "built" : "not built";
}

static int compare_by_driver(const void *a, const void *b)
{
    const target *first = *(target *const *)a, *second = *(target *const *)b;
    int order = strcmp(first->driver_name, second->driver_name);
    return order ? order : strcmp(first->name, second->name);
}

/* Of the columns that hold the targets' names and their drivers'. */
typedef struct {
    int name, driver;
} widths;

static widths widths_of(const list *targets)
{
    widths most = {(int)strlen("TARGET"), (int)strlen("DRIVER")};
    for (size_t i = 0; i < targets->count; i++) {
        const target *next = targets->items[i];
        int name = (int)strlen(next->name), driver_name = (int)strlen(next->driver_name);
        most.name = name > most.name ? name : most.name;
        most.driver = driver_name > most.driver ? driver_name : most.driver;
    }
    return most;
}

/* The target whose bare name stands for this version, or NULL. */
static const target *bare_name_of(const list *targets, const target *version)
{
    for (size_t i = 0; i < targets->count; i++) {
        const target *next = targets->items[i];
        if (next->means && strcmp(next->means, version->name) == 0)
            return next;
    }
    return NULL;
}

static bool list_targets(catalog *known, list *chosen, failure *why)
{
    list *shown = chosen->count ? chosen : &known->targets;
    qsort(shown->items, shown->count, sizeof(void *), compare_by_driver);
    if (!images_look_up(&known->images, shown, why))
        failure_report(why);
    widths width = widths_of(shown);
    printf("%-*s %-*s %-8s %-17s %s\n", width.name, "TARGET", width.driver, "DRIVER", "DEFAULT",
           "IMAGE", "SUMMARY");
    for (size_t i = 0; i < shown->count; i++) {
        const target *next = shown->items[i];
        buffer row = {0};
        buffer_format(&row, "%-*s %-*s %-8s %-17s %s", width.name, next->name, width.driver,
                      next->driver_name, next->in_default_set ? "yes" : "no",
                      image_state(known, next), json_text_at(next->description, "summary", ""));
        if (next->means)
            buffer_format(&row, " [means %s]", next->means);
        const target *twin = bare_name_of(&known->targets, next);
        if (twin)
            buffer_format(&row, " [as %s, but its image has its own name]", twin->name);
        if (json_object_get(next->description, "outdated"))
            buffer_format(&row, " [outdated: %s]", json_text_at(next->description, "outdated", ""));
        print_safely(stdout, row.data);
        putchar('\n');
        buffer_free(&row);
    }
    warn_of_targets_with_no_driver(known);
    return true;
}

static bool build_targets(catalog *known, list *chosen, failure *why)
{
    if (!chosen->count)
        for (size_t i = 0; i < known->drivers.count; i++)
            catalog_add_default_set(known, ((driver *)known->drivers.items[i])->calls.name, chosen);
    if (!images_look_up(&known->images, chosen, why))
        return false;
    size_t failures = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        const target *next = chosen->items[i];
        if (next->kind != TARGET_CONTAINER)
            continue;
        const char *id = image_provide(&known->images, next, why);
        progress_clear();
        if (id) {
            printf("%-*s %.19s\n", widths_of(chosen).name, next->name, id);
            continue;
        }
        failure_prefix(why, "the image of %s did not build: ", next->name);
        failure_report(why);
        failures++;
    }
    return !failures || setup_failed(why, "%zu image%s did not build", failures, plural(failures));
}

static bool bring_up(catalog *known, list *chosen, failure *why)
{
    const target *wanted = chosen->items[0];
    const driver *owner = driver_named(&known->drivers, wanted->driver_name, why);
    solo ran = {0};
    bool started = owner && solo_run(&ran, known, wanted, NULL, json_array_get(owner->controls, 0),
                                     (run_mode){.proving = true}, why);
    if (started) {
        solo_print_log(&ran);
        solo_hold(&ran);
    }
    solo_free(&ran);
    return started;
}

static bool open_shell(catalog *known, list *chosen, failure *why)
{
    const char *image = image_provide(&known->images, chosen->items[0], why);
    progress_clear();
    if (!image)
        return false;
    list words = runtime_command("run");
    container_add_options(&words, chosen->items[0]);
    add_word(&words, isatty(STDIN_FILENO) ? "-it" : "-i");
    add_word(&words, "--entrypoint=sh");
    add_word(&words, "%s", image);
    list_add(&words, NULL);
    execvp(words.items[0], (char **)words.items);
    failure_set(why, STATUS_SETUP, "cannot run %s: %s", (char *)words.items[0], strerror(errno));
    list_free(&words, free);
    return false;
}

static bool remove_images(catalog *known, list *chosen, failure *why)
{
    size_t removed = 0;
    bool good = chosen->count || image_remove(&known->images, NULL, &removed, why);
    for (size_t i = 0; good && i < chosen->count; i++)
        good = image_remove(&known->images, chosen->items[i], &removed, why);
    if (good)
        printf("Removed %zu image%s.\n", removed, plural(removed));
    return good;
}

static const struct {
    const char *name;
    bool (*run)(catalog *known, list *chosen, failure *why);
    bool takes_one;
} actions[] = {{"list", list_targets, false},   {"build", build_targets, false},
               {"check", targets_check, false}, {"up", bring_up, true},
               {"shell", open_shell, true},     {"remove", remove_images, false}};

static bool choose(const catalog *known, const char *name_or_folder, list *chosen, failure *why)
{
    char *folder = strchr(name_or_folder, '/') ? realpath(name_or_folder, NULL) : NULL;
    bool found = catalog_choose(known, folder ? basename(folder) : name_or_folder, chosen, why);
    if (!found && !folder && is_folder(name_or_folder))
        failure_set(why, STATUS_BAD_INPUT, "unknown target \"%s\"; for the folder, write ./%s",
                    name_or_folder, name_or_folder);
    free(folder);
    return found;
}

static bool act(catalog *known, const list *operands, list *chosen, failure *why)
{
    const char *name = operands->count ? operands->items[0] : "list";
    size_t action = 0;
    while (action < COUNT_OF(actions) && strcmp(actions[action].name, name) != 0)
        action++;
    if (action == COUNT_OF(actions))
        return bad_input(why, "unknown action \"%s\"; see `cornercase targets --help`", name);
    for (size_t i = 1; i < operands->count; i++)
        if (strchr(operands->items[i], '/'))
            list_add(&known->target_paths, operands->items[i]);
    if (!catalog_load(known, NULL, why))
        return false;
    for (size_t i = 1; i < operands->count; i++)
        if (!choose(known, operands->items[i], chosen, why))
            return false;
    if (actions[action].takes_one && chosen->count != 1)
        return bad_input(why, "`targets %s` takes one target's name", name);
    return actions[action].run(known, chosen, why);
}

static bool describe(const list *operands, const char *driver_name, const char *kind, failure *why)
{
    if (operands->count != 2 || !driver_name)
        return bad_input(why, "`targets new` takes a folder's name and --driver NAME");
    return scaffold_target(operands->items[1], driver_name, kind, why);
}

int command_targets(int argc, char **argv)
{
    catalog known = {0};
    const char *driver_name = NULL, *kind = "container";
    const option options[] = {
        {"driver", "NAME", "With new: the target's driver", .text = &driver_name},
        {"kind", "KIND", "With new: container (default), image, host, address or harness",
         .text = &kind},
        CATALOG_OPTIONS(known)};
    command_line syntax = {
        "targets [list|new|check|build|up|shell|remove] [NAME...]",
        "Looks after the targets. A NAME is a target, or a driver for its default set.\n\n"
        "  list      Show targets, and whether their images are built\n"
        "  new       Write a description into the new folder NAME\n"
        "  check     Run the control cases, and say what is wrong; ./NAME is a folder\n"
        "  build     Build images ahead of a run (default: every default set)\n"
        "  up        Start one target, and show its log until Ctrl-C\n"
        "  shell     Open a shell in a new container of one target\n"
        "  remove    Remove images (default: all of this program's)",
        options,
        COUNT_OF(options),
        0,
        SIZE_MAX};
    list operands = {0}, chosen = {0};
    int status = STATUS_DONE;
    failure why;
    if (parse_command_line(&syntax, argc, argv, &operands, &status) &&
        !(operands.count && strcmp(operands.items[0], "new") == 0
              ? describe(&operands, driver_name, kind, &why)
              : act(&known, &operands, &chosen, &why)))
        status = failure_report(&why);
    catalog_free(&known);
    list_free(&chosen, NULL);
    list_free(&operands, NULL);
    return status;
}
