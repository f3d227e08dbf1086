#include "explore/breeder.h"

#include "base/text.h"
#include "case/test_case.h"
#include "engine/guard.h"
#include "explore/shape.h"

#include <stdlib.h>
#include <string.h>

/* A parent is read from the folder, which is worth it only for several mutants. */
enum { LITTER_SIZE = 8, MOST_BARREN_LITTERS = 2000, BATCH_ROOM = 12 << 20 };

enum { FIRST_SAMPLED = 128, SAMPLED_ONE_IN = 128, CASES_FOR_A_START = 128 };
enum { SLOW_PARENTS_FOR_ONE = 4 };

typedef struct {
    size_t parent;
    json_t *parent_case, *parent_input;
    mutant made;
    bool is_again, is_new, is_foothold;
    /* Of its first run. */
    json_t *test_case;
    uint64_t behaviour, *answers;
} birth;

static void birth_free(void *done)
{
    birth *own = done;
    json_decref(own->parent_case);
    json_decref(own->parent_input);
    json_decref(own->test_case);
    free(own->answers);
    free(own);
}

bool is_breeders(const job *any)
{
    return any->free_tag == birth_free;
}

static void set_birth(job *made, const birth *from)
{
    birth *own = made->tag = memcpy(allocate(sizeof *own), from, sizeof *own);
    json_incref(own->parent_case);
    json_incref(own->parent_input);
    made->free_tag = birth_free;
}

static bool add_mutant(breeder *self, birth *next, const parentage *from, json_t *keys, list *jobs,
                       failure *why)
{
    if (!mutator_make(&self->maker, from, &next->made, why))
        return false;
    json_t *input = next->made.input;
    uint64_t hash = input ? hash_input(input) : 0;
    json_t *test_case = input && recent_add(&self->tried, hash)
                            ? case_of_input(self->archive->driver, input, hash, keys)
                            : NULL;
    job *made = NULL;
    bool good =
        !test_case || dispatch_job(self->sender, test_case, self->archive->live, &made, why);
    json_decref(test_case);
    json_decref(input);
    next->made.input = NULL;
    corpus_at(&self->archive->kept, next->parent)->tries += 1 + 2 * next->made.stale_changes;
    if (made && costs_a_start(self->sender, made->plan) &&
        !roll_one_in(&self->maker.chance, CASES_FOR_A_START)) {
        job_free(made);
    } else if (made) {
        set_birth(made, next);
        list_add(jobs, made);
        self->awaited++;
        self->makes_set_ups |= !archive_has_set_up(self->archive, made->plan);
    }
    return good;
}

static bool is_slow(const driver *owner, const json_t *test_case)
{
    const char *key;
    json_t *rule;
    json_object_foreach (json_object_get(owner->case_schema, "properties"), key, rule) {
        const json_t *mark = json_object_get(rule, "slow"),
                     *value = json_object_get(test_case, key);
        if (json_is_string(mark) ? json_has_text(value, json_string_value(mark))
                                 : json_is_true(mark) && value)
            return true;
    }
    return false;
}

/* NULL if the folder cannot be read. */
static json_t *input_at(archive *kept, size_t index, failure *why)
{
    json_t *stored = corpus_read(&kept->kept, index, why);
    json_t *input = stored ? heritable_input(kept->driver, stored) : NULL;
    json_decref(stored);
    return input;
}

static bool add_litter(breeder *self, size_t most_jobs, list *jobs, failure *why)
{
    archive *kept = self->archive;
    dice *chance = &self->maker.chance;
    size_t tried = kept->book.run->record.counts.tried;
    bool seeds_only = !kept->book.run->record.search.feedback;
    birth next = {.parent = corpus_choose(&kept->kept, chance, tried, seeds_only)};
    if (!(next.parent_case = corpus_read(&kept->kept, next.parent, why)))
        return false;
    if (is_slow(kept->driver, next.parent_case) && !roll_one_in(chance, SLOW_PARENTS_FOR_ONE)) {
        corpus_at(&kept->kept, next.parent)->tries += LITTER_SIZE;
        json_decref(next.parent_case);
        return true;
    }
    next.parent_input = heritable_input(kept->driver, next.parent_case);
    const kept_case *chosen = corpus_at(&kept->kept, next.parent);
    size_t donor = corpus_choose(&kept->kept, chance, tried, seeds_only || roll(chance, 4));
    parentage from = {next.parent_input, input_at(kept, donor, why), .readers = chosen->ordinary,
                      .is_foothold = chosen->moved};
    bool good = from.other && (chosen->parent == SIZE_MAX ||
                               (from.grandparent = input_at(kept, chosen->parent, why)));
    json_t *keys = heritable_keys(next.parent_case);
    for (size_t i = 0; good && i < LITTER_SIZE && jobs->count < most_jobs; i++)
        good = add_mutant(self, &next, &from, keys, jobs, why);
    json_decref(keys);
    json_decref(from.other);
    json_decref(from.grandparent);
    json_decref(next.parent_input);
    json_decref(next.parent_case);
    return good;
}

bool breeder_make(breeder *self, size_t count, list *jobs, failure *why)
{
    bool good = true;
    for (size_t i = 0; i < self->again.count; i++) {
        birth *own = self->again.items[i];
        job *second = NULL;
        good =
            good && dispatch_job(self->sender, own->test_case, self->archive->live, &second, why);
        if (second) {
            second->tag = own;
            second->free_tag = birth_free;
            list_add(jobs, second);
        } else {
            birth_free(own);
        }
    }
    list_free(&self->again, NULL);
    size_t most_jobs = jobs->count + count, room = 0;
    for (size_t barren = 0;
         good && jobs->count < most_jobs && barren < MOST_BARREN_LITTERS && room < BATCH_ROOM;) {
        size_t before = jobs->count;
        good = add_litter(self, most_jobs, jobs, why);
        barren = jobs->count == before ? barren + 1 : 0;
        while (before < jobs->count)
            room += plan_footprint(((job *)jobs->items[before++])->plan);
    }
    return good;
}

bool breeder_prime(breeder *self, list *jobs, failure *why)
{
    bool is_useless = self->makes_set_ups || json_object_size(self->archive->set_ups) < 2,
         good = true;
    self->makes_set_ups = false;
    const char *identity;
    json_t *index;
    json_object_foreach (is_useless ? NULL : self->archive->set_ups, identity, index) {
        json_t *seed =
            good ? corpus_read(&self->archive->kept, (size_t)json_integer_value(index), why) : NULL;
        job *primer = seed ? job_new(self->sender->targets, seed,
                                     self->sender->as_written ? NULL : &self->sender->numbers, why)
                           : NULL;
        json_decref(seed);
        if ((good = primer != NULL)) {
            primer->wanted &= self->archive->live;
            list_add(jobs, primer);
        }
    }
    return good;
}

/* What the mutant's change is about, to free(); NULL unless it could make a foothold. That takes
 * one plain change to a known part. If the parent is a foothold too, it must add a part, since
 * other changes mostly undo the parent's. */
static char *subject_changed(const archive *kept, const job *done)
{
    const birth *own = done->tag;
    const kept_case *parent = corpus_at(&kept->kept, own->parent);
    bool of_seed = own->parent < kept->kept.seeds;
    if (!kept->book.run->record.search.feedback || own->made.kind_count > 1 ||
        !(of_seed || parent->moved))
        return NULL;
    json_t *input = case_input(done->plan->test_case);
    json_t *marks = archive_marks(kept, own->parent_input, input);
    const json_t *first = json_object_iter_value(json_object_iter(marks));
    const char *trigger = json_text_at(first, "trigger", "");
    bool gains = starts_with(trigger, "gains") &&
                 input_weight(kept->driver->case_schema, input) >
                     parent->weight + strlen(json_text_at(first, "name", ""));
    bool is_plain = json_object_size(marks) == 1 && json_is_true(json_object_get(first, "named")) &&
                    (gains || (of_seed && !starts_with(trigger, "loses")));
    char *subject = is_plain ? copy_text(json_text_at(first, "subject", "")) : NULL;
    json_decref(marks);
    json_decref(input);
    return subject;
}

static bool is_new_foothold(archive *kept, const job *done)
{
    const birth *own = done->tag;
    target_set moved = footholds_moved(&kept->reached, &kept->kept, own->parent, done);
    deeds found;
    if (moved) {
        deeds_recall(&kept->memo, &kept->book, done, &found);
        moved &= ~archive_barren(kept, &found);
    }
    char *subject = moved ? subject_changed(kept, done) : NULL;
    bool is_new = subject && footholds_is_new(&kept->reached, done, moved, subject);
    free(subject);
    return is_new;
}

static bool keep(breeder *self, job *done, failure *why)
{
    const birth *own = done->tag;
    archive *kept = self->archive;
    json_t *test_case = done->plan->test_case;
    if (corpus_find(&kept->kept, json_object_get(test_case, "test_id")) != SIZE_MAX)
        return true;
    char *subject = subject_changed(kept, done);
    json_object_set_new(
        test_case, EXPLORED,
        json_pack("{sO ss*}", "from", json_object_get(own->parent_case, "test_id"), "at", subject));
    free(subject);
    return archive_add(kept, done, why);
}

/* The pass frees the job, so its tag is taken from it. */
static void ask_again(breeder *self, job *done, uint64_t behaviour)
{
    birth *own = done->tag;
    own->is_again = true;
    own->behaviour = behaviour;
    own->answers = allocate(done->target_count * sizeof *own->answers);
    for (size_t i = 0; i < done->target_count; i++)
        own->answers[i] = outline_hash(done, i);
    list_add(&self->again, own);
    own->test_case = json_incref(done->plan->test_case);
    done->free_tag = NULL;
    if (own->is_new)
        corpus_set_behaviour(&self->archive->kept, behaviour, BEHAVIOUR_ON_TRIAL);
}

static bool take_first(breeder *self, job *done, failure *why)
{
    birth *own = done->tag;
    archive *kept = self->archive;
    target_set crashed = targets_with(done, OUTCOME_CRASHED),
               flaky = targets_with(done, OUTCOME_FLAKY);
    kept->book.run->record.counts.tried++;
    watch_answers(self->targets, done);
    mutator_learn(&self->maker, &own->made, crashed || targets_with(done, OUTCOME_TIMEOUT));
    if (flaky) {
        watch_repeat(self->targets, flaky);
        return true;
    }
    deeds found;
    deeds_recall(&kept->memo, &kept->book, done, &found);
    inquiries_suspect(self->suspicions, done, &found, own->parent, own->parent_input);
    uint64_t behaviour = archive_behaviour(kept, done);
    own->is_new = corpus_behaviour(&kept->kept, behaviour) == BEHAVIOUR_NEW;
    /* The engine has seen a crash twice already. */
    if (crashed)
        return !own->is_new || keep(self, done, why);
    /* A target that wavers between a few answers soon shows nothing new, so some others repeat too.
     */
    size_t tried = kept->book.run->record.counts.tried;
    own->is_foothold = !own->is_new && is_new_foothold(kept, done);
    if (own->is_new || own->is_foothold || tried % SAMPLED_ONE_IN == 0 || tried < FIRST_SAMPLED)
        ask_again(self, done, behaviour);
    return true;
}

static bool take_second(breeder *self, job *done, failure *why)
{
    const birth *own = done->tag;
    bool repeats = archive_behaviour(self->archive, done) == own->behaviour;
    target_set changed = 0;
    for (size_t i = 0; !repeats && i < done->target_count; i++)
        changed |= outline_hash(done, i) != own->answers[i] ? target_bit(i) : 0;
    watch_repeat(self->targets, changed);
    bool is_news = own->is_new || (own->is_foothold && is_new_foothold(self->archive, done));
    return !repeats || !is_news || keep(self, done, why);
}

bool breeder_take(breeder *self, job *done, bool is_whole, failure *why)
{
    const birth *own = done->tag;
    if (own->is_again && own->is_new)
        corpus_set_behaviour(&self->archive->kept, own->behaviour, BEHAVIOUR_NEW);
    self->awaited -= !own->is_again;
    /* Its driver has crashed, and whoever mends that needs the case. */
    if (!is_whole)
        return !guard_stopped_run() || !targets_with(done, OUTCOME_ERROR) || keep(self, done, why);
    return (own->is_again ? take_second : take_first)(self, done, why);
}

void breeder_free(breeder *self)
{
    list_free(&self->again, birth_free);
    mutator_free(&self->maker);
    free(self->tried.cells);
    self->tried.cells = NULL;
}
