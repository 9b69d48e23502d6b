// Where a label goes. Every place around its point has a cost, and the cheapest wins.

const GAPS = [12, 20, 32, 48, 68, 92, 120, 155, 195]; // pixels from the point
const ANGLES = Array.from({ length: 24 }, (_, i) => -Math.PI / 4 + ((i % 2 ? -1 : 1) * Math.ceil(i / 2) * Math.PI) / 12);
const COST = { label: 1e6, line: 1e4, mark: 150, rim: 60, crossing: 40 }; // beside 1 for each pixel of distance
const GOOD_ENOUGH = 40; // for a label, on average

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const nearest = (box, [x, y]) => [clamp(x, box.x, box.x + box.width), clamp(y, box.y, box.y + box.height)];
const distance = (p, q) => Math.hypot(p[0] - q[0], p[1] - q[1]);

// Whether some of a segment is left after cutting it to the box's range in x, and then in y.
function cuts([from, to], box) {
  let [enter, leave] = [0, 1];
  for (const [i, low, size] of [[0, box.x, box.width], [1, box.y, box.height]]) {
    const ends = [low, low + size].map((edge) => (edge - from[i]) / (to[i] - from[i] || 1e-9));
    [enter, leave] = [Math.max(enter, Math.min(...ends)), Math.min(leave, Math.max(...ends))];
  }
  return enter < leave;
}

const side = ([from, to], p) => Math.sign((to[0] - from[0]) * (p[1] - from[1]) - (to[1] - from[1]) * (p[0] - from[0]));
const cross = (a, b) => side(a, b[0]) * side(a, b[1]) < 0 && side(b, a[0]) * side(b, a[1]) < 0;

// The cheapest place for a box of this size. `taken` has the boxes of labels and of marks, the lines, and a test for the
// edge of the bound. A place that is not next to its point has a `leader`, a line back to it.
function cheapest(area, taken, point, { width, height }, gaps) {
  const count = (things, test) => things.filter(test).length;
  let best = { cost: Infinity };
  for (const gap of gaps) {
    for (const angle of gap < best.cost ? ANGLES : []) {
      const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
      const x = clamp(point[0] + dx * gap + ((clamp(2 * dx, -1, 1) - 1) * width) / 2, area.left + 2, area.right + 8 - width);
      const y = clamp(point[1] + dy * gap + ((clamp(2 * dy, -1, 1) - 1) * height) / 2, 1, area.bottom - height - 1);
      const box = { x, y, width, height }, room = { x: x - 2, y: y - 1, width: width + 4, height: height + 2 };
      const end = nearest(room, point), away = distance(point, end);
      const leader = away > 16 && [point.map((start, i) => start + (7 * (end[i] - start)) / away), end];
      let clash = COST.label * count(taken.labels, (other) => overlap(room, other)) + COST.rim * taken.onRim(room)
        + COST.line * (count(taken.lines, (line) => cuts(line, room)) + count(taken.labels, (other) => leader && cuts(leader, other)));
      if (clash + away < best.cost) clash += COST.mark * Math.min(count(taken.marks, (mark) => overlap(box, mark)), 5);
      const cost = clash + away + COST.crossing * count(taken.lines, (line) => leader && cross(leader, line));
      if (cost < best.cost - 2) best = { box, leader, clash, cost };
    }
  }
  return best;
}

// Places for the labels in this order, each out of the way of those before it.
function arranged(area, taken, labels) {
  const now = { ...taken, labels: [], lines: [...taken.lines] };
  return labels.map(({ node, point, size, needed }) => {
    const place = cheapest(area, now, point, size, needed ? GAPS : GAPS.slice(0, 3)), kept = needed || place.clash <= COST.rim;
    if (kept) now.labels.push(place.box);
    if (kept && place.leader) now.lines.push(place.leader);
    return { node, size, kept, ...place };
  });
}

// Each of `wanted` has a point, a text and a style. One that is `needed` is always written; any other, if there is room.
function writeLabels(area, wanted, spots, lines, onRim) {
  const taken = { lines, onRim, marks: spots.map(([x, y]) => ({ x: x - 7, y: y - 7, width: 14, height: 14 })) };
  const labels = wanted.map(({ text, style, ...rest }) => {
    const node = label(area.svg, 0, 0, "", `label ${style}`, "start");
    const rows = text.split(area.right < 450 ? /(?<=; |scale: |, (?=.* away))/ : /(?<=; )/);
    rows.forEach((row, i) => write(draw(node, "tspan", { x: 0, y: `${1.25 * i}em` }), row));
    return { node, ...rest };
  }).map((each) => ({ ...each, size: each.node.getBBox() }));
  const [needed, others] = [true, false].map((sort) => labels.filter((each) => each.needed === sort));
  let best = { cost: Infinity };
  for (const order of [needed, needed.toReversed()]) { // a label may wall in a later one, so each gets to be first
    for (let first = 0; first < needed.length && best.cost > GOOD_ENOUGH * needed.length; first++) {
      const places = arranged(area, taken, [...order.slice(first), ...order.slice(0, first), ...others]);
      const cost = places.slice(0, needed.length).reduce((sum, place) => sum + place.cost, 0);
      if (cost < best.cost) best = { places, cost };
    }
  }
  for (const { node, size, kept, box, leader } of best.places) {
    if (!kept) node.remove();
    else node.setAttribute("transform", `translate(${box.x} ${box.y - size.y})`);
    if (kept && leader) segment(area.svg, ...leader, `outline ${node.classList}`.replace("label", "leader"));
  }
}
