#include "link.h"

#include <stdio.h>
#include <string.h>

#include "game.h"

enum { KEY_LENGTH = 40, QUEUE_LENGTH = 16, HARD_LIMIT_BYTES = 4 << 20 };

static bool use_keys(void *socket) {
    static const int OPTIONS[] = {ZMQ_CURVE_PUBLICKEY, ZMQ_CURVE_SECRETKEY, ZMQ_CURVE_SERVERKEY};
    char path[PATH_MAX], key[KEY_LENGTH + 1];
    pb_path_beside_module("bridge.key", path);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++)
        if (fscanf(file, "%40s", key) != 1 ||
            zmq_setsockopt(socket, OPTIONS[i], key, strlen(key) + 1))
            pb_fail("%s is damaged; delete it and run `pybridge mod install` again", path);
    fclose(file);
    return true;
}

void pb_link_reconnect(pb_link_t *link) {
    zmq_disconnect(link->socket, link->endpoint);
    if (zmq_connect(link->socket, link->endpoint) != 0)
        pb_fail("cannot use pb_endpoint \"%s\": %s", link->endpoint, zmq_strerror(zmq_errno()));
}

void pb_link_open(pb_link_t *link) {
    int linger = 0, only_when_connected = 1, queue = QUEUE_LENGTH;
    int64_t largest = HARD_LIMIT_BYTES;
    strcpy(link->endpoint, pb_cvar("pb_endpoint", "tcp://127.0.0.1:27970").string);
    link->context = zmq_ctx_new();
    link->socket = zmq_socket(link->context, ZMQ_DEALER);
    if (!link->socket) pb_fail("cannot make a socket: %s", zmq_strerror(zmq_errno()));
    zmq_setsockopt(link->socket, ZMQ_LINGER, &linger, sizeof linger);
    zmq_setsockopt(link->socket, ZMQ_IMMEDIATE, &only_when_connected, sizeof only_when_connected);
    zmq_setsockopt(link->socket, ZMQ_SNDHWM, &queue, sizeof queue);
    zmq_setsockopt(link->socket, ZMQ_RCVHWM, &queue, sizeof queue);
    zmq_setsockopt(link->socket, ZMQ_MAXMSGSIZE, &largest, sizeof largest);
    if (!use_keys(link->socket) && strncmp(link->endpoint, "ipc://", 6) != 0)
        pb_fail("pb_endpoint \"%s\" needs a bridge.key that this user can read; run `pybridge mod "
                "install` with that --endpoint, as this user or as root", link->endpoint);
    pb_link_reconnect(link);
    msgpack_sbuffer_init(&link->outgoing);
    msgpack_packer_init(&link->packer, &link->outgoing, msgpack_sbuffer_write);
    zmq_msg_init(&link->incoming);
    msgpack_unpacked_init(&link->message.unpacked);
}

void pb_link_close(pb_link_t *link) {
    if (!link->socket) return;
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

static bool try_to_send(pb_link_t *link) {
    return zmq_send(link->socket, link->outgoing.data, link->outgoing.size, ZMQ_DONTWAIT) >= 0;
}

bool pb_link_send(pb_link_t *link) {
    /* A send that may not wait can miss that its queue has emptied. A poll catches up on that. */
    zmq_pollitem_t room = {.socket = link->socket, .events = ZMQ_POLLOUT};
    return try_to_send(link) || (zmq_poll(&room, 1, 0) > 0 && try_to_send(link));
}

pb_message_t *pb_link_receive(pb_link_t *link, int timeout_msec) {
    pb_message_free(&link->message);
    zmq_setsockopt(link->socket, ZMQ_RCVTIMEO, &timeout_msec, sizeof timeout_msec);
    if (zmq_msg_recv(&link->incoming, link->socket, 0) < 0) return NULL;
    size_t size = zmq_msg_size(&link->incoming);
    if (pb_message_parse(&link->message, zmq_msg_data(&link->incoming), size))
        return &link->message;
    pb_print("dropped a malformed or oversized message of %zu bytes", size);
    return NULL;
}
