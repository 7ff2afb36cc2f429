/* The ZeroMQ socket to the controller. */
#pragma once

#include <zmq.h>

#include "message.h"

typedef struct {
    void *context, *socket;
    char endpoint[256];
    msgpack_sbuffer outgoing;
    msgpack_packer packer;
    zmq_msg_t incoming;
    pb_message_t message;
} pb_link_t;

/* Connects to pb_endpoint, in the background. With a bridge.key beside the module the link is
 * encrypted; without one, only a Unix socket will do. */
void pb_link_open(pb_link_t *link);
void pb_link_reconnect(pb_link_t *link);
void pb_link_close(pb_link_t *link);

/* Starts a message of this type. Pack `fields` more keys and values, then send it. */
msgpack_packer *pb_link_compose(pb_link_t *link, const char *type, size_t fields);

/* Never blocks. Returns false if no controller is there to take the message. */
bool pb_link_send(pb_link_t *link);

/* The next message, valid until the next call. NULL if none comes in time, or if it is malformed,
 * which is logged. */
pb_message_t *pb_link_receive(pb_link_t *link, int timeout_msec);
