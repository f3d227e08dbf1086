/* Packets of QUIC version 1 and their protection (RFC 9000 section 17, RFC 9001 section 5). */
#ifndef QUIC_PACKET_H
#define QUIC_PACKET_H

#include "keys.h"

/* The first four have the values of a long header's type bits. */
typedef enum packet_type {
    INITIAL,
    ZERO_RTT,
    HANDSHAKE,
    RETRY,
    ONE_RTT,
    VERSION_NEGOTIATION,
    PACKET_TYPES
} packet_type;

enum { VERSION_1 = 1, MAX_ID_SIZE = 20, FULL_DATAGRAM = 1200, USUAL_NUMBER_SIZE = 4 };
enum { LONG_FORM = 0x80, FIXED_BIT = 0x40, SPIN_BIT = 0x20 };

extern const char *const packet_names[PACKET_TYPES];

/* Those of one direction. Zeroed, there are none. */
typedef struct packet_keys {
    const suite *suite;
    secret traffic;
    EVP_CIPHER_CTX *packet, *header;
    uint8_t iv[IV_SIZE];
    bool phase;
} packet_keys;

void keys_set(packet_keys *keys, const suite *cipher, const secret *traffic);
void keys_update(packet_keys *keys);
void keys_free(packet_keys *keys);

typedef struct header {
    packet_type type;
    uint32_t version;
    cc_bytes destination, source, token;
    uint64_t number;
    size_t number_size;

    /* Only for writing. */
    cc_bytes original;    /* the id that a Retry's tag covers */
    uint8_t flipped_bits; /* of the first byte */
    bool states_length, wrong_tag;
    uint64_t length;
} header;

/* What a packet takes beyond its payload. */
size_t packet_overhead(const header *head);
/* A Version Negotiation packet's payload is its list. That and a Retry need no keys. */
void packet_write(writer *out, const header *head, cc_bytes payload, const packet_keys *keys);

typedef struct sealed_packet {
    header head; /* without its number */
    cc_bytes whole;
    size_t number_at; /* or where a Version Negotiation packet's list starts */
} sealed_packet;

/* Takes a datagram's next packet. A short header is taken to have no connection id. */
bool packet_take(reader *datagram, sealed_packet *packet);
/* Fills in the number, which is the nearest to `expected`, and puts the frames in `payload`.
 * Follows a key update. */
bool packet_open(sealed_packet *packet, packet_keys *keys, uint64_t expected, writer *payload);
bool retry_is_intact(const sealed_packet *packet, cc_bytes original);

#endif
