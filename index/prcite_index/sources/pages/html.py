"""A saved HTML page becomes a record.

Class names change with every layout, and the page's words don't. So only the bodies of comments are taken from the
markup; the rest is laid out as text and read like a text scrape.
"""

import re
from typing import Any

import lxml.etree
import lxml.html
from inscriptis.html_engine import Inscriptis  # type: ignore[import-untyped, unused-ignore]
from msgspec.structs import replace

from prcite_index.errors import Unreadable
from prcite_index.model.record import Fact, PullRequest
from prcite_index.model.text import squash
from prcite_index.sources.pages.embedded import embedded_issue, embedded_pull
from prcite_index.sources.pages.issue_header import ISSUE_TITLE
from prcite_index.sources.pages.marks import BODY
from prcite_index.sources.pages.markup import Page
from prcite_index.sources.pages.text import read_page
from prcite_index.sources.pages.timeline import ANCHOR, Body
from prcite_index.sources.payload import HTML_DEPTH_LIMIT

_PLACEHOLDER = "\ue000"  # lxml refuses control characters such as BODY


def _classed(*names: str) -> str:
    return " or ".join(f'contains(concat(" ", normalize-space(@class), " "), " {name} ")' for name in names)


_SIDEBAR = f'//*[@id="partial-discussion-sidebar" or {_classed("discussion-sidebar")}]'
_BODIES = (
    f"//*[{_classed('comment-body', 'markdown-body')}][not(ancestor::*[{_classed('comment-body', 'markdown-body')}])]"
)
_ONE_LINE = (
    f"//*[{_classed('js-issue-title')} or self::bdi[ancestor::h1] or self::code or self::pre or self::del or self::ins]"
)
_EDITORS = _classed(
    "js-preview-body", "preview-content", "js-comment-update", "js-new-comment-form", "js-inline-comment-form"
)
_WIDGETS = _classed(
    "blob-wrapper", "diff-table", "dropdown-menu", "select-menu-modal", "comment-reactions", "merge-status-list"
)
_UNSEEN_TAGS = (
    "head", "script", "style", "svg", "template", "textarea", "select", "details-menu", "details-dialog", "tool-tip",
    "footer",
)  # fmt: skip
_EMBEDDED_FIELDS = (
    "title", "author", "state", "landed", "merge_commit", "merged_by", "created_at", "merged_at", "closed_at",
    "base_branch", "head_branch", "head_commit", "commit_count",
)  # fmt: skip


def read_html(markup: str, source: str, url: str | None = None) -> PullRequest:
    document = _parse(markup)
    window_title = squash(document.findtext(".//title") or "")
    scripts = document.xpath('//script[@data-target="react-app.embeddedData"]/text()')
    # After a click inside the page, its JSON is still that of the first one shown.
    issue, titled = embedded_issue(scripts, source), ISSUE_TITLE.match(window_title)
    if issue and (
        not window_title or (titled and (titled["repo"], int(titled["number"])) == (issue.repo, issue.number))
    ):
        return issue
    embedded = embedded_pull(scripts, source)
    stated = [link for link in document.xpath('//meta[@property="og:url"]/@content') if link.startswith("http")]
    labels = document.xpath(f"{_SIDEBAR}//a[{_classed('IssueLabel', 'sidebar-labels-style', 'label')}]")
    names = dict.fromkeys(filter(None, (squash(label.text_content()) for label in labels)))
    # Emptied, since lxml takes quadratic time both to drop many siblings and to unite XPath results.
    for query in (_SIDEBAR, f"//*[{_EDITORS} or {_WIDGETS}]"):
        for element in document.xpath(query):
            element.clear(keep_tail=True)
    for element in list(document.iter(*_UNSEEN_TAGS)):
        element.clear(keep_tail=True)
    bodies = [_lift_body(element, position) for position, element in enumerate(document.xpath(_BODIES))]
    for element in document.xpath("//*[@datetime]"):
        _set_text(element, element.get("datetime"))
    for element in document.xpath(_ONE_LINE):
        if _PLACEHOLDER not in element.text_content():
            _set_text(element, squash(element.text_content()))
    lines = (
        re.sub(f"^{_PLACEHOLDER}(?=[0-9]+$)", BODY, piece.strip()) for piece in document.itertext() if piece.strip()
    )
    pull = read_page(Page("\n".join(lines), source), url or next(iter(stated), None), window_title, bodies)
    pull = replace(pull, labels=tuple(Fact(name, source) for name in names) or pull.labels)
    if embedded and not pull.is_issue and embedded.number == pull.number:
        return replace(pull, **{name: getattr(embedded, name) for name in _EMBEDDED_FIELDS if getattr(embedded, name)})
    return pull


def _parse(markup: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
    try:
        document = lxml.html.document_fromstring(
            re.sub(f"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff{_PLACEHOLDER}]", "", markup).encode(), parser
        )
    except lxml.etree.LxmlError as error:
        raise Unreadable(f"not readable as HTML: {error}") from error
    if any("Excessive depth" in error.message for error in parser.error_log):
        raise Unreadable(f"the HTML is nested deeper than the limit of {HTML_DEPTH_LIMIT}")
    return document


def _lift_body(element: Any, position: int) -> Body:
    anchor = next(
        (parent.get("id") for parent in element.iterancestors() if ANCHOR.fullmatch(parent.get("id", ""))), None
    )
    tail, element.tail = element.tail, None
    text = _as_text(element)
    _set_text(element, f"{_PLACEHOLDER}{position}")
    element.tail = tail
    return Body(text, anchor)


def _as_text(element: Any) -> str:
    """Keep the Markdown signs that tell the author's statements from headings, code and quoted replies."""
    for quoted in element.xpath(".//blockquote[not(ancestor::blockquote)]"):
        _set_text(quoted, f"> {squash(quoted.text_content())}")
    for heading in list(element.iterdescendants("h1", "h2", "h3", "h4")):
        _set_text(heading, f"## {squash(heading.text_content())}")
    for code in element.xpath(".//pre"):
        _set_text(code, f"```\n{code.text_content().rstrip()}\n```")
    element.tag = "div"
    return re.sub(r"^ {1,8}(?=\S)", "", Inscriptis(element).get_text(), flags=re.M).strip()


def _set_text(element: Any, text: str) -> None:
    del element[:]
    element.text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)
