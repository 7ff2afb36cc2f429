/* Reads and writes messages: msgpack maps with string keys. Needs neither engine nor socket. */
#pragma once

#include <msgpack.h>

#include "protocol.h"

enum { PB_MAX_MESSAGE_BYTES = 1 << 18 };

/* Readers return a harmless value for a missing, mistyped or out-of-range field, and note the
 * first such key in `bad_key`. So read every field, check once, and only then act. */
typedef struct {
    msgpack_unpacked unpacked;
    const msgpack_object *root;
    const char *bad_key;
} pb_message_t;

/* The message points into `bytes`. Free it whatever this returns. */
bool pb_message_parse(pb_message_t *message, const char *bytes, size_t size);
void pb_message_free(pb_message_t *message);
bool pb_message_is(const pb_message_t *message, const char *type);

/* NULL if the key is absent or nil. */
const msgpack_object *pb_message_find(const msgpack_object *map, const char *key);

double pb_message_number(pb_message_t *message, const msgpack_object *map, const char *key,
                         double least, double most);
bool pb_message_flag(pb_message_t *message, const msgpack_object *map, const char *key);
msgpack_object_array pb_message_array(pb_message_t *message, const msgpack_object *map,
                                      const char *key, size_t least, size_t most);

/* Copies up to `most` binary records of `record_size` bytes. Returns their number. */
size_t pb_message_records(pb_message_t *message, const msgpack_object *map, const char *key,
                          void *records, size_t record_size, size_t most);

/* A name of letters, digits, '_' and '-' only, and so safe on the console and in userinfo. */
bool pb_name_is_safe(const char *name);
void pb_message_name(pb_message_t *message, const msgpack_object *map, const char *key,
                     char name[PB_MAX_NAME]);

/* Whether the map has that many valid records under "limits", which may be left out. */
bool pb_message_limits(pb_message_t *message, const msgpack_object *map, pb_limits_t *limits,
                       size_t count);
pb_sensor_t pb_message_sensor(pb_message_t *message, const msgpack_object *map);

void pb_pack_text(msgpack_packer *packer, const char *text);
void pb_pack_bytes(msgpack_packer *packer, const void *bytes, size_t size);
void pb_pack_number(msgpack_packer *packer, const char *key, long value);
