// Talking to the rater API. Saving is safe to repeat, so every failure but a refusal is retried.

const TIMEOUT_MS = 15000;
const LONGEST_PAUSE_MS = 5000;

export class Refusal extends Error {
  constructor(status, body) {
    super(body.detail ?? Object.values(body).flatMap(Object.values).flat().join(" "));
    this.status = status;
    this.revoked = body.code === "revoked";
    this.signedOut = !this.revoked && (status === 401 || status === 403);
  }
}

export class Api {
  /** `read` gives a reply the shape of a task's. */
  constructor({ next, csrf }, read, onRetry) {
    this.nextUrl = new URL(next, location.href);
    this.csrf = csrf;
    this.read = read;
    this.onRetry = onRetry;
  }

  next() {
    return this.#send(this.nextUrl, {});
  }

  task(id) {
    return this.#send(new URL(`../${id}/`, this.nextUrl), {});
  }

  /** One quiet try for a task, or without an id for the next one. Gives the reply, a Refusal or null. */
  async peek(id = "next") {
    try {
      const reply = await fetch(new URL(`../${id}/`, this.nextUrl), { signal: AbortSignal.timeout(TIMEOUT_MS) });
      const body = await reply.json();
      return reply.ok ? this.read(body) : new Refusal(reply.status, body);
    } catch {
      return null;
    }
  }

  put(id, route, body) {
    // Signing in again in another tab replaces the token, and the cookie has the new one.
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? this.csrf;
    return this.#send(new URL(`../${id}/${route}/`, this.nextUrl), {
      method: "PUT",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: JSON.stringify(body),
    });
  }

  async #send(url, options) {
    for (let pause = 500; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        const reply = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
        if (reply.ok) return this.read(await reply.json());
        if (reply.status < 500 && ![408, 429].includes(reply.status)) {
          const body = await reply.json().catch(() => ({ detail: reply.statusText }));
          throw new Refusal(reply.status, body);
        }
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      this.onRetry();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}
