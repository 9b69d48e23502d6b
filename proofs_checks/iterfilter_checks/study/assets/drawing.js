// Elements, text and marks. Text enters the page only through text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function attach(parent, node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  parent.append(node);
  return node;
}

const draw = (parent, tag, attributes = {}) =>
  attach(parent, document.createElementNS(document.querySelector(".picture").namespaceURI, tag), attributes);

// The lecture's subscripts, written after an underscore; the odd pieces of a split are the subscripts.
const SUBSCRIPT = /(?<=[μΣτwxWSKm1′̄])_(\{S_good\}|clean|bad|good|max|2η|[wgicbSηγ])(?![a-z])/;

// No line may end inside a number. A run of digits too long to be one, as in a file's name, may still break.
const NUMBER = /((?<![\w.])-?\d{1,20}(?:[.,]\d{1,20}){0,4}(?:e[-+]?\d{1,4})?(?!\d))/;

function writeNumbers(node, text) {
  text.split(NUMBER).forEach((piece, i) => {
    (i % 2 ? attach(node, document.createElement("span"), { class: "number" }) : node).append(piece);
  });
}

function write(node, text) {
  text.split(SUBSCRIPT).forEach((piece, i) => {
    const inDrawing = node instanceof SVGElement;
    if (i % 2 === 0) return inDrawing ? node.append(piece) : writeNumbers(node, piece);
    const small = inDrawing ? draw(node, "tspan", { "baseline-shift": "sub", "font-size": "75%" }) : add(node, "sub");
    write(small, piece.replace(/[{}]/g, ""));
  });
  return node;
}

function rewrite(node, text) {
  node.replaceChildren();
  write(node, text);
}

const add = (parent, tag, style = "", text = "") =>
  write(attach(parent, document.createElement(tag), style ? { class: style } : {}), text);

const label = (parent, x, y, text, style = "", anchor = "middle") =>
  write(draw(parent, "text", { x, y, class: style, "text-anchor": anchor }), text);

const segment = (parent, [x1, y1], [x2, y2], style) => draw(parent, "line", { x1, y1, x2, y2, class: style });

const SHAPES = {
  circle: (r) => `m${-r},0 a${r},${r} 0 1 0 ${2 * r},0 a${r},${r} 0 1 0 ${-2 * r},0`,
  triangle: (r) => `m0,${-1.4 * r} l${1.21 * r},${2.1 * r} h${-2.42 * r} z`,
  square: (r) => `m${-0.8 * r},${-0.8 * r} h${1.6 * r} v${1.6 * r} h${-1.6 * r} z`,
  diamond: (r) => `m0,${-r} l${r},${r} l${-r},${r} l${-r},${-r} z`,
  star: (r) => [0, 1, 2, 3, 4].map((i) => [Math.sin(0.8 * Math.PI * i), -Math.cos(0.8 * Math.PI * i)])
    .map(([x, y], i, all) => (i ? `l${r * (x - all[i - 1][0])},${r * (y - all[i - 1][1])}` : `m0,${-r}`)).join(" ") + " z",
  plus: (r) => `m${-r},0 h${2 * r} m${-r},${-r} v${2 * r}`,
  cross: (r) => `m${-r},${-r} l${2 * r},${2 * r} m0,${-2 * r} l${-2 * r},${2 * r}`,
};

const shape = (parent, name, [x, y], r, style) => draw(parent, "path", { d: `M${x},${y} ${SHAPES[name](r)}`, class: style });

function arrow(parent, from, to, style) {
  const angle = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  segment(parent, from, to, `stroke ${style}`);
  draw(parent, "path", { d: "M3,0 l-10,-4.5 v9 z", transform: `translate(${to}) rotate(${angle})`, class: `solid ${style}` });
}

// About `count` round numbers from low to high.
function ticks(low, high, count, least = 0) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(least, power * [1, 2, 5, 10].find((factor) => factor * power >= 0.8 * rough));
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, i) => (first + i) * gap);
}

function decimal(x) {
  const rounded = Number(x.toPrecision(6)), size = Math.abs(rounded);
  return (size >= 1e5 || (size && size < 1e-3) ? rounded.toExponential() : String(rounded)).replace("+", "");
}

// Clear a drawing, and give the rectangle that its axes enclose, in pixels.
function canvas(id, left, top = 10) {
  const svg = byId(id), { width, height } = svg.getBoundingClientRect();
  svg.replaceChildren();
  return { svg, left, top, right: width - 10, bottom: height - 37 };
}

// Ticks are pairs of a position in pixels and a text.
function axes({ svg, left, right, top, bottom }, xTicks, yTicks, xName, yName) {
  for (const [x, text] of xTicks) {
    segment(svg, [x, top], [x, bottom], "grid");
    label(svg, x, bottom + 15, text, "soft");
  }
  for (const [y, text] of yTicks) {
    segment(svg, [left, y], [right, y], "grid");
    label(svg, left - 6, y + 4, text, "soft", "end");
  }
  draw(svg, "path", { d: `M${left},${top} V${bottom} H${right}`, class: "outline soft" });
  label(svg, (left + right) / 2, bottom + 30, xName, "soft");
  label(svg, -(top + bottom) / 2, 11, yName, "soft").setAttribute("transform", "rotate(-90)");
}
