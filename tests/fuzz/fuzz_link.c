/* The link to the agent. Its other end is inside the target's container. */
#include "agent/message.h"
#include "harness.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void read_fields(message *in)
{
    message copy = {0};
    size_t size;
    for (const char *field; (field = message_next(in, &size));) {
        REQUIRE(field[size] == '\0');
        message_add(&copy, field, size);
    }
    REQUIRE(copy.fields.size == in->read_position && copy.fields.size <= in->fields.size);
    REQUIRE(memcmp(buffer_text(&copy.fields), buffer_text(&in->fields), copy.fields.size) == 0);
    message_next_number(&copy);
    message_free(&copy);
}

/* The first byte is the number of descriptors, which may be more than a message can hold. */
static void send_input(int link, const uint8_t *data, size_t size)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int) * 128)];
    } attached = {0};
    size_t count = data[0] % 128;
    attached.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(count * sizeof(int)),
                                       .cmsg_level = SOL_SOCKET,
                                       .cmsg_type = SCM_RIGHTS};
    for (size_t i = 0; i < count; i++)
        memcpy(attached.room + CMSG_LEN(i * sizeof(int)), &(int){STDERR_FILENO}, sizeof(int));
    struct msghdr header = {.msg_iov = &(struct iovec){(void *)(data + 1), size - 1},
                            .msg_iovlen = 1,
                            .msg_control = &attached,
                            .msg_controllen = count ? CMSG_SPACE(count * sizeof(int)) : 0};
    REQUIRE(sendmsg(link, &header, MSG_DONTWAIT) == (ssize_t)size - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int first_descriptor;
    int ends[2];
    if (size < 2)
        return 0;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    first_descriptor = first_descriptor ? first_descriptor : ends[0];
    send_input(ends[0], data, size);
    shutdown(ends[0], SHUT_WR);
    message in = {0};
    for (; message_receive(ends[1], &in); message_free(&in))
        read_fields(&in);
    message_free(&in);
    close(ends[0]);
    close(ends[1]);
    bool leaks_descriptors = ends[0] > first_descriptor + MAX_MESSAGE_DESCRIPTORS;
    REQUIRE(!leaks_descriptors);
    return 0;
}
