#include "shortcuts.h"

#include <stdio.h>
#include <string.h>

#include "join.h"

pb_shortcuts_t pb_shortcuts;

static int think_times[Q3_MAX_CLIENTS]; /* 0 for an agent */

const char *pb_shortcuts_libvar(const char *name, const char *value) {
    static char limit[16];
    if (!pb_shortcuts.enabled || strcmp(name, "maxentities") != 0) return value;
    snprintf(limit, sizeof limit, "%d", pb_shortcuts.entity_limit);
    return limit;
}

void pb_shortcuts_server_info(char *info, size_t size) {
    static char kept[PB_INFO_BYTES];
    if (!kept[0]) pb_game.engine(Q3_GET_SERVERINFO, kept, (intptr_t)sizeof kept);
    *stpncpy(info, kept, strnlen(kept, size - 1)) = 0;
}

void pb_shortcuts_note_think(int client) {
    if (pb_shortcuts.in_match && (pb_game.time - think_times[client]) % PB_DECISION_MSEC)
        pb_fail("a stock bot thought out of step: leave bot_thinktime at 100");
    think_times[client] = pb_game.time;
}

void pb_shortcuts_thin_snapshots(void) {
    for (int client = 0; client < pb_game.max_clients; client++) {
        /* The new rate starts with a snapshot at this frame's end, so wait for the right one. */
        if (think_times[client] == pb_game.time - PB_FRAME_MSEC) continue;
        char info[PB_INFO_BYTES], command[2 * PB_INFO_BYTES];
        pb_game.engine(Q3_GET_USERINFO, (intptr_t)client, info, (intptr_t)sizeof info);
        sprintf(command, "userinfo \"\\snaps\\%d%s\"", think_times[client] ? 10 : 1, info);
        pb_game.engine(Q3_BOTLIB_CLIENT_COMMAND, (intptr_t)client, command);
    }
}

bool pb_shortcuts_note_entity(int number, bool present) {
    if (number >= pb_shortcuts.entity_limit)
        pb_fail("entity %d does not fit the bots' table of %d", number, pb_shortcuts.entity_limit);
    pb_shortcuts.known_to_bots[number] = present;
    return false;
}
