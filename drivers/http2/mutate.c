/* Changes for a search that the schema alone does not suggest. */
#include "kit/mutating.h"
#include "plan.h"

/* A list of fields, of a frame or of the short form; NULL if the chosen element has none. */
static cc_value *any_fields(cc_plan *making, cc_value *mutant)
{
    const cc_value *element = any_element(making, host->member(mutant, "frames"));
    const cc_value *request = host->member(element, "request");
    return request ? array_at(editable(request), "fields")
                   : editable(host->member(element, "fields"));
}

static bool add_field(cc_plan *making, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const names[] = {"content-length",
                                        "transfer-encoding",
                                        "te",
                                        "host",
                                        "connection",
                                        "upgrade",
                                        "cookie",
                                        "expect",
                                        "trailer",
                                        ":path",
                                        ":authority",
                                        ":method",
                                        ":scheme",
                                        ":protocol",
                                        "x-a",
                                        "",
                                        "keep-alive"};
    static const char *const values[] = {"",          "0",    "5",   "chunked",      "trailers",
                                         "close",     "/",    "a=b", "example.test", "GET",
                                         "a\r\nb: c", "a\tb", " a",  "100-continue"};
    cc_value *fields = any_fields(making, mutant);
    if (!fields)
        return false;
    cc_value *line = host->new_array();
    host->append(line, host->new_text(PICK(making, names)));
    host->append(line, host->new_text(PICK(making, values)));
    if (one_in(making, 4))
        insert_anywhere(making, fields, line);
    else
        host->append(fields, line);
    return true;
}

/* A decoder has a path of its own for each representation, and may check only on some. */
static bool encode_otherwise(cc_plan *making, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const indexings[] = {"none", "never", "incremental"};
    const cc_value *element = any_element(making, host->member(mutant, "frames"));
    cc_value *fields = editable(host->member(element, "fields"));
    size_t at = host->length(fields) ? host->random(making, host->length(fields)) : 0;
    const cc_value *pair = host->element(fields, at);
    if (host->length(pair) != 2)
        return false;
    cc_value *line = host->new_object();
    host->set(line, "name", host->copy(host->element(pair, 0)));
    host->set(line, "value", host->copy(host->element(pair, 1)));
    host->set(line, "indexing", host->new_text(PICK(making, indexings)));
    host->set(line, "huffman", host->new_boolean(one_in(making, 2)));
    host->splice(fields, at, 1, line);
    return true;
}

static bool add_frame(cc_plan *making, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const frames[] = {
        "{\"type\": \"DATA\", \"payload\": \"hello\"}",
        "{\"type\": \"DATA\", \"flags\": [\"END_STREAM\"]}",
        "{\"type\":\"HEADERS\",\"flags\":[\"END_STREAM\",\"END_HEADERS\"],\"fields\":[\"GET\"]}",
        "{\"type\": \"HEADERS\", \"flags\": [\"END_STREAM\", \"END_HEADERS\"], \"fields\": []}",
        "{\"type\": \"CONTINUATION\", \"flags\": [\"END_HEADERS\"]}",
        "{\"type\": \"PRIORITY\", \"depends_on\": 0, \"weight\": 15}",
        "{\"type\": \"RST_STREAM\", \"code\": \"CANCEL\"}",
        "{\"type\": \"WINDOW_UPDATE\", \"increment\": 1}",
        "{\"type\": \"SETTINGS\", \"settings\": [[\"INITIAL_WINDOW_SIZE\", 1]]}",
        "{\"type\": \"SETTINGS\", \"settings\": [[\"HEADER_TABLE_SIZE\", 0]]}"};
    static const int streams[] = {1, 1, 1, 3, 0, 2};
    cc_value *added = host->parse(text_bytes(PICK(making, frames)));
    if (!host->member(added, "settings"))
        host->set(added, "stream", host->new_integer(PICK(making, streams)));
    insert_anywhere(making, array_at(mutant, "frames"), added);
    return true;
}

static bool pad_frame(cc_plan *making, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_value *chosen = editable(any_element(making, host->member(mutant, "frames")));
    const char *type = host->text(host->member(chosen, "type"), "");
    if (strcmp(type, "DATA") != 0 && strcmp(type, "HEADERS") != 0)
        return false;
    host->append(array_at(chosen, "flags"), host->new_text("PADDED"));
    host->set(chosen, "padding", host->new_integer((int64_t)edge_number(making, 8, 4)));
    return true;
}

bool mutate_frames(cc_plan *making, cc_value *mutant, const cc_value *other)
{
    static mutation *const all[] = {add_field, add_field, encode_otherwise,
                                    add_frame, add_frame, pad_frame};
    return PICK(making, all)(making, mutant, other);
}

bool has_few_waits(const void *prepared)
{
    enum { MOST_WAITS = 4 };
    const script *all = &((const h2_plan *)prepared)->in_clear;
    size_t waits = 0;
    for (size_t i = 0; i < all->count; i++)
        waits += all->steps[i].wait != NOTHING;
    return waits <= MOST_WAITS;
}
