/* Replies on disk: the cache of those that were paid for, and the files provider's folder. */
#ifndef MODEL_STORE_H
#define MODEL_STORE_H

#include "model/model.h"

enum { MAX_REPLY_SIZE = 8 << 20 };

/* Leaves the question pending if it has no stored reply. A higher limit on replies loses only those
 * that were cut off. */
MUST_CHECK bool store_look_up(const model *asked, question *each, failure *why);
/* The same for its prompt as version 0.1.0 worded it. */
MUST_CHECK bool store_look_up_released(const model *asked, question *each, failure *why);
/* Maps labels to lists of the replies that version 0.1.0 may have stored. */
json_t *store_list_released(const model *asked);
MUST_CHECK bool cache_keep(const model *asked, const question *each, failure *why);

/* Writes the questions' prompts, and adds them to waiting.txt. */
MUST_CHECK bool files_ask(model *asked, const list *questions, failure *why);

#endif
