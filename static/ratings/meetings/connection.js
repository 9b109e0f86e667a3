// The page's connection to the server: it polls for the meeting's state and posts actions.

const POLL_MS = 1000;
const TIMEOUT_MS = 10000;
const OFFLINE = "The server cannot be reached. This page will catch up by itself.";

export class Connection {
  #version = -1;

  constructor(csrf, onState, onTrouble) {
    Object.assign(this, { csrf, onState, onTrouble });
  }

  async listen() {
    for (;;) {
      await this.#poll();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  // Returns why the action was not taken, or "".
  async act(action, fields) {
    // Signing in again in another tab replaces the token, and the cookie has the new one.
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? this.csrf;
    const post = { method: "POST", headers: { "X-CSRFToken": token }, body: new URLSearchParams(fields) };
    const problem = await this.#send(`${action}/`, post).catch(
      () => "The server did not confirm that. Try again when it is back.",
    );
    if (problem) await this.#poll();
    return problem;
  }

  async #poll() {
    this.onTrouble(await this.#send(`state/?since=${this.#version}`).catch(() => OFFLINE));
  }

  async #send(url, options) {
    const reply = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (reply.status === 204) return "";
    const body = await reply.json();
    if (!reply.ok) return body.detail;
    // A slow poll can arrive after the reply to a later action.
    if (body.version > this.#version) {
      this.onState(body);
      this.#version = body.version;
    }
    return "";
  }
}
