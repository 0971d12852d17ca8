const PLAY_MILLISECONDS = 900;
// `chosen` is the member whose network is shown, or null for the fittest. `rewrite` is null to show them all.
const view = { run: 0, step: 0, pair: 0, chosen: null, rewrite: null, timer: null };
const run = () => data.runs[view.run];
const frame = () => run().frames[view.step];
const chosen = () => frame().members.find((member) => member.place === (view.chosen ?? frame().fittest));
const decodes = () => frame().members.some((member) => member.portrait);
const clamped = (value, count) => Math.max(0, Math.min(count - 1, value));

function genome(member) {
  const letters = [...member.genes].join("").length;
  const cells = [...member.genes].map((gene) => html("span", run().bits && gene === "1" ? { class: "on" } : {}, gene));
  const look = `genome ${letters > 12 ? "long" : "short"} ${letters > cells.length ? "words" : ""}`;
  return html("div", { class: look }, cells);
}

// Scrolls the list alone: scrollIntoView would move the page too.
function reveal(row) {
  const list = byId("population"), top = row?.offsetTop - list.scrollTop;
  if (top < 2 * rem() || top + row?.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 3;
}

function showPopulation() {
  const { members, matings, size } = frame(), parents = matings[view.pair]?.parents ?? [];
  const surest = Math.max(...members.map((member) => member.odds ?? 0));
  const beside = members.every((member) => member.note.length <= 10);
  const noted = beside && members.some((member) => member.note), picked = matings.length > 0;
  const rows = members.map((member) => {
    const tags = SIDES.flatMap((side, at) =>
      parents[at]?.place === member.place ? [html("span", { class: `tag ${side}` }, "AB"[at])] : []);
    const onclick = () => change({ chosen: member.place });
    return html("tr", { class: decodes() && member === chosen() ? "chosen" : "", onclick },
      html("td", {}, named(member) + (member.kept ? "•" : ""), tags),
      html("td", {}, genome(member), !beside && !decodes() && html("small", {}, member.note)),
      noted && html("td", {}, member.note),
      html("td", { class: "number" }, member.score),
      surest > 0 && html("td", { class: "number odds", style: `--share: ${(100 * member.odds) / surest}%` },
        `${(100 * member.odds).toFixed(1)}%`),
      picked && html("td", { class: "number" }, String(member.picks)));
  });
  const figures = ["Fitness", surest > 0 && "Odds", picked && "Picked"].filter(Boolean);
  const head = html("tr", {}, html("th"), html("th", {}, "Genes"), noted && html("th"),
    figures.map((name) => html("th", { class: "number" }, name)));
  byId("population").replaceChildren(html("table", {}, html("thead", {}, head), html("tbody", {}, rows)));
  byId("population").classList.toggle("choosable", decodes());
  reveal(byId("population").querySelector(".chosen") ?? byId("population").querySelector(".tag.a")?.closest("tr"));
  const cutShort = members.find((member) => member.length > member.genes.length);
  byId("population-note").textContent = [
    `${run().maximize ? "Higher" : "Lower"} fitness is better.`,
    surest > 0 ? "Odds are for one pick." : "This selection does not state its odds.",
    members.some((member) => member.kept) && "• stayed from the last generation.",
    members.some((member) => member.score.startsWith("≈")) && "≈ is a guess: judging stopped early.",
    members.length < size && `Showing the fittest ${members.length} of ${size}.`,
    cutShort && `Showing the first ${cutShort.genes.length} genes.`,
  ].filter(Boolean).join(" ");
}

function showBreeding() {
  const { matings, pairs } = frame(), mating = matings[view.pair], last = view.step === run().frames.length - 1;
  const held = matings.length < pairs ? ` (the first ${matings.length} are kept)` : "";
  byId("pair").textContent = mating ? `Pair ${view.pair + 1} of ${pairs}${held}` : "No pairs";
  byId("mating").replaceChildren(...(mating ? matingTables(mating, byId("mating").clientWidth) : []));
  byId("story").textContent = mating ? storyOf(mating)
    : last ? "The run ended here." : "The next generation was drawn at random.";
  byId("previous-pair").disabled = !view.step && !view.pair;
  byId("next-pair").disabled = last;
}

function matrix({ rows, sides = [], heads = [], unread = [] }) {
  const cell = (row, at, value) => {
    const look = unread[row]?.[at] ? "unread" : value === "1" ? "on" : "";
    return html("td", { class: look }, value);
  };
  const label = (words) => html("th", {}, words);
  return html("table", { class: `matrix${rows.length > 8 ? " large" : ""}` },
    heads.length > 0 && html("tr", {}, label(""), heads.map(label)),
    rows.map((values, row) => html("tr", {}, sides.length > 0 && label(sides[row]), [...values].map((value, at) => cell(row, at, value)))));
}

const rulesOf = (before, after) => before.flatMap((symbols, row) =>
  symbols.map((symbol, at) => [symbol, after.slice(2 * row, 2 * row + 2).map((cells) => cells.slice(2 * at, 2 * at + 2))]));

function showDecoded() {
  byId("decoded").hidden = byId("decoded-keys").hidden = !decodes();
  const member = chosen(), { network, grids = [] } = member.portrait ?? {};
  byId("rewrite").hidden = byId("rewrite-keys").hidden = grids.length < 2;
  byId("decoded-title").textContent = `${named(member)} decoded${member.place === frame().fittest ? ": the fittest" : ""}`;
  byId("decoded-note").textContent = member.note + (member.portrait ? "" : " Not drawn, to keep the page small.");
  const waits = (step) => (view.rewrite !== null && step > view.rewrite ? "waiting" : "");
  // While stepping, the rules of that rewrite; otherwise all but the last one's, which are fixed.
  const steps = [...grids.keys()].filter((step) => step && (view.rewrite === null ? step < grids.length - 1 : step === view.rewrite));
  const rules = new Map(steps.flatMap((step) => rulesOf(grids[step - 1].rows, grids[step].rows)));
  const drawing = html("figure", { class: `network ${waits(grids.length)}` });
  drawing.innerHTML = network ?? ""; // drawn and escaped by evonet itself
  byId("portrait").replaceChildren(
    ...grids.map((grid, step) => html("figure", { class: waits(step) }, matrix(grid), html("figcaption", {}, grid.title))),
    drawing,
    html("div", { class: "rules" }, [...rules].map(([symbol, rows]) => html("span", { class: "rule" }, `${symbol}→`, matrix({ rows })))));
}

function showCurve() {
  const line = (name, key, colour) =>
    ({ name, colour, points: run().frames.filter((one) => one[key] !== null).map((one) => [one.number, one[key]]) });
  run().curve ??= { title: "Progress", x: "Generation", y: "Fitness", series: [line("Best so far", "best", 0), line("Mean", "mean", 1)] };
  drawChart(byId("curve"), run().curve, frame().number);
}

function change(changes) {
  Object.assign(view, changes);
  const { frames } = run();
  view.step = clamped(view.step, frames.length);
  view.pair = clamped(view.pair, frame().matings.length);
  if (!chosen()) view.chosen = null;
  const skips = frames[view.step + 1]?.number > frame().number + 1 ? ` (next: ${frames[view.step + 1].number})` : "";
  byId("generation").textContent = `Generation ${frame().number} of ${frames.at(-1).number}${skips}`;
  Object.assign(byId("slider"), { max: frames.length - 1, value: view.step });
  byId("back").disabled = !view.step;
  byId("forward").disabled = view.step === frames.length - 1;
  [...byId("runs").children].forEach((button, at) => button.setAttribute("aria-pressed", at === view.run));
  [showDecoded, showPopulation, showBreeding, showCurve].forEach((show) => show());
  if (byId("forward").disabled && view.timer) togglePlay();
}

const goTo = (step, pair = 0) => change({ step, pair, chosen: null });

// Past a generation's last pair comes the next generation's first.
function stepPair(by) {
  const pair = view.pair + by;
  if (pair >= 0 && pair < frame().matings.length) change({ pair });
  else if (run().frames[view.step + by]) goTo(view.step + by, by > 0 ? 0 : Infinity);
}

function stepMember(by) {
  const { members } = frame();
  change({ chosen: members[clamped(members.indexOf(chosen()) + by, members.length)].place });
}

function stepRewrite() {
  const rewrite = (view.rewrite ?? -1) + 1;
  change({ rewrite: rewrite < (chosen().portrait?.grids.length ?? 0) ? rewrite : null });
}

function togglePlay() {
  if (!view.timer && byId("forward").disabled) goTo(0);
  view.timer = view.timer ? clearInterval(view.timer) : setInterval(() => goTo(view.step + 1), PLAY_MILLISECONDS);
  byId("play").textContent = view.timer ? "Pause" : "Play";
}

function startViewer() {
  const controls = [
    ["back", "arrowleft", () => goTo(view.step - 1)],
    ["forward", "arrowright", () => goTo(view.step + 1)],
    ["previous-pair", "b", () => stepPair(-1)],
    ["next-pair", "n", () => stepPair(1)],
    ["play", "p", togglePlay],
    ["rewrite", "r", stepRewrite],
    [null, "j", () => stepMember(1)],
    [null, "k", () => stepMember(-1)],
  ];
  for (const [id, , act] of controls) if (id) byId(id).onclick = act;
  onKey((pressed) => {
    const control = controls.find(([, key]) => key === pressed);
    return control ? control[2]() : false;
  });
  byId("slider").oninput = (event) => goTo(+event.target.value);
  if (data.runs.length > 1) {
    byId("runs").append(...data.runs.map(({ title }, at) => html("button", { onclick: () => change({ run: at, chosen: null }) }, title)));
  }
  addEventListener("resize", () => change({}));
  change({});
}

if (data.runs.length) startViewer();
