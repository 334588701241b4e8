import { complaint } from "../page.js";

/** Asks a worker one question at a time, so that a slow worker gets fewer questions and not a queue of them. */
export class Errand {
  #pending: Promise<void> | null = null;

  get isOut(): boolean {
    return this.#pending !== null;
  }

  /** Does nothing while the last one is out. */
  send(run: () => Promise<void>): void {
    this.#pending ??= run()
      .catch(complaint("Something went wrong"))
      .finally(() => (this.#pending = null));
  }

  async finish(): Promise<void> {
    await this.#pending;
  }
}
