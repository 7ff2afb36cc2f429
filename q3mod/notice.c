#include "notice.h"

#include "damage.h"
#include "items.h"
#include "vector.h"

/* A player makes no footsteps at walking pace, which is half of running. */
enum { LOUD_SPEED = 170, INVISIBLE_SHOWS_WITHIN = 100, MAX_FLYING = 256, NO_DIRECTION = 255 };
enum { FLAG_HOME, FLAG_CARRIED, FLAG_DROPPED };

static struct {
    bool fired[Q3_MAX_CLIENTS]; /* since the last decision */
    int weapon_time[Q3_MAX_CLIENTS];
    int missiles[MAX_FLYING], missile_count;
    int flags[Q3_TEAM_SPECTATOR + 1]; /* by team */
} now;

static int flag_status(int team) {
    for (int client = 0; client < pb_game.max_clients; client++)
        if (pb_alive(client) && pb_carries_flag(client) && pb_team(client) != team)
            return FLAG_CARRIED;
    int kind = PB_ITEM_RED_FLAG + team - Q3_TEAM_RED;
    for (int row = 0; row < pb_items.fixed; row++)
        if (pb_items.rows[row].kind == kind)
            return pb_items.rows[row].present ? FLAG_HOME : FLAG_DROPPED;
    return FLAG_HOME;
}

void pb_notice_advance(void) {
    for (int client = 0; client < pb_game.max_clients; client++)
        now.fired[client] = pb_has_fired(client, &now.weapon_time[client], PB_DECISION_MSEC);
    now.missile_count = 0;
    for (int number = Q3_MAX_CLIENTS; number < pb_game.entity_count; number++)
        if (pb_entity(number)->type == Q3_TYPE_MISSILE && now.missile_count < MAX_FLYING)
            now.missiles[now.missile_count++] = number;
    for (int team = Q3_TEAM_RED; team <= Q3_TEAM_BLUE; team++) now.flags[team] = flag_status(team);
}

static bool is_seen(int other, const pb_view_t *view, float distance) {
    bool hidden = pb_player(other)->powerups[Q3_POWERUP_INVISIBLE] && !pb_carries_flag(other) &&
                  !now.fired[other] && distance > INVISIBLE_SHOWS_WITHIN;
    return !hidden && pb_view_shows_player(view, other);
}

static bool is_running(const q3_player_t *player) {
    return player->ground != Q3_NO_ENTITY &&
           hypotf(player->velocity[0], player->velocity[1]) > LOUD_SPEED;
}

static pb_player_t notice_player(int client, int other, const pb_view_t *view,
                                 const pb_limits_t *limits, pb_dice_t *dice) {
    const q3_player_t *them = pb_player(other);
    if (other == client) return (pb_player_t){0};
    pb_player_t row = {.ally = pb_allies(client, other), .dead = !pb_alive(other)};
    if (row.dead) return row;
    float distance = pb_distance(them->origin, pb_player(client)->origin);
    bool seen = is_seen(other, view, distance);
    bool shot = now.fired[other] && (seen || distance <= limits->hear_shots);
    if (!(seen || shot || row.ally || (distance <= limits->hear_steps && is_running(them))))
        return row;

    q3_vec3 place;
    for (int i = 0; i < 3; i++)
        place[i] =
            them->origin[i] + (seen ? 0 : limits->hearing_error * distance * pb_normal(dice));
    PB_SET_XYZ(row, , place);
    row.known = seen ? PB_SEEN : PB_HEARD;
    row.firing = shot;
    row.weapon = seen || shot ? (float)them->weapon : 0;
    row.carrying = (seen || row.ally) && pb_carries_flag(other);
    if (!seen) return row;
    PB_SET_XYZ(row, v, them->velocity);
    row.yaw = remainderf(them->view_angles[Q3_YAW], 360);
    row.on_ground = them->ground != Q3_NO_ENTITY;
    row.crouching = (them->pm_flags & Q3_PMF_DUCKED) != 0;
    row.quad = them->powerups[Q3_POWERUP_QUAD] != 0;
    return row;
}

static void notice_missiles(int client, const pb_view_t *view, pb_missile_t rows[PB_MISSILES]) {
    float distances[PB_MISSILES];
    int count = 0;
    memset(rows, 0, PB_MISSILES * sizeof *rows);
    for (int i = 0; i < now.missile_count; i++) {
        const q3_entity_t *missile = pb_entity(now.missiles[i]);
        int owner = missile->owner;
        if (owner == client || (owner < pb_game.max_clients && pb_allies(client, owner))) continue;
        float distance = pb_distance(missile->origin, view->eye);
        if (count == PB_MISSILES && distance >= distances[count - 1]) continue;
        if (!pb_view_shows_point(view, missile->origin)) continue;
        int row = count < PB_MISSILES ? count++ : count - 1;
        for (; row > 0 && distances[row - 1] > distance; row--)
            distances[row] = distances[row - 1], rows[row] = rows[row - 1];
        distances[row] = distance;
        rows[row].weapon = (float)missile->weapon;
        PB_SET_XYZ(rows[row], , missile->origin);
        PB_SET_XYZ(rows[row], v, missile->velocity);
    }
}

static pb_news_t gather_news(pb_notice_t *notice, int client) {
    const q3_player_t *player = pb_player(client);
    int team = pb_team(client), taken = pb_scores[client].taken;
    int hits = player->persistant[Q3_PERS_HITS];
    pb_news_t news = {
        .hurt = (float)(taken - notice->taken),
        .hits = fmaxf((float)(hits - notice->hits), 0),
        .own_flag = (float)now.flags[team],
        .their_flag = (float)now.flags[Q3_TEAM_RED + Q3_TEAM_BLUE - team],
    };
    /* The game gives the direction in which the blow went, in 256ths of a circle. */
    if (news.hurt) news.hurt_yaw = remainderf((float)player->damage_yaw * 360 / 256 + 180, 360);
    if (news.hurt && player->damage_yaw == NO_DIRECTION && player->damage_pitch == NO_DIRECTION)
        news.hurt_yaw = PB_NEVER;
    notice->taken = taken;
    notice->hits = hits;
    return news;
}

const pb_moment_t *pb_notice(pb_notice_t *notice, int client, const pb_view_t *view,
                             const pb_limits_t *limits, pb_dice_t *dice) {
    int kept = sizeof notice->moments / sizeof *notice->moments, present = notice->decisions++;
    int late = (int)ceilf(limits->reaction / PB_DECISION_MSEC);
    pb_moment_t *moment = &notice->moments[present % kept];
    moment->news = gather_news(notice, client);
    notice_missiles(client, view, moment->missiles);
    for (int other = 0; other < pb_game.max_clients; other++)
        moment->players[other] = notice_player(client, other, view, limits, dice);
    return &notice->moments[(present + kept - late) % kept];
}
