#include "reply.h"

#include "request.h"

enum { CODE_SIZE = 3, LONGEST_LAWFUL_LINE = 512, KEPT_SIZE = 1 << 14, MAX_LINE_SIZE = 1 << 20 };

static int code_of(cc_bytes line)
{
    if (count_digits(line) != CODE_SIZE)
        return NO_CODE;
    return (line.data[0] - '0') * 100 + (line.data[1] - '0') * 10 + line.data[2] - '0';
}

static cc_bytes text_of(cc_bytes line)
{
    return rest_from(line, CODE_SIZE + 1);
}

size_t reply_read(cc_exchange *exchange, reply *current, cc_bytes data)
{
    if (current->is_complete) {
        current->text.size = 0;
        current->last_line = LITERAL("");
    }
    current->is_complete = false;
    reader in = read_from(data);
    cc_bytes line = take_line(&in);
    if (in.failed && data.size > MAX_LINE_SIZE)
        finish_inconclusive(exchange, "a reply line is longer than 1 MiB");
    if (in.failed)
        return 0;
    size_t used = data.size - in.rest.size, start = current->text.size;
    current->is_complete = line.size <= CODE_SIZE || line.data[CODE_SIZE] != '-';
    if (current->is_complete || start < KEPT_SIZE)
        put_bytes(&current->text, first_bytes(data, used));
    if (current->is_complete) {
        current->code = code_of(line);
        current->last_line = (cc_bytes){current->text.data + start, line.size};
    }
    return used;
}

static cc_value *in_capitals(cc_bytes word)
{
    writer out = {0};
    for (size_t i = 0; i < word.size; i++)
        put_number(&out, 1, word.data[i] - (word.data[i] >= 'a' && word.data[i] <= 'z' ? 32 : 0));
    cc_value *value = host->new_bytes(written(&out));
    writer_free(&out);
    return value;
}

unsigned offered_in(const reply *whole, cc_value *keywords)
{
    /* In the order of their bits. */
    static const char *const known[] = {"PIPELINING", "CHUNKING", "STARTTLS",
                                        "ENHANCEDSTATUSCODES"};
    unsigned offered = 0;
    reader in = read_from(written(&whole->text));
    take_line(&in);
    while (in.rest.size) {
        cc_bytes text = text_of(take_line(&in)), keyword = first_bytes(text, span_until(text, " "));
        for (unsigned i = 0; i < COUNT(known); i++)
            offered |= (unsigned)same_but_for_case(keyword, text_bytes(known[i])) << i;
        if (keywords && keyword.size)
            host->append(keywords, in_capitals(keyword));
    }
    return offered;
}

static void judge_text(cc_bytes line, bool may_hold_utf8, fault_list *found)
{
    for (size_t i = 0; i < line.size; i++) {
        uint8_t octet = line.data[i];
        if (octet == '\r')
            add_fault(found, BARE_CR_IN_REPLY, 0);
        else if ((octet < ' ' && octet != '\t') || octet == 0x7f)
            add_fault(found, CONTROL_IN_REPLY, 0);
        else if (octet > 0x7f && !may_hold_utf8)
            add_fault(found, NON_ASCII_REPLY, 0);
    }
}

void judge_form(const reply *whole, bool may_hold_utf8, fault_list *found)
{
    /* Such an answer speaks for itself, and may be no SMTP at all. */
    if (whole->code == NO_CODE)
        return;
    if (whole->code < 200 || whole->code > 599)
        add_fault(found, UNKNOWN_CLASS, whole->code);
    if (whole->last_line.size > CODE_SIZE && whole->last_line.data[CODE_SIZE] != ' ')
        add_fault(found, NO_SPACE_AFTER_CODE, 0);
    for (reader in = read_from(written(&whole->text)); in.rest.size;) {
        size_t before = in.rest.size;
        cc_bytes line = take_line(&in);
        size_t size = before - in.rest.size;
        if (size != line.size + 2)
            add_fault(found, REPLY_ENDS_IN_LF, 0);
        if (size > LONGEST_LAWFUL_LINE)
            add_fault(found, LONG_REPLY_LINE, 0);
        if (code_of(line) != whole->code)
            add_fault(found, CODES_DIFFER, 0);
        judge_text(line, may_hold_utf8, found);
    }
}

/* "2.1.0" at the start of a line's text; or no bytes. */
static cc_bytes status_in(cc_bytes text)
{
    size_t size = count_digits(text);
    bool is_good = size == 1;
    for (int part = 0; part < 2 && is_good; part++) {
        size_t digits = count_digits(rest_from(text, size + 1));
        is_good = digits >= 1 && digits <= 3 && text.data[size] == '.';
        size += 1 + digits;
    }
    return first_bytes(text, is_good ? size : 0);
}

bool blames_syntax(const reply *whole)
{
    /* RFC 3463: of the recipient, of the sender, of the command, and of its arguments. */
    static const char *const statuses[] = {"5.1.3", "5.1.7", "5.5.2", "5.5.4"};
    cc_bytes text = text_of(whole->last_line);
    bool blames = whole->code == 500 || whole->code == 501;
    for (size_t i = 0; i < COUNT(statuses); i++)
        blames |= same_bytes(status_in(text), text_bytes(statuses[i]));
    return blames || (whole->code >= 500 && has_word(text, "syntax"));
}

static bool may_be_id(cc_bytes word)
{
    enum { SHORTEST_HEX_ID = 8, LONGEST_WORD = 15 };
    bool is_hex = word.size >= SHORTEST_HEX_ID;
    for (size_t i = 0; i < word.size; i++) {
        if (is_digit(word.data[i]))
            return true;
        is_hex &= lower_case(word.data[i]) >= 'a' && lower_case(word.data[i]) <= 'f';
    }
    return is_hex || word.size > LONGEST_WORD;
}

static cc_value *without_ids(cc_bytes line, bool is_greeting)
{
    cc_bytes text = text_of(line);
    size_t fixed = is_greeting ? span_until(text, " ") : status_in(text).size;
    writer out = {0};
    put_bytes(&out, first_bytes(line, CODE_SIZE + 1 + fixed));
    for (text = rest_from(text, fixed); text.size;) {
        cc_bytes word = first_bytes(text, span_until(text, " "));
        put_bytes(&out, may_be_id(word) ? LITERAL("*") : word);
        put_bytes(&out, first_bytes(rest_from(text, word.size), 1));
        text = rest_from(text, word.size + 1);
    }
    cc_value *value = host->new_bytes(written(&out));
    writer_free(&out);
    return value;
}

cc_value *reply_lines(const reply *whole, bool varies)
{
    cc_value *lines = host->new_array();
    for (reader in = read_from(written(&whole->text)); in.rest.size;) {
        cc_bytes line = take_line(&in);
        host->append(lines, varies ? without_ids(line, whole->code == 220) : host->new_bytes(line));
    }
    return lines;
}

void judge_status_codes(const reply *whole, fault_list *found)
{
    int class = whole->code / 100;
    if (class != 2 && class != 4 && class != 5)
        return;
    cc_bytes last = status_in(text_of(whole->last_line));
    for (reader in = read_from(written(&whole->text)); in.rest.size;) {
        cc_bytes text = text_of(take_line(&in)), status = status_in(text);
        if (!text.size)
            continue;
        if (!status.size)
            add_fault(found, STATUS_MISSING, whole->code);
        else if (*status.data - '0' != class)
            add_fault(found, STATUS_OF_OTHER_CLASS, whole->code);
        else if (last.size && !same_bytes(status, last))
            add_fault(found, STATUSES_DIFFER, whole->code);
        else if (text.size > status.size && text.data[status.size] != ' ')
            add_fault(found, NO_SPACE_AFTER_STATUS, whole->code);
    }
}
