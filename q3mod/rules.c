#include "rules.h"

enum {
    /* Short of ammunition, or with the infinite amount (-1), a stock bot only retreats. */
    FULL_AMMO = 200,
    /* Health is refilled rarely, because a drop in it is how a stock bot notices an attack.
     * The network field has 16 bits. */
    SPARRING_HEALTH = 30000,
    SPARRING_REFILL_BELOW = 2000,
    ONE_LIFE = 100,
    /* Lava, pits and drowning all hurt at least once a second. */
    HAZARD_PAUSE_MSEC = 1500,
};

pb_rules_t pb_rules;

/* In sparring the map still kills: else a player would lie in a pit and be hurt for ever. */
static struct {
    int loss, time;
} hazards[Q3_MAX_CLIENTS];

int pb_rules_loss(int client, int loss, bool by_map, bool fatal) {
    if (!pb_rules.weapon || !pb_rules.sparring) return loss;
    int left = ONE_LIFE - hazards[client].loss;
    if ((by_map || fatal) && loss > left) loss = left;
    if (by_map) hazards[client].loss += loss, hazards[client].time = pb_game.time;
    if (fatal) hazards[client].loss = 0;
    return loss;
}

static void keep_sparring(int client) {
    int32_t *shown = &pb_player(client)->stats[Q3_STAT_HEALTH];
    if (pb_game.time - hazards[client].time > HAZARD_PAUSE_MSEC) hazards[client].loss = 0;
    if (hazards[client].loss == ONE_LIFE) *pb_health(client) = 1, *shown = 1;
    else if (*shown < SPARRING_REFILL_BELOW)
        *pb_health(client) = SPARRING_HEALTH, *shown = SPARRING_HEALTH;
}

void pb_rules_enforce(void) {
    if (!pb_rules.weapon) return;
    for (int client = 0; client < pb_game.max_clients; client++) {
        if (!pb_alive(client)) continue;
        q3_player_t *player = pb_player(client);
        *pb_weapons(client) = 1 << pb_rules.weapon;
        player->weapon = pb_rules.weapon;
        if (pb_rules.weapon != Q3_WEAPON_GAUNTLET) player->ammo[pb_rules.weapon] = FULL_AMMO;
        if (pb_rules.sparring) keep_sparring(client);
    }
}

void pb_rules_on_death(int client) {
    /* The game drops no empty weapon. */
    if (pb_rules.weapon) pb_player(client)->ammo[pb_rules.weapon] = 0;
}
