#include "report/page.h"

#include "base/bytes.h"
#include "base/text.h"
#include "embedded.h"
#include "report/page_evidence.h"
#include "report/page_items.h"
#include "report/page_writer.h"
#include "report/scorecard.h"

/* These keep the page quick to load, whatever the run's size. docs/reports.md states their sum. */
enum {
    MAX_FINDINGS = 5000,
    FINDINGS_ROOM = 12 << 20,
    EXCHANGES_ROOM = 6 << 20,
    CONSTRAINTS_ROOM = 3 << 20,
    EVIDENCE_ROOM = 2 << 20,
    USUAL_ROOM = 1 << 20
};

typedef struct {
    const dossier *facts;
    const json_t *coverage;
    const change_set *changes;
    FILE *file;
    json_t *left_out; /* how many items, by list */
} page;

static void write_member(page *self, const char *name, json_t *value)
{
    fprintf(self->file, "\"%s\":", name);
    page_write_value(self->file, value);
    fputs(",\n", self->file);
}

static page_list open_list(page *self, const char *name, size_t room)
{
    fprintf(self->file, "\"%s\":", name);
    return page_list_open(self->file, room);
}

static void close_list(page *self, const char *name, page_list *items)
{
    page_list_close(items);
    fputs(",\n", self->file);
    json_count(self->left_out, name, (json_int_t)items->left_out);
}

/* Takes the array over. False if it is NULL. */
static bool write_list(page *self, const char *name, size_t room, json_t *array)
{
    bool given = array != NULL;
    page_list items = open_list(self, name, room);
    for (size_t i = 0; i < json_array_size(array); i++)
        page_list_add(&items, json_incref(json_array_get(array, i)));
    close_list(self, name, &items);
    json_decref(array);
    return given;
}

static void write_findings(page *self)
{
    const json_t *findings = self->facts->findings;
    page_list items = open_list(self, "findings", FINDINGS_ROOM);
    for (size_t i = 0; i < json_array_size(findings) && i < MAX_FINDINGS && items.room; i++) {
        json_t *shown = finding_to_show(self->facts, json_array_get(findings, i));
        if (self->changes)
            json_object_set_new(shown, "change", change_to_show(self->changes->all.items[i]));
        page_list_add(&items, shown);
    }
    items.left_out = json_array_size(findings) - items.written;
    close_list(self, "findings", &items);
}

static void write_baseline(page *self)
{
    const change_set *changes = self->changes;
    json_t *counts = changes ? json_object() : NULL, *gone = json_array();
    for (change_kind kind = CHANGE_NEW; changes && kind < CHANGE_KIND_COUNT; kind++)
        json_count(counts, change_name(kind), (json_int_t)changes->counts[kind]);
    for (size_t i = 0; changes && i < changes->all.count; i++) {
        const change *one = changes->all.items[i];
        if (!one->found)
            json_array_append_new(gone, change_to_show(one));
    }
    write_member(self, "baseline", counts);
    write_list(self, "gone", USUAL_ROOM, gone);
}

static void write_coverage(page *self)
{
    static const char *const totals[] = {"constraint_count", "unlisted", "unread", NULL};
    write_member(self, "coverage", members_of(self->coverage, totals));
    const json_t *sections = json_object_get(self->coverage, "sections");
    page_list items = open_list(self, "sections", USUAL_ROOM);
    for (size_t i = 0; i < json_array_size(sections); i++)
        page_list_add(&items, section_to_show(self->facts, json_array_get(sections, i)));
    close_list(self, "sections", &items);
    write_list(self, "constraints", CONSTRAINTS_ROOM,
               json_incref(json_object_get(self->coverage, "constraints")));
}

static bool write_record(page *self, failure *why)
{
    static const char *const recorded[] = {"version", "status", "started",
                                           "options", "counts", NULL};
    json_t *cards = scorecard_read(self->facts, self->coverage, why);
    if (!cards)
        return false;
    json_t *record = record_to_json(&self->facts->run->record);
    json_t *targets = json_object_get(record, "targets"), *entry;
    size_t i;
    json_array_foreach (targets, i, entry)
        json_object_set(entry, "score", json_object_get(cards, json_text_at(entry, "name", "")));
    write_member(self, "run", members_of(record, recorded));
    write_list(self, "targets", USUAL_ROOM, json_incref(targets));
    json_decref(record);
    json_decref(cards);
    return true;
}

static bool write_evidence(page *self, const char *name,
                           bool (*add)(page_list *items, const dossier *facts, failure *why),
                           failure *why)
{
    page_list items = open_list(self, name, EVIDENCE_ROOM);
    bool good = add(&items, self->facts, why);
    close_list(self, name, &items);
    return good;
}

static bool add_line(void *items, json_t *line, failure *why)
{
    (void)why;
    page_list_add(items, json_incref(line));
    return true;
}

static bool write_chains(page *self, failure *why)
{
    page_list items = open_list(self, "chain_exchanges", USUAL_ROOM);
    page_add_chain_exchanges(&items, self->facts->findings);
    close_list(self, "chain_exchanges", &items);
    items = open_list(self, "chains", USUAL_ROOM / 2);
    bool good = run_file_each(self->facts->run, RUN_CHAINS, add_line, &items, why);
    close_list(self, "chains", &items);
    return good;
}

static bool write_progress(page *self, failure *why)
{
    page_list items = open_list(self, "progress", USUAL_ROOM / 8);
    bool good = run_file_each(self->facts->run, RUN_PROGRESS, add_line, &items, why);
    close_list(self, "progress", &items);
    return good;
}

static json_t *count_worth_reporting(const json_t *findings)
{
    json_int_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += json_integer_at(json_array_get(findings, i), "score", 0) >= SCORE_WORTH_REPORTING;
    return json_integer(count);
}

static json_t *folder_for_shell(const run_folder *run)
{
    buffer word = {0};
    add_shell_word(&word, run->path);
    json_t *text = text_to_json(buffer_text(&word));
    buffer_free(&word);
    return text;
}

static bool write_data(page *self, failure *why)
{
    const dossier *facts = self->facts;
    fputs("{", self->file);
    write_member(self, "folder", folder_for_shell(facts->run));
    write_member(self, "funnel", json_incref(facts->funnel));
    write_member(self, "high_scores", count_worth_reporting(facts->findings));
    write_coverage(self);
    write_baseline(self);
    write_findings(self);
    bool good = write_record(self, why) && write_chains(self, why) && write_progress(self, why) &&
                write_evidence(self, "reproductions", page_add_reproductions, why) &&
                write_evidence(self, "pairs", page_add_pairs, why) &&
                write_list(self, "limits", USUAL_ROOM, limits_to_show(facts, why));
    fputs("\"left_out\":", self->file);
    page_write_value(self->file, json_incref(self->left_out));
    fputs("}", self->file);
    return good;
}

bool page_write(const dossier *facts, const json_t *coverage, const change_set *changes,
                failure *why)
{
    static const char *const scripts[] = {
        parts_js, address_js, filters_js, answers_js, exchange_js, pair_js,   finding_js,
        list_js,  matrix_js,  chains_js,  search_js,  coverage_js, tables_js, page_js};
    FILE *file = run_replacement_open(facts->run, "report.html", why);
    if (!file)
        return false;
    page self = {facts, coverage, changes, file, json_object()};
    fprintf(file, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">\n",
            page_html, page_css);
    bool good = write_data(&self, why);
    fputs("\n</script>\n<script type=\"application/json\" id=\"exchanges\">\n", file);
    page_list exchanges = page_list_open(file, EXCHANGES_ROOM);
    good = good && page_add_exchanges(&exchanges, facts, why);
    page_list_close(&exchanges);
    fputs("\n</script>\n<script>\n", file);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        fputs(scripts[i], file);
    fputs("</script>\n", file);
    good = good && run_replacement_keep(facts->run, "report.html", file, why);
    fclose(file);
    json_decref(self.left_out);
    return good;
}
