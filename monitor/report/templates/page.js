"use strict";
// Draws each figure from the Plot that it holds (see plots.py). Names only ever become text nodes.

const DAY = 86400, YEAR = 365.25 * DAY;
const ZOOMS = [["1y", YEAR], ["5y", 5 * YEAR], ["20y", 20 * YEAR]];
const MARGIN = { left: 42, right: 8, top: 24, bottom: 24 };
const NARROWEST = 160, LAST_STEP = 18;
const DASHES = "repeating-linear-gradient(90deg, var(--muted) 0 4px, transparent 0 6px)";

const signed = (value) => (value <= -0.05 ? "-" : "+") + Math.abs(value).toFixed(1);
const dated = (time, parts) => new Date(time * 1000).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });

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
  const year = Math.floor(new Date(start * 1000).getUTCFullYear() / 100) * 100;
  for (let month = 0, t; (t = Date.UTC(year, month) / 1000) <= end; month += months) {
    if (t >= start) ticks.push([t, dated(t, month % 12 ? { month: "short" } : { year: "numeric" })]);
  }
  return ticks;
}

class Chart {
  constructor(figure) {
    this.plot = JSON.parse(figure.querySelector("script").textContent);
    this.canvas = figure.querySelector(".canvas");
    this.times = this.plot.lines[0].times;
    this.end = Math.max(...this.plot.lines.map((line) => line.times.at(-1)));
    this.odds = this.plot.quantity === "probability";
    this.bands = bandsOf(this.plot);
    this.span = this.canvas.clientWidth < 500 ? 5 * YEAR : 20 * YEAR;
    this.addLegend(figure.querySelector(".legend"));
    this.addZoom(figure.querySelector(".zoom"));
    this.listen();
    new ResizeObserver(() => this.draw()).observe(this.canvas);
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
    const shorter = ZOOMS.filter(([, span]) => span * 1.2 < this.end - this.times[0]);
    if (!shorter.some(([, span]) => span === this.span)) this.span = Infinity;
    for (const [label, span] of shorter.length ? [...shorter, ["All", Infinity]] : []) {
      const button = zoom.appendChild(html("button", { "aria-pressed": span === this.span }, label));
      button.addEventListener("click", () => {
        for (const each of zoom.children) each.setAttribute("aria-pressed", each === button);
        this.span = span;
        this.draw();
      });
    }
  }

  listen() {
    const point = (event) => this.show(this.indexAt(event.clientX - this.canvas.getBoundingClientRect().left));
    this.canvas.addEventListener("pointermove", point);
    this.canvas.addEventListener("pointerdown", point);
    // A finger leaves as soon as it lifts, so its values stay until the next touch elsewhere.
    this.canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.hide());
    this.canvas.addEventListener("blur", () => this.hide());
    this.canvas.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key], last = this.times.length - 1;
      if (step) this.show(Math.min(last, Math.max(this.first, (this.index ?? last + 1) + step)));
    });
  }

  draw() {
    this.scale();
    this.cursor = svg("g", {});
    this.tip = html("div", { class: "tip", hidden: "" });
    const bands = this.bands.map(({ from, to, colour }) => {
      const outline = [...this.trace(this.times, from), ...this.trace(this.times, to).reverse()];
      return svg("polygon", { points: outline.join(" "), fill: colour, opacity: this.odds ? 0.62 : 0.8 });
    });
    const marks = [...this.shading(), ...bands, ...this.axes(), ...this.replayMark(), ...this.baseLine(), ...this.lines()];
    this.canvas.replaceChildren(svg("svg", {}, ...marks, this.cursor), this.tip);
  }

  scale() {
    this.first = Math.min(this.times.length - 2, this.times.filter((t) => t < this.end - this.span).length);
    this.start = this.times[this.first];
    this.right = Math.max(this.canvas.clientWidth, NARROWEST) - MARGIN.right;
    this.bottom = this.canvas.clientHeight - MARGIN.bottom;
    const shown = [
      ...this.plot.lines.flatMap((line) => line.values.filter((_, i) => line.times[i] >= this.start)),
      ...this.bands.flatMap((band) => [band.from, band.to].flatMap((edge) => edge.slice(this.first))),
    ];
    const low = shown.reduce((a, b) => Math.min(a, b), 0), high = shown.reduce((a, b) => Math.max(a, b), 1);
    this.low = low < 0 ? low - (high - low) * 0.03 : 0;
    this.high = high + (high - low) * 0.05;
    const width = this.right - MARGIN.left - (this.odds ? 0 : LAST_STEP);
    this.x = (t) => MARGIN.left + ((t - this.start) / (this.end - this.start)) * width;
    this.y = (v) => this.bottom - ((v - this.low) / (this.high - this.low)) * (this.bottom - MARGIN.top);
  }

  // A nowcast holds until the next release, so it is drawn in steps.
  trace(times, values) {
    const corners = [];
    times.forEach((t, i) => {
      if (t < this.start) return;
      if (!this.odds && corners.length) corners.push([this.x(t), corners.at(-1)[1]]);
      corners.push([this.x(t), this.y(values[i])]);
    });
    return this.odds ? corners : [...corners, [this.right, corners.at(-1)[1]]];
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
    if (!this.plot.replayed[this.first]) return [];
    const live = this.plot.replayed.indexOf(0), x = live < 0 ? this.right : this.x(this.times[live]);
    const label = (text, x, anchor) => svg("text", { x, y: 12, "text-anchor": anchor }, text);
    return [
      svg("path", { d: `M${MARGIN.left},18H${x}V${this.bottom}`, fill: "none", stroke: "var(--muted)", "stroke-dasharray": "2 3" }),
      label("replayed history", Math.max(x - 4, 100), "end"),
      ...(this.right - x > 32 ? [label("live", Math.max(x + 6, 108), "start")] : []),
    ];
  }

  baseLine() {
    if (!this.plot.base.length) return [];
    const points = this.trace(this.times, this.plot.base).join(" ");
    return [svg("polyline", { points, fill: "none", stroke: "var(--muted)", "stroke-dasharray": "5 3" })];
  }

  lines() {
    const crowded = this.times.length - this.first > this.right / 2;
    return [...this.plot.lines].reverse().flatMap((line) => {
      const corners = this.trace(line.times, line.values);
      const style = { fill: "none", stroke: line.colour, "stroke-width": crowded ? 1.3 : 2, "stroke-linejoin": "round" };
      return corners.length ? [svg("polyline", { points: corners.join(" "), ...style }), this.dot(corners.at(-1), line)] : [];
    });
  }

  dot([cx, cy], line) {
    return svg("circle", { cx, cy, r: 4.5, fill: line.colour, stroke: "var(--paper)", "stroke-width": 1.5 });
  }

  indexAt(x) {
    const gap = (i) => Math.abs(this.x(this.times[i]) - x);
    let best = this.first;
    for (let i = best; i < this.times.length; i++) if (gap(i) < gap(best)) best = i;
    return best;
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
for (const figure of document.querySelectorAll(".chart")) new Chart(figure);
