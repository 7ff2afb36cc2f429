/* Every hit writes its attacker into the victim's state. With a marker there beforehand, a changed
 * marker tells a hit from decay, and names who dealt it. */
#include "damage.h"

#include "rules.h"

enum { NOT_HIT = -1, MOST_FEEDBACK = 255 };

pb_score_t pb_scores[Q3_MAX_CLIENTS];

typedef struct {
    q3_player_t *player;
    const int32_t *health, *armour;
    int last_health, last_armour, last_attacker;
} watched_t;

static struct {
    int count; /* 0 outside a watch */
    watched_t clients[Q3_MAX_CLIENTS];
} watch;

/* The hits on each player since the last frame's end. */
static struct {
    int loss;
    bool by_map;
} recent[Q3_MAX_CLIENTS];

static void count_hit(int victim, int attacker, const watched_t *watched) {
    int before = watched->last_health, after = *watched->health;
    /* A spectator's state is a copy of the player they follow. */
    if (before <= 0 || watched->player->client != victim) return;
    bool fatal = after <= 0;
    bool by_map = attacker < 0 || attacker >= pb_game.max_clients;
    bool by_other = !by_map && attacker != victim;
    recent[victim].by_map |= by_map;
    if (after > before) return;
    int loss = pb_rules_loss(victim, fatal ? before : before - after, by_map, fatal);
    if (watched->last_armour > *watched->armour) loss += watched->last_armour - *watched->armour;
    recent[victim].loss += loss;
    pb_scores[victim].taken += loss;
    pb_scores[victim].deaths += fatal;
    pb_scores[victim].suicides += fatal && !by_other;
    if (by_other && !pb_allies(victim, attacker)) {
        pb_scores[attacker].dealt += loss;
        pb_scores[attacker].frags += fatal;
    }
    if (fatal) pb_rules_on_death(victim);
}

/* Nothing comes between the map's damage and a tick of decay or regeneration, so the two can blur.
 * At a frame's end the game tells each survivor the exact sum. */
static void settle_frame(int client) {
    int told = pb_player(client)->damage_count;
    if (recent[client].by_map && pb_alive(client) && told < MOST_FEEDBACK && !pb_rules.sparring)
        pb_scores[client].taken += told - recent[client].loss;
    recent[client].loss = recent[client].by_map = 0;
}

void pb_damage_sample(bool only_hits) {
    for (int client = 0; client < watch.count; client++) {
        watched_t *watched = &watch.clients[client];
        int32_t *attacker = &watched->player->persistant[Q3_PERS_ATTACKER];
        if (*attacker != NOT_HIT) {
            count_hit(client, *attacker, watched);
            watched->last_attacker = *attacker;
            *attacker = NOT_HIT;
        } else if (only_hits) {
            continue;
        }
        watched->last_health = *watched->health;
        watched->last_armour = *watched->armour;
    }
}

intptr_t pb_damage_watch(int command, int argument) {
    if (watch.count) return pb_game.stock(command, argument, 0, 0);
    for (int client = 0; client < pb_game.max_clients; client++) {
        q3_player_t *player = pb_player(client);
        const int32_t *health = pb_health(client), *armour = pb_armour(client);
        watch.clients[client] = (watched_t){
            player, health, armour, *health, *armour, player->persistant[Q3_PERS_ATTACKER]};
        player->persistant[Q3_PERS_ATTACKER] = NOT_HIT;
    }
    /* A player who begins has its state wiped, marker and all. */
    if (command == Q3_GAME_CLIENT_BEGIN) watch.clients[argument].last_health = 0;
    watch.count = pb_game.max_clients;
    intptr_t result = pb_game.stock(command, argument, 0, 0);
    pb_damage_sample(true);
    watch.count = 0;
    for (int client = 0; client < pb_game.max_clients; client++) {
        pb_player(client)->persistant[Q3_PERS_ATTACKER] = watch.clients[client].last_attacker;
        if (command == Q3_GAME_RUN_FRAME) settle_frame(client);
    }
    return result;
}
