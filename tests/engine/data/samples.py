"""Model-written rows, and the ways of saving and reading them that the data tests share."""

import csv
import io
import json
import random
import zipfile
from xml.sax.saxutils import escape

from textclf.data import ReadOptions, Source, load, stream_rows

ROWS = [
    ["I was charged twice for the March invoice", "billing"],
    ["The parcel never reached our office", "delivery"],
    ["My password reset link has expired", "login"],
    ["Please refund the fee, it was not agreed", "billing"],
    ["Tracking has shown the same depot all week", "delivery"],
    ["The code by text message does not arrive", "login"],
    ["Why did the café plan go up by €4 a month", "billing"],
    ["The box came crushed and two days late", "delivery"],
    ["It says my account is locked after one try", "login"],
    ["Send me a receipt with our tax number on it", "billing"],
    ["Can the courier leave it with a neighbour", "delivery"],
    ["Single sign-on loops back to the start page", "login"],
]
TEXTS = [text for text, _ in ROWS]
LABELS = [label for _, label in ROWS]
CLASSES = ("billing", "delivery", "login")
HEADER = ["text", "label"]
TAGS = [sorted({label, CLASSES[at // 4]}) for at, label in enumerate(LABELS)]
WORDS = sorted({word for text in TEXTS for word in text.replace(",", "").split()})


def many_rows(count, seed=0, classes=CLASSES, weights=None):
    rng = random.Random(seed)
    return [
        [" ".join(rng.choices(WORDS, k=rng.randint(5, 12))), rng.choices(classes, weights)[0]]
        for _ in range(count)
    ]


def delimited(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def records(rows=ROWS, header=HEADER):
    return [dict(zip(header, row, strict=True)) for row in rows]


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def workbook(**sheets):
    """The smallest xlsx that holds these rows."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'

    def cell(value, place):
        if not isinstance(value, str):
            return f'<c r="{place}"><v>{value}</v></c>'
        text = f'<t xml:space="preserve">{escape(value)}</t>'
        return f'<c r="{place}" t="inlineStr"><is>{text}</is></c>' if value else ""

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        listed = linked = ""
        for at, (name, rows) in enumerate(sheets.items(), 1):
            listed += f'<sheet name="{name}" sheetId="{at}" r:id="s{at}"/>'
            linked += f'<Relationship Id="s{at}" Type="{links}/worksheet" Target="worksheets/{at}.xml"/>'
            body = "".join(
                f'<row r="{n}">{"".join(cell(v, f"{chr(65 + c)}{n}") for c, v in enumerate(row))}</row>'
                for n, row in enumerate(rows, 1)
            )
            sheet = f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData></worksheet>'
            archive.writestr(f"xl/worksheets/{at}.xml", sheet)
        book = f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>{listed}</sheets></workbook>'
        root = f'<Relationship Id="w" Type="{links}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("xl/workbook.xml", book)
        archive.writestr("xl/_rels/workbook.xml.rels", package.format(linked))
        archive.writestr("_rels/.rels", package.format(root))
    return buffer.getvalue()


def source(*paths, validation=(), test=(), **options):
    data, validation, test = (tuple(map(str, given)) for given in (paths, validation, test))
    return Source(data=data, validation=validation, test=test, options=ReadOptions(**options))


def read(*paths, like=None, **options):
    return load(source(*paths, **options), like=like)


def streamed(*paths, like=None, **options):
    return [text for batch in stream_rows(source(*paths, **options), like=like) for text in batch.texts]


def pairs(dataset):
    return [[text, dataset.label_of(row)] for row, text in enumerate(dataset.texts.to_pylist())]


def says(result, *words):
    return any(all(word in notice for word in words) for notice in result.notices)
