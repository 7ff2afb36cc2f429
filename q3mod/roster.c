#include "roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"

enum { Q3_ARGC = 8, Q3_CVAR_SAVED = 1 };
/* The engine saves no longer setting than this. */
enum { LONGEST_SAVED = 1000, TEXT_BYTES = 4096, WORD_BYTES = 64 };

static const char *const TEAMS[] = {"any", "red", "blue"};
static const char *const LEVELS[] = {"", "1", "2", "3", "4", "5", "auto"};
static const char NAME_RULE[] = "a name has 1 to 31 ASCII characters, and none of \\ \" ; % ,";

static bool set_trait(pb_listed_t *bot, const char *key, const char *value) {
    if (strcasecmp(key, "level") == 0) {
        for (bot->level = 1; bot->level <= PB_LEVELS + 1; bot->level++)
            if (strcasecmp(value, LEVELS[bot->level]) == 0) return true;
        return false;
    }
    if (strcasecmp(key, "team") == 0) {
        for (bot->team = Q3_TEAM_FREE; bot->team <= Q3_TEAM_BLUE; bot->team++)
            if (strcasecmp(value, TEAMS[bot->team]) == 0) return true;
        return false;
    }
    char *text = !strcasecmp(key, "model") ? bot->model : !strcasecmp(key, "agent") ? bot->agent : 0;
    return text && pb_is_word(value) && strcpy(text, value);
}

static bool read_entry(char *entry, pb_listed_t *bot) {
    char *name = strsep(&entry, "\\");
    *bot = (pb_listed_t){0};
    if (!pb_is_player_name(name)) return false;
    strcpy(bot->name, name);
    while (entry) {
        const char *key = strsep(&entry, "\\"), *value = strsep(&entry, "\\");
        if (!value || !set_trait(bot, key, value)) return false;
    }
    return true;
}

static int find(const pb_roster_t *roster, const char *name) {
    for (int i = 0; i < roster->count; i++)
        if (pb_same_name(roster->bots[i].name, name)) return i;
    return -1;
}

static void parse(char *text, pb_roster_t *roster) {
    const char *separator = strchr(text, ',') ? "," : " ";
    roster->count = 0;
    while (text && roster->count < Q3_MAX_CLIENTS) {
        char *entry = strsep(&text, separator);
        entry += strspn(entry, " ");
        for (char *end = strchr(entry, 0); end > entry && end[-1] == ' ';) *--end = 0;
        pb_listed_t *bot = &roster->bots[roster->count];
        if (!*entry) continue;
        if (!read_entry(entry, bot)) pb_print("pb_bots: cannot read the entry of %.40s", entry);
        else if (find(roster, bot->name) < 0) roster->count++;
    }
}

static void read_setting(const char *name, char text[TEXT_BYTES]) {
    pb_game.engine(Q3_CVAR_STRING, name, text, (intptr_t)TEXT_BYTES);
}

static void save_setting(const char *name, const char *text) {
    pb_game.engine(Q3_CVAR_REGISTER, NULL, name, "", (intptr_t)Q3_CVAR_SAVED);
    pb_game.engine(Q3_CVAR_SET, name, text);
}

static bool save(const char *setting, const pb_roster_t *roster) {
    char text[TEXT_BYTES] = "", *end = text;
    for (int i = 0; i < roster->count && end - text <= LONGEST_SAVED; i++) {
        const pb_listed_t *bot = &roster->bots[i];
        end += sprintf(end, "%s", bot->name);
        if (bot->level) end += sprintf(end, "\\level\\%s", LEVELS[bot->level]);
        if (bot->team) end += sprintf(end, "\\team\\%s", TEAMS[bot->team]);
        if (bot->model[0]) end += sprintf(end, "\\model\\%s", bot->model);
        if (bot->agent[0]) end += sprintf(end, "\\agent\\%s", bot->agent);
        end += sprintf(end, ",");
    }
    if (end - text <= LONGEST_SAVED) save_setting(setting, text);
    else pb_print("pb_bots would be over %d characters; remove a bot first", LONGEST_SAVED);
    return end - text <= LONGEST_SAVED;
}

const pb_roster_t *pb_roster(void) {
    static char parsed[TEXT_BYTES];
    static pb_roster_t roster;
    char text[TEXT_BYTES];
    read_setting("pb_bots", text);
    if (strcmp(text, parsed) != 0) {
        strcpy(parsed, text);
        save_setting("pb_bots", parsed); /* also one that the admin has just made with `set` */
        parse(text, &roster);
    }
    return &roster;
}

static bool strike(pb_roster_t *roster, const char *name) {
    int index = find(roster, name);
    if (index < 0) return false;
    pb_listed_t *bot = &roster->bots[index];
    memmove(bot, bot + 1, (size_t)(--roster->count - index) * sizeof *bot);
    return true;
}

/* The entry of this name, made if need be. NULL if the list is full. */
static pb_listed_t *enter(pb_roster_t *roster, const char *name) {
    int index = find(roster, name);
    if (index < 0 && roster->count == Q3_MAX_CLIENTS) return NULL;
    if (index < 0) roster->bots[index = roster->count++] = (pb_listed_t){0};
    strcpy(roster->bots[index].name, name);
    return &roster->bots[index];
}

void pb_roster_adopt(const pb_drive_t *drive) {
    if (!drive->run || drive->run == (int)pb_game.engine(Q3_CVAR_INTEGER, "pb_served_run")) return;
    pb_roster_t roster = *pb_roster(), before, now = {0};
    char text[TEXT_BYTES];
    read_setting("pb_served", text);
    parse(text, &before);
    for (int i = 0; i < drive->name_count; i++) enter(&now, drive->names[i]);
    for (int i = 0; i < before.count; i++)
        if (find(&now, before.bots[i].name) < 0) strike(&roster, before.bots[i].name);
    for (int i = 0; i < now.count; i++) enter(&roster, now.bots[i].name);
    if (save("pb_bots", &roster)) save("pb_served", &now);
    sprintf(text, "%d", drive->run);
    save_setting("pb_served_run", text);
}

bool pb_roster_strike(const char *name) {
    pb_roster_t roster = *pb_roster();
    return strike(&roster, name) && save("pb_bots", &roster);
}

static const char *word(int index, char text[WORD_BYTES]) {
    pb_game.engine(Q3_ARGV, (intptr_t)index, text, (intptr_t)WORD_BYTES);
    return text;
}

void pb_roster_add_command(void) {
    char name[WORD_BYTES], key[WORD_BYTES], value[WORD_BYTES];
    int words = (int)pb_game.engine(Q3_ARGC);
    pb_roster_t roster = *pb_roster();
    bool known = find(&roster, word(1, name)) >= 0, understood = words > 1;
    if (understood && !pb_is_player_name(name)) return pb_print("%s", NAME_RULE);
    pb_listed_t *bot = enter(&roster, name);
    if (!bot) return pb_print("pb_bots holds %d bots; remove one first", Q3_MAX_CLIENTS);
    for (int i = 2; i < words; i += 2) understood &= set_trait(bot, word(i, key), word(i + 1, value));
    if (!understood)
        pb_print("usage: pb_add NAME [level 1..5|auto] [team red|blue|any] [model MODEL] "
                 "[agent AGENT]. Put a name with spaces in quotes");
    else if (known && words == 2) pb_print("%s is in pb_bots already", name);
    else if (save("pb_bots", &roster)) pb_print("%s %s", known ? "changed" : "added", name);
}

void pb_roster_remove_command(void) {
    char name[WORD_BYTES];
    if (pb_game.engine(Q3_ARGC) != 2)
        pb_print("usage: pb_remove NAME. Put a name with spaces in quotes");
    else if (pb_roster_strike(word(1, name))) pb_print("removed %s", name);
    else pb_print("%s is not in pb_bots", name);
}
