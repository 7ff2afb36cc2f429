/* The controller's requests, read into plain structs. */
#pragma once

#include "grid.h"
#include "message.h"
#include "rules.h"

enum { PB_MAX_MATCHES = 256 };

typedef struct {
    char bot[PB_MAX_NAME]; /* empty for an agent */
    int skill, team;
} pb_entrant_t;

typedef struct {
    int seats;
    pb_entrant_t entrants[PB_MAX_SEATS];
    pb_room_t room;
    bool shortcuts;
} pb_setup_t;

typedef struct {
    float x, y, yaw;
} pb_pose_t;

typedef struct {
    pb_rules_t rules;
    pb_sensor_t sensors[PB_MAX_SEATS];
    int decisions, matches;
    uint32_t seeds[PB_MAX_MATCHES];
    bool posed;
    pb_pose_t poses[PB_MAX_MATCHES * PB_MAX_SEATS];
} pb_start_t;

/* Each leaves message->bad_key set if the request is not valid. */
void pb_request_setup(pb_message_t *message, pb_setup_t *setup);
void pb_request_start(pb_message_t *message, int seats, pb_start_t *start);
void pb_request_act(pb_message_t *message, int count, pb_command_t *commands);
