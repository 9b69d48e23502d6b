// A picture of the points with their weights, the means, v and the bound on the error.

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

// The estimates that a picture may hold: the key, the name, the shape, its radius and its style.
const MEANS = [
  ["earlier", "μ_w before the step", "diamond", 6, "hollow"],
  ["mean", "μ_w", "diamond", 6, "solid mean"],
  ["reference", "the reference", "diamond", 6, "solid"],
  ["answer", "its answer", "star", 10, "solid bad"],
];

function drawLegend(id, picture) {
  const at = [12, 12], mark = (kind, w, r) => (svg) => drawMark(svg, { kind, w }, at, r), ofRun = "mean" in picture;
  const entries = [
    ["clean", mark("clean", 1, 6)],
    ["bad", mark("bad", 1, 6)],
    ofRun && ["filled area: weight left", mark("bad", 0.3, 7)],
    ofRun && ["weight 0", mark("bad", 0, 7)],
    picture.marks.some(({ kind }) => kind === "removed") && ["replaced original", mark("removed", 1, 7)],
    ...MEANS.filter(([key]) => key in picture || (ofRun && key === "earlier"))
      .map(([, text, name, r, style]) => [text, (svg) => shape(svg, name, at, r, style)]),
    [picture.truth, (svg) => shape(svg, "plus", at, 7, "stroke truth")],
    picture.boundName && [`within ${picture.boundName} of ${picture.truth}`, (svg) => shape(svg, "circle", at, 9, "region truth")],
  ];
  for (const [text, paint] of entries.filter(Boolean)) {
    const item = add(byId(id), "li");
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

function drawPoints(id, picture) {
  const area = canvas(id, 58), { svg } = area, { flat } = picture, view = viewOf(picture, area, flat);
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

  const onRim = (box) => (flat
    ? [-radius, radius].some((offset) => box.x < centre[0] + offset && centre[0] + offset < box.x + box.width)
    : distance(centre, nearest(box, centre)) < radius
      && [box.x, box.x + box.width].some((x) => [box.y, box.y + box.height].some((y) => distance(centre, [x, y]) > radius)));

  const lines = [];
  const line = (paint, from, to, style) => {
    lines.push([from, to]);
    paint(svg, from, to, style);
  };
  const means = Object.fromEntries(MEANS.filter(([key]) => key in picture).map(([key]) => [key, locate(picture[key], flat ? 14 : 36)]));
  let tip;
  if (picture.v) {
    const base = means.earlier.outside ? centre : means.earlier.spot, from = flat ? [base[0], area.top + 16] : base;
    const at = (t) => [from[0] + t * picture.v[0], from[1] - t * picture.v[1]];
    if (!flat) line(segment, pinned(area, from, at(-1e4), 0), pinned(area, from, at(1e4), 0), "outline soft dashed");
    tip = pinned(area, from, at(70), 4) || at(70);
    line(arrow, from, tip, "direction");
  }

  const marks = picture.marks.map((mark) => locate(mark, 14)), few = marks.length <= 30, narrow = area.right < 450;
  const r = few && !narrow ? 7 : marks.length <= 150 ? 4.5 : 3.2;
  for (const mark of marks.toSorted((a, b) => !!a.zeroed - !!b.zeroed)) { // the zeroed on top
    if (flat && few && mark.w > 0) line(segment, [mark.spot[0], view.y(0)], mark.spot, `outline dotted ${mark.kind}`);
    if (mark.zeroed) shape(svg, "circle", mark.spot, 6, "halo");
    const node = drawMark(svg, mark, mark.spot, mark.zeroed || mark.count > 1 ? 7 : r);
    node.classList.toggle("crowd", !few && !mark.zeroed);
    if (mark.at) draw(node, "title").textContent = mark.at + (mark.kind === "removed" ? "" : `, n·w = ${mark.w}`);
    if (mark.outside) {
      const [dx, dy] = [mark.spot[0] - centre[0], flat ? 0 : mark.spot[1] - centre[1]];
      const beyond = (t) => [dx, dy].map((part, i) => mark.spot[i] + (t * part) / Math.hypot(dx, dy));
      line(arrow, beyond(12), beyond(19), mark.kind);
    }
  }

  shape(svg, "plus", centre, 8, "halo");
  shape(svg, "plus", centre, 8, "stroke truth");
  const wanted = [], note = (point, text, style, needed = true) => wanted.push({ point, text, style, needed });
  labelNeededMarks(marks, note);
  for (const [key, text, name, size, style] of MEANS.filter(([key]) => key in means)) {
    const { spot, outside, away } = means[key];
    if (key === "earlier" && outside) continue;
    shape(svg, name, spot, size - 1, "halo");
    shape(svg, name, spot, size, style);
    if (key !== "earlier") note(spot, outside ? `${text}, ${away} away` : text, `${outside ? "" : "name"} ${key === "answer" ? "bad" : ""}`);
  }
  note(centre, picture.truth, "name truth");
  if (tip) note(tip, "v", "name");
  for (const mark of marks) {
    const texts = [
      mark.count > 1 && (few || mark.kind === "bad") && `×${mark.count}`,
      few && mark.kind === "bad" && mark.w > 0 && mark.w < 1 && `n·w = ${mark.w}`,
    ].filter(Boolean);
    if (texts.length) note(mark.spot, texts.join(", "), mark.kind, false);
  }
  writeLabels(area, wanted, [centre, ...[...Object.values(means), ...marks].map(({ spot }) => spot)], lines, onRim);
}

function labelNeededMarks(marks, note) {
  const zeroed = marks.findLast((mark) => mark.zeroed); // the marks are listed outwards
  const outside = marks.filter((mark) => mark.outside), farthest = outside.at(-1);
  const off = farthest && `off the scale: ${outside.length > 1 ? "up to " : ""}${farthest.away} away`;
  const together = zeroed && farthest && distance(zeroed.spot, farthest.spot) < 8;
  if (zeroed) note(zeroed.spot, `top score: zeroed${together ? `; ${off}` : ""}`, zeroed.kind);
  if (farthest && !together) note(farthest.spot, off, farthest.kind);
}
