/* The frame of a BGP message. */
#ifndef BGP_FRAME_H
#define BGP_FRAME_H

#include "kit/values.h"

enum { MARKER_SIZE = 16, HEADER_SIZE = 19, MAX_MESSAGE_SIZE = 65535, AS_TRANS = 23456 };
enum { OPEN = 1, UPDATE, NOTIFICATION, KEEPALIVE, ROUTE_REFRESH };
enum { USUAL_MESSAGE_LIMIT = 4096 }; /* unless both sides offer extended messages */

/* Ends with end_block(). An empty marker stands for all ones. */
length_field begin_message(writer *out, uint8_t type, cc_bytes marker);
void put_message(writer *out, uint8_t type, cc_bytes body);
bool is_right_marker(cc_bytes marker);

#endif
