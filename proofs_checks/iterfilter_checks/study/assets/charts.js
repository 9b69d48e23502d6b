// The three charts over the steps. A scale maps a value to a height from 0 to 1, and names its own ticks.

function linearScale(values) {
  const high = 1.1 * Math.max(...values) || 1;
  return { name: "mass", height: (value) => value / high, ticks: ticks(0, high, 4).map((value) => [value, decimal(value)]) };
}

// Values are logarithms, and null is 0, which gets a place below the rest. Over many decades the scale is compressed
// away from `focus`, so that the crossing of a threshold stays visible beside a value of 1e600.
function logScale(values, focus) {
  const known = values.filter((value) => value !== null), floor = known.length < values.length ? 0.14 : 0;
  if (!known.length) known.push(0);
  const [low, most] = [Math.min(...known) - 0.15, Math.max(...known)], wide = most - low > 8;
  const middle = Math.round(focus ?? low), high = most + (wide ? 0.2 * (most - middle) : 0.15);
  const bend = wide ? (value) => Math.asinh(3 * (value - (focus ?? low))) : (value) => value;
  const height = (value) => (value === null ? 0 : floor + ((1 - floor) * (bend(value) - bend(low))) / (bend(high) - bend(low)));
  const exponents = wide
    ? [0, 600, 300, 100, 30, 10, 3, 1].flatMap((gap) => [gap, -gap].map((signed) =>
      gap < 10 ? middle + signed : 10 * Math.round((middle + signed) / 10)))
    : Array.from({ length: 11 }, (_, i) => Math.floor(low) + i);
  const candidates = (high - low < 2.5 ? [1, 3] : [1]).flatMap((digit) => exponents.map((exponent) =>
    [exponent + Math.log10(digit), Math.abs(exponent) < 4 ? decimal(digit * 10 ** exponent) : `${digit}e${exponent}`]));
  if (high - low < 0.9) {
    const exponent = Math.floor(low), round = ticks(10 ** (low - exponent), 10 ** (high - exponent), 4);
    candidates.splice(0, Infinity, ...round.map((digits) =>
      [exponent + Math.log10(digits), Math.abs(exponent) < 4 ? decimal(digits * 10 ** exponent) : `${decimal(digits)}e${exponent}`]));
  }
  const chosen = floor ? [[null, "0"]] : [];
  for (const tick of candidates) {
    const crowded = chosen.some(([other]) => Math.abs(height(other) - height(tick[0])) < 0.12);
    if (low <= tick[0] && tick[0] <= high && !crowded) chosen.push(tick);
  }
  return { name: wide ? "log, compressed" : "log scale", height, ticks: chosen };
}

function drawChart(id, run, k, makeScale, level, curves) {
  const area = canvas(id, 62, 26), { svg } = area;
  const samples = (key) => run.series.filter((sample) => key in sample);
  const scale = makeScale([level.value, ...curves.flatMap(({ key }) => samples(key).map((sample) => sample[key]))], level.value);
  const x = (step) => area.left + 9 + (step / (run.steps || 1)) * (area.right - area.left - 18);
  const y = (value) => area.bottom - 5 - scale.height(value) * (area.bottom - area.top - 5);
  const steps = ticks(0, run.steps || 0.5, 4, 1).map((step) => [x(step), String(step)]);

  svg.setAttribute("aria-label", `${curves.map(({ name }) => name).join(" and ")} against ${level.name}, step by step`);
  segment(svg, [x(k), area.top], [x(k), area.bottom], "cursor");
  axes(area, steps, scale.ticks.map(([value, text]) => [y(value), text]), "after step", scale.name);
  segment(svg, [area.left, y(level.value)], [area.right, y(level.value)], "stroke dashed truth");
  let legend = 14;
  for (const { key, name, mark, style, line = "" } of curves) {
    const group = draw(svg, "g", { class: style }), at = (sample) => [x(sample.k), y(sample[key])];
    draw(group, "polyline", { points: samples(key).map(at).join(" "), class: `stroke ${line}` });
    const gap = Math.ceil(run.series.length / 12), fill = line ? "hollow" : "solid";
    samples(key).forEach((sample, i) => {
      if (i % gap === 0 || sample.k === k) shape(group, mark, at(sample), sample.k === k ? 5 : 3.2, fill);
    });
    shape(group, mark, [legend, 10], 4, fill);
    legend += label(group, legend + 9, 14, name, "", "start").getBBox().width + 22;
  }
  segment(svg, [legend - 5, 10], [legend + 11, 10], "stroke dashed truth");
  label(svg, legend + 15, 14, level.name, "truth", "start");
}

function drawCharts(run, k) {
  drawChart("mass", run, k, linearScale, { name: "η", value: run.levels.eta }, [
    { key: "b", name: "bad, b", mark: "triangle", style: "bad" },
    { key: "c", name: "clean, c", mark: "circle", style: "clean" },
  ]);
  drawChart("variance", run, k, logScale, { name: "C", value: run.levels.C }, [
    { key: "lambda", name: "λ = ‖Σ_w‖", mark: "square", style: "" },
  ]);
  drawChart("error", run, k, logScale, { name: run.boundName, value: run.levels.bound }, [
    { key: "error", name: "error", mark: "diamond", style: "" },
    { key: "lemma", name: "Main Lemma", mark: "square", style: "soft", line: "dotted" },
  ]);
}
