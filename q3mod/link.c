#include "link.h"

#include "game.h"

void pb_link_open(pb_link_t *link) {
    int linger = 0;
    int64_t largest = PB_MAX_MESSAGE_BYTES;
    link->context = zmq_ctx_new();
    link->socket = zmq_socket(link->context, ZMQ_DEALER);
    if (!link->socket) pb_fail("cannot make a socket: %s", zmq_strerror(zmq_errno()));
    zmq_setsockopt(link->socket, ZMQ_LINGER, &linger, sizeof linger);
    zmq_setsockopt(link->socket, ZMQ_MAXMSGSIZE, &largest, sizeof largest);
    msgpack_sbuffer_init(&link->outgoing);
    msgpack_packer_init(&link->packer, &link->outgoing, msgpack_sbuffer_write);
    zmq_msg_init(&link->incoming);
    msgpack_unpacked_init(&link->message.unpacked);
}

void pb_link_close(pb_link_t *link) {
    pb_message_free(&link->message);
    zmq_msg_close(&link->incoming);
    msgpack_sbuffer_destroy(&link->outgoing);
    zmq_close(link->socket);
    zmq_ctx_term(link->context);
}

msgpack_packer *pb_link_compose(pb_link_t *link, const char *type, size_t fields) {
    msgpack_sbuffer_clear(&link->outgoing);
    msgpack_pack_map(&link->packer, fields + 1);
    pb_pack_text(&link->packer, "type");
    pb_pack_text(&link->packer, type);
    return &link->packer;
}

bool pb_link_send(pb_link_t *link) {
    return zmq_send(link->socket, link->outgoing.data, link->outgoing.size, ZMQ_DONTWAIT) >= 0;
}

pb_message_t *pb_link_receive(pb_link_t *link, int timeout_msec) {
    pb_message_free(&link->message);
    zmq_setsockopt(link->socket, ZMQ_RCVTIMEO, &timeout_msec, sizeof timeout_msec);
    if (zmq_msg_recv(&link->incoming, link->socket, 0) < 0) return NULL;
    size_t size = zmq_msg_size(&link->incoming);
    if (pb_message_parse(&link->message, zmq_msg_data(&link->incoming), size)) return &link->message;
    pb_print("dropped a malformed message of %zu bytes", size);
    return NULL;
}
