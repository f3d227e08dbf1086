#include "target/sockets.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SOCKETS_PER_REQUEST = 16 };

static size_t kind_of(int family, int type)
{
    return (family == AF_INET6 ? 2U : 0U) + (type == SOCK_DGRAM);
}

static bool restock(container *box, int family, int type, failure *why)
{
    message request = {0}, reply = {0};
    message_add_text(&request, REQUEST_SOCKETS);
    message_add_number(&request, family);
    message_add_number(&request, type);
    size_t at_once = box->target->concurrency;
    message_add_number(&request,
                       at_once < SOCKETS_PER_REQUEST ? (long)at_once : SOCKETS_PER_REQUEST);
    if (!container_ask(box, &request, &reply, why))
        return false;
    size_t kind = kind_of(family, type);
    while (reply.descriptor_count) {
        int fd = reply.descriptors[--reply.descriptor_count];
        if (type == SOCK_STREAM)
            setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        box->spare[kind].fds[box->spare[kind].count++] = fd;
    }
    message_free(&reply);
    return box->spare[kind].count > 0 || setup_failed(why, "too many open files");
}

bool socket_borrow(container *box, int family, int type, lent_socket *lent, failure *why)
{
    size_t kind = kind_of(family, type);
    if (box->spare[kind].count == 0 && !restock(box, family, type, why))
        return false;
    *lent = (lent_socket){box->spare[kind].fds[--box->spare[kind].count], family, type,
                          box->generation};
    return true;
}

bool socket_connect_path(container *box, const char *path, lent_socket *lent, failure *why)
{
    message request = {0}, reply = {0};
    message_add_text(&request, REQUEST_CONNECT);
    message_add_text(&request, path);
    bool connected = container_ask(box, &request, &reply, why) &&
                     (reply.descriptor_count > 0 || setup_failed(why, "too many open files"));
    if (connected)
        *lent = (lent_socket){reply.descriptors[--reply.descriptor_count], AF_UNIX, SOCK_STREAM, 0};
    message_free(&reply);
    return connected;
}

/* connect(2): connecting to AF_UNSPEC dissolves the association, and the socket can connect anew.
 * That saves making a socket and passing it over the link for every case. */
static bool dissolve(const lent_socket *lent)
{
    if (connect(lent->fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) != 0)
        return false;
    char stale;
    return lent->type == SOCK_STREAM || (recv(lent->fd, &stale, 1, 0) < 0 && errno == EAGAIN);
}

void socket_return(container *box, lent_socket *lent)
{
    if (lent->fd < 0)
        return;
    size_t kind = kind_of(lent->family, lent->type);
    if (lent->family != AF_UNIX && dissolve(lent) && lent->generation == box->generation &&
        box->link >= 0 && box->spare[kind].count < MAX_SPARE_SOCKETS)
        box->spare[kind].fds[box->spare[kind].count++] = lent->fd;
    else
        close(lent->fd);
    lent->fd = -1;
}
