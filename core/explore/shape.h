/* A case's behaviour: the tuple of all targets' answers, each reduced to its shape. It is all for
 * one thread. */
#ifndef EXPLORE_SHAPE_H
#define EXPLORE_SHAPE_H

#include "engine/job.h"

/* FNV-1a, scrambled. It is stored in ids, so it must not change. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

/* A hash as the key of an object. */
typedef struct {
    char text[17];
} hash_key;

hash_key key_of_hash(uint64_t hash);

/* Of all in one answer that can count for a behaviour; and of its shape alone. */
uint64_t outline_hash(const job *done, size_t target_index);
uint64_t shape_hash(const job *done, size_t target_index);

/* The shapes of the kept cases' answers. Past a limit, a target's further shapes all count as one,
 * so that a verdict which echoes the case cannot fill the corpus. Starts zeroed. */
typedef struct {
    json_t *of_target[MAX_TARGETS];
} shape_sets;

void shapes_add(shape_sets *known, const job *kept, target_set of);
bool shapes_have(const shape_sets *known, size_t target_index, uint64_t shape);
void shapes_free(shape_sets *known);

/* Of the targets among `counted`. */
uint64_t behaviour_of(const shape_sets *known, const job *done, target_set counted);

#endif
