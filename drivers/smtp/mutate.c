/* Changes that need SMTP's shape: parameters, paths, message lines, and where writes begin. */
#include "mutate.h"

#include "plan.h"
#include "request.h"

/* A command of the mutant, or the bytes of a step that has any. */
typedef struct {
    cc_value *owner; /* NULL if none was found */
    size_t index;
    const char *key;
    cc_bytes bytes;
} place;

static place place_at(cc_plan *plan, cc_value *mutant, size_t index)
{
    static const char *const keys[] = {"line", "chunk", "raw"};
    const cc_value *commands = host->member(mutant, "commands");
    if (index < host->length(commands))
        return (place){editable(commands), index, NULL,
                       host->bytes(plan, host->element(commands, index))};
    const cc_value *entry =
        host->element(host->member(mutant, "then"), index - host->length(commands));
    for (size_t i = 0; i < COUNT(keys); i++)
        if (host->member(entry, keys[i]))
            return (place){editable(entry), 0, keys[i],
                           host->bytes(plan, host->member(entry, keys[i]))};
    return (place){0};
}

static place any_place(cc_plan *plan, cc_value *mutant, bool (*fits)(cc_bytes))
{
    size_t count =
        host->length(host->member(mutant, "commands")) + host->length(host->member(mutant, "then"));
    size_t first = host->random(plan, count);
    for (size_t i = 0; i < count; i++) {
        place found = place_at(plan, mutant, (first + i) % count);
        if (found.owner && fits(found.bytes))
            return found;
    }
    return (place){0};
}

static bool replace(cc_plan *plan, place at, size_t start, size_t size, cc_bytes replacement)
{
    if (!at.owner)
        return false;
    cc_bytes part = {at.bytes.data + start, size};
    cc_value *changed = with_part_replaced(plan, at.bytes, part, replacement);
    if (at.key)
        host->set(at.owner, at.key, changed);
    else
        host->splice(at.owner, at.index, 1, changed);
    return true;
}

static bool has_path(cc_bytes line)
{
    return (begins_with(line, "MAIL") || begins_with(line, "RCPT")) &&
           span_until(line, "<") < span_until(line, ">");
}

static bool is_message(cc_bytes bytes)
{
    return contains(bytes, LITERAL("\r\n\r\n"));
}

static bool is_divisible(cc_bytes bytes)
{
    return bytes.size > 1;
}

static bool add_parameter(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const parameters[] = {" SIZE=0",
                                             " SIZE=4294967296",
                                             " BODY=7BIT",
                                             " BODY=8BITMIME",
                                             " BODY=BINARYMIME",
                                             " SMTPUTF8",
                                             " AUTH=<>",
                                             " RET=HDRS",
                                             " ENVID=a+2Bb",
                                             " NOTIFY=NEVER",
                                             " ORCPT=rfc822;user@example.test"};
    place at = any_place(plan, mutant, has_path);
    return replace(plan, at, at.bytes.size, 0, text_bytes(PICK(plan, parameters)));
}

static bool change_path(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    static const char *const paths[] = {"",
                                        "postmaster",
                                        "\"user\"@example.test",
                                        "\"a b\"@example.test",
                                        "\"a\\\"b\"@example.test",
                                        "@relay.example.test:user@example.test",
                                        "user@[127.0.0.1]",
                                        "user@[IPv6:::1]",
                                        "user+tag@example.test",
                                        "j\xc3\xb6rg@example.test"};
    place at = any_place(plan, mutant, has_path);
    /* It is only read. */
    cc_bytes path = any_place(plan, editable(other), has_path).bytes;
    path = rest_from(first_bytes(path, span_until(path, ">")), span_until(path, "<") + 1);
    size_t start = span_until(at.bytes, "<") + 1;
    return replace(plan, at, start, span_until(at.bytes, ">") - start,
                   path.size && one_in(plan, 2) ? path : text_bytes(PICK(plan, paths)));
}

/* The start of one of a message's lines. */
static size_t any_line(cc_plan *plan, cc_bytes message)
{
    size_t at = host->random(plan, message.size);
    while (at && number_in(message, at - 1, 1) != '\n')
        at--;
    return at;
}

static bool add_message_line(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const lines[] = {"..\r\n",
                                        ".a\r\n",
                                        "From user\r\n",
                                        " folded\r\n",
                                        "\r\n",
                                        "To: user, (comment) a@b;\r\n",
                                        "Bcc: user@example.test\r\n",
                                        "Return-Path: <a@example.test>\r\n",
                                        "Content-Type: multipart/mixed; boundary=b\r\n",
                                        "--b\r\n"};
    place at = any_place(plan, mutant, is_message);
    return replace(plan, at, any_line(plan, at.bytes), 0, text_bytes(PICK(plan, lines)));
}

static bool add_false_end(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    const cc_bytes breaks[] = {LITERAL("\r\n"),   LITERAL("\n"),     LITERAL("\r"),
                               LITERAL("\r\r\n"), LITERAL("\0\r\n"), LITERAL("\r\n\0")};
    cc_bytes parts[] = {LITERAL("a"), PICK(plan, breaks), LITERAL("."), {0}, LITERAL("NOOP\r\n")};
    parts[3] = PICK(plan, breaks);
    place at = any_place(plan, mutant, is_message);
    return replace(plan, at, any_line(plan, at.bytes), 0, host->join(plan, parts, COUNT(parts)));
}

static cc_value *step_of(const char *key, cc_bytes bytes)
{
    cc_value *entry = host->new_object();
    host->set(entry, key, host->new_bytes(bytes));
    return entry;
}

/* Takes the last commands off, for steps to stand in their place. */
static bool take_last(cc_plan *plan, cc_value *mutant, cc_bytes *taken, size_t count)
{
    cc_value *commands = array_at(mutant, "commands");
    size_t length = host->length(commands);
    if (length <= count)
        return false;
    for (size_t i = 0; i < count; i++) {
        /* A string's bytes go with it, so they are copied. */
        cc_bytes bytes = host->bytes(plan, host->element(commands, length - count + i));
        taken[i] = host->join(plan, &bytes, 1);
    }
    host->splice(commands, length - count, count, NULL);
    return true;
}

static bool pipeline_last_two(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_bytes taken[2];
    if (!take_last(plan, mutant, taken, 2) || begins_with(taken[0], "EHLO") ||
        begins_with(taken[0], "DATA"))
        return false;
    cc_value *entry = host->new_object(), *group = array_at(entry, "pipeline");
    for (size_t i = 0; i < 2; i++)
        host->append(group, host->new_bytes(taken[i]));
    host->splice(array_at(mutant, "then"), 0, 0, entry);
    return true;
}

static bool split_last_write(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_bytes line;
    if (!take_last(plan, mutant, &line, 1) || !is_divisible(line))
        return false;
    size_t cut = 1 + host->random(plan, line.size - 1);
    cc_value *then = array_at(mutant, "then");
    host->splice(then, 0, 0, step_of("line", rest_from(line, cut)));
    host->splice(then, 0, 0, step_of("raw", first_bytes(line, cut)));
    return true;
}

static bool send_in_chunks(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_bytes taken[2];
    if (!take_last(plan, mutant, taken, 2) || !begins_with(taken[0], "DATA") ||
        !is_divisible(taken[1]))
        return false;
    cc_bytes content = first_bytes(taken[1], taken[1].size - 1);
    size_t cut = host->random(plan, content.size + 1);
    cc_value *then = array_at(mutant, "then"), *last = step_of("chunk", rest_from(content, cut));
    host->set(last, "last", host->new_boolean(true));
    host->splice(then, 0, 0, last);
    host->splice(then, 0, 0, step_of("chunk", first_bytes(content, cut)));
    return true;
}

bool mutate(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    static mutation *const all[] = {add_parameter, change_path,       add_message_line,
                                    add_false_end, pipeline_last_two, split_last_write,
                                    send_in_chunks};
    return PICK(plan, all)(plan, mutant, other);
}

/* A lenient server may take such a line for the command, and then rightly wait for data. */
static bool may_ask_for_data(const request *asked)
{
    if (asked->kind != COMMAND || same_but_for_case(asked->line, LITERAL("DATA")))
        return false;
    for (cc_bytes rest = asked->line; rest.size; rest = rest_from(rest, 1))
        if (begins_with(rest, "DATA") || begins_with(rest, "BDAT"))
            return true;
    return false;
}

/* It reads the case as a server would that refuses nothing. */
bool worth_sending(const void *prepared)
{
    const smtp_plan *what = prepared;
    bool in_message = false, has_quit = false;
    size_t at = 0;
    for (const step *each = what->steps; each < what->steps + what->step_count; each++) {
        cc_bytes sent = first_bytes(what->stream, each->end);
        size_t before = at;
        for (request asked; (asked = first_request(rest_from(sent, at), in_message, true)).size;) {
            at += asked.size;
            bool is_last = at == what->stream.size;
            if (has_quit ||
                (may_ask_for_data(&asked) && (!is_last || has_word(asked.line, "BDAT"))))
                return false;
            in_message = same_but_for_case(asked.line, LITERAL("DATA"));
            has_quit = begins_with(asked.line, "QUIT");
        }
        if (at == before && each->kind != RAW)
            return false;
    }
    return true;
}
