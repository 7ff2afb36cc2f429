#include "shortcuts.h"

#include <stdio.h>
#include <string.h>

pb_shortcuts_t pb_shortcuts;

const char *pb_shortcuts_libvar(const char *name, const char *value) {
    static char limit[16];
    if (!pb_shortcuts.enabled || strcmp(name, "maxentities") != 0) return value;
    snprintf(limit, sizeof limit, "%d", pb_shortcuts.entity_limit);
    return limit;
}

bool pb_shortcuts_note_entity(int number, bool present) {
    if (number >= pb_shortcuts.entity_limit)
        pb_fail("entity %d does not fit the bots' table of %d", number, pb_shortcuts.entity_limit);
    pb_shortcuts.known_to_bots[number] = present;
    return false;
}
