/* Every hit writes its attacker into the victim's state. With a marker there beforehand, a changed
 * marker tells a hit from decay, and names who dealt it. */
#include "damage.h"

#include "rules.h"

enum { NOT_HIT = -1, ONE_LIFE = 100 };

pb_score_t pb_scores[Q3_MAX_CLIENTS];

static struct {
    bool active;
    int health[Q3_MAX_CLIENTS], last_attacker[Q3_MAX_CLIENTS];
} watch;

static void count_hit(int victim, int attacker, int before, int after) {
    /* A spectator's state is a copy of the player they follow. */
    if (before <= 0 || after >= before || pb_player(victim)->client != victim) return;
    bool fatal = after <= 0;
    int loss = fatal ? before : before - after;
    /* A telefrag kills even in sparring, and must not cost all the topped-up health. */
    if (fatal && pb_rules.sparring && loss > ONE_LIFE) loss = ONE_LIFE;
    pb_scores[victim].taken += loss;
    pb_scores[victim].deaths += fatal;
    if (attacker != victim && attacker >= 0 && attacker < pb_game.max_clients) {
        pb_scores[attacker].dealt += loss;
        pb_scores[attacker].frags += fatal;
    }
    if (fatal) pb_rules_on_death(victim);
}

void pb_damage_sample(void) {
    if (!watch.active) return;
    for (int client = 0; client < pb_game.max_clients; client++) {
        q3_player_t *player = pb_player(client);
        int attacker = player->persistant[Q3_PERS_ATTACKER];
        int health = *pb_health(client);
        if (attacker != NOT_HIT) {
            count_hit(client, attacker, watch.health[client], health);
            watch.last_attacker[client] = attacker;
            player->persistant[Q3_PERS_ATTACKER] = NOT_HIT;
        }
        watch.health[client] = health;
    }
}

intptr_t pb_damage_watch(int command, int argument) {
    if (watch.active) return pb_game.stock(command, argument, 0, 0);
    for (int client = 0; client < pb_game.max_clients; client++) {
        q3_player_t *player = pb_player(client);
        watch.health[client] = *pb_health(client);
        watch.last_attacker[client] = player->persistant[Q3_PERS_ATTACKER];
        player->persistant[Q3_PERS_ATTACKER] = NOT_HIT;
    }
    watch.active = true;
    intptr_t result = pb_game.stock(command, argument, 0, 0);
    pb_damage_sample();
    watch.active = false;
    for (int client = 0; client < pb_game.max_clients; client++)
        pb_player(client)->persistant[Q3_PERS_ATTACKER] = watch.last_attacker[client];
    return result;
}
