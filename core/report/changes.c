#include "report/changes.h"

#include "base/text.h"
#include "report/baseline.h"
#include "report/heirs.h"
#include "report/pairs.h"
#include "report/unclaimed.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

enum { CASES_NAMED = 5, CRASH_SCORE = 10 };

/* Maps each claim to the list of entries that make it. */
static json_t *index_claims(const json_t *entries)
{
    json_t *index = json_object(), *entry, *unused;
    size_t i;
    json_array_foreach (entries, i, entry) {
        json_t *claims = claims_of(entry);
        const char *key;
        json_object_foreach (claims, key, unused) {
            if (!json_object_get(index, key))
                json_object_set_new(index, key, json_array());
            json_array_append(json_object_get(index, key), entry);
        }
        json_decref(claims);
    }
    return index;
}

/* With no `expect`, a kind is worded against the other targets, and can change when only they do.
 */
static bool only_others_changed(const json_t *entry, const json_t *current)
{
    const json_t *before = json_object_get(entry, "answers");
    json_t *now = json_object_get(current, "answers"), *answer;
    if (!json_equal(json_object_get(entry, "lead"), json_object_get(current, "lead")))
        return json_object_size(now) < json_object_size(before) &&
               json_integer_at(current, "score", 0) < CRASH_SCORE;
    const char *name;
    json_object_foreach (now, name, answer)
        if (!json_equal(answer, json_object_get(before, name)))
            return false;
    return true;
}

static const json_t *entry_accepting(const json_t *candidates, const json_t *current,
                                     const char *kind)
{
    size_t i;
    json_t *entry;
    json_array_foreach (candidates, i, entry)
        if (deeds_are_among(kind, json_text_at(entry, "kind", "")) ||
            only_others_changed(entry, current))
            return entry;
    return NULL;
}

/* Maps a finding's claims to their own kinds, where its parts list them. */
static json_t *kinds_by_claim(const json_t *found)
{
    json_t *kinds = json_object(), *part, *name, *id;
    buffer key = {0};
    size_t i, k, n;
    json_array_foreach (json_object_get(found, "parts"), i, part)
        json_array_foreach (json_object_get(part, "targets"), k, name)
            json_array_foreach (json_object_get(part, "cases"), n, id)
                json_object_set(kinds, claim_key(&key, json_string_value(name), id),
                                json_object_get(part, "kind"));
    buffer_free(&key);
    return kinds;
}

/* Counts the claims that no entry accepts, and names some. `accepting` is one that accepts any. */
static size_t count_new_claims(const json_t *found, const json_t *current, const json_t *accepted,
                               buffer *names, const json_t **accepting)
{
    json_t *claims = claims_of(current), *kinds = kinds_by_claim(found), *unused;
    const char *key;
    size_t count = 0;
    json_object_foreach (claims, key, unused) {
        const char *kind = json_text_at(kinds, key, json_text_at(current, "kind", ""));
        const json_t *entry = entry_accepting(json_object_get(accepted, key), current, kind);
        *accepting = *accepting ? *accepting : entry;
        if (!entry && count++ < CASES_NAMED)
            buffer_format(names, "%s%s", names->size ? ", " : "", key);
    }
    buffer_add_text(names, count > CASES_NAMED ? ", ..." : "");
    json_decref(claims);
    json_decref(kinds);
    return count;
}

/* 0 for an entry that says nothing of its cases, and so accepts any. */
static json_int_t case_count_of(const json_t *entry)
{
    return json_integer_at(entry, "case_count",
                           (json_int_t)json_array_size(json_object_get(entry, "test_ids")));
}

static bool differs_at(const json_t *entry, const json_t *current, const char *key)
{
    return json_object_get(entry, key) &&
           !json_equal(json_object_get(entry, key), json_object_get(current, key));
}

/* The targets that have an answer in `entry` and none in `other`; NULL if there are none. */
static char *targets_only_in(const json_t *entry, const json_t *other)
{
    const json_t *others = json_object_get(other, "answers");
    buffer names = {0};
    const char *name;
    json_t *answer;
    json_object_foreach (json_object_get(entry, "answers"), name, answer)
        if (others && !json_object_get(others, name))
            buffer_format(&names, "%s%s", names.size ? ", " : "", name);
    return names.size ? buffer_take(&names) : NULL;
}

static change compare_with_own_entry(const json_t *current, const json_t *entry)
{
    json_int_t before = case_count_of(entry), now = case_count_of(current);
    if (before && before != now)
        return (change){
            now > before && json_object_get(current, "case_count") ? CHANGE_NEW : CHANGE_ALTERED,
            .detail =
                format_text("was on %lld case%s, is on %lld", before, plural((size_t)before), now)};
    char *cleared = targets_only_in(entry, current);
    if (cleared) {
        change fewer = {CHANGE_ALTERED, .detail = format_text("no longer names %s", cleared)};
        free(cleared);
        return fewer;
    }
    if (differs_at(entry, current, "score"))
        return (change){CHANGE_ALTERED, .detail = format_text("scored %lld before",
                                                              json_integer_at(entry, "score", 0))};
    if (!differs_at(entry, current, "lead") && differs_at(entry, current, "answers"))
        return (change){CHANGE_ALTERED, .detail = copy_text("the answer is another")};
    return (change){.kind = CHANGE_NONE};
}

/* The cases that the entry lists are accepted, whatever else a user has taken out of it. */
static size_t count_further_cases(const json_t *current, const json_t *entry, buffer *names)
{
    json_t *further =
        cases_not_in(json_object_get(current, "test_ids"), json_object_get(entry, "test_ids"));
    size_t count = json_array_size(further);
    for (size_t i = 0; i < count && i < CASES_NAMED; i++) {
        buffer_add_text(names, i ? ", " : " ");
        json_add_plain(names, json_array_get(further, i));
    }
    buffer_add_text(names, count > CASES_NAMED ? ", ..." : "");
    json_decref(further);
    return count;
}

static change change_of_finding(const json_t *found, const json_t *current, const json_t *entry,
                                const json_t *accepted, bool of_search)
{
    buffer names = {0};
    const json_t *accepting = entry;
    size_t unaccepted = count_new_claims(found, current, accepted, &names, &accepting);
    change made = {.kind = CHANGE_NEW};
    /* Each search comes upon a bug by another case. */
    if (entry && of_search) {
        made.kind = CHANGE_NONE;
    } else if (entry) {
        buffer_resize(&names, 0);
        bool spread = unaccepted && json_object_get(entry, "test_ids") &&
                      count_further_cases(current, entry, &names);
        char *joined = unaccepted ? targets_only_in(current, entry) : NULL;
        if (spread)
            made.detail = format_text("known, but now also on%s", names.data);
        else if (joined)
            made.detail = format_text("known, but now also names %s", joined);
        else
            made = compare_with_own_entry(current, entry);
        free(joined);
    } else if (accepting && unaccepted) {
        made.detail =
            format_text("in part %s; new: %s", json_text_at(accepting, "id", ""), names.data);
    } else if (accepting && json_object_get(current, "test_ids")) {
        made = (change){CHANGE_ALTERED,
                        .detail = format_text("was part of %s", json_text_at(accepting, "id", ""))};
    }
    made.found = found;
    made.entry = accepting;
    buffer_free(&names);
    return made;
}

/* Whether some target answers the lead case otherwise than the entry says; and how. */
static bool describe_new_answers(const json_t *entry, const json_t *answers, buffer *out)
{
    buffer key = {0};
    const char *name;
    json_t *before;
    json_object_foreach (json_object_get(entry, "answers"), name, before) {
        const json_t *now =
            json_object_get(answers, claim_key(&key, name, json_object_get(entry, "lead")));
        if (json_is_string(now) && !json_equal(now, before))
            buffer_format(out, "%s%s now gives %s", out->size ? "; " : "", name,
                          json_string_value(now));
    }
    buffer_free(&key);
    return out->size > 0;
}

/* "Fixed" needs evidence: a finding also goes missing with its case, or with the other targets. */
static change change_of_missing(const json_t *entry, const json_t *answers, const json_t *standing,
                                const run_folder *run)
{
    json_t *claims = claims_of(entry), *unused;
    const json_t *successor = NULL;
    bool tested = run_is_complete(run);
    const char *key;
    json_object_foreach (claims, key, unused) {
        tested &= json_is_string(json_object_get(answers, key));
        successor = successor ? successor : json_array_get(json_object_get(standing, key), 0);
    }
    bool has_evidence = json_object_size(claims) > 0;
    json_decref(claims);
    buffer detail = {0};
    bool answered_otherwise = describe_new_answers(entry, answers, &detail);
    change made = {.kind = CHANGE_ALTERED, .entry = entry};
    if (successor && tested)
        buffer_format(&detail, "%sgoes on as %s", detail.size ? "; " : "",
                      json_text_at(successor, "id", ""));
    else if (!tested || !has_evidence) {
        made.kind = CHANGE_UNTESTED;
        buffer_add_text(&detail,
                        has_evidence ? "" : "not in this run; the entry names no answer to check");
    } else if (answered_otherwise)
        made.kind = CHANGE_FIXED;
    else if (run->record.search.is_on)
        made.kind = CHANGE_UNTESTED; /* a search does not report what its seeds show */
    else
        buffer_add_text(&detail, "no longer a finding, though the answer is the same");
    made.detail = detail.size ? buffer_take(&detail) : NULL;
    buffer_free(&detail);
    return made;
}

/* Later versions give each entry a title and, unless it stays with the first, an edition. */
static bool is_from_first_version(const json_t *entries)
{
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry)
        if (json_object_get(entry, "title") || json_object_get(entry, "edition"))
            return false;
    return true;
}

static bool rests_on_fault(const json_t *found)
{
    const char *suspect = json_string_value(json_array_get(json_object_get(found, "targets"), 0));
    return suspect && finding_rule(found, suspect) != json_object_get(found, "lead");
}

static void add_change(change_set *changes, change made)
{
    list_add(&changes->all, memcpy(allocate(sizeof made), &made, sizeof made));
    changes->counts[made.kind]++;
}

bool changes_find(change_set *changes, const json_t *stored, const dossier *now, failure *why)
{
    *changes = (change_set){.entries = entries_with_heirs(stored, now->findings),
                            .currents = json_array(),
                            .is_from_first_version = is_from_first_version(stored)};
    json_t *found, *entry;
    size_t i;
    json_array_foreach (now->findings, i, found)
        json_array_append_new(changes->currents, baseline_entry(found, ""));
    json_t *answers = answers_unclaimed(changes->entries, changes->currents, now, why);
    if (!answers)
        return false;
    json_t *by_id = index_ids(changes->entries), *accepted = index_claims(changes->entries);
    json_t *present = index_ids(changes->currents), *standing = index_claims(changes->currents);
    json_array_foreach (now->findings, i, found) {
        json_t *current = json_array_get(changes->currents, i);
        entry = json_object_get(by_id, json_text_at(found, "id", ""));
        change made =
            change_of_finding(found, current, entry, accepted, now->run->record.search.is_on);
        if (add_cases_not_run(current, entry, answers) && made.kind == CHANGE_ALTERED &&
            case_count_of(current) == case_count_of(entry)) {
            free(made.detail);
            made = (change){CHANGE_NONE, found, entry, NULL};
        }
        if (made.kind == CHANGE_NEW && changes->is_from_first_version && rests_on_fault(found)) {
            free(made.detail);
            made.detail = copy_text("version 0.1.0 could not see this fault, so the server may "
                                    "have had it all along");
        }
        add_change(changes, made);
    }
    json_array_foreach (changes->entries, i, entry)
        if (!json_object_get(present, json_text_at(entry, "id", "")))
            add_change(changes, change_of_missing(entry, answers, standing, now->run));
    json_decref(standing);
    json_decref(present);
    json_decref(accepted);
    json_decref(by_id);
    json_decref(answers);
    return true;
}

static void change_free(void *done)
{
    free(((change *)done)->detail);
    free(done);
}

void changes_free(change_set *changes)
{
    list_free(&changes->all, change_free);
    json_decref(changes->entries);
    json_decref(changes->currents);
}

const char *change_name(change_kind kind)
{
    static const char *const names[] = {"new", "fixed", "changed", "not tested", "unchanged"};
    return names[kind];
}

const json_t *change_subject(const change *one)
{
    return one->found ? one->found : one->entry;
}

static void print_change(const change *one)
{
    const json_t *subject = change_subject(one);
    char *line =
        format_text("%-7s %s %2lld  %s", change_name(one->kind), json_text_at(subject, "id", ""),
                    json_integer_at(subject, "score", 0), title_of(subject));
    print_safely(stdout, line);
    free(line);
    if (one->detail) {
        fputs("\n        ", stdout);
        print_safely(stdout, one->detail);
    }
    putchar('\n');
}

void changes_print(const change_set *changes, const char *against)
{
    for (change_kind kind = CHANGE_NEW; kind < CHANGE_NONE; kind++) {
        for (size_t i = 0; i < changes->all.count; i++) {
            const change *one = changes->all.items[i];
            if (one->kind == kind && (kind != CHANGE_UNTESTED || one->detail))
                print_change(one);
        }
    }
    fputs("Against ", stdout);
    print_safely(stdout, against);
    for (change_kind kind = CHANGE_NEW; kind < CHANGE_KIND_COUNT; kind++)
        printf("%s %zu %s", kind == CHANGE_NEW ? ":" : ",", changes->counts[kind],
               change_name(kind));
    putchar('\n');
    if (changes->is_from_first_version && changes->counts[CHANGE_NEW] &&
        json_array_size(changes->entries))
        puts(
            "If version 0.1.0 wrote it: that saw less of each answer and had fewer cases, so a new "
            "finding can be an old bug.");
}

json_t *changes_accept(const change_set *changes, const char *reason_for_new)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < changes->all.count; i++) {
        const change *one = changes->all.items[i];
        bool inherits = one->kind != CHANGE_NEW || json_equal(json_object_get(one->entry, "id"),
                                                              json_object_get(one->found, "id"));
        if (one->kind == CHANGE_NONE || one->kind == CHANGE_UNTESTED)
            json_array_append(entries, (json_t *)one->entry);
        if (one->kind == CHANGE_NONE || !one->found)
            continue;
        json_t *entry = json_copy(json_array_get(changes->currents, i));
        json_object_set_new(
            entry, "reason",
            json_string(inherits ? json_text_at(one->entry, "reason", "") : reason_for_new));
        json_array_append_new(entries, entry);
    }
    return entries;
}
