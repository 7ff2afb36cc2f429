/* Who is on a live server: seats the bots that the controller wants, and follows everyone else. */
#pragma once

#include "drive.h"
#include "seat.h"

/* A player as the game shows it to all. A spectator's own state is a copy of whom it follows. */
typedef struct {
    char name[64];
    int team;
} pb_shown_t;

pb_shown_t pb_lobby_shown(int client);

/* pb_seed if that is set. */
int pb_lobby_seed(int otherwise);

/* The seat of the agent of this name, or NULL. */
pb_seat_t *pb_lobby_find(const char *name);

/* Call both every frame. One change is made at most, since each sends all clients several messages. */
void pb_lobby_notice_stock_bots(void);
void pb_lobby_arrange(const pb_drive_t *drive);

/* These take the engine's calls of the same names. */
intptr_t pb_lobby_connect(int client, int first_time, int is_bot);
void pb_lobby_begin(int client);
void pb_lobby_disconnect(int client);
intptr_t pb_lobby_bot_frame(int time);
