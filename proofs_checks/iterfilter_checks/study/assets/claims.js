// The claims at one step, each of which opens into its proof.

const BADGES = {
  holds: ["✓ holds", ""],
  "holds within rounding": ["✓ to rounding", ""],
  "holds anyway": ["✓ holds anyway", "quiet"],
  "does not apply": ["– does not apply", "quiet"],
  undecided: ["? undecided", "quiet"],
  FAILS: ["✗ fails", "fails"],
};

const addStanding = (parent, { standing }) => add(parent, "span", `standing ${BADGES[standing][1]}`, BADGES[standing][0]);

function addLine(list, run, id, line, style = "", when = "") {
  const item = add(list, "li", style);
  item.dataset.line = id;
  add(item, "div", "", run.statements[id].text);
  add(item, "div", "why", `${run.statements[id].reason} [${id}]`);
  for (const [compared, sides, margin] of line.parts) {
    add(add(item, "div", "sides", `${compared && `${compared}: `}${sides} `), "span", "margin", `margin ${margin}`);
  }
  const verdict = add(item, "div");
  addStanding(verdict, line);
  add(verdict, "span", "why", ` ${[when, line.remark].filter(Boolean).join(": ")}`);
}

function addProof(parent, run, frame, id) {
  const claim = run.statements[id], ofStep = claim.scope === "step", values = ofStep ? frame.before : frame.after;
  add(add(parent, "p"), "strong", "", claim.text);
  if (claim.given) add(parent, "p", "why", `Given: ${claim.given}.`);
  const symbols = add(parent, "details"), named = (name) => (name in values ? `${name}\u00a0=\u00a0${values[name]}` : name);
  const figures = claim.symbols.filter((name) => name in values).map(named).join(", ");
  add(symbols, "summary", "why", `The symbols${ofStep ? ", before the update" : ""}${figures && `: ${figures}`}`);
  const meanings = add(symbols, "dl");
  for (const name of claim.symbols) {
    add(meanings, "dt", "", name);
    add(meanings, "dd", "", run.meanings[name]);
  }
  for (const { title, lines, end, shortfall } of claim.arguments) {
    add(parent, "h3", "", title);
    const list = add(parent, "ol");
    for (const [lineId, earlier] of lines) {
      const line = (earlier ? frame.earlier : frame.lines)[lineId];
      if (line) addLine(list, run, lineId, line, "", earlier ? "before the step" : "");
    }
    addLine(list, run, end, frame.lines[end], shortfall ? "so" : "end");
    if (shortfall) add(parent, "p", "", shortfall);
  }
}

// `unfolded` holds the ids that the reader has opened, so that they stay open from step to step.
function listClaims(parent, run, frame, ids, unfolded) {
  parent.replaceChildren();
  for (const id of ids.filter((id) => id in frame.lines)) {
    const line = frame.lines[id], claim = run.statements[id], details = add(parent, "details", "claim");
    const summary = add(details, "summary"), speaks = line.parts.length && line.standing !== "does not apply";
    details.dataset.claim = id;
    details.open = unfolded.has(id);
    summary.addEventListener("click", () => (details.open ? unfolded.delete(id) : unfolded.add(id)));
    add(summary, "b", "", id);
    const [compared, sides, margin] = speaks ? line.parts[0] : [];
    add(summary, "span", speaks ? "sides" : "sides why", sides ?? line.remark);
    addStanding(summary, line);
    add(summary, "span", "place", claim.place);
    add(summary, "span", "what", (compared || claim.text) + (speaks && line.remark ? `; ${line.remark}` : ""));
    if (speaks) add(summary, "span", "margin", `margin ${margin}`);
    addProof(add(details, "div", "proof"), run, frame, id);
  }
}
