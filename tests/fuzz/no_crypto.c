#include "no_crypto.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <string.h>

static int draws;

void no_crypto_reset(void)
{
    draws = 0;
}

int RAND_bytes(unsigned char *out, int size)
{
    memset(out, ++draws, (size_t)size);
    return 1;
}

int EVP_MAC_final(EVP_MAC_CTX *context, unsigned char *out, size_t *size, size_t room)
{
    size_t whole = EVP_MAC_CTX_get_mac_size(context);
    if (size)
        *size = whole;
    if (out && whole <= room)
        memset(out, 0, whole);
    return !out || whole <= room;
}

int EVP_EncryptUpdate(EVP_CIPHER_CTX *context, unsigned char *out, int *written,
                      const unsigned char *in, int size)
{
    (void)context, (void)in;
    if (out)
        memset(out, 0, (size_t)size);
    *written = size;
    return 1;
}

int EVP_DecryptUpdate(EVP_CIPHER_CTX *context, unsigned char *out, int *written,
                      const unsigned char *in, int size)
{
    (void)context;
    if (out)
        memmove(out, in, (size_t)size);
    *written = size;
    return 1;
}

int EVP_DecryptFinal_ex(EVP_CIPHER_CTX *context, unsigned char *out, int *written)
{
    (void)context, (void)out;
    *written = 0;
    return 1;
}
