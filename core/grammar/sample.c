#include "grammar/sample.h"

#include <string.h>

/* Letters and digits are the least likely to mean something else in the text around. */
static unsigned char plainest_member(const byte_class *bytes)
{
    for (const char *liked = "a1bcdefghijklmnopqrstuvwxyzA0 "; *liked; liked++)
        if (bytes->members[(unsigned char)*liked])
            return (unsigned char)*liked;
    unsigned char member = '!';
    while (!bytes->members[member])
        member++;
    return member;
}

bool add_copies(buffer *out, const term *repeat, const buffer *element, uint64_t count)
{
    bool is_list = repeat->kind == TERM_LIST;
    if (count * (element->size + is_list) > MAX_STRING_SIZE + (uint64_t)is_list)
        return false;
    for (uint64_t i = 0; i < count && (element->size || is_list); i++) {
        buffer_add_text(out, i && is_list ? "," : "");
        buffer_add(out, buffer_text(element), element->size);
    }
    return true;
}

static bool sample(buffer *out, const term *part, size_t depth, int64_t *work);

static bool sample_repeat(buffer *out, const term *repeat, size_t depth, int64_t *work)
{
    buffer element = {0};
    bool made = sample(&element, repeat->first, depth, work) &&
                add_copies(out, repeat, &element, repeat->least);
    *work -= (int64_t)repeat->shortest;
    buffer_free(&element);
    return made;
}

static bool sample(buffer *out, const term *part, size_t depth, int64_t *work)
{
    if (part->shortest > MAX_STRING_SIZE || depth++ > 3 * MAX_WALK_DEPTH || --*work <= 0)
        return false;
    const term *inner = part->first;
    if (part->kind == TERM_TEXT) {
        buffer_add(out, part->text, part->size);
    } else if (part->bytes && (part->kind != TERM_CHOICE || inner->kind != TERM_TEXT)) {
        buffer_add(out, &(unsigned char){plainest_member(part->bytes)}, 1);
    } else if (part->kind == TERM_RANGE) {
        add_range_value(out, part, part->least <= 'a' ? 'a' : part->least);
    } else if (!part->shortest) {
        return true;
    } else if (part->named) {
        return part->named->body && sample(out, part->named->body, depth, work);
    } else if (part->kind == TERM_CHOICE) {
        for (; inner->next && inner->shortest > part->shortest; --*work)
            inner = inner->next;
        return sample(out, inner, depth, work);
    } else if (part->kind == TERM_SEQUENCE) {
        while (inner && sample(out, inner, depth, work))
            inner = inner->next;
        return !inner;
    } else {
        return sample_repeat(out, part, depth, work);
    }
    return true;
}

bool add_sample(buffer *out, const term *sampled, int64_t *work)
{
    return sample(out, sampled, 0, work);
}
