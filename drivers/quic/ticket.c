#include "ticket.h"

enum { CLIENT_HELLO_TYPE = 1, BINDERS_PREFIX_SIZE = 3 };

void ticket_take(ticket *kept, cc_bytes body, const suite *cipher, const secret *handshake,
                 cc_bytes transcript)
{
    reader in = read_from(body);
    take_number(&in, 4); /* its lifetime */
    uint32_t age_add = take_number(&in, 4);
    cc_bytes nonce = take_block(&in, 1).rest, identity = take_block(&in, 2).rest;
    if (kept->suite || find_entry(take_block(&in, 2).rest, EARLY_DATA).failed)
        return;
    *kept = (ticket){.suite = cipher,
                     .key = ticket_key(cipher, handshake, transcript, nonce),
                     .age_add = age_add,
                     .received_us = host->now()};
    put_bytes(&kept->identity, identity);
}

void ticket_offer(const ticket *offered, writer *extensions)
{
    put_number(extensions, 2, EARLY_DATA);
    put_block(extensions, 2, (cc_bytes){0});
    put_number(extensions, 2, PRE_SHARED_KEY);
    length_field whole = begin_block(extensions, 2), list = begin_block(extensions, 2);
    put_block(extensions, 2, written(&offered->identity));
    put_number(extensions, 4, (host->now() - offered->received_us) / 1000 + offered->age_add);
    end_block(extensions, list);
    list = begin_block(extensions, 2);
    put_number(extensions, 1, offered->key.size);
    put_zeros(extensions, offered->key.size);
    end_block(extensions, list);
    end_block(extensions, whole);
}

void ticket_bind(const ticket *offered, writer *hello)
{
    size_t size = offered->key.size;
    if (hello->size < BINDERS_PREFIX_SIZE + size)
        return;
    writer partial = {0};
    put_number(&partial, 1, CLIENT_HELLO_TYPE);
    put_block(&partial, 3, written(hello));
    partial.size -= BINDERS_PREFIX_SIZE + size;
    secret binder = binder_proof(offered->suite, &offered->key, written(&partial));
    memcpy(hello->data + hello->size - size, binder.data, size);
    writer_free(&partial);
}

void ticket_free(ticket *kept)
{
    writer_free(&kept->identity);
    *kept = (ticket){0};
}
