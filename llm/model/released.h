/* Replies that version 0.1.0 stored. Each is named by a hash of that version's whole prompt, so a
 * question carries that prompt too, which is looked up and never sent. */
#ifndef MODEL_RELEASED_H
#define MODEL_RELEASED_H

#include "model/model.h"

/* Settles the question if that version stored a reply to it. */
MUST_CHECK bool released_look_up(model *asked, question *each, failure *why);
/* Whether that version got anything but an error for a question, or would have split it unasked.
 * The question is spent by this. */
bool released_began(model *asked, question *each);
/* Whether asking could pay again for work that was done with that version. */
bool released_forbids(model *asked, const question *each);

#endif
