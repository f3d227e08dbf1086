#include "response.h"

#include "faults.h"
#include "kit/json_text.h"
#include "rules.h"

#include <stdlib.h>

typedef enum { FORM_ANSWER, FORM_ALIAS, FORM_REFERRAL, FORM_EMPTY, FORM_TRUNCATED } reply_form;

static const char *const FORM_NAMES[] = {"answer", "alias", "referral", "empty", "truncated"};

typedef struct {
    message reply;
    cc_bytes origin;
    reply_form form;
    writer *out;
} reading;

static bool is_delegation(const reading *read, const record *server)
{
    return server->type == LDNS_RR_TYPE_NS && !same_bytes(server->owner, read->origin);
}

static bool only_redirects(const message *reply)
{
    const record *question = count_in(reply, QUESTION) ? first_of(reply, QUESTION) : NULL;
    for (const record *each = first_of(reply, ANSWER); each < end_of(reply, ANSWER); each++) {
        if (each->type != LDNS_RR_TYPE_CNAME && each->type != LDNS_RR_TYPE_DNAME)
            return false;
        if (question && same_but_for_case(each->owner, question->owner) &&
            (question->type == each->type || question->type == LDNS_RR_TYPE_ANY))
            return false;
    }
    return true;
}

static reply_form form_of(const reading *read)
{
    const message *reply = &read->reply;
    if (reply->flags & FLAG_TC)
        return FORM_TRUNCATED;
    if (count_in(reply, ANSWER))
        return only_redirects(reply) ? FORM_ALIAS : FORM_ANSWER;
    for (const record *each = first_of(reply, AUTHORITY); each < end_of(reply, AUTHORITY); each++)
        if (is_delegation(read, each))
            return FORM_REFERRAL;
    return FORM_EMPTY;
}

/* The address of a server under the cut that it serves, which a client can get nowhere else. */
static bool is_needed_glue(const reading *read, const record *address)
{
    const message *reply = &read->reply;
    for (const record *each = first_of(reply, AUTHORITY); each < end_of(reply, AUTHORITY); each++)
        if (is_delegation(read, each) && same_bytes(each->data, address->owner) &&
            name_text_is_within(address->owner, each->owner))
            return true;
    return false;
}

/* What the RFCs leave to the server is not. */
static bool is_compared(const reading *read, const record *given)
{
    if (read->form == FORM_TRUNCATED)
        return false;
    if (given->section == AUTHORITY && given->type == LDNS_RR_TYPE_NS)
        return read->form == FORM_REFERRAL && is_delegation(read, given);
    if (given->section == ADDITIONAL &&
        (given->type == LDNS_RR_TYPE_A || given->type == LDNS_RR_TYPE_AAAA))
        return read->form == FORM_REFERRAL && is_needed_glue(read, given);
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    cc_bytes a = ((const record *)left)->line, b = ((const record *)right)->line;
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static void sort_records(message *reply)
{
    for (section place = ANSWER; place < SECTION_COUNT; place++)
        if (count_in(reply, place) > 1)
            qsort(reply->records + reply->starts[place], count_in(reply, place), sizeof(record),
                  compare_lines);
}

static void put_element(writer *out, cc_bytes text)
{
    put_comma(out);
    put_json_bytes(out, text);
}

/* `opening` is what comes before the first element. */
static void put_records(const reading *read, cc_bytes opening, section place, bool all)
{
    put_bytes(read->out, opening);
    const message *reply = &read->reply;
    for (const record *each = first_of(reply, place); each < end_of(reply, place); each++)
        if (all || is_compared(read, each))
            put_element(read->out, each->line);
    put_bytes(read->out, LITERAL("]"));
}

static void put_capitals(writer *out, text_set *names)
{
    cc_value *sorted = sorted_array(names);
    put_bytes(out, LITERAL(",\"capitals\":["));
    for (size_t i = 0; i < host->length(sorted); i++)
        put_element(out, text_bytes(host->text(host->element(sorted, i), "")));
    put_bytes(out, LITERAL("]"));
    host->release(sorted);
}

static void put_faults_and_flags(writer *out, fault_set faults, unsigned flags)
{
    put_bytes(out, LITERAL(",\"faults\":["));
    for (size_t i = 0; i < FAULT_COUNT; i++)
        if (has_fault(faults, i))
            put_element(out, text_bytes(FAULT_NAMES[i]));
    put_bytes(out, LITERAL("],\"flags\":["));
    for (size_t i = 0; i < COUNT(HEADER_FLAGS); i++)
        if (flags & HEADER_FLAGS[i].bit)
            put_element(out, text_bytes(HEADER_FLAGS[i].name));
    put_bytes(out, LITERAL("]"));
}

/* A server's identity and its half of a cookie change from one start to the next. */
static cc_bytes steady_part(uint16_t code, cc_bytes data)
{
    enum { NSID = 3, COOKIE = 10, CLIENT_COOKIE_SIZE = 8 };
    return first_bytes(data, code == NSID ? 0 : code == COOKIE ? CLIENT_COOKIE_SIZE : data.size);
}

static void put_opt(writer *out, const opt_record *opt)
{
    put_bytes(out, LITERAL(",\"opt\":{\"dnssec_ok\":"));
    put_truth(out, opt->flags & DNSSEC_OK);
    put_bytes(out, LITERAL(",\"flags\":"));
    put_decimal(out, opt->flags & ~DNSSEC_OK);
    put_bytes(out, LITERAL(",\"options\":["));
    reader options = read_from(opt->options);
    uint16_t code;
    for (cc_bytes data; option_next(&options, &code, &data);) {
        put_comma(out);
        put_bytes(out, LITERAL("{\"code\":"));
        put_decimal(out, code);
        put_bytes(out, LITERAL(",\"data\":\""));
        put_hex(out, steady_part(code, data));
        put_bytes(out, LITERAL("\",\"length\":"));
        put_decimal(out, data.size);
        put_bytes(out, LITERAL("}"));
    }
    put_bytes(out, LITERAL("],\"udp_size\":"));
    put_decimal(out, opt->udp_size);
    put_bytes(out, LITERAL(",\"version\":"));
    put_decimal(out, opt->version);
    put_bytes(out, LITERAL("}"));
}

static void put_rcode(writer *out, unsigned code)
{
    static const char *const names[] = {"NOERROR", "FORMERR", "SERVFAIL", "NXDOMAIN",
                                        "NOTIMP",  "REFUSED", "YXDOMAIN", "YXRRSET",
                                        "NXRRSET", "NOTAUTH", "NOTZONE",  [16] = "BADVERS"};
    bool named = code < COUNT(names) && names[code];
    put_bytes(out, text_bytes(named ? names[code] : "RCODE"));
    if (!named)
        put_decimal(out, code);
}

/* The keys are in the order of the alphabet, as observe_json() asks. */
static void put_response(reading *read, fault_set faults)
{
    writer *out = read->out;
    message *reply = &read->reply;
    put_bytes(out, LITERAL("{\"aa\":"));
    put_truth(out, reply->flags & FLAG_AA);
    put_records(read, LITERAL(",\"additional\":["), ADDITIONAL, false);
    put_records(read, LITERAL(",\"all_additional\":["), ADDITIONAL, true);
    put_records(read, LITERAL(",\"all_answer\":["), ANSWER, true);
    put_records(read, LITERAL(",\"all_authority\":["), AUTHORITY, true);
    put_records(read, LITERAL(",\"answer\":["), ANSWER, false);
    put_records(read, LITERAL(",\"authority\":["), AUTHORITY, false);
    if (reply->capitals.count)
        put_capitals(out, &reply->capitals);
    if (reply->opt.present) {
        put_bytes(out, LITERAL(",\"edns_version\":"));
        put_decimal(out, reply->opt.version);
    }
    put_faults_and_flags(out, faults, reply->flags);
    put_bytes(out, LITERAL(",\"form\":\""));
    put_bytes(out, text_bytes(FORM_NAMES[read->form]));
    put_bytes(out, LITERAL("\""));
    if (reply->opt.present)
        put_opt(out, &reply->opt);
    put_records(read, LITERAL(",\"question\":["), QUESTION, true);
    put_bytes(out, LITERAL(",\"rcode\":\""));
    put_rcode(out, message_rcode(reply));
    put_bytes(out, LITERAL("\",\"size\":"));
    put_decimal(out, reply->size);
    put_bytes(out, LITERAL(",\"tc\":"));
    put_truth(out, reply->flags & FLAG_TC);
    put_bytes(out, LITERAL("}"));
}

/* A reader also gets the records in the order sent. */
static void explain(cc_exchange *exchange, const message *reply)
{
    writer text = {0};
    for (const record *each = first_of(reply, ANSWER); each < end_of(reply, ADDITIONAL); each++) {
        put_bytes(&text, text_bytes(SECTION_NAMES[each->section]));
        put_bytes(&text, LITERAL(": "));
        put_bytes(&text, each->line);
        put_bytes(&text, LITERAL("\n"));
    }
    if (text.size > 0)
        host->explain(exchange, "records of the reply", written(&text));
    writer_free(&text);
}

void write_response(writer *out, cc_exchange *exchange, const dns_case *test, const query *asked,
                    cc_bytes wire, uint32_t *reported)
{
    put_comma(out);
    if (wire.size < HEADER_SIZE) {
        put_bytes(out, LITERAL("{\"faults\":[\"undecodable\"],\"size\":"));
        put_decimal(out, wire.size);
        put_bytes(out, LITERAL("}"));
        judge_headless_reply(exchange, asked, reported);
        return;
    }
    reading read = {message_decode(wire, &test->renaming), test->origin, .out = out};
    read.form = form_of(&read);
    if (host->recording(exchange))
        explain(exchange, &read.reply);
    fault_set faults = faults_of(&read.reply, asked);
    judge_reply(exchange, &(judged){test, asked, &read.reply, faults}, reported);
    sort_records(&read.reply);
    put_response(&read, faults);
    message_free(&read.reply);
}
