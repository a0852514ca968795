"""A widget's saved page in Chromium. It needs no server and no kernel, so a test of behavior is quick."""


class SavedPages:
    """One tab that shows one page after another, since a new tab costs more than most tests."""

    def __init__(self, browser, folder):
        self.folder, self.count, self.problems = folder, 0, []
        self.page = browser.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        self.page.on("request", self._note_request)

    def _note_request(self, request):
        if not request.is_navigation_request() and not request.url.startswith(("data:", "blob:")):
            self.problems.append(f"The page asked for {request.url}")

    def open(self, view, *, width=700, height=900, dark=False):
        """The widget on its saved page, as a Playwright locator. Its `page` has the keyboard and the mouse."""
        self.count += 1
        path = self.folder / f"page{self.count}.html"
        view.save(path)
        self.page.mouse.move(0, 0)  # Or it would point at whatever the new page has there.
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        self.page.goto(path.as_uri())
        assert self.problems == []
        return self.page.locator(".tensorkit-widget")

    def take_problems(self):
        problems, self.problems = self.problems, []
        return problems
