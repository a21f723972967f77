// Adds zoom and a crosshair to a job's charts, by mouse, touch and keyboard. It zooms by stretching what is
// drawn. A served page also puts the view in its URL, and live.js then fetches the page drawn for that view.

/** @typedef {{from: number, to: number}} Span Unix seconds. */
/**
 * @typedef {object} Cursor
 * @property {number} time
 * @property {Element | null} strip The row of charts that it is in.
 * @property {number} row In a heat map.
 * @property {number} [anchor] Where a selection began.
 */

const DRAG_PIXELS = 6;
const MOST_NODES = 8;

const timeline = /** @type {HTMLElement} */ (document.getElementById("timeline"));
const served = timeline.hasAttribute("data-served");
const crosshair = addToBody("crosshair");
const tip = addToBody("tip");
tip.role = "status";
document.documentElement.classList.add("has-script");

/** @type {Span | null} */
let zoom = served ? zoomInURL() : null;
/** @type {Cursor | null} */
let cursor = null;
/** @type {{x: number, time: number, repeatsRow: boolean} | null} */
let press = null;
let dragged = false;
/** A node to scroll to once it has been fetched. */
let awaited = "";

/** @param {string} id */
function addToBody(id) {
  return document.body.appendChild(Object.assign(document.createElement("div"), { id, hidden: true }));
}

/** @type {(selector: string, within?: Element | null) => Element[]} */
const all = (selector, within = timeline) => [...(within?.querySelectorAll(selector) ?? [])];
/** @type {(element: Element | null | undefined, name: string) => string} */
const data = (element, name) => element?.getAttribute(`data-${name}`) ?? "";
/** @type {(text: string) => number[]} */
const numbers = (text) => text.split(" ").map(Number);
/** @type {(x: number, low: number, high: number) => number} */
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** @type {(event: Event, selector: string) => Element | null} */
const closest = (event, selector) => (event.target instanceof Element ? event.target.closest(selector) : null);
/** @type {(from: string, to: string) => Span} */
const spanOf = (from, to) => ({ from: Number(data(timeline, from)), to: Number(data(timeline, to)) });
const axisBox = () => timeline.querySelector(".axis")?.getBoundingClientRect() ?? new DOMRect();

function zoomInURL() {
  const query = new URLSearchParams(location.search);
  const [from, to] = [Number(query.get("from")), Number(query.get("to"))];
  return from || to ? { from, to: to || Infinity } : null;
}

/** @returns {Span} */
function shown() {
  const job = spanOf("first", "last");
  const part = { from: Math.max(zoom?.from ?? 0, job.from), to: Math.min(zoom?.to ?? Infinity, job.to) };
  return part.to > part.from ? part : job;
}

/** @param {number} time */
function shareOf(time) {
  const { from, to } = shown();
  return clamp((time - from) / (to - from), 0, 1);
}

/** @param {number} time */
function clock(time) {
  const date = new Date(Math.round((time + Number(data(timeline, "offset"))) * 1000));
  return { day: date.toUTCString().slice(5, 11).replace(/^0/, ""), time: date.toISOString().slice(11, 23) };
}

// Zoom.

/** Makes the charts show the zoom, if they were drawn for another. */
function stretch() {
  const [drawn, view] = [spanOf("from", "to"), shown()];
  document.documentElement.classList.toggle("zoomed", zoom !== null);
  if (drawn.from === view.from && drawn.to === view.to && !timeline.hasAttribute("data-stretched")) return;
  timeline.toggleAttribute("data-stretched", true);
  for (const svg of all("svg.timed")) {
    svg.setAttribute("data-drawn", data(svg, "drawn") || (svg.getAttribute("viewBox") ?? ""));
    const [x = 0, y, width = 0, height] = numbers(data(svg, "drawn"));
    const perSecond = width / (drawn.to - drawn.from);
    svg.setAttribute("viewBox", [x + (view.from - drawn.from) * perSecond, y, (view.to - view.from) * perSecond, height].join(" "));
  }
  for (const box of all("[data-span]")) {
    const [start = 0, end = 0] = numbers(data(box, "span"));
    const width = end < view.from || start > view.to ? 0 : Math.max(shareOf(end) - shareOf(start), 0.003);
    box.classList.toggle("small", width < 0.025);
    box.firstElementChild?.setAttribute("x", `${100 * Math.min(shareOf(start), 1 - width)}%`);
    box.firstElementChild?.setAttribute("width", `${100 * width}%`);
  }
  drawTicks(view);
}

/** @param {Span} view */
function drawTicks({ from, to }) {
  const [DAY, MOST] = [86400, 9];
  const rounds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
  const step = rounds.find((round) => (to - from) / round <= MOST) ?? DAY * Math.ceil((to - from) / DAY / MOST);
  const offset = Number(data(timeline, "offset"));
  let ticks = "";
  for (let n = Math.ceil((from + offset) / step); n * step - offset <= to; n++) {
    const [{ day, time }, at] = [clock(n * step - offset), shareOf(n * step - offset)];
    const text = step >= 60 && (n * step) % DAY === 0 ? day : time.slice(0, step < 60 ? 8 : 5);
    const classes = [at < 0.04 && "first", at > 0.96 && "last", (to - from) / step > 4 && n % 2 && "minor"].filter(Boolean);
    ticks += `<svg x="${100 * at}%" class="${classes.join(" ")}"><text y="12">${text}</text><line y1="16" y2="20"/></svg>`;
  }
  for (const axis of all(".axis")) axis.innerHTML = ticks;
}

/**
 * Returns a span moved inside the job and no shorter than the closest zoom, or null if that is the whole job.
 * @param {Span} span
 */
function fitted({ from, to }) {
  const job = spanOf("first", "last");
  const length = Math.max(to - from, Number(data(timeline, "shortest")));
  const start = clamp((from + to - length) / 2, job.from, job.to - length);
  return length >= job.to - job.from ? null : { from: Number(start.toFixed(3)), to: Number((start + length).toFixed(3)) };
}

/**
 * @param {Span | null} span
 * @param {string} node To open as well.
 */
function go(span, node = "") {
  zoom = span && fitted(span);
  const found = !node || reveal(node);
  if (served) {
    const url = new URL(location.href);
    const nodes = [...url.searchParams.getAll("node"), ...(found ? [] : [node])].slice(-MOST_NODES);
    for (const name of ["from", "to", "node"]) url.searchParams.delete(name);
    for (const [name, value] of Object.entries(zoom ?? {})) url.searchParams.set(name, String(value));
    for (const name of new Set(nodes)) url.searchParams.append("node", name);
    awaited = found ? "" : node;
    if (url.href !== location.href) history.pushState(null, "", url);
    dispatchEvent(new Event("jobsum:navigate"));
  }
  stretch();
  point(cursor && { time: clamp(cursor.time, shown().from, shown().to), strip: cursor.strip, row: cursor.row });
  if (!served && !found) {
    point(null);
    say([`This file has no room for ${node}.`, `jobsum report --node ${node} draws it.`], innerWidth / 2, innerHeight / 2);
  }
}

/** @param {string} node */
function reveal(node) {
  const section = all("details[data-node]").find((details) => data(details, "node") === node);
  section?.classList.add("shown");
  section?.toggleAttribute("open", true);
  scrollUnderLane(section);
  section?.querySelector("summary")?.focus({ preventScroll: true });
  return section !== undefined;
}

/** @param {Element | undefined} element */
function scrollUnderLane(element) {
  const lane = document.getElementById("lane");
  if (element && lane) scrollBy(0, element.getBoundingClientRect().top - lane.offsetHeight);
}

/** @param {string} how */
function move(how) {
  const { from, to } = shown();
  const [length, middle] = [to - from, cursor ? cursor.time : (from + to) / 2];
  if (how === "in") go({ from: (from + middle) / 2, to: (to + middle) / 2 });
  if (how === "out") go({ from: from - length / 2, to: to + length / 2 });
  if (how === "earlier") go({ from: from - length / 2, to: to - length / 2 });
  if (how === "later") go({ from: from + length / 2, to: to + length / 2 });
  if (how === "all") go(null);
}

/** Zooms to what is selected, and reports whether anything was. */
function zoomToSelection() {
  if (cursor?.anchor === undefined || cursor.anchor === cursor.time) return false;
  go({ from: Math.min(cursor.anchor, cursor.time), to: Math.max(cursor.anchor, cursor.time) });
  return true;
}

// The crosshair.

/** @type {(strip: Element | null | undefined) => Element[]} */
const rowsOf = (strip) => all(".rows i", strip ?? null);

/** @type {(strip: Element | null, time: number) => {index: number, from: number, step: number}} */
function columnOf(strip, time) {
  const [start = 0, step = 1] = numbers(data(strip, "grid"));
  const index = Math.floor((Math.min(time, shown().to - 0.001) - start) / step);
  return { index, from: start + index * step, step };
}

/**
 * Decodes what values.go encodes.
 * @type {(series: Element, time: number, words: string[]) => string}
 */
function valueAt(series, time, words) {
  const { index } = columnOf(series.closest(".strip"), time);
  const codes = data(series, "v").split(",");
  const code = index < 0 || index >= codes.length ? "-" : (codes.slice(0, index + 1).findLast(Boolean) ?? "-");
  return code === "-" ? "not measured" : code.split(".").map((one) => words[parseInt(one, 36)]).join(", peak ");
}

/**
 * Moves the crosshair, and makes every legend give its values there.
 * @param {Cursor | null} to
 */
function point(to) {
  cursor = to;
  const words = data(timeline, "words").split("|");
  for (const value of all("details[open] .legend [data-v]")) {
    value.setAttribute("data-whole", data(value, "whole") || value.textContent);
    value.textContent = to ? valueAt(value, to.time, words) : data(value, "whole");
  }
  const name = data(rowsOf(to?.strip)[to?.row ?? 0], "name");
  for (const value of all("details[open] .row-value")) {
    const row = rowsOf(value.closest(".strip")).find((one) => data(one, "name") === name);
    value.textContent = to && row ? `${name}: ${valueAt(row, to.time, words)}` : "";
  }
  crosshair.hidden = tip.hidden = !to;
  if (!to) return;

  const [axis, charts] = [axisBox(), (document.getElementById("charts") ?? timeline).getBoundingClientRect()];
  const [x = 0, other = x] = [to.time, to.anchor ?? to.time].map((time) => axis.left + axis.width * shareOf(time));
  Object.assign(crosshair.style, {
    left: `${Math.min(x, other) + scrollX}px`, width: `${Math.abs(x - other)}px`, top: `${charts.top + scrollY}px`, height: `${charts.height}px`,
  });
  const plot = to.strip?.querySelector(".plot")?.getBoundingClientRect() ?? axis;
  say(describe(to), x, plot.top + (plot.height * (to.row + 1)) / Math.max(rowsOf(to.strip).length, 1));
}

/** @param {Cursor} at */
function describe({ time, strip, row, anchor }) {
  const column = strip?.hasAttribute("data-grid") ? columnOf(strip, time) : { from: time, step: 0 };
  const [from, to] = anchor === undefined ? [column.from, column.from + column.step] : [Math.min(anchor, time), Math.max(anchor, time)];
  const digits = column.step > 0 && column.step < 1 ? 12 : 8;
  const when = `${clock(from).day} ${clock(from).time.slice(0, digits)}${to > from ? `–${clock(to).time.slice(0, digits)}` : ""}`;
  if (anchor !== undefined) return [when]; // the values are of one column, and not of the selection
  const under = all("[data-span]").filter((box) => {
    const [start = 0, end = 0] = numbers(data(box, "span"));
    return start <= time && time <= end;
  });
  // A phase's own totals are of more than this column, so only the lane gives them.
  const inLane = Boolean(strip?.closest("#lane"));
  return [
    when,
    ...all(".title strong, .legend li, .row-value", inLane ? null : strip).map((line) => line.textContent),
    ...under.slice(0, 4).map((box) => (inLane ? `${box.textContent}: ${data(box, "about")}` : `in ${box.textContent}`.replace("in ⚠", "⚠"))),
    ...(rowsOf(strip)[row]?.hasAttribute("data-opens") ? ["Click, tap again or press Enter to open it"] : []),
  ];
}

/** @type {(lines: string[], x: number, y: number) => void} */
function say(lines, x, y) {
  tip.hidden = false;
  tip.textContent = lines.join("\n");
  const left = x + 12 + tip.offsetWidth < document.documentElement.clientWidth ? x + 12 : Math.max(x - 12 - tip.offsetWidth, 0);
  const top = y + 8 + tip.offsetHeight < innerHeight ? y + 8 : y - 24 - tip.offsetHeight;
  Object.assign(tip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
}

function openRow() {
  const row = rowsOf(cursor?.strip)[cursor?.row ?? 0];
  if (row?.hasAttribute("data-opens")) go(zoom, data(row, "name"));
}

// Mouse and touch.

/** @param {PointerEvent} event @returns {Cursor | null} */
function cursorAt(event) {
  const [axis, { from, to }] = [axisBox(), shown()];
  const share = (event.clientX - axis.left) / axis.width;
  const strip = closest(event, "#charts .strip");
  if (!press && (share < 0 || share > 1 || !closest(event, "#charts .charts, #lane .plot"))) return null;
  const [plot, rows] = [strip?.querySelector(".plot")?.getBoundingClientRect() ?? axis, rowsOf(strip).length];
  const row = clamp(Math.floor((rows * (event.clientY - plot.top)) / plot.height), 0, Math.max(rows - 1, 0));
  return { time: from + clamp(share, 0, 1) * (to - from), strip, row };
}

addEventListener("pointerdown", (event) => {
  [press, dragged] = [null, false];
  const at = cursorAt(event);
  const repeatsRow = at?.strip === cursor?.strip && at?.row === cursor?.row;
  if (at && event.button === 0) press = { x: event.clientX, time: at.time, repeatsRow };
  point(at);
});

addEventListener("pointermove", (event) => {
  const at = cursorAt(event);
  dragged ||= press !== null && Math.abs(event.clientX - press.x) > DRAG_PIXELS;
  if (at || cursor) point(at && press && dragged ? { ...at, anchor: press.time } : at);
});

addEventListener("pointerup", (event) => {
  const pressed = press;
  press = null;
  if (pressed && dragged) zoomToSelection();
  else if (pressed && (pressed.repeatsRow || event.pointerType === "mouse")) openRow();
});

addEventListener("pointercancel", () => {
  press = null;
  point(null);
});

timeline.addEventListener("dragstart", (event) => event.preventDefault());

addEventListener("click", (event) => {
  const link = closest(event, "a[data-from], a[data-node]");
  move(data(closest(event, "[data-zoom]"), "zoom"));
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (dragged && event.detail > 0) return;
  if (!timeline.contains(link)) scrollUnderLane(all("#charts details")[0]);
  go(data(link, "from") ? { from: Number(data(link, "from")), to: Number(data(link, "to")) } : zoom, data(link, "node"));
});

// Keyboard.

timeline.addEventListener("keydown", (event) => {
  const charts = closest(event, ".charts");
  if (!charts || event.target !== charts || event.ctrlKey || event.metaKey || event.altKey) return;
  const { from, to } = shown();
  const places = all(".strip", charts).flatMap((strip) => Array.from({ length: Math.max(rowsOf(strip).length, 1) }, (_, row) => ({ strip, row })));
  const here = Math.max(places.findIndex(({ strip, row }) => strip === cursor?.strip && row === cursor.row), 0);
  const time = cursor?.time ?? (from + to) / 2;
  const { step } = columnOf(places[here]?.strip ?? null, time);
  /** @type {Record<string, number | undefined>} */
  const times = { ArrowLeft: time - step, ArrowRight: time + step, PageUp: time - (to - from) / 10, PageDown: time + (to - from) / 10, Home: from, End: to, ArrowUp: time, ArrowDown: time };
  /** @type {Record<string, string | undefined>} */
  const zooms = { "+": "in", "=": "in", "-": "out", 0: "all" };
  const [next, how] = [times[event.key], zooms[event.key]];
  const place = places[clamp(here + Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp"), 0, places.length - 1)];
  if (next !== undefined && place) {
    place.strip.scrollIntoView({ block: "nearest" });
    point({ ...place, time: clamp(next, from, to), ...(event.shiftKey && { anchor: cursor?.anchor ?? time }) });
  } else if (how) move(how);
  else if (event.key === "Escape") point(null);
  else if (event.key !== "Enter") return;
  else if (!zoomToSelection()) openRow();
  event.preventDefault();
});

// A served page.

addEventListener("popstate", () => {
  if (served) zoom = zoomInURL();
  stretch();
});

addEventListener("jobsum:updated", () => {
  stretch();
  if (awaited && reveal(awaited)) [awaited, cursor] = ["", null];
  point(cursor);
});

addEventListener("resize", () => point(null));
stretch();
