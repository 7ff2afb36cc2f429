// The controls of a replay. Nothing runs unless one plays, or a section is opened.
const DECISION_MS = 100;

function clock(time) {
  return `${Math.floor(time / 600)}:${((time % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function showScores(table, data, replay, time) {
  const columns = {
    ...(data.wholeGame && { Score: "score" }),
    ...(data.mode === "ctf" && { Flags: "captures" }),
    ...(data.mode !== "sparring" && { Frags: "frags", Deaths: "deaths" }),
    Dealt: "dealt",
  };
  const row = (tag, first, cells) => element("tr", {}, first, ...cells.map((cell) => element(tag, {}, cell)));
  const asSeated = [...replay.seats.slice(-data.seat), ...replay.seats.slice(0, -data.seat)];
  table.replaceChildren(
    row("th", element("th"), Object.keys(columns)),
    ...asSeated.map((seat) => {
      const name = element("th", { className: sideOf(seat) }, seat.name);
      const held = data.wholeGame && seat.alive[time] && data.weapons[seat.weapon[time]];
      name.append(element("small", { className: "note" }, ` ${held || ""}`));
      return row("td", name, Object.values(columns).map((column) => seat[column][time + 1]));
    }),
  );
}

function setUpReplay(section, data) {
  const find = (selector) => section.querySelector(selector);
  const [slider, play, chooser] = [find("[type=range]"), find(".play"), find(".match")];
  let [replay, timer] = [null, 0];

  function show(wanted = slider.valueAsNumber) {
    slider.value = wanted;
    const time = slider.valueAsNumber;
    slider.ariaValueText = find("output").textContent = clock(time);
    drawWorld(find(".world"), data, replay, time, find(".follow").checked);
    showDecision(section, data, replay, time);
    showScores(find(".scores"), data, replay, time);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    play.textContent = playing ? "Pause" : "Play";
    const speed = Number(find(".speed").value);
    const stride = Math.max(1, speed / 2);
    timer = playing && setInterval(() => {
      show(slider.valueAsNumber + stride);
      if (slider.value === slider.max || document.hidden) setPlaying(false);
    }, (DECISION_MS * stride) / speed);
  }

  function stopAt(time) {
    setPlaying(false);
    show(time);
  }

  function choose() {
    replay = data.replays[chooser.selectedIndex];
    slider.max = replay.reasons.rule.length - 1;
    find(".events").replaceChildren(...replay.events.map(({ time, text }) =>
      element("button", { type: "button", onclick: () => stopAt(time) }, `${clock(time)} ${text}`)));
    find(".marks").replaceChildren(...replay.events.filter(({ kind }) => kind !== "item").map(({ time, kind, seat }) =>
      element("i", { className: kind === "death" ? sideOf(replay.seats[seat]) : "shot", style: `left: ${(100 * time) / slider.max}%` })));
    stopAt(0);
  }

  chooser.append(...data.replays.map(({ map, reasons }, index) =>
    new Option(`Match ${index + 1}: ${data.maps[map].title}, ${clock(reasons.rule.length).slice(0, -2)}`)));
  chooser.onchange = choose;
  slider.oninput = find(".follow").onchange = () => show();
  find(".speed").onchange = () => setPlaying(Boolean(timer));
  find(".back").onclick = () => stopAt(slider.valueAsNumber - 1);
  find(".forward").onclick = () => stopAt(slider.valueAsNumber + 1);
  play.onclick = () => {
    if (slider.value === slider.max) show(0);
    setPlaying(!timer);
  };
  choose();
  return show;
}

async function setUp(section) {
  const data = await unpack(section.querySelector("script").textContent);
  const show = setUpReplay(section, data);
  const routes = Object.values(data.maps).map((map) => {
    const canvas = element("canvas", { role: "img", ariaLabel: `Routes, deaths and frags on ${map.title}` });
    section.querySelector(".routes").append(element("figure", {}, canvas, element("figcaption", {}, `${map.title}, ${map.minutes}`)));
    return () => drawRoutes(canvas, map);
  });
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (!section.clientWidth || section.clientWidth === drawnWidth) return;
    drawnWidth = section.clientWidth;
    requestAnimationFrame(() => {
      [show, ...routes].forEach((draw) => draw());
      for (const canvas of section.querySelectorAll(".rules canvas"))
        drawCard(canvas, data.rules[canvas.parentNode.dataset.rule], data.gridWidth);
      section.classList.add("ready");
    });
  }).observe(section);
}

for (const section of document.querySelectorAll(".portrait")) {
  const folded = section.closest("details");
  if (folded) folded.addEventListener("toggle", () => setUp(section), { once: true });
  else setUp(section);
}
for (const link of document.querySelectorAll("a[href^='#']"))
  link.onclick = () => void (document.querySelector(link.hash).open = true);
