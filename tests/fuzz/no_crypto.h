/* Stands in for parts of libcrypto, so that what a fuzzer writes gets past a driver's encryption:
 * sealed bytes are plain, header masks and MACs are zeros, and the Nth random bytes are all N. */
#ifndef FUZZ_NO_CRYPTO_H
#define FUZZ_NO_CRYPTO_H

void no_crypto_reset(void);

#endif
