/* The part of the engine's game interface (version 8) that this module uses.
 * Fields it never reads are padding; the asserts pin every size and offset. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef float q3_vec3[3];
enum { Q3_PITCH, Q3_YAW };

enum {
    Q3_MAX_CLIENTS = 64,
    Q3_MAX_ENTITIES = 1024,
    Q3_NO_ENTITY = 1023,
    Q3_CONTENTS_SOLID = 1,
    Q3_CONTENTS_HARMFUL = 8 | 16, /* lava and slime */
    Q3_CONTENTS_WATER = 32,
    Q3_CONTENTS_PLAYER_CLIP = 0x10000,
    Q3_TYPE_ITEM = 2,
    Q3_TYPE_MISSILE = 3,
    Q3_EF_HIDDEN = 0x80,
    Q3_SVF_NO_CLIENT = 1,
    Q3_SVF_BOT = 8,
    Q3_SVF_ONLY_ONE = 0x100, /* the client that it names */
    Q3_SVF_ALL_BUT_ONE = 0x800,
    Q3_SENT_ENTITY_WORDS = 52, /* the start of an entity, which clients get */
    Q3_BUTTON_ATTACK = 1,
    Q3_BUTTON_USE = 4,
    Q3_RUN_SPEED = 320,
    Q3_FULL_MOVE = 127,
    Q3_STANDING_EYE = 26,
    Q3_PM_NORMAL = 0,
    Q3_PMF_DUCKED = 1,
    Q3_PMF_KNOCKBACK = 64,
    Q3_PMF_WATER_JUMP = 256,
    Q3_PMF_RESPAWNED = 512,
    Q3_POWERUP_QUAD = 1,
    Q3_POWERUP_INVISIBLE = 4,
    Q3_POWERUP_RED_FLAG = 7,
    Q3_POWERUP_BLUE_FLAG = 8,
    Q3_TEAM_FREE = 0,
    Q3_TEAM_RED = 1,
    Q3_TEAM_BLUE = 2,
    Q3_TEAM_SPECTATOR = 3,
    Q3_WEAPON_GAUNTLET = 1,
    Q3_WEAPON_BFG = 9,
    Q3_WEAPON_FIRING = 3, /* a weapon's state */
    Q3_EXEC_NOW = 0,
};

/* Indices into stats[] and persistant[]. Some games put the weapons, and the armour after them,
 * one place later. */
enum { Q3_STAT_HEALTH = 0, Q3_STAT_HOLDABLE = 1, Q3_STAT_WEAPONS = 2 };
enum {
    Q3_PERS_SCORE = 0,
    Q3_PERS_HITS = 1,
    Q3_PERS_TEAM = 3,
    Q3_PERS_SPAWN_COUNT = 4,
    Q3_PERS_ATTACKER = 6,
    Q3_PERS_CAPTURES = 14,
};

/* Engine to game. */
enum {
    Q3_GAME_INIT = 0,
    Q3_GAME_SHUTDOWN = 1,
    Q3_GAME_CLIENT_CONNECT = 2,
    Q3_GAME_CLIENT_BEGIN = 3,
    Q3_GAME_CLIENT_DISCONNECT = 5,
    Q3_GAME_CLIENT_THINK = 7,
    Q3_GAME_RUN_FRAME = 8,
    Q3_GAME_CONSOLE_COMMAND = 9,
    Q3_BOTAI_START_FRAME = 10,
};

/* Game to engine. */
enum {
    Q3_PRINT = 0,
    Q3_ERROR = 1,
    Q3_CVAR_REGISTER = 3,
    Q3_CVAR_UPDATE = 4,
    Q3_CVAR_SET = 5,
    Q3_CVAR_INTEGER = 6,
    Q3_CVAR_STRING = 7,
    Q3_ARGV = 9,
    Q3_SEND_CONSOLE_COMMAND = 14,
    Q3_LOCATE_GAME_DATA = 15,
    Q3_DROP_CLIENT = 16,
    Q3_SEND_SERVER_COMMAND = 17,
    Q3_SET_CONFIGSTRING = 18,
    Q3_GET_CONFIGSTRING = 19,
    Q3_GET_USERINFO = 20,
    Q3_SET_USERINFO = 21,
    Q3_GET_SERVERINFO = 22,
    Q3_TRACE = 24,
    Q3_POINT_CONTENTS = 25,
    Q3_IN_PVS = 26,
    Q3_LINK_ENTITY = 30,
    Q3_UNLINK_ENTITY = 31,
    Q3_BOT_ALLOCATE_CLIENT = 34,
    Q3_BOT_FREE_CLIENT = 35,
    Q3_GET_USERCMD = 36,
    Q3_BOTLIB_LIBVAR_SET = 202,
    Q3_BOTLIB_UPDATE_ENTITY = 207,
    Q3_BOTLIB_GET_CONSOLE_MESSAGE = 210,
    Q3_BOTLIB_USER_COMMAND = 211,
    Q3_BOTLIB_AREAS_IN_BOX = 301,
    Q3_BOTLIB_AREA_INFO = 302,
    Q3_BOTLIB_NAVIGATION_READY = 304,
    Q3_BOTLIB_NEXT_MAP_ENTITY = 310,
    Q3_BOTLIB_MAP_ENTITY_VALUE = 311,
    Q3_BOTLIB_AREA_EXITS = 315,
    Q3_BOTLIB_TRAVEL_TIME = 316,
    Q3_BOTLIB_CLIENT_COMMAND = 402,
    Q3_BOTLIB_GET_INPUT = 422,
    Q3_BOTLIB_RESET_INPUT = 423,
    Q3_BOTLIB_NEXT_ITEM_GOAL = 539,
    Q3_BOTLIB_RESET_MOVE_STATE = 548,
    Q3_BOTLIB_MOVE_TO_GOAL = 549,
    Q3_BOTLIB_FORGET_AVOIDED_LINKS = 551,
    Q3_BOTLIB_AREA_OF_POINT = 553,
    Q3_BOTLIB_VIEW_ALONG_ROUTE = 554,
    Q3_BOTLIB_ALLOCATE_MOVE_STATE = 555,
    Q3_BOTLIB_FREE_MOVE_STATE = 556,
    Q3_BOTLIB_DESCRIBE_MOVER = 557,
    Q3_BOTLIB_CHOOSE_FIGHT_WEAPON = 558,
};

typedef intptr_t (*q3_syscall_fn)(intptr_t call, ...);
typedef intptr_t (*q3_main_fn)(int command, int arg0, int arg1, int arg2);

typedef struct {
    int32_t command_time, pm_type, pad0, pm_flags, pm_time;
    q3_vec3 origin, velocity;
    int32_t weapon_time, pad1[2], delta_angles[3], ground, pad2[17], client, weapon, weapon_state;
    q3_vec3 view_angles;
    int32_t view_height, pad3, damage_yaw, damage_pitch, damage_count;
    int32_t stats[16], persistant[16], powerups[16], ammo[16], pad4[7];
} q3_player_t;

typedef struct {
    int32_t number, type, flags, pad0[6];
    q3_vec3 velocity;
    int32_t pad1[28], model, dropped, pad2[6], weapon, pad3[55];
    int32_t linked, pad4, server_flags, single_client, is_brush;
    q3_vec3 mins, maxs;
    int32_t contents;
    q3_vec3 world_mins, world_maxs, origin;
    int32_t pad7[3], owner;
} q3_entity_t;

typedef struct {
    int32_t all_solid, start_solid;
    float fraction;
    q3_vec3 end, normal;
    int32_t pad[3], contents, entity;
} q3_trace_t;

typedef struct {
    int32_t server_time, angles[3], buttons;
    uint8_t weapon;
    int8_t forward, right, up;
} q3_usercmd_t;

typedef struct {
    int32_t pad[2];
    float value;
    int32_t integer;
    char string[256];
} q3_cvar_t;

/* The bot library's routing. */
enum {
    Q3_TRAVEL_USUAL = 0x011C0FBE,
    Q3_TRAVEL_HARMFUL = 0x00600000, /* through slime and lava */
    Q3_LINK_WALK = 2, Q3_LINK_JUMP = 5,
    Q3_LINK_KIND = 0xFFFFFF,
    Q3_STANDING = 2,
    Q3_CROUCHING = 4,
    Q3_MOVER_ON_GROUND = 2,
    Q3_MOVER_WATER_JUMP = 16,
    Q3_MOVER_TELEPORTED = 32,
    Q3_MOVE_NEEDS_VIEW = 1,
    Q3_MOVE_SWIMMING = 2,
    Q3_MOVE_ON_LIFT = 4 | 64 | 128, /* or waiting for one */
    Q3_INPUT_JUMP = 0x10 | 0x20,
    Q3_INPUT_CROUCH = 0x80,
    Q3_INPUT_LATE_JUMP = 0x8000,
};

typedef struct {
    q3_vec3 origin;
    int32_t area, pad[10];
} q3_goal_t;

typedef struct {
    q3_vec3 origin, velocity, eye;
    int32_t entity, client;
    float seconds;
    int32_t presence;
    q3_vec3 view_angles;
    int32_t flags;
} q3_mover_t;

typedef struct {
    int32_t failed, pad0, blocked, blocker, link, flags, pad1;
    q3_vec3 direction, view_angles;
} q3_move_t;

typedef struct {
    float pad0;
    q3_vec3 direction;
    float speed, pad1[3];
    int32_t actions, pad2;
} q3_input_t;

typedef struct {
    int32_t pad[4];
    q3_vec3 mins, maxs, centre;
} q3_area_t;

#define Q3_SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)
#define Q3_AT(type, field, at) _Static_assert(offsetof(type, field) == (at), #type "." #field)

Q3_SIZE(q3_player_t, 468);
Q3_AT(q3_player_t, pm_type, 4);
Q3_AT(q3_player_t, pm_flags, 12);
Q3_AT(q3_player_t, pm_time, 16);
Q3_AT(q3_player_t, origin, 20);
Q3_AT(q3_player_t, velocity, 32);
Q3_AT(q3_player_t, weapon_time, 44);
Q3_AT(q3_player_t, delta_angles, 56);
Q3_AT(q3_player_t, ground, 68);
Q3_AT(q3_player_t, client, 140);
Q3_AT(q3_player_t, weapon, 144);
Q3_AT(q3_player_t, weapon_state, 148);
Q3_AT(q3_player_t, view_angles, 152);
Q3_AT(q3_player_t, view_height, 164);
Q3_AT(q3_player_t, damage_yaw, 172);
Q3_AT(q3_player_t, damage_count, 180);
Q3_AT(q3_player_t, stats, 184);
Q3_AT(q3_player_t, persistant, 248);
Q3_AT(q3_player_t, powerups, 312);
Q3_AT(q3_player_t, ammo, 376);
Q3_SIZE(q3_entity_t, 516);
Q3_AT(q3_entity_t, velocity, 36);
Q3_AT(q3_entity_t, model, 160);
Q3_AT(q3_entity_t, weapon, 192);
Q3_AT(q3_entity_t, linked, 416);
Q3_AT(q3_entity_t, server_flags, 424);
Q3_AT(q3_entity_t, single_client, 428);
Q3_AT(q3_entity_t, mins, 436);
Q3_AT(q3_entity_t, maxs, 448);
Q3_AT(q3_entity_t, contents, 460);
Q3_AT(q3_entity_t, world_mins, 464);
Q3_AT(q3_entity_t, origin, 488);
Q3_AT(q3_entity_t, owner, 512);
Q3_SIZE(q3_trace_t, 56);
Q3_AT(q3_trace_t, start_solid, 4);
Q3_AT(q3_trace_t, fraction, 8);
Q3_AT(q3_trace_t, end, 12);
Q3_AT(q3_trace_t, normal, 24);
Q3_AT(q3_trace_t, contents, 48);
Q3_SIZE(q3_usercmd_t, 24);
Q3_AT(q3_usercmd_t, angles, 4);
Q3_AT(q3_usercmd_t, buttons, 16);
Q3_AT(q3_usercmd_t, weapon, 20);
Q3_AT(q3_usercmd_t, forward, 21);
Q3_AT(q3_usercmd_t, right, 22);
Q3_SIZE(q3_cvar_t, 272);
Q3_AT(q3_cvar_t, value, 8);
Q3_AT(q3_cvar_t, integer, 12);
Q3_AT(q3_cvar_t, string, 16);
Q3_SIZE(q3_goal_t, 56);
Q3_SIZE(q3_mover_t, 68);
Q3_SIZE(q3_move_t, 52);
Q3_SIZE(q3_input_t, 40);
Q3_SIZE(q3_area_t, 52);
