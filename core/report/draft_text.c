#include "report/draft_text.h"

#include "base/text.h"
#include "case/test_case.h"
#include "report/markdown.h"
#include "report/pairs.h"
#include "run/pair_files.h"
#include "triage/title.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CASES_NAMED = 5 };

static const json_t *member(const draft *parts, const char *key)
{
    return json_object_get(parts->found, key);
}

/* One case can lead several targets' findings, and the model may have written of another's. */
static const char *models_title(const draft *parts)
{
    const json_t *analysis = member(parts, "analysis");
    const json_t *blamed = json_object_get(analysis, "suspects");
    bool fits = !json_array_size(blamed) || json_has_text(blamed, parts->target_name);
    const char *title = json_text_at(analysis, "title", "");
    return fits && *title ? title : NULL;
}

static void add_title(buffer *out, const draft *parts)
{
    buffer text = {0};
    if (models_title(parts)) {
        buffer_format(&text, "%s (title by a model)", models_title(parts));
    } else {
        char *title = finding_title_for(parts->found, parts->target_name);
        buffer_add_text(&text, title);
        free(title);
    }
    markdown_take_paragraph(out, "# ", &text);
}

static void add_facts(buffer *out, const draft *parts)
{
    buffer text = {0};
    const run_target *entry = record_target(&parts->facts->run->record, parts->target_name);
    buffer_format(&text, "%s %s", parts->target_name, text_or(entry->version, "(unknown)"));
    if (entry->summary)
        buffer_format(&text, " (%s)", entry->summary);
    markdown_take_paragraph(out, "**Version:** ", &text);
    add_names(&text, member(parts, "ranges"), "; ");
    markdown_take_paragraph(out, "**Seen with:** ", &text);
    add_names(&text, member(parts, "published"), "; ");
    markdown_take_paragraph(out, "**Already published:** ", &text);
    add_names(&text, member(parts, "caveats"), " ");
    markdown_take_paragraph(out, "**Note:** ", &text);
    if (!json_is_true(member(parts, "confirmed")))
        buffer_add_text(out, "**Unconfirmed:** the run ended before this case was repeated.\n\n");
}

static void add_analysis(buffer *out, const json_t *analysis)
{
    if (!analysis)
        return;
    buffer text = {0};
    buffer_format(&text, "%s, on case ", json_text_at(analysis, "model", "unnamed"));
    json_add_plain(&text, json_object_get(analysis, "test_id"));
    buffer_format(&text, ", and may be wrong. Its verdict is \"%s\", with confidence %lld of 10.",
                  json_text_at(analysis, "verdict", ""),
                  json_integer_at(analysis, "confidence", 0));
    const json_t *blamed = json_object_get(analysis, "suspects");
    if (json_array_size(blamed)) {
        buffer_add_text(&text, " It blames ");
        add_names(&text, blamed, ", ");
        buffer_add_text(&text, ".");
    }
    markdown_take_paragraph(out, "## A model's explanation\n\nThis was written by the model ",
                            &text);
    buffer_format(&text, "%s\"", json_text_at(analysis, "comment", ""));
    markdown_take_paragraph(out, "> \"", &text);
}

static void add_input(buffer *out, const json_t *test_case)
{
    json_t *input = case_input(test_case), *value;
    const char *key;
    json_object_foreach (input, key, value) {
        buffer_format(out, "%s: ", key);
        json_add(out, value);
        buffer_add_text(out, "\n");
    }
    json_decref(input);
}

static void add_pair(buffer *out, const draft *parts)
{
    buffer text = {0};
    buffer_add_text(out, "## What happens\n\n");
    buffer_add_text(&text, json_text_at(member(parts, "lead"), "description", ""));
    markdown_take_paragraph(out,
                            json_is_true(json_object_get(parts->pair, "minimized"))
                                ? "**Shrunk from this case:** "
                                : "**The case:** ",
                            &text);
    const json_t *chain = member(parts, "chain");
    if (chain)
        buffer_format(&text, "%s passes a request on, and %s behind it reads it otherwise. %s",
                      json_text_at(chain, "proxy", ""), json_text_at(chain, "origin", ""),
                      strcmp(json_text_at(chain, "origin", ""), parts->target_name) == 0
                          ? "The case below is what the proxy sends on."
                          : "The case below is what the client sends.");
    markdown_take_paragraph(out, "**Two servers:** ", &text);
    const json_t *ordinary = json_object_get(parts->pair, "ordinary");
    if (!ordinary) {
        add_input(&text, json_object_get(json_object_get(parts->pair, "faulty"), "case"));
        markdown_take_block(out, NULL, "text", &text, MAX_BLOCK_SIZE);
        return;
    }
    buffer_add_text(&text, json_text_at(parts->pair, "diff", ""));
    markdown_take_block(out, "Here is an ordinary case, and the change to it that shows the fault:",
                        "diff", &text, MAX_BLOCK_SIZE);
    buffer_add_text(out, "Without the change, the answer is right: ");
    pair_add_answer(&text, parts->pair, "ordinary", parts->target_name);
    markdown_take_code(out, &text);
    buffer_add_text(out, "\nWith the change:\n\n");
}

/* Minimizing keeps the groups, so the first target of each speaks for it. */
static const json_t *answer_of(const draft *parts, const json_t *group)
{
    const char *first = json_string_value(json_array_get(json_object_get(group, "targets"), 0));
    return side_answer(json_object_get(parts->pair, "faulty"), first);
}

/* The lead's holds for a smaller case too, unless the right answer has changed with it. */
static const json_t *expected_answers(const draft *parts)
{
    /* A case's written rule is another than the one that a fault breaks. */
    bool is_fault = finding_rule(parts->found, parts->target_name) != member(parts, "lead");
    if (parts->plan && parts->plan->expect &&
        !(is_fault && json_object_get(parts->plan->test_case, "expect")))
        return parts->plan->expect;
    bool outdated = false;
    size_t i;
    json_t *group;
    json_array_foreach (member(parts, "groups"), i, group) {
        if (!json_is_true(json_object_get(group, "allowed")))
            continue;
        outdated = !json_equal(json_object_get(group, "observation"),
                               json_object_get(answer_of(parts, group), "observation"));
        if (!outdated)
            break;
    }
    return outdated ? NULL : member(parts, "expect");
}

static void add_other_targets(buffer *out, const draft *parts, const char *answer,
                              const json_t *names)
{
    buffer text = {0};
    bool all_wrong = true;
    size_t i;
    json_t *name;
    json_array_foreach (names, i, name) {
        const char *other = json_string_value(name);
        const run_target *entry = record_target(&parts->facts->run->record, other);
        all_wrong &=
            json_is_false(json_object_get(group_with(member(parts, "groups"), other), "allowed"));
        if (strcmp(other, parts->target_name) != 0)
            buffer_format(&text, "%s%s %s", text.size ? ", " : "", other,
                          text_or(entry ? entry->version : NULL, ""));
    }
    if (!text.size)
        return;
    buffer_add_text(out, "- **Compare** ");
    markdown_add_text(out, text.data);
    buffer_add_text(out, all_wrong ? " (also wrong): " : ": ");
    buffer_resize(&text, 0);
    buffer_add_text(&text, answer);
    markdown_take_code(out, &text);
}

static void add_answers(buffer *out, const draft *parts)
{
    buffer text = {0};
    buffer_add_text(out, "- **Observed**: ");
    pair_add_answer(&text, parts->pair, "faulty", parts->target_name);
    markdown_take_code(out, &text);
    /* An empty entry allows any answer, and leaves the verdict to the driver. */
    if (json_object_size(json_array_get(expected_answers(parts), 0))) {
        const char *level = json_text_at(parts->found, "level", NULL);
        buffer_add_text(out, level ? "- **Expected** (" : "- **Expected**");
        markdown_add_text(out, level ? level : "");
        buffer_add_text(out, level ? "): " : ": ");
        add_expectation(&text, expected_answers(parts));
        markdown_take_code(out, &text);
    }
    json_t *grouped = pair_targets_by_answer(parts->pair, "faulty"), *names;
    const char *answer;
    json_object_foreach (grouped, answer, names)
        add_other_targets(out, parts, answer, names);
    json_decref(grouped);
    buffer_add_text(out, "\n");
}

static void add_notes(buffer *out, const json_t *notes)
{
    buffer text = {0};
    const char *name;
    json_t *note;
    json_object_foreach ((json_t *)notes, name, note) {
        buffer_format(&text, "%s: ", name);
        json_add_plain(&text, note);
        buffer_add_text(&text, "\n");
    }
    markdown_take_block(out, "Noted with the observation:", "text", &text, MAX_BLOCK_SIZE);
}

static void add_cites(buffer *out, const draft *parts)
{
    json_t *cites = dossier_cites(parts->facts, finding_rule(parts->found, parts->target_name)),
           *cite;
    size_t i;
    buffer_add_text(out, json_array_size(cites) ? "## The rule\n\n" : "");
    json_array_foreach (cites, i, cite) {
        const char *url = json_text_at(cite, "url", NULL);
        buffer_add_text(out, url ? "See [" : "See ");
        markdown_add_text(out, json_text_at(cite, "section", ""));
        if (url)
            buffer_format(out, "](%s)", url);
        buffer_add_text(out, ".\n\n");
        buffer text = {0};
        if (json_object_get(cite, "sentence"))
            buffer_format(&text, "%s\"", json_text_at(cite, "sentence", ""));
        markdown_take_paragraph(out, "> \"", &text);
    }
    json_decref(cites);
}

static void add_origin(buffer *out, const draft *parts)
{
    const json_t *ids = member(parts, "test_ids");
    size_t count = (size_t)json_integer_at(parts->found, "case_count", 1);
    buffer text = {0};
    buffer_format(
        &text, "%s as finding %s, on %zu case%s: ", text_or(parts->facts->run->record.version, ""),
        json_text_at(parts->found, "id", ""), count, plural(count));
    for (size_t i = 0; i < json_array_size(ids) && i < MAX_CASES_NAMED; i++) {
        buffer_add_text(&text, i ? ", " : "");
        json_add_plain(&text, json_array_get(ids, i));
    }
    buffer_add_text(&text, count > MAX_CASES_NAMED ? ", and others." : ".");
    markdown_take_paragraph(out, "---\n\nFound by CornerCase ", &text);
    buffer_resize(out, out->size - 1);
}

void draft_add_text(buffer *out, const draft *parts)
{
    add_title(out, parts);
    add_facts(out, parts);
    add_pair(out, parts);
    add_answers(out, parts);
    add_notes(out, parts->notes);
    add_cites(out, parts);
    add_analysis(out, member(parts, "analysis"));
    draft_add_steps(out, parts);
    add_origin(out, parts);
}
