#include "report/terminal.h"

#include "base/text.h"
#include "case/test_case.h"
#include "report/transcript.h"
#include "report/unsupported.h"
#include "triage/wording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With the usual number of findings, these keep the summary to about two screens. */
enum { ROW_SIZE = 200, ANSWERS_SHOWN = 3, LIMITS_SHOWN = 5 };

static const char *style(const char *code)
{
    const char *plain = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(plain && *plain) ? code : "";
}

static void cut_end(buffer *text, size_t limit)
{
    if (text->size <= limit)
        return;
    while (limit && (text->data[limit] & 0xc0) == 0x80)
        limit--;
    buffer_resize(text, limit);
    buffer_add_text(text, "...");
}

/* Prints the text, cut to `limit`, and empties it. */
static void print_row(const char *label, buffer *text, size_t limit)
{
    cut_end(text, limit);
    printf("    %s%-9s%s", style("\033[2m"), label, style("\033[0m"));
    print_safely(stdout, buffer_text(text));
    putchar('\n');
    buffer_resize(text, 0);
}

static void print_heading(const json_t *found, buffer *text)
{
    buffer_add_text(text, json_text_at(found, "title", json_text_at(found, "summary", "")));
    cut_end(text, (size_t)2 * ROW_SIZE);
    printf("%s%2lld  ", style("\033[1m"), json_integer_at(found, "score", 0));
    print_safely(stdout, buffer_text(text));
    printf("%s\n", style("\033[0m"));
    buffer_resize(text, 0);

    add_names(text, json_object_get(found, "reasons"), ", ");
    if (json_object_get(found, "harm"))
        buffer_format(text, "; harm: %s", json_text_at(found, "harm", ""));
    print_row("why", text, ROW_SIZE);

    json_int_t others = json_integer_at(found, "case_count", 1) - 1;
    if (json_object_get(found, "section"))
        buffer_format(text, "%s, ", json_text_at(found, "section", ""));
    json_add_plain(text, json_object_get(json_object_get(found, "lead"), "test_id"));
    if (others)
        buffer_format(text, " and %lld more", others);
    print_row("case", text, ROW_SIZE);
    add_names(text, json_object_get(found, "ranges"), "; ");
    if (text->size)
        print_row("with", text, ROW_SIZE);
}

static bool print_sent(const run_folder *run, const json_t *lead, buffer *text, failure *why)
{
    char *id = case_id(lead);
    json_t *exchange;
    bool read = run_file_find(run, RUN_EXCHANGES, "test_id", id, &exchange, why);
    free(id);
    buffer sent = {0};
    if (transcript_sent_text(json_object_get(exchange, "transcript"), &sent)) {
        add_escaped(text, sent.data, sent.size, ROW_SIZE / 3 * 2);
    } else {
        json_t *input = case_input(lead);
        json_add(text, input);
        json_decref(input);
    }
    buffer_free(&sent);
    json_decref(exchange);
    print_row("sent", text, (size_t)2 * ROW_SIZE);
    return read;
}

static void print_group(const char *label, const json_t *group, buffer *text)
{
    add_names(text, json_object_get(group, "targets"), ", ");
    buffer_add_text(text, ": ");
    add_answer(text, group);
    print_row(label, text, ROW_SIZE);
}

/* First that of the target which the finding is about, then the most common. */
static void print_answers(const json_t *found, const char *target_name, buffer *text)
{
    if (json_object_get(found, "expect")) {
        add_expectation(text, json_object_get(found, "expect"));
        print_row("expected", text, ROW_SIZE);
    }
    const json_t *groups = json_object_get(found, "groups");
    const json_t *own = group_with(groups, target_name);
    size_t count = json_array_size(groups), shown = own != NULL, i;
    size_t room = count <= ANSWERS_SHOWN ? count : ANSWERS_SHOWN - 1;
    if (own)
        print_group("answers", own, text);
    for (i = 0; i < count && shown < room; i++)
        if (json_array_get(groups, i) != own)
            print_group(shown++ ? "" : "answers", json_array_get(groups, i), text);
    if (shown < count) {
        buffer_format(text, "and %zu other answers", count - shown);
        print_row("", text, ROW_SIZE);
    }
}

static void print_notes(const json_t *found, buffer *text)
{
    buffer_add_text(text, json_text_at(found, "said", ""));
    if (text->size)
        print_row("log", text, ROW_SIZE);
    static const char *const notes[][2] = {{"published", "known"}, {"caveats", "note"}};
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        add_names(text, json_object_get(found, notes[i][0]), "; ");
        if (text->size)
            print_row(notes[i][1], text, (size_t)2 * ROW_SIZE);
    }
}

static bool print_finding(const run_folder *run, const json_t *found, failure *why)
{
    buffer text = {0};
    print_heading(found, &text);
    bool good = print_sent(run, json_object_get(found, "lead"), &text, why);
    const char *name =
        text_or(json_string_value(json_array_get(json_object_get(found, "differing"), 0)), "");
    print_answers(found, name, &text);
    print_notes(found, &text);
    add_shell_word(&text, program_invocation_name);
    buffer_add_text(&text, " replay ");
    add_shell_word(&text, run->path);
    buffer_add_text(&text, " ");
    add_shell_word(&text, json_text_at(found, "id", ""));
    buffer_add_text(&text, " --target ");
    add_shell_word(&text, name);
    print_row("replay", &text, SIZE_MAX);
    putchar('\n');
    buffer_free(&text);
    return good;
}

/* "a, b: 512; c: no limit up to 2000", from the lines of one search. */
static void add_limits_found(buffer *text, const json_t *lines)
{
    json_t *targets_by_limit = json_object(), *item;
    size_t i;
    json_array_foreach (lines, i, item) {
        const char *summary = json_text_at(item, "summary", "");
        bool has_none = starts_with(summary, "none ");
        summary += has_none ? strlen("none") : 0;
        char *limit =
            format_text("%s%.*s", has_none ? "no limit" : "", (int)strcspn(summary, ";"), summary);
        if (!json_object_get(targets_by_limit, limit))
            json_object_set_new(targets_by_limit, limit, json_array());
        json_array_append(json_object_get(targets_by_limit, limit),
                          json_object_get(item, "target"));
        free(limit);
    }
    const char *limit, *separator = "";
    json_object_foreach (targets_by_limit, limit, item) {
        buffer_add_text(text, separator);
        add_names(text, item, ", ");
        buffer_format(text, ": %s", limit);
        separator = "; ";
    }
    json_decref(targets_by_limit);
}

static void print_limit(const json_t *lines)
{
    const json_t *first = json_array_get(lines, 0);
    buffer text = {0};
    const json_t *description = json_object_get(first, "description");
    json_add_plain(&text, json_string_length(description) ? description
                                                          : json_object_get(first, "test_id"));
    if (ends_with(buffer_text(&text), "."))
        buffer_resize(&text, text.size - 1);
    cut_end(&text, ROW_SIZE / 2);
    if (json_is_integer(json_object_get(first, "rfc_limit")))
        buffer_format(&text, " (the RFC asks for %lld)", json_integer_at(first, "rfc_limit", 0));
    buffer_add_text(&text, "  ");
    add_limits_found(&text, lines);
    cut_end(&text, (size_t)2 * ROW_SIZE);
    fputs("    ", stdout);
    print_safely(stdout, buffer_text(&text));
    putchar('\n');
    buffer_free(&text);
}

/* The lines of one search stand together. */
static void print_limits(const json_t *lines)
{
    json_t *search = json_array(), *line;
    size_t i, searches = 0;
    if (json_array_size(lines))
        printf("%sLimits%s, measured for your information; they are not findings:\n",
               style("\033[1m"), style("\033[0m"));
    json_array_foreach (lines, i, line) {
        json_array_append(search, line);
        if (json_equal(json_object_get(line, "test_id"),
                       json_object_get(json_array_get(lines, i + 1), "test_id")))
            continue;
        if (searches++ < LIMITS_SHOWN)
            print_limit(search);
        json_array_clear(search);
    }
    if (searches > LIMITS_SHOWN)
        printf("    The report has %zu more.\n", searches - LIMITS_SHOWN);
    fputs(searches ? "\n" : "", stdout);
    json_decref(search);
}

static void print_search(const run_record *record)
{
    const run_counts *counts = &record->counts;
    for (const run_target *entry = record->targets; entry < record->targets + record->target_count;
         entry++) {
        if (!entry->set_aside || entry->error)
            continue;
        char *line = format_text("%s was set aside: %s", entry->name, entry->set_aside);
        print_safely(stdout, line);
        putchar('\n');
        free(line);
    }
    printf("Tried %zu mutant%s of %zu seed%s in %.0f s (%zu a second), and saw %zu "
           "behaviour%s (kinds of answer).\nOnly what is new counts as a finding; `cornercase run` "
           "reports what the seeds show.\nKept ",
           counts->tried, plural(counts->tried), counts->seeds, plural(counts->seeds),
           (double)record->search.milliseconds / 1000, record_search_rate(record),
           counts->behaviours, plural(counts->behaviours));
}

static void print_counts(const run_folder *run, size_t shown)
{
    const run_counts *counts = &run->record.counts;
    size_t targets = run->record.target_count;
    if (run->record.search.is_on)
        print_search(&run->record);
    printf("%zu case%s on %zu target%s: %zu %s, %zu finding%s", counts->cases_run,
           plural(counts->cases_run), targets, plural(targets), counts->anomalies,
           counts->anomalies == 1 ? "anomaly" : "anomalies", counts->findings,
           plural(counts->findings));
    printf(shown && shown < counts->findings ? " (the best %zu above; --show N prints more)\n"
                                             : "\n",
           shown);
    if (counts->unconfirmed)
        printf("Left out, since no case could be repeated: %zu more\n", counts->unconfirmed);
    const char *separator = "Results: ";
    for (outcome kind = OUTCOME_ANSWERED; kind < OUTCOME_COUNT; kind++) {
        if (counts->outcomes[kind]) {
            printf("%s%zu %s", separator, counts->outcomes[kind], outcome_name(kind));
            separator = ", ";
        }
    }
    fputs(*separator == ',' ? "\n" : "", stdout);
    unsupported_print(run);
    fputs("Run folder: ", stdout);
    print_safely(stdout, run->path);
    putchar('\n');
}

static void print_troubles(const run_folder *run)
{
    fflush(stdout);
    failure trouble;
    for (size_t i = 0; i < run->record.target_count; i++) {
        const run_target *entry = &run->record.targets[i];
        if (entry->error) {
            failure_set(&trouble, STATUS_SETUP, "the target %s was left out: %s", entry->name,
                        entry->error);
            failure_report(&trouble);
        }
    }
    if (!run_is_complete(run)) {
        char *command = run_resume_command(run);
        failure_set(&trouble, STATUS_INTERRUPTED, "stopped early; %s. Go on with: %s",
                    run->record.search.is_on ? "what was found is kept"
                                             : "the findings are unconfirmed",
                    command);
        free(command);
        failure_report(&trouble);
    }
}

bool terminal_print_run(const dossier *facts, size_t findings_shown, failure *why)
{
    bool good = true;
    size_t shown = 0;
    while (good && shown < findings_shown && shown < json_array_size(facts->findings))
        good = print_finding(facts->run, json_array_get(facts->findings, shown++), why);
    if (findings_shown)
        print_limits(facts->limits);
    print_counts(facts->run, shown);
    print_troubles(facts->run);
    return good;
}
