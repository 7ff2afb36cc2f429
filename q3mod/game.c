#include "game.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pb_game_t pb_game;

/* It is in the stock module's private part of the entity, at a place that differs between builds.
 * So find it once, by its value, in the first player to be alive. */
int32_t *pb_health(int client) {
    static size_t index;
    int32_t *words = (int32_t *)pb_entity(client);
    int32_t *copy = &pb_player(client)->stats[Q3_STAT_HEALTH];
    if (index) return &words[index];
    if (!pb_alive(client)) return copy;
    size_t count = (size_t)pb_game.entity_size / sizeof *words;
    for (size_t i = sizeof(q3_entity_t) / sizeof *words; !index && i < count; i++)
        if (words[i] == *copy) index = i;
    return index ? &words[index] : copy;
}

/* The stat before the weapons, in the games that have one, is 0 at a spawn. */
int32_t *pb_weapons(int client) {
    static int32_t nothing[2];
    int32_t *stats = pb_player(client)->stats;
    if (!pb_game.weapons_stat && pb_alive(client))
        pb_game.weapons_stat = Q3_STAT_WEAPONS + !stats[Q3_STAT_WEAPONS];
    return pb_game.weapons_stat ? &stats[pb_game.weapons_stat] : nothing;
}

void pb_path_beside_module(const char *name, char path[PATH_MAX]) {
    Dl_info module;
    dladdr(&pb_game, &module);
    int folder = (int)(strrchr(module.dli_fname, '/') - module.dli_fname);
    snprintf(path, PATH_MAX, "%.*s/%s", folder, module.dli_fname, name);
}

q3_cvar_t pb_cvar(const char *name, const char *fallback) {
    q3_cvar_t cvar = {0};
    pb_game.engine(Q3_CVAR_REGISTER, &cvar, name, fallback, (intptr_t)0);
    return cvar;
}

static void report(int call, const char *format, va_list values) {
    char text[900], line[1024];
    vsnprintf(text, sizeof text, format, values);
    snprintf(line, sizeof line, "pybridge: %s\n", text);
    pb_game.engine(call, line);
}

void pb_print(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(Q3_PRINT, format, values);
    va_end(values);
}

void pb_fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(Q3_ERROR, format, values);
    va_end(values);
    abort();
}

void pb_exit_if_orphaned(void) {
    if (pb_game.owner && getppid() != pb_game.owner) _exit(1);
}

q3_trace_t pb_trace(const q3_vec3 from, const q3_vec3 to) {
    return pb_sweep(from, to, NULL, NULL, Q3_CONTENTS_SOLID);
}

q3_trace_t pb_sweep(const q3_vec3 from, const q3_vec3 to, const float *mins, const float *maxs,
                    int contents) {
    q3_trace_t trace;
    pb_game.engine(Q3_TRACE, &trace, from, mins, maxs, to, (intptr_t)Q3_NO_ENTITY,
                   (intptr_t)contents);
    return trace;
}
