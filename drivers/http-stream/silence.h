/* Proves that a server has nothing more to say. After a spell without progress, an ordinary request
 * goes to it on another connection. It has had its chance once several of those, each sent after
 * the one before was answered, have all come back. */
#ifndef STREAM_SILENCE_H
#define STREAM_SILENCE_H

#include "../http/response.h"

/* The channels. A proxy's connections to its upstream come next, and then one to a real origin for
 * each of those. */
enum { CLIENT, CONTROL, FIRST_PEER, PEER_CHANNELS = (CC_MAX_CHANNELS - FIRST_PEER) / 2 };
enum { SPELL_TIMER, TURN_TIMER };

/* How many controls prove it: the less a silence is expected, the more. */
typedef enum doubt {
    ONE_CONTROL = 1,
    EXPECTED = 3,
    IN_A_HURRY = 4,
    LIKELY = 5,
    UNEXPECTED = 7
} doubt;

/* For a server that speaks another version of HTTP. */
typedef struct control_form {
    void (*send)(cc_exchange *exchange); /* opens CONTROL too */
    bool (*is_answered)(cc_bytes data, size_t *used);
} control_form;

/* Starts zeroed, but for `form`. */
typedef struct silence {
    const control_form *form; /* NULL for HTTP/1.1 */
    unsigned proofs, needed;
    uint64_t least_spell_us, asked_us;
    bool asking, asks_in_form;
    response reply;
} silence;

/* Begins the proof anew. `unread` is how many bytes the server may still have to read. */
void silence_await(cc_exchange *exchange, silence *proof, doubt needed, size_t unread);
void silence_cancel(cc_exchange *exchange, silence *proof);
/* Sends a control now. */
void silence_ask(cc_exchange *exchange, silence *proof);
/* For the CONTROL channel. Returns how many bytes it used. */
size_t silence_read(cc_exchange *exchange, silence *proof, cc_bytes data);
/* For SPELL_TIMER. Returns whether the silence now counts as proved. */
bool silence_on_timer(cc_exchange *exchange, silence *proof);
void silence_on_close(cc_exchange *exchange, silence *proof);
bool is_proved(const silence *proof);

#endif
