#include "faults.h"

#include <stdlib.h>
#include <string.h>

const char *const FAULT_NAMES[FAULT_COUNT] = {
    "opcode_changed",  "oversize",       "qr_clear",    "question_changed", "rd_changed",
    "repeated_record", "trailing_bytes", "ttl_top_bit", "unasked_opt",      "undecodable",
    "unequal_ttls",    "wrong_id",       "z_set"};

static fault_set fault_if(fault one, bool found)
{
    return (fault_set)found << one;
}

static int compare_numbers(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_texts(cc_bytes a, cc_bytes b)
{
    int order = compare_numbers(a.size, b.size);
    return order ? order : memcmp(a.data, b.data, a.size);
}

static int compare_sets(const record *a, const record *b)
{
    int order = compare_numbers(a->type, b->type);
    if (!order)
        order = compare_numbers(a->class, b->class);
    return order ? order : compare_texts(a->owner, b->owner);
}

static int compare_records(const void *left, const void *right)
{
    const record *a = left, *b = right;
    int order = compare_sets(a, b);
    return order ? order : compare_texts(a->data, b->data);
}

static fault_set check_neighbours(const record *a, const record *b)
{
    if (compare_sets(a, b) != 0)
        return 0;
    /* Signatures take the TTLs of the sets that they cover. */
    bool signs = a->type == LDNS_RR_TYPE_SIG || a->type == LDNS_RR_TYPE_RRSIG;
    /* A transfer opens and ends with the SOA. */
    bool frames_transfer =
        a->type == LDNS_RR_TYPE_SOA && a->section == ANSWER && b->section == ANSWER;
    return fault_if(UNEQUAL_TTLS, a->ttl != b->ttl && !signs) |
           fault_if(REPEATED_RECORD, !frames_transfer && same_bytes(a->data, b->data));
}

static fault_set check_records(const message *reply)
{
    fault_set found = 0;
    const record *first = first_of(reply, ANSWER);
    size_t count = (size_t)(end_of(reply, ADDITIONAL) - first);
    for (size_t i = 0; i < count; i++)
        found |= fault_if(TTL_TOP_BIT, first[i].ttl > INT32_MAX);
    if (count < 2)
        return found;
    record *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        abort();
    qsort(memcpy(sorted, first, count * sizeof *sorted), count, sizeof *sorted, compare_records);
    for (size_t i = 1; i < count; i++)
        found |= check_neighbours(&sorted[i - 1], &sorted[i]);
    free(sorted);
    return found;
}

static bool changes_question(const message *reply, const query *asked)
{
    if (!(asked->name || asked->says.is_plain) || reply->malformed)
        return false;
    /* An error may come as a bare header. */
    if (count_in(reply, QUESTION) == 0)
        return (reply->flags & RCODE_BITS) == LDNS_RCODE_NOERROR && !(reply->flags & FLAG_TC) &&
               !reply->opt.present;
    const record *question = first_of(reply, QUESTION);
    return count_in(reply, QUESTION) != 1 || question->type != asked->says.type ||
           question->class != asked->says.class ||
           !same_but_for_case(question->owner, asked->says.name);
}

fault_set faults_of(const message *reply, const query *asked)
{
    unsigned changed = reply->flags ^ asked->flags;
    fault_set found =
        fault_if(OPCODE_CHANGED, changed & OPCODE_BITS) |
        fault_if(OVERSIZE, asked->transport == CC_DATAGRAM && reply->size > asked->reply_limit) |
        fault_if(QR_CLEAR, !(reply->flags & FLAG_QR)) |
        fault_if(QUESTION_CHANGED, changes_question(reply, asked)) |
        /* Other opcodes give that bit other meanings, or none. */
        fault_if(RD_CHANGED, (changed & FLAG_RD) && !(asked->flags & OPCODE_BITS)) |
        fault_if(UNASKED_OPT, reply->opt.present && !asked->may_have_opt) |
        fault_if(WRONG_ID, reply->id != asked->id) | fault_if(Z_SET, reply->flags & FLAG_Z);
    /* A truncated reply may stop anywhere, and a client uses none of its records. */
    if (reply->flags & FLAG_TC)
        return found;
    return found | check_records(reply) | fault_if(TRAILING_BYTES, reply->has_trailing_bytes) |
           fault_if(UNDECODABLE, reply->malformed);
}
