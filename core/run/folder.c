#include "run/folder.h"

#include "base/files.h"
#include "base/text.h"
#include "run/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define RECORD_FILE "run.json"

bool is_run_folder(const char *path)
{
    char *file = format_text("%s/" RECORD_FILE, path);
    bool has_record = is_file(file);
    free(file);
    return has_record;
}

bool run_folder_lock(run_folder *run, failure *why)
{
    run->lock = open(run->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (run->lock < 0)
        return bad_input(why, "%s: %s", run->path, strerror(errno));
    return flock(run->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           bad_input(why, "%s: another run is writing to this folder", run->path);
}

static bool make_dated_folder(run_folder *run, failure *why)
{
    char date[32];
    struct tm local;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    if (!folder_make("runs", why))
        return false;
    run->path = format_text("runs/%s", date);
    for (int number = 2; mkdir(run->path, 0777) != 0; number++) {
        if (errno != EEXIST)
            return setup_failed(why, "cannot make the folder %s: %s", run->path, strerror(errno));
        free(run->path);
        run->path = format_text("runs/%s-%d", date, number);
    }
    return true;
}

static bool is_unused(const run_folder *run, bool over_leftovers)
{
    list paths = {0};
    folder_list(run->path, &paths);
    bool unused = true;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = basename(paths.items[i]);
        unused &= over_leftovers && (strcmp(name, RUN_CASES) == 0 || ends_with(name, ".new"));
    }
    list_free(&paths, free);
    return unused;
}

static digest_text origin_of(const run_folder *run)
{
    struct stat status = {0};
    stat(run->path, &status);
    uint64_t place[] = {status.st_dev, status.st_ino};
    return digest_hex(digest_of(place, sizeof place), 16);
}

bool run_folder_create(run_folder *run, const char *path, bool over_leftovers, failure *why)
{
    *run = (run_folder){.path = path ? copy_text(path) : NULL, .lock = -1};
    if (path && (!*path || is_file(path)))
        return bad_input(why, "--out \"%s\" cannot be a new folder", path);
    if (!(path ? folder_make(path, why) : make_dated_folder(run, why)) ||
        !run_folder_lock(run, why))
        return false;
    if (!is_unused(run, over_leftovers))
        return bad_input(why,
                         "%s is not empty, and a run never overwrites another; name a new folder "
                         "with --out, or go on with an unfinished run with --resume",
                         run->path);
    run->record.version = CORNERCASE_VERSION;
    run->record.origin = record_text(&run->record, origin_of(run).text);
    return true;
}

bool run_folder_open(run_folder *run, const char *path, failure *why)
{
    *run = (run_folder){.path = copy_text(path), .lock = -1};
    if (!is_run_folder(path))
        return bad_input(why, "%s: not a run folder; it has no " RECORD_FILE, path);
    char *file = run_file(run, RECORD_FILE);
    json_t *stored = json_read_file(file, why);
    bool opened =
        stored && (record_from_json(&run->record, stored, why) || failed_at(why, "%s: ", file));
    json_decref(stored);
    free(file);
    return opened;
}

void run_folder_close(run_folder *run)
{
    if (run->path && run->lock >= 0)
        close(run->lock);
    free(run->path);
    record_free(&run->record);
    *run = (run_folder){.lock = -1};
}

bool run_folder_save(const run_folder *run, failure *why)
{
    char *file = run_file(run, RECORD_FILE);
    json_t *stored = record_to_json(&run->record);
    bool saved = json_write_file(file, stored, why);
    json_decref(stored);
    free(file);
    return saved;
}

char *run_resume_command(const run_folder *run)
{
    buffer line = {0};
    add_shell_word(&line, program_invocation_name);
    buffer_format(&line, " %s --resume --out ", run->record.search.is_on ? "explore" : "run");
    add_shell_word(&line, run->path);
    return buffer_take(&line);
}

bool run_was_made_here(const run_folder *run)
{
    return run->record.origin && strcmp(run->record.origin, origin_of(run).text) == 0;
}

void run_folder_inherit(run_folder *merged, const run_folder *shard)
{
    run_record *record = &merged->record;
    record_free(record);
    record_copy(record, &shard->record);
    record->status = RUN_RUNNING;
    record->version = CORNERCASE_VERSION;
    record->origin = run_was_made_here(shard) ? record_text(record, origin_of(merged).text) : NULL;
    record->options.shard = record->options.shard_count = 1;
    record->shard_digest = NULL;
    record->counts = (run_counts){0};
}
