/* Engine calls that cannot change a match, and that training therefore never makes. */
#pragma once

#include "game.h"

enum { PB_ENTITIES_AHEAD = 16 };

typedef struct {
    bool enabled;     /* set before the game starts */
    bool in_match;    /* no console and no network from here on, so no setting can change */
    int entity_limit; /* size of the bot library's entity table, which it sweeps at every think */
    bool known_to_bots[Q3_MAX_ENTITIES];
} pb_shortcuts_t;

extern pb_shortcuts_t pb_shortcuts;

/* The value to give a bot library variable in place of the game's. */
const char *pb_shortcuts_libvar(const char *name, const char *value);

/* Every stock bot asks for the server's settings at every think, to learn the map's name. */
void pb_shortcuts_server_info(char *info, size_t size);

/* The engine works out what each client sees in every frame. An agent never reads that, and a stock
 * bot only in every second frame. Call the first at each think of a stock bot, and the second in
 * two frames in a row once all have thought. */
void pb_shortcuts_note_think(int client);
void pb_shortcuts_thin_snapshots(void);

bool pb_shortcuts_note_entity(int number, bool present);

/* Inline, because the game reports all 1024 entity slots to the bots ten times a second. */
static inline bool pb_shortcuts_skip(int call, int first, intptr_t second) {
    if (!pb_shortcuts.enabled) return false;
    if (call == Q3_BOTLIB_UPDATE_ENTITY) {
        __builtin_prefetch(pb_entity(first + PB_ENTITIES_AHEAD) + 1); /* the game's own part */
        if (!second && !pb_shortcuts.known_to_bots[first]) return true;
        return pb_shortcuts_note_entity(first, second != 0);
    }
    return pb_shortcuts.in_match && call == Q3_CVAR_UPDATE;
}
