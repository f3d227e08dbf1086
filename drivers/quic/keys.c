#include "keys.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>

static const cc_bytes nothing;
static const uint8_t zeros[EVP_MAX_MD_SIZE];
static suite suites[3];

void must(bool succeeded)
{
    if (succeeded)
        return;
    ERR_print_errors_fp(stderr);
    abort();
}

void fill_randomly(uint8_t *out, size_t size)
{
    must(RAND_bytes(out, (int)size) > 0);
}

static suite fetch_suite(unsigned id, char *digest, const char *aead, const char *header)
{
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    must(hmac);
    suite found = {id, EVP_MD_fetch(NULL, digest, NULL), EVP_MAC_CTX_new(hmac),
                   EVP_CIPHER_fetch(NULL, aead, NULL), EVP_CIPHER_fetch(NULL, header, NULL)};
    OSSL_PARAM settings[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, strlen(digest)),
                             OSSL_PARAM_END};
    must(found.digest && found.hmac && found.aead && found.header_cipher &&
         EVP_MAC_init(found.hmac, zeros, 1, settings));
    EVP_MAC_free(hmac);
    return found;
}

void suites_load(void)
{
    suites[0] = fetch_suite(AES_128_GCM, "SHA256", "AES-128-GCM", "AES-128-ECB");
    suites[1] = fetch_suite(AES_256_GCM, "SHA384", "AES-256-GCM", "AES-256-ECB");
    suites[2] = fetch_suite(CHACHA20_POLY1305, "SHA256", "ChaCha20-Poly1305", "ChaCha20");
}

const suite *suite_with_id(unsigned id)
{
    for (size_t i = 0; i < COUNT(suites); i++)
        if (suites[i].id == id)
            return &suites[i];
    return NULL;
}

cc_bytes secret_bytes(const secret *value)
{
    return (cc_bytes){value->data, value->size};
}

static size_t hash_size(const suite *cipher)
{
    return (size_t)EVP_MD_get_size(cipher->digest);
}

secret hash_of(const suite *cipher, cc_bytes data)
{
    secret hash = {.size = hash_size(cipher)};
    must(EVP_Digest(data.data, data.size, hash.data, NULL, cipher->digest, NULL));
    return hash;
}

/* This is HKDF-Extract too, with the salt as its key. */
static secret hmac(const suite *cipher, cc_bytes key, cc_bytes data)
{
    secret code = {0};
    EVP_MAC_CTX *context = EVP_MAC_CTX_dup(cipher->hmac);
    must(context && EVP_MAC_init(context, key.data, key.size, NULL) &&
         EVP_MAC_update(context, data.data, data.size) &&
         EVP_MAC_final(context, code.data, &code.size, sizeof code.data));
    EVP_MAC_CTX_free(context);
    return code;
}

/* Nothing here is longer than the hash, so HKDF-Expand needs only its first block. */
secret expand_label(const suite *cipher, const secret *from, const char *label, cc_bytes context,
                    size_t size)
{
    writer info = {0};
    put_number(&info, 2, size);
    length_field length = begin_block(&info, 1);
    put_bytes(&info, LITERAL("tls13 "));
    put_bytes(&info, text_bytes(label));
    end_block(&info, length);
    put_block(&info, 1, context);
    put_number(&info, 1, 1);
    secret block = hmac(cipher, secret_bytes(from), written(&info));
    writer_free(&info);
    block.size = size;
    return block;
}

static secret_pair expand_pair(const suite *cipher, const secret *from, const char *client_label,
                               const char *server_label, cc_bytes context)
{
    return (secret_pair){expand_label(cipher, from, client_label, context, from->size),
                         expand_label(cipher, from, server_label, context, from->size)};
}

static secret derive(const suite *cipher, const secret *stage, const char *label, cc_bytes messages)
{
    secret hash = hash_of(cipher, messages);
    return expand_label(cipher, stage, label, secret_bytes(&hash), stage->size);
}

static secret next_stage(const suite *cipher, const secret *stage, cc_bytes input)
{
    secret salt = derive(cipher, stage, "derived", nothing);
    return hmac(cipher, secret_bytes(&salt), input);
}

secret_pair initial_secrets(cc_bytes destination_id)
{
    const suite *cipher = suite_with_id(AES_128_GCM);
    cc_bytes salt = LITERAL("\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17"
                            "\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a");
    secret initial = hmac(cipher, salt, destination_id);
    return expand_pair(cipher, &initial, "client in", "server in", nothing);
}

static secret early_secret(const suite *cipher, const secret *psk)
{
    cc_bytes no_key = {zeros, hash_size(cipher)};
    return hmac(cipher, no_key, psk ? secret_bytes(psk) : no_key);
}

secret handshake_secret(const suite *cipher, const secret *psk, cc_bytes shared)
{
    secret early = early_secret(cipher, psk);
    return next_stage(cipher, &early, shared);
}

secret_pair handshake_traffic(const suite *cipher, const secret *handshake, cc_bytes transcript)
{
    secret hash = hash_of(cipher, transcript);
    return expand_pair(cipher, handshake, "c hs traffic", "s hs traffic", secret_bytes(&hash));
}

secret_pair application_traffic(const suite *cipher, const secret *handshake, cc_bytes transcript)
{
    secret master = next_stage(cipher, handshake, (cc_bytes){zeros, handshake->size});
    secret hash = hash_of(cipher, transcript);
    return expand_pair(cipher, &master, "c ap traffic", "s ap traffic", secret_bytes(&hash));
}

secret finished_proof(const suite *cipher, const secret *traffic, cc_bytes transcript)
{
    secret key = expand_label(cipher, traffic, "finished", nothing, traffic->size);
    secret hash = hash_of(cipher, transcript);
    return hmac(cipher, secret_bytes(&key), secret_bytes(&hash));
}

secret ticket_key(const suite *cipher, const secret *handshake, cc_bytes transcript, cc_bytes nonce)
{
    secret master = next_stage(cipher, handshake, (cc_bytes){zeros, handshake->size});
    secret resumption = derive(cipher, &master, "res master", transcript);
    return expand_label(cipher, &resumption, "resumption", nonce, resumption.size);
}

secret binder_proof(const suite *cipher, const secret *psk, cc_bytes partial_hello)
{
    secret early = early_secret(cipher, psk);
    secret key = derive(cipher, &early, "res binder", nothing);
    return finished_proof(cipher, &key, partial_hello);
}

secret early_traffic(const suite *cipher, const secret *psk, cc_bytes hello)
{
    secret early = early_secret(cipher, psk);
    return derive(cipher, &early, "c e traffic", hello);
}

secret updated_secret(const suite *cipher, cc_bytes traffic)
{
    secret old = {.size = traffic.size};
    memcpy(old.data, traffic.data, traffic.size);
    return expand_label(cipher, &old, "quic ku", nothing, old.size);
}

static EVP_CIPHER_CTX *keyed(const EVP_CIPHER *algorithm, const uint8_t *key)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    must(context && EVP_EncryptInit_ex(context, algorithm, NULL, key, NULL));
    return context;
}

static secret expand_key(const suite *cipher, const secret *traffic, const char *label)
{
    return expand_label(cipher, traffic, label, nothing,
                        (size_t)EVP_CIPHER_get_key_length(cipher->aead));
}

EVP_CIPHER_CTX *packet_cipher(const suite *cipher, const secret *traffic, uint8_t iv[IV_SIZE])
{
    secret base = expand_label(cipher, traffic, "quic iv", nothing, IV_SIZE);
    secret key = expand_key(cipher, traffic, "quic key");
    memcpy(iv, base.data, IV_SIZE);
    return keyed(cipher->aead, key.data);
}

EVP_CIPHER_CTX *header_cipher(const suite *cipher, const secret *traffic)
{
    secret key = expand_key(cipher, traffic, "quic hp");
    return keyed(cipher->header_cipher, key.data);
}

EVP_CIPHER_CTX *retry_cipher(void)
{
    return keyed(suite_with_id(AES_128_GCM)->aead,
                 LITERAL("\xbe\x0c\x69\x0b\x9f\x66\x57\x5a\x1d\x76\x6b\x54\xe3\x68\xc8\x4e").data);
}

bool seal(EVP_CIPHER_CTX *key, const uint8_t *nonce, cc_bytes header, cc_bytes plain, uint8_t *out)
{
    int size;
    return EVP_EncryptInit_ex(key, NULL, NULL, NULL, nonce) &&
           EVP_EncryptUpdate(key, NULL, &size, header.data, (int)header.size) &&
           EVP_EncryptUpdate(key, out, &size, plain.data, (int)plain.size) &&
           EVP_EncryptFinal_ex(key, out + plain.size, &size) &&
           EVP_CIPHER_CTX_ctrl(key, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, out + plain.size);
}

bool unseal(EVP_CIPHER_CTX *key, const uint8_t *nonce, cc_bytes header, cc_bytes sealed,
            uint8_t *out)
{
    if (sealed.size < TAG_SIZE)
        return false;
    size_t plain_size = sealed.size - TAG_SIZE;
    int size;
    return EVP_DecryptInit_ex(key, NULL, NULL, NULL, nonce) &&
           EVP_CIPHER_CTX_ctrl(key, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE,
                               (void *)(sealed.data + plain_size)) &&
           EVP_DecryptUpdate(key, NULL, &size, header.data, (int)header.size) &&
           EVP_DecryptUpdate(key, out, &size, sealed.data, (int)plain_size) &&
           EVP_DecryptFinal_ex(key, out + plain_size, &size) > 0;
}

/* AES encrypts the sample; ChaCha20 takes it as counter and nonce, and encrypts zeros. */
bool header_mask(EVP_CIPHER_CTX *key, const uint8_t *sample, uint8_t out[MASK_SIZE])
{
    bool chacha = EVP_CIPHER_CTX_get_block_size(key) == 1;
    uint8_t block[2 * SAMPLE_SIZE];
    int size;
    if ((chacha && !EVP_EncryptInit_ex(key, NULL, NULL, NULL, sample)) ||
        !EVP_EncryptUpdate(key, block, &size, chacha ? zeros : sample, SAMPLE_SIZE))
        return false;
    memcpy(out, block, MASK_SIZE);
    return true;
}
