#include "run/files.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINE_SIZE = 1 << 30 };

char *run_file(const run_folder *run, const char *name)
{
    return format_text("%s/%s", run->path, name);
}

bool run_has_file(const run_folder *run, const char *name)
{
    char *path = run_file(run, name);
    bool there = is_file(path);
    free(path);
    return there;
}

static bool refuse_link(const char *path, failure *why)
{
    struct stat status;
    return lstat(path, &status) != 0 || !S_ISLNK(status.st_mode) ||
           bad_input(why,
                     "%s is a symbolic link, and a run writes only inside its own folder; put what "
                     "it points to in its place",
                     path);
}

FILE *run_file_create(const run_folder *run, const char *name, failure *why)
{
    char *path = run_file(run, name);
    FILE *file = file_create(path);
    if (!file)
        failure_set(why, STATUS_SETUP, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return file;
}

FILE *run_file_continue(const run_folder *run, const char *name, long size, failure *why)
{
    char *path = run_file(run, name);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    FILE *file = fd >= 0 && ftruncate(fd, size) == 0 ? fdopen(fd, "a") : NULL;
    int error = errno;
    if (!file && refuse_link(path, why))
        failure_set(why, STATUS_SETUP, "cannot write %s: %s", path, strerror(error));
    if (!file && fd >= 0)
        close(fd);
    free(path);
    return file;
}

bool run_file_write(const run_folder *run, const char *name, const buffer *content, failure *why)
{
    char *path = run_file(run, name);
    bool written = file_replace(path, content->data, content->size, why);
    free(path);
    return written;
}

bool run_file_copy(const run_folder *from, const char *name, const run_folder *to,
                   const char *new_name, failure *why)
{
    char *source = run_file(from, name);
    buffer content = {0};
    bool copied = file_read(source, MAX_RECORD_SIZE, &content, why) &&
                  run_file_write(to, new_name, &content, why);
    buffer_free(&content);
    free(source);
    return copied;
}

FILE *run_replacement_open(const run_folder *run, const char *name, failure *why)
{
    char *new_name = format_text("%s.new", name);
    FILE *replacement = run_file_create(run, new_name, why);
    free(new_name);
    return replacement;
}

bool run_replacement_keep(const run_folder *run, const char *name, FILE *replacement, failure *why)
{
    char *path = run_file(run, name), *new_path = format_text("%s.new", path);
    bool kept = file_flush(replacement, path, why) &&
                (rename(new_path, path) == 0 ||
                 setup_failed(why, "cannot write %s: %s", path, strerror(errno)));
    free(new_path);
    free(path);
    return kept;
}

char *run_subfolder(const run_folder *run, const char *name, failure *why)
{
    char *path = run_file(run, name);
    if (refuse_link(path, why) && folder_make(path, why))
        return path;
    free(path);
    return NULL;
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

bool run_file_each(const run_folder *run, const char *name,
                   bool (*take)(void *context, json_t *line, failure *why), void *context,
                   failure *why)
{
    if (!run_has_file(run, name))
        return true;
    json_reader reader;
    json_t *line = NULL;
    bool good = run_file_read(run, name, &reader, why);
    while (good && (good = json_reader_skip(&reader, why)) && !reader.ended) {
        good = json_reader_parse(&reader, &line, why) &&
               (take(context, line, why) || json_reader_locate(&reader, why));
        json_decref(line);
    }
    json_reader_close(&reader);
    return good;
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

json_t *run_result_find(const run_folder *run, const json_t *test_id, const char *target_name)
{
    json_reader reader;
    json_t *line = NULL;
    failure unreadable;
    bool good = run_file_read(run, RUN_RESULTS, &reader, &unreadable);
    char *id = json_canonical(test_id);
    while (good && json_reader_skip(&reader, &unreadable) && !reader.ended) {
        /* Parsing each of a million lines would take longer than a replay. */
        if (!strstr(reader.text.data, id) || !json_reader_parse(&reader, &line, &unreadable))
            continue;
        if (json_equal(json_object_get(line, "test_id"), test_id) &&
            strcmp(json_text_at(line, "target", ""), target_name) == 0)
            break;
        json_decref(line);
        line = NULL;
    }
    free(id);
    json_reader_close(&reader);
    return line;
}

bool run_findings_read(const run_folder *run, json_reader *reader, failure *why)
{
    bool opened = run_file_read(run, RUN_FINDINGS, reader, why);
    reader->abridged_key = "test_ids";
    reader->most_listed = MAX_LISTED_CASES;
    return opened;
}

bool run_finding_find(const run_folder *run, const char *id, json_t **found, failure *why)
{
    json_reader reader;
    *found = NULL;
    bool good = run_findings_read(run, &reader, why) && find_line(&reader, "id", id, found, why);
    json_reader_close(&reader);
    return good;
}
