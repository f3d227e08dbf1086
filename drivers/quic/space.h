/* One space of packet numbers: what has come, and what waits for an acknowledgment. */
#ifndef QUIC_SPACE_H
#define QUIC_SPACE_H

#include "assembly.h"
#include "frames.h"

enum { MAX_SENDS = 10, MAX_RANGES = 8 };

struct step;

/* Frames that are sent again, each time under a new number, until any of those is acknowledged. */
typedef struct flight {
    struct flight *next;
    const struct step *origin; /* NULL for a packet of the driver's own */
    bool is_the_cases;         /* it holds a step, or a part of one */
    writer frames;
    uint64_t numbers[MAX_SENDS], sent_at;
    unsigned sends;
} flight;

typedef struct range {
    uint64_t first, last;
} range;

/* Starts zeroed. */
typedef struct space {
    uint64_t next_number;
    uint64_t acknowledged_below; /* one more than the largest number that the target has */
    flight *unacknowledged;      /* the oldest first */
    bool abandoned;              /* the driver sends nothing more of its own here */

    range received[MAX_RANGES]; /* the latest first */
    size_t range_count;
    bool owes_ack;

    assembly crypto_in;
    writer crypto_out;
    size_t crypto_sent;
    uint64_t crypto_offset; /* ahead of crypto_sent by what a case has put in */
} space;

uint64_t space_expected(const space *numbers);
void space_receive(space *numbers, uint64_t number);
void space_write_ack(space *numbers, writer *out);

flight *space_track(space *numbers, const struct step *origin, cc_bytes frames);
/* Returns when a packet that it settles was sent, if that was sent only once; else 0. */
uint64_t space_take_ack(space *numbers, const frame *ack);
size_t space_own_in_flight(const space *numbers);
size_t space_cases_in_flight(const space *numbers);

void space_abandon(space *numbers);
void space_free(space *numbers);

#endif
