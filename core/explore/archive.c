#include "explore/archive.h"

#include "base/files.h"
#include "case/test_case.h"
#include "explore/leads.h"
#include "explore/marks.h"
#include "explore/mutator.h"

#include <stdlib.h>
#include <string.h>

/* Heavier cases are kept, but not mutated: they are slow, and their mutants hard to read. */
enum { HEAVIEST_SEED = 1 << 14, HEAVIEST_MUTANT = 1 << 11 };
enum { MOST_PLAIN_CASES = 32, MOST_SET_UPS = 512 };

static json_t *observation_of(const result *given)
{
    const char *text = result_observation(given);
    return json_parse(text, strlen(text), NULL);
}

static bool looks_ordinary(const archive *self, const result *given)
{
    json_t *observation = observation_of(given);
    bool ordinary = given->kind == OUTCOME_ANSWERED &&
                    is_accepting(self->driver->observation_schema, observation);
    for (size_t i = 0; i < json_array_size(self->lists); i++)
        ordinary &= json_array_size(json_object_get(
                        observation, json_string_value(json_array_get(self->lists, i)))) > 0;
    json_decref(observation);
    return ordinary;
}

target_set archive_ordinary(const archive *self, const job *done, const deeds *found)
{
    target_set ordinary = 0;
    for (size_t i = 0; i < done->target_count; i++)
        if (looks_ordinary(self, &done->results[i]) &&
            (self->marks_refusals || shapes_have(&self->usual, i, shape_hash(done, i))))
            ordinary |= target_bit(i);
    return ordinary & ~known_wrong(&self->explained, found);
}

target_set archive_barren(const archive *self, const deeds *found)
{
    target_set wrong = known_wrong(&self->explained, found);
    for (size_t i = 0; i < found->count; i++)
        if (found->all[i].needs_others && found->all[i].targets & wrong)
            return ALL_TARGETS;
    return wrong;
}

/* An answer with nothing in it is no refusal, and yet shows that the case has fallen apart. */
static void learn_lists(archive *self, const job *control)
{
    json_t *shared = NULL, *value;
    const char *key;
    for (size_t i = 0; i < control->target_count; i++) {
        if (control->results[i].kind != OUTCOME_ANSWERED)
            continue;
        json_t *observation = observation_of(&control->results[i]);
        shared = shared ? shared : json_copy(observation);
        json_object_foreach (shared, key, value)
            if (!json_array_size(json_object_get(observation, key)))
                json_object_set_new(shared, key, json_null());
        json_decref(observation);
    }
    json_t *rules = json_object_get(self->driver->observation_schema, "properties");
    json_object_foreach (shared, key, value) {
        const json_t *rule = json_object_get(rules, key);
        if (json_is_array(value) && !json_object_get(rule, "rules") &&
            !json_is_false(json_object_get(rule, "compared")))
            json_array_append_new(self->lists, json_string(key));
    }
    json_decref(shared);
}

/* Whether a seed accuses a target or only splits the targets can hang on a bystander. So each
 * answer outside a majority counts as a deed too. */
static void add_minorities(const job *done, deeds *found)
{
    comparison answers;
    compare(done, &answers);
    target_set all = 0;
    for (size_t i = 0; i < answers.count; i++)
        all |= answers.groups[i].targets;
    for (size_t i = 0; !done->plan->expect && i < answers.count && found->count < MAX_DEEDS; i++) {
        target_set group = answers.groups[i].targets;
        if (2 * target_set_size(group) <= target_set_size(all))
            found->all[found->count++] =
                (deed){shape_hash(done, (size_t)__builtin_ctzll(group)), .targets = group};
    }
    comparison_free(&answers);
}

/* What the case would show as a mutant, with no rule of its own. */
static void bare_deeds(const archive *self, const job *written, json_t *input, deeds *found)
{
    json_t *bare = json_pack("{si}", "test_id", 0);
    json_object_update(bare, input);
    failure refusal;
    cc_plan *plan = plan_make(self->driver, bare, NULL, &refusal);
    json_decref(bare);
    found->count = 0;
    if (!plan)
        return;
    job *twin = job_of_plan(&self->book.targets, plan);
    for (size_t i = 0; i < twin->target_count; i++) {
        twin->results[i] = result_copy(&written->results[i]);
        twin->results[i].checked = NOT_CHECKED;
    }
    deeds_of(&self->book, twin, found);
    add_minorities(twin, found);
    job_free(twin);
}

static void add_plain(archive *self, const job *done, json_t *input, const deeds *found)
{
    vocabulary_learn(self->plain_vocabulary, self->driver->case_schema, input);
    plain_add(&self->plain, input, archive_ordinary(self, done, found),
              known_wrong(&self->explained, found));
}

static void learn_control(archive *self, const job *control)
{
    json_t *input = heritable_input(self->driver, control->plan->test_case);
    vocabulary_learn(self->vocabulary, self->driver->case_schema, input);
    deeds found;
    deeds_of(&self->book, control, &found);
    known_add_seed(&self->explained, &found, NULL);
    if (!covered_by(control->plan->test_case)) {
        if (!self->controls++)
            learn_lists(self, control);
        shapes_add(&self->usual, control, ALL_TARGETS);
        known_add_habits(&self->explained, &found);
        bare_deeds(self, control, input, &found);
        known_add_habits(&self->explained, &found);
        add_plain(self, control, input, &found);
    }
    json_decref(input);
}

static void learn_tokens(json_t *vocabulary, json_t *schema)
{
    const char *key;
    json_t *inner;
    json_object_foreach (schema, key, inner) {
        if (json_is_array(inner) && (strcmp(key, "tokens") == 0 || strcmp(key, "examples") == 0))
            vocabulary_learn(vocabulary, NULL, inner);
        learn_tokens(vocabulary, inner);
    }
}

static void learn_seed_words(archive *self, const json_t *test_case)
{
    /* Mutants would bring the words that chance made up. */
    if (json_object_get(test_case, EXPLORED))
        return;
    json_t *input = case_input(test_case);
    if (input_weight(self->driver->case_schema, input) <= HEAVIEST_SEED)
        vocabulary_learn(self->vocabulary, self->driver->case_schema, input);
    json_decref(input);
}

static bool learn_words(archive *self, failure *why)
{
    learn_tokens(self->vocabulary, self->driver->case_schema);
    json_t *seed = NULL;
    bool good = true;
    for (size_t i = 0; good && i < self->kept.seeds; i++) {
        good = json_reader_next(&self->kept.file, &seed, why);
        learn_seed_words(self, seed);
        json_decref(seed);
    }
    return good;
}

bool archive_open(archive *self, run_folder *run, const list *drivers, failure *why)
{
    const run_counts *counts = &run->record.counts;
    if (!counts->seeds || counts->seeds > counts->cases || !run->record.target_count)
        return bad_input(why, "%s/run.json: a search must have seeds and targets", run->path);
    *self = (archive){.book = {.run = run, .targets = record_roster(&run->record, drivers)},
                      .driver = driver_named(drivers, run->record.targets[0].driver, why),
                      .vocabulary = json_object(),
                      .plain_vocabulary = json_object(),
                      .lists = json_array(),
                      .set_ups = json_object()};
    for (size_t i = 0; i < run->record.target_count; i++)
        self->live |= run->record.targets[i].set_aside ? 0 : target_bit(i);
    list controls = {0};
    bool good = self->driver && ledger_open(&self->book, why) &&
                corpus_open(&self->kept, run, why) && learn_words(self, why) &&
                run_read_controls(run, &self->book.targets, &controls, why);
    self->marks_refusals = good && strstr(self->driver->calls.observation_schema, "\"accepted\"");
    for (size_t i = 0; good && i < controls.count; i++)
        learn_control(self, controls.items[i]);
    list_free(&controls, job_free);
    run->record.counts.behaviours = 0;
    return good;
}

void archive_close(archive *self)
{
    if (self->cases)
        fclose(self->cases);
    ledger_free(&self->book);
    list_free(&self->leads, job_free);
    corpus_close(&self->kept);
    footholds_free(&self->reached);
    shapes_free(&self->shapes);
    shapes_free(&self->usual);
    deed_memo_free(&self->memo);
    known_free(&self->explained);
    json_decref(self->vocabulary);
    json_decref(self->plain_vocabulary);
    plain_free(&self->plain);
    json_decref(self->lists);
    json_decref(self->set_ups);
    *self = (archive){0};
}

uint64_t archive_behaviour(const archive *self, const job *done)
{
    return behaviour_of(&self->shapes, done, self->live);
}

static digest_text set_up_key(const cc_plan *plan)
{
    return digest_hex(plan->setup.identity, 16);
}

bool archive_has_set_up(const archive *self, const cc_plan *plan)
{
    return !plan_has_setup(plan) || json_object_get(self->set_ups, set_up_key(plan).text);
}

json_t *archive_marks(const archive *self, json_t *before, json_t *after)
{
    place *change = change_between(self->driver->case_schema, before, after);
    json_t *marks = marks_of(change, self->vocabulary);
    place_free(change);
    return marks;
}

/* A lead of an earlier search has its own marks. */
static void learn_seed(archive *self, const job *seed, json_t *input, deeds *found)
{
    deeds as_written = *found;
    bare_deeds(self, seed, input, found);
    bool is_light = input_weight(self->driver->case_schema, input) <= HEAVIEST_SEED;
    if (!found->count && !as_written.count) {
        if (!self->marks_refusals)
            shapes_add(&self->usual, seed, ALL_TARGETS);
        /* A suite is mostly of edges, and says which cases are not. */
        if (is_light && self->plain.all.count < MOST_PLAIN_CASES &&
            (self->kept.seeds <= MOST_PLAIN_CASES ||
             json_is_true(json_object_get(seed->plan->test_case, "control"))))
            add_plain(self, seed, input, found);
        return;
    }
    plain_cases controls = {{self->plain.all.items, self->controls, 0}};
    json_t *marks =
        is_light ? archive_marks(self, plain_most_alike(&controls, input), input) : json_object();
    json_object_update(marks, lead_marks(seed->plan->test_case));
    known_add_seed(&self->explained, found, marks);
    known_add_seed(&self->explained, &as_written, NULL);
    json_decref(marks);
    for (size_t i = 0; i < as_written.count && found->count < MAX_DEEDS; i++)
        found->all[found->count++] = as_written.all[i];
}

static bool is_lively(const archive *self, const job *done)
{
    target_set stalled = targets_with(done, OUTCOME_TIMEOUT) | targets_with(done, OUTCOME_CRASHED);
    return !(self->live & stalled) && self->live & targets_with(done, OUTCOME_ANSWERED);
}

/* Nothing if the case is no foothold. */
static target_set take_foothold(archive *self, const job *done, target_set barren, size_t parent)
{
    const char *at = json_text_at(json_object_get(done->plan->test_case, EXPLORED), "at", NULL);
    target_set moved =
        at && parent != SIZE_MAX ? footholds_moved(&self->reached, &self->kept, parent, done) : 0;
    moved &= ~barren;
    if (!footholds_is_new(&self->reached, done, moved, at))
        return 0;
    footholds_add(&self->reached, done, moved, at);
    return moved;
}

bool archive_take(archive *self, job *done, deeds *found, failure *why)
{
    const json_t *test_case = done->plan->test_case;
    corpus *kept = &self->kept;
    size_t index = corpus_size(kept);
    bool is_seed = index < kept->seeds;
    if (!ledger_add(&self->book, done, why))
        return false;
    json_t *input = heritable_input(self->driver, test_case);
    deeds_of(&self->book, done, found);
    if (is_seed)
        learn_seed(self, done, input, found);
    size_t parent =
        corpus_find(kept, json_object_get(json_object_get(test_case, EXPLORED), "from"));
    size_t weight = input_weight(self->driver->case_schema, input);
    json_decref(input);
    target_set ordinary = archive_ordinary(self, done, found), barren = archive_barren(self, found);
    footholds_learn(&self->reached, done, ordinary);
    corpus_add(
        kept, json_object_get(test_case, "test_id"),
        (kept_case){.place = done->place.of_case,
                    .parent = parent,
                    .root = is_seed || parent == SIZE_MAX ? index : corpus_at(kept, parent)->root,
                    .wrong = known_wrong(&self->explained, found),
                    .ordinary = ordinary,
                    .moved = is_seed ? 0 : take_foothold(self, done, barren, parent),
                    .barren = barren,
                    .weight = weight,
                    .breeds = is_lively(self, done) &&
                              weight <= (is_seed ? HEAVIEST_SEED : HEAVIEST_MUTANT)});
    if (is_seed && corpus_at(kept, index)->breeds && !archive_has_set_up(self, done->plan) &&
        done->plan->lot_name && !*done->plan->lot_name && !done->plan->rewritten &&
        json_object_size(self->set_ups) < MOST_SET_UPS)
        json_object_set_new(self->set_ups, set_up_key(done->plan).text,
                            json_integer((json_int_t)index));
    if (!is_seed && lead_marks(test_case))
        return leads_take(self, done, why);
    shapes_add(&self->shapes, done, ALL_TARGETS);
    uint64_t behaviour = archive_behaviour(self, done);
    self->book.run->record.counts.behaviours += corpus_behaviour(kept, behaviour) != BEHAVIOUR_KEPT;
    corpus_set_behaviour(kept, behaviour, BEHAVIOUR_KEPT);
    return true;
}

bool archive_continue(archive *self, long size, failure *why)
{
    run_folder *run = self->book.run;
    run->record.counts.cases = corpus_size(&self->kept);
    self->cases = run_file_continue(run, RUN_CASES, size, why);
    if (!self->cases)
        return false;
    /* What was kept ends with a brace. */
    fputs("\n", self->cases);
    self->cases_size = size + 1;
    /* What the reader has buffered past that is gone. */
    fflush(self->kept.file.file);
    return file_flush(self->cases, run->path, why);
}

/* Each line is written in one go, so that a kill leaves no half of one. */
bool archive_add(archive *self, job *done, failure *why)
{
    buffer line = {0};
    json_add(&line, done->plan->test_case);
    buffer_add_text(&line, "\n");
    fwrite(line.data, 1, line.size, self->cases);
    done->place.of_case = self->cases_size;
    self->cases_size += (long)line.size;
    buffer_free(&line);
    self->book.run->record.counts.cases++;
    deeds found;
    return file_flush(self->cases, self->book.run->path, why) &&
           archive_take(self, done, &found, why) && ledger_flush(&self->book, why);
}

bool archive_save(archive *self, failure *why)
{
    return ledger_flush(&self->book, why) && run_folder_save(self->book.run, why);
}
