/* A seat is one player as the controller knows it: observed, and for an agent also steered. */
#pragma once

#include "game.h"
#include "protocol.h"

typedef struct {
    int client;
    pb_sensor_t sensor;
    q3_usercmd_t usercmd; /* repeated every frame until the next decision */

    bool has_seen; /* the nearest opponent in sight, or the last one that was */
    q3_vec3 seen_at;
    int seen_time;
    float pitch_to_opponent;

    pb_command_t did; /* summed over `frames` */
    int frames, spawn_count;
    float last_yaw;
} pb_seat_t;

/* Brings an agent into the game as an ordinary player. Returns its client number, or -1.
 * The name must have passed pb_name_is_safe. */
int pb_seat_connect(const char *name);

/* Reads an agent's name back from the engine, which keeps its client over a map change. */
bool pb_seat_agent_name(int client, char name[PB_MAX_NAME]);

/* Takes one decision. The turn happens once; movement and attack last until the next. */
void pb_seat_command(pb_seat_t *seat, const pb_command_t *command);

/* Call before every frame for an agent's seat. */
void pb_seat_steer(pb_seat_t *seat, int weapon);

/* Puts the player on the floor of a room, standing still. */
void pb_seat_place(pb_seat_t *seat, float x, float y, float yaw);
