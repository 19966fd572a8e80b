"""Someone who reads a report in a browser, and minds any error and any request to the network."""

import csv
import subprocess
from urllib.parse import urlencode

import xrm

PATIENCE_MS = 60_000  # only a failing test waits this long; a loaded machine takes many seconds to open a page

_GO_TO_ADDRESS = """address => new Promise(done => {
  if (location.hash === address) return done();
  addEventListener("hashchange", () => done(), { once: true });
  location.hash = address;
})"""
# A side's labels are separate elements, so the text has the separators that a screen reader is given.
_ROW_TEXTS = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.replace(/\\s+/g, ' ').trim()))"


class Reader:
    def __init__(self, page, folder):
        self.page = page
        self.folder = folder
        self.trouble = []
        self._opened = 0
        self._listeners = {"console": self._on_message, "pageerror": self._on_error, "request": self._on_request}

    def __enter__(self):
        self.page.set_default_timeout(PATIENCE_MS)
        for event, listener in self._listeners.items():
            self.page.on(event, listener)
        return self

    def __exit__(self, *_):
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        assert self.trouble == []

    def _on_message(self, message):
        if message.type == "error":
            self.trouble.append(message.text)

    def _on_error(self, error):
        self.trouble.append(error.stack)

    def _on_request(self, request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            self.trouble.append(request.url)

    def open(self, source, **options):
        """Write a report, and open it."""
        self._opened += 1
        path = self.folder / f"report-{self._opened}.html"
        xrm.report(source, path, **options)
        self.page.goto(path.as_uri())
        self.wait()
        return self.page

    def wait(self):
        self.page.wait_for_selector("body:not([aria-busy])")

    def go_to(self, parameters):
        """Follow a link to a view of the open report."""
        self.page.evaluate(_GO_TO_ADDRESS, "#" + urlencode(parameters))
        self.wait()

    def text(self, selector):
        return " ".join(self.page.text_content(selector).split())

    def rows(self):
        """Give the cells of each row on the table's page."""
        return self.page.locator("tr.row").evaluate_all(_ROW_TEXTS)

    def matches(self):
        return int(self.text(".matches b").split()[0].replace(",", ""))

    def export(self):
        """Export the selection, and give the file's path."""
        with self.page.expect_download() as started:
            self.page.get_by_text("Export CSV").dispatch_event("click")
        path = self.folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def command(self):
        """Give the arguments that a real shell makes of the command that the page shows."""
        script = "xrm() { printf '%s\\0' \"$@\"; }\n" + self.page.text_content(".command code")
        printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True, cwd=self.folder).stdout
        return printed.decode().split("\0")[:-1]


def csv_rows(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))
