#include "case/id_register.h"

#include "base/digest.h"
#include "base/files.h"

#include <stdlib.h>
#include <string.h>

enum { HELD_SIZE = 4 << 10 };

bool id_register_add(id_register *ids, const char *id, case_place place, failure *why)
{
    id_entry entry = {.place = place};
    memcpy(entry.hash, digest_of(id, strlen(id)).bytes, sizeof entry.hash);
    memcpy(entry.id, id, strnlen(id, sizeof entry.id - 1));
    size_t bucket = entry.hash[0] % ID_BUCKETS;
    buffer *held = &ids->held[bucket];
    buffer_add(held, &entry, sizeof entry);
    if (held->size < HELD_SIZE)
        return true;
    if (!ids->spilled[bucket])
        ids->spilled[bucket] = file_scratch(why);
    if (!ids->spilled[bucket])
        return false;
    fwrite(held->data, 1, held->size, ids->spilled[bucket]);
    buffer_resize(held, 0);
    return file_flush(ids->spilled[bucket], scratch_folder(), why);
}

static int compare_places(case_place a, case_place b)
{
    return a.file != b.file ? (a.file > b.file) - (a.file < b.file)
                            : (a.line > b.line) - (a.line < b.line);
}

static int compare_entries(const void *a, const void *b)
{
    const id_entry *first = a, *second = b;
    int order = memcmp(first->hash, second->hash, sizeof first->hash);
    return order ? order : compare_places(first->place, second->place);
}

bool id_register_check(id_register *ids, const list *files, failure *why)
{
    id_entry original = {0}, repeat = {0};
    for (size_t bucket = 0; bucket < ID_BUCKETS; bucket++) {
        buffer *held = &ids->held[bucket];
        FILE *spilled = ids->spilled[bucket];
        if (spilled) {
            size_t size = (size_t)ftell(spilled);
            rewind(spilled);
            buffer_resize(held, held->size + fread(buffer_reserve(held, size), 1, size, spilled));
        }
        id_entry *entries = (id_entry *)held->data;
        size_t count = held->size / sizeof *entries;
        if (count)
            qsort(entries, count, sizeof *entries, compare_entries);
        for (size_t i = 1; i < count; i++) {
            if (memcmp(entries[i - 1].hash, entries[i].hash, sizeof repeat.hash) == 0 &&
                (!repeat.place.line || compare_places(entries[i].place, repeat.place) < 0)) {
                original = entries[i - 1];
                repeat = entries[i];
            }
        }
        buffer_free(held);
    }
    return !repeat.place.line ||
           bad_input(why, "%s:%u: test_id: \"%s\" is already used at %s:%u",
                     (char *)files->items[repeat.place.file], repeat.place.line, repeat.id,
                     (char *)files->items[original.place.file], original.place.line);
}

void id_register_free(id_register *ids)
{
    for (size_t bucket = 0; bucket < ID_BUCKETS; bucket++) {
        buffer_free(&ids->held[bucket]);
        if (ids->spilled[bucket])
            fclose(ids->spilled[bucket]);
    }
}
