#include "answer.h"

#include <ctype.h>

static bool ends_in_crlf(cc_bytes line)
{
    return line.size >= 2 && line.data[line.size - 2] == '\r';
}

static bool is_chunk_line(response_stage stage, cc_bytes line)
{
    if (stage == AT_CHUNK_END)
        return same_bytes(line, LITERAL("\r\n"));
    size_t digits = 0;
    while (isxdigit(line.data[digits]))
        digits++;
    return digits && strchr("\r; \t", line.data[digits]) && ends_in_crlf(line);
}

static const char *framing_at(response_stage stage, const response *reply)
{
    if (stage == AT_CHUNK_SIZE)
        return "chunked";
    if (stage == IN_BODY_UNTIL_CLOSE)
        return "close";
    return reply->has_length && reply->status != 204 && reply->status != 304 ? "length" : "none";
}

size_t answer_read(answer *self, cc_bytes data, bool has_no_content)
{
    response_stage stage = self->reply.stage;
    response_part part = response_read(&self->reply, data);
    cc_bytes used = first_bytes(data, part.size);
    if (stage == AT_STATUS_LINE && part.size)
        self->final_at = self->heads.size;
    if (stage == AT_STATUS_LINE || stage == AT_FIELD)
        put_bytes(&self->heads, used);
    else if (part.kind == BODY_PART)
        put_bytes(&self->content, part.value);
    else if (part.size && (stage == AT_CHUNK_SIZE || stage == AT_CHUNK_END))
        self->has_bad_chunk |= !is_chunk_line(stage, used);
    if (part.kind == END_OF_HEAD) {
        self->has_head = true;
        self->reply.stage = has_no_content ? COMPLETE : self->reply.stage;
        self->framing = has_no_content ? "none" : framing_at(self->reply.stage, &self->reply);
    }
    return part.size;
}

bool answer_is_complete(const answer *self)
{
    return self->reply.stage == COMPLETE;
}

cc_bytes answer_final_head(const answer *self)
{
    return rest_from(written(&self->heads), self->final_at);
}

void answer_free(answer *self)
{
    writer_free(&self->heads);
    writer_free(&self->content);
}

reader field_lines_of(cc_bytes head)
{
    reader in = read_from(head);
    take_line(&in);
    return in;
}

bool take_field_line(reader *in, field_line *out)
{
    cc_bytes before = in->rest, line = take_line(in);
    out->line = first_bytes(before, before.size - in->rest.size);
    out->name = first_bytes(line, span_until(line, ":"));
    out->value = trimmed(rest_from(line, out->name.size + 1));
    return line.size > 0;
}

cc_bytes field_value(cc_bytes head, const char *name)
{
    reader in = field_lines_of(head);
    for (field_line field; take_field_line(&in, &field);)
        if (same_but_for_case(field.name, text_bytes(name)))
            return field.value;
    return (cc_bytes){0};
}

uint64_t take_decimal(reader *in)
{
    uint64_t number = 0;
    in->failed |= !in->rest.size || !isdigit(in->rest.data[0]);
    while (in->rest.size && isdigit(in->rest.data[0])) {
        unsigned digit = take_number(in, 1) - '0';
        number = number >= UINT64_MAX / 10 ? UINT64_MAX : number * 10 + digit;
    }
    return number;
}
