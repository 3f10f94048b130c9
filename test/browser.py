"""Headless Chromium on a local file. Tests skip without it."""

import json
import os
import re
import shutil
import subprocess
from html import escape, unescape

import pytest

_OFFLINE = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


def _program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def chromium(page, *options):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={page.parent / 'chromium'}"
    command = [_program("chromium"), *_OFFLINE, *as_root, profile, *options, page.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout


def printed_pages(page):
    """The text of each sheet of A4."""
    a4, pdf = page.with_name("a4.html"), page.with_suffix(".pdf")
    a4.write_text(page.read_text("utf-8") + "<style>@page { size: A4 }</style>", "utf-8")
    chromium(a4, f"--print-to-pdf={pdf}", "--no-pdf-header-footer")
    text = subprocess.check_output([_program("pdftotext"), "-layout", pdf, "-"], text=True)
    return text.split("\f")[:-1]


def measured(page, width, expression):
    """A JavaScript expression of `page`, the document, in a window of this width."""
    frame = page.with_name("frame.html")
    script = f"const page = this.contentDocument; document.title = JSON.stringify({expression})"
    content = escape(page.read_text("utf-8"))
    frame.write_text(
        f'<meta charset="utf-8"><iframe width="{width}" srcdoc="{content}" onload="{script}">',
        "utf-8",
    )
    dom = chromium(frame, "--dump-dom", "--hide-scrollbars")
    return json.loads(unescape(re.search("<title>(.*?)</title>", dom)[1]))
