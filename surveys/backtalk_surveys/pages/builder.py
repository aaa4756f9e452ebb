"""Building a form. Every change goes to its draft."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from backtalk.members.access import Right
from backtalk.models import Membership
from backtalk.pages import stale
from backtalk.pages.base import posted, refusals_shown, show, study_page
from backtalk.refusal import Refusal, quoted
from backtalk_surveys import questionnaires
from backtalk_surveys.forms import editing
from backtalk_surveys.forms.definition import Definition, Row, by_id
from backtalk_surveys.forms.editions import relabelling
from backtalk_surveys.forms.wording import condition_in_words, kind_in_words
from backtalk_surveys.models import Form
from backtalk_surveys.pages.builder_forms import (
    ConditionForm,
    DetailsForm,
    ItemForm,
    Lines,
    ScaleForm,
    SectionForm,
)
from backtalk_surveys.question_types.base import TYPES, Condition, Item

Change = Callable[[Definition], Definition]
BUTTONS: dict[str, Callable[[Definition, str], Definition]] = {
    "up": lambda definition, key: editing.move_item(definition, key, -1),
    "down": lambda definition, key: editing.move_item(definition, key, 1),
    "remove": editing.remove_item,
}


def find_form(member: Membership, pk: int) -> Form:
    return get_object_or_404(member.study.forms.prefetch_related("versions"), pk=pk)


def _builder_url(form: Form) -> str:
    return reverse("build-form", args=[form.study.slug, form.pk])


def _shown(definition: Definition) -> dict[str, object]:
    """What the builder's page shows, by the names that a refusal gives it."""
    questions: dict[str, list[object]] = {}
    for item in definition.items.values():
        questions.setdefault(quoted(item.title), []).append(item.as_json())
    data = definition.model_dump(mode="json")
    return questions | {
        "the title and introduction": [definition.title, definition.intro, definition.citation],
        "the sections": [section | {"items": None} for section in data["sections"]],
        "the list of questions": [[item.key for item in one.items] for one in definition.sections],
        "the scales": data["scales"],
    }


@study_page(Right.DESIGN)
def build(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    form = find_form(member, pk)
    if request.method == "POST":
        with refusals_shown(request), transaction.atomic():
            questionnaires.lock(form)
            stale.check(request.POST, _shown(form.working))
            if "publish" in request.POST:
                messages.success(request, f"{questionnaires.publish(form)} is published.")
                return redirect(form)
            if "discard" in request.POST and (newest := form.newest):
                questionnaires.edit_draft(form, lambda _: newest.form_definition)
            if name := next((name for name in BUTTONS if name in request.POST), None):
                key = request.POST[name]
                questionnaires.edit_draft(form, lambda now: BUTTONS[name](now, key))
                return redirect(f"{_builder_url(form)}#item-{key}")
        return redirect(_builder_url(form))
    definition = form.working
    sections = [
        (
            own,
            section,
            condition_in_words(section.show_if, definition),
            [
                (item, kind_in_words(item), condition_in_words(item.show_if, definition))
                for item in section.items
            ],
        )
        for own, section in by_id(definition.sections).items()
    ]
    context = {"questionnaire": form, "definition": definition, "sections": sections, "types": TYPES}
    scales = [
        (own, scale, [definition.items[key] for key in scale.items])
        for own, scale in by_id(definition.scales).items()
    ]
    context |= {"scales": scales, "seen": stale.stamp(_shown(definition))}
    return show(request, member, "backtalk_surveys/builder.html", **context)


def _edit(
    request: HttpRequest,
    member: Membership,
    form: Form,
    title: str,
    fields: forms.Form,
    change: Change,
    condition: ConditionForm | None = None,
    **context: object,
) -> HttpResponse:
    if fields.is_valid() and (condition is None or condition.is_valid()):
        with refusals_shown(fields):
            questionnaires.edit_draft(form, change)
            return redirect(_builder_url(form))
    context |= {"form": fields, "condition": condition, "back": _builder_url(form)}
    return show(request, member, "backtalk_surveys/edit_part.html", title=title, **context)


def _gone(request: HttpRequest, form: Form, what: str) -> HttpResponse:
    messages.error(request, f"That {what} is no longer in the form, so nothing was changed.")
    return redirect(_builder_url(form))


@study_page(Right.DESIGN)
def details(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    form = find_form(member, pk)
    fields = DetailsForm(posted(request), initial=form.working.as_json())
    return _edit(
        request,
        member,
        form,
        "Title and introduction",
        fields,
        lambda now: editing.describe(now, **fields.cleaned_data),
    )


@study_page(Right.DESIGN)
def add_item(request: HttpRequest, member: Membership, pk: int, section: int) -> HttpResponse:
    form, chosen = find_form(member, pk), TYPES.get(request.GET.get("kind", ""))
    if chosen is None:
        raise Http404("There is no such kind of question.")
    fields = ItemForm(posted(request), chosen, chosen.starts)
    condition = ConditionForm(posted(request), form.working, Condition())

    def add(now: Definition) -> Definition:
        given: dict[str, Any] = fields.cleaned_data | {
            "kind": chosen.stored_as or chosen.key,
            "show_if": condition.condition,
        }
        taken, items = {*now.items, *questionnaires.items_ever(form.versions.all())}, []
        for text in given.pop("rows") if "rows" in given else [given["text"]]:
            taken.add(key := editing.key_for(text, taken))
            items.append(given | {"key": key, "text": text})
        return editing.add_items(now, section, items)

    return _edit(request, member, form, f"Add: {chosen.name.lower()}", fields, add, condition)


def _effect_on_answers(old: Item, new: Item, anew: bool) -> str:
    names = None if anew else relabelling(old, new)
    if names is None:
        return "It asks something else now, so its answers will be kept apart from the earlier ones."
    renamed = [f"{quoted(before)} as {quoted(after)}" for before, after in names.items() if before != after]
    return f"Earlier answers will count under the new names: {', '.join(renamed)}." if renamed else ""


@study_page(Right.DESIGN)
def edit_item(request: HttpRequest, member: Membership, pk: int, key: str) -> HttpResponse:
    form = find_form(member, pk)
    if not (item := form.working.items.get(key)):
        return _gone(request, form, "question")
    published = questionnaires.items_ever(form.versions.all())
    fields = ItemForm(posted(request), item.type, item.model_dump(), key in published)
    condition = ConditionForm(posted(request), form.working, item.show_if, key)

    def change(now: Definition) -> Definition:
        anew = fields.cleaned_data.pop("anew", False)
        changed = editing.change_item(now, key, fields.cleaned_data | {"show_if": condition.condition})
        if key not in published:
            return changed
        anew = anew or changed.items[key].measure != published[key].measure
        if effect := _effect_on_answers(published[key], changed.items[key], anew):
            messages.info(request, effect)
        if not anew:
            return changed
        return editing.change_item(changed, key, {"key": editing.key_for(key, {*now.items, *published})})

    return _edit(
        request,
        member,
        form,
        item.type.name,
        fields,
        change,
        condition,
        intro=f"Its column in exports is {key}.",
    )


def _whole(row: Row) -> dict[str, object]:
    return {f"this {type(row).__name__.lower()}": row.model_dump(mode="json", exclude={"id"})}


def _remove(request: HttpRequest, form: Form, part: str, own: int) -> HttpResponse:
    def change(now: Definition) -> Definition:
        if row := by_id(getattr(now, part)).get(own):
            stale.check(request.POST, _whole(row))
        return editing.remove_part(now, part, own)

    with refusals_shown(request):
        questionnaires.edit_draft(form, change)
        return redirect(_builder_url(form))
    return redirect(request.path)


@study_page(Right.DESIGN)
def edit_section(request: HttpRequest, member: Membership, pk: int, index: int | None = None) -> HttpResponse:
    form, section = find_form(member, pk), None
    if index is not None:
        if not (section := by_id(form.working.sections).get(index)):
            return _gone(request, form, "section")
        if "remove" in request.POST:
            return _remove(request, form, "sections", index)
    fields = SectionForm(posted(request), initial=section.as_json() if section else {})
    condition = ConditionForm(posted(request), form.working, section.show_if if section else Condition())

    def change(now: Definition) -> Definition:
        return editing.save_part(
            now, "sections", index, fields.cleaned_data | {"show_if": condition.condition}
        )

    intro, removal = "Each section is one screen on a phone.", section and stale.stamp(_whole(section))
    return _edit(request, member, form, "Section", fields, change, condition, intro=intro, removal=removal)


@study_page(Right.DESIGN)
def edit_scale(request: HttpRequest, member: Membership, pk: int, index: int | None = None) -> HttpResponse:
    form, scale = find_form(member, pk), None
    if index is not None:
        if not (scale := by_id(form.working.scales).get(index)):
            return _gone(request, form, "scale")
        if "remove" in request.POST:
            return _remove(request, form, "scales", index)
    fields = ScaleForm(posted(request), form.working, scale)

    def change(now: Definition) -> Definition:
        return editing.save_part(now, "scales", index, fields.cleaned_data)

    intro = "Reverse an item on which a high answer means less of what the scale measures."
    if scale and form.newest:
        intro += " Earlier responses keep their scores. To score them anew, add a scale with another name."
    removal = scale and stale.stamp(_whole(scale))
    return _edit(request, member, form, "Scale", fields, change, intro=intro, removal=removal)


@study_page(Right.DESIGN)
def paste_wording(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    form = find_form(member, pk)
    keys = list(form.working.items)
    fields = forms.Form(posted(request))
    fields.fields["wording"] = Lines(
        f"The wording of all {len(keys)} questions",
        12,
        initial=[item.text for item in form.working.items.values() if item.text],
        help_text=f"One on each line, in this order: {', '.join(keys)}.",
    )

    def change(now: Definition) -> Definition:
        stale.check(request.POST, _shown(now))
        if len(lines := fields.cleaned_data["wording"]) != len(keys):
            raise Refusal(f"That is {len(lines)} lines for {len(keys)} questions. Put each on one line.")
        return editing.reword(now, dict(zip(keys, lines, strict=True)))

    intro, seen = form.working.citation, stale.stamp(_shown(form.working))
    return _edit(request, member, form, "Paste the wording", fields, change, intro=intro, seen=seen)
