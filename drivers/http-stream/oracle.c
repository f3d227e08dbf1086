/* A server may close at any time, and may refuse all but the most ordinary requests. So the oracle
 * does not list readings, which multiply: it walks the stream's requests beside the server's deeds,
 * and asks of each deed whether the RFC allows it there. */
#include "oracle.h"

#include "kit/uri.h"

#include <stdio.h>
#include <string.h>

#define MISREAD "misread"
#define TAKES_INVALID "takes invalid"
#define REFUSES_VALID "refuses valid"

typedef struct walk {
    reader in;
    line_rules rules;
    const conduct *seen;
    size_t done;             /* deeds */
    message request;         /* the one that the next deed is about */
    trait_set before;        /* of the request before it; 0 at the start */
    cc_bytes trailer_before; /* its trailer_name */
    trait_set refused;       /* of the first request that was refused; or 0 */
    bool upgraded;           /* a request has asked for another protocol */
    verdict found;
} walk;

deed deed_of_taking(const message *request)
{
    return (deed){.taken = true,
                  .status = 200,
                  .method = request->method,
                  .target = request->target,
                  .body = shown_body(request),
                  .body_size = request->body_size};
}

static void add_fault(verdict *found, const fault *made)
{
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->faults[i].does, made->does) == 0)
            return;
    if (found->count < MAX_FAULTS)
        found->faults[found->count++] = *made;
}

static void accuse(walk *at, const char *does, trait about, const char *harm)
{
    const trait_rule *rule = rule_of(about);
    fault made = {about, rule->recipient, harm, strcmp(harm, MISREAD) == 0, true, ""};
    snprintf(made.does, sizeof made.does, "%s a request with %s", does, rule->words);
    add_fault(&at->found, &made);
}

static void accuse_of(walk *at, const char *does, citation rule, const char *harm)
{
    fault made = {TRAIT_COUNT, rule, harm, false, false, ""};
    snprintf(made.does, sizeof made.does, "%s", does);
    add_fault(&at->found, &made);
}

/* The trait that most likely threw the server off. */
static trait culprit(trait_set traits)
{
    bool changes_course = traits & TRAITS(UPGRADE, UNCALLED_FOR_CONTENT);
    trait_set telling = framing_traits(traits) |
                        (changes_course ? 0 : traits & TRAITS(LINE_WITHOUT_COLON, BAD_TARGET));
    /* Of the two, the trailer section is nearer the end. */
    if (traits & TRAIT(TRAILER))
        telling &= ~TRAITS(SPACE_IN_EXTENSION, EXTENSION);
    return telling ? first_trait(telling) : NO_CONTENT;
}

static void accuse_of_misreading(walk *at, trait_set traits)
{
    trait about = culprit(traits);
    for (size_t i = 0; i < at->found.count; i++)
        if (at->found.faults[i].about == about && at->found.faults[i].framing)
            return;
    accuse(at, "misplace the end of", about, MISREAD);
}

static void advance(walk *at)
{
    at->before = at->request.traits;
    at->trailer_before = at->request.trailer_name;
    at->upgraded |= (at->before & TRAIT(UPGRADE)) != 0;
    take_request(&at->in, at->rules, &at->request);
}

/* A proxy may pass a request on in the absolute form. */
static bool has_same_target(const walk *at, const deed *taken)
{
    bool is_absolute = at->seen->by_proxy && span_until(taken->target, "/") > 0;
    return !is_plain_target(at->request.target) ||
           same_bytes(is_absolute ? path_and_query(taken->target) : taken->target,
                      at->request.target);
}

static bool has_same_start(const walk *at, const deed *taken)
{
    const message *request = &at->request;
    /* A cache may fetch the whole of what it is asked the head of. */
    bool fetched = at->seen->by_proxy && has_method(request, "HEAD") &&
                   same_bytes(taken->method, LITERAL("GET"));
    /* Applications are handed odd methods and targets in many shapes. */
    return (fetched || request->traits & TRAIT(BAD_METHOD) ||
            same_but_for_case(taken->method, request->method)) &&
           (has_same_target(at, taken) || (request->traits & TRAIT(LOOSE_REQUEST_LINE) &&
                                           contains(taken->target, request->target)));
}

static bool has_same_body(const walk *at, const deed *taken)
{
    const message *request = &at->request;
    bool dropped = at->seen->by_proxy && request->traits & TRAIT(UNCALLED_FOR_CONTENT) &&
                   taken->body_size == 0;
    /* A server may undo another coding, but none makes nothing of plain words. */
    bool decoded = request->traits & (TRAIT(OTHER_CODING) | TRAIT(CHUNKED_TWICE)) &&
                   (taken->body_size || !is_made_of(shown_body(request), " "));
    return dropped || decoded ||
           (taken->body_size == request->body_size && same_bytes(taken->body, shown_body(request)));
}

static void judge_fields(walk *at, const deed *taken)
{
    const message *request = &at->request;
    trait_set sources = TRAIT(FOLD) | TRAIT(BARE_CR) | TRAIT(BARE_LF) | TRAIT(NUL_IN_VALUE);
    for (reader in = read_from(taken->fields); in.rest.size;) {
        cc_bytes name = take_block(&in, FIELD_WIDTH).rest,
                 value = take_block(&in, FIELD_WIDTH).rest;
        if (request->traits & sources && !at->seen->by_proxy &&
            (span_until(value, "\r\n") < value.size || contains(value, LITERAL("\0"))))
            accuse_of(at, "leave a CR, LF or NUL in a field's value",
                      (citation){"MUST", 9110, "5.5", "24760408-292"}, TAKES_INVALID);
        if (name.size && same_but_for_case(name, request->trailer_name))
            accuse_of(at, "merge a trailer field into the header fields",
                      (citation){"MUST", 9112, "7.1.2", "11a54697-176"}, MISREAD);
        if (name.size && same_but_for_case(name, at->trailer_before) &&
            !(request->traits & ~VALID_TRAITS) && !contains_but_for_case(request->fields, name) &&
            !same_but_for_case(name, request->trailer_name))
            accuse_of(at, "put a trailer field among the header fields of the next request",
                      (citation){"MUST", 9112, "7.1.2", "11a54697-176"}, MISREAD);
        if (name.size && at->seen->by_proxy && same_but_for_case(name, request->hop_name))
            accuse_of(at, "pass on a field that Connection lists",
                      (citation){"MUST", 9110, "7.6.1", "0b3df2a0-319"}, MISREAD);
    }
}

static void judge_taking_invalid(walk *at)
{
    trait_set invalid = at->request.traits & INVALID_TRAITS;
    if (invalid)
        accuse(at, "take", first_trait(invalid),
               first_trait(invalid) == TRAILER_WITHOUT_COLON ? MISREAD : TAKES_INVALID);
}

/* For a request that the server took after the one before `at->request`. */
static bool may_read_on(walk *at)
{
    if (at->before & CLOSING_TRAITS)
        accuse(at, "keep reading after", first_trait(at->before & CLOSING_TRAITS), TAKES_INVALID);
    else if (at->done && at->seen->deeds[at->done - 1].says_close)
        accuse_of(at, "keep reading after it has answered with Connection: close",
                  (citation){"MUST", 9112, "9.6", NULL}, TAKES_INVALID);
    else
        return true;
    return false;
}

static bool takes_more(const walk *at)
{
    for (size_t i = at->done; i < at->seen->count; i++)
        if (at->seen->deeds[i].taken)
            return true;
    return at->seen->ending == READS_ON;
}

/* The request's end is unknown, so all that can be told is whether the server went on. */
static void judge_last_deed(walk *at)
{
    at->before = at->request.traits & TRAIT(CODING_IN_OLD_VERSION);
    at->done++;
    if (at->before && takes_more(at))
        may_read_on(at);
}

static void judge_stranger(walk *at)
{
    trait_set own = at->request.traits & ~VALID_TRAITS & ~TRAIT(UNUSUAL);
    if (at->refused)
        accuse(at, "keep reading after it refuses", culprit(at->refused), MISREAD);
    else if (at->request.traits & (TRAIT(NO_REQUEST_LINE) | TRAIT(BAD_VERSION)) &&
             !(at->before & ~PLAIN_TRAITS & ~TRAIT(UNUSUAL)))
        accuse(at, "take", NO_REQUEST_LINE, MISREAD);
    else
        accuse_of_misreading(at, at->before && !(own & INVALID_TRAITS) ? at->before
                                                                       : at->request.traits);
}

/* Some servers take no content at all with such a request, and so have not read its size. */
static trait_set reasons_to_skip(const message *request, const deed *taken)
{
    if (taken->body_size ||
        !(request->traits & (TRAITS(HUGE_LENGTH, CUT_SHORT) | TRAIT(BAD_CHUNK_SIZE))))
        return 0;
    bool never_has_any = has_method(request, "HEAD") || has_method(request, "TRACE");
    return request->traits & (TRAIT(UPGRADE) | (never_has_any ? TRAIT(UNCALLED_FOR_CONTENT) : 0));
}

/* Returns whether the server is still in step with the stream. */
static bool judge_taken(walk *at, const deed *taken)
{
    const message *request = &at->request;
    /* There is no telling how many requests a row of refusals was about. */
    while (at->refused && request->extent == WHOLE && !has_same_start(at, taken))
        advance(at);
    if (at->refused && request->extent == UNKNOWN)
        return false;
    if (!request->method.size || !has_same_start(at, taken)) {
        judge_stranger(at);
        return false;
    }
    if (!may_read_on(at))
        return false;
    if (request->extent == UNKNOWN) {
        judge_taking_invalid(at);
        judge_last_deed(at);
    } else if (!request->has_all_content && reasons_to_skip(request, taken)) {
        accuse_of_misreading(at, reasons_to_skip(request, taken));
    } else if (!request->has_all_content) {
        trait about = first_trait(request->traits);
        accuse(at, "take", about, rule_of(about)->framing ? MISREAD : TAKES_INVALID);
    } else if (!has_same_body(at, taken)) {
        accuse_of_misreading(at, request->traits);
    } else {
        judge_taking_invalid(at);
        if (!has_same_target(at, taken))
            accuse(at, "get the wrong target from", LOOSE_REQUEST_LINE, TAKES_INVALID);
        judge_fields(at, taken);
        return true;
    }
    return false;
}

/* A server that parses ahead may answer a later request's flaw first, so all must be ordinary. */
static bool must_be_taken(const walk *at)
{
    if (at->refused || at->upgraded || at->before & CLOSING_TRAITS ||
        (at->done && at->seen->deeds[at->done - 1].says_close))
        return false;
    reader in = at->in;
    message next = at->request;
    for (; next.extent == WHOLE; take_request(&in, at->rules, &next))
        if (next.traits & ~VALID_TRAITS || (next.traits & CLOSING_TRAITS && in.rest.size))
            return false;
    return next.extent == NO_MESSAGE && !next.traits;
}

static void judge_refusing_valid(walk *at)
{
    trait_set traits = at->request.traits, particular = traits & TRAITS(0, CHUNKED);
    if (at->before && !(particular & ~TRAIT(CHUNKED)))
        accuse_of_misreading(at, at->before);
    else if (particular || traits & TRAIT(SIZED))
        accuse(at,
               at->seen->in_pieces && !(particular & ~PLAIN_TRAITS) ? "refuse piecemeal delivery of"
                                                                    : "refuse",
               first_trait(traits), REFUSES_VALID);
}

static bool judge_refusal(walk *at, const deed *refusal)
{
    const message *request = &at->request;
    if (refusal->status == 101)
        return false;
    /* Other codes give a reason that is the server's own business, such as a limit. */
    if ((refusal->status == 400 || refusal->status == 501) && must_be_taken(at))
        judge_refusing_valid(at);
    if (request->extent == UNKNOWN) {
        judge_last_deed(at);
        return false;
    }
    at->refused = at->refused ? at->refused : request->traits | TRAIT(UNUSUAL);
    if (request->extent == WHOLE)
        return true;
    if (takes_more(at) && request->extent != NO_MESSAGE)
        judge_stranger(at);
    else if (takes_more(at) && at->seen->ending != READS_ON)
        accuse_of_misreading(at, at->before);
    return false;
}

/* A server may hold back its answers until it has all that is on its way. */
static bool has_more_to_come(const walk *at)
{
    reader in = at->in;
    message next = at->request;
    while (next.extent == WHOLE)
        take_request(&in, at->rules, &next);
    return next.extent != NO_MESSAGE;
}

static void judge_silence(walk *at)
{
    const message *request = &at->request;
    trait_set undecidable = request->traits & TRAITS(BAD_LENGTH, CHUNKED_NOT_LAST);
    if (at->refused || at->upgraded || at->before & CLOSING_TRAITS ||
        (at->done && at->seen->deeds[at->done - 1].says_close))
        return;
    if (undecidable) {
        accuse(at, "wait for more of", first_trait(undecidable), MISREAD);
    } else if (request->extent == WHOLE && !has_more_to_come(at) &&
               !(request->traits & (TRAIT(UPGRADE) | TRAITS(TRAILER_WITHOUT_COLON, BAD_TARGET)))) {
        trait_set own = request->traits & ~(TRAIT(NO_CONTENT) | TRAIT(UNUSUAL) | CLOSING_TRAITS);
        accuse_of_misreading(at, own || !at->before ? request->traits : at->before);
    }
}

static void judge_ending(walk *at)
{
    switch (at->seen->ending) {
    case CLOSES:
        if (at->done == 0 && at->request.extent == WHOLE && must_be_taken(at))
            judge_refusing_valid(at);
        break;
    case FALLS_SILENT:
        judge_silence(at);
        break;
    case READS_ON:
        if (at->request.extent == NO_MESSAGE)
            may_read_on(at);
        else if (!at->refused && !at->upgraded && at->request.extent != UNKNOWN)
            accuse_of_misreading(at, at->before ? at->before : at->request.traits);
        break;
    }
}

static verdict judge_by(cc_bytes stream, line_rules rules, const conduct *seen)
{
    walk at = {.in = read_from(stream), .rules = rules, .seen = seen};
    for (advance(&at); at.done < seen->count; at.done++) {
        const deed *next = &seen->deeds[at.done];
        if (!(next->taken ? judge_taken(&at, next) : judge_refusal(&at, next)))
            return at.found;
        advance(&at);
    }
    judge_ending(&at);
    return at.found;
}

static size_t gravity(const verdict *found)
{
    size_t sum = 0;
    for (size_t i = 0; i < found->count; i++)
        sum += found->faults[i].framing || strcmp(found->faults[i].rule.level, "MUST") == 0
                   ? MAX_FAULTS + 1
                   : 1;
    return sum;
}

static bool has_misreading(const verdict *found)
{
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->faults[i].harm, MISREAD) == 0)
            return true;
    return false;
}

/* A reading that does not fit what the server took is never kinder than one that does. */
verdict judge(cc_bytes stream, const conduct *seen)
{
    verdict kindest = judge_by(stream, (line_rules){0}, seen);
    for (int i = 1; kindest.count && i < LINE_RULES * LINE_RULES; i++) {
        line_rules rules = {(line_rule)(i / LINE_RULES), (line_rule)(i % LINE_RULES)};
        verdict other = judge_by(stream, rules, seen);
        if (gravity(&other) < gravity(&kindest) &&
            (has_misreading(&kindest) || !has_misreading(&other)))
            kindest = other;
    }
    return kindest;
}

void judge_passed_on(verdict *found, const char *kind_of_message, trait_set traits)
{
    traits = malformed_traits(traits);
    if (!traits)
        return;
    trait about = first_trait(traits);
    const trait_rule *rule = rule_of(about);
    fault made = {about,         rule->sender, rule->framing ? MISREAD : TAKES_INVALID,
                  rule->framing, false,        ""};
    snprintf(made.does, sizeof made.does, "pass on a %s with %s", kind_of_message, rule->words);
    /* To pass it on is to take it, and the graver of the two. */
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (found->faults[i].about != about)
            found->faults[kept++] = found->faults[i];
    found->count = kept;
    add_fault(found, &made);
}
