// Shows what recording.py gathered. A user's text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("recording").textContent);
const { users, items, likes, groups, epochs, tastes, scales } = data;
const declared = data.links.map((row) => new Set(row));
const liked = likes.map((row) => new Set(row));
const firstLike = [0];
for (const row of likes) firstLike.push(firstLike.at(-1) + row.length);

const BLUE = "#0060a8", RED = "#c24400", GREEN = "#00875f", PURPLE = "#8a4fa8", GREY = "#777";
const VIEWS = { network: "Network", draw: "One draw", list: "List", forces: "Forces on z" };
// The kinds of pair (u, v). Only generated data knows who really shares a taste.
const KINDS = tastes
  ? [["Declared, true", BLUE], ["Declared, false", RED], ["Found, true", GREEN], ["Found, false", PURPLE]]
  : [["Declared", BLUE], ["Found", GREEN]];
const isFalse = (u, v) => tastes !== null && groups[u] !== groups[v];
const kindOf = (u, v) => (declared[u].has(v) ? 0 : KINDS.length / 2) + isFalse(u, v);

// `whatIf` holds the forces' sliders that were moved.
const state = { view: "network", run: 1, frame: 0, user: 0, draw: 0, tau: 1, whatIf: {}, timer: 0 };

// Reading the recording

async function unpack({ shape, bytes }) {
  const zipped = new Blob([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))]).stream();
  const unzipped = new Response(zipped.pipeThrough(new DecompressionStream("deflate")));
  const planes = new Uint8Array(await unzipped.arrayBuffer());
  const values = new Int16Array(planes.length / 2), frames = shape[0], size = values.length / frames;
  for (let k = 0, at = 0; k < size; k++) {
    for (let frame = 0, value = 0; frame < frames; frame++, at++) {
      const code = planes[at] | (planes[values.length + at] << 8);
      values[frame * size + k] = value += (code >> 1) ^ -(code & 1);
    }
  }
  // Gives the entries under these first indices, flattened.
  return (...indices) => {
    let start = 0, length = values.length;
    indices.forEach((index, axis) => (start += index * (length /= shape[axis])));
    return values.subarray(start, start + length);
  };
}

const sum = (values) => values.reduce((total, x) => total + x, 0);
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

function softmax(logits) {
  const most = Math.max(...logits), weights = logits.map((x) => Math.exp(x - most)), total = sum(weights);
  return weights.map((w) => w / total);
}

// A user's candidates, and p(v|u) over them.
function circle(u) {
  const { friends, logits } = data.runs[state.run].arrays;
  const all = friends(state.frame, u), raw = logits(state.frame, u);
  const places = [];
  for (let k = 0; k < all.length; k++) if (all[k] >= 0) places.push(k);
  const c = places.map((k) => raw[k] / scales.logits);
  return { places, friends: places.map((k) => all[k]), logits: c, p: softmax(c) };
}

// The chosen user's entries of one of the run's arrays.
function recorded(name, ...indices) {
  const values = data.runs[state.run].arrays[name](state.frame, state.user, ...indices);
  return Array.from(values, (x) => (x === data.nobody ? -Infinity : x / (scales[name] ?? 1)));
}

function likesInQuads(u) {
  const seen = data.runs[state.run].arrays.seen(state.frame);
  return likes[u].filter((_, k) => seen[firstLike[u] + k]);
}

// Making elements

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const put = (id, ...children) => byId(id).replaceChildren(...children);

const shortened = (name) => ([...name].length > 28 ? [...name].slice(0, 27).join("") + "…" : name);
const named = (name) => html("bdi", { title: name }, shortened(name));
const text = (...children) => html("div", { class: "text" }, ...children);
const number = (words) => html("div", { class: "number" }, words);
const piece = (share, colour) => html("div", { style: `width:${100 * share}%;background:${colour}` });
const bar = (...pieces) => html("div", { class: "bar" }, ...pieces);
const percent = (x) => `${(100 * x).toFixed(x > 0 && x < 0.0995 ? 1 : 0)}%`;
const decimal = (x) => (Math.abs(x) < 1000 ? x.toFixed(2) : x.toExponential(0)).replace("-", "−");
const polyline = (points, stroke, width) =>
  svg("polyline", { points: points.join(" "), fill: "none", stroke, "stroke-width": width });
const label = (x, y, words, fill = "#111", anchor = "middle") =>
  svg("text", { x, y, fill, "text-anchor": anchor }, words);

// View 1: the network

// Each group is a ring of users, and the groups form a ring.
function layout(width, height) {
  const members = [];
  groups.forEach((group, u) => (members[group] ??= []).push(u));
  const count = members.length, side = Math.min(width, height), spots = [];
  const radius = side * (count === 1 ? 0.42 : count < 7 ? 0.17 : 0.12);
  const centres = members.map((group, g) => {
    const even = (2 * Math.PI * g) / count, out = count > 1;
    const turn = even + (Math.sin(2 * even) * (width - height)) / (width + height) / 2; // an ellipse crowds its ends
    const x = width / 2 + out * (width / 2 - 1.1 * radius) * Math.cos(turn);
    const y = height / 2 + out * (height / 2 - 1.05 * radius) * Math.sin(turn);
    group.forEach((u, k) => {
      const angle = (2 * Math.PI * k) / group.length;
      spots[u] = [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    });
    return [x, y];
  });
  return { spots, centres };
}

function drawGraph() {
  const canvas = byId("graph"), pen = canvas.getContext("2d");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const { spots, centres } = layout(canvas.width, canvas.height), unit = canvas.height / 540;
  const ink = Math.min(8, 2 * (400 / users.length) ** 0.75); // more users need fainter lines

  function line(u, v, alpha, width, colour = KINDS[kindOf(u, v)][1]) {
    Object.assign(pen, { strokeStyle: colour, globalAlpha: Math.min(1, alpha), lineWidth: width * unit });
    pen.beginPath();
    pen.moveTo(...spots[u]);
    pen.lineTo(...spots[v]);
    pen.stroke();
  }
  function dot(u, radius) {
    pen.beginPath();
    pen.arc(...spots[u], radius * unit, 0, 2 * Math.PI);
    pen.fill();
  }
  function write(words, [x, y]) {
    const half = pen.measureText(words).width / 2 + 2;
    const at = [Math.min(Math.max(x, half), canvas.width - half), Math.max(y, 12 * unit)];
    pen.strokeText(words, ...at);
    pen.fillText(words, ...at);
  }
  function edges(u, draw) {
    const { friends, p } = circle(u);
    p.forEach((share, k) => share > 0.02 && draw(friends[k], share));
  }

  users.forEach((_, u) => edges(u, (v, p) => line(u, v, ink * p * (declared[u].has(v) ? 1 : 2), 1.2)));
  edges(state.user, (v, p) => line(state.user, v, 1, 3.5 + 14 * p, "white"));
  edges(state.user, (v, p) => line(state.user, v, 1, 1.5 + 14 * p));
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#222", strokeStyle: "white", lineWidth: 6 * unit });
  users.forEach((_, u) => dot(u, users.length < 60 ? 5 : users.length < 600 ? 2.5 : 1.3));
  dot(state.user, 8);
  Object.assign(pen, { font: `bold ${18 * unit}px system-ui, sans-serif`, lineJoin: "round" });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  tastes?.forEach((taste, g) => write(taste, centres[g]));
  for (const u of users.length <= 24 ? users.keys() : [state.user]) {
    write(shortened(users[u]), [spots[u][0], spots[u][1] - 20 * unit]);
  }
}

// One line for each run: the chosen run's is black.
function curve(title, valuesOf, format) {
  const lines = data.runs.map(valuesOf), top = Math.max(...lines.flat(), 1e-9), mine = lines[state.run];
  const x = (frame) => 62 + (285 * epochs[frame]) / epochs.at(-1), y = (value) => 88 - (80 * value) / top;
  const points = (values) => values.map((value, frame) => [x(frame), y(value)]);
  const plot = svg(
    "svg", { viewBox: "0 0 355 96", "aria-hidden": true },
    polyline([[62, 4], [62, 88], [350, 88]], GREY, 1),
    label(56, 15, format(top), "#444", "end"), label(56, 92, "0", "#444", "end"),
    ...lines.map((values) => polyline(points(values), "#aaa", 2)),
    polyline(points(mine), "#111", 3.5),
    svg("circle", { cx: x(state.frame), cy: y(mine[state.frame]), r: 7, fill: "#e69f00", stroke: "#111" }),
  );
  return html("figure", {}, html("figcaption", {}, title, html("b", {}, format(mine[state.frame]))), plot);
}

function showNetwork() {
  drawGraph();
  const { shares } = data.runs[state.run].summaries[state.frame];
  put("kinds", ...KINDS.flatMap(([name, colour], k) => [
    html("b", { style: `color:${colour}` }, name), bar(piece(shares[k], colour)), number(percent(shares[k])),
  ]));
  const over = (value) => (run) => run.summaries.map(value);
  put(
    "curves",
    tastes
      ? curve("On true taste-mates", over(({ shares }) => shares[0] + shares[2]), percent)
      : curve("On declared links", over(({ shares }) => shares[0]), percent),
    curve("Friends in effect, exp(entropy)", over(({ width }) => width), (x) => x.toFixed(x < 10 ? 1 : 0)),
    data.runs[0].summaries[0].ndcg === null ? "" : curve("NDCG@10 on hidden likes", over(({ ndcg }) => ndcg), (x) => x.toFixed(3)),
  );
}

// View 2: one draw

function showDraw() {
  const u = state.user, { places, friends, logits, p } = circle(u);
  const noisy = logits.map((c, k) => c + data.noise[state.draw][u + places[k]] / scales.noise);
  const relaxed = softmax(noisy.map((x) => x / state.tau));
  const best = (values) => [...values.keys()].sort((a, b) => values[b] - values[a]);
  const [winner] = best(noisy);
  const shown = [...new Set([...best(noisy).slice(0, 4), ...best(p)])].slice(0, 9).sort((a, b) => p[b] - p[a]);
  const rest = (values) => sum(values.filter((_, k) => !shown.includes(k)));
  const longest = Math.max(...p, rest(p));
  const row = (name, share, sample, colour) => [
    name, bar(piece(share / longest, colour)), number(percent(share)),
    bar(piece(sample, colour)), number(percent(sample)),
  ];
  put(
    "friends",
    html("b", {}, "Friend v"), html("b", { class: "heading" }, "p(v|u)"), html("b", { class: "heading" }, "Sample"),
    ...shown.flatMap((k) => {
      const [kind, colour] = KINDS[kindOf(u, friends[k])];
      const name = text(named(users[friends[k]]), " ", html("small", { style: `color:${colour}` }, kind.toLowerCase()));
      name.classList.toggle("drawn", k === winner);
      return row(name, p[k], relaxed[k], colour);
    }),
    ...(p.length > shown.length ? row(text(`${p.length - shown.length} others`), rest(p), rest(relaxed), GREY) : []),
  );
  byId("tau").value = Math.log10(state.tau);
  put("tau-value", `Temperature τ = ${state.tau.toFixed(2)}`);
  showOffer(friends[winner]);
  showQuad();
}

function showOffer(v) {
  const me = () => named(users[state.user]), [i, z] = recorded("quads", state.draw);
  put("offer");
  if (i < 0) return put("offer-text", me(), " has no like to train on, and so no quad.");
  if (v === undefined) return put("offer-text", me(), " has no candidate: no link or like leads to anyone.");
  const own = new Set(likesInQuads(state.user)), MOST = 12;
  const offer = likesInQuads(v).sort((a, b) => (b === z) - (a === z));
  const outcome = z < 0
    ? " has them all already, so there is no z."
    : " has already are struck out. Of the rest, z is drawn in proportion to the learned weights H.";
  put("offer-text", named(users[v]), " likes these. ", z < 0 ? "" : "Any that ", me(), outcome);
  const chip = (item) => html("span", { class: item === z ? "drawn" : own.has(item) ? "owned" : "" }, named(items[item]));
  put("offer", ...offer.slice(0, MOST).map(chip), offer.length > MOST ? `and ${offer.length - MOST} more` : "");
}

function showQuad() {
  const quad = recorded("quads", state.draw), x = recorded("scores", state.draw);
  const roles = ["i, the user's own", "z, the friend's", "j, the negative"], colours = ["#222", "#e69f00", GREY];
  const low = Math.min(0, ...x), span = Math.max(1, ...x) - low;
  put("quad", ...quad.flatMap((item, k) => item < 0 ? [] : [
    html("div", {}, `${roles[k]}: `, html("b", {}, decimal(x[k]))), text(named(items[item])),
    bar(piece((Math.min(0, x[k]) - low) / span, "none"), piece(Math.abs(x[k]) / span, colours[k])),
  ]));
  const order = [0, 1, 2].sort((a, b) => x[b] - x[a])
    .map((k, at, sorted) => (at ? (x[k] < x[sorted[at - 1]] ? " > " : " = ") : "") + "izj"[k]).join("");
  put("quad-text", quad.includes(-1)
    ? "Without z a quad is BPR's triple. Without i or j it is not used."
    : `The discriminator wants i > z > j, and has ${order}. The generator wants z to score higher.`);
}

// View 3: the list

function showList() {
  const u = state.user, { friends, logits } = circle(u);
  const factors = recorded("factors"), votes = recorded("log_votes").map(Math.exp);
  const own = recorded("item_votes");
  const longest = Math.max(1e-9, ...factors.map((x, k) => Math.abs(x) + own[k] + votes[k]));
  const top = recorded("top").filter((item) => item >= 0);
  put("list-title", "The best new items for ", named(users[u]), top.length ? ", and who voted for them" : ": none is left");
  put("ranking", ...top.flatMap((item, k) => {
    const voters = [...friends.keys()].filter((f) => votes[k] > 0 && liked[friends[f]].has(item));
    voters.sort((a, b) => logits[b] - logits[a]);
    const shares = softmax(voters.map((f) => logits[f])).map((share) => share * votes[k]);
    const colour = (f) => KINDS[kindOf(u, friends[f])][1];
    const grey = factors[k] < 0 ? "repeating-linear-gradient(45deg, #999 0 4px, white 4px 8px)" : "#bbb";
    const names = voters.slice(0, 4).flatMap((f, at) => [
      " + ", html("b", { style: `color:${colour(f)}` }, named(users[friends[f]])), ` (${decimal(shares[at])})`,
    ]);
    const others = voters.length > 4 ? ` + ${voters.length - 4} more (${decimal(sum(shares.slice(4)))})` : "";
    return [
      text(data.hidden[u].includes(item) ? "✓ " : "", named(items[item])),
      number(decimal(factors[k] + own[k] + votes[k])),
      html(
        "div", {},
        bar(
          piece(Math.abs(factors[k]) / longest, grey),
          piece(own[k] / longest, "#888"),
          ...voters.slice(0, 4).map((f, at) => piece(shares[at] / longest, colour(f))),
          piece(sum(shares.slice(4)) / longest, "#444"),
        ),
        html("div", {}, `factors (${decimal(factors[k])})`, own[k] ? ` + own likes (${decimal(own[k])})` : "", ...names, others),
      ),
    ];
  }));
}

// View 4: the forces on z

function showForces() {
  const [xi, xz, xj] = recorded("scores", state.draw), weights = recorded("forces");
  const isWhole = !recorded("quads", state.draw).includes(-1);
  for (const id of ["a", "b", "x", "reset", "paper"]) byId(id).disabled = !isWhole;
  // a and b are the weights of i > z and of z > j.
  const { a = weights[0], b = weights[1], x = xz } = state.whatIf;
  const low = Math.floor(Math.min(xi, xj, xz) - 4), high = Math.ceil(Math.max(xi, xj, xz) + 4);
  const most = Math.ceil(Math.max(...weights, 1) + 0.5);
  Object.assign(byId("a"), { max: most, value: a });
  Object.assign(byId("b"), { max: most, value: b });
  Object.assign(byId("x"), { min: low, max: high, value: x });
  put("a-value", "β", html("sub", {}, "iz"), `, down: ${decimal(a)}`);
  put("b-value", "β", html("sub", {}, "zj"), `, up: ${decimal(b)}`);
  put("x-value", `z's score: ${decimal(x)}`);
  if (!isWhole) {
    put("force-plot");
    return put("force-text", "This draw gave no whole quad. Try another draw, or another user.");
  }

  const down = (s) => a * sigmoid(s - xi), up = (s) => b * sigmoid(xj - s);
  const X = (s) => 30 + (700 * (s - low)) / (high - low), Y = (force) => 400 - (260 * force) / Math.max(a, b, 0.1);
  const grid = Array.from({ length: 1001 }, (_, k) => low + ((high - low) * k) / 1000);
  const rest = a && b ? grid.find((s, k) => k && down(s) >= up(s) && down(grid[k - 1]) < up(grid[k - 1])) : undefined;
  const arrow = (force, colour) => {
    const tip = X(x) + 11 * Math.sign(force) + (200 * force) / Math.max(a, b, 0.1), head = tip + 16 * Math.sign(force);
    const points = `${tip},63 ${head},75 ${tip},87`;
    return force ? [polyline([[X(x), 75], [tip, 75]], colour, 8), svg("polygon", { points, fill: colour })] : [];
  };
  const mark = (s, name, y) => [polyline([[X(s), 392], [X(s), y - 22]], GREY, 2), label(X(s), y, `${name} ${decimal(s)}`)];
  put(
    "force-plot",
    polyline([[30, 400], [730, 400]], "#111", 2), label(730, 432, "score", "#444", "end"),
    ...mark(xj, "j", 436), ...mark(xi, "i", 470),
    polyline(grid.map((s) => [X(s), Y(up(s))]), BLUE, 5), label(30, Y(b) - 14, "pushed up, to beat j", BLUE, "start"),
    polyline(grid.map((s) => [X(s), Y(down(s))]), RED, 5), label(730, Y(a) - 14, "pushed down, under i", RED, "end"),
    rest === undefined ? "" : svg("circle", { cx: X(rest), cy: Y(up(rest)), r: 9, fill: "white", stroke: "#111", "stroke-width": 3 }),
    polyline([[X(x), 75], [X(x), 400]], "#e69f00", 3), ...arrow(up(x), BLUE), ...arrow(-down(x), RED),
    svg("circle", { cx: X(x), cy: 75, r: 11, fill: "#e69f00" }), label(X(x), 42, `z ${decimal(x)}`),
  );
  const net = up(x) - down(x), moves = Math.abs(net) < 0.005 ? "stays" : net > 0 ? "rises" : "falls";
  const ending = rest !== undefined ? `The two balance at the ring, a score of ${decimal(rest)}.`
    : a || b ? "They do not balance anywhere in this plot." : "";
  put(
    "force-text", named(items[recorded("quads", state.draw)[1]]),
    ` is pushed up by ${decimal(up(x))} and down by ${decimal(down(x))}, so it ${moves}. ${ending}`,
  );
}

// The controls

function change(changes) {
  Object.assign(state, changes);
  for (const view in VIEWS) byId(view).hidden = view !== state.view;
  byId(`view-${state.view}`).checked = byId(`run-${state.run}`).checked = true;
  byId("epoch").value = state.frame;
  byId("epoch").ariaValueText = epochs[state.frame];
  byId("user").value = state.user;
  byId("redraw").disabled = !["draw", "forces"].includes(state.view);
  put("epoch-value", `Epoch ${epochs[state.frame]} of ${epochs.at(-1)}`);
  put("play", state.timer ? "Pause" : "Play");
  put("story", data.runs[state.run].story);
  ({ network: showNetwork, draw: showDraw, list: showList, forces: showForces })[state.view]();
}

const last = epochs.length - 1;
const cycled = (value, step, count) => (value + step + count) % count;
// A what-if score belongs to one quad, so it ends when the quad changes.
const move = (changes) => change({ ...changes, whatIf: { ...state.whatIf, x: undefined } });
const redraw = () => move({ draw: cycled(state.draw, 1, data.noise.length) });

function play() {
  if (state.timer) return change({ timer: clearInterval(state.timer) });
  const tick = () => (state.frame < last ? move({ frame: state.frame + 1 }) : play());
  move({ frame: state.frame < last ? state.frame : 0, timer: setInterval(tick, 12000 / Math.max(last, 12)) });
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.altKey || event.metaKey || byId("about").open || target.matches("select")) return;
  if (key === " " && target.matches("button")) return;
  if (key.startsWith("Arrow") && target.matches("input")) return;
  const action = {
    " ": play,
    arrowleft: () => move({ frame: Math.max(state.frame - 1, 0) }),
    arrowright: () => move({ frame: Math.min(state.frame + 1, last) }),
    r: () => move({ run: cycled(state.run, 1, data.runs.length) }),
    n: () => move({ user: cycled(state.user, 1, users.length) }),
    p: () => move({ user: cycled(state.user, -1, users.length) }),
    d: redraw,
    "?": () => byId("about").showModal(),
    ...Object.fromEntries(Object.keys(VIEWS).map((view, k) => [k + 1, () => change({ view })])),
  }[key.toLowerCase()];
  if (action) {
    event.preventDefault();
    action();
  }
}

function radio(name, value, words) {
  const input = html("input", { type: "radio", name, id: `${name}-${value}` });
  input.onchange = () => move({ [name]: value });
  return html("label", {}, input, words);
}

function pickNearest({ offsetX, offsetY, target }) {
  const { spots } = layout(target.clientWidth, target.clientHeight);
  const distances = spots.map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
  move({ user: distances.indexOf(Math.min(...distances)) });
}

// The first user shown has something of everything: likes, and links of each kind.
function variety(u) {
  const falses = data.links[u].filter((v) => isFalse(u, v)).length;
  return Math.min(likes[u].length, data.links[u].length - falses, tastes ? falses : 5);
}

for (const run of data.runs) {
  for (const name in run.arrays) run.arrays[name] = await unpack(run.arrays[name]);
}
put("name", data.name);
put("views", ...Object.entries(VIEWS).map(([view, words]) => radio("view", view, words)));
put("runs", ...data.runs.map((run, k) => radio("run", k, run.name)));
put("user", ...users.map((id, u) => html("option", { value: u }, id)));
put("changes", ...data.runs.map((run) => html("li", {}, html("b", {}, run.name), `: ${run.changes || "none"}`)));
put("list-key", ...KINDS.map(([name, colour]) => html("b", { style: `color:${colour}` }, `${name}. `)));
put("truth", tastes
  ? "A true friend shares the user's taste, which the model is never told."
  : "No one knows which of these friends are true. The rings only group users with similar vectors.",
  " Lines fade with p(v|u), down to 2%; found ones get double ink. Grey curves are the other runs.");
byId("epoch").max = last;
byId("epoch").oninput = ({ target }) => move({ frame: +target.value });
byId("user").onchange = ({ target }) => move({ user: +target.value });
byId("tau").oninput = ({ target }) => change({ tau: 10 ** target.value });
for (const id of "abx") byId(id).oninput = ({ target }) => change({ whatIf: { ...state.whatIf, [id]: +target.value } });
byId("reset").onclick = () => change({ whatIf: {} });
byId("paper").onclick = () => change({ whatIf: { ...state.whatIf, a: 1, b: 1 } });
byId("play").onclick = play;
byId("redraw").onclick = redraw;
byId("graph").onclick = pickNearest;
byId("about-button").onclick = () => byId("about").showModal();
addEventListener("keydown", onKey);
addEventListener("resize", () => change({}));
const varieties = users.map((_, u) => variety(u));
change({ user: varieties.indexOf(Math.max(...varieties)), tau: data.runs[state.run].tau });
