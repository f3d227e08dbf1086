/* The key schedule (RFC 8446 section 7.1) and packet protection (RFC 9001 section 5). */
#ifndef QUIC_KEYS_H
#define QUIC_KEYS_H

#include "encoding.h"

#include <openssl/evp.h>

enum { AES_128_GCM = 0x1301, AES_256_GCM = 0x1302, CHACHA20_POLY1305 = 0x1303 };
enum { IV_SIZE = 12, TAG_SIZE = 16, SAMPLE_SIZE = 16, MASK_SIZE = 5 };

typedef struct suite {
    unsigned id;
    EVP_MD *digest;
    EVP_MAC_CTX *hmac;
    EVP_CIPHER *aead, *header_cipher;
} suite;

/* A secret or a hash. */
typedef struct secret {
    uint8_t data[EVP_MAX_MD_SIZE];
    size_t size;
} secret;

typedef struct secret_pair {
    secret client, server;
} secret_pair;

/* Ends the process if libcrypto fails where only a lack of memory can make it. */
void must(bool succeeded);

void fill_randomly(uint8_t *out, size_t size);

/* Once, before the rest: libcrypto takes longer to find an algorithm than to run it. */
void suites_load(void);
const suite *suite_with_id(unsigned id); /* NULL for any but the three above */

cc_bytes secret_bytes(const secret *value);
secret hash_of(const suite *cipher, cc_bytes data);
secret expand_label(const suite *cipher, const secret *from, const char *label, cc_bytes context,
                    size_t size);

secret_pair initial_secrets(cc_bytes destination_id);
/* `psk` is NULL unless a session is resumed. */
secret handshake_secret(const suite *cipher, const secret *psk, cc_bytes shared);
secret_pair handshake_traffic(const suite *cipher, const secret *handshake, cc_bytes transcript);
secret_pair application_traffic(const suite *cipher, const secret *handshake, cc_bytes transcript);
secret finished_proof(const suite *cipher, const secret *traffic, cc_bytes transcript);
secret ticket_key(const suite *cipher, const secret *handshake, cc_bytes transcript,
                  cc_bytes nonce);
secret binder_proof(const suite *cipher, const secret *psk, cc_bytes partial_hello);
secret early_traffic(const suite *cipher, const secret *psk, cc_bytes hello);
secret updated_secret(const suite *cipher, cc_bytes traffic);

/* The caller frees these contexts. */
EVP_CIPHER_CTX *packet_cipher(const suite *cipher, const secret *traffic, uint8_t iv[IV_SIZE]);
EVP_CIPHER_CTX *header_cipher(const suite *cipher, const secret *traffic);
EVP_CIPHER_CTX *retry_cipher(void);

/* Sealed bytes are TAG_SIZE longer than plain ones. */
bool seal(EVP_CIPHER_CTX *key, const uint8_t *nonce, cc_bytes header, cc_bytes plain, uint8_t *out);
bool unseal(EVP_CIPHER_CTX *key, const uint8_t *nonce, cc_bytes header, cc_bytes sealed,
            uint8_t *out);
bool header_mask(EVP_CIPHER_CTX *key, const uint8_t *sample, uint8_t out[MASK_SIZE]);

#endif
