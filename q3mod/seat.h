/* A seat is one player as the controller knows it: observed, and for an agent also steered. */
#pragma once

#include "aim.h"
#include "notice.h"
#include "recall.h"
#include "surroundings.h"
#include "travel.h"

typedef enum { PB_EMPTY, PB_STOCK, PB_AGENT, PB_PERSON } pb_kind_t;

/* The nearest opponent in sight, or the last one that was. */
typedef struct {
    bool any;
    q3_vec3 place;
    int time;
} pb_sighting_t;

/* What a player has been doing. */
typedef struct {
    pb_move_t keys; /* summed over `frames` */
    int frames, spawn_count, weapon_time;
    bool fired;
    float last_yaw;
    q3_vec3 last_origin, anchor;
    int still_decisions, anchored_decisions, most_anchored_decisions;
} pb_conduct_t;

typedef struct {
    pb_kind_t kind;
    int client, open_time;
    char name[PB_MAX_NAME]; /* of an agent on a live server */
    pb_sensor_t sensor;
    pb_dice_t dice;

    pb_command_t command; /* carried out in every frame until the next decision */
    int32_t angles[3];
    pb_aim_t aim;
    pb_surroundings_t surroundings;
    pb_travel_t travel;

    pb_conduct_t conduct;
    pb_sighting_t sighting; /* without limits */
    pb_recall_t recall;     /* with limits */
    pb_notice_t notice;
} pb_seat_t;

/* Starts a seat anew, with no memory and no score. */
void pb_seat_open(pb_seat_t *seat, int client, pb_kind_t kind, uint32_t seed);
void pb_seat_close(pb_seat_t *seat);

/* Takes one decision. The turn happens once; everything else lasts until the next. */
void pb_seat_command(pb_seat_t *seat, const pb_command_t *command);

/* Gives the engine this frame's player command. */
void pb_seat_steer(pb_seat_t *seat);

/* Puts the player on the floor of a room, standing still. */
void pb_seat_place(pb_seat_t *seat, float x, float y, float yaw);
