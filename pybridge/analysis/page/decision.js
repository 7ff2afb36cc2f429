// What the followed bot knew, chose and did in one decision.
const CELL_COLOURS = { "#": DARK, ".": "#5b6373", X: RED };

// A situation as a rule list sees it, facing up, with the rule's move if it is a rule.
function drawCard(canvas, { grid = [], senses = {}, forward, right, turn, attack }, gridWidth) {
  const pen = penOf(canvas);
  const [half, cell] = [pen.size / 2, pen.size / grid.length];
  const middle = [half, half];
  const toward = (degrees, reach) => [half - reach * Math.sin(radians(degrees)), half - reach * Math.cos(radians(degrees))];
  pen.context.fillStyle = grid.length ? DARK : CELL_COLOURS["."];
  pen.context.fillRect(0, 0, pen.size, pen.size);
  grid.forEach((row, y) =>
    [...row].forEach((symbol, x) => {
      pen.context.fillStyle = CELL_COLOURS[symbol];
      pen.context.fillRect(x * cell, y * cell, cell - 0.5, cell - 0.5);
    }),
  );
  if (senses.distance) {
    const reach = Math.min((senses.distance / gridWidth) * pen.size, half - 8);
    pen.dot(toward(senses.bearing ?? 0, reach), 6, senses.visible === 0 ? `${RED}60` : RED);
  }
  if (turn !== undefined) pen.line([middle, toward(turn, half)], attack ? ORANGE : WHITE, 1.5, [5, 4]);
  if (forward || right) {
    const heading = turn + (Math.atan2(-right, forward) * 180) / Math.PI;
    pen.line([middle, toward(heading, 32)], BLUE, 3);
    pen.line([toward(heading - 14, 23), toward(heading, 32), toward(heading + 14, 23)], BLUE, 3);
  }
  pen.dot(middle, 5, BLUE);
}

function sensesAt(data, replay, time) {
  return Object.fromEntries((data.sensed ?? Object.keys(replay.senses)).map((name) => [name, replay.senses[name][time]]));
}

function knowledgeRows(data, replay, time) {
  const { own, seats } = replay;
  if (!own) {
    const senses = Object.entries(sensesAt(data, replay, time));
    const words = senses.map(([name, value]) => data.senseWords[name].replace("{}", value));
    return words.length ? [["Senses", words.join(", ")]] : [];
  }
  const knownAs = (how) =>
    replay.players.flatMap((player, seat) => {
      if (player.known[time] !== how || player.ally[time]) return [];
      const distance = Math.round(Math.hypot(player.x[time] - seats[0].x[time], player.y[time] - seats[0].y[time]));
      const weapon = data.weapons[player.weapon[time]];
      return `${data.live ? "A player" : seats[seat].name}, ${distance} units off${weapon ? `, ${player.firing[time] ? "firing the" : "with the"} ${weapon}` : ""}`;
    }).join("; ") || "no opponent";
  const ammo = own.ammo[time] < 999 ? ` with ${own.ammo[time]} shots` : "";
  return [
    ["Has", `${own.health[time]} health, ${own.armour[time]} armour, ${data.weapons[own.weapon[time]] ?? "another weapon"}${ammo}`],
    ["Sees", knownAs(SEEN)],
    ["Hears", knownAs(HEARD)],
  ];
}

function tacticsRows(data, replay, time) {
  const [goal, weapon, look] = ["goal", "weapon", "look"].map((name) => data.choices[name][replay.reasons[name][time]]);
  const short = (number) => +number.toPrecision(2);
  const [worth, merits] = [data.tables.worth[goal.name], data.tables[weapon.name]];
  // The route that an observation tells of is to the goal of the decision before it.
  const seconds = replay.seats[0].alive[time + 1] ? replay.route[time + 1] : -1;
  const byRange = merits && ["near", "middle", "far"].map((range) => `${short(merits[range])} ${range}`).join(", ");
  return [
    ["Goal", goal.words, [seconds >= 0 && `${seconds} s away`, worth && `worth ${short(worth)} when fully needed; the best worth for the time wins`]],
    ["Weapon", weapon.words, [merits && `merit ${byRange}; the best loaded one for the range wins`]],
    ["Looks", look.words],
  ];
}

function ruleRows(data, replay, time) {
  const rule = replay.reasons.rule[time];
  if (rule < 0) return data.choices ? [["Rule", "none: it is not in a fight, and follows its route"]] : [];
  const [situation, move] = data.rules?.[rule].words ?? [];
  return [["Rule", move ? `${rule}: ${move}` : `${rule}`, [situation && `nearest situation: ${situation}`]]];
}

function deedRows({ commands, seats: [bot] }, time) {
  const shot = bot.fired[time + 1] ? "fires a shot" : commands?.attack[time] > 0 && "holds the trigger, but cannot fire yet";
  const turn = commands?.turn[time];
  const deeds = [
    turn && `turns ${Math.abs(turn)}° ${turn < 0 ? "right" : "left"}`,
    commands?.up[time] && (commands.up[time] > 0 ? "jumps" : "crouches"),
    shot || "does not fire",
  ];
  return [["Does", deeds.filter(Boolean).join(", ")]];
}

function showDecision(section, data, replay, time) {
  const alive = replay.seats[0].alive[time];
  const rows = !alive ? [["Dead", "it decides nothing until it is back"]] : [
    ...knowledgeRows(data, replay, time),
    ...(data.choices ? tacticsRows(data, replay, time) : []),
    ...ruleRows(data, replay, time),
    ...deedRows(replay, time),
  ];
  const list = section.querySelector(".decision");
  list.classList.toggle("long", Boolean(data.choices));
  list.replaceChildren(...rows.flatMap(([name, words, notes = []]) => [
    element("dt", {}, name),
    element("dd", { className: name.toLowerCase() }, words, element("small", {}, notes.filter(Boolean).join(", "))),
  ]));

  const cards = {
    ".sensed": (data.sensed || replay.grids) && { grid: replay.grids?.[time], senses: data.sensed && sensesAt(data, replay, time) },
    ".fired": data.sensed && (data.rules[replay.reasons.rule[time]] ?? {}),
  };
  for (const [selector, card] of Object.entries(cards)) {
    const figure = section.querySelector(selector);
    figure.hidden = !card;
    if (card) drawCard(figure.firstChild, card, data.gridWidth);
  }
}
