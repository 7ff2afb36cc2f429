#include "message.h"

#include <string.h>

static bool equals(const msgpack_object *object, const char *text) {
    return object && object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

static void reject(pb_message_t *message, const char *key) {
    if (!message->bad_key) message->bad_key = key;
}

bool pb_message_parse(pb_message_t *message, const char *bytes, size_t size) {
    size_t used = 0;
    msgpack_unpacked_init(&message->unpacked);
    message->root = &message->unpacked.data;
    message->bad_key = NULL;
    return size <= PB_MAX_MESSAGE_BYTES &&
           msgpack_unpack_next(&message->unpacked, bytes, size, &used) == MSGPACK_UNPACK_SUCCESS &&
           used == size && message->root->type == MSGPACK_OBJECT_MAP;
}

void pb_message_free(pb_message_t *message) { msgpack_unpacked_destroy(&message->unpacked); }

bool pb_message_is(const pb_message_t *message, const char *type) {
    return equals(pb_message_find(message->root, "type"), type);
}

const msgpack_object *pb_message_find(const msgpack_object *map, const char *key) {
    if (!map || map->type != MSGPACK_OBJECT_MAP) return NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (equals(&pair->key, key))
            return pair->val.type == MSGPACK_OBJECT_NIL ? NULL : &pair->val;
    }
    return NULL;
}

static const msgpack_object *require(pb_message_t *message, const msgpack_object *map,
                                     const char *key, msgpack_object_type type) {
    const msgpack_object *value = pb_message_find(map, key);
    if (value && value->type == type) return value;
    reject(message, key);
    return NULL;
}

double pb_message_number(pb_message_t *message, const msgpack_object *map, const char *key,
                         double least, double most) {
    const msgpack_object *value = pb_message_find(map, key);
    double number = least - 1;
    switch (value ? value->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER: number = (double)value->via.u64; break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: number = (double)value->via.i64; break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: number = value->via.f64; break;
    default: break;
    }
    if (number >= least && number <= most) return number;
    reject(message, key);
    return least;
}

bool pb_message_flag(pb_message_t *message, const msgpack_object *map, const char *key) {
    const msgpack_object *value = require(message, map, key, MSGPACK_OBJECT_BOOLEAN);
    return value && value->via.boolean;
}

msgpack_object_array pb_message_array(pb_message_t *message, const msgpack_object *map,
                                      const char *key, size_t least, size_t most) {
    const msgpack_object *value = require(message, map, key, MSGPACK_OBJECT_ARRAY);
    if (value && value->via.array.size >= least && value->via.array.size <= most)
        return value->via.array;
    reject(message, key);
    return (msgpack_object_array){0};
}

size_t pb_message_records(pb_message_t *message, const msgpack_object *map, const char *key,
                          void *records, size_t record_size, size_t most) {
    const msgpack_object *value = require(message, map, key, MSGPACK_OBJECT_BIN);
    if (!value || value->via.bin.size % record_size || value->via.bin.size > most * record_size) {
        reject(message, key);
        return 0;
    }
    memcpy(records, value->via.bin.ptr, value->via.bin.size);
    return value->via.bin.size / record_size;
}

bool pb_name_is_safe(const char *name) {
    static const char SAFE[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    size_t length = strlen(name);
    return length > 0 && length < PB_MAX_NAME && strspn(name, SAFE) == length;
}

static bool copy_name(const msgpack_object *value, char name[PB_MAX_NAME]) {
    memset(name, 0, PB_MAX_NAME);
    if (!value || value->type != MSGPACK_OBJECT_STR || value->via.str.size >= PB_MAX_NAME)
        return false;
    memcpy(name, value->via.str.ptr, value->via.str.size);
    return pb_name_is_safe(name);
}

void pb_message_name(pb_message_t *message, const msgpack_object *map, const char *key,
                     char name[PB_MAX_NAME]) {
    if (!copy_name(pb_message_find(map, key), name)) reject(message, key);
}

static bool are_limits(const pb_limits_t *limits) {
    float values[sizeof *limits / sizeof(float)];
    memcpy(values, limits, sizeof values);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (!(values[i] >= 0 && values[i] <= 1e5f)) return false;
    return limits->reaction <= PB_MAX_REACTION_MSEC;
}

bool pb_message_limits(pb_message_t *message, const msgpack_object *map, pb_limits_t *limits,
                       size_t count) {
    if (!pb_message_find(map, "limits")) return false;
    bool valid = pb_message_records(message, map, "limits", limits, sizeof *limits, count) == count;
    for (size_t i = 0; valid && i < count; i++) valid = are_limits(&limits[i]);
    if (!valid) reject(message, "limits");
    return valid;
}

pb_sensor_t pb_message_sensor(pb_message_t *message, const msgpack_object *map) {
    pb_sensor_t sensor = {
        .size = (int)pb_message_number(message, map, "size", 0, PB_MAX_GRID_SIZE),
        .width = (float)pb_message_number(message, map, "width", 1, 16384),
    };
    sensor.limited = pb_message_limits(message, map, &sensor.limits, 1);
    if (sensor.size && sensor.size % 2 == 0) reject(message, "size");
    return sensor;
}

void pb_pack_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str(packer, strlen(text));
    msgpack_pack_str_body(packer, text, strlen(text));
}

void pb_pack_bytes(msgpack_packer *packer, const void *bytes, size_t size) {
    msgpack_pack_bin(packer, size);
    msgpack_pack_bin_body(packer, bytes, size);
}

void pb_pack_number(msgpack_packer *packer, const char *key, long value) {
    pb_pack_text(packer, key);
    msgpack_pack_long(packer, value);
}
