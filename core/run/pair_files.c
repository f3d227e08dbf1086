#include "run/pair_files.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool take_answer(void *answers, json_t *line, failure *why)
{
    (void)why;
    json_object_set(answers, json_text_at(line, "target", ""), line);
    return true;
}

bool pair_side_read(const run_folder *run, const char *folder, const char *finding_id,
                    json_t **side, failure *why)
{
    char *path = format_text("%s/%s/%s.json", run->path, folder, finding_id);
    char *exchanges = format_text("%s/%s.exchanges.jsonl", folder, finding_id);
    bool good = true;
    *side = NULL;
    if (is_file(path)) {
        json_t *test_case = json_read_file(path, why);
        *side = json_pack("{so* s{}}", "case", test_case, "answers");
        good = test_case && (json_is_object(test_case) || bad_input(why, "%s: not a case", path)) &&
               run_file_each(run, exchanges, take_answer, json_object_get(*side, "answers"), why);
    }
    free(exchanges);
    free(path);
    return good;
}

const json_t *side_answer(const json_t *side, const char *target_name)
{
    return json_object_get(json_object_get(side, "answers"), target_name);
}

static void add_exchanges(buffer *lines, const job *done, const roster *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        const result *given = &done->results[i];
        if (given->kind == OUTCOME_NONE)
            continue;
        json_t *transcript = json_object_get(given->recording, "transcript");
        json_t *line = json_pack("{ss}", "target", targets->names[i]);
        json_object_update_new(line, result_to_json(given));
        json_object_set_new(line, "transcript",
                            transcript ? json_incref(transcript) : json_array());
        json_add(lines, line);
        buffer_add_text(lines, "\n");
        json_decref(line);
    }
}

bool pair_side_write(const run_folder *run, const char *folder, const char *finding_id,
                     const job *done, const roster *targets, failure *why)
{
    char *home = run_subfolder(run, folder, why);
    if (!home)
        return false;
    char *case_path = format_text("%s/%s.json", home, finding_id);
    char *exchanges_path = format_text("%s/%s.exchanges.jsonl", home, finding_id);
    buffer lines = {0};
    bool saved = true;
    if (done) {
        add_exchanges(&lines, done, targets);
        saved = file_replace(exchanges_path, lines.data, lines.size, why) &&
                json_write_file(case_path, done->plan->test_case, why);
    } else {
        unlink(case_path);
        unlink(exchanges_path);
    }
    buffer_free(&lines);
    free(exchanges_path);
    free(case_path);
    free(home);
    return saved;
}

bool pair_copy(const run_folder *from, const char *finding_id, const run_folder *to,
               const char *new_id, failure *why)
{
    static const char *const folders[] = {RUN_ORDINARY, RUN_MINIMAL};
    static const char *const endings[] = {"json", "exchanges.jsonl"};
    /* The id becomes a file's name, and the folder may come from anyone. */
    if (strchr(finding_id, '/'))
        return true;
    bool good = true;
    for (size_t i = 0; good && i < COUNT_OF(folders) * COUNT_OF(endings); i++) {
        const char *folder = folders[i / 2], *ending = endings[i % 2];
        char *name = format_text("%s/%s.%s", folder, finding_id, ending);
        char *new_name = format_text("%s/%s.%s", folder, new_id, ending);
        char *home = run_subfolder(to, folder, why);
        good = home && (!run_has_file(from, name) || run_file_copy(from, name, to, new_name, why));
        free(home);
        free(new_name);
        free(name);
    }
    return good;
}
