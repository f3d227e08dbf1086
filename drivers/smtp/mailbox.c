#include "mailbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MARKER_TEXT "CornerCase marker "

/* A queue need not keep its order, so a message that was accepted gets several markers' time. */
enum { MOST_MARKERS = 6, FIRST_SPELL_US = 20000 };
enum { MARKER_LINES = 6, MOST_STALE = 10000, LINGER_US = 50000 };

typedef struct {
    bool is_open, is_lmtp, in_transaction, in_message;
    size_t recipient_count;
    delivery message;
} peer;

struct mailbox {
    const smtp_plan *plan;
    dialogue *talk;
    enum { DRAINING, IN_SESSION, COLLECTING } stage;
    bool was_stale; /* mail came ahead of the last marker while draining */
    peer peers[PEER_CHANNELS];
    delivery delivered[MOST_MESSAGES];
    size_t count, stale_count;

    unsigned markers, marker_lines;
    char token[48], marker[96];
    bool marker_arrived;
    reply reply;
};

static void send_marker(cc_exchange *exchange, mailbox *box)
{
    snprintf(box->token, sizeof box->token, MARKER_TEXT "%" PRIu64 "\r\n", host->now());
    snprintf(box->marker, sizeof box->marker, "From: user@example.test\r\n\r\n%s.\r\n", box->token);
    box->markers++;
    box->marker_lines = 0;
    box->marker_arrived = box->was_stale = false;
    host->restart_clock(exchange);
    host->connect(exchange, MARKER, "server", CC_STREAM);
}

mailbox *mailbox_new(cc_exchange *exchange, dialogue *talk, const smtp_plan *what)
{
    mailbox *box = calloc(1, sizeof *box);
    if (!box)
        abort();
    box->plan = what;
    box->talk = talk;
    send_marker(exchange, box);
    return box;
}

void mailbox_collect(cc_exchange *exchange, mailbox *box)
{
    if (box->stage == COLLECTING)
        return;
    box->stage = COLLECTING;
    box->markers = 0;
    host->close(exchange, SERVER);
    send_marker(exchange, box);
}

static void conclude(cc_exchange *exchange, mailbox *box)
{
    const dialogue *talk = box->talk;
    fault_list found = {0}, accused = {0};
    observe_mail(exchange, box->delivered, box->count, &talk->mail, talk->plan->stream, &found);
    /* A case that says what mail is due has its own words for a mistake. */
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].kind == BARE_RETURN_PATH ||
            (!(talk->plan->judged & MAIL) && talk->outcome == CC_ANSWERED))
            add_fault(&accused, found.items[i].kind, 0);
    accuse(exchange, &accused);
    host->finish(exchange, talk->outcome);
}

static bool is_mail_due(const mailbox *box)
{
    return box->count < box->talk->mail.accepted && box->markers < MOST_MARKERS;
}

static void go_on_draining(cc_exchange *exchange, mailbox *box)
{
    if (box->was_stale && box->markers < MOST_MARKERS) {
        send_marker(exchange, box);
        return;
    }
    box->stage = IN_SESSION;
    host->restart_clock(exchange);
    dialogue_start(exchange, box->talk, box->plan);
}

/* A peer that is cut off before its QUIT may take its delivery for failed. */
static void take_stock(cc_exchange *exchange, mailbox *box)
{
    bool is_busy = false, lingers = false;
    for (size_t i = 0; i < PEER_CHANNELS; i++) {
        is_busy |= box->peers[i].in_transaction;
        lingers |= box->peers[i].is_open;
    }
    if (!box->marker_arrived || is_busy || box->stage == IN_SESSION)
        host->cancel_timer(exchange, MAIL_TIMER);
    else if (box->stage == DRAINING)
        go_on_draining(exchange, box);
    else if (is_mail_due(box))
        host->set_timer(exchange, MAIL_TIMER, (uint64_t)FIRST_SPELL_US << box->markers);
    else if (lingers)
        host->set_timer(exchange, MAIL_TIMER, LINGER_US);
    else
        conclude(exchange, box);
}

void mailbox_on_timer(cc_exchange *exchange, mailbox *box)
{
    if (is_mail_due(box))
        send_marker(exchange, box);
    else
        conclude(exchange, box);
}

static size_t follow_marker(cc_exchange *exchange, mailbox *box, cc_bytes data)
{
    const char *const lines[MARKER_LINES] = {"HELO client.example.test\r\n",
                                             "MAIL FROM:<user@example.test>\r\n",
                                             "RCPT TO:<user@example.test>\r\n",
                                             "DATA\r\n",
                                             box->marker,
                                             "QUIT\r\n"};
    size_t used = reply_read(exchange, &box->reply, data);
    if (!box->reply.is_complete || box->marker_lines == MARKER_LINES)
        return used;
    if (box->reply.code < 200 || box->reply.code > 399)
        finish_inconclusive(exchange, "the server refused the driver's own small message");
    host->send(exchange, MARKER, text_bytes(lines[box->marker_lines++]));
    host->restart_clock(exchange);
    return used;
}

static void forget_message(peer *from)
{
    delivery_free(&from->message);
    from->recipient_count = 0;
    from->in_transaction = from->in_message = false;
}

static void take_message(cc_exchange *exchange, mailbox *box, int channel)
{
    peer *from = &box->peers[channel - FIRST_PEER];
    for (size_t i = 0; i < (from->is_lmtp ? from->recipient_count : 1); i++)
        host->send(exchange, channel, LITERAL("250 2.0.0 Taken\r\n"));
    cc_bytes content = written(&from->message.content);
    if (contains(content, LITERAL(MARKER_TEXT))) {
        box->marker_arrived |= contains(content, text_bytes(box->token));
    } else if (box->stage == DRAINING) {
        box->was_stale = true;
        if (++box->stale_count < MOST_STALE)
            host->restart_clock(exchange);
    } else if (box->count == MOST_MESSAGES) {
        finish_inconclusive(exchange, "the server delivered more than 256 messages");
    } else {
        box->delivered[box->count++] = from->message;
        from->message = (delivery){0};
    }
    forget_message(from);
}

/* What stands between the angle brackets; or after the colon, if they are missing. */
static cc_bytes path_in(cc_bytes line)
{
    cc_bytes path = rest_from(first_bytes(line, line.size - 2), span_until(line, ":") + 1);
    size_t open = span_until(path, "<");
    const uint8_t *close = path.size ? memrchr(path.data, '>', path.size) : NULL;
    if (!close || close < path.data + open)
        return path;
    return rest_from(first_bytes(path, (size_t)(close - path.data)), open + 1);
}

static const char *answer_to(peer *from, cc_bytes line)
{
    if (begins_with(line, "EHLO") || begins_with(line, "LHLO")) {
        from->is_lmtp = begins_with(line, "LHLO");
        return "250-mailbox.example.test\r\n250-8BITMIME\r\n250 SMTPUTF8\r\n";
    }
    if (begins_with(line, "QUIT"))
        return "221 2.0.0 Bye\r\n";
    if (begins_with(line, "DATA")) {
        from->in_transaction = from->in_message = true;
        return "354 Go on\r\n";
    }
    if (begins_with(line, "MAIL") || begins_with(line, "RSET"))
        forget_message(from);
    if (begins_with(line, "MAIL")) {
        from->in_transaction = true;
        put_bytes(&from->message.sender, path_in(line));
    } else if (begins_with(line, "RCPT")) {
        from->recipient_count++;
        put_block(&from->message.recipients, LENGTH_WIDTH, path_in(line));
    }
    return "250 2.0.0 OK\r\n";
}

size_t mailbox_on_data(cc_exchange *exchange, mailbox *box, int channel, cc_bytes data)
{
    if (channel == MARKER)
        return follow_marker(exchange, box, data);
    peer *from = &box->peers[channel - FIRST_PEER];
    cc_bytes line = first_line(data);
    if (!line.size)
        return 0;
    if (from->in_message && !same_bytes(line, LITERAL(".\r\n"))) {
        put_unstuffed(&from->message.content, line);
        return line.size;
    }
    if (from->in_message)
        take_message(exchange, box, channel);
    else
        host->send(exchange, channel, text_bytes(answer_to(from, line)));
    take_stock(exchange, box);
    return line.size;
}

void mailbox_on_open(cc_exchange *exchange, mailbox *box, int channel)
{
    if (channel == MARKER)
        return;
    box->peers[channel - FIRST_PEER].is_open = true;
    host->send(exchange, channel, LITERAL("220 mailbox.example.test\r\n"));
}

void mailbox_on_close(cc_exchange *exchange, mailbox *box, int channel)
{
    if (channel == MARKER) {
        if (!box->marker_arrived && box->marker_lines < MARKER_LINES)
            host->finish(exchange, CC_CLOSED);
        return;
    }
    peer *gone = &box->peers[channel - FIRST_PEER];
    forget_message(gone);
    *gone = (peer){0};
    take_stock(exchange, box);
}

void mailbox_free(cc_exchange *exchange, mailbox *box)
{
    if (box->stage == DRAINING || (box->stage == COLLECTING && box->marker_lines == MARKER_LINES))
        host->excuse_timeout(exchange, "the server did not deliver the driver's own small message");
    /* The next case would not know where a connection stands. */
    for (int i = 0; i < PEER_CHANNELS; i++) {
        host->close(exchange, FIRST_PEER + i);
        forget_message(&box->peers[i]);
    }
    for (size_t i = 0; i < box->count; i++)
        delivery_free(&box->delivered[i]);
    writer_free(&box->reply.text);
    free(box);
}
