#include "header.h"

#include "request.h"

static bool is_blank(uint8_t octet)
{
    return octet == ' ' || octet == '\t' || octet == '\r' || octet == '\n';
}

static size_t count_blanks(cc_bytes text)
{
    size_t count = 0;
    while (count < text.size && is_blank(text.data[count]))
        count++;
    return count;
}

cc_bytes header_of(cc_bytes content)
{
    size_t size = 0;
    for (size_t line; (line = first_line(rest_from(content, size)).size) > 2;)
        size += line;
    return first_bytes(content, size);
}

cc_bytes body_of(cc_bytes content)
{
    cc_bytes rest = rest_from(content, header_of(content).size);
    return rest_from(rest, first_line(rest).size);
}

/* With the lines that continue it. */
static cc_bytes first_field(cc_bytes header)
{
    size_t size = first_line(header).size;
    while (size < header.size && (header.data[size] == ' ' || header.data[size] == '\t'))
        size += first_line(rest_from(header, size)).size;
    return first_bytes(header, size);
}

static bool has_name(cc_bytes field)
{
    size_t size = 0;
    while (field.data[size] > ' ' && field.data[size] < 0x7f && field.data[size] != ':')
        size++;
    return size && field.data[size] == ':';
}

bool has_sound_header(cc_bytes content)
{
    cc_bytes header = header_of(content), field;
    if (!header.size || header.size == content.size)
        return false;
    for (; (field = first_field(header)).size; header = rest_from(header, field.size))
        if (!has_name(field))
            return false;
    return true;
}

bool is_notice(cc_bytes header, cc_bytes sent)
{
    for (cc_bytes field; (field = first_field(header)).size; header = rest_from(header, field.size))
        if ((begins_with(field, "Auto-Submitted:") || has_word(field, "multipart/report")) &&
            !contains(sent, field))
            return true;
    return false;
}

static void put_steady_trace(writer *out, cc_bytes field)
{
    const uint8_t *semicolon = memrchr(field.data, ';', field.size);
    cc_bytes rest = first_bytes(field, semicolon ? (size_t)(semicolon - field.data) : field.size);
    for (bool is_id = false; rest.size;) {
        size_t size = 0;
        while (size < rest.size && !is_blank(rest.data[size]))
            size++;
        cc_bytes word = first_bytes(rest, size), after = rest_from(rest, size);
        put_bytes(out, is_id ? LITERAL("*") : word);
        put_bytes(out, first_bytes(after, count_blanks(after)));
        is_id = same_but_for_case(word, LITERAL("id"));
        rest = rest_from(after, count_blanks(after));
    }
    if (semicolon)
        put_bytes(out, LITERAL("; *\r\n"));
}

static bool is_added_by_servers(cc_bytes field)
{
    return begins_with(field, "Return-Path:") || begins_with(field, "Received:") ||
           begins_with(field, "Date:") || begins_with(field, "Message-ID:");
}

static void put_added_field(writer *out, cc_bytes field, fault_list *found)
{
    cc_bytes name = first_bytes(field, span_until(field, ":") + 1);
    cc_bytes value = rest_from(field, name.size);
    if (begins_with(field, "Return-Path:")) {
        value = rest_from(value, count_blanks(value));
        if (!begins_with(value, "<") || !contains(value, LITERAL(">")))
            add_fault(found, BARE_RETURN_PATH, 0);
        put_bytes(out, field);
    } else if (begins_with(field, "Received:")) {
        put_steady_trace(out, field);
    } else {
        put_bytes(out, name);
        put_bytes(out, LITERAL(" *\r\n"));
    }
}

void put_steady_header(writer *out, cc_bytes header, cc_bytes sent, fault_list *found)
{
    for (cc_bytes field; (field = first_field(header)).size;) {
        if (is_added_by_servers(field) && !contains(sent, first_bytes(field, field.size - 2)))
            put_added_field(out, field, found);
        else
            put_bytes(out, field);
        header = rest_from(header, field.size);
    }
}
