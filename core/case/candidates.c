#include "case/candidates.h"

#include "base/memory.h"
#include "case/retouch.h"

#include <stdlib.h>

/* The ways are the moves, a cut of each grain in the change, and a retouched faulty input in
 * place of itself or of the ordinary one; or one with a whole hunk restored. */
enum { WAY_RETOUCH = MOVE_COUNT + GRAIN_COUNT, WAY_APPROACH, WAY_RESTORE };

static const size_t ways_of_mutants[] = {MOVE_REVERT,  WAY_RESTORE, WAY_RETOUCH,
                                         WAY_APPROACH, MOVE_ADOPT,  MOVE_DROP};

enum { MOST_ENDS_TRIED = 32 };

size_t ways_of(const freedom *allowed)
{
    return allowed->of_mutant ? COUNT_OF(ways_of_mutants) : WAY_RETOUCH;
}

/* The option of a move: some places that follow one another. */
typedef struct {
    size_t first, past;
} span;

bool pair_is_smaller(pair_size a, pair_size b)
{
    if (a.edits != b.edits)
        return a.edits < b.edits;
    if (a.changed_bytes != b.changed_bytes)
        return a.changed_bytes < b.changed_bytes;
    return a.oddness != b.oddness ? a.oddness < b.oddness : a.weight < b.weight;
}

static pair_size size_of(const place *change, size_t way)
{
    return (pair_size){change->edits, change->removed + change->added,
                       way == WAY_RETOUCH ? input_oddness(change->schema, change->after) : 0,
                       input_weight(change->schema, change->after)};
}

static place *change_of(const json_t *schema, json_t *pair)
{
    json_t *ordinary = json_array_get(pair, 0);
    return change_between(schema, json_is_null(ordinary) ? NULL : ordinary,
                          json_array_get(pair, 1));
}

static void add_span(list *options, size_t first, size_t past)
{
    span *added = allocate(sizeof *added);
    *added = (span){first, past};
    list_add(options, added);
}

static void add_spans(list *options, size_t count, size_t length, size_t stride)
{
    for (size_t first = 0; first + length / 2 < count; first += stride)
        add_span(options, first, first + length < count ? first + length : count);
}

/* All places, then halves and so on. Any two neighbours are tried, as one may need the other. */
static void list_spans(list *options, size_t count)
{
    size_t length = 1;
    while (length < count)
        length *= 2;
    for (; length; length /= 2)
        add_spans(options, count, length, length > 2 ? length : 1);
}

/* A whole message at either end seldom fills a half or a quarter. */
static void list_ends(list *options, size_t count)
{
    for (size_t length = 3; length < count && length <= MOST_ENDS_TRIED; length++) {
        add_span(options, 0, length);
        add_span(options, count - length, count);
    }
}

/* Each other set-up costs a start of the servers. */
static void spare_set_up(const place *at, bool is_kept, list *places)
{
    is_kept |= json_object_get(at->schema, "mutants") != NULL;
    size_t left = 0;
    for (size_t i = 0; is_kept && i < places->count; i++)
        if (places->items[i] != at)
            places->items[left++] = places->items[i];
    places->count = is_kept ? left : places->count;
    for (size_t i = 0; i < at->parts.count; i++)
        spare_set_up(at->parts.items[i], is_kept, places);
}

static void list_for_mutant(candidates *made)
{
    if (made->way == WAY_RETOUCH) {
        retouches_list(made->change, &made->all);
    } else if (made->way == WAY_RESTORE) {
        retouches_list_restoring(made->change, &made->all);
    } else if (made->way == WAY_APPROACH) {
        retouches_list_undoing(made->change, &made->all);
    } else {
        change_list_places(made->change, (move)made->way, NULL, &made->places);
        if (made->way == MOVE_DROP)
            spare_set_up(made->change, false, &made->places);
        list_ends(&made->all, made->way != MOVE_ADOPT ? made->places.count : 0);
        list_spans(&made->all, made->places.count);
    }
}

void candidates_list(candidates *made, const json_t *schema, json_t *pair, const freedom *allowed,
                     size_t turn)
{
    size_t way = allowed->of_mutant ? ways_of_mutants[turn] : turn;
    *made = (candidates){.combine = way < WAY_RETOUCH,
                         .moves_parts = way < MOVE_COUNT || way == WAY_RESTORE,
                         .schema = schema,
                         .pair = pair,
                         .way = way,
                         .change = change_of(schema, pair)};
    if (allowed->of_mutant) {
        list_for_mutant(made);
        return;
    }
    bool has_ordinary = made->change->before != NULL;
    bool cuts = allowed->cuts_change &&
                (allowed->cuts_far_change || (has_ordinary && change_is_small(made->change)));
    if (way >= MOVE_COUNT) {
        grain coarseness = (grain)(way - MOVE_COUNT);
        if (cuts && coarseness <= allowed->finest)
            cuts_list(schema, json_array_get(pair, 1), coarseness, &made->all);
    } else if (has_ordinary && (way != MOVE_REVERT || cuts)) {
        change_list_places(made->change, (move)way, allowed->plain, &made->places);
        list_spans(&made->all, made->places.count);
    }
}

static json_t *after_moves(candidates *from, const list *chosen)
{
    list places = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        const span *taken = chosen->items[i];
        for (size_t k = taken->first; k < taken->past; k++)
            list_add(&places, from->places.items[k]);
    }
    json_t *before, *after;
    change_apply(from->change, (move)from->way, &places, &before, &after);
    list_free(&places, NULL);
    return json_pack("[oo]", before, after);
}

static size_t empty_texts_in(json_t *value)
{
    size_t count = json_is_string(value) && !json_string_length(value);
    const char *key;
    json_t *inner;
    json_object_foreach (value, key, inner)
        count += empty_texts_in(inner);
    for (size_t i = 0; i < json_array_size(value); i++)
        count += empty_texts_in(json_array_get(value, i));
    return count;
}

static json_t *pair_with(candidates *from, const list *chosen)
{
    if (from->way < MOVE_COUNT)
        return after_moves(from, chosen);
    json_t *faulty = json_array_get(from->pair, 1);
    if (from->way == WAY_APPROACH)
        return json_pack("[oO]", retouch_apply(from->schema, faulty, chosen->items[0]), faulty);
    return json_pack(
        "[Oo]", json_array_get(from->pair, 0),
        from->way >= WAY_RETOUCH
            ? retouch_apply(from->schema, faulty, chosen->items[0])
            : cuts_apply(from->schema, faulty, (const cut *const *)chosen->items, chosen->count));
}

json_t *candidates_apply(candidates *from, const list *chosen, pair_size *size)
{
    bool is_cut = from->way >= MOVE_COUNT && from->way < WAY_RETOUCH;
    json_t *faulty = json_array_get(from->pair, 1), *pair = pair_with(from, chosen);
    if (!size && !json_equal(json_array_get(pair, 0), json_array_get(pair, 1)))
        return pair;
    if (!size) {
        json_decref(pair);
        return NULL;
    }
    place *change = change_of(from->schema, pair);
    *size = size_of(change, from->way);
    /* A value that is cut into what the two share, or to nothing, is a new reason to refuse. */
    bool mangles = is_cut && (change->removed > from->change->removed ||
                              empty_texts_in(change->after) > empty_texts_in(faulty));
    bool smaller =
        change->edits && !mangles && pair_is_smaller(*size, size_of(from->change, from->way));
    place_free(change);
    if (smaller)
        return pair;
    json_decref(pair);
    return NULL;
}

void candidates_free(candidates *done)
{
    list_free(&done->all, free);
    list_free(&done->places, NULL);
    place_free(done->change);
    *done = (candidates){0};
}
