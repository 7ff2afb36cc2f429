#include "drive.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static bool is_printable(const char *text) {
    while (*text >= ' ' && *text <= '~') text++;
    return !*text;
}

static const char *past_colours(const char *text) {
    while (text[0] == '^' && isalnum((unsigned char)text[1])) text += 2;
    return text;
}

bool pb_is_player_name(const char *name) {
    size_t length = strlen(name);
    const char *shown = past_colours(name);
    return length < PB_MAX_NAME && is_printable(name) && !strpbrk(name, "\\\";%,") && *shown &&
           *shown != ' ' && name[length - 1] != ' ';
}

bool pb_is_word(const char *word) {
    const char *end = word;
    while (isalnum((unsigned char)*end) || (*end && strchr("_-/", *end))) end++;
    return !*end && end > word && end - word < PB_MAX_NAME && is_printable(word);
}

bool pb_same_name(const char *one, const char *other) {
    for (;; one++, other++) {
        one = past_colours(one), other = past_colours(other);
        if (tolower((unsigned char)*one) != tolower((unsigned char)*other)) return false;
        if (!*one) return true;
    }
}

static bool copy_text(const msgpack_object *value, char *text, size_t size) {
    memset(text, 0, size);
    if (!value || value->type != MSGPACK_OBJECT_STR || value->via.str.size >= size) return false;
    memcpy(text, value->via.str.ptr, value->via.str.size);
    return true;
}

static bool copy_name(const msgpack_object *value, char name[PB_MAX_NAME]) {
    return copy_text(value, name, PB_MAX_NAME) && pb_is_player_name(name);
}

static void read_bot(pb_message_t *message, const msgpack_object *map, pb_wish_t *bot) {
    if (!copy_name(pb_message_find(map, "name"), bot->name)) message->bad_key = "name";
    if (!copy_text(pb_message_find(map, "model"), bot->model, PB_MAX_NAME) ||
        !pb_is_word(bot->model))
        message->bad_key = "model";
    bot->team = (int)pb_message_number(message, map, "team", Q3_TEAM_FREE, Q3_TEAM_BLUE);
    bot->level = (int)pb_message_number(message, map, "level", 1, PB_LEVELS);
    bot->sensor = pb_message_sensor(message, pb_message_find(map, "sensor"));
    bot->commanded =
        pb_message_find(map, "command") &&
        pb_message_records(message, map, "command", &bot->command, sizeof bot->command, 1);
}

void pb_drive_read(pb_message_t *message, pb_drive_t *drive) {
    const msgpack_object *root = message->root, *people = pb_message_find(root, "people_sensor");
    pb_message_number(message, root, "protocol", PB_PROTOCOL, PB_PROTOCOL);
    drive->tick = (int)pb_message_number(message, root, "tick", 0, INT_MAX);
    drive->run = (int)pb_message_number(message, root, "run", 0, INT_MAX);
    drive->watch_people = people != NULL;
    drive->people_sensor = people ? pb_message_sensor(message, people) : (pb_sensor_t){0};

    msgpack_object_array names = pb_message_array(message, root, "names", 0, Q3_MAX_CLIENTS);
    drive->name_count = (int)names.size;
    for (uint32_t i = 0; i < names.size; i++)
        if (!copy_name(&names.ptr[i], drive->names[i])) message->bad_key = "names";

    msgpack_object_array bots = pb_message_array(message, root, "bots", 0, Q3_MAX_CLIENTS);
    drive->bot_count = (int)bots.size;
    for (uint32_t i = 0; i < bots.size; i++) read_bot(message, &bots.ptr[i], &drive->bots[i]);

    msgpack_object_array notes = pb_message_array(message, root, "say", 0, PB_MAX_NOTES);
    drive->note_count = (int)notes.size;
    for (uint32_t i = 0; i < notes.size; i++)
        if (!copy_text(&notes.ptr[i], drive->notes[i], PB_MAX_NOTE) ||
            !is_printable(drive->notes[i]))
            message->bad_key = "say";
}
