/* Asks about items in batches, and deals with what goes wrong for each batch alone: one that is too
 * long is halved, and an unreadable or incomplete reply is asked for once more. */
#ifndef STAGE_BATCHES_H
#define STAGE_BATCHES_H

#include "stage/prompt.h"

enum { BATCH_SIZE = 5 };

/* An item is an object with a string `id`. A batch whose items all have "optional" is never asked,
 * but a stored reply is taken. */
typedef struct {
    const char *name;     /* of the prompt's file */
    const char *list_key; /* under which the reply has its entries */
    outline_detail detail;
    bool schema_is_strict;
    bool as_released;    /* the prompt of version 0.1.0 can be made again */
    bool found_by_label; /* it may not come out the same, so label and ids find its reply too */
    void *context;
    /* A new schema for an entry. */
    json_t *(*entry_schema)(void *context, const wording *words);
    /* Sets the prompt's values for a batch. */
    void (*describe)(void *context, const json_t *items, wording *words);
    /* Either: the reply has one entry for each item, by `id`. False leaves the item unanswered. */
    bool (*take_answer)(void *context, json_t *item, const json_t *entry);
    /* Or: the reply has any number of entries for the batch. */
    void (*take_entry)(void *context, const json_t *items, const json_t *entry);
    /* Optional: adds what to ask in place of one item that is too long, if there is a way. */
    void (*shrink)(const json_t *item, reply_kind trouble, json_t *smaller);
    /* Optional: larger batches for a list of items, in which the instructions and the sections that
     * they share are paid for once. */
    json_t *(*join)(const json_t *items);
} batch_task;

/* `batches` is a list of lists of items. */
MUST_CHECK bool ask_batches(stage_tools *tools, const batch_task *task, const json_t *batches,
                            failure *why);
/* The same for a list of items, `size` at a time. */
MUST_CHECK bool ask_items(stage_tools *tools, const batch_task *task, const json_t *items,
                          size_t size, failure *why);

/* A `shrink` that marks an item to be shown without its context, and the test for that mark. */
void item_show_bare(const json_t *item, reply_kind trouble, json_t *smaller);
bool items_are_bare(const json_t *items);

#endif
