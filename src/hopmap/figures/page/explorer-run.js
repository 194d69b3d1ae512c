// One run through the states, sampled from the chances that Python computed.

/** @typedef {import("./explorer-data").Data} Data */

export class Run {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.level = data.levels[data.level];
    this.state = this.previous = data.start;
    this.firstTurn = this.turn = this.steps = 0;
    /** @type {number[]} The units of the last step. */
    this.updated = [];
    this.visits = data.states.map(() => 0);
  }

  get outcomes() {
    return this.level.next[this.turn][this.state];
  }

  get hasEnded() {
    return this.level.stable.includes(this.state);
  }

  /** Count afresh, from a state. */
  restart(state = this.state) {
    this.state = this.previous = state;
    this.turn = this.firstTurn;
    this.steps = 0;
    this.updated = [];
    this.visits.fill(0);
  }

  /** @param {number} [picked] The unit, where chance would pick one. */
  step(picked) {
    const { states, turns, isRandom } = this.data;
    const due = turns[this.turn].units;
    this.updated = isRandom ? [picked ?? due[Math.floor(Math.random() * due.length)]] : due;
    this.previous = this.state;
    for (const unit of this.updated) {
      const { flips } = this.level.updates[states[this.previous].units[unit].update];
      if (Math.random() < flips) this.state = states[this.state].units[unit].flipped;
    }
    this.steps += 1;
    this.turn = (this.turn + 1) % turns.length;
    if (this.turn === this.firstTurn) this.visits[this.state] += 1;
  }

  /**
   * A translated word or sentence, with its holes filled.
   * @param {string} name
   * @param {string[]} values
   */
  word(name, ...values) {
    return this.data.words[name].replace(/\{(\d)\}/g, (_, at) => values[at]);
  }

  /** @param {number} count */
  counted(count) {
    return String(count).replace(/\B(?=(\d{3})+$)/g, this.data.thousands);
  }
}
