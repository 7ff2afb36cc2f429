/* The records that cross the wire, as docs/protocol.md gives them: little-endian 32-bit floats. */
#pragma once

#include <stdbool.h>

enum { PB_PROTOCOL_VERSION = 1, PB_MAX_GRID_SIZE = 63, PB_MAX_COLUMNS = 16, PB_MAX_NAME = 32 };
enum { PB_CELL_FILLED = 0, PB_CELL_EMPTY = 1, PB_CELL_OPPONENT = 20 };

typedef struct {
    float forward, right, turn, attack;
} pb_command_t;

/* What an extended agent may know beyond its grid. */
typedef struct {
    float visible, bearing, distance, height, opponent_left, opponent_away;
    float own_forward, own_left, health, reload, unseen;
} pb_senses_t;

typedef struct {
    float alive, x, y, z, yaw;
    float dealt, taken, frags, deaths;
    pb_command_t did; /* since the last observation */
    pb_senses_t senses;
} pb_state_t;

typedef struct {
    int size; /* cells a side; 0 for no grid */
    float width;
    bool pitch; /* the view tilts toward an opponent in sight */
} pb_sensor_t;

_Static_assert(sizeof(pb_command_t) == 16 && sizeof(pb_state_t) == 96, "wire records");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "wire byte order");
