#include "outbox.h"

#include <stdio.h>

enum { LEAST_ROOM = 200, SAMPLED_SIZE = 4 };

static cc_bytes changed_id(const connection *c, const connection_id *other, uint64_t size)
{
    return size == THE_ORIGINAL_ID ? id_bytes(&c->original) : (cc_bytes){other->data, size};
}

static void change_ids(header *head, const connection *c, const header_changes *changes, bool own)
{
    /* connection_open has made those of our own Initial packets the connection's. */
    bool settled = own && head->type == INITIAL;
    if (changes->given[CHANGE_SOURCE] &&
        (!settled || changes->value[CHANGE_SOURCE] == THE_ORIGINAL_ID))
        head->source = changed_id(c, &c->other_source, changes->value[CHANGE_SOURCE]);
    if (changes->given[CHANGE_DESTINATION] && (!settled || c->plan->tests_client))
        head->destination =
            changed_id(c, &c->other_destination, changes->value[CHANGE_DESTINATION]);
}

static void change_header(header *head, const header_changes *changes)
{
    const uint64_t *value = changes->value;
    const bool *given = changes->given;
    head->version = given[CHANGE_VERSION] ? (uint32_t)value[CHANGE_VERSION] : head->version;
    head->number_size = given[CHANGE_NUMBER_SIZE] ? value[CHANGE_NUMBER_SIZE] : head->number_size;
    head->flipped_bits =
        (uint8_t)((given[CHANGE_FIXED_BIT] && !value[CHANGE_FIXED_BIT] ? FIXED_BIT : 0) |
                  (head->type == ONE_RTT && value[CHANGE_SPIN_BIT] ? SPIN_BIT : 0) |
                  value[CHANGE_RESERVED_BITS] << (head->type == ONE_RTT ? 3 : 2));
    head->states_length = given[CHANGE_LENGTH];
    head->length = value[CHANGE_LENGTH];
    head->wrong_tag = value[CHANGE_WRONG_TAG];
    if (given[CHANGE_TOKEN] && head->token.size == 0) /* a Retry's takes its place */
        head->token = changes->token;
}

static const header_changes *changes_for(const connection *c, packet_type type, const step *origin)
{
    return origin ? &origin->changes : &c->plan->script.every[type];
}

static header header_for(const connection *c, packet_type type, const step *origin)
{
    header head = {.type = type,
                   .version = type == VERSION_NEGOTIATION ? 0 : VERSION_1,
                   .destination = id_bytes(&c->destination),
                   .source = id_bytes(&c->source),
                   .token = written(&c->token),
                   .number_size = USUAL_NUMBER_SIZE,
                   .original = id_bytes(&c->original)};
    if (type == VERSION_NEGOTIATION && c->plan->tests_client)
        head.source = head.original;
    change_ids(&head, c, changes_for(c, type, origin), !origin);
    change_header(&head, changes_for(c, type, origin));
    return head;
}

static size_t size_so_far(const outbox *box)
{
    return box->has_last ? box->datagram.size + packet_overhead(&box->last) + box->last_frames.size
                         : 0;
}

/* A case's padding comes first, so that its last frame still ends the packet. */
static void seal_last(outbox *box, size_t padding)
{
    const header *head = &box->last;
    bool pads_first = box->last_origin && head->type != VERSION_NEGOTIATION;
    if (!box->last_origin && head->number_size + box->last_frames.size < SAMPLED_SIZE)
        padding = larger(padding, SAMPLED_SIZE);
    writer payload = {0};
    put_zeros(&payload, pads_first ? padding : 0);
    put_bytes(&payload, written(&box->last_frames));
    put_zeros(&payload, pads_first ? 0 : padding);
    packet_write(&box->datagram, head, written(&payload), &box->from->keys_out[head->type]);
    writer_free(&payload);
    box->last_frames.size = 0;
}

void outbox_send(outbox *box)
{
    if (!box->has_last)
        return;
    size_t size = size_so_far(box);
    seal_last(box, larger(size, box->least_size) - size);
    host->send(box->from->exchange, box->from->number, written(&box->datagram));
    writer_free(&box->datagram);
    writer_free(&box->last_frames);
    *box = (outbox){.from = box->from};
}

size_t outbox_room(outbox *box, packet_type type)
{
    header head = header_for(box->from, type, NULL);
    size_t taken = size_so_far(box) + packet_overhead(&head);
    if (taken + LEAST_ROOM <= FULL_DATAGRAM)
        return FULL_DATAGRAM - taken;
    return larger(FULL_DATAGRAM - smaller(packet_overhead(&head), FULL_DATAGRAM), LEAST_ROOM);
}

static bool can_join(const outbox *box, const header *head, const step *origin, size_t frames_size)
{
    if (box->last_origin)
        return box->last_origin->coalesces;
    return box->has_last && !origin && box->last.type != ONE_RTT &&
           size_so_far(box) + packet_overhead(head) + frames_size <= FULL_DATAGRAM;
}

static void explain(const connection *c, const step *origin, cc_bytes frames)
{
    char title[64];
    snprintf(title, sizeof title, "sent the case's %s packet", packet_names[origin->type]);
    host->explain(c->exchange, title, frames);
}

static void note_asking(connection *c, const header *head)
{
    c->askings += !same_bytes(head->source, id_bytes(&c->asked_source)) ||
                  !same_bytes(head->destination, id_bytes(&c->asked_destination));
    connection_set_id(&c->asked_source, head->source);
    connection_set_id(&c->asked_destination, head->destination);
}

uint64_t outbox_add(outbox *box, packet_type type, const step *origin, cc_bytes frames)
{
    connection *c = box->from;
    const header_changes *changes = changes_for(c, type, origin);
    header head = header_for(c, type, origin);
    space *numbers = space_for(c, type);
    head.number = origin && changes->given[CHANGE_NUMBER] ? changes->value[CHANGE_NUMBER]
                                                          : numbers->next_number;
    numbers->next_number = larger(numbers->next_number, head.number + 1);
    if (head.version != VERSION_1)
        note_asking(c, &head);
    if (origin && host->recording(c->exchange))
        explain(c, origin, frames);

    if (can_join(box, &head, origin, frames.size))
        seal_last(box, 0);
    else
        outbox_send(box);
    box->last = head;
    box->last_origin = origin;
    box->has_last = true;
    put_bytes(&box->last_frames, frames);
    if (changes->given[CHANGE_DATAGRAM_SIZE])
        box->least_size = changes->value[CHANGE_DATAGRAM_SIZE];
    else if (type == INITIAL)
        box->least_size = FULL_DATAGRAM;
    return head.number;
}
