/* Decoding a field block with libnghttp2, and RFC 9113's rules for the fields in it. */
#ifndef HTTP2_SECTION_H
#define HTTP2_SECTION_H

#include "../http-stream/syntax.h"
#include "rules.h"

#include <nghttp2/nghttp2.h>

typedef enum section_kind { REQUEST_HEAD, RESPONSE_HEAD, TRAILERS } section_kind;
enum { METHOD, SCHEME, PATH, HOST_AND_PORT, STATUS, PSEUDO_FIELDS };

/* Its bytes point into the fields that were checked. */
typedef struct section {
    rule flaw;
    bool has_protocol; /* RFC 8441 */
    bool is_odd;       /* a recipient may have its reasons to refuse it */
    cc_bytes pseudo[PSEUDO_FIELDS];
    unsigned seen; /* a bit for each of those */
    int status;
    bool has_length, lengths_differ, has_bad_length;
    uint64_t length;
} section;

typedef enum decoding { DECODED, NOT_HPACK, TOO_MANY_FIELDS, LATE_SIZE_UPDATE } decoding;

nghttp2_hd_inflater *decoder_new(void);
/* Adds names and values by turns, as a deed has them, until `fields` is `most` bytes long. */
decoding decode_block(nghttp2_hd_inflater *decoder, cc_bytes block, writer *fields, size_t most);
/* False at the end. */
bool take_decoded(reader *fields, field *out);
section check_section(cc_bytes fields, section_kind kind);

#endif
