#include "name.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Reads what follows a backslash. Returns the octet, or -1. */
static int read_escape(cc_bytes text, size_t *at)
{
    if (*at == text.size)
        return -1;
    if (!isdigit(text.data[*at]))
        return text.data[(*at)++];
    int value = 0;
    for (int digits = 0; digits < 3; digits++) {
        if (*at == text.size || !isdigit(text.data[*at]))
            return -1;
        value = value * 10 + (text.data[(*at)++] - '0');
    }
    return value <= UINT8_MAX ? value : -1;
}

const char *name_parse(cc_bytes text, wire_name *name)
{
    if (text.size == 0)
        return "is empty; the root is \".\"";
    bool is_root = text.size == 1 && text.data[0] == '.';
    name->size = 0;
    for (size_t at = 0; at < text.size && !is_root; at++) {
        size_t length_at = name->size++;
        while (at < text.size && text.data[at] != '.') {
            int octet = text.data[at++];
            if (octet == '\\' && (octet = read_escape(text, &at)) < 0)
                return "has a backslash that is neither \\X nor \\000 to \\255";
            if (name->size - length_at > MAX_LABEL_SIZE)
                return "has a label of more than 63 octets";
            if (name->size + 1 >= MAX_NAME_SIZE)
                return "has more than 255 octets";
            name->octets[name->size++] = (uint8_t)octet;
        }
        if (name->size - length_at == 1)
            return "has an empty label";
        name->octets[length_at] = (uint8_t)(name->size - length_at - 1);
    }
    name->octets[name->size++] = 0;
    return NULL;
}

bool name_read(cc_bytes message, size_t *at, wire_name *name)
{
    enum { POINTER = 0xc0, MOST_POINTERS = 256 };
    size_t next = *at, pointers = 0;
    name->size = 0;
    while (next < message.size) {
        size_t length = message.data[next];
        if (length >= POINTER && next + 1 < message.size && pointers < MOST_POINTERS) {
            if (pointers++ == 0)
                *at = next + 2;
            next = (length - POINTER) << 8 | message.data[next + 1];
            if (next == 0)
                return false;
            continue;
        }
        if (length > MAX_LABEL_SIZE || next + length >= message.size ||
            name->size + length >= MAX_NAME_SIZE)
            return false;
        memcpy(name->octets + name->size, message.data + next, length + 1);
        name->size += length + 1;
        next += length + 1;
        if (length == 0) {
            *at = pointers ? *at : next;
            return true;
        }
    }
    return false;
}

static size_t format_octet(uint8_t octet, name_escapes escapes, char *text)
{
    if ((octet < 'a' || octet > 'z') && !isalnum(octet) && octet != '-' && octet != '_' &&
        octet != '*') {
        if (escapes == ESCAPE_ALL_PUNCTUATION || octet <= ' ' || octet > '~')
            return (size_t)snprintf(text, sizeof "\\255", "\\%03u", octet);
        if (strchr("\"$().;@\\", octet))
            return (size_t)snprintf(text, sizeof "\\.", "\\%c", octet);
    }
    *text = (char)octet;
    return 1;
}

size_t name_format(cc_bytes name, name_escapes escapes, char text[MAX_NAME_TEXT])
{
    size_t size = 0;
    for (const uint8_t *label = name.data; *label; label += *label + 1) {
        for (size_t i = 1; i <= *label; i++)
            size += format_octet(label[i], escapes, text + size);
        text[size++] = '.';
    }
    if (size == 0)
        text[size++] = '.';
    text[size] = '\0';
    return size;
}

/* Length octets are below 'A', so they need no care. */
void name_lower(uint8_t *octets, size_t size)
{
    for (size_t i = 0; i < size; i++)
        octets[i] = lower_case(octets[i]);
}

bool name_is_within(cc_bytes name, cc_bytes ancestor)
{
    while (name.size > ancestor.size)
        name = rest_from(name, (size_t)name.data[0] + 1);
    return same_but_for_case(name, ancestor);
}
