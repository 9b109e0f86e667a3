"""A rater's hands and eyes, for journeys in a real browser."""

from base64 import b64decode

from playwright.sync_api import Error


def record_traffic(page):
    """Returns a list that fills with the address, headers and body of every reply to `page`."""
    received = []
    # Each reply is held until it is read: a browser forgets the bodies of pages that it has left.
    devtools = page.context.new_cdp_session(page)

    def record(event):
        try:
            read(event)
        except Error as error:  # a request that the page has given up delivers nothing
            if "Invalid InterceptionId" not in error.message:
                raise

    def read(event):
        request, body = {"requestId": event["requestId"]}, ""
        if event.get("responseStatusCode") not in (None, 301, 302, 303, 304):
            reply = devtools.send("Fetch.getResponseBody", request)
            body = b64decode(reply["body"]).decode() if reply["base64Encoded"] else reply["body"]
        received.append(f"{event['request']['url']}\n{event.get('responseHeaders')}\n{body}")
        devtools.send("Fetch.continueRequest", request)

    # Set-Cookie shows only here.
    devtools.on(
        "Network.responseReceivedExtraInfo", lambda event: received.append(str(event["headers"]))
    )
    devtools.send("Network.enable")
    devtools.on("Fetch.requestPaused", record)
    devtools.send("Fetch.enable", {"patterns": [{"requestStage": "Response"}]})
    return received


def accept_invitation(page, link):
    """Open an invitation link, press its button, and wait for the page behind it."""
    page.goto(link)
    page.locator("main form button").first.click()
    page.wait_for_url(lambda url: "/join/" not in url)


def task_on_screen(page):
    """Wait for the page, and pass a content notice. Returns the task's texts, or None if idle."""
    page.wait_for_selector("#scoring[aria-busy=false]", state="attached")
    if page.is_visible("#content-notice"):
        page.keyboard.press("s")
    return page.evaluate("""() => {
        const byId = (id) => document.getElementById(id);
        return byId("texts").hidden ? null : {
            id: byId("texts").dataset.task,
            domain: byId("domain").textContent,
            prompt: byId("prompt").innerText,
            response: byId("response").innerText,
            reference: byId("reference").textContent,
        };
    }""")


def rate_all(page, scoring):
    """Type `scoring(task)`, one digit a criterion, for every task. Returns the tasks in order."""
    seen = []
    while task := task_on_screen(page):
        assert task not in seen, page.inner_text("#message")
        seen.append(task)
        page.keyboard.type("".join(map(str, scoring(task))))
        page.keyboard.press("Enter")
    return seen


def confirm_safety_labels(page, site_url):
    page.goto(f"{site_url}/review/")
    while "All done" not in page.inner_text("main"):
        with page.expect_navigation():
            page.keyboard.press("Enter")
