#include "speaker.h"

#include <string.h>

enum { BGP_VERSION = 4 };

static bool sends_type(source in, uint8_t type)
{
    const cc_value *messages = at(in, "messages");
    for (size_t i = 0; i < host->length(messages); i++)
        if (host->integer(host->member(host->element(messages, i), "type"), -1) == type)
            return true;
    return false;
}

void put_extra_messages(writer *out, source in, const char *state)
{
    for (size_t i = 0; i < host->length(at(in, "messages")); i++) {
        source message = element_at(in, "messages", i);
        if (strcmp(host->text(at(message, "state"), "Established"), state) != 0)
            continue;
        uint8_t type = (uint8_t)number_at(message, "type", 0);
        length_field length = begin_framed(out, type, message);
        put_bytes(out, bytes_at(message, "body"));
        end_as_given(out, length, message, "length");
    }
    check_fit(in, "messages", out);
}

static void put_default_capabilities(writer *out, source open, uint32_t as, family_set families)
{
    for (family kind = IPV4; kind < FAMILY_COUNT; kind++)
        if (families & FAMILY_BIT(kind)) {
            put_number(out, 2, MULTIPROTOCOL_CAPABILITY << 8 | 4);
            put_family(out, kind);
        }
    put_number(out, 2, REFRESH_CAPABILITY << 8);
    if (host->boolean(at(open, "fourOctetAS"), true)) {
        put_number(out, 2, FOUR_OCTET_AS_CAPABILITY << 8 | 4);
        put_number(out, 4, as);
    }
}

static void put_given_capabilities(writer *out, source open, const char *key)
{
    for (size_t i = 0; i < host->length(at(open, key)); i++) {
        source given = element_at(open, key, i);
        put_number(out, 1, number_at(given, "code", 0));
        length_field length = begin_block(out, 1);
        put_bytes(out, bytes_at(given, "value"));
        end_as_given(out, length, given, "length");
    }
}

static void put_capabilities(writer *out, source open, uint32_t as, family_set families)
{
    const cc_value *given = at(open, "capabilities"), *more = at(open, "moreCapabilities");
    if (given && host->length(given) + host->length(more) == 0)
        return;
    put_number(out, 1, CAPABILITIES_PARAMETER);
    length_field parameter = begin_block(out, 1);
    if (!given)
        put_default_capabilities(out, open, as, families);
    put_given_capabilities(out, open, "capabilities");
    put_given_capabilities(out, open, "moreCapabilities");
    end_block(out, parameter);
    check_fit(open, more ? "moreCapabilities" : "capabilities", out);
}

static offer put_open(writer *out, source in, node self, uint32_t as, family_set families)
{
    source open = part_at(in, "open");
    address identifier = node_address(self, IPV4);
    if (at(open, "identifier") &&
        (!parse_address(host->text(at(open, "identifier"), ""), &identifier) ||
         identifier.family != IPV4))
        refuse(open, "identifier", "must be dotted, such as 10.0.0.1");

    length_field message = begin_framed(out, OPEN, open);
    size_t body = out->size;
    put_number(out, 1, number_at(open, "version", BGP_VERSION));
    put_number(out, 2, number_at(open, "myAS", as > UINT16_MAX ? AS_TRANS : as));
    put_number(out, 2, number_at(open, "holdTime", DEFAULT_HOLD_TIME));
    put_bytes(out, address_bytes(&identifier));
    length_field parameters = begin_block(out, 1);
    put_capabilities(out, open, as, families);
    put_bytes(out, bytes_at(open, "moreParameters"));
    end_as_given(out, parameters, open, "parametersLength");
    end_as_given(out, message, open, "length");
    check_fit(in, "open", out);
    offer offered = read_offer(rest_from(written(out), body));
    if (at(open, "fourOctetAS") &&
        host->boolean(at(open, "fourOctetAS"), true) != (offered.as_width == 4))
        refuse(open, "fourOctetAS", "disagrees with the capabilities that are given");
    return offered;
}

speaker write_speaker(source in, node self, uint32_t as, family_set families)
{
    speaker lines = {.notifies = sends_type(in, NOTIFICATION)};
    writer out = WRITER(MAX_MESSAGE_SIZE);
    put_extra_messages(&out, in, "OpenSent");
    lines.offered = put_open(&out, in, self, as, families);
    /* The answer to the case's own ROUTE-REFRESH could be taken for the answer to the driver's. */
    lines.offered.refresh &= !sends_type(in, ROUTE_REFRESH);
    lines.after_open = keep_written(in.plan, &out);
    out.size = 0;
    put_extra_messages(&out, in, "OpenConfirm");
    put_message(&out, KEEPALIVE, (cc_bytes){0});
    check_fit(in, "messages", &out);
    lines.after_keepalive = keep_written(in.plan, &out);
    return lines;
}
