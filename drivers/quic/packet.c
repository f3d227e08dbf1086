#include "packet.h"

enum { KEY_PHASE = 0x04, NUMBER_SIZE_BITS = 0x03, SAMPLE_OFFSET = 4 };

const char *const packet_names[PACKET_TYPES] = {"initial", "0rtt", "handshake",
                                                "retry",   "1rtt", "version_negotiation"};

static const uint8_t retry_nonce[IV_SIZE] = {0x46, 0x15, 0x99, 0xd3, 0x5d, 0x63,
                                             0x2b, 0xf2, 0x23, 0x98, 0x25, 0xbb};

void keys_free(packet_keys *keys)
{
    EVP_CIPHER_CTX_free(keys->packet);
    EVP_CIPHER_CTX_free(keys->header);
    *keys = (packet_keys){0};
}

void keys_set(packet_keys *keys, const suite *cipher, const secret *traffic)
{
    keys_free(keys);
    keys->suite = cipher;
    keys->traffic = *traffic;
    keys->packet = packet_cipher(cipher, traffic, keys->iv);
    keys->header = header_cipher(cipher, traffic);
}

/* It shares the header's key with `keys`. */
static packet_keys next_phase(const packet_keys *keys)
{
    packet_keys next = *keys;
    next.traffic = updated_secret(keys->suite, secret_bytes(&keys->traffic));
    next.packet = packet_cipher(keys->suite, &next.traffic, next.iv);
    next.phase = !keys->phase;
    return next;
}

void keys_update(packet_keys *keys)
{
    EVP_CIPHER_CTX_free(keys->packet);
    *keys = next_phase(keys);
}

static void make_nonce(uint8_t nonce[IV_SIZE], const packet_keys *keys, uint64_t number)
{
    for (size_t i = IV_SIZE; i > 0; i--, number >>= 8)
        nonce[i - 1] = keys->iv[i - 1] ^ (uint8_t)number;
}

static uint8_t masked_bits(uint8_t first, uint8_t mask)
{
    return mask & (first & LONG_FORM ? 0x0f : 0x1f);
}

/* Two bytes where they do, so that padding a packet does not change its overhead. */
static void put_length(writer *out, uint64_t length)
{
    if (length < 1 << 14)
        put_number(out, 2, 0x4000 | length);
    else
        put_varint(out, length);
}

static void put_header(writer *out, const header *head, size_t payload_size, bool phase)
{
    bool numbered = head->type != RETRY && head->type != VERSION_NEGOTIATION;
    unsigned form = head->type == ONE_RTT ? phase * KEY_PHASE : LONG_FORM | (head->type & 3) << 4;
    size_t size_bits = numbered ? head->number_size - 1 : 0;
    put_number(out, 1, (form | FIXED_BIT | size_bits) ^ head->flipped_bits);
    if (head->type == ONE_RTT) {
        put_bytes(out, head->destination);
    } else {
        put_number(out, 4, head->version);
        put_block(out, 1, head->destination);
        put_block(out, 1, head->source);
    }
    if (head->type == INITIAL)
        put_sized(out, head->token);
    if (head->type == RETRY)
        put_bytes(out, head->token);
    if (numbered && head->type != ONE_RTT)
        put_length(out, head->states_length ? head->length
                                            : head->number_size + payload_size + TAG_SIZE);
    put_number(out, numbered ? head->number_size : 0, head->number);
}

size_t packet_overhead(const header *head)
{
    writer out = {0};
    put_header(&out, head, 0, false);
    size_t size = out.size + (head->type == VERSION_NEGOTIATION ? 0 : TAG_SIZE);
    writer_free(&out);
    return size;
}

static void make_retry_tag(uint8_t tag[TAG_SIZE], cc_bytes original, cc_bytes packet)
{
    writer covered = {0};
    put_block(&covered, 1, original);
    put_bytes(&covered, packet);
    EVP_CIPHER_CTX *key = retry_cipher();
    must(seal(key, retry_nonce, written(&covered), (cc_bytes){0}, tag));
    EVP_CIPHER_CTX_free(key);
    writer_free(&covered);
}

bool retry_is_intact(const sealed_packet *packet, cc_bytes original)
{
    uint8_t tag[TAG_SIZE];
    size_t size = packet->whole.size - TAG_SIZE;
    make_retry_tag(tag, original, first_bytes(packet->whole, size));
    return same_bytes((cc_bytes){tag, TAG_SIZE}, rest_from(packet->whole, size));
}

static void protect(uint8_t *packet, size_t header_size, size_t payload_size, const header *head,
                    const packet_keys *keys)
{
    uint8_t nonce[IV_SIZE], mask[MASK_SIZE];
    uint8_t *payload = packet + header_size, *number = payload - head->number_size;
    make_nonce(nonce, keys, head->number);
    must(seal(keys->packet, nonce, (cc_bytes){packet, header_size},
              (cc_bytes){payload, payload_size}, payload));
    payload[payload_size + TAG_SIZE - 1] ^= head->wrong_tag;
    /* A packet that is too short for a sample keeps its header bare. */
    if (head->number_size + payload_size < SAMPLE_OFFSET)
        return;
    must(header_mask(keys->header, number + SAMPLE_OFFSET, mask));
    packet[0] ^= masked_bits(packet[0], mask[0]);
    for (size_t i = 0; i < head->number_size; i++)
        number[i] ^= mask[1 + i];
}

void packet_write(writer *out, const header *head, cc_bytes payload, const packet_keys *keys)
{
    size_t start = out->size;
    put_header(out, head, payload.size, keys->phase);
    size_t header_size = out->size - start;
    put_bytes(out, payload);
    if (head->type == VERSION_NEGOTIATION)
        return;
    put_zeros(out, TAG_SIZE);
    uint8_t *packet = out->data + start, *tag = out->data + out->size - TAG_SIZE;
    if (head->type == RETRY) {
        make_retry_tag(tag, head->original, (cc_bytes){packet, header_size + payload.size});
        tag[0] ^= head->wrong_tag;
    } else {
        protect(packet, header_size, payload.size, head, keys);
    }
}

bool packet_take(reader *datagram, sealed_packet *packet)
{
    cc_bytes start = datagram->rest;
    header head = {.type = ONE_RTT, .version = VERSION_1};
    uint32_t first = take_number(datagram, 1);
    if (first & LONG_FORM) {
        head.version = take_number(datagram, 4);
        head.destination = take_block(datagram, 1).rest;
        head.source = take_block(datagram, 1).rest;
        head.type = head.version == 0 ? VERSION_NEGOTIATION : (packet_type)(first >> 4 & 3);
    }
    if (head.type == INITIAL)
        head.token = take_sized(datagram);
    if (head.type == RETRY)
        head.token = take_bytes(datagram, datagram->rest.size - TAG_SIZE);
    uint64_t length = head.type <= HANDSHAKE ? take_varint(datagram) : datagram->rest.size;
    size_t number_at = start.size - datagram->rest.size;
    take_bytes(datagram, smaller(length, SIZE_MAX));
    *packet = (sealed_packet){head, first_bytes(start, number_at + length), number_at};
    return !datagram->failed && head.version <= VERSION_1;
}

static uint64_t nearest_number(uint64_t low_bits, size_t size, uint64_t expected)
{
    uint64_t window = UINT64_C(1) << 8 * size, number = (expected & ~(window - 1)) | low_bits;
    if (number + window / 2 <= expected)
        return number + window;
    return number > expected + window / 2 && number >= window ? number - window : number;
}

static bool decrypt(const sealed_packet *packet, cc_bytes bare_header, const packet_keys *keys,
                    writer *payload)
{
    uint8_t nonce[IV_SIZE];
    make_nonce(nonce, keys, packet->head.number);
    cc_bytes sealed = rest_from(packet->whole, bare_header.size);
    payload->size = 0;
    put_zeros(payload, sealed.size);
    payload->size -= TAG_SIZE;
    return unseal(keys->packet, nonce, bare_header, sealed, payload->data);
}

static bool decrypt_in_next_phase(const sealed_packet *packet, cc_bytes bare_header,
                                  packet_keys *keys, writer *payload)
{
    packet_keys next = next_phase(keys);
    bool opened = decrypt(packet, bare_header, &next, payload);
    EVP_CIPHER_CTX_free(opened ? keys->packet : next.packet);
    if (opened)
        *keys = next;
    return opened;
}

bool packet_open(sealed_packet *packet, packet_keys *keys, uint64_t expected, writer *payload)
{
    cc_bytes sample = rest_from(packet->whole, packet->number_at + SAMPLE_OFFSET);
    uint8_t mask[MASK_SIZE];
    if (!keys->suite || sample.size < SAMPLE_SIZE || !header_mask(keys->header, sample.data, mask))
        return false;
    uint8_t first = packet->whole.data[0] ^ masked_bits(packet->whole.data[0], mask[0]);
    size_t size = (first & NUMBER_SIZE_BITS) + 1U;
    uint32_t low_bits = number_in(packet->whole, packet->number_at, size) ^
                        number_in((cc_bytes){mask, MASK_SIZE}, 1, size);
    packet->head.number = nearest_number(low_bits, size, expected);

    writer bare = {0};
    put_number(&bare, 1, first);
    put_bytes(&bare, rest_from(first_bytes(packet->whole, packet->number_at), 1));
    put_number(&bare, size, low_bits);
    bool updated = packet->head.type == ONE_RTT && (bool)(first & KEY_PHASE) != keys->phase;
    bool opened = updated ? decrypt_in_next_phase(packet, written(&bare), keys, payload)
                          : decrypt(packet, written(&bare), keys, payload);
    writer_free(&bare);
    return opened;
}
