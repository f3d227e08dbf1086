#include "case/hunks.h"

#include <stdbool.h>
#include <string.h>

/* Fewer bytes than this are alike by chance. Longer hunks are not looked into. */
enum { LEAST_MATCH = 4, MOST_COMPARED = 512 };

typedef struct {
    const char *before, *after;
    hunk *found;
    size_t count;
} comparing;

static hunk trimmed(const comparing *texts, hunk part)
{
    while (part.removed && part.added && texts->before[part.from] == texts->after[part.to])
        part = (hunk){part.from + 1, part.removed - 1, part.to + 1, part.added - 1};
    while (part.removed && part.added &&
           texts->before[part.from + part.removed - 1] == texts->after[part.to + part.added - 1])
        part.removed--, part.added--;
    return part;
}

/* What only one text has can often be said to stand at several places. */
static hunk slid_to_lines(const comparing *texts, hunk part, size_t room)
{
    if (part.added && part.removed)
        return part;
    const char *start = part.added ? texts->after + part.to : texts->before + part.from;
    size_t size = part.added + part.removed, position = part.added ? part.to : part.from;
    for (size_t back = 0; back <= room; back++) {
        const char *first = start - back;
        if (first[size - 1] == '\n' && (back == position || first[-1] == '\n'))
            return (hunk){part.from - back, part.removed, part.to - back, part.added};
        if (back == room || first[-1] != first[size - 1])
            break;
    }
    return part;
}

/* The longest stretch that both sides of a hunk have, as a hunk of equal sizes. */
static hunk longest_match(const comparing *texts, hunk part)
{
    hunk best = {0};
    unsigned short lengths[MOST_COMPARED + 1] = {0};
    for (size_t i = 1; part.removed <= MOST_COMPARED && i <= part.added; i++) {
        for (size_t k = part.removed; k > 0; k--) {
            bool same = texts->after[part.to + i - 1] == texts->before[part.from + k - 1];
            size_t size = lengths[k] = same ? lengths[k - 1] + 1 : 0;
            if (size > best.added)
                best = (hunk){part.from + k - size, size, part.to + i - size, size};
        }
    }
    return best;
}

/* `spare` is how many more hunks than one it may make. */
static void add_hunks(comparing *texts, hunk whole, size_t spare)
{
    hunk part = trimmed(texts, whole);
    if (!part.added && !part.removed)
        return;
    hunk match =
        spare && part.added <= (size_t)16 * MOST_COMPARED ? longest_match(texts, part) : (hunk){0};
    if (match.added < LEAST_MATCH) {
        texts->found[texts->count++] = slid_to_lines(texts, part, part.to - whole.to);
        return;
    }
    size_t before = texts->count, from = match.from + match.added, to = match.to + match.added;
    add_hunks(texts, (hunk){whole.from, match.from - whole.from, whole.to, match.to - whole.to},
              spare - 1);
    add_hunks(texts,
              (hunk){from, whole.from + whole.removed - from, to, whole.to + whole.added - to},
              spare - (texts->count - before));
}

size_t hunks_between(const buffer *before, const buffer *after, hunk found[MAX_HUNKS])
{
    comparing texts = {buffer_text(before), buffer_text(after), found, 0};
    add_hunks(&texts, (hunk){0, before->size, 0, after->size}, MAX_HUNKS - 1);
    return texts.count;
}
