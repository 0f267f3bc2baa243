/**
 * A map that keeps only the entries that were set most recently.
 * @template Key, Value
 * @extends {Map<Key, Value>}
 */
export class RecentMap extends Map {
  #most;

  /** @param {number} most */
  constructor(most) {
    super();
    this.#most = most;
  }

  /**
   * @param {Key} key
   * @param {Value} value
   */
  set(key, value) {
    this.delete(key);
    if (this.size >= this.#most) this.delete(/** @type {Key} */ (this.keys().next().value));
    return super.set(key, value);
  }
}
