/* Joins the shards of a search. */
#ifndef EXPLORE_MERGE_H
#define EXPLORE_MERGE_H

#include "run/folder.h"

/* The shards have passed shards_check(). Keeps one case of each behaviour, and groups the findings
 * as one search would have. */
MUST_CHECK bool searches_merge(const list *shards, const list *drivers, run_folder *merged,
                               failure *why);

#endif
