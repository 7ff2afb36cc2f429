// The match at one decision: observation `time`, and what had followed by `time + 1`.
const ITEM_MARKS = [
  [/^red_flag/, "⚑", RED, 20],
  [/^blue_flag/, "⚑", BLUE, 20],
  [/_ammo$/, "▪", "#c9ced8", 8],
  [/^health_5$/, "✚", "#5fe08f", 6],
  [/^mega/, "✚", "#5fe08f", 15],
  [/^health/, "✚", "#5fe08f", 10],
  [/shard/, "⬟", "#f0d040", 6],
  [/^red_armour/, "⬟", "#ff8060", 14],
  [/armour/, "⬟", "#f0d040", 12],
];
const [HEARD, SEEN] = [1, 2];
const SHOT_UNITS = 320;

// Teams have their own colours. Without teams, the bot is blue.
const sideOf = (seat) => (seat.team !== "free" ? seat.team : seat.ours ? "blue" : "red");
const seatColour = (seat) => (sideOf(seat) === "blue" ? BLUE : RED);

function drawItems(pen, data, replay, time) {
  const weapons = Object.values(data.weapons);
  for (const changes of replay.items) {
    const { kind, x, y, gone } = changes.findLast((change) => change.time <= time);
    if (kind === "none") continue;
    const initial = kind === "railgun" ? "Rg" : kind[0].toUpperCase();
    const [, mark, colour, height] =
      ITEM_MARKS.find(([pattern]) => pattern.test(kind)) ??
      (weapons.includes(kind) ? [, initial, WHITE, 11] : [, "★", "#d49bff", 14]);
    pen.context.globalAlpha = gone ? 0.3 : 1;
    pen.text(pen.at(x, y), mark, colour, height * Math.min(1.3, 0.6 + 2.5 * pen.scale));
  }
  pen.context.globalAlpha = 1;
}

function drawKnowledge(pen, data, replay, time) {
  const [bot, { context }, { commands }] = [replay.seats[0], pen, replay];
  const here = pen.at(bot.x[time], bot.y[time]);
  const [facing, half] = [radians(-bot.yaw[time]), radians(data.limits.view / 2)];
  context.beginPath();
  context.moveTo(...here);
  context.arc(...here, 400 * pen.scale, facing - half, facing + half);
  context.fillStyle = "#ffffff22";
  context.fill();
  if (commands?.travel[time] > 0) {
    const goal = pen.at(commands.goal_x[time], commands.goal_y[time]);
    pen.line([here, goal], "#ffffffb0", 1, [4, 4]);
    [8, 11].forEach((radius) => pen.ring(goal, radius, WHITE, 1));
  }
  const own = seatColour(bot);
  replay.players.forEach((player) => {
    const [[x, y], colour] = [pen.at(player.x[time], player.y[time]), player.ally[time] ? own : own === RED ? BLUE : RED];
    const square = [[-8, -8], [8, -8], [8, 8], [-8, 8], [-8, -8]];
    if (player.known[time] === SEEN) pen.line(square.map(([a, b]) => [x + a, y + b]), colour, 1.5);
    if (player.known[time] === HEARD) pen.ring([x, y], 13, colour, 1.5, [3, 3]);
  });
  for (const { weapon, x, y } of replay.missiles) if (weapon[time]) pen.dot(pen.at(x[time], y[time]), 3, ORANGE);
}

function drawSeat(pen, seat, time, followed) {
  const [here, colour] = [pen.at(seat.x[time], seat.y[time]), seatColour(seat)];
  if (!seat.alive[time]) return pen.text(here, "✕", colour, 16);
  const radius = Math.max(5, 15 * pen.scale);
  const toward = (yaw, reach) => [here[0] + reach * Math.cos(radians(yaw)), here[1] - reach * Math.sin(radians(yaw))];
  const recent = (column) => column.slice(Math.max(0, time - 12), time + 1);
  drawPaths(pen, [{ x: recent(seat.x), y: recent(seat.y), alive: recent(seat.alive) }], `${colour}70`, 2);
  if (seat.fired[time + 1]) {
    // A shot leaves after the decision's turn. Dying turns the view too, but no shot.
    const yaw = seat.yaw[seat.alive[time + 1] ? time + 1 : time];
    pen.line([here, toward(yaw, Math.max(30, SHOT_UNITS * pen.scale))], ORANGE, 2.5);
  }
  pen.line([here, toward(seat.yaw[time], radius + 6)], WHITE, 2);
  pen.dot(here, radius, colour);
  pen.ring(here, radius, followed ? WHITE : DARK, followed ? 2 : 1);
  if (seat.carrying[time]) pen.text([here[0] + 9, here[1] - 9], "⚑", seat.team === "red" ? BLUE : RED, 20);
  pen.text([here[0], here[1] + radius + 9], seat.name, colour, 10);
  const lost = seat.taken[time + 1] - seat.taken[time];
  if (lost) pen.text([here[0], here[1] - radius - 9], `−${lost}`, WHITE);
}

function drawWorld(canvas, data, replay, time, zoomed) {
  const [map, bot] = [data.maps[replay.map], replay.seats[0]];
  const whole = (replay.view ??= wholeView({ plan: map.plan, paths: data.live ? [bot] : replay.seats }));
  const view = zoomed ? { x: bot.x[time], y: bot.y[time], width: Math.min(1400, whole.width / 1.6) } : whole;
  // In steps, so that few pictures of the floors are ever made.
  const pen = drawMap(canvas, map, view, Math.ceil(bot.z[time] / 64) * 64);
  if (replay.items) drawItems(pen, data, replay, time);
  if (replay.own && bot.alive[time]) drawKnowledge(pen, data, replay, time);
  // A running server tells only the totals of the others.
  (data.live ? [bot] : replay.seats.toReversed()).forEach((seat) => drawSeat(pen, seat, time, seat === bot));
}
