#include "hello.h"

#include "identity.h"
#include "parameters.h"

const uint8_t retry_request_random[RANDOM_SIZE] = {
    0xcf, 0x21, 0xad, 0x74, 0xe5, 0x9a, 0x61, 0x11, 0xbe, 0x1d, 0x8c, 0x02, 0x1e, 0x65, 0xb8, 0x91,
    0xc2, 0xa2, 0x11, 0x16, 0x7a, 0xbb, 0x8c, 0x5e, 0x07, 0x9e, 0x09, 0xe2, 0xc8, 0xa8, 0x33, 0x9c};

static void put_parameter(writer *out, const field_set *changes, unsigned id, cc_bytes value)
{
    if (changes->dropped_parameters >> id & 1)
        return;
    put_varint(out, id);
    put_sized(out, value);
}

static void put_limit(writer *out, const field_set *changes, unsigned id, uint64_t limit)
{
    writer value = {0};
    put_varint(&value, limit);
    put_parameter(out, changes, id, written(&value));
    writer_free(&value);
}

static void put_parameters(writer *out, bool server, const hello_values *values,
                           const field_set *changes)
{
    if (server) {
        put_parameter(out, changes, ORIGINAL_DESTINATION_ID, values->original_id);
        put_limit(out, changes, MAX_STREAM_DATA_REMOTE, STREAM_WINDOW);
        put_limit(out, changes, MAX_STREAMS_BIDI, 1);
    }
    put_parameter(out, changes, INITIAL_SOURCE_ID, values->source_id);
    put_limit(out, changes, MAX_STREAM_DATA_LOCAL, STREAM_WINDOW);
    put_limit(out, changes, MAX_STREAM_DATA_UNI, STREAM_WINDOW);
    put_limit(out, changes, MAX_DATA, CONNECTION_WINDOW);
    /* An HTTP/3 peer opens three one-way streams at once, and fails if it may not. */
    put_limit(out, changes, MAX_STREAMS_UNI, 3);
    put_limit(out, changes, MAX_IDLE_TIMEOUT, IDLE_TIMEOUT_MS);
    put_bytes(out, changes->content[FIELD_PARAMETERS]);
}

static field_set usual_fields(message_kind kind, const hello_values *values)
{
    field_set usual = {0};
    field_give(&usual, FIELD_LEGACY_VERSION, LITERAL("\x03\x03"));
    field_give(&usual, FIELD_RANDOM, values->random);
    field_give(&usual, FIELD_SESSION_ID, values->session_id);
    field_give(&usual, FIELD_CIPHER_SUITES, values->cipher_suite);
    field_give(&usual, FIELD_COMPRESSION, LITERAL("\x00"));
    field_give(&usual, FIELD_VERSIONS, LITERAL("\x03\x04"));
    if (values->key_share.size > 0)
        field_give(&usual, FIELD_KEY_SHARE, values->key_share);
    if (values->cookie.size > 0)
        field_give(&usual, FIELD_COOKIE, values->cookie);
    if (kind != IN_RETRY_REQUEST)
        field_give(&usual, FIELD_ALPN, LITERAL("\x02h3"));
    if (kind != IN_CLIENT_HELLO)
        return usual;
    field_give(&usual, FIELD_CIPHER_SUITES, LITERAL("\x13\x01\x13\x02\x13\x03"));
    field_give(&usual, FIELD_SERVER_NAME, LITERAL("\x00\x00\x0c" SERVER_NAME));
    field_give(&usual, FIELD_GROUPS, LITERAL("\x00\x1d\x00\x17"));
    field_give(&usual, FIELD_SIGNATURES,
               LITERAL("\x04\x03\x08\x04\x04\x01\x05\x03\x08\x05\x08\x07"));
    field_give(&usual, FIELD_PSK_MODES, LITERAL("\x01"));
    return usual;
}

static void put_field(writer *out, message_kind kind, const field_set *fields, field_id id)
{
    const field_rule *rule = &field_rules[id];
    if (fields->state[id] != FIELD_GIVEN || !(rule->messages & kind))
        return;
    size_t wrapper = rule->extension == NO_EXTENSION ? 0 : 2;
    put_number(out, wrapper, (uint64_t)rule->extension);
    length_field length = begin_block(out, wrapper);
    put_block(out, kind == IN_CLIENT_HELLO ? rule->client_prefix : rule->server_prefix,
              fields->content[id]);
    end_block(out, length);
}

static void put_fields(writer *out, message_kind kind, const field_set *fields, field_id first,
                       field_id last)
{
    for (field_id id = first; id <= last; id++)
        put_field(out, kind, fields, id);
}

void hello_write(writer *out, message_kind kind, const hello_values *values,
                 const field_set *changes)
{
    field_set fields = usual_fields(kind, values);
    fields_overlay(&fields, changes);
    writer encoded = {0};
    put_parameters(&encoded, kind != IN_CLIENT_HELLO, values, changes);
    if (fields.state[FIELD_PARAMETERS] != FIELD_REMOVED)
        field_give(&fields, FIELD_PARAMETERS, written(&encoded));

    put_fields(out, kind, &fields, FIELD_LEGACY_VERSION, FIELD_COMPRESSION);
    if (fields.state[FIELD_EXTENSIONS] == FIELD_UNSET || kind == IN_ENCRYPTED_EXTENSIONS) {
        length_field length = begin_block(out, 2);
        put_fields(out, kind, &fields, FIELD_SERVER_NAME, FIELD_ENCRYPTED_EXTENSIONS);
        end_block(out, length);
    }
    put_fields(out, kind, &fields, FIELD_EXTENSIONS, FIELD_TRAILING_DATA);
    writer_free(&encoded);
}
