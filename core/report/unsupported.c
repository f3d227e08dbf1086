#include "report/unsupported.h"

#include "base/text.h"
#include "run/files.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

enum { REASONS_SHOWN = 2, NAMES_SHOWN = 3, MAX_REASONS = 256, REASON_SIZE = 200 };

/* `needs` is the text of a JSON list, which can name a feature twice. */
static void add_needs(buffer *out, const char *needs)
{
    json_t *features = json_loads(needs, 0, NULL), *seen = json_array(), *feature;
    size_t i;
    json_array_foreach (features, i, feature) {
        if (!json_is_string(feature) || json_has_text(seen, json_string_value(feature)))
            continue;
        buffer_format(out, "%s\"%s\"", out->size ? " and " : "the case needs a target with ",
                      json_string_value(feature));
        json_array_append(seen, feature);
    }
    buffer_add_text(out, out->size ? " among its features" : "");
    json_decref(seen);
    json_decref(features);
}

/* `tallies` has a {"count", "targets"} for each reason. */
static void count_result(json_t *tallies, const json_t *line)
{
    const json_t *notes = json_object_get(line, "notes");
    buffer reason = {0};
    buffer_add_text(&reason, json_text_at(notes, "reason", ""));
    if (!reason.size)
        add_needs(&reason, json_text_at(notes, "needs", ""));
    if (reason.size && !json_object_get(tallies, reason.data) &&
        json_object_size(tallies) < MAX_REASONS)
        json_object_set_new(tallies, reason.data, json_pack("{s[]}", "targets"));
    json_t *tally = json_object_get(tallies, buffer_text(&reason));
    buffer_free(&reason);
    if (!tally)
        return;
    json_object_set_new(tally, "count", json_integer(json_integer_at(tally, "count", 0) + 1));
    json_t *names = json_object_get(tally, "targets");
    const char *name = json_text_at(line, "target", "");
    if (json_array_size(names) < MAX_TARGETS && !json_has_text(names, name))
        json_array_append_new(names, json_string(name));
}

static json_t *tallies_of(const run_folder *run)
{
    json_t *tallies = json_object();
    size_t left = run->record.counts.outcomes[OUTCOME_UNSUPPORTED];
    json_reader reader;
    failure damaged;
    bool good = run_file_read(run, RUN_RESULTS, &reader, &damaged);
    while (good && left && json_reader_skip(&reader, &damaged) && !reader.ended) {
        if (!strstr(buffer_text(&reader.text), "\"unsupported\""))
            continue;
        json_t *line = NULL;
        good = json_reader_parse(&reader, &line, &damaged);
        if (good && strcmp(json_text_at(line, "outcome", ""), "unsupported") == 0) {
            count_result(tallies, line);
            left--;
        }
        json_decref(line);
    }
    json_reader_close(&reader);
    return tallies;
}

static const char *most_frequent(json_t *tallies)
{
    const char *reason, *best = NULL;
    json_int_t most = 0;
    json_t *tally;
    json_object_foreach (tallies, reason, tally) {
        if (json_integer_at(tally, "count", 0) > most) {
            most = json_integer_at(tally, "count", 0);
            best = reason;
        }
    }
    return best;
}

static void print_tally(const char *reason, const json_t *tally)
{
    const json_t *names = json_object_get(tally, "targets");
    buffer line = {0};
    buffer_format(&line, "    %lld unsupported on ", json_integer_at(tally, "count", 0));
    if (json_array_size(names) > NAMES_SHOWN)
        buffer_format(&line, "%zu targets", json_array_size(names));
    else
        add_names(&line, names, ", ");
    buffer_format(&line, ": %.*s", REASON_SIZE, reason);
    print_safely(stdout, line.data);
    putchar('\n');
    buffer_free(&line);
}

void unsupported_print(const run_folder *run)
{
    if (!run->record.counts.outcomes[OUTCOME_UNSUPPORTED])
        return;
    json_t *tallies = tallies_of(run);
    for (size_t shown = 0; shown < REASONS_SHOWN; shown++) {
        const char *reason = most_frequent(tallies);
        if (!reason)
            break;
        json_t *tally = json_object_get(tallies, reason);
        print_tally(reason, tally);
        json_object_del(tally, "count");
    }
    json_decref(tallies);
}
