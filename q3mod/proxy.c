/* The module's entry points. It loads the stock game module and sits between it and the engine. */
#include <dlfcn.h>
#include <stdarg.h>
#include <string.h>

#include "damage.h"
#include "driver.h"
#include "film.h"
#include "game.h"
#include "rules.h"
#include "seats.h"
#include "shortcuts.h"

#define PB_EXPORT __attribute__((visibility("default")))

enum { MAX_SYSCALL_ARGUMENTS = 15 };

static void *stock_library;
static pb_driver_fn driver;

/* Kept out of line, so that the calls answered by a shortcut do not pay for its stack frame. */
__attribute__((noinline)) static intptr_t forward(int call, va_list values) {
    /* Like the engine, take the most arguments that any call has. */
    intptr_t a[MAX_SYSCALL_ARGUMENTS];
#pragma GCC unroll 15
    for (int i = 0; i < MAX_SYSCALL_ARGUMENTS; i++) a[i] = va_arg(values, intptr_t);

    switch (call) {
    case Q3_LOCATE_GAME_DATA:
        pb_game.entities = (char *)a[0];
        pb_game.entity_count = (int)a[1];
        pb_game.entity_size = (int)a[2];
        pb_game.players = (char *)a[3];
        pb_game.player_size = (int)a[4];
        break;
    case Q3_LINK_ENTITY: pb_seats_restore_flag(); __attribute__((fallthrough));
    case Q3_TRACE:
    case Q3_PRINT:
        pb_damage_sample(call == Q3_PRINT);
        if (call == Q3_PRINT && pb_shortcuts.in_match && pb_shortcuts.enabled) return 0;
        break;
    case Q3_SEND_SERVER_COMMAND: pb_film_command((int)a[0], (const char *)a[1]); break;
    case Q3_SET_CONFIGSTRING: pb_film_setting((int)a[0], (const char *)a[1]); break;
    case Q3_GET_SERVERINFO:
        if (!pb_shortcuts.in_match || !pb_shortcuts.enabled) break;
        pb_shortcuts_server_info((char *)a[0], (size_t)(int)a[1]);
        return 0;
    case Q3_BOTLIB_GET_CONSOLE_MESSAGE:
        if (pb_shortcuts.enabled) pb_shortcuts_note_think((int)a[0]);
        break;
    case Q3_BOTLIB_MOVE_TO_GOAL:
        /* For a bot in the air or on an obstacle the library sets no direction. The game checks
         * for zero, but would find stack leftovers, which differ from server to server. */
        memset((void *)a[0], 0, sizeof(q3_move_t));
        break;
    case Q3_BOTLIB_CHOOSE_FIGHT_WEAPON:
        /* Left with one weapon, the bot library can answer 0, and then hangs on ARM. */
        if (pb_rules.weapon) return pb_rules.weapon;
        break;
    case Q3_BOTLIB_LIBVAR_SET:
        a[1] = (intptr_t)pb_shortcuts_libvar((const char *)a[0], (const char *)a[1]);
        break;
    }
    return pb_game.engine(call, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                          a[11], a[12], a[13], a[14]);
}

static intptr_t stock_syscall(intptr_t call, ...) {
    va_list values;
    va_start(values, call);
    intptr_t first = va_arg(values, intptr_t), second = va_arg(values, intptr_t);
    va_end(values);
    if (pb_shortcuts_skip((int)call, (int)first, second)) return 0;

    va_start(values, call);
    intptr_t result = forward((int)call, values);
    va_end(values);
    return result;
}

static void load_stock_module(void) {
    char path[PATH_MAX];
    pb_path_beside_module("stock.so", path);
    stock_library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!stock_library) pb_fail("%s; run `pybridge mod install` again", dlerror());
    void (*entry)(q3_syscall_fn) = (void (*)(q3_syscall_fn))dlsym(stock_library, "dllEntry");
    pb_game.stock = (q3_main_fn)dlsym(stock_library, "vmMain");
    if (!entry || !pb_game.stock) pb_fail("%s is not a game module", path);
    entry(stock_syscall);
}

PB_EXPORT void dllEntry(q3_syscall_fn engine) { pb_game.engine = engine; }

PB_EXPORT intptr_t vmMain(int command, int arg0, int arg1, int arg2) {
    if (command == Q3_GAME_INIT) {
        load_stock_module();
        pb_game.max_clients = pb_cvar("sv_maxclients", "8").integer;
        pb_game.owner = pb_cvar("pb_owner", "0").integer;
        bool training = strcmp(pb_cvar("pb_driver", "live").string, "batch") == 0;
        driver = training ? pb_batch_main : pb_live_main;
    }
    if (!driver) return 0; /* the shutdown that follows a failed start */
    if (command == Q3_GAME_INIT || command == Q3_GAME_RUN_FRAME) {
        pb_game.frame_msec = arg0 - pb_game.time;
        pb_game.time = arg0;
    }
    if (command == Q3_GAME_CLIENT_THINK) return pb_seats_think(arg0);

    intptr_t result = driver(command, arg0, arg1, arg2);
    if (command == Q3_GAME_SHUTDOWN) {
        driver = NULL;
        dlclose(stock_library);
    }
    return result;
}
