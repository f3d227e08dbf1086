/* The layout of a DNS message (RFC 1035, 4.1). */
#ifndef DNS_LAYOUT_H
#define DNS_LAYOUT_H

/* Ahead of ldns, which would otherwise define a bool of its own. */
#include <stdbool.h>

#include <ldns/ldns.h>

enum { ID_AT = 0, FLAGS_AT = 2, COUNTS_AT = 4, ADDITIONAL_COUNT_AT = 10, HEADER_SIZE = 12 };
enum { TYPE_AND_CLASS_SIZE = 4, LENGTH_SIZE = 2, PLAIN_DATAGRAM_LIMIT = 512 };

enum {
    FLAG_QR = 0x8000,
    OPCODE_BITS = 0x7800,
    OPCODE_SHIFT = 11,
    FLAG_AA = 0x0400,
    FLAG_TC = 0x0200,
    FLAG_RD = 0x0100,
    FLAG_RA = 0x0080,
    FLAG_Z = 0x0040,
    FLAG_AD = 0x0020,
    FLAG_CD = 0x0010,
    RCODE_BITS = 0x000f
};

/* The header's bits, as cases and observations name them. */
static const struct {
    const char *name;
    unsigned bit;
} HEADER_FLAGS[] = {{"qr", FLAG_QR}, {"aa", FLAG_AA}, {"tc", FLAG_TC}, {"rd", FLAG_RD},
                    {"ra", FLAG_RA}, {"z", FLAG_Z},   {"ad", FLAG_AD}, {"cd", FLAG_CD}};

typedef enum { QUESTION, ANSWER, AUTHORITY, ADDITIONAL, SECTION_COUNT } section;

static const char *const SECTION_NAMES[] = {"question", "answer", "authority", "additional"};

/* The top bit of an OPT record's flags (RFC 3225, 3). */
enum { DNSSEC_OK = 0x8000 };

#endif
