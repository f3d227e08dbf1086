#include "cli/reporting.h"

#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/meanings.h"
#include "report/coverage.h"
#include "report/draft.h"
#include "report/junit.h"
#include "report/page.h"
#include "report/terminal.h"
#include "spec/library.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    dossier facts;
    const list *drivers;
    /* Finding a sentence by its hash takes milliseconds, so a plain run does without. */
    bool quotes_sentences;
    spec_library library;
    json_t *sentences; /* by cite; null where there is none */
    json_t *accepted;  /* NULL without a baseline */
    change_set changes;
} reports;

static bool fails_on(const reporting *wanted, const char *what)
{
    const char *usual = wanted->baseline ? "new" : "none";
    return strcmp(wanted->fail_on ? wanted->fail_on : usual, what) == 0;
}

static bool is_good_baseline(const char *path, failure *why)
{
    size_t edition;
    return meanings_baseline_edition(path, &edition, why);
}

static bool is_good_reason(const char *reason)
{
    json_t *as_utf8 = json_string(reason);
    bool good = as_utf8 && reason[strspn(reason, " \t\n\v\f\r")];
    json_decref(as_utf8);
    return good;
}

bool reporting_check(const reporting *wanted, failure *why)
{
    const char *written = wanted->baseline_to_write;
    if (!fails_on(wanted, "none") && !fails_on(wanted, "any") && !fails_on(wanted, "new"))
        return bad_input(why, "--fail-on takes new, any or none");
    if (wanted->reason && (!written || !is_good_reason(wanted->reason)))
        return bad_input(why, "--reason takes some UTF-8 text, and goes with --write-baseline");
    if (written && (!*written || is_folder(written)))
        return bad_input(why, "--write-baseline \"%s\" cannot be a file", written);
    return (!wanted->baseline || is_good_baseline(wanted->baseline, why)) &&
           (!written || !is_file(written) || is_good_baseline(written, why));
}

static char *quote_cited(void *context, const json_t *cite)
{
    reports *self = context;
    char *key = json_canonical(cite);
    if (!json_object_get(self->sentences, key)) {
        char *found = library_cited_sentence(&self->library, cite);
        json_object_set_new(self->sentences, key, found ? text_to_json(found) : json_null());
        free(found);
    }
    const char *sentence = json_text_at(self->sentences, key, NULL);
    free(key);
    return sentence ? copy_text(sentence) : NULL;
}

/* Free the reports even if this fails. */
static bool reports_write(reports *self, const run_folder *run, const char *baseline, failure *why)
{
    if (!dossier_read(&self->facts, run, self->drivers, why))
        return false;
    self->facts.library = &self->library;
    self->facts.quote = self->quotes_sentences ? quote_cited : NULL;
    self->facts.quote_context = self;
    self->sentences = json_object();
    if (baseline &&
        (!(self->accepted = meanings_read_baseline(baseline, &run->record, true, why)) ||
         !changes_find(&self->changes, self->accepted, &self->facts, why)))
        return false;
    const change_set *changes = baseline ? &self->changes : NULL;
    json_t *coverage = coverage_read(&self->facts, why);
    bool written = coverage && page_write(&self->facts, coverage, changes, why) &&
                   junit_write(&self->facts, coverage, changes, why);
    json_decref(coverage);
    return written;
}

static void reports_free(reports *self)
{
    changes_free(&self->changes);
    json_decref(self->accepted);
    json_decref(self->sentences);
    library_free(&self->library);
    dossier_free(&self->facts);
}

bool rewrite_reports(const char *run_path, const list *drivers, failure *why)
{
    run_folder run;
    reports made = {.drivers = drivers, .quotes_sentences = true};
    bool written = run_folder_open(&run, run_path, why) && reports_write(&made, &run, NULL, why);
    reports_free(&made);
    run_folder_close(&run);
    return written;
}

/* Takes the text over. */
static void print_notice(char *text)
{
    print_safely(stdout, text);
    putchar('\n');
    free(text);
}

static bool write_drafts(const dossier *facts, const reporting *wanted, failure *why)
{
    list paths = {0};
    bool good = drafts_write(facts, wanted->drafted, &wanted->drafting->targets, &paths, why);
    for (size_t i = 0; good && wanted->drafted && i < paths.count; i++)
        print_notice(format_text("Draft: %s", (char *)paths.items[i]));
    if (good && !(wanted->drafted && paths.count))
        print_notice(format_text("Drafts: %zu in %s/drafts", paths.count, facts->run->path));
    list_free(&paths, free);
    return good;
}

static bool update_baseline(const dossier *facts, const reporting *wanted, failure *why)
{
    const char *path = wanted->baseline_to_write;
    if (!run_is_complete(facts->run))
        return bad_input(why, "%s is unfinished, so %s is not written", facts->run->path, path);
    const run_record *record = &facts->run->record;
    if (!record->counts.results) {
        print_notice(format_text("Baseline: no case ran, so %s is not written", path));
        return true;
    }
    json_t *before =
        is_file(path) ? meanings_read_baseline(path, record, false, why) : json_array();
    change_set changes = {0};
    bool good = before && changes_find(&changes, before, facts, why);
    json_t *after = changes_accept(&changes, wanted->reason ? wanted->reason : "Not yet examined.");
    good = good && meanings_write_baseline(path, after, record, why);
    if (good)
        print_notice(format_text("Baseline: %zu accepted in %s; %zu added, %zu dropped as fixed",
                                 json_array_size(after), path, changes.counts[CHANGE_NEW],
                                 changes.counts[CHANGE_FIXED]));
    json_decref(after);
    changes_free(&changes);
    json_decref(before);
    return good;
}

static bool had_trouble(const run_folder *run)
{
    return record_failed_target(&run->record) || run->record.counts.outcomes[OUTCOME_ERROR];
}

int reporting_status(const reporting *wanted, size_t findings, size_t new_findings)
{
    bool fails = (fails_on(wanted, "any") && findings) || (fails_on(wanted, "new") && new_findings);
    return fails ? STATUS_FINDINGS : STATUS_DONE;
}

static bool present(reports *made, const run_folder *run, const reporting *wanted, failure *why)
{
    /* With a baseline, what is new matters, and not what is best. */
    size_t shown = wanted->baseline ? 0 : wanted->findings_shown;
    if (!reports_write(made, run, wanted->baseline, why) ||
        (!wanted->drafted && !terminal_print_run(&made->facts, shown, why)))
        return false;
    print_notice(format_text("Report: %s/report.html", run->path));
    if (wanted->baseline)
        changes_print(&made->changes, wanted->baseline);
    return (!wanted->drafting || write_drafts(&made->facts, wanted, why)) &&
           (!wanted->baseline_to_write || update_baseline(&made->facts, wanted, why));
}

int report_run(const run_folder *run, const reporting *wanted)
{
    /* A reader that leaves early, as `head` does, must not cost the files still to be written. */
    signal(SIGPIPE, SIG_IGN);
    failure why;
    reports made = {.drivers = wanted->drivers,
                    .quotes_sentences = wanted->drafting != NULL,
                    .library.folder = wanted->rfc_folder};
    bool presented = present(&made, run, wanted, &why);
    size_t findings = json_array_size(made.facts.findings);
    size_t new_findings = wanted->baseline ? made.changes.counts[CHANGE_NEW] : findings;
    reports_free(&made);
    fflush(stdout);
    if (!presented)
        return failure_report(&why);
    if (!run_is_complete(run))
        return STATUS_INTERRUPTED;
    return had_trouble(run) ? STATUS_SETUP : reporting_status(wanted, findings, new_findings);
}
