/* Brings agents into the game as ordinary players. */
#pragma once

#include "game.h"
#include "protocol.h"

/* Returns the agent's client number, or -1. The name must have passed pb_name_is_safe. */
int pb_join_as_agent(const char *name);

/* Q3_TEAM_FREE lets the game choose. */
void pb_join_team(int client, int team);

/* Reads an agent's name back from the engine, which keeps its client over a map change. */
bool pb_join_agent_name(int client, char name[PB_MAX_NAME]);

/* The engine drops a client with 64 unread messages, and each join sends it several. */
void pb_join_read_messages(int client);
