#include "mail.h"

#include "header.h"

#include <stdlib.h>

enum { LONGEST_TEXT_LINE = 1000, NOTED_SIZE = 2000 };

void sent_mail_follow(sent_mail *sent, const request *asked, int code)
{
    if (asked->kind == DATA_CHUNK && code == 250)
        put_bytes(&sent->chunks, asked->content);
    if (code == 250 && (asked->kind == MESSAGE || asked->is_last_chunk)) {
        length_field length = begin_block(&sent->contents, LENGTH_WIDTH);
        if (asked->kind == MESSAGE)
            put_unstuffed(&sent->contents, asked->content);
        else
            put_bytes(&sent->contents, written(&sent->chunks));
        end_block(&sent->contents, length);
        sent->whole++;
    }
    sent->is_unclear |= code == 250 && asked->kind == COMMAND && begins_with(asked->line, "BDAT");
    bool begins = code == 250 && begins_with(asked->line, "MAIL");
    sent->had_seven_bit |= begins && !has_word(asked->line, "BODY=8BITMIME");
    if (asked->is_last_chunk || begins)
        sent->chunks.size = 0;
}

void sent_mail_free(sent_mail *sent)
{
    writer_free(&sent->contents);
    writer_free(&sent->chunks);
}

void delivery_free(delivery *done)
{
    writer_free(&done->sender);
    writer_free(&done->recipients);
    writer_free(&done->content);
}

static size_t common_size(cc_bytes a, cc_bytes b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    return size;
}

static int compare_bytes(cc_bytes a, cc_bytes b)
{
    size_t at = common_size(a, b);
    return (at < a.size ? a.data[at] : -1) - (at < b.size ? b.data[at] : -1);
}

static int compare_messages(const delivery *a, const delivery *b)
{
    int order = compare_bytes(body_of(written(&a->content)), body_of(written(&b->content)));
    return order ? order : compare_bytes(written(&a->sender), written(&b->sender));
}

static int compare_deliveries(const void *first, const void *second)
{
    const delivery *a = first, *b = second;
    int order = compare_messages(a, b);
    return order ? order : compare_bytes(written(&a->recipients), written(&b->recipients));
}

/* Some servers deliver a copy for each recipient. Returns how many messages are left. */
static size_t join_copies(delivery *all, size_t count, size_t accepted)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        delivery each = all[i];
        all[i] = (delivery){0};
        if (kept && kept + count - i > accepted && compare_messages(&all[kept - 1], &each) == 0) {
            put_bytes(&all[kept - 1].recipients, written(&each.recipients));
            delivery_free(&each);
        } else {
            all[kept++] = each;
        }
    }
    return kept;
}

static cc_value *sorted_recipients(const delivery *message)
{
    text_set names = {0};
    for (reader in = read_from(written(&message->recipients)); in.rest.size;)
        add_text(&names, take_block(&in, LENGTH_WIDTH).rest);
    return sorted_array(&names);
}

static cc_value *message_value(const delivery *message, cc_bytes stream, fault_list *found)
{
    cc_bytes content = written(&message->content), body = body_of(content);
    writer header = {0};
    put_steady_header(&header, header_of(content), stream, found);
    cc_value *value = host->new_object();
    host->set(value, "sender", host->new_bytes(written(&message->sender)));
    host->set(value, "recipients", sorted_recipients(message));
    host->set(value, "header", host->new_bytes(written(&header)));
    host->set(value, "body", host->new_bytes(body));
    host->set(value, "size", host->new_integer((int64_t)body.size));
    writer_free(&header);
    return value;
}

/* Whether no rule lets a server mend or convert the message. */
static bool must_arrive_unchanged(cc_bytes content, bool eight_bit)
{
    for (size_t i = 0; i < content.size && !eight_bit; i++)
        if (content.data[i] > 0x7f)
            return false;
    cc_bytes rest = content;
    for (cc_bytes line; (line = first_line(rest)).size; rest = rest_from(rest, line.size))
        if (line.size > LONGEST_TEXT_LINE)
            return false;
    return !rest.size && !has_bare_cr_or_lf(content) && has_sound_header(content);
}

static fault_kind change_between(cc_bytes sent, cc_bytes delivered)
{
    size_t at = common_size(sent, delivered), start = at;
    while (start && number_in(sent, start - 1, 1) == '.')
        start--;
    uint32_t due = number_in(sent, at, 1), found = number_in(delivered, at, 1);
    if ((!start || number_in(sent, start - 1, 1) == '\n') && (due == '.' || found == '.'))
        return DOT_CHANGED;
    return due > 0x7f ? HIGH_BIT_CHANGED : at < sent.size && !due ? NUL_CHANGED : BODY_CHANGED;
}

static void judge_body(cc_bytes body, const sent_mail *sent, fault_list *found)
{
    cc_bytes nearest = {0};
    for (reader in = read_from(written(&sent->contents)); in.rest.size;) {
        cc_bytes content = take_block(&in, LENGTH_WIDTH).rest, due = body_of(content);
        if (same_bytes(due, body) || !must_arrive_unchanged(content, !sent->had_seven_bit))
            return;
        if (common_size(due, body) >= common_size(nearest, body))
            nearest = due;
    }
    add_fault(found, change_between(nearest, body), 0);
}

/* The server's own notices hold times and ids, so they are only counted. Returns how many other
 * deliveries there are. */
static size_t take_out_bounces(cc_exchange *exchange, delivery *all, size_t count, cc_bytes stream)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        delivery each = all[i];
        all[i] = (delivery){0};
        if (!each.sender.size && is_notice(header_of(written(&each.content)), stream))
            delivery_free(&each);
        else
            all[kept++] = each;
    }
    if (kept < count)
        host->observe(exchange, "bounces", host->new_integer((int64_t)(count - kept)));
    return kept;
}

void observe_mail(cc_exchange *exchange, delivery *all, size_t count, const sent_mail *sent,
                  cc_bytes stream, fault_list *found)
{
    count = take_out_bounces(exchange, all, count, stream);
    qsort(all, count, sizeof *all, compare_deliveries);
    count = join_copies(all, count, sent->accepted);
    cc_value *mail = host->new_array(), *headers = host->new_array();
    for (size_t i = 0; i < count; i++) {
        cc_bytes content = written(&all[i].content);
        host->append(mail, message_value(&all[i], stream, found));
        host->append(headers, host->new_bytes(first_bytes(header_of(content), NOTED_SIZE)));
        if (count <= sent->whole && !sent->is_unclear)
            judge_body(body_of(content), sent, found);
    }
    host->observe(exchange, "mail", mail);
    host->note(exchange, "headers", headers);
    if (count > sent->whole && !sent->is_unclear)
        add_fault(found, MAIL_NOT_SENT, 0);
}
