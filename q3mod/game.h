/* The two neighbours of the proxy: the engine above it and the stock game module below. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "abi.h"

enum { PB_FRAME_MSEC = 50, PB_DECISION_MSEC = 100 };

typedef struct {
    q3_syscall_fn engine;
    q3_main_fn stock;
    char *entities, *players;
    int entity_size, player_size, entity_count;
    int max_clients;
    int owner;        /* the process that started this server for itself, or 0 */
    int weapons_stat; /* where stats[] holds the weapons owned; 0 until someone has spawned */
    int time;         /* of the frame that is running, or ran last */
    int frame_msec;
} pb_game_t;

extern pb_game_t pb_game;

static inline q3_entity_t *pb_entity(int number) {
    return (q3_entity_t *)(pb_game.entities + number * pb_game.entity_size);
}

static inline q3_player_t *pb_player(int client) {
    return (q3_player_t *)(pb_game.players + client * pb_game.player_size);
}

/* In the game and able to fight: not dead, spectating or in an intermission. */
static inline bool pb_alive(int client) {
    const q3_player_t *player = pb_player(client);
    return pb_entity(client)->linked && player->pm_type == Q3_PM_NORMAL &&
           player->stats[Q3_STAT_HEALTH] > 0;
}

static inline int pb_team(int client) { return pb_player(client)->persistant[Q3_PERS_TEAM]; }

static inline bool pb_allies(int client, int other) {
    return pb_team(client) != Q3_TEAM_FREE && pb_team(client) == pb_team(other);
}

static inline bool pb_carries_flag(int client) {
    const int32_t *powerups = pb_player(client)->powerups;
    return powerups[Q3_POWERUP_RED_FLAG] || powerups[Q3_POWERUP_BLUE_FLAG];
}

/* Whether a shot has left since `weapon_time` was noted, so many ms ago. Notes it anew. */
static inline bool pb_has_fired(int client, int *weapon_time, int msec_ago) {
    const q3_player_t *player = pb_player(client);
    int if_idle = *weapon_time - msec_ago;
    *weapon_time = player->weapon_time;
    return player->weapon_state == Q3_WEAPON_FIRING && player->weapon_time > if_idle;
}

/* These point into the player's stats. Before anyone has spawned, they point to a zero. */
int32_t *pb_weapons(int client);
static inline int32_t *pb_armour(int client) { return pb_weapons(client) + 1; }

/* The health that counts. The copy in stats[] lags behind it until the frame's end. */
int32_t *pb_health(int client);

/* The path of a file in the folder that this module was loaded from. */
void pb_path_beside_module(const char *name, char path[PATH_MAX]);

q3_cvar_t pb_cvar(const char *name, const char *fallback);
void pb_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Stops the server with a message. */
_Noreturn void pb_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A server that pybridge started ends when its owner does, however that came about. */
void pb_exit_if_orphaned(void);

/* A ray that walls and doors stop and players do not. */
q3_trace_t pb_trace(const q3_vec3 from, const q3_vec3 to);

/* Sweeps a box, or with no corners a point, until it meets these contents. */
q3_trace_t pb_sweep(const q3_vec3 from, const q3_vec3 to, const float *mins, const float *maxs,
                    int contents);
