#include "certificate.h"

#include "kit/values.h"

#include <openssl/pem.h>
#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static BIO *certificate_text, *key_text;
static bool is_made;

static void make_pair(void)
{
    const long year = 365L * 24 * 60 * 60;
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_NAME *name = X509_NAME_new();
    certificate_text = BIO_new(BIO_s_mem());
    key_text = BIO_new(BIO_s_mem());
    is_made = key && certificate && name && certificate_text && key_text &&
              X509_NAME_add_entry_by_NID(name, NID_commonName, MBSTRING_ASC,
                                         LITERAL("mail.example.test").data, -1, -1, 0) &&
              X509_set_subject_name(certificate, name) && X509_set_issuer_name(certificate, name) &&
              X509_set_version(certificate, X509_VERSION_3) &&
              ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
              X509_gmtime_adj(X509_getm_notBefore(certificate), -year) &&
              X509_gmtime_adj(X509_getm_notAfter(certificate), year) &&
              X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()) &&
              PEM_write_bio_X509(certificate_text, certificate) &&
              PEM_write_bio_PrivateKey(key_text, key, NULL, NULL, 0, NULL, NULL);
    X509_NAME_free(name);
    X509_free(certificate);
    EVP_PKEY_free(key);
}

static void set_up_file(cc_plan *making, const char *name, BIO *text)
{
    char *data = NULL;
    size_t size = (size_t)BIO_get_mem_data(text, &data);
    host->setup_file(making, "then", text_bytes(name), (cc_bytes){(const uint8_t *)data, size});
}

void set_up_certificate(cc_plan *making)
{
    pthread_once(&once, make_pair);
    if (!is_made) {
        host->reject(making, "then", "OpenSSL could not make a certificate for starttls");
        return;
    }
    set_up_file(making, "cert.pem", certificate_text);
    set_up_file(making, "key.pem", key_text);
}
