// Iterative filtering in plain JavaScript, speaking version 1 of the protocol in spec/protocol.md.
"use strict";

const sum = (values) => values.reduce((total, x) => total + x, 0);
const dot = (a, b) => sum(a.map((x, i) => x * b[i]));
const largest = (values) => values.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
const transpose = (rows) => rows[0].map((_, j) => rows.map((row) => row[j]));
const indexOfMax = (values) => values.reduce((best, x, i) => (x > values[best] ? i : best), 0);

// The top eigenpair of a symmetric matrix, by Jacobi's rotations.
function topEigenpair(A) {
  const k = A.length;
  const V = A.map((row, i) => row.map((_, j) => (i === j ? 1 : 0)));
  const negligible = 1e-17 * sum(A.map((row, i) => row[i]));
  const rotate = (a, b, c, s) => {
    for (let i = 0; i < k; i++) [a[i], b[i]] = [c * a[i] - s * b[i], s * a[i] + c * b[i]];
  };
  for (let rotated = true; rotated; ) {
    rotated = false;
    for (let p = 0; p < k; p++) {
      for (let q = p + 1; q < k; q++) {
        if (Math.abs(A[p][q]) <= negligible) continue;
        const angle = Math.atan((2 * A[p][q]) / (A[q][q] - A[p][p])) / 2;
        const [c, s] = [Math.cos(angle), Math.sin(angle)];
        rotate(A[p], A[q], c, s);
        rotate(V[p], V[q], c, s);
        for (const row of A) [row[p], row[q]] = [c * row[p] - s * row[q], s * row[p] + c * row[q]];
        A[p][q] = A[q][p] = 0;
        rotated = true;
      }
    }
  }
  const top = indexOfMax(A.map((row, i) => row[i]));
  return [A[top][top], V[top]];
}

// The rows x_i − μ_w in units of `unit`, and 0 for removed rows. Halves cannot overflow when subtracted.
function centred(X, w, share) {
  const anchor = X[indexOfMax(w)];
  const halves = X.map((row, i) => row.map((x, j) => (w[i] > 0 ? x / 2 - anchor[j] / 2 : 0)));
  const unit = largest(halves.map((row, i) => Math.sqrt(share[i]) * largest(row))) || 1;
  const rows = halves.map((row) => row.map((x) => x / unit));
  const offset = transpose(rows).map((column) => dot(column, share));
  return [rows.map((row, i) => row.map((x, j) => (w[i] > 0 ? x - offset[j] : 0))), unit];
}

function robustMean({ X, sigma, threshold }) {
  let w = X.map(() => 1 / X.length);
  const steps = [];
  for (;;) {
    const W = sum(w);
    const share = w.map((x) => x / W);
    const [D, unit] = centred(X, w, share);
    const Y = D.map((row, i) => row.map((x) => Math.sqrt(share[i]) * x));
    const tall = X.length >= X[0].length;
    const lines = tall ? transpose(Y) : Y; // the smaller Gram matrix has the same top eigenvalue
    const [lambda, u] = topEigenpair(lines.map((a) => lines.map((b) => dot(a, b))));
    if (Math.sqrt(lambda) * unit <= (Math.sqrt(threshold) * sigma) / 2) {
      return { mean: transpose(X).map((column) => dot(column, share)), weights: w, steps };
    }
    const v = tall ? u : transpose(Y).map((column) => dot(column, u));
    const projections = D.map((row) => dot(row, v));
    const most = largest(projections);
    w = w.map((x, i) => (1 - (projections[i] / most) ** 2) * x);
    steps.push({ direction: v, weights: w });
  }
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    const answer = request.version === 1 ? robustMean(request) : { error: `unknown version ${request.version}` };
    console.log(JSON.stringify({ id: request.id, ...answer }));
  });
