#include "engine/run_folder.h"

#include "base/files.h"
#include "base/text.h"
#include "case/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINE_SIZE = 1 << 30 };

/* What the program relies on in a run.json. */
static const char record_schema_text[] =
    "{\"required\":[\"status\",\"options\",\"targets\",\"counts\"],\"additionalProperties\":true,"
    "\"properties\":{\"status\":{\"type\":\"string\"},\"counts\":{\"type\":\"object\"},"
    "\"options\":{\"type\":\"object\"},"
    "\"targets\":{\"type\":\"array\",\"maxItems\":64,\"items\":{\"type\":\"object\","
    "\"required\":[\"name\",\"driver\"],\"additionalProperties\":true,\"properties\":{"
    "\"name\":{\"type\":\"string\",\"pattern\":\"^[a-z0-9][-a-z0-9_.@]*$\"},"
    "\"driver\":{\"type\":\"string\"}}}}}}";

char *run_file(const run_folder *run, const char *name)
{
    return format_text("%s/%s", run->path, name);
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
        unused &= over_leftovers && (strcmp(name, "cases.jsonl") == 0 || ends_with(name, ".new"));
    }
    list_free(&paths, free);
    return unused;
}

static json_t *origin_of(const run_folder *run)
{
    struct stat status = {0};
    stat(run->path, &status);
    uint64_t place[] = {status.st_dev, status.st_ino};
    return json_string(digest_hex(digest_of(place, sizeof place), 16).text);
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
    run->record =
        json_pack("{si ss ss ss so}", "format", RUN_FORMAT, "program", "cornercase", "version",
                  CORNERCASE_VERSION, "status", "running", "origin", origin_of(run));
    return true;
}

static bool check_record(const json_t *record, failure *why)
{
    json_int_t format = json_integer_at(record, "format", 0);
    if (format < 1 || strcmp(json_text_at(record, "program", ""), "cornercase") != 0)
        return bad_input(why, "not a record of a cornercase run");
    if (format > RUN_FORMAT)
        return bad_input(why,
                         "written in format %lld by a newer cornercase; this one reads up to %d",
                         format, RUN_FORMAT);
    json_t *schema = json_loads(record_schema_text, 0, NULL);
    bool valid = schema_validate(schema, record, why);
    json_decref(schema);
    return valid;
}

bool run_folder_open(run_folder *run, const char *path, failure *why)
{
    *run = (run_folder){.path = copy_text(path), .lock = -1};
    char *file = run_file(run, "run.json");
    bool opened = is_file(file) || bad_input(why, "%s: not a run folder; it has no run.json", path);
    run->record = opened ? json_read_file(file, why) : NULL;
    opened = run->record && (check_record(run->record, why) || failed_at(why, "%s: ", file));
    free(file);
    return opened;
}

void run_folder_close(run_folder *run)
{
    if (run->path && run->lock >= 0)
        close(run->lock);
    free(run->path);
    json_decref(run->record);
    *run = (run_folder){.lock = -1};
}

bool run_folder_save(const run_folder *run, failure *why)
{
    char *file = run_file(run, "run.json");
    bool saved = json_write_file(file, run->record, why);
    free(file);
    return saved;
}

bool run_is_complete(const run_folder *run)
{
    return strcmp(json_text_at(run->record, "status", ""), "complete") == 0;
}

char *run_resume_command(const run_folder *run)
{
    buffer line = {0};
    add_shell_word(&line, program_invocation_name);
    buffer_add_text(&line, " run --resume --out ");
    add_shell_word(&line, run->path);
    return buffer_take(&line);
}

size_t run_timeout_ms(const run_folder *run)
{
    return (size_t)json_integer_at(json_object_get(run->record, "options"), "timeout_ms", 0);
}

bool run_was_made_here(const run_folder *run)
{
    json_t *origin = origin_of(run);
    bool same = json_equal(origin, json_object_get(run->record, "origin"));
    json_decref(origin);
    return same;
}

roster run_roster(const run_folder *run, const list *drivers)
{
    const json_t *listed = json_object_get(run->record, "targets");
    roster targets = {.drivers = drivers, .count = json_array_size(listed)};
    for (size_t i = 0; i < targets.count; i++) {
        targets.names[i] = json_text_at(json_array_get(listed, i), "name", "");
        targets.driver_names[i] = json_text_at(json_array_get(listed, i), "driver", "");
    }
    return targets;
}

FILE *run_file_open(const run_folder *run, const char *name, const char *mode, failure *why)
{
    char *path = run_file(run, name);
    FILE *file = fopen(path, mode);
    if (!file)
        failure_set(why, STATUS_SETUP, "cannot open %s: %s", path, strerror(errno));
    free(path);
    return file;
}

FILE *run_draft_open(const run_folder *run, const char *name, failure *why)
{
    char *draft_name = format_text("%s.new", name);
    /* In someone else's folder, it could be a link to any file. */
    char *path = run_file(run, draft_name);
    unlink(path);
    free(path);
    FILE *draft = run_file_open(run, draft_name, "we", why);
    free(draft_name);
    return draft;
}

bool run_draft_keep(const run_folder *run, const char *name, FILE *draft, failure *why)
{
    char *path = run_file(run, name), *draft_path = format_text("%s.new", path);
    bool kept = file_flush(draft, path, why) &&
                (rename(draft_path, path) == 0 ||
                 setup_failed(why, "cannot write %s: %s", path, strerror(errno)));
    free(draft_path);
    free(path);
    return kept;
}

bool run_file_read(const run_folder *run, const char *name, json_reader *reader, failure *why)
{
    char *path = run_file(run, name);
    /* A run that was cut off early has not made all of its files. */
    bool may_lack = !run_is_complete(run) && !is_file(path);
    bool opened = json_reader_open(reader, may_lack ? "/dev/null" : path, why);
    reader->max_size = MAX_LINE_SIZE;
    free(path);
    return opened;
}

bool run_findings_read(const run_folder *run, json_reader *reader, failure *why)
{
    bool opened = run_file_read(run, "findings.jsonl", reader, why);
    reader->abridged_key = "test_ids";
    reader->most_listed = MAX_LISTED_CASES;
    return opened;
}

static bool find_line(json_reader *reader, const char *key, const char *value, json_t **found,
                      failure *why)
{
    buffer text = {0};
    bool good;
    while ((good = json_reader_next(reader, found, why)) && *found) {
        buffer_resize(&text, 0);
        json_add_plain(&text, json_object_get(*found, key));
        if (strcmp(buffer_text(&text), value) == 0)
            break;
        json_decref(*found);
    }
    buffer_free(&text);
    return good;
}

bool run_file_find(const run_folder *run, const char *name, const char *key, const char *value,
                   json_t **found, failure *why)
{
    json_reader reader;
    *found = NULL;
    bool good =
        run_file_read(run, name, &reader, why) && find_line(&reader, key, value, found, why);
    json_reader_close(&reader);
    return good;
}

bool run_finding_find(const run_folder *run, const char *id, json_t **found, failure *why)
{
    json_reader reader;
    *found = NULL;
    bool good = run_findings_read(run, &reader, why) && find_line(&reader, "id", id, found, why);
    json_reader_close(&reader);
    return good;
}
