#include "../http-stream/observation.h"
#include "judge.h"

static cc_value *code_value(uint32_t code)
{
    return code < ERROR_CODES ? host->new_text(error_names[code]) : host->new_integer(code);
}

static cc_value *settings_value(const settings *offered)
{
    cc_value *all = host->new_object();
    for (size_t id = 1; id < SETTING_IDS; id++)
        if (offered->of[id] != UINT32_MAX)
            host->set(all, setting_names[id], host->new_integer(offered->of[id]));
    return all;
}

static cc_value *responses_value(const connection *link, size_t stream_count)
{
    cc_value *all = host->new_array();
    for (size_t i = 0; i < stream_count && host->length(all) < MOST_LISTED; i++) {
        const stream *sent = &link->streams[i];
        if (!sent->reply.status)
            continue;
        cc_value *one = host->new_object();
        host->set(one, "stream", host->new_integer(sent->id));
        host->set(one, "status", host->new_integer(sent->reply.status));
        host->set(one, "size", host->new_integer((int64_t)sent->size));
        host->set(one, "ended", host->new_boolean(sent->reply.is_whole));
        host->append(all, one);
    }
    return all;
}

static cc_value *resets_value(const connection *link)
{
    cc_value *all = host->new_array();
    for (size_t i = 0; i < link->reset_count; i++) {
        cc_value *one = host->new_object();
        host->set(one, "stream", host->new_integer(link->resets[i].stream));
        host->set(one, "code", code_value(link->resets[i].code));
        host->append(all, one);
    }
    return all;
}

/* Applications are handed names in any letter case. */
static cc_value *arrival_value(deed taken)
{
    writer fields = {0};
    field line;
    for (reader in = read_from(taken.fields); take_decoded(&in, &line);) {
        put_number(&fields, FIELD_WIDTH, line.name.size);
        for (size_t i = 0; i < line.name.size; i++)
            put_number(&fields, 1, lower_case(line.name.data[i]));
        put_block(&fields, FIELD_WIDTH, line.value);
    }
    taken.fields = written(&fields);
    cc_value *request = request_value(&taken);
    writer_free(&fields);
    return request;
}

static cc_value *requests_value(const outcome *seen, size_t stream_count)
{
    cc_value *all = host->new_array();
    for (size_t i = 0; i < seen->arrived.count && host->length(all) < MOST_LISTED; i++) {
        const arrival *next = &seen->arrived.items[i];
        if (seen->by_proxy || !next->from || next->from < seen->link->streams + stream_count)
            host->append(all, arrival_value(next->taken));
    }
    return all;
}

void observe_outcome(cc_exchange *exchange, const outcome *seen)
{
    const connection *link = seen->link;
    bool has_ended = seen->fate == IS_CLOSED || has_failed(link);
    bool has_error = has_ended || link->reset_count;
    /* Chance decides what else gets out ahead of a connection error. */
    size_t count = has_ended ? seen->streams_before_error : link->stream_count;
    int status = count && !has_error ? link->streams[count - 1].reply.status : 0;
    host->observe(exchange, "error",
                  host->new_text(has_ended   ? "connection"
                                 : has_error ? "stream"
                                             : "none"));
    host->observe(exchange, "code",
                  has_ended && link->has_goaway ? code_value(link->goaway_code)
                  : has_error && !has_ended     ? code_value(link->resets[0].code)
                                                : host->new_null());
    host->observe(exchange, "status", integer_or_null(status, (uint64_t)status));
    /* After a graceful GOAWAY, only time decides whether a PING is still answered. */
    bool is_leaving = link->has_goaway && !has_failed(link);
    host->observe(exchange, "alive",
                  seen->fate == IS_SILENT && !link->has_goaway
                      ? host->new_null()
                      : host->new_boolean(seen->fate == LIVES && !is_leaving));
    host->observe(exchange, "responses", responses_value(link, count));
    host->observe(exchange, "requests", requests_value(seen, count));
    host->observe(exchange, "settings", settings_value(&link->offered));
    if (seen->answered_early)
        host->observe(exchange, "early", host->new_boolean(true));
    if (has_ended)
        return;
    host->observe(exchange, "resets", resets_value(link));
    host->observe(exchange, "pings", host->new_integer((int64_t)link->ping_replies));
}
