// The optional part of the screen, which stays folded until it is wanted.

import { html } from "../backtalk/dom.js";
import { reencode } from "../backtalk/photo.js";
import { chip, chips, chooser, quiet, textField } from "./controls.js";
import { minutesOf, same } from "./draft.js";

const NOTE_CHARACTERS = 20_000;
/** A photo waits with its result in the browser's storage, which holds only a few megabytes. */
const PHOTO_BYTES = 250_000;

async function smallPhoto(file) {
  let blob;
  for (let side = 1600; !blob || blob.size > PHOTO_BYTES; side *= 0.75) blob = await reencode(file, side);
  return btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}

const localDay = (time) => new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
const labelled = (label, ...children) => html("div", { class: "field" }, html("span", {}, label), chips(label, children));

/** The timer keeps only when it began, so a locked screen or a closed page does not stop it. */
export function timer({ draft, change }) {
  const toggle = () =>
    change(() => {
      if (draft.timedSince) [draft.minutes, draft.timedSince] = [String(minutesOf(draft, Date.now())), null];
      else draft.timedSince = Date.now();
    });
  return html("button", { type: "button", class: "timer", "data-id": "timer", "aria-pressed": String(Boolean(draft.timedSince)), onclick: toggle }, timerText(draft));
}

export function timerText(draft) {
  if (!draft.timedSince) return draft.minutes ? `▸ ${draft.minutes} min` : "▸ Timer";
  const seconds = Math.floor((Number(draft.minutes) || 0) * 60 + Math.max(Date.now() - draft.timedSince, 0) / 1000);
  return `■ ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function photoField({ draft, change, complain }) {
  const take = async ({ target }) => {
    const photo = await smallPhoto(target.files[0]).catch(() => "");
    if (photo) change(() => (draft.photo = photo));
    else complain("That file is not a picture that this browser can read.");
  };
  if (!draft.photo) return html("label", { class: "button photo" }, "Add a photo", html("input", { type: "file", accept: "image/*", onchange: take }));
  return html("div", { class: "row" }, html("img", { src: `data:image/jpeg;base64,${draft.photo}`, alt: "The photo" }), quiet("Remove the photo", () => change(() => (draft.photo = ""))));
}

function dayField({ draft, keep }) {
  const played = () => new Date(draft.played_at || Date.now());
  const setDay = (text) => {
    const [year, month, day] = text.split("-").map(Number);
    if (year >= 1000 && year < 3000) keep(() => (draft.played_at = new Date(played().setFullYear(year, month - 1, day)).toISOString()));
  };
  return textField("Played on", localDay(played()), setDay, { type: "date", maxlength: null });
}

function ownFields({ draft, change, view }) {
  const kinds = { extras: "A field of the game", seatFields: "A field of each player", categories: "A score category" };
  const add = ({ label }) =>
    change(() => {
      if (!Object.keys(kinds).some((kind) => draft[kind].some((name) => same(name, label)))) draft[view.adding].push(label);
      view.adding = "";
    });
  const kind = ([key, label]) => chip(label, view.adding === key, () => change(() => (view.adding = view.adding === key ? "" : key), "new Its name"));
  return [labelled("Keep track of more", chip("Cards", draft.hasCards, () => change(() => (draft.hasCards = !draft.hasCards))), Object.entries(kinds).map(kind)), view.adding && chooser({ label: "Its name", choices: [], choose: add })];
}

/** `screen` is {setup, draft, habits, view, change, keep, complain}. */
export function details(screen) {
  const { setup, draft, habits, view, change, keep } = screen;
  const { fun, where } = habits;
  const own = (label, name, more) => textField(label, draft[name], (text) => keep(() => (draft[name] = text)), more);
  const custom = (label, name, offered) => textField(label, draft.fields[name] ?? "", (text) => keep(() => (draft.fields[name] = text)), { offered });
  const option = (label, holder, name, value = label) => chip(label, holder[name] === value, () => change(() => (holder[name] = holder[name] === value ? "" : value)));
  const typeMinutes = (text) => keep(() => ([draft.minutes, draft.timedSince] = [text.replace(",", ".").trim(), null]));
  const day = draft.played_at && localDay(new Date(draft.played_at)) !== localDay(new Date()) && new Date(draft.played_at).toLocaleDateString(undefined, { dateStyle: "medium" });
  const said = [day, draft.fields[where.name], draft.pilot && "a pilot"].filter(Boolean).join(" · ");
  const opened = (event) => (event.preventDefault(), change(() => (view.more = !view.more)));
  return html(
    "details",
    { class: "card", open: view.more },
    html("summary", { "data-id": "more", onclick: opened }, `Minutes, fun, note${setup.no_photos ? "" : ", photo"}…`, said && html("span", { class: "muted small" }, ` ${said}`)),
    view.more &&
      html(
        "div",
        { class: "stack" },
        labelled(fun.most === 5 ? "Fun, from 1 to 5" : `Fun, from 1 to ${fun.most}`, Array.from({ length: fun.most }, (_, at) => option(String(at + 1), draft.fields, fun.name))),
        own("Note", "note", { tag: "textarea", rows: 3, maxlength: NOTE_CHARACTERS }),
        !setup.no_photos && photoField(screen),
        html(
          "div",
          { class: "pairs" },
          textField("Minutes", String(draft.timedSince ? minutesOf(draft, Date.now()) : draft.minutes), typeMinutes, { inputmode: "decimal" }),
          own("Turns", "turns", { inputmode: "numeric" }),
          dayField(screen),
          custom("Where", where.name, [...new Set([...where.values, "Tabletop Simulator", "Tabletopia", "Screentop"])]),
          own("How it ended", "ending"),
          draft.extras.map((name) => custom(name, name, habits.extras.find((one) => one.name === name)?.values)),
        ),
        ownFields(screen),
        draft.hasCards && labelled("The cards were", option("dealt", draft, "cardsWere"), option("chosen", draft, "cardsWere")),
        !setup.guest && html("label", { class: "check" }, html("input", { type: "checkbox", checked: draft.pilot, onchange: ({ target }) => keep(() => (draft.pilot = target.checked)) }), "A pilot (trial run): leave it out of the figures"),
      ),
  );
}
