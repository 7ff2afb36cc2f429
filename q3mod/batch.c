/* The training driver. The server seats its players, then stops its clock and becomes a hub: it
 * forks once per match and relays each turn of the whole batch in one message. Every match so
 * starts from the same memory, and depends on its seed alone. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver.h"
#include "film.h"
#include "items.h"
#include "link.h"
#include "match.h"
#include "shortcuts.h"
#include "solids.h"

enum {
    /* The bots' picture of the world is refreshed when the clock is a multiple of 100 ms. Joining
     * half-way between makes a bot think in those very frames, where it is at its best. */
    JOIN_TIME = 550,
    /* A new bot skips three thinks. It makes its first plan in the match, at the same moment as
     * the agent's first decision. */
    FORK_TIME = 900,
    PATIENCE_MSEC = 200,
    /* A duel in a room uses entity numbers up to about 120, with the plasma gun. */
    ROOM_ENTITIES = 160,
};

static struct {
    pb_link_t link;
    pb_setup_t setup;
    pb_start_t start;
    pb_match_t match;
    bool forked;
    int bot_time;
    pid_t children[PB_MAX_MATCHES];
    int child_count, decisions_left;
} hub;

static pb_message_t *next_message(void) {
    pb_message_t *message;
    while (!(message = pb_link_receive(&hub.link, PATIENCE_MSEC))) pb_exit_if_orphaned();
    return message;
}

/* Answers a request that is not valid. Returns whether it was not. */
static bool refuse(const pb_message_t *message) {
    if (!message->bad_key) return false;
    pb_print("dropped a message with a bad \"%s\"", message->bad_key);
    msgpack_packer *packer = pb_link_compose(&hub.link, "refused", 1);
    pb_pack_text(packer, "key");
    pb_pack_text(packer, message->bad_key);
    pb_link_send(&hub.link);
    return true;
}

static void shake_hands(void) {
    pb_link_open(&hub.link);
    pb_pack_number(pb_link_compose(&hub.link, "hello", 1), "protocol", PB_PROTOCOL);
    for (; !pb_link_send(&hub.link); usleep(500)) pb_exit_if_orphaned();

    pb_message_t *message;
    do {
        message = next_message();
        if (pb_message_is(message, "setup")) pb_request_setup(message, &hub.setup);
        else message->bad_key = "type";
    } while (refuse(message));

    hub.match = (pb_match_t){.setup = &hub.setup, .start = &hub.start, .board = pb_board_create()};
    if (!hub.setup.shortcuts) return;
    /* The engine sleeps by this setting's value, and sizes its frames by its leading digits. */
    if (pb_cvar("sv_fps", "20").value < 1000) pb_fail("the engine did not take sv_fps 20e3");
    pb_room = hub.setup.room;
    pb_shortcuts.enabled = true;
    pb_shortcuts.entity_limit = pb_room.half_width ? ROOM_ENTITIES : Q3_MAX_ENTITIES;
}

static void end_matches(void) {
    for (int i = 0; i < hub.child_count; i++) kill(hub.children[i], SIGKILL);
    for (int i = 0; i < hub.child_count; i++) waitpid(hub.children[i], NULL, 0);
    hub.child_count = hub.decisions_left = 0;
}

static void become_match(int index, pid_t parent) {
    hub.forked = true;
    hub.match.index = index;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    /* Woken together, matches should run one after another and not preempt the hub. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

static void fork_matches(void) {
    pid_t parent = getpid();
    hub.match.board->running = (uint32_t)hub.start.matches;
    hub.decisions_left = hub.start.decisions;
    for (int index = 0; index < hub.start.matches && !hub.forked; index++) {
        pid_t child = fork();
        if (child < 0) pb_fail("cannot fork a match: %s", strerror(errno));
        if (child == 0) become_match(index, parent);
        else hub.children[hub.child_count++] = child;
    }
}

static void send_observations(void) {
    pb_board_t *board = hub.match.board;
    const pb_sensor_t *sensors = hub.start.sensors;
    size_t matches = (size_t)hub.start.matches, seats = (size_t)hub.setup.seats;
    while (!pb_board_collect(board, PATIENCE_MSEC)) {
        pb_exit_if_orphaned();
        if (waitpid(-1, NULL, WNOHANG) > 0) pb_fail("a match process died");
    }
    msgpack_packer *packer = pb_link_compose(&hub.link, "observe", 4);
    pb_pack_number(packer, "items", pb_items_rows());
    pb_pack_text(packer, "states");
    pb_pack_bytes(packer, board->states, matches * seats * sizeof(pb_state_t));
    pb_pack_text(packer, "grids");
    msgpack_pack_array(packer, seats);
    for (size_t seat = 0; seat < seats; seat++)
        pb_pack_bytes(packer, board->cells[seat], matches * pb_cells(&sensors[seat]));
    pb_pack_text(packer, "worlds");
    msgpack_pack_array(packer, seats);
    for (size_t seat = 0; seat < seats; seat++)
        pb_pack_bytes(packer, board->worlds[seat],
                      matches * pb_world_floats(&sensors[seat]) * sizeof(float));
    pb_link_send(&hub.link);
}

/* Returns only in a forked match. */
static void relay(void) {
    pb_link_compose(&hub.link, "ready", 0);
    pb_link_send(&hub.link);
    for (;;) {
        pb_message_t *message = next_message();
        if (pb_message_is(message, "start")) {
            end_matches();
            pb_request_start(message, hub.setup.seats, &hub.start);
            if (refuse(message)) continue;
            pb_match_prepare(&hub.match);
            fork_matches();
            if (hub.forked) return;
        } else {
            pb_board_t *board = hub.match.board;
            int seats = hub.start.matches * hub.setup.seats;
            if (!pb_message_is(message, "act") || !hub.decisions_left) message->bad_key = "type";
            else pb_request_act(message, seats, board->commands);
            board->limits_change =
                pb_message_limits(message, message->root, board->limits, (size_t)seats);
            if (refuse(message)) continue;
            hub.decisions_left--;
            pb_board_release(board, hub.start.matches);
        }
        send_observations();
        if (!hub.decisions_left) end_matches();
    }
}

static void run_frame(void) {
    /* Bots think once per pass of the engine's outer loop; more frames per pass weaken them. */
    if (pb_game.time >= JOIN_TIME && pb_game.time - hub.bot_time != PB_FRAME_MSEC)
        pb_fail("the engine must run one 50 ms frame per bot frame: check sv_fps and fixedtime");
    if (hub.forked) {
        pb_match_frame(&hub.match);
        return;
    }
    pb_game.stock(Q3_GAME_RUN_FRAME, pb_game.time, 0, 0);
    if (pb_game.time == JOIN_TIME) pb_match_seat_players(&hub.match);
    if (pb_game.time == JOIN_TIME && pb_shortcuts.enabled && !pb_room.half_width) pb_solids_open();
    if (pb_shortcuts.enabled && pb_game.time >= FORK_TIME - PB_FRAME_MSEC)
        pb_shortcuts_thin_snapshots();
    if (pb_game.time == FORK_TIME) {
        relay();
        pb_match_begin(&hub.match);
    }
}

intptr_t pb_batch_main(int command, int arg0, int arg1, int arg2) {
    switch (command) {
    case Q3_GAME_INIT:
        pb_film_open();
        shake_hands();
        arg1 = 1; /* the game's random seed, which the engine takes from the clock */
        break;
    case Q3_BOTAI_START_FRAME: hub.bot_time = arg0; break;
    case Q3_GAME_RUN_FRAME: run_frame(); return 0;
    case Q3_GAME_SHUTDOWN: _exit(1); /* after an error the engine would idle, with no map */
    }
    return pb_game.stock(command, arg0, arg1, arg2);
}
