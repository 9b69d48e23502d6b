// The picture of one step: the points with their weights, the means, v and the bound on the error.

const ANY_GAP = [45, 60, 75, 110, 160]; // pixels from a point to a label that must not be left out
const SIDES = [[0.7, -0.7], [-0.7, -0.7], [0, -1], [0.7, 0.7], [-0.7, 0.7], [0, 1]]; // those above first

// The outline is a weight of 1/n, and the filled area is what is left of it.
function drawMark(parent, mark, at, r) {
  const group = draw(parent, "g", { class: `mark ${mark.kind}` });
  if (mark.kind === "removed") {
    shape(group, "square", at, r * 0.8, "outline dotted");
    return group;
  }
  const name = mark.kind === "bad" ? "triangle" : "circle";
  shape(group, name, at, r, "outline");
  if (mark.w > 0) shape(group, name, at, Math.max(r * Math.sqrt(mark.w), 0.8), "solid").setAttribute("opacity", 0.8);
  else shape(group, "cross", at, r * 0.45, r > 5 ? "stroke" : "outline");
  return group;
}

function drawLegend(picture, boundName) {
  const at = [12, 12], has = (kind) => picture.marks.some((mark) => mark.kind === kind);
  const entries = [
    ["clean", (svg) => drawMark(svg, { kind: "clean", w: 1 }, at, 6)],
    ["bad", (svg) => drawMark(svg, { kind: "bad", w: 1 }, at, 6)],
    ["filled area: weight left", (svg) => drawMark(svg, { kind: "bad", w: 0.3 }, at, 7)],
    ["weight 0", (svg) => drawMark(svg, { kind: "bad", w: 0 }, at, 7)],
    has("removed") && ["replaced original", (svg) => drawMark(svg, { kind: "removed" }, at, 7)],
    ["μ_w", (svg) => shape(svg, "diamond", at, 6, "solid")],
    ["μ_w before the step", (svg) => shape(svg, "diamond", at, 6, "hollow")],
    ["μ_g", (svg) => shape(svg, "plus", at, 7, "stroke truth")],
    [`within ${boundName} of μ_g`, (svg) => shape(svg, "circle", at, 9, "region truth")],
  ];
  for (const [text, paint] of entries.filter(Boolean)) {
    const item = add(byId("legend"), "li");
    paint(draw(item, "svg", { "aria-hidden": true }));
    add(item, "span", "", text);
  }
}

// From the picture's coordinates to pixels. In a plane both axes have one scale, so that angles and lengths are true.
function viewOf(picture, area, flat) {
  const [low, high] = picture.box, span = (i) => high[i] - low[i] || 2, pad = 24;
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  const scale = Math.min((width - 2 * pad - 20) / span(0), flat ? Infinity : (height - 2 * pad) / span(1));
  const x = (value) => area.left + width / 2 + (value - (low[0] + high[0]) / 2) * scale;
  const y = flat
    ? (weight) => area.bottom - 52 - weight * (height - 52 - 56)
    : (value) => area.top + height / 2 - (value - (low[1] + high[1]) / 2) * scale;
  const along = (i, length, pixel, room) =>
    ticks((low[i] + high[i] - length / scale) / 2, (low[i] + high[i] + length / scale) / 2, length / room)
      .filter((value) => isFinite(value * picture.unit))
      .map((value) => [pixel(value), decimal(value * picture.unit)]);
  const yTicks = flat ? [0, 0.5, 1].map((weight) => [y(weight), String(weight)]) : along(1, height - 8, y, 60);
  return { x, y, scale, xTicks: along(0, width - 30, x, 75), yTicks };
}

// Where the ray from `from` through `to` leaves the area, if `to` is outside it.
function pinned(area, from, to, inset = 14) {
  const limits = [[area.left + inset, area.right - inset], [area.top + inset, area.bottom - inset]];
  const share = Math.min(...limits.map(([low, high], i) =>
    to[i] < low ? (low - from[i]) / (to[i] - from[i]) : to[i] > high ? (high - from[i]) / (to[i] - from[i]) : 1));
  return share < 1 ? from.map((start, i) => start + share * (to[i] - start)) : null;
}

// Writes a text near a point, in the first place where it fits and covers no mark or earlier text. A text that had to
// move away gets a line back to its point.
function labeller(area, spots) {
  const taken = spots.map(([x, y]) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
  const overlaps = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  return ([x, y], text, style, gaps = [13], sides = SIDES) => {
    const node = label(area.svg, 0, 0, text, style, "start"), { width, height, y: top } = node.getBBox();
    for (const gap of gaps) {
      for (const [dx, dy] of sides) {
        const box = { x: x + dx * gap + ((Math.sign(dx) - 1) * width) / 2, y: y + dy * gap + ((Math.sign(dy) - 1) * height) / 2, width, height };
        const fits = box.x > area.left && box.x + width < area.right + 8 && box.y > 0 && box.y + height < area.bottom;
        if (!fits || taken.some((other) => overlaps(box, other))) continue;
        node.setAttribute("transform", `translate(${box.x} ${box.y - top})`);
        if (gap > 20) segment(area.svg, [x + dx * 7, y + dy * 7], [x + dx * gap, y + dy * gap], `outline ${style}`);
        return taken.push(box);
      }
    }
    node.remove();
  };
}

function drawPoints(picture, flat) {
  const area = canvas("points", 58), { svg } = area, view = viewOf(picture, area, flat);
  axes(area, view.xTicks, view.yTicks, ...picture.axes);

  // On a line, the means and the replaced originals have a lane of their own under the weights.
  const pixel = (p) => [view.x(p.x), !flat ? view.y(p.y) : p.w === undefined ? area.bottom - 26 : view.y(p.w)];
  const centre = pixel({ x: picture.centre[0], y: picture.centre[1] }), radius = picture.bound * view.scale;
  const locate = (p, inset) => {
    const at = pixel(p), from = flat ? [centre[0], at[1]] : centre, outside = pinned(area, from, at) !== null;
    return { ...p, outside, spot: outside ? pinned(area, from, at, inset) : at };
  };
  const band = { x: centre[0] - radius, y: area.top, width: 2 * radius, height: area.bottom - area.top };
  if (flat) draw(svg, "rect", { ...band, class: "region truth" });
  else shape(svg, "circle", centre, radius, "region truth");

  const [mean, earlier] = [picture.mean, picture.earlier].map((p) => p && locate(p, flat ? 14 : 36));
  let tip;
  if (picture.v) {
    const from = flat ? [(earlier.outside ? centre : earlier.spot)[0], area.top + 16] : earlier.outside ? centre : earlier.spot;
    const at = (t) => [from[0] + t * picture.v[0], from[1] - t * picture.v[1]];
    if (!flat) segment(svg, pinned(area, from, at(-1e4), 0), pinned(area, from, at(1e4), 0), "outline soft dashed");
    tip = pinned(area, from, at(70), 4) || at(70);
    arrow(svg, from, tip, "direction");
  }

  const marks = picture.marks.map((mark) => locate(mark, 14)), few = marks.length <= 30, narrow = area.right < 450;
  const r = few && !narrow ? 7 : marks.length <= 150 ? 4.5 : 3.2;
  const note = labeller(area, [centre, ...[mean, earlier, ...marks].filter(Boolean).map(({ spot }) => spot)]);
  for (const mark of marks) {
    if (flat && few && mark.w > 0) segment(svg, [mark.spot[0], view.y(0)], mark.spot, `outline dotted ${mark.kind}`);
    const node = drawMark(svg, mark, mark.spot, mark.zeroed || mark.count > 1 ? 7 : r);
    node.classList.toggle("crowd", !few && !mark.zeroed);
    if (mark.at) draw(node, "title").textContent = mark.at + (mark.kind === "removed" ? "" : `, n·w = ${mark.w}`);
    if (mark.outside) {
      const [dx, dy] = [mark.spot[0] - centre[0], flat ? 0 : mark.spot[1] - centre[1]];
      const beyond = (t) => [dx, dy].map((part, i) => mark.spot[i] + (t * part) / Math.hypot(dx, dy));
      arrow(svg, beyond(12), beyond(19), mark.kind);
    }
  }

  if (earlier && !earlier.outside) shape(svg, "diamond", earlier.spot, 6, "hollow");
  shape(svg, "plus", centre, 8, "halo");
  shape(svg, "plus", centre, 8, "stroke truth");
  if (mean) {
    shape(svg, "diamond", mean.spot, 5, "halo");
    shape(svg, "diamond", mean.spot, 6, "solid mean");
    note(mean.spot, mean.outside ? `μ_w, ${mean.away} away` : "μ_w", "name", ANY_GAP);
  }
  note(centre, "μ_g", "name truth", ANY_GAP, [...SIDES].reverse());
  if (tip) note(tip, "v", "name", [6, 20]);
  labelMarks(marks, few, note);
}

function labelMarks(marks, few, note) {
  const outside = marks.filter((mark) => mark.outside), farthest = outside.at(-1); // the marks are listed outwards
  if (farthest) {
    const text = `off the scale: ${outside.length > 1 ? "up to " : ""}${farthest.away} away`;
    note(farthest.spot, text, farthest.kind, [13, ...ANY_GAP]);
  }
  for (const mark of marks) {
    const texts = [
      mark.count > 1 && (few || mark.kind === "bad") && `×${mark.count}`,
      mark.zeroed && "top score: zeroed",
      few && mark.kind === "bad" && mark.w > 0 && mark.w < 1 && `n·w = ${mark.w}`,
    ].filter(Boolean);
    if (texts.length) note(mark.spot, texts.join(", "), mark.kind, mark.zeroed || few ? [13, 30] : [13]);
  }
}
