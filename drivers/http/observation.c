#include "observation.h"

#include "faults.h"
#include "kit/json_text.h"
#include "kit/uri.h"
#include "ranges.h"

enum { MAX_LOCATION = 4096, MAX_SHOWN = 1024, MAX_LISTED = 100 };

static const served_file *file_served(const request *sent, const answer *given)
{
    cc_bytes content = written(&given->content);
    /* Many answers are empty, so that names only the file that was asked for. */
    if (sent->named && same_bytes(sent->named->content, content))
        return content.size || (sent->is_get && given->reply.status == 200) ? sent->named : NULL;
    for (size_t i = 0; content.size && i < sent->file_count; i++)
        if (same_bytes(sent->files[i].content, content))
            return &sent->files[i];
    return NULL;
}

static void put_resolved_uri(writer *out, const request *sent, const answer *given)
{
    int class = given->reply.status / 100;
    cc_bytes location =
        class == 3 ? field_value(answer_final_head(given), "location") : (cc_bytes){0};
    const served_file *file = class == 2 ? file_served(sent, given) : NULL;
    if (location.data && location.size <= MAX_LOCATION)
        put_json_bytes(out, path_and_query(location));
    else if (file)
        put_json_bytes(out, file->path);
    else
        put_bytes(out, LITERAL("null"));
}

/* Some servers list their methods in a hash table's order. */
static void put_sorted_list(writer *out, cc_bytes list)
{
    text_set elements = {0};
    for (; list.size; list = rest_from(list, span_until(list, ",") + 1))
        add_text(&elements, trimmed(first_bytes(list, span_until(list, ","))));
    cc_value *sorted = sorted_array(&elements);
    for (size_t i = 0; i < host->length(sorted); i++) {
        put_bytes(out, text_bytes(i ? ", " : ""));
        put_bytes(out, text_bytes(host->text(host->element(sorted, i), "?")));
    }
    host->release(sorted);
}

/* What differs from one run to the next becomes a star. */
static void put_steady_value(writer *out, const field_line *field, bool is_multipart)
{
    cc_bytes name = written(out), value = field->value;
    bool is_tag = same_bytes(name, LITERAL("etag: ")) && is_entity_tag(value);
    if (is_tag) {
        put_bytes(out, first_bytes(value, span_until(value, "\"")));
        put_bytes(out, LITERAL("\"*\""));
    } else if (same_bytes(name, LITERAL("allow: "))) {
        put_sorted_list(out, first_bytes(value, MAX_SHOWN));
    } else if (same_bytes(name, LITERAL("location: "))) {
        put_bytes(out, path_and_query(value));
    } else if (is_multipart && same_bytes(name, LITERAL("content-type: "))) {
        put_bytes(out, LITERAL("multipart/byteranges; boundary=*"));
    } else if ((is_fixed_date(value) && !same_bytes(name, LITERAL("last-modified: "))) ||
               (is_multipart && same_bytes(name, LITERAL("content-length: ")))) {
        put_bytes(out, LITERAL("*"));
    } else {
        put_bytes(out, first_bytes(value, MAX_SHOWN));
    }
}

static void put_fields(writer *out, cc_bytes head, bool is_multipart)
{
    put_bytes(out, LITERAL("["));
    writer line = WRITER(2 * MAX_SHOWN);
    reader in = field_lines_of(head);
    field_line field;
    for (size_t count = 0; count < MAX_LISTED && take_field_line(&in, &field); count++) {
        line.size = 0;
        put_bytes(&line, first_bytes(field.name, MAX_SHOWN / 2));
        for (size_t i = 0; i < line.size; i++)
            line.data[i] = lower_case(line.data[i]);
        put_bytes(&line, LITERAL(": "));
        put_steady_value(&line, &field, is_multipart);
        put_comma(out);
        put_json_bytes(out, written(&line));
    }
    put_bytes(out, LITERAL("]"));
}

static cc_value *ranges_of(range_parts parts)
{
    cc_value *ranges = host->new_array();
    range_part part;
    while (host->length(ranges) < MAX_LISTED && take_range_part(&parts, &part))
        host->append(ranges, host->new_bytes(first_bytes(part.stated, MAX_SHOWN)));
    return ranges;
}

/* It empties `json`. */
static void observe_written(cc_exchange *exchange, const char *field, writer *json)
{
    host->observe_json(exchange, field, written(json));
    json->size = 0;
}

void observe_answer(cc_exchange *exchange, const request *sent, const answer *given)
{
    int status = given->reply.status;
    bool has_ranges = given->has_head && status == 206;
    range_parts parts = has_ranges ? range_parts_of(given) : (range_parts){0};
    writer json = {0};
    if (given->has_head) {
        put_fields(&json, answer_final_head(given), parts.boundary.size);
        observe_written(exchange, "fields", &json);
        put_json_bytes(&json, text_bytes(given->framing));
        observe_written(exchange, "framing", &json);
    }
    put_resolved_uri(&json, sent, given);
    observe_written(exchange, "resolved_uri", &json);
    if (status)
        put_decimal(&json, (uint64_t)status);
    else
        put_bytes(&json, LITERAL("null"));
    observe_written(exchange, "status_code", &json);
    writer_free(&json);
    if (has_ranges)
        host->observe(exchange, "ranges", ranges_of(parts));
    if (has_ranges && !parts.boundary.size)
        host->observe(exchange, "content",
                      host->new_bytes(first_bytes(written(&given->content), MAX_SHOWN)));
}
