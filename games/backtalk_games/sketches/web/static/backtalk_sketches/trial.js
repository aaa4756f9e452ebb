// A play that only this page knows of. The server works out each step, and the clocks run here.

const TICK = "ui_tick";
const TIMEOUT = "ui_timeout";

/** `step(state, events)` gives the next moment or null. `show(screen, moment)` is called after every change. `spoken(events)` labels an input. */
export function createTrial(step, spoken, show) {
  let history = [];
  let started = false;
  let queue = Promise.resolve();
  let round = 0; // Changes with each restart or undo, so that a late answer is dropped.
  const clocks = { [TICK]: {}, [TIMEOUT]: {} };

  const ending = ({ outcome, possible }) => outcome?.text ?? (possible.length ? "" : "nothing left to do");

  function wind(input, wait) {
    const clock = clocks[input];
    if (wait === clock.wait) return;
    clearTimeout(clock.timer);
    Object.assign(clock, { wait, id: wait && `${round}-${history.length}` });
    if (!wait) return;
    clock.timer = setTimeout(() => {
      clock.id = null;
      if (input === TICK) clock.wait = null;
      give(input);
    }, wait);
  }

  function update() {
    const moment = history.at(-1);
    const { board } = moment;
    const over = ending(board);
    const running = started && !over;
    wind(TICK, running && TICK in board.inputs ? board.ticker : null);
    wind(TIMEOUT, running ? board.timer : null);
    const clicks = Object.keys(board.inputs).filter((input) => !(input in clocks));
    const actions = started
      ? clicks.map((input) => ({ id: input, kind: "input", target: input, label: spoken(board.inputs[input]) }))
      : [{ id: "start", kind: "start", label: "Start" }];
    const clocksNow = { ticking: clocks[TICK].id, timing: clocks[TIMEOUT].id };
    const view = { ...board, ...clocksNow, turn: history.length - 1, last: moment.events ?? [], started, ending: over };
    show({ view, decisions: over ? [] : [{ actions }] }, moment);
  }

  function give(input) {
    const asked = round;
    queue = queue.then(async () => {
      if (asked !== round) return;
      const { state, board } = history.at(-1);
      const events = !ending(board) && board.inputs[input];
      const next = events && (await step(state, events));
      if (asked !== round) return;
      if (next) history.push({ ...next, events });
      update();
    });
    return queue;
  }

  function goBackTo(moments) {
    round += 1;
    history = moments;
    started = !(history.at(-1).board.ticker || history.at(-1).board.timer);
    update();
  }

  return {
    begin: (start) => goBackTo([start]),
    restart: () => goBackTo(history.slice(0, 1)),
    undo: () => goBackTo(history.slice(0, Math.max(1, history.length - 1))),
    move(_, action) {
      if (action !== "start") return give(action);
      started = true;
      update();
    },
  };
}
