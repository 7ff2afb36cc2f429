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
    pb_message_number(message, root, "protocol", PB_PROTOCOL_VERSION, PB_PROTOCOL_VERSION);
    if (room) read_room(message, room, &setup->room);
    msgpack_object_array sides = pb_message_array(message, root, "sides", PB_SIDES, PB_SIDES);
    for (uint32_t i = 0; i < sides.size; i++) {
        if (sides.ptr[i].type == MSGPACK_OBJECT_NIL) continue;
        pb_message_name(message, &sides.ptr[i], "bot", setup->sides[i].bot);
        setup->sides[i].skill = (int)pb_message_number(message, &sides.ptr[i], "skill", 1, 5);
    }
}

static bool read_poses(pb_message_t *message, pb_start_t *start) {
    size_t count = pb_message_records(message, message->root, "poses", start->poses,
                                      sizeof start->poses[0], PB_MAX_MATCHES);
    for (size_t match = 0; match < count; match++)
        for (int side = 0; side < PB_SIDES; side++) {
            const pb_pose_t *pose = &start->poses[match][side];
            if (!(fabsf(pose->x) + fabsf(pose->y) + fabsf(pose->yaw) < WORLD_EXTENT)) return false;
        }
    return count == (size_t)start->matches;
}

void pb_request_start(pb_message_t *message, pb_start_t *start) {
    const msgpack_object *root = message->root;
    start->rules.weapon =
        (int)pb_message_number(message, root, "weapon", Q3_WEAPON_GAUNTLET, Q3_WEAPON_BFG);
    start->rules.sparring = pb_message_flag(message, root, "sparring");
    start->decisions = (int)pb_message_number(message, root, "decisions", 1, MAX_DECISIONS);
    msgpack_object_array sensors = pb_message_array(message, root, "sensors", PB_SIDES, PB_SIDES);
    for (uint32_t i = 0; i < sensors.size; i++)
        start->sensors[i] = pb_message_sensor(message, &sensors.ptr[i]);
    start->matches = (int)pb_message_records(message, root, "seeds", start->seeds,
                                             sizeof start->seeds[0], PB_MAX_MATCHES);
    if (!start->matches) message->bad_key = "seeds";
    start->posed = pb_message_find(root, "poses") != NULL;
    if (start->posed && !read_poses(message, start)) message->bad_key = "poses";
}

void pb_request_act(pb_message_t *message, int matches, pb_command_t commands[][PB_SIDES]) {
    size_t count = pb_message_records(message, message->root, "commands", commands,
                                      sizeof commands[0], (size_t)matches);
    if (count != (size_t)matches) message->bad_key = "commands";
}

void pb_request_drive(pb_message_t *message, pb_drive_t *drive) {
    const msgpack_object *root = message->root, *people = pb_message_find(root, "people_sensor");
    pb_message_number(message, root, "protocol", PB_PROTOCOL_VERSION, PB_PROTOCOL_VERSION);
    drive->tick = (int)pb_message_number(message, root, "tick", 0, INT_MAX);
    drive->sensor = pb_message_sensor(message, pb_message_find(root, "sensor"));
    drive->watch_people = people != NULL;
    drive->people_sensor = people ? pb_message_sensor(message, people) : (pb_sensor_t){0};
    drive->command_count = pb_message_records(message, root, "commands", drive->commands,
                                              sizeof drive->commands[0], Q3_MAX_CLIENTS);
    drive->join_count = pb_message_names(message, root, "join", drive->join, Q3_MAX_CLIENTS);
    drive->leave_count = pb_message_names(message, root, "leave", drive->leave, Q3_MAX_CLIENTS);
}
