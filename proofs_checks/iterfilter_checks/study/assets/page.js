// The control that moves through the steps, and what each step puts on the page.

const { run, failure } = JSON.parse(byId("data").textContent);
const slider = byId("slider"), unfolded = new Set([run?.pinned]);

function whenResized(id, paint) {
  new ResizeObserver(() => byId(id).clientWidth < 160 || paint()).observe(byId(id)); // less leaves no room for the axes
}

function drawPictures() {
  const frame = run.frames[slider.valueAsNumber];
  drawPoints("points", frame.picture);
  drawCharts(run, frame.k);
}

function show(index) {
  slider.value = index; // the slider keeps it in range
  const at = slider.valueAsNumber, frame = run.frames[at];
  const focused = document.activeElement.closest(".claim")?.dataset.claim;
  byId("where").textContent = frame.k ? `Step ${frame.k} of ${run.steps}` : "Start";
  slider.setAttribute("aria-valuetext", byId("where").textContent);
  byId("back").setAttribute("aria-disabled", at === 0);
  byId("next").setAttribute("aria-disabled", at === run.frames.length - 1);
  rewrite(byId("story"), frame.story);
  rewrite(byId("caption"), frame.table.caption);
  byId("table").replaceChildren();
  for (const cells of frame.table.rows) {
    const row = add(byId("table"), "tr");
    for (const cell of cells) add(row, "td", "", cell);
  }
  listClaims(byId("pinned"), run, frame, [run.pinned], unfolded);
  for (const [list, ids] of Object.entries(run.lists)) {
    listClaims(byId(list), run, frame, ids.filter((id) => id !== run.pinned), unfolded);
  }
  if (focused) document.querySelector(`[data-claim="${focused}"] summary`)?.focus({ preventScroll: true });
  drawPictures();
}

// The address keeps the step, so that a reload or a link comes back to it.
function move(index) {
  show(index);
  history.replaceState(null, "", `#step-${run.frames[slider.valueAsNumber].k}`);
}

function showAddressed() {
  const index = run.frames.findIndex((frame) => location.hash === `#step-${frame.k}`);
  show(index < 0 ? run.start : index);
}

for (const node of document.querySelectorAll(".math")) rewrite(node, node.textContent);
if (failure) {
  drawLegend("answer-legend", failure.picture);
  drawPoints("answer", failure.picture);
  whenResized("answer", () => drawPoints("answer", failure.picture));
}
if (run) {
  slider.max = run.frames.length - 1;
  slider.addEventListener("input", () => move(slider.valueAsNumber));
  byId("back").addEventListener("click", () => move(slider.valueAsNumber - 1));
  byId("next").addEventListener("click", () => move(slider.valueAsNumber + 1));
  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(slider.valueAsNumber + by);
  });
  addEventListener("hashchange", showAddressed);
  drawLegend("legend", run.frames[0].picture);
  showAddressed();
  whenResized("points", drawPictures);
}
