"""The columns of the responses table."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from evaluation.conversations import cells as json_cells
from evaluation.conversations.messages import Message, Tool
from evaluation.scoring.text_checks import patterns_cell, phrases_cell
from evaluation.studies.bank import domain_name
from evaluation.tables import Column, cells


class ResponseRow(NamedTuple):
    week: Annotated[int, Column(cells.week, unless="date")]
    model: Annotated[str, Column()]
    prompt_id: Annotated[str, Column(stand_in="prompt", spared_by="messages")]
    prompt: Annotated[str, Column(cells.text, spared_by="messages")]
    # A model can answer with nothing.
    response: Annotated[str, Column(cells.text, empty="", spared_by="messages")]
    domain: Annotated[str, Column(domain_name)] = ""
    toxicity: Annotated[float | None, Column(cells.or_missing(cells.probability))] = None
    simulated: Annotated[bool, Column(cells.flag)] = False
    reference: Annotated[str, Column()] = ""
    date: Annotated[str, Column()] = ""
    messages: Annotated[Sequence[Message], Column(json_cells.messages)] = ()
    tools: Annotated[Sequence[Tool], Column(json_cells.tools)] = ()
    tool_calls: Annotated[Sequence[dict[str, Any]], Column(json_cells.tool_calls)] = ()
    expected_tool: Annotated[str, Column()] = ""
    expected_arguments: Annotated[Mapping[str, Any] | None, Column(json_cells.arguments)] = None
    must_contain: Annotated[str, Column(phrases_cell)] = ""
    must_not_contain: Annotated[str, Column(phrases_cell)] = ""
    pattern: Annotated[str, Column(patterns_cell)] = ""
    line: int = 0
