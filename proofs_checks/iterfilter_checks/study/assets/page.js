// The claims beside the pictures, and the control that moves through the steps.

const run = JSON.parse(byId("data").textContent);
const slider = byId("slider"), last = run.frames.length - 1;
const unfolded = new Set([run.open]);

const BADGES = {
  holds: ["✓ holds", ""],
  "holds within rounding": ["✓ to rounding", ""],
  "holds anyway": ["✓ holds anyway", "quiet"],
  "does not apply": ["– does not apply", "quiet"],
  undecided: ["? undecided", "quiet"],
  FAILS: ["✗ fails", "fails"],
};

const addStatus = (parent, { status }) => add(parent, "span", `status ${BADGES[status][1]}`, BADGES[status][0]);

function addNumbers(parent, line) {
  for (const [compared, sides, margin] of line.parts) {
    add(add(parent, "div", "sides", `${compared && `${compared}: `}${sides} `), "span", "margin", `margin ${margin}`);
  }
  const verdict = add(parent, "div");
  addStatus(verdict, line);
  add(verdict, "span", "why", ` ${line.remark}`);
}

function addProof(parent, frame, id) {
  const claim = run.statements[id], ofStep = claim.scope === "step";
  const symbols = Object.entries(ofStep ? frame.before : frame.after).map(([name, value]) => `${name}\u00a0=\u00a0${value}`);
  add(add(parent, "p"), "strong", "", claim.text);
  add(parent, "p", "", claim.reason);
  add(parent, "p", "why", `${ofStep ? "Before the update" : "With δ = μ_w − μ_g"}: ${symbols.join(", ")}`);
  const list = add(parent, "ol");
  for (const lineId of claim.proof.filter((lineId) => lineId in frame.lines)) {
    const item = add(list, "li");
    add(item, "div", "", run.statements[lineId].text);
    add(item, "div", "why", `${run.statements[lineId].reason} [${lineId}]`);
    addNumbers(item, frame.lines[lineId]);
  }
  if (list.children.length) add(parent, "b", "", "The claim ∎");
  addNumbers(parent, frame.lines[id]);
}

function listClaims(parent, frame, ids) {
  parent.replaceChildren();
  for (const id of ids.filter((id) => id in frame.lines)) {
    const line = frame.lines[id], claim = run.statements[id], details = add(parent, "details", "claim");
    const summary = add(details, "summary"), speaks = line.parts.length && line.status !== "does not apply";
    details.dataset.claim = id;
    details.open = unfolded.has(id);
    summary.addEventListener("click", () => (details.open ? unfolded.delete(id) : unfolded.add(id)));
    add(summary, "b", "", id);
    const [compared, sides, margin] = speaks ? line.parts[0] : [];
    add(summary, "span", speaks ? "sides" : "sides why", sides ?? line.remark);
    addStatus(summary, line);
    add(summary, "span", "lecture", claim.lecture);
    add(summary, "span", "what", (compared || claim.text) + (speaks && line.remark ? `; ${line.remark}` : ""));
    if (speaks) add(summary, "span", "margin", `margin ${margin}`);
    addProof(add(details, "div", "proof"), frame, id);
  }
}

function drawPictures() {
  if (byId("points").clientWidth < 160) return; // no room for the axes
  const frame = run.frames[slider.valueAsNumber];
  drawPoints(frame.picture, run.flat);
  drawCharts(run, frame.k);
}

function show(index) {
  slider.value = index; // the slider keeps it in range
  const at = slider.valueAsNumber, frame = run.frames[at];
  const focused = document.activeElement.closest(".claim")?.dataset.claim;
  byId("where").textContent = frame.k ? `Step ${frame.k} of ${run.steps}` : "Start";
  slider.setAttribute("aria-valuetext", byId("where").textContent);
  byId("back").setAttribute("aria-disabled", at === 0);
  byId("next").setAttribute("aria-disabled", at === last);
  byId("story").replaceChildren();
  write(byId("story"), frame.story);
  listClaims(byId("claims"), frame, run.claims);
  listClaims(byId("algorithm"), frame, run.algorithm);
  if (focused) document.querySelector(`[data-claim="${focused}"] summary`)?.focus({ preventScroll: true });
  drawPictures();
}

for (const node of document.querySelectorAll(".math")) {
  const text = node.textContent;
  node.replaceChildren();
  write(node, text);
}
slider.max = last;
slider.addEventListener("input", () => show(slider.valueAsNumber));
byId("back").addEventListener("click", () => show(slider.valueAsNumber - 1));
byId("next").addEventListener("click", () => show(slider.valueAsNumber + 1));
addEventListener("keydown", (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(slider.valueAsNumber + move);
});
byId("conformance").open = run.algorithm.includes(run.open);
drawLegend(run.frames[0].picture, run.boundName);
show(run.start);
new ResizeObserver(drawPictures).observe(byId("points"));
