#include "faults.h"

#include "ranges.h"

#include <ctype.h>

typedef enum {
    CONTENT_AFTER_HEAD,
    CONTENT_AFTER_204_OR_304,
    SURPLUS,
    CUT_SHORT,
    BAD_CHUNK,
    BAD_STATUS_LINE,
    BAD_FIELD_LINE,
    BAD_LENGTH,
    LENGTH_WITH_CODING,
    LENGTH_WITHOUT_CONTENT,
    CODING_WITHOUT_CONTENT,
    CODING_TO_OLD_CLIENT,
    INTERIM_TO_OLD_CLIENT,
    OTHER_LENGTH_THAN_GET,
    BAD_DATE,
    BAD_ENTITY_TAG,
    NO_ALLOW,
    NO_CHALLENGE,
    UNASKED_RANGE,
    NO_RANGE,
    BAD_RANGE,
    WRONG_COMPLETE_LENGTH,
    WRONG_RANGE_CONTENT,
    RANGE_BESIDE_PARTS,
    PARTS_FOR_ONE_RANGE,
    UNCLOSED_PARTS,
    FAULT_COUNT
} fault;

static const struct {
    unsigned rfc;
    const char *section, *does;
    bool framing;
} rules[FAULT_COUNT] = {
    [CONTENT_AFTER_HEAD] = {9110, "9.3.2", "send content in its answer to HEAD", true},
    [CONTENT_AFTER_204_OR_304] = {9112, "6.3", "send content with a 204 or 304", true},
    [SURPLUS] = {9112, "6.3", "send more content than its response announces", true},
    [CUT_SHORT] = {9112, "6.3", "send less content than its response announces", true},
    [BAD_CHUNK] = {9112, "7.1", "send a malformed chunk", true},
    [BAD_STATUS_LINE] = {9112, "4", "send a malformed status line", false},
    [BAD_FIELD_LINE] = {9112, "5", "send a malformed field line", false},
    [BAD_LENGTH] = {9110, "8.6", "send a Content-Length that is not one number", true},
    [LENGTH_WITH_CODING] = {9112, "6.2", "send Content-Length beside Transfer-Encoding", true},
    [LENGTH_WITHOUT_CONTENT] = {9110, "8.6", "send Content-Length with a 1xx or 204", false},
    [CODING_WITHOUT_CONTENT] = {9112, "6.1", "send Transfer-Encoding with a 1xx or 204", false},
    [CODING_TO_OLD_CLIENT] = {9112, "6.1", "send Transfer-Encoding to an HTTP/1.0 client", true},
    [INTERIM_TO_OLD_CLIENT] = {9110, "15.2", "send a 1xx response to an HTTP/1.0 client", false},
    [OTHER_LENGTH_THAN_GET] = {9110, "8.6",
                               "give another Content-Length than the file's to HEAD or with a 304",
                               false},
    [BAD_DATE] = {9110, "5.6.7", "send a date that is not in the required format", false},
    [BAD_ENTITY_TAG] = {9110, "8.8.3", "send a malformed ETag", false},
    [NO_ALLOW] = {9110, "15.5.6", "answer 405 without an Allow field", false},
    [NO_CHALLENGE] = {9110, "15.5.2", "answer 401 without a WWW-Authenticate field", false},
    [UNASKED_RANGE] = {9110, "15.3.7", "answer 206 to a request that asks for no range", false},
    [NO_RANGE] = {9110, "15.3.7", "send a range without a Content-Range", false},
    [BAD_RANGE] = {9110, "14.4", "send an impossible Content-Range", false},
    [WRONG_COMPLETE_LENGTH] = {9110, "14.4", "misstate the file's length in Content-Range", false},
    [WRONG_RANGE_CONTENT] = {9110, "15.3.7", "send other bytes than its Content-Range names",
                             false},
    [RANGE_BESIDE_PARTS] = {9110, "15.3.7.2",
                            "put Content-Range in the head of a multipart response", false},
    [PARTS_FOR_ONE_RANGE] = {9110, "15.3.7.2",
                             "answer a request for one range with multipart content", false},
    [UNCLOSED_PARTS] = {9110, "14.6", "send multipart content without its closing boundary",
                        false}};

typedef struct {
    const request *sent;
    const answer *given;
    cc_bytes head;
    int status;
    const served_file *file; /* the one that the response must be about, as it is stored; or NULL */
    bool found[FAULT_COUNT];
} inspection;

/* In `form`, 9 stands for a digit, A for a capital and a for a small letter. */
static bool has_form(cc_bytes text, const char *form)
{
    bool fits = text.size == strlen(form);
    for (size_t i = 0; fits && i < text.size; i++)
        fits = form[i] == '9'   ? isdigit(text.data[i])
               : form[i] == 'A' ? isupper(text.data[i])
               : form[i] == 'a' ? islower(text.data[i])
                                : form[i] == (char)text.data[i];
    return fits;
}

bool is_fixed_date(cc_bytes value)
{
    return has_form(value, "Aaa, 99 Aaa 9999 99:99:99 GMT");
}

bool is_entity_tag(cc_bytes value)
{
    cc_bytes tag = rest_from(value, has_form(first_bytes(value, 2), "W/") ? 2 : 0);
    return tag.size >= 2 && tag.data[0] == '"' && tag.data[tag.size - 1] == '"' &&
           span_until(rest_from(tag, 1), "\" \t") == tag.size - 2;
}

/* Other control bytes are not valid either, but no recipient is at risk from them. */
static bool is_clean_line(cc_bytes line)
{
    return line.size >= 2 && span_until(line, "\r") == line.size - 2 &&
           !memchr(line.data, 0, line.size);
}

static bool is_field_line(const field_line *field)
{
    for (size_t i = 0; i < field->name.size; i++)
        if (!isgraph(field->name.data[i]) || strchr("\"(),/;<=>?@[\\]{}", field->name.data[i]))
            return false;
    return field->name.size && field->line.data[field->name.size] == ':' &&
           is_clean_line(field->line);
}

static bool is_named(const field_line *field, const char *name)
{
    return same_but_for_case(field->name, text_bytes(name));
}

/* Reads one head from `in`. */
static void inspect_head(inspection *self, reader *in)
{
    bool *found = self->found;
    cc_bytes start = in->rest, line = take_line(in);
    found[BAD_STATUS_LINE] |= !has_form(first_bytes(line, 13), "HTTP/9.9 999 ") ||
                              !is_clean_line(first_bytes(start, start.size - in->rest.size));
    reader code = read_from(trimmed(rest_from(line, span_until(line, " "))));
    uint64_t status = take_decimal(&code), length = 0;
    bool has_length = false, has_coding = false;
    for (field_line field; take_field_line(in, &field);) {
        found[BAD_FIELD_LINE] |= !is_field_line(&field);
        has_coding |= is_named(&field, "transfer-encoding");
        if (is_named(&field, "date") || is_named(&field, "last-modified"))
            found[BAD_DATE] |= !is_fixed_date(field.value);
        found[BAD_ENTITY_TAG] |= is_named(&field, "etag") && !is_entity_tag(field.value);
        if (!is_named(&field, "content-length"))
            continue;
        reader digits = read_from(field.value);
        length = take_decimal(&digits);
        found[BAD_LENGTH] |= has_length || digits.failed || digits.rest.size;
        has_length = true;
    }
    bool is_empty = status < 200 || status == 204;
    found[LENGTH_WITH_CODING] |= has_length && has_coding;
    found[LENGTH_WITHOUT_CONTENT] |= has_length && is_empty;
    found[CODING_WITHOUT_CONTENT] |= has_coding && is_empty;
    found[CODING_TO_OLD_CLIENT] |= has_coding && self->sent->is_version_1_0;
    found[INTERIM_TO_OLD_CLIENT] |= status < 200 && self->sent->is_version_1_0;
    if (has_length && self->file && (status == 304 || (status == 200 && self->sent->is_head)))
        found[OTHER_LENGTH_THAN_GET] |= length != self->file->content.size;
}

/* A server that refuses a request unread cannot know its method. */
static bool may_be_unread(int status)
{
    return status == 400 || status == 408 || status == 414 || status == 431 || status == 501 ||
           status == 505;
}

static void inspect_framing(inspection *self)
{
    const answer *given = self->given;
    self->found[BAD_CHUNK] = given->has_bad_chunk;
    if (self->sent->is_head)
        self->found[CONTENT_AFTER_HEAD] = given->has_surplus && !may_be_unread(self->status);
    else if (self->status == 204 || self->status == 304)
        self->found[CONTENT_AFTER_204_OR_304] = given->has_surplus;
    else
        self->found[SURPLUS] = given->has_surplus && !given->has_bad_chunk;
    self->found[CUT_SHORT] = given->is_cut_short && !given->has_bad_chunk;
}

static void inspect_range(inspection *self, const range_part *part)
{
    content_range range = content_range_read(part->stated);
    const served_file *file = self->file;
    if (!part->stated.data)
        self->found[NO_RANGE] = true;
    else if (!range.is_valid || (range.is_unsatisfied && self->status == 206))
        self->found[BAD_RANGE] = true;
    else if (file && range.has_length && range.length != file->content.size)
        self->found[WRONG_COMPLETE_LENGTH] = true;
    else if (self->status == 206 && self->sent->is_get && answer_is_complete(self->given) &&
             !self->given->has_surplus)
        self->found[WRONG_RANGE_CONTENT] |=
            part->content.size - 1 != range.last - range.first ||
            (file && !same_bytes(part->content, first_bytes(rest_from(file->content, range.first),
                                                            part->content.size)));
}

static void inspect_ranges(inspection *self)
{
    range_parts parts = range_parts_of(self->given);
    if (self->status == 416 && parts.stated.data)
        inspect_range(self, &(range_part){.stated = parts.stated});
    if (self->status != 206)
        return;
    bool is_multipart = parts.boundary.size;
    self->found[UNASKED_RANGE] = !self->sent->may_ask_range;
    self->found[RANGE_BESIDE_PARTS] = is_multipart && parts.stated.data;
    self->found[PARTS_FOR_ONE_RANGE] = is_multipart && !self->sent->may_ask_ranges;
    if (is_multipart && (self->sent->is_head || !answer_is_complete(self->given)))
        return;
    for (range_part part; take_range_part(&parts, &part) && !parts.is_unclosed;)
        inspect_range(self, &part);
    self->found[UNCLOSED_PARTS] = parts.is_unclosed;
}

void find_faults(cc_exchange *exchange, const request *sent, const answer *given)
{
    inspection self = {.sent = sent,
                       .given = given,
                       .head = answer_final_head(given),
                       .status = given->reply.status};
    /* A 304 need not repeat the coding of the 200 that it stands for. */
    bool may_be_coded = field_value(self.head, "content-encoding").data ||
                        field_value(sent->wire, "accept-encoding").data;
    self.file = may_be_coded ? NULL : sent->named;
    for (reader in = read_from(written(&given->heads)); in.rest.size;)
        inspect_head(&self, &in);
    inspect_framing(&self);
    inspect_ranges(&self);
    self.found[NO_ALLOW] = self.status == 405 && !field_value(self.head, "allow").data;
    self.found[NO_CHALLENGE] =
        self.status == 401 && !field_value(self.head, "www-authenticate").data;
    for (size_t i = 0; i < FAULT_COUNT; i++)
        if (self.found[i])
            host->fault(exchange, &(cc_rule){.rfc = rules[i].rfc,
                                             .section = rules[i].section,
                                             .level = "MUST",
                                             .harm = "bad reply",
                                             .does = rules[i].does,
                                             .framing = rules[i].framing});
}
