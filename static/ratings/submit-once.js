// A second submit makes the browser drop the first reply, and the new session that came with it.

const PAUSE_MS = 3000; // after which a form can be sent again, in case the first try was lost
let sentAt = -Infinity;

addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < PAUSE_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
