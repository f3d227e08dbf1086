/* The end of a ledger: the files that state a run's findings. */
#include "triage/ledger.h"

#include "base/files.h"
#include "case/test_case.h"
#include "triage/complaint.h"
#include "triage/suspicions.h"
#include "triage/title.h"
#include "triage/wording.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void set_if_any(json_t *object, const char *key, json_t *array)
{
    if (json_array_size(array))
        json_object_set(object, key, array);
}

/* A pattern that is missing, or is none, lets the caveat stand. */
static bool concerns(const char *pattern, const json_t *test_case)
{
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return true;
    buffer text = {0};
    json_add(&text, test_case);
    bool matches = regexec(&compiled, buffer_text(&text), 0, NULL, 0) == 0;
    buffer_free(&text);
    regfree(&compiled);
    return matches;
}

static json_t *caveats_of(const ledger *self, target_set deviants, const json_t *lead)
{
    json_t *caveats = json_array();
    for (size_t i = 0; i < self->targets.count; i++) {
        const run_target *entry = &self->run->record.targets[i];
        if ((deviants & target_bit(i)) && entry->caveat && concerns(entry->caveat_cases, lead))
            json_array_append_new(caveats, json_sprintf("%s: %s", entry->name, entry->caveat));
    }
    return caveats;
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '-';
}

/* As a whole word, in any case, and without the version of NAME@WORD. */
static bool mentions(const char *text, const char *target_name)
{
    size_t size = strcspn(target_name, "@");
    for (const char *at = text; *at; at++)
        if ((at == text || !is_name_character(at[-1])) && strncasecmp(at, target_name, size) == 0 &&
            !is_name_character(at[size]))
            return true;
    return false;
}

/* A case that rebuilds one server's known bug can show another's, which is a discovery. */
static json_t *published_about(const roster *targets, target_set deviants, const json_t *all)
{
    json_t *fitting = json_array(), *text;
    size_t index;
    json_array_foreach (all, index, text) {
        target_set named = 0;
        for (size_t i = 0; i < targets->count; i++)
            named |= mentions(json_string_value(text), targets->names[i]) ? target_bit(i) : 0;
        if (!named || (named & deviants))
            json_array_append(fitting, text);
    }
    return fitting;
}

/* Of the target at `index`; or NULL. */
static json_t *note_of(const candidate *lead, size_t index, const char *name)
{
    const char *text = index < lead->target_count ? lead->results[index].notes : NULL;
    json_t *notes = text ? json_parse(text, strlen(text), NULL) : NULL;
    json_t *note = json_incref(json_object_get(notes, name));
    json_decref(notes);
    return note;
}

/* A rule that the driver found broken takes the place of the case's own. */
static json_t *shown_case(const candidate *lead)
{
    json_t *shown = json_copy(lead->test_case);
    static const char *const keys[] = {"cites", "level"};
    for (size_t i = 0; lead->charge.rule && i < COUNT_OF(keys); i++)
        if (json_object_get(lead->charge.rule, keys[i]))
            json_object_set(shown, keys[i], json_object_get(lead->charge.rule, keys[i]));
    if (lead->charge.rule)
        json_object_del(shown, "constraint");
    const result *given = &lead->results[__builtin_ctzll(lead->charge.deviants)];
    if (lead->charge.rule && result_is_usual(given, lead->expect))
        json_object_del(shown, "expect");
    return shown;
}

static void set_said(json_t *line, const candidate *lead)
{
    if (target_set_size(lead->charge.deviants) != 1)
        return;
    char *complaint = complaint_in(&lead->results[__builtin_ctzll(lead->charge.deviants)]);
    if (complaint)
        json_object_set_new(line, "said", json_string(complaint));
    free(complaint);
}

/* All but `test_ids`, which is streamed. */
static json_t *finding_to_json(const ledger *self, const finding *found)
{
    const candidate *lead = finding_lead(found);
    const charge *made = &lead->charge;
    json_t *line = json_pack(
        "{ss ss so si ss s[s s* s* s*] sO ss so sI sb sb}", "id", found->id, "title", "", "targets",
        roster_names(&self->targets, made->accuses ? made->deviants : 0), "score", made->score,
        "summary", "", "reasons", made->reasons[0], made->reasons[1], made->reasons[2],
        made->reasons[3], "driver", json_object_get(lead->test_case, "driver"), "kind", made->kind,
        "differing", roster_names(&self->targets, made->deviants), "case_count",
        (json_int_t)found->cases.count, "confirmed", lead->confirmed, "standing", made->standing);
    json_t *shown = shown_case(lead);
    char *section = case_section(shown);
    if (*section && (!made->standing || made->level))
        json_object_set_new(line, "section", json_string(section));
    free(section);
    if (!made->standing && !made->rule && json_object_get(lead->test_case, "topic"))
        json_object_set(line, "topic", json_object_get(lead->test_case, "topic"));
    if (made->level && *made->level)
        json_object_set_new(line, "level", json_string(made->level));
    json_t *expect = made->rule ? note_of(lead, (size_t)__builtin_ctzll(made->deviants), "allowed")
                                : json_incref(lead->expect);
    set_if_any(line, "expect", expect);
    json_decref(expect);
    json_t *published = published_about(&self->targets, made->deviants, found->published);
    set_if_any(line, "published", published);
    json_decref(published);
    json_t *ranges = ranges_to_json(&found->ranges, lead->test_case);
    set_if_any(line, "ranges", ranges);
    json_decref(ranges);
    json_t *caveats = caveats_of(self, made->deviants, lead->test_case);
    set_if_any(line, "caveats", caveats);
    json_decref(caveats);
    if (found->outdated)
        json_object_set_new(line, "retired", json_true());
    set_said(line, lead);
    json_object_set_new(line, "lead", shown);
    json_object_set(line, "groups", lead->groups);
    json_object_set_new(line, "parts",
                        parts_to_json(&self->findings.parts, &self->targets, found->shares));
    finding_set_title(line, &made->mistake);
    char *summary = finding_summary(line);
    json_object_set_new(line, "summary", json_string(summary));
    free(summary);
    return line;
}

static bool write_finding(const ledger *self, const finding *found, FILE *out, failure *why)
{
    json_t *line = finding_to_json(self, found);
    buffer text = {0};
    json_add(&text, line);
    json_decref(line);
    fwrite(text.data, 1, text.size - 1, out);
    buffer_free(&text);
    fputs(",\"test_ids\":[", out);
    bool whole = finding_write_ids(&self->findings, found, out, why);
    fputs("]}\n", out);
    return whole;
}

static void write_exchanges(const ledger *self, const candidate *lead, FILE *out)
{
    json_t *findings = json_array(), *value;
    const char *name;
    json_object_foreach (json_object_get(self->confirmed, lead->id), name, value)
        json_array_append_new(findings, json_string(name));
    json_object_foreach (json_object_get(self->transcripts, lead->id), name, value) {
        json_t *line =
            json_pack("{sO ss sO sO so*}", "test_id", json_object_get(lead->test_case, "test_id"),
                      "target", name, "findings", findings, "transcript", value, "log",
                      note_of(lead, roster_index(&self->targets, name), "log"));
        json_dumpf(line, out, JSON_COMPACT);
        fputc('\n', out);
        json_decref(line);
    }
    json_decref(findings);
}

static void write_chain_findings(const ledger *self, FILE *out)
{
    const char *id;
    json_t *line;
    json_object_foreach (self->chains.findings, id, line) {
        json_dumpf(line, out, JSON_COMPACT);
        fputc('\n', out);
    }
}

static bool write_all(ledger *self, bool complete, FILE *findings, FILE *exchanges, failure *why)
{
    run_counts *counts = &self->run->record.counts;
    counts->findings = 0;
    bool good = true;
    bool chains_written = false;
    json_t *leads_written = json_object();
    for (size_t i = 0; good && i < self->findings.all.count; i++) {
        const finding *found = self->findings.all.items[i];
        const candidate *lead = finding_lead(found);
        if (complete && !lead->confirmed)
            continue;
        if (!chains_written && (lead->charge.score < CHAIN_SCORE || found->outdated)) {
            write_chain_findings(self, findings);
            chains_written = true;
        }
        good = write_finding(self, found, findings, why);
        counts->findings++;
        if (!json_object_get(leads_written, lead->id))
            write_exchanges(self, lead, exchanges);
        json_object_set_new(leads_written, lead->id, json_true());
    }
    json_decref(leads_written);
    if (!chains_written)
        write_chain_findings(self, findings);
    counts->unconfirmed = self->findings.all.count - counts->findings;
    counts->findings += json_object_size(self->chains.findings);
    return good;
}

bool ledger_write_findings(ledger *self, bool complete, failure *why)
{
    target_set outdated = 0;
    for (size_t i = 0; i < self->targets.count; i++)
        outdated |= self->run->record.targets[i].outdated ? target_bit(i) : 0;
    findings_rank(&self->findings, outdated);
    FILE *findings = run_replacement_open(self->run, RUN_FINDINGS, why);
    FILE *exchanges = findings ? run_replacement_open(self->run, RUN_EXCHANGES, why) : NULL;
    bool good = exchanges && write_all(self, complete, findings, exchanges, why) &&
                run_replacement_keep(self->run, RUN_EXCHANGES, exchanges, why) &&
                run_replacement_keep(self->run, RUN_FINDINGS, findings, why) &&
                chain_results_write(&self->chains, self->run, why) && ledger_flush(self, why);
    if (findings)
        fclose(findings);
    if (exchanges)
        fclose(exchanges);
    self->run->record.status = complete ? RUN_COMPLETE : RUN_INTERRUPTED;
    return good && run_folder_save(self->run, why);
}
