"""The review's pages: plain forms, so that the next item shows only once a label is stored."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from ratings.access import rater_required
from ratings.blinding import blind_response
from ratings.models import Meeting, ReviewItem
from ratings.review.forms import LabelForm
from ratings.review.items import (
    DisagreementError,
    Queue,
    ReviewEndedError,
    may_review,
    open_progress,
)
from ratings.review.labels import Label, in_force

_NOTICE_READ = "review_notice_read"


@require_http_methods(["GET", "HEAD", "POST"])
@rater_required
def review(request: HttpRequest, item_id: UUID | None = None) -> HttpResponse:
    rater = request.rater  # type: ignore[attr-defined]
    if not may_review(rater):
        context = {"simulated": rater.study.simulated}
        return render(request, "ratings/review/not_cleared.html", context, status=403)
    return serve(request, Queue(rater.study, rater), reverse("ratings:review"), item_id)


def serve(request: HttpRequest, queue: Queue, home: str, item_id: UUID | None) -> HttpResponse:
    """The content notice at `home`, or the item below it. The caller has checked the role."""
    if item_id is None and request.method == "POST":
        request.session[_NOTICE_READ] = True
        return _go_on(queue, home)
    if item_id is None:
        return render(request, "ratings/review/start.html", _frame(queue, home))
    try:
        return _item_page(request, queue, home, queue.item(item_id))
    except ReviewItem.DoesNotExist:
        raise Http404 from None
    except ReviewEndedError:
        return render(request, "ratings/review/ended.html", _frame(queue, home), status=409)


def _item_page(request: HttpRequest, queue: Queue, home: str, item: ReviewItem) -> HttpResponse:
    stored = item.response.safety_label
    automatic, own = Label(stored.category, stored.unsafe), queue.own_label(item)
    chosen, problems, status = own or automatic, [], 200
    # Another's label shows only to a reviewer who has judged for themselves.
    others = queue.others_label(item) if own else None
    if request.method == "POST":
        form = LabelForm(request.POST, automatic)
        problems = [message for messages in form.errors.values() for message in messages]
        chosen, status = form.label(chosen), 400
        if not problems:
            try:
                queue.save(item, chosen, form.cleaned_data["seen"])
                return _go_on(queue, home)
            except DisagreementError:
                others, status = queue.others_label(item), 409
    elif not request.session.get(_NOTICE_READ):
        return redirect(home)
    context = {
        **_frame(queue, home, item),
        "shown": blind_response(item.response, queue.study),
        "automatic": automatic,
        "yours": chosen,
        "others": others,
        # Theirs first, so that one Enter too many replaces nothing.
        "chosen": in_force(automatic, others or chosen),
        "revising": own is not None,
        "problems": problems,
    }
    return render(request, "ratings/review/item.html", context, status=status)


def _go_on(queue: Queue, home: str) -> HttpResponse:
    following = queue.take_next()
    return redirect(f"{home}{following}/" if following else home)


def _frame(queue: Queue, home: str, item: ReviewItem | None = None) -> dict[str, object]:
    """Plain values alone: the templates get no study, wave or response to reach into."""
    earlier = queue.before(item)
    meetings = Meeting.objects.filter(wave__study=queue.study).order_by("pk")
    return {
        "home": home,
        "back": f"{home}{earlier}/" if earlier else None,
        "meeting_id": meetings.values_list("public_id", flat=True).last(),
        "progress": open_progress(queue.study),
        "simulated": queue.study.simulated,
    }
