#include "explore/known.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Of one target and one deed. Past these, more changes are most likely more ways to one flaw. */
static const size_t most_findings[] = {[BY_CHANGE] = 10, [BY_RULE] = 3, [BY_NAME] = 1};

/* Different ways to refuse. */
enum { LEAST_SCORE = 1, MOST_OF_LEAST_SCORE = 2 };

typedef struct {
    deed done;
    json_t *marks;
} entry;

static json_int_t tally(json_t *table, size_t target_index, const deed *done, const char *about,
                        json_int_t more)
{
    char key[512];
    snprintf(key, sizeof key, "%zu %" PRIx64 " %s", target_index, done->key, about);
    json_int_t count = json_integer_at(table, key, 0) + more;
    if (more)
        json_object_set_new_nocheck(table, key, json_integer(count));
    return count;
}

static void tally_all(json_t **table, const deeds *found, const char *about)
{
    *table = *table ? *table : json_object();
    for (const deed *done = found->all; done < found->all + found->count; done++)
        for (size_t i = 0; i < MAX_TARGETS; i++)
            if (done->targets & target_bit(i))
                tally(*table, i, done, about, 1);
}

void known_add_habits(known *self, const deeds *found)
{
    tally_all(&self->habits, found, "");
}

void known_add_seed(known *self, const deeds *found, const json_t *marks)
{
    json_t *abouts = json_pack("{sn}", ""), *about;
    const char *key;
    json_object_foreach ((json_t *)marks, key, about) {
        json_object_set_new(abouts, key, json_null());
        json_object_set_new(abouts, json_text_at(about, "subject", ""), json_null());
    }
    json_object_foreach (abouts, key, about)
        tally_all(&self->shown, found, key);
    json_decref(abouts);
    /* To take what a case has, and to wait for the rest of it, are one flaw. The graver counts. */
    for (const deed *done = found->all; done < found->all + found->count; done++)
        for (size_t i = 0; done->about && i < MAX_TARGETS; i++)
            for (int score = 0; done->targets & target_bit(i) && score <= done->score; score++)
                tally(self->shown, i, &(deed){.key = done->about + (uint64_t)score}, "", 1);
}

void known_add_finding(known *self, const deed *done, json_t *marks)
{
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        if (!(done->targets & target_bit(i)))
            continue;
        entry *added = allocate(sizeof *added);
        *added = (entry){*done, json_incref(marks)};
        list_add(&self->findings[i], added);
    }
}

static void entry_free(void *done)
{
    json_decref(((entry *)done)->marks);
    free(done);
}

void known_withdraw(known *self, const json_t *marks)
{
    for (list *own = self->findings; own < self->findings + MAX_TARGETS; own++) {
        size_t kept = 0;
        for (size_t i = 0; i < own->count; i++) {
            if (((entry *)own->items[i])->marks == marks)
                entry_free(own->items[i]);
            else
                own->items[kept++] = own->items[i];
        }
        own->count = kept;
    }
}

target_set known_wrong(const known *self, const deeds *found)
{
    target_set wrong = 0;
    for (const deed *done = found->all; done < found->all + found->count; done++)
        for (size_t i = 0; i < MAX_TARGETS; i++)
            if (done->targets & ~wrong & target_bit(i) && !tally(self->habits, i, done, "", 0))
                wrong |= target_bit(i);
    return wrong;
}

static bool seeds_show(const known *self, size_t index, const deed *done, const json_t *marks)
{
    if (done->about &&
        tally(self->shown, index, &(deed){.key = done->about + (uint64_t)done->score}, "", 0))
        return true;
    if (!tally(self->shown, index, done, "", 0))
        return false;
    const char *mark;
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about) {
        /* An odd byte is a cause of its own, unless the target is lax there in several ways. */
        json_int_t enough = 1 + json_is_true(json_object_get(about, "odd"));
        if (tally(self->shown, index, done, mark, 0) ||
            tally(self->shown, index, done, json_text_at(about, "subject", ""), 0) >= enough)
            return true;
    }
    return done->grouped != BY_CHANGE;
}

static bool shares(const json_t *marks, const json_t *wanted, const char *key)
{
    const char *mark;
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about)
        if (json_equal(json_object_get(about, key), json_object_get(wanted, key)))
            return true;
    return false;
}

static bool changes_word(const char *trigger)
{
    return starts_with(trigger, "the word") || strcmp(trigger, "loses a") == 0;
}

static bool one_has_all_of_other(const char *one, const char *other)
{
    return *one && *other && (!one[strspn(one, other)] || !other[strspn(other, one)]);
}

/* What stands around a sign that is out of place seldom matters, nor which unknown word takes a
 * place. */
static bool shares_trigger(const json_t *marks, const json_t *wanted)
{
    const char *mark, *trigger = json_text_at(wanted, "trigger", "");
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about) {
        const char *own = json_text_at(about, "trigger", "");
        if (one_has_all_of_other(json_text_at(about, "signs", ""),
                                 json_text_at(wanted, "signs", "")) ||
            (changes_word(trigger) && changes_word(own) && shares(marks, wanted, "subject")))
            return true;
    }
    return shares(marks, wanted, "trigger");
}

/* A whole new line says little about what in it matters, and is likely to hold what an earlier
 * finding has in such a line. */
static bool gains_line_like(const json_t *marks, const json_t *earlier)
{
    const char *mark, *name = json_text_at(earlier, "name", "");
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about)
        if (*name && strcmp(json_text_at(about, "name", ""), name) == 0 &&
            starts_with(json_text_at(about, "trigger", ""), "gains"))
            return true;
    return false;
}

static bool has_line(const json_t *marks, const json_t *line)
{
    const char *mark;
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about)
        if (json_has_text(json_object_get(about, "lines"), text_or(json_string_value(line), "")))
            return true;
    return false;
}

/* A shrunk case needs the lines that it has left, however they came about. */
static bool has_all_lines(const json_t *marks, json_t *earlier)
{
    size_t count = 0, i;
    const char *mark;
    json_t *about, *line;
    json_object_foreach (earlier, mark, about) {
        json_array_foreach (json_object_get(about, "lines"), i, line) {
            if (!has_line(marks, line))
                return false;
            count++;
        }
    }
    return count;
}

static bool all_begin_with(const json_t *marks, const char *trigger)
{
    const char *mark;
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about)
        if (!starts_with(json_text_at(about, "trigger", ""), trigger))
            return false;
    return true;
}

/* There are many ways to leave out the part that a rule asks for, or to add one that it forbids. */
static bool both_lose_or_gain(const json_t *one, const json_t *other)
{
    return (all_begin_with(one, "loses") && all_begin_with(other, "loses")) ||
           (all_begin_with(one, "gains") && all_begin_with(other, "gains"));
}

/* A target that does without a line does so whatever the rest is like. */
static bool only_loses_named_lines(const json_t *marks)
{
    const char *mark;
    json_t *about;
    json_object_foreach ((json_t *)marks, mark, about) {
        const char *name = json_text_at(about, "name", ""),
                   *trigger = json_text_at(about, "trigger", "");
        if (!*name || !starts_with(trigger, "loses ") ||
            !starts_with(trigger + strlen("loses "), name))
            return false;
    }
    return true;
}

static bool explains(const entry *earlier, const deed *done, const json_t *marks)
{
    bool same_deed =
        earlier->done.key == done->key ||
        (done->about && earlier->done.about == done->about && earlier->done.score >= done->score);
    if (!same_deed && (earlier->done.score < done->score || done->is_stall))
        return false;
    if (has_all_lines(marks, earlier->marks) ||
        (same_deed && done->grouped == BY_RULE &&
         (both_lose_or_gain(marks, earlier->marks) || only_loses_named_lines(earlier->marks))))
        return true;
    bool same_size = json_object_size(earlier->marks) == json_object_size(marks);
    const char *mark;
    json_t *about;
    json_object_foreach (earlier->marks, mark, about) {
        if (same_deed && gains_line_like(marks, about))
            continue;
        /* A check that lets any byte through there explains whatever else it lets through. */
        if (same_deed && json_is_true(json_object_get(about, "broad")) &&
            (done->grouped == BY_RULE || shares(marks, about, "subject")))
            continue;
        /* A rule already says where. Another deed needs a mark that could hardly be chance. */
        bool is_telling = json_is_true(json_object_get(about, "odd")) ||
                          (same_size && json_is_true(json_object_get(about, "named")));
        if (same_deed && done->grouped == BY_RULE
                ? !shares_trigger(marks, about)
                : !json_object_get(marks, mark) || !(same_deed || is_telling))
            return false;
    }
    return true;
}

static bool is_explained(const known *self, size_t index, const deed *done, const json_t *marks)
{
    if (tally(self->habits, index, done, "", 0) && done->grouped != BY_CHANGE)
        return true;
    size_t alike = 0;
    for (size_t i = 0; i < self->findings[index].count; i++) {
        const entry *earlier = self->findings[index].items[i];
        alike += earlier->done.key == done->key;
        if (marks && explains(earlier, done, marks))
            return true;
    }
    return alike >=
               (done->score > LEAST_SCORE ? most_findings[done->grouped] : MOST_OF_LEAST_SCORE) ||
           seeds_show(self, index, done, marks) ||
           (done->needs_others && !done->is_stall &&
            seeds_show(self, index, &(deed){.key = done->answer}, marks));
}

target_set known_unexplained(const known *self, const deed *done, const json_t *marks)
{
    target_set open = 0;
    for (size_t i = 0; i < MAX_TARGETS; i++)
        if (done->targets & target_bit(i) && !is_explained(self, i, done, marks))
            open |= target_bit(i);
    return open;
}

target_set known_plainer(const known *self, const deed *done, const json_t *marks)
{
    target_set found = 0;
    for (size_t i = 0; done->grouped == BY_RULE && i < MAX_TARGETS; i++) {
        for (size_t k = 0; k < self->findings[i].count; k++) {
            const entry *earlier = self->findings[i].items[k];
            if (earlier->done.key == done->key &&
                json_object_size(earlier->marks) < json_object_size(marks))
                found |= target_bit(i);
        }
    }
    return found;
}

void known_free(known *self)
{
    json_decref(self->habits);
    json_decref(self->shown);
    for (size_t i = 0; i < MAX_TARGETS; i++)
        list_free(&self->findings[i], entry_free);
}
