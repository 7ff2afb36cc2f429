#include "rules.h"

enum {
    /* Short of ammunition, or with the infinite amount (-1), a stock bot only retreats. */
    FULL_AMMO = 200,
    /* Health is refilled rarely, because a drop in it is how a stock bot notices an attack.
     * The network field has 16 bits. */
    SPARRING_HEALTH = 30000,
    SPARRING_REFILL_BELOW = 2000,
};

pb_rules_t pb_rules;

void pb_rules_enforce(void) {
    if (!pb_rules.weapon) return;
    for (int client = 0; client < pb_game.max_clients; client++) {
        if (!pb_alive(client)) continue;
        q3_player_t *player = pb_player(client);
        player->stats[pb_game.weapons_stat] = 1 << pb_rules.weapon;
        player->weapon = pb_rules.weapon;
        if (pb_rules.weapon != Q3_WEAPON_GAUNTLET) player->ammo[pb_rules.weapon] = FULL_AMMO;
        if (pb_rules.sparring && player->stats[Q3_STAT_HEALTH] < SPARRING_REFILL_BELOW) {
            *pb_health(client) = SPARRING_HEALTH;
            player->stats[Q3_STAT_HEALTH] = SPARRING_HEALTH;
        }
    }
}

void pb_rules_on_death(int client) {
    /* The game drops no empty weapon. */
    if (pb_rules.weapon) pb_player(client)->ammo[pb_rules.weapon] = 0;
}
