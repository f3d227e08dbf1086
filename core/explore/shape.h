/* A case's behaviour: the tuple of all targets' answers, each reduced to its shape. */
#ifndef EXPLORE_SHAPE_H
#define EXPLORE_SHAPE_H

#include "engine/job.h"

/* FNV-1a, scrambled. It is stored in ids, so it must not change. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);
/* Of all in one answer that can count for a behaviour; and of its shape alone. */
uint64_t outline_hash(const job *done, size_t target_index);
uint64_t shape_hash(const job *done, size_t target_index);
/* Of the targets among `counted`. */
uint64_t behaviour_of(const job *done, target_set counted);

#endif
