"""The notes in the XML releases of i2b2 and n2c2.

Several are not well-formed, so the text elements are cut out and not parsed.
"""

import html
import re

from bench.records import Document

_OPENING = re.compile(r"<text>", re.IGNORECASE)
_CLOSING = re.compile(r"</text>", re.IGNORECASE)
_PHI_TAG = re.compile(r"</?PHI\b[^<>]*>")
_ONE_OF_A_PATIENTS = re.compile(r"(\d+)-\d+\.xml")


def notes_in(xml: str, file_name: str) -> list[Document]:
    series = _ONE_OF_A_PATIENTS.fullmatch(file_name)
    patient = f"i2b2 {series[1]}" if series else None
    elements = (_CLOSING.split(rest, maxsplit=1)[0].strip() for rest in _OPENING.split(xml)[1:])
    return [Document(file_name, _text_of(element), patient=patient) for element in elements]


def _text_of(element: str) -> str:
    if element.startswith("<![CDATA["):
        return element.replace("<![CDATA[", "").replace("]]>", "")
    return html.unescape(_PHI_TAG.sub("", element))
