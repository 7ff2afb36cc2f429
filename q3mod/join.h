/* Brings agents into the game as ordinary players. */
#pragma once

#include "game.h"
#include "protocol.h"

#define PB_AGENT_KEY "pb_agent" /* its name, in the userinfo that the engine keeps between maps */
enum { PB_INFO_BYTES = 1024, PB_FULL = -1, PB_REFUSED = -2 };

/* Returns the agent's client number, PB_FULL or PB_REFUSED. Name and model must have been checked.
 * The scoreboard shows the level as a bot's skill. */
int pb_join_in_looks(const char *name, const char *model, int level, int team);

static inline int pb_join_as_agent(const char *name) {
    return pb_join_in_looks(name, "sarge", 5, Q3_TEAM_FREE);
}

/* Returns the game's reason for a refusal, or 0. */
intptr_t pb_join_connect(int client, int first_time);

/* Q3_TEAM_FREE lets the game choose. */
void pb_join_team(int client, int team);

/* These return whether the key is there, and leave the value empty if not. */
bool pb_info_value(const char *info, const char *key, char *value, size_t size);
bool pb_join_userinfo(int client, const char *key, char value[PB_MAX_NAME]);

/* The engine drops a client with 64 unread messages, and each join sends it several. */
void pb_join_read_messages(int client);
