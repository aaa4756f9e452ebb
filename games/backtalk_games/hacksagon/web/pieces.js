// Hacksagon's pictures, each centred on the origin. Every player has a shape as well as a colour.

import { svg } from "/static/backtalk_play/dom.js";

const ICONS = {
  shop: "M-12-9h4l3 14h13l3-10H-7M-3 10h.1M6 10h.1",
  shredder: "M-7-2v-10h10l4 4v6M-12-2h24v5h-24ZM-7 7v4M-2.3 7v6M2.3 7v4M7 7v6",
  event: "M-6-5a6 6 0 1 1 9 5c-2 1-3 2-3 5M0 11h.1",
  base: "M-6 12v-24M-6-11h16l-4 5 4 5h-16",
  grey: "M-2-9l11 3-4 15-11-3ZM-5-7l-5 1 3 14",
  passkey: "M-2 0a5 5 0 1 1-10 0 5 5 0 0 1 10 0h14v5M7 0v4",
  crypto: "M0-11 9.5-5.5v11L0 11l-9.5-5.5v-11ZM3-3a4 4 0 1 0 0 6",
  reward: "M0-11 3.2-3.7 11-3 5 2.2 6.8 10 0 6l-6.8 4L-5 2.2-11-3l7.8-.7Z",
  firewall: "M0-11 10-7v7c0 6-5 9-10 12-5-3-10-6-10-12v-7Z",
  virus: "M7 0A7 7 0 1 1-7 0 7 7 0 0 1 7 0h5M-7 0h-5M0 7v5M0-7v-5M5 5l3 3M-5-5l-3-3M5-5l3-3M-5 5l-3 3",
};
const HOODS = [
  "M0-17C11-15 16-4 15 7q-1 8-15 9Q-14 15-15 7C-16-4-11-15 0-17Z",
  "M-10-15h20q5 0 5 5v21q0 4-5 4h-20q-5 0-5-4v-21q0-5 5-5Z",
  "M0-19 18-3 11 15h-22l-7-18Z",
  "M-15-18-5-13H5l10-5V6q-1 9-15 10Q-14 15-15 6Z",
];

export const playerOf = (seat) => Number(seat.split(" ")[1]);

export const symbol = (name) => svg("path", { class: `symbol ${name}`, d: ICONS[name] });

export const hacker = (player, number) =>
  svg(
    "g",
    { class: `hacker player-${player}` },
    svg("path", { class: "hood", d: HOODS[player - 1] }),
    svg("rect", { class: "visor", x: -9, y: -9, width: 18, height: 6.5, rx: 3.2 }),
    svg("path", { class: "eyes", d: "M-5-5.7h2M3-5.7h2" }),
    number && svg("text", { y: 11.5 }, number),
  );

/** A picture for a line of text, which must say the same in words. */
const inline = (picture, size = 28) =>
  svg("svg", { class: "inline", viewBox: `${-size / 2} ${-size / 2} ${size} ${size}`, "aria-hidden": "true" }, picture);

export const icon = (name) => inline(symbol(name));
export const portrait = (player, number) => inline(hacker(player, number), 40);
