"use strict";
const [BLUE, RED, SOLID, FLOOR] = ["#1f6fd0", "#d62f2f", "#8b93a3", "#f3f5f8"];
const CELL_COLOURS = { "#": SOLID, ".": FLOOR, X: RED };
const radians = (degrees) => (degrees * Math.PI) / 180;

function dot(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function line(pen, points, colour, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  points.forEach(([x, y]) => pen.lineTo(x, y));
  pen.stroke();
}

// Draws a situation as the agent sees it, facing up, with a command if there is one.
function drawCard(figure, { grid = [], senses = {}, ...command }, title, gridWidth) {
  const canvas = figure.querySelector("canvas");
  const pen = canvas.getContext("2d");
  const middle = canvas.width / 2;
  const toward = (degrees, reach) => [
    middle - reach * Math.sin(radians(degrees)),
    middle - reach * Math.cos(radians(degrees)),
  ];
  pen.fillStyle = FLOOR;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const cell = canvas.width / grid.length;
  grid.forEach((row, y) =>
    [...row].forEach((symbol, x) => {
      pen.fillStyle = CELL_COLOURS[symbol];
      pen.fillRect(x * cell, y * cell, cell - 0.5, cell - 0.5);
    }),
  );
  if (senses.distance) {
    const reach = Math.min((senses.distance / gridWidth) * canvas.width, middle - 8);
    dot(pen, ...toward(senses.bearing ?? 0, reach), 7, senses.visible === 0 ? `${RED}50` : RED);
  }
  dot(pen, middle, middle, 6, BLUE);

  const words = [title];
  if ("turn" in command) {
    const { forward, right, turn, attack } = command;
    line(pen, [[middle, middle], toward(turn, middle)], attack ? RED : BLUE, 1.5, [5, 4]);
    if (forward || right) {
      const heading = turn + (Math.atan2(-right, forward) * 180) / Math.PI;
      line(pen, [[middle, middle], toward(heading, 42)], BLUE, 3);
      line(pen, [toward(heading - 11, 32), toward(heading, 42), toward(heading + 11, 32)], BLUE, 3);
    }
    const keys = [["back", "", "forward"][forward + 1], ["left", "", "right"][right + 1]];
    const turning = `turn ${Math.abs(turn).toFixed(1)}° ${turn < 0 ? "right" : "left"}`;
    words.push([keys.join(" ").trim() || "stand", turning, ...(attack ? ["fire"] : [])].join(", "));
  }
  words.push(Object.entries(senses).map(([name, value]) => `${name}\u00a0${value}`).join(", "));
  figure.querySelector("figcaption").textContent = words.join("\n");
}

function drawWorld(canvas, data, time) {
  const pen = canvas.getContext("2d");
  const [xs, ys] = [1, 2].map((axis) => data.players.flat().map((state) => state[axis]));
  const [spanX, spanY] = [xs, ys].map((values) => [Math.min(...values), Math.max(...values)]);
  const size = data.room?.size ?? Math.max(spanX[1] - spanX[0], spanY[1] - spanY[0]) + 200;
  const centre = data.room ? [0, 0] : [spanX, spanY].map(([low, high]) => (low + high) / 2);
  pen.resetTransform();
  pen.fillStyle = FLOOR;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(canvas.width / size, -canvas.height / size);
  pen.translate(-centre[0], -centre[1]);
  pen.fillStyle = SOLID;
  for (const { x, y, size: side } of data.room?.columns ?? [])
    pen.fillRect(x - side / 2, y - side / 2, side, side);

  [BLUE, RED].forEach((colour, side) => {
    const [alive, x, y, , yaw, dealt] = data.players[time][side];
    const trail = data.players.slice(Math.max(0, time - 15), time + 1).map((both) => both[side]);
    const sinceSpawn = trail.slice(trail.findLastIndex(([living]) => !living) + 1);
    line(pen, sinceSpawn.map((state) => state.slice(1, 3)), `${colour}40`, 4);
    dot(pen, x, y, 15, alive ? colour : `${colour}40`);
    const hit = time > 0 && dealt > data.players[time - 1][side][5];
    const reach = hit ? 160 : 45;
    const tip = [x + reach * Math.cos(radians(yaw)), y + reach * Math.sin(radians(yaw))];
    if (alive) line(pen, [[x, y], tip], hit ? "#f0a000" : colour, 4);
  });
}

function setUp(section) {
  const find = (selector) => section.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const [slider, button] = [find("input"), find("button")];

  for (const { rule, share } of data.main) {
    const figure = find(".main-rules").appendChild(find(".seen").cloneNode(true));
    figure.className = "";
    const title = `Rule ${rule}: ${(100 * share).toFixed(1)}% of decisions`;
    drawCard(figure, data.rules[rule], title, data.gridWidth);
  }

  function show() {
    const time = slider.valueAsNumber;
    const rule = data.fired[time];
    const [dealt, taken] = data.players[time][0].slice(5);
    const senses = Object.fromEntries(data.senseNames.map((name, i) => [name, data.senses[time][i]]));
    find("output").textContent = `${(time / 10).toFixed(1)} s: dealt ${dealt}, taken ${taken}`;
    drawWorld(find(".world"), data, time);
    drawCard(find(".seen"), { grid: data.grids[time], senses }, "What it senses", data.gridWidth);
    const title = rule < 0 ? "Dead: no rule fires" : `Rule ${rule} fires`;
    drawCard(find(".fired"), data.rules[rule] ?? {}, title, data.gridWidth);
  }

  let timer = 0;
  button.onclick = () => {
    clearInterval(timer);
    timer = timer ? 0 : setInterval(() => {
      slider.value = (slider.valueAsNumber + 1) % data.fired.length;
      show();
    }, 100);
    button.textContent = timer ? "Pause" : "Play";
  };
  slider.max = data.fired.length - 1;
  slider.oninput = show;
  show();
}

document.querySelectorAll(".champion").forEach(setUp);
