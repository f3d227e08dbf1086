#include "dialogue.h"

enum { NOTED_SIZE = 200, LONGEST_COMMAND = 512, MOST_UNASKED = 1000 };
/* Keeps two writes in two segments; and bounds the wait for a reply to the driver's QUIT. */
enum { PAUSE_US = 20000, GRACE_US = 1000000 };

static const step *current_step(const dialogue *talk)
{
    return &talk->plan->steps[talk->steps_sent - 1];
}

static cc_bytes unanswered(const dialogue *talk)
{
    return rest_from(first_bytes(talk->plan->stream, talk->sent), talk->answered);
}

static request next_request(const dialogue *talk)
{
    return first_request(unanswered(talk), talk->in_message, talk->offered & CHUNKING);
}

static bool is_owed_a_reply(const dialogue *talk)
{
    if (talk->steps_sent && !talk->step_answered && current_step(talk)->kind != RAW)
        return true;
    return next_request(talk).kind != INCOMPLETE;
}

static void end_as(cc_exchange *exchange, dialogue *talk, cc_outcome outcome)
{
    talk->stage = OVER;
    talk->outcome = outcome;
    host->cancel_timer(exchange, DIALOGUE_TIMER);
}

static void half_close(cc_exchange *exchange, dialogue *talk)
{
    if (!talk->half_closed)
        host->half_close(exchange, SERVER);
    talk->half_closed = true;
}

static void leave(cc_exchange *exchange, dialogue *talk)
{
    int code = talk->reply.code;
    bool is_cut_short = talk->in_message || unanswered(talk).size, is_plain = !talk->plan->observed;
    host->observe(exchange, "code", integer_or_null(code != NO_CODE, (uint64_t)code));
    host->note(exchange, "reply", host->new_bytes(first_bytes(talk->reply.last_line, NOTED_SIZE)));
    if (talk->plan->observed & EXTENSIONS && !talk->greeted)
        host->observe(exchange, "extensions", host->new_array());
    if (talk->plan->observed & SYNTAX)
        host->observe(exchange, "syntax_error", host->new_boolean(blames_syntax(&talk->reply)));
    talk->unsure |= is_cut_short || code / 100 == 3;
    if (code == 221 || code == 421 || (is_plain && (!talk->steps_sent || talk->unsure))) {
        end_as(exchange, talk, CC_ANSWERED);
        return;
    }
    talk->stage = LEAVING;
    if (is_plain)
        host->leave_unrecorded(exchange, SERVER);
    host->set_timer(exchange, DIALOGUE_TIMER, GRACE_US);
    talk->own_quit = !is_cut_short && !talk->quit_sent;
    if (talk->own_quit)
        host->send(exchange, SERVER, LITERAL("QUIT\r\n"));
    else
        half_close(exchange, talk);
}

static void send_step(cc_exchange *exchange, dialogue *talk)
{
    static const unsigned needs[STEP_KINDS] = {
        [PIPELINE] = PIPELINING, [CHUNK] = CHUNKING, [STARTTLS] = TLS};
    const step *next = &talk->plan->steps[talk->steps_sent++];
    if (talk->greeted && needs[next->kind] & ~talk->ever_offered) {
        host->note(exchange, "reason", host->new_text("the server does not offer the extension"));
        end_as(exchange, talk, CC_UNSUPPORTED);
        return;
    }
    cc_bytes bytes = rest_from(first_bytes(talk->plan->stream, next->end), talk->sent);
    host->send(exchange, SERVER, bytes);
    talk->sent = next->end;
    talk->step_answered = false;
}

static bool is_message_after_refusal(const dialogue *talk, const step *at)
{
    cc_bytes text = rest_from(first_bytes(talk->plan->stream, at->end), talk->answered);
    cc_bytes end = LITERAL("\r\n.\r\n");
    return talk->data_refused && at->kind == LINE && text.size >= end.size &&
           same_bytes(rest_from(text, text.size - end.size), end);
}

/* A case of plain commands sends a message even after a refused DATA, and takes one reply for it.
 */
static bool has_step_left(const dialogue *talk)
{
    return talk->steps_sent < talk->plan->step_count &&
           !(talk->plan->observed &&
             is_message_after_refusal(talk, &talk->plan->steps[talk->steps_sent]));
}

static void go_on(cc_exchange *exchange, dialogue *talk)
{
    host->restart_clock(exchange);
    if (!is_owed_a_reply(talk) && has_step_left(talk))
        send_step(exchange, talk);
    if (talk->stage != SENDING || is_owed_a_reply(talk))
        return;
    if (has_step_left(talk))
        host->set_timer(exchange, DIALOGUE_TIMER, PAUSE_US);
    else
        leave(exchange, talk);
}

/* What the reply at hand answers. */
static request take_request(dialogue *talk)
{
    request taken = next_request(talk);
    size_t waiting = unanswered(talk).size;
    if (taken.kind == INCOMPLETE || current_step(talk)->kind == STARTTLS ||
        is_message_after_refusal(talk, current_step(talk))) {
        talk->unsure |= taken.size != waiting;
        taken.size = waiting;
    }
    /* A client may not send ahead unasked, nor past a command that ends a group. */
    bool ends_group = taken.kind == COMMAND && !begins_with(taken.line, "MAIL") &&
                      !begins_with(taken.line, "RCPT") && !begins_with(taken.line, "RSET");
    talk->unsure |= taken.size < waiting && (ends_group || !(talk->offered & PIPELINING));
    talk->unsure |= has_bare_cr_or_lf(taken.kind == MESSAGE ? taken.content : taken.line) ||
                    (taken.kind == COMMAND && begins_with(taken.line, "BDAT"));
    talk->answered += taken.size;
    talk->several_replies_to_a_step |= talk->step_answered;
    talk->step_answered = true;
    return taken;
}

static void learn_extensions(cc_exchange *exchange, dialogue *talk)
{
    cc_value *keywords = talk->plan->observed & EXTENSIONS ? host->new_array() : NULL;
    talk->offered = offered_in(&talk->reply, keywords);
    talk->ever_offered |= talk->offered;
    talk->greeted = true;
    if (keywords)
        host->observe(exchange, "extensions", keywords);
}

/* Servers are lenient about what stands around a verb. */
static bool may_be_hello(cc_bytes line)
{
    size_t start = 0;
    while (start < line.size && line.data[start] <= ' ')
        start++;
    line = rest_from(line, start);
    return begins_with(line, "EHLO") || begins_with(line, "HELO");
}

static void judge(dialogue *talk, const request *asked)
{
    talk->may_get_utf8 |= has_word(asked->line, "SMTPUTF8");
    judge_form(&talk->reply, talk->may_get_utf8, &talk->faults);
    if (talk->offered & STATUS_CODES && !may_be_hello(asked->line))
        judge_status_codes(&talk->reply, &talk->faults_if_in_step);
    /* The likeliest cause among the requests; the kinds are in that order. */
    fault_kind blame = asked->kind == DATA_CHUNK       ? REPLIES_TO_CHUNK
                       : asked->kind == MESSAGE        ? REPLIES_TO_MESSAGE
                       : asked->size > LONGEST_COMMAND ? REPLIES_TO_LONG_LINE
                                                       : REPLIES_TO_COMMAND;
    talk->blame_for_unasked = blame > talk->blame_for_unasked ? blame : talk->blame_for_unasked;
}

static void keep_held(dialogue *talk)
{
    if (talk->held_code)
        host->append(talk->codes, talk->held_code);
    if (talk->held_lines)
        host->append(talk->replies, talk->held_lines);
    talk->held_code = talk->held_lines = NULL;
}

static void hold_reply(dialogue *talk, bool ends_chunks)
{
    int code = talk->reply.code;
    talk->held_code = integer_or_null(code != NO_CODE, (uint64_t)code);
    bool accepts = code == 250 && (talk->in_message || ends_chunks);
    talk->held_lines = talk->replies ? reply_lines(&talk->reply, accepts) : NULL;
    talk->mail.accepted += accepts;
    talk->in_message = code == 354;
}

static void on_reply(cc_exchange *exchange, dialogue *talk)
{
    host->cancel_timer(exchange, DIALOGUE_TIMER);
    while (talk->stage == SENDING && !is_owed_a_reply(talk) && has_step_left(talk))
        send_step(exchange, talk);
    if (talk->stage != SENDING)
        return;
    int code = talk->reply.code;
    request asked = take_request(talk);
    judge(talk, &asked);
    hold_reply(talk, asked.is_last_chunk);
    keep_held(talk);
    if (talk->plan->observed & MAIL)
        sent_mail_follow(&talk->mail, &asked, code);
    if (code == 250 && begins_with(asked.line, "EHLO"))
        learn_extensions(exchange, talk);
    talk->data_refused = code != 354 && begins_with(asked.line, "DATA");
    talk->quit_sent = same_but_for_case(asked.line, LITERAL("QUIT"));

    if (current_step(talk)->kind != STARTTLS) {
        go_on(exchange, talk);
    } else if (code == 220) {
        talk->stage = SHAKING_HANDS;
        host->restart_clock(exchange);
        host->start_tls(exchange, SERVER, &(cc_tls){.server_name = "mail.example.test"});
    } else {
        host->restart_clock(exchange);
        leave(exchange, talk);
    }
}

static void on_late_reply(cc_exchange *exchange, dialogue *talk)
{
    int code = talk->reply.code;
    /* A server may say 421 at any time. */
    if (code != 421) {
        talk->unasked += talk->held_code || !talk->own_quit;
        keep_held(talk);
        hold_reply(talk, false);
        if (!talk->own_quit)
            keep_held(talk);
    }
    if (code == 221 || code == 421 || talk->unasked == MOST_UNASKED)
        end_as(exchange, talk, CC_ANSWERED);
    else
        half_close(exchange, talk);
}

void dialogue_start(cc_exchange *exchange, dialogue *talk, const smtp_plan *what)
{
    talk->plan = what;
    talk->codes = host->new_array();
    talk->replies = what->observed & REPLIES ? host->new_array() : NULL;
    host->connect(exchange, SERVER, "server", CC_STREAM);
}

size_t dialogue_on_data(cc_exchange *exchange, dialogue *talk, cc_bytes data)
{
    if (talk->stage == SHAKING_HANDS || talk->stage == OVER)
        return 0;
    size_t used = reply_read(exchange, &talk->reply, data);
    if (!talk->reply.is_complete)
        return used;
    if (talk->stage == SENDING) {
        on_reply(exchange, talk);
    } else if (talk->stage == LEAVING) {
        on_late_reply(exchange, talk);
    } else {
        judge_form(&talk->reply, false, &talk->faults);
        if (talk->plan->observed & GREETING)
            host->observe(exchange, "greeting", reply_lines(&talk->reply, true));
        talk->stage = SENDING;
        go_on(exchange, talk);
    }
    return used;
}

void dialogue_on_open(cc_exchange *exchange, dialogue *talk)
{
    if (talk->stage != SHAKING_HANDS)
        return;
    talk->stage = SENDING;
    talk->offered = 0;
    go_on(exchange, talk);
}

void dialogue_on_close(cc_exchange *exchange, dialogue *talk, cc_close_reason reason)
{
    static const char *const words[] = {"closed", "reset", "refused", "failed", "TLS failed"};
    if (talk->stage == OVER)
        return;
    if (talk->stage != LEAVING)
        host->note(exchange, "reason", host->new_text(words[reason]));
    end_as(exchange, talk, talk->stage == LEAVING ? CC_ANSWERED : CC_CLOSED);
}

void dialogue_on_timer(cc_exchange *exchange, dialogue *talk)
{
    if (talk->stage == SENDING)
        go_on(exchange, talk);
    else if (talk->plan->observed)
        half_close(exchange, talk);
    else
        end_as(exchange, talk, CC_ANSWERED);
}

static void accuse_of_replies(cc_exchange *exchange, dialogue *talk)
{
    /* A case that judges a field itself has its own words for a mistake there. */
    bool judges_lines = talk->plan->judged & REPLIES;
    if (judges_lines)
        talk->faults.count = 0;
    if (talk->unasked && !talk->unsure && !(talk->plan->judged & (CODES | UNASKED)))
        add_fault(&talk->faults, talk->blame_for_unasked, 0);
    accuse(exchange, &talk->faults);
    if (!talk->unasked && !talk->unsure && !judges_lines)
        accuse(exchange, &talk->faults_if_in_step);
}

void dialogue_end(cc_exchange *exchange, dialogue *talk)
{
    if (!talk->plan)
        return;
    bool is_answered = talk->stage == OVER && talk->outcome == CC_ANSWERED;
    bool counts = talk->plan->observed || talk->unasked || talk->several_replies_to_a_step;
    if (is_answered)
        accuse_of_replies(exchange, talk);
    if (is_answered && counts)
        host->observe(exchange, "unasked", host->new_integer(talk->unasked));
    /* What load can cut short must not be taken for all that the server offers. */
    bool is_whole = talk->stage == OVER && (is_answered || talk->answered);
    void (*keep)(cc_exchange *, const char *, cc_value *) = is_whole ? host->observe : host->note;
    if (counts)
        keep(exchange, "codes", talk->codes);
    else
        host->release(talk->codes);
    if (talk->replies)
        keep(exchange, "replies", talk->replies);
    host->release(talk->held_code);
    host->release(talk->held_lines);
    writer_free(&talk->reply.text);
    sent_mail_free(&talk->mail);
}
