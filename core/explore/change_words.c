#include "explore/change_words.h"

#include "base/text.h"
#include "case/change_text.h"
#include "explore/vocabulary.h"

#include <string.h>

enum { SHOWN_SIZE = 90, LONG_RUN = 12, CHANGES_NAMED = 3 };

typedef struct {
    buffer text;
    size_t count;
    bool has_other; /* than texts */
} wording;

/* A long run of one byte is counted: "a[300 times]". */
static void add_quoted(buffer *out, view text, size_t left_off)
{
    buffer brief = {0};
    for (size_t at = 0, run, end = text.size - left_off; at < end; at += run) {
        for (run = 1; at + run < end && text.data[at + run] == text.data[at];)
            run++;
        buffer_add(&brief, text.data + at, run < LONG_RUN ? run : 1);
        if (run >= LONG_RUN)
            buffer_format(&brief, "[%zu times]", run);
    }
    buffer_add_text(out, "\"");
    add_escaped(out, buffer_text(&brief), brief.size, SHOWN_SIZE);
    buffer_add_text(out, "\"");
    buffer_free(&brief);
}

static size_t end_size(view text)
{
    return text.size && text.data[text.size - 1] == '\n'
               ? 1 + (text.size > 1 && text.data[text.size - 2] == '\r')
               : 0;
}

/* The lines that a stretch touches. */
static view lines_around(const buffer *text, size_t start, size_t size)
{
    view first = line_around(text, start), last = line_around(text, start + size);
    return (view){first.data, (size_t)(last.data - first.data) + last.size};
}

static void word_hunk(buffer *out, const edit *found, hunk part)
{
    const buffer *before = &found->before, *after = &found->after;
    bool gains = !part.removed &&
                 (is_whole_lines(after, part.to, part.added) ||
                  (part.added > LONG_RUN && memchr(after->data + part.to, '\n', part.added)));
    if (gains || (!part.added && is_whole_lines(before, part.from, part.removed))) {
        view lines = gains ? (view){after->data + part.to, part.added}
                           : (view){before->data + part.from, part.removed};
        if (gains && has_namesake(found, lines))
            buffer_add_text(out, "a second ");
        if (end_size(lines) == lines.size)
            buffer_add_text(out, "an empty line");
        else
            add_quoted(out, lines, end_size(lines));
        buffer_add_text(out, gains ? " is added" : " is left out");
        return;
    }
    view old = lines_around(before, part.from, part.removed);
    view new = lines_around(after, part.to, part.added);
    size_t shared_end =
        end_size(old) == end_size(new) && end_size(old) < old.size ? end_size(old) : 0;
    if (!found->is_lines && found->at->key)
        buffer_format(out, "the %s ", found->at->key);
    if (old.size || found->at->before) {
        add_quoted(out, old, shared_end);
        buffer_add_text(out, " becomes ");
    } else {
        buffer_add_text(out, "is ");
    }
    add_quoted(out, new, shared_end);
}

static void word_edit(void *context, const edit *found)
{
    wording *self = context;
    hunk hunks[MAX_HUNKS];
    size_t count = hunks_between(&found->before, &found->after, hunks);
    self->has_other |= !count || is_binary(found);
    for (size_t i = 0; i < count; i++) {
        buffer words = {0};
        word_hunk(&words, found, hunks[i]);
        /* Two hunks in one line read alike. */
        if (!strstr(buffer_text(&self->text), words.data) && ++self->count <= CHANGES_NAMED)
            buffer_format(&self->text, "%s%s", self->count > 1 ? " and " : "", words.data);
        buffer_free(&words);
    }
}

char *change_in_words(const place *change)
{
    wording self = {0};
    each_edit(change, word_edit, &self);
    if (self.count > CHANGES_NAMED)
        buffer_add_text(&self.text, ", and more");
    if (self.has_other) {
        buffer name = {0};
        change_add_name(&name, change);
        buffer_resize(&self.text, 0);
        add_printable(&self.text, name.data, name.size);
        buffer_free(&name);
    }
    return buffer_take(&self.text);
}

typedef struct {
    wording said;
    const json_t *plain, *of_faulty;
} surroundings;

static void word_shared_lines(void *context, const edit *found)
{
    surroundings *self = context;
    for (size_t at = 0; at < found->after.size && !is_binary(found);) {
        view line = line_around(&found->after, at);
        buffer quoted = {0};
        add_quoted(&quoted, line, end_size(line));
        if (word_size(line) && memchr(line.data, ' ', line.size) &&
            vocabulary_has_line(self->of_faulty, line) && !vocabulary_has_line(self->plain, line) &&
            !strstr(buffer_text(&self->said.text), quoted.data) &&
            self->said.count <= CHANGES_NAMED)
            buffer_format(&self->said.text, "%s %s", self->said.count++ ? " and" : "beside",
                          quoted.data);
        buffer_free(&quoted);
        at += line.size;
    }
}

char *context_in_words(const json_t *schema, json_t *ordinary, json_t *faulty, const json_t *plain)
{
    json_t *of_faulty = json_object();
    vocabulary_learn(of_faulty, schema, faulty);
    surroundings self = {.plain = plain, .of_faulty = of_faulty};
    place *whole = change_between(schema, NULL, ordinary);
    each_edit(whole, word_shared_lines, &self);
    place_free(whole);
    json_decref(of_faulty);
    if (self.said.count > CHANGES_NAMED)
        buffer_free(&self.said.text);
    return self.said.text.data;
}
