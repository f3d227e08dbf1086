#include "engine/endpoint.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void fail(const endpoint *self, const char *reason)
{
    self->conduit.user.events->on_trouble(self->conduit.user.context, OUTCOME_ERROR, reason);
}

static void start_listening(void *context, lent_socket socket, const failure *why);

static conduit *claim(endpoint *self, int family, socket_granter grant)
{
    int type = self->conduit.transport == CC_DATAGRAM ? SOCK_DGRAM : SOCK_STREAM;
    self->claim = (socket_claim){.family = family,
                                 .type = type,
                                 .path = self->path,
                                 .listens = type == SOCK_STREAM && grant == start_listening,
                                 .grant = grant,
                                 .context = self};
    socket_claim_add(self->porter, &self->claim);
    return &self->conduit;
}

static void dial(void *context, lent_socket socket, const failure *why)
{
    endpoint *self = context;
    self->socket = socket;
    bool begun =
        !why &&
        (self->source.any.sa_family == AF_UNSPEC || socket_bind(&self->socket, &self->source)) &&
        (connect(socket.fd, &self->address.any, address_size(&self->address)) == 0 ||
         errno == EINPROGRESS);
    if (begun || (!why && errno == ECONNREFUSED))
        endpoint_begin(self, ENDPOINT_CONNECTING, begun ? 0 : ECONNREFUSED);
    else
        fail(self, why ? why->message : strerror(errno));
}

conduit *endpoint_dial(porter *via, conduit_user user, cc_transport transport,
                       const socket_address *address, const socket_address *source)
{
    endpoint *self = endpoint_new(via, user, transport);
    self->address = *address;
    self->source = *source;
    return claim(self, address->any.sa_family, dial);
}

static void take_connection(void *context, lent_socket socket, const failure *why)
{
    endpoint *self = context;
    self->socket = socket;
    endpoint_begin(self, ENDPOINT_CONNECTING, why ? ECONNREFUSED : 0);
}

conduit *endpoint_dial_path(porter *via, conduit_user user, const char *path)
{
    endpoint *self = endpoint_new(via, user, CC_STREAM);
    self->path = copy_text(path);
    return claim(self, AF_UNIX, take_connection);
}

static void start_listening(void *context, lent_socket socket, const failure *why)
{
    endpoint *self = context;
    self->socket = socket;
    if (!why && socket_bind(&self->socket, &self->address) &&
        (socket.type == SOCK_DGRAM || listen(socket.fd, 1) == 0))
        endpoint_begin(self, ENDPOINT_LISTENING, 0);
    else
        fail(self, why ? why->message : strerror(errno));
}

conduit *endpoint_listen(porter *via, conduit_user user, cc_transport transport,
                         const socket_address *address)
{
    endpoint *self = endpoint_new(via, user, transport);
    self->address = *address;
    return claim(self, address->any.sa_family, start_listening);
}

static void on_started(void *context, message *reply, const failure *why)
{
    (void)reply;
    if (why)
        fail(context, why->message);
}

static void start_command(void *context, lent_socket none, const failure *why)
{
    (void)none, (void)why;
    endpoint *self = context;
    porter_ask(self->porter, self->start, on_started, self);
    self->start = NULL;
    endpoint_begin(self, ENDPOINT_OPEN, 0);
}

conduit *endpoint_run(porter *via, conduit_user user, const command *wanted)
{
    endpoint *self = endpoint_new(via, user, CC_STREAM);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(self, strerror(errno));
        return &self->conduit;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    self->socket = (lent_socket){.fd = ends[0], .family = AF_UNIX, .type = SOCK_STREAM};
    command wired = *wanted;
    wired.input = wired.output = ends[1];
    failure why;
    self->start = command_request(&wired, &self->control, &why);
    close(ends[1]);
    if (self->start)
        return claim(self, AF_UNSPEC, start_command);
    fail(self, why.message);
    return &self->conduit;
}

conduit *endpoint_share(porter *via, conduit_user user, int fd)
{
    endpoint *self = endpoint_new(via, user, CC_STREAM);
    self->socket =
        (lent_socket){.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), .family = AF_UNIX, .type = SOCK_STREAM};
    if (self->socket.fd >= 0)
        endpoint_begin(self, ENDPOINT_CONNECTING, 0);
    else
        fail(self, strerror(errno));
    return &self->conduit;
}
