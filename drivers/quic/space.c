#include "space.h"

#include "keys.h"

#include <stdlib.h>

uint64_t space_expected(const space *numbers)
{
    return numbers->range_count ? numbers->received[0].last + 1 : 0;
}

/* A packet that comes late goes unacknowledged, and its sender repeats what it held. */
void space_receive(space *numbers, uint64_t number)
{
    uint64_t expected = space_expected(numbers);
    if (number < expected)
        return;
    if (number > expected || numbers->range_count == 0) {
        memmove(numbers->received + 1, numbers->received, (MAX_RANGES - 1) * sizeof(range));
        numbers->range_count = smaller(numbers->range_count + 1, MAX_RANGES);
        numbers->received[0].first = number;
    }
    numbers->received[0].last = number;
}

void space_write_ack(space *numbers, writer *out)
{
    const range *ranges = numbers->received;
    frame_write(out, &(frame){.type = FRAME_ACK,
                              .numbers = {[PART_LARGEST] = ranges[0].last,
                                          [PART_RANGE_COUNT] = numbers->range_count - 1,
                                          [PART_FIRST_RANGE] = ranges[0].last - ranges[0].first}});
    for (size_t i = 1; i < numbers->range_count; i++) {
        put_varint(out, ranges[i - 1].first - ranges[i].last - 2);
        put_varint(out, ranges[i].last - ranges[i].first);
    }
    numbers->owes_ack = false;
}

flight *space_track(space *numbers, const struct step *origin, cc_bytes frames)
{
    flight **end = &numbers->unacknowledged;
    while (*end)
        end = &(*end)->next;
    *end = calloc(1, sizeof **end);
    must(*end);
    (*end)->origin = origin;
    (*end)->is_the_cases = origin != NULL;
    put_bytes(&(*end)->frames, frames);
    return *end;
}

static void forget(flight **link)
{
    flight *gone = *link;
    *link = gone->next;
    writer_free(&gone->frames);
    free(gone);
}

static bool is_covered(const flight *packet, range covered)
{
    for (unsigned i = 0; i < packet->sends; i++)
        if (packet->numbers[i] >= covered.first && packet->numbers[i] <= covered.last)
            return true;
    return false;
}

static uint64_t settle(space *numbers, range covered)
{
    uint64_t sent_at = 0;
    for (flight **link = &numbers->unacknowledged; *link;) {
        if (!is_covered(*link, covered)) {
            link = &(*link)->next;
            continue;
        }
        sent_at = (*link)->sends == 1 ? (*link)->sent_at : sent_at;
        forget(link);
    }
    return sent_at;
}

uint64_t space_take_ack(space *numbers, const frame *ack)
{
    uint64_t last = ack->numbers[PART_LARGEST], size = ack->numbers[PART_FIRST_RANGE], sent_at = 0;
    numbers->acknowledged_below = larger(numbers->acknowledged_below, last + 1);
    reader in = read_from(ack->bytes[PART_DATA]);
    for (uint64_t i = 0; i <= ack->numbers[PART_RANGE_COUNT] && size <= last; i++) {
        sent_at = larger(sent_at, settle(numbers, (range){last - size, last}));
        uint64_t drop = size + take_varint(&in) + 2;
        if (drop > last)
            break;
        last -= drop;
        size = take_varint(&in);
    }
    return sent_at;
}

size_t space_own_in_flight(const space *numbers)
{
    size_t count = 0;
    for (const flight *each = numbers->unacknowledged; each; each = each->next)
        count += !each->origin;
    return count;
}

size_t space_cases_in_flight(const space *numbers)
{
    size_t count = 0;
    for (const flight *each = numbers->unacknowledged; each; each = each->next)
        count += each->is_the_cases;
    return count;
}

void space_abandon(space *numbers)
{
    numbers->abandoned = true;
    while (numbers->unacknowledged)
        forget(&numbers->unacknowledged);
}

void space_free(space *numbers)
{
    space_abandon(numbers);
    assembly_free(&numbers->crypto_in);
    writer_free(&numbers->crypto_out);
}
