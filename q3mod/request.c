#include "request.h"

#include <math.h>

enum { WORLD_EXTENT = 65536, MAX_DECISIONS = 36000 };

static void read_room(pb_message_t *message, const msgpack_object *map, pb_room_t *room) {
    room->half_width = (float)pb_message_number(message, map, "half_width", 1, WORLD_EXTENT);
    room->column_count = (int)pb_message_records(message, map, "columns", room->columns,
                                                 sizeof(pb_column_t), PB_MAX_COLUMNS);
}

void pb_request_setup(pb_message_t *message, pb_setup_t *setup) {
    const msgpack_object *root = message->root, *room = pb_message_find(root, "room");
    *setup = (pb_setup_t){.shortcuts = pb_message_flag(message, root, "shortcuts")};
    pb_message_number(message, root, "protocol", PB_PROTOCOL, PB_PROTOCOL);
    if (room) read_room(message, room, &setup->room);
    msgpack_object_array seats = pb_message_array(message, root, "seats", 2, PB_MAX_SEATS);
    setup->seats = (int)seats.size;
    for (uint32_t i = 0; i < seats.size; i++) {
        const msgpack_object *seat = &seats.ptr[i];
        pb_entrant_t *entrant = &setup->entrants[i];
        entrant->team = (int)pb_message_number(message, seat, "team", Q3_TEAM_FREE, Q3_TEAM_BLUE);
        if (!pb_message_find(seat, "bot")) continue;
        pb_message_name(message, seat, "bot", entrant->bot);
        entrant->skill = (int)pb_message_number(message, seat, "skill", 1, 5);
    }
}

static bool read_poses(pb_message_t *message, int seats, pb_start_t *start) {
    size_t count = pb_message_records(message, message->root, "poses", start->poses,
                                      sizeof start->poses[0], PB_MAX_MATCHES * PB_MAX_SEATS);
    for (const pb_pose_t *pose = start->poses; pose < start->poses + count; pose++)
        if (!(fabsf(pose->x) + fabsf(pose->y) + fabsf(pose->yaw) < WORLD_EXTENT)) return false;
    return count == (size_t)(start->matches * seats);
}

void pb_request_start(pb_message_t *message, int seats, pb_start_t *start) {
    const msgpack_object *root = message->root;
    start->rules.weapon = (int)pb_message_number(message, root, "weapon", 0, Q3_WEAPON_BFG);
    start->rules.sparring = pb_message_flag(message, root, "sparring");
    start->decisions = (int)pb_message_number(message, root, "decisions", 1, MAX_DECISIONS);
    msgpack_object_array sensors =
        pb_message_array(message, root, "sensors", (size_t)seats, (size_t)seats);
    for (uint32_t i = 0; i < sensors.size; i++)
        start->sensors[i] = pb_message_sensor(message, &sensors.ptr[i]);
    start->matches = (int)pb_message_records(message, root, "seeds", start->seeds,
                                             sizeof start->seeds[0], PB_MAX_MATCHES);
    if (!start->matches) message->bad_key = "seeds";
    start->posed = pb_message_find(root, "poses") != NULL;
    if (start->posed && !read_poses(message, seats, start)) message->bad_key = "poses";
}

void pb_request_act(pb_message_t *message, int count, pb_command_t *commands) {
    size_t given = pb_message_records(message, message->root, "commands", commands,
                                      sizeof commands[0], (size_t)count);
    if (given != (size_t)count) message->bad_key = "commands";
}
