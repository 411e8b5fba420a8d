"use strict";
// Draws each figure from the Plot that it holds (see plots.py). Names only ever become text nodes.

const DAY = 86400, YEAR = 365.25 * DAY;
const ZOOMS = [["1y", YEAR], ["5y", 5 * YEAR], ["20y", 20 * YEAR]];
const MARGIN = { left: 42, right: 8, top: 24, bottom: 24 };
const NARROWEST = 160, LAST_STEP = 18, SHORTEST_DRAG = 12, SHORTEST_SPAN = 7 * DAY;
const ON_PAPER = { width: 700, height: 260 };
const DASHES = "repeating-linear-gradient(90deg, var(--muted) 0 4px, transparent 0 6px)";

const signed = (value) => (value <= -0.05 ? "-" : "+") + Math.abs(value).toFixed(1);
const dated = (time, parts) => new Date(time * 1000).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
const yearOf = (time) => new Date(time * 1000).getUTCFullYear();
const newYear = (year) => Date.UTC(year, 0) / 1000;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const keyed = (label, colour, kind = "") =>
  html("span", {}, html("i", { class: `key ${kind}`, style: `background: ${colour}` }), label);

// Each layer's push upwards and downwards, as bands that start from the base.
function stack(plot) {
  let above = plot.base, below = plot.base;
  return plot.layers.flatMap(({ values, colour }) => {
    const up = { from: above, to: above.map((v, i) => v + Math.max(values[i], 0)), colour };
    const down = { from: below, to: below.map((v, i) => v + Math.min(values[i], 0)), colour };
    [above, below] = [up.to, down.to];
    return [up, down];
  });
}

function bandsOf(plot) {
  if (!plot.ranges.some(Boolean)) return stack(plot);
  const edge = (side) => plot.ranges.map((range, i) => (range ? range[side] : plot.lines[0].values[i]));
  return [{ from: edge(0), to: edge(1), colour: "var(--band)" }];
}

function valueTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * [1, 2, 2.5, 5, 10].find((n) => (high - low) / (n * power) <= 6);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) ticks.push(+(n * step).toFixed(6));
  return ticks;
}

function timeTicks(start, end, most) {
  const days = (end - start) / DAY, ticks = [];
  if (days < 100) {
    const step = Math.ceil(days / most) * DAY;
    for (let t = Math.ceil(start / DAY) * DAY; t <= end; t += step) ticks.push([t, dated(t, { day: "numeric", month: "short" })]);
    return ticks;
  }
  const months = [1, 2, 3, 6, 12, 24, 60, 120, 240].find((n) => days / 30.44 / n <= most) ?? 600;
  const year = Math.floor(yearOf(start) / 100) * 100;
  for (let month = 0, t; (t = Date.UTC(year, month) / 1000) <= end; month += months) {
    if (t >= start) ticks.push([t, dated(t, month % 12 ? { month: "short" } : { year: "numeric" })]);
  }
  return ticks;
}

class Chart {
  constructor(figure, number) {
    this.plot = JSON.parse(figure.querySelector("script").textContent);
    this.canvas = figure.querySelector(".canvas");
    this.clipId = `clip${number}`;
    this.times = this.plot.lines[0].times;
    this.earliest = Math.min(...this.plot.lines.map((line) => line.times[0]));
    this.latest = Math.max(...this.plot.lines.map((line) => line.times.at(-1)));
    this.odds = this.plot.quantity === "probability";
    this.bands = bandsOf(this.plot);
    this.zooms = ZOOMS.filter(([, span]) => span * 1.2 < this.latest - this.earliest);
    const usual = this.canvas.clientWidth < 500 ? 5 * YEAR : 20 * YEAR;
    this.usualSpan = this.zooms.some(([, span]) => span === usual) ? usual : Infinity;
    this.tip = html("div", { class: "tip", hidden: "", role: "status" });
    this.canvas.append(svg("svg", {}), this.tip);
    this.addLegend(figure.querySelector(".legend"));
    this.addZoom(figure.querySelector(".zoom"));
    this.listenToPointer();
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    this.showLast(this.usualSpan);
    new ResizeObserver(() => this.printing || this.draw()).observe(this.canvas);
    for (const type of ["beforeprint", "afterprint"]) {
      window.addEventListener(type, () => {
        this.printing = type === "beforeprint";
        this.draw();
      });
    }
  }

  addLegend(legend) {
    const { lines, layers, base, ranges, recessions } = this.plot;
    if (!layers.length) legend.append(...lines.map((line) => keyed(line.label, line.colour, "line")));
    if (base.length) legend.append(keyed("Long-run rate", DASHES, "line"));
    legend.append(...layers.map((layer) => keyed(layer.label, layer.colour)));
    if (ranges.some(Boolean)) legend.append(keyed("80% range", "var(--band)"));
    if (recessions.some(([, last]) => last > this.times[0])) legend.append(keyed("Recession", "var(--shade)"));
  }

  addZoom(zoom) {
    this.buttons = [...this.zooms, ["All", Infinity]].map(([label, span]) => {
      const button = zoom.appendChild(html("button", {}, label));
      button.addEventListener("click", () => this.showLast(span));
      return { button, span };
    });
    const years = [];
    for (let year = yearOf(this.earliest); year <= yearOf(this.latest); year++) years.push(year);
    [this.from, this.to] = ["From", "To"].map((label) => {
      const select = html("select", { "aria-label": `${label} year` }, ...years.map((year) => html("option", {}, year)));
      if (this.zooms.length) zoom.append(html("label", {}, `${label} `, select));
      return select;
    });
    const showYears = (first, last) => this.showSpan(Math.max(newYear(first), this.earliest), Math.min(newYear(last + 1) - 1, this.latest));
    this.from.addEventListener("change", () => showYears(+this.from.value, Math.max(this.from.value, this.to.value)));
    this.to.addEventListener("change", () => showYears(Math.min(this.from.value, this.to.value), +this.to.value));
  }

  showLast(span) {
    this.showSpan(Math.max(this.earliest, this.latest - span), this.latest);
  }

  // A span that runs past either end of the history slides back inside it.
  showSpan(start, end) {
    const whole = this.latest - this.earliest, length = Math.min(whole, Math.max(end - start, SHORTEST_SPAN));
    this.start = clamp(start, this.earliest, this.latest - length);
    this.end = this.start + length;
    for (const { button, span } of this.buttons) {
      button.setAttribute("aria-pressed", this.end === this.latest && length === Math.min(span, whole));
    }
    [this.from.value, this.to.value] = [yearOf(this.start), yearOf(this.end)];
    this.draw();
  }

  listenToPointer() {
    const across = (event) => clamp(event.clientX - this.canvas.getBoundingClientRect().left, MARGIN.left, this.right);
    this.canvas.addEventListener("pointerdown", (event) => {
      this.pointAt(across(event));
      if (event.pointerType === "touch" || event.button) return;
      this.dragFrom = across(event);
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      this.pointAt(across(event));
      if (this.dragFrom === undefined) return;
      const x = Math.min(this.dragFrom, across(event)), width = Math.abs(this.dragFrom - across(event));
      this.cursor.append(svg("rect", { x, width, y: MARGIN.top, height: this.bottom - MARGIN.top, opacity: 0.1 }));
    });
    this.canvas.addEventListener("pointerup", (event) => {
      const ends = [this.dragFrom, across(event)].sort((a, b) => a - b);
      if (ends[1] - ends[0] > SHORTEST_DRAG) this.showSpan(...ends.map(this.timeAt));
    });
    this.canvas.addEventListener("lostpointercapture", () => (this.dragFrom = undefined));
    // A finger leaves as soon as it lifts, so its values stay until the next touch elsewhere.
    this.canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.hide());
    this.canvas.addEventListener("blur", () => this.hide());
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const index = this.index ?? this.nearest(this.end), time = this.times[index];
    const step = (direction) => (event.shiftKey ? leap((direction * YEAR) / 12) : this.goTo(index + (this.index === undefined ? 0 : direction)));
    const leap = (seconds) => this.goTo(this.nearest(time + seconds) === index ? index + Math.sign(seconds) : this.nearest(time + seconds));
    const zoom = (factor) => {
      const half = ((this.end - this.start) * factor) / 2;
      this.showSpan(time - half, time + half);
      this.goTo(index);
    };
    this.typed = /^\d$/.test(event.key) ? ((this.typed ?? "") + event.key).slice(-4) : "";
    if (this.typed.length === 4 && +this.typed >= yearOf(this.earliest) && +this.typed <= yearOf(this.latest)) {
      const first = this.times.findIndex((t) => t >= newYear(+this.typed));
      this.goTo(first < 0 ? Infinity : first);
      this.typed = "";
    }
    const action = {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      PageUp: () => leap(-YEAR),
      PageDown: () => leap(YEAR),
      Home: () => this.goTo(0),
      End: () => this.goTo(Infinity),
      "+": () => zoom(0.5),
      "=": () => zoom(0.5),
      "-": () => zoom(2),
      Escape: () => this.showLast(this.usualSpan),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  // Shows a point's values, first moving the span to it if it is out of sight.
  goTo(wanted) {
    const index = clamp(wanted, 0, this.times.length - 1), time = this.times[index], half = (this.end - this.start) / 2;
    if (time < this.start || time > this.end) this.showSpan(time - half, time + half);
    this.show(index);
  }

  draw() {
    const { width, height } = this.printing ? ON_PAPER : { width: Math.max(this.canvas.clientWidth, NARROWEST), height: this.canvas.clientHeight };
    this.scale(width, height);
    this.cursor = svg("g", { class: "cursor" });
    const clip = svg("clipPath", { id: this.clipId }, svg("rect", { x: MARGIN.left, y: MARGIN.top - 6, width, height: this.bottom - MARGIN.top + 12 }));
    const data = svg("g", { "clip-path": `url(#${this.clipId})` }, ...this.bandShapes(), ...this.baseLine(), ...this.lines());
    const marks = [clip, ...this.shading(), ...this.axes(), data, ...this.replayMark(), this.cursor];
    this.canvas.firstChild.replaceWith(svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, ...marks));
    this.hide();
  }

  scale(width, height) {
    this.right = width - MARGIN.right;
    this.bottom = height - MARGIN.bottom;
    const inSight = (line, values) => this.runs(line).flatMap((run) => run.map((i) => values[i]));
    const shown = [
      ...this.plot.lines.flatMap((line) => inSight(line, line.values)),
      ...this.bands.flatMap((band) => [band.from, band.to].flatMap((edge) => inSight(this.plot.lines[0], edge))),
    ];
    const low = shown.reduce((a, b) => Math.min(a, b), 0), high = shown.reduce((a, b) => Math.max(a, b), 1);
    this.low = low < 0 ? low - (high - low) * 0.03 : 0;
    this.high = high + (high - low) * 0.05;
    const perSecond = (this.right - MARGIN.left - (this.odds ? 0 : LAST_STEP)) / (this.end - this.start);
    this.x = (t) => MARGIN.left + (t - this.start) * perSecond;
    this.timeAt = (x) => Math.round(this.start + (x - MARGIN.left) / perSecond);
    this.y = (v) => this.bottom - ((v - this.low) / (this.high - this.low)) * (this.bottom - MARGIN.top);
  }

  // The positions of a line's points in sight, and one beyond each edge, in runs that have no gap.
  runs({ times, spans }) {
    const runs = spans.map(([first, stop]) => {
      const run = [];
      for (let i = first; i < stop; i++) {
        if (times[Math.min(i + 1, stop - 1)] >= this.start && times[Math.max(i - 1, first)] <= this.end) run.push(i);
      }
      return run;
    });
    return runs.filter((run) => run.length);
  }

  // A nowcast holds until the next release, so it is drawn in steps.
  trace(run, times, values) {
    const corners = [];
    for (const i of run) {
      if (!this.odds && corners.length) corners.push([this.x(times[i]), corners.at(-1)[1]]);
      corners.push([this.x(times[i]), this.y(values[i])]);
    }
    return this.odds ? corners : [...corners, [corners.at(-1)[0] + LAST_STEP, corners.at(-1)[1]]];
  }

  bandShapes() {
    return this.runs(this.plot.lines[0]).flatMap((run) =>
      this.bands.map(({ from, to, colour }) => {
        const outline = [...this.trace(run, this.times, from), ...this.trace(run, this.times, to).reverse()];
        return svg("polygon", { points: outline.join(" "), fill: colour, opacity: this.odds ? 0.62 : 0.8 });
      }),
    );
  }

  shading() {
    return this.plot.recessions
      .filter(([first, last]) => last > this.start && first < this.end)
      .map(([first, last]) => {
        const x = this.x(Math.max(first, this.start)), width = this.x(Math.min(last, this.end)) - x;
        return svg("rect", { class: "recession", x, width, y: MARGIN.top, height: this.bottom - MARGIN.top, fill: "var(--shade)" });
      });
  }

  axes() {
    const values = valueTicks(this.odds ? 0 : this.low, this.odds ? Math.min(100, this.high) : this.high);
    const times = timeTicks(this.start, this.end, (this.right - MARGIN.left) / 75);
    return [
      ...values.flatMap((v) => [
        svg("path", { d: `M${MARGIN.left},${this.y(v)}H${this.right}`, stroke: "var(--ink)", opacity: v ? 0.07 : 0.35 }),
        svg("text", { x: MARGIN.left - 7, y: this.y(v) + 4, "text-anchor": "end" }, `${v}%`),
      ]),
      ...times
        .filter(([t]) => this.x(t) < this.right - 12)
        .map(([t, label]) => svg("text", { x: this.x(t), y: this.bottom + 18, "text-anchor": "middle" }, label)),
    ];
  }

  replayMark() {
    const live = this.plot.replayed.indexOf(0), liveFrom = live < 0 ? Infinity : this.times[live];
    if (!this.plot.replayed[0] || liveFrom <= this.start) return [];
    const x = Math.min(this.right, this.x(liveFrom)), edge = liveFrom <= this.end ? `V${this.bottom}` : "";
    const label = (text, x, anchor) => svg("text", { x, y: 12, "text-anchor": anchor }, text);
    return [
      svg("path", { d: `M${MARGIN.left},18H${x}${edge}`, fill: "none", stroke: "var(--muted)", "stroke-dasharray": "2 3" }),
      label("replayed history", Math.max(x - 4, 100), "end"),
      ...(this.right - x > 32 ? [label("live", Math.max(x + 6, 108), "start")] : []),
    ];
  }

  baseLine() {
    if (!this.plot.base.length) return [];
    return this.runs(this.plot.lines[0]).map((run) => {
      const points = this.trace(run, this.times, this.plot.base).join(" ");
      return svg("polyline", { points, fill: "none", stroke: "var(--muted)", "stroke-dasharray": "5 3" });
    });
  }

  // A dot marks the newest point, and any point that has a gap on both sides.
  lines() {
    return [...this.plot.lines].reverse().flatMap((line) =>
      this.runs(line).flatMap((run) => {
        const corners = this.trace(run, line.times, line.values), crowded = run.length > this.right / 2;
        const style = { fill: "none", stroke: line.colour, "stroke-width": crowded ? 1.3 : 2, "stroke-linejoin": "round" };
        const dotted = run.length === 1 || run.at(-1) === line.times.length - 1;
        return [svg("polyline", { class: "line", points: corners.join(" "), ...style }), ...(dotted ? [this.dot(corners.at(-1), line)] : [])];
      }),
    );
  }

  dot([cx, cy], line) {
    return svg("circle", { cx, cy, r: 4.5, fill: line.colour, stroke: "var(--paper)", "stroke-width": 1.5 });
  }

  nearest(time) {
    const after = this.times.findIndex((t) => t >= time);
    if (after < 0) return this.times.length - 1;
    return after && time - this.times[after - 1] < this.times[after] - time ? after - 1 : after;
  }

  pointAt(x) {
    const index = this.nearest(this.timeAt(x)), time = this.times[index];
    if (time < this.start || time > this.end) this.hide();
    else this.show(index);
  }

  show(index) {
    const { lines, layers, base, ranges, replayed } = this.plot;
    const time = this.times[index], x = this.x(time);
    const row = (label, text) => html("div", {}, label, html("span", { class: "number" }, text));
    const rows = [html("small", {}, dated(time, { dateStyle: "medium" }) + (replayed[index] ? ", replayed" : ""))];
    this.cursor.replaceChildren(svg("path", { d: `M${x},${MARGIN.top}V${this.bottom}`, stroke: "var(--muted)" }));
    for (const line of lines) {
      const i = line.times.findLastIndex((t) => Math.floor(t / DAY) <= time / DAY);
      if (i < 0) continue;
      const age = time - line.times[i] > 7 * DAY ? ` on ${dated(line.times[i], { dateStyle: "medium" })}` : "";
      rows.push(row(keyed(line.label, line.colour, "line"), line.texts[i] + age));
      if (!age) this.cursor.append(this.dot([x, this.y(line.values[i])], line));
    }
    if (base.length) rows.push(row(keyed("Long-run rate", DASHES, "line"), `${base[index].toFixed(1)}%`));
    rows.push(...layers.map((layer) => row(keyed(layer.label, layer.colour), signed(layer.values[index]))));
    if (ranges[index]) rows.push(row(keyed("80% range", "var(--band)"), ranges[index].map(signed).join(" to ")));
    this.tip.replaceChildren(...rows);
    this.tip.hidden = false;
    const width = this.tip.offsetWidth;
    this.tip.style.left = `${x + 14 + width < this.right ? x + 14 : Math.max(0, x - 14 - width)}px`;
    this.index = index;
  }

  hide() {
    this.cursor.replaceChildren();
    this.tip.hidden = true;
    this.index = undefined;
  }
}

// A page left open, or left behind by a stopped daemon, must not pass for current.
function warnIfAged() {
  const banner = document.getElementById("aged");
  if (banner) banner.hidden = Date.now() - Date.parse(banner.dataset.written) < DAY * 1000;
}

warnIfAged();
setInterval(warnIfAged, 60000);
document.querySelectorAll(".chart").forEach((figure, number) => new Chart(figure, number));
