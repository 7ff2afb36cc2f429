// Drawing on a map. Canvases are dark in either theme, so their colours are fixed.
const [BLUE, RED, ORANGE, WHITE, DARK] = ["#4aa3ff", "#ff5a5a", "#ffb020", "#ffffff", "#10141b"];
const SURFACE_TINTS = [null, [1, 1.04, 1.14], [0.45, 0.95, 1.6], [1.3, 0.6, 0.3]];
const radians = (degrees) => (degrees * Math.PI) / 180;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A cleared square canvas with shapes in CSS pixels.
function penOf(canvas) {
  const size = canvas.clientWidth;
  canvas.width = canvas.height = Math.round(size * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  function stroke(colour, width, dashes = []) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.setLineDash(dashes);
    context.stroke();
  }
  function circle([x, y], radius) {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
  return {
    size,
    context,
    line(points, ...style) {
      context.beginPath();
      points.forEach(([x, y]) => context.lineTo(x, y));
      stroke(...style);
    },
    ring(point, radius, ...style) {
      circle(point, radius);
      stroke(...style);
    },
    dot(point, radius, colour) {
      circle(point, radius);
      context.fillStyle = colour;
      context.fill();
    },
    text([x, y], words, colour, height = 12) {
      const font = `bold ${height}px system-ui, sans-serif`;
      Object.assign(context, { font, fillStyle: colour, strokeStyle: DARK, lineWidth: 2.5 });
      context.setLineDash([]);
      context.strokeText(words, x, y);
      context.fillText(words, x, y);
    },
  };
}

// The highest floor of each cell that is not above the ceiling, or else its lowest, dimmed.
function floorPicture(plan, ceiling) {
  const { rows, columns, heights, surfaces } = plan;
  if (!plan.span) {
    const sorted = Int16Array.from(heights[0].filter((_, cell) => surfaces[0][cell])).sort();
    const [low = 0, high = 0] = [0.02, 0.98].map((share) => sorted[Math.floor(share * sorted.length)]);
    plan.span = [low - 64, high + 32];
  }
  const [low, high] = plan.span;
  const image = new ImageData(columns, rows);
  const shown = new Int16Array(rows * columns);
  for (let cell = 0; cell < shown.length; cell++) {
    if (!surfaces[0][cell]) continue;
    let storey = 0;
    while (heights[storey][cell] > ceiling && surfaces[storey + 1]?.[cell]) storey++;
    const height = (shown[cell] = heights[storey][cell]);
    const step = Math.max(Math.abs(height - shown[cell - 1]), Math.abs(height - shown[cell - columns]));
    const surface = surfaces[storey][cell];
    const lit = surface > 1 ? 85 : 42 + 100 * Math.min(Math.max((height - low) / (high - low), 0), 1);
    const shade = lit * (step > 24 ? 0.6 : 1); // a ledge, higher than a stair
    for (let channel = 0; channel < 3; channel++)
      image.data[4 * cell + channel] = shade * SURFACE_TINTS[surface][channel];
    image.data[4 * cell + 3] = 255;
  }
  const canvas = element("canvas", { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// The square that holds a map's plan, or else its paths.
function wholeView({ plan, paths }) {
  if (plan) {
    const [width, height] = [plan.columns * plan.cell, plan.rows * plan.cell];
    return { x: plan.left + width / 2, y: plan.top - height / 2, width: 1.04 * Math.max(width, height) };
  }
  const [[west, east], [south, north]] = ["x", "y"].map((axis) => {
    const values = Int32Array.from(paths.flatMap((path) => path[axis])).sort();
    return [values[0], values.at(-1)];
  });
  return { x: (west + east) / 2, y: (south + north) / 2, width: Math.max(east - west, north - south) + 300 };
}

function drawPaths(pen, paths, colour, width) {
  for (const path of paths)
    for (let i = 1; i < path.x.length; i++) {
      const jump = Math.hypot(path.x[i] - path.x[i - 1], path.y[i] - path.y[i - 1]);
      if (path.alive[i] && path.alive[i - 1] && jump < 250)
        pen.line([i - 1, i].map((at) => pen.at(path.x[at], path.y[at])), colour, width);
    }
}

// Draws the floors, and gives a pen that knows where the world's places are.
function drawMap(canvas, map, view, ceiling = Infinity) {
  const pen = penOf(canvas);
  const { plan } = map;
  pen.scale = pen.size / view.width;
  pen.at = (x, y) => [pen.size / 2 + (x - view.x) * pen.scale, pen.size / 2 - (y - view.y) * pen.scale];
  if (plan) {
    plan.pictures ??= new Map();
    if (!plan.pictures.has(ceiling)) plan.pictures.set(ceiling, floorPicture(plan, ceiling));
    const extent = [plan.columns, plan.rows].map((cells) => cells * plan.cell * pen.scale);
    pen.context.drawImage(plan.pictures.get(ceiling), ...pen.at(plan.left, plan.top), ...extent);
  } else {
    pen.context.lineCap = "round";
    drawPaths(pen, map.paths, "#39404f", 40 * pen.scale);
  }
  const bar = [100, 200, 500, 1000, 2000].findLast((units) => units < view.width / 4) ?? 50;
  pen.line([[10, pen.size - 8], [10 + bar * pen.scale, pen.size - 8]], WHITE, 1.5);
  pen.text([40, pen.size - 18], `${bar} units`, WHITE, 11);
  return pen;
}

function drawRoutes(canvas, map) {
  const pen = drawMap(canvas, map, wholeView(map));
  const steps = map.paths.reduce((sum, path) => sum + path.x.length, 0);
  drawPaths(pen, map.paths, `rgb(255 235 150 / ${Math.min(0.6, 600 / steps + 0.05)})`, 1.3);
  for (const place of map.frags) pen.text(pen.at(...place), "●", BLUE, 11);
  for (const place of map.deaths) pen.text(pen.at(...place), "✕", RED, 11);
}
