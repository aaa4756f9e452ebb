// One player's board, drawn as 25 squares. The same board serves a player, a spectator and a replay.

import { html } from "/static/backtalk_play/dom.js";

const SQUARES = [..."ABCDE"].flatMap((row) => [1, 2, 3, 4, 5].map((column) => row + column));
export const GATES = {
  A1: ["petals", "points", "yellow"],
  A5: ["round", "yellow", "pink"],
  E1: ["points", "pink", "six sections"],
  E5: ["round", "petals", "six sections"],
};
export const ARROWS = { Up: "↑", Down: "↓", Left: "←", Right: "→" };

export const art = (gate) =>
  html("img", { src: new URL(`gate-${gate}.svg`, import.meta.url), alt: `Gate ${gate}: ${GATES[gate].join(", ")}` });

const arrowsOf = (letters) => Object.keys(ARROWS).filter((word) => letters.includes(word[0])).map((word) => ARROWS[word]).join("");

/** `steps` are the actions to light, and `take` makes them buttons. `truth` shows the goal and every direction. */
export function zone(runner, { steps = [], take, found = {}, truth, trail = runner.trail } = {}) {
  const items = truth?.items ?? found;
  const square = (name) => {
    const step = steps.find((one) => one.target === name);
    const marks = {
      gate: name in GATES,
      here: name === runner.square,
      lit: step,
      trodden: trail.includes(name),
      visited: runner.visited.includes(name),
      goal: name === truth?.goal,
      stray: name === runner.astray,
    };
    const attributes = { class: `square ${Object.keys(marks).filter((mark) => marks[mark]).join(" ")}` };
    const contents = [
      marks.gate && art(name),
      html("span", { class: "name" }, name, marks.visited && " ✓"),
      truth && !marks.gate && !marks.here && html("span", { class: "ways" }, arrowsOf(truth.ways[name])),
      step && html("span", { class: "arrow" }, ARROWS[step.label]),
      marks.stray && html("span", { class: "arrow" }, "✕"),
      marks.here && html("span", { class: "piece" }, runner.player),
      items[name] && html("span", { class: "item" }, items[name]),
      marks.goal && html("span", { class: "flag" }, "goal"),
    ];
    return step && take
      ? html("button", { ...attributes, "aria-label": `${step.label} to ${name}`, onclick: () => take(step) }, contents)
      : html("div", attributes, contents);
  };
  return html("div", { class: "zone", role: "group", "aria-label": `Player ${runner.player} is on ${runner.square}` }, SQUARES.map(square));
}
