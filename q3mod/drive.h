/* The controller's answer to a live server's frame. It is whole in itself, so either end can
 * restart. */
#pragma once

#include "abi.h"
#include "message.h"

enum { PB_MAX_NOTES = 8, PB_MAX_NOTE = 256, PB_LEVELS = 5 };

/* A bot that should be in the game. */
typedef struct {
    char name[PB_MAX_NAME], model[PB_MAX_NAME];
    int team, level; /* Q3_TEAM_FREE is any team */
    pb_sensor_t sensor;
    bool commanded;
    pb_command_t command;
} pb_wish_t;

typedef struct {
    int tick;
    int run; /* tells one start of a controller from another; 0 leaves pb_bots alone */
    bool watch_people;
    pb_sensor_t people_sensor;
    int name_count, bot_count, note_count;
    char names[Q3_MAX_CLIENTS][PB_MAX_NAME]; /* what this run brings to pb_bots */
    pb_wish_t bots[Q3_MAX_CLIENTS];
    char notes[PB_MAX_NOTES][PB_MAX_NOTE];
} pb_drive_t;

/* Leaves message->bad_key set if the message is not valid. */
void pb_drive_read(pb_message_t *message, pb_drive_t *drive);

/* These stay text on the console, in userinfo and in pb_bots. */
bool pb_is_player_name(const char *name);
bool pb_is_word(const char *word); /* a model such as sarge/classic, or an agent */

/* Whether they read alike: letter case and colour codes do not count. */
bool pb_same_name(const char *one, const char *other);
