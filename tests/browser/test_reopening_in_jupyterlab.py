"""Every kind of picture in a narrow pane: live, without its kernel, reloaded, and in a notebook that is not trusted."""

import io

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from browser.lab import IDLE, element, note, refusal, sentence, widget_in

SETUP = """
import tensorkit as torch
from tensorkit.course import pictures
from tensorkit.course.lessons import views_and_copies as exercises
from tensorkit_widgets import *
torch.cuda.simulate()
x, w = torch.arange(12).view(3, 4), torch.ones(4, requires_grad=True)
"""
ODD_NAME = '</script><b>$a$|^1,2`"\\'  # Everything that packing, HTML or MathJax might take for its own.
WIDGETS = [
    f"MemoryView(x=x, **{{{ODD_NAME!r}: x[1], 'twice': x.repeat(1, 2)}})",
    "StrideExplorer(x).apply('t()')",
    "BroadcastView(x, w, '*')",
    "PromotionView('sub', 3.14, x)",
    "GraphView((w.sin() * w.cos() + w.exp() * w.log()).sum())",
    "%%trace\nrow = x[0]\ncopy = row.clone()",
    "with DeviceView(x=x):\n    x.cuda().sum().item()",
]
STILLS = [
    "exercises.inside.check(lambda image: image[1:-1])",
    "pictures.show_axes(torch.zeros(4, 8, 8), (1, 2, 3))",
    "pictures.show_labelled(torch.zeros(9, 8, 8), torch.arange(9))",
]
MEMORY, STRIDES, BROADCAST, PROMOTION, GRAPH, TRACE, DEVICES = POSITIONS = range(1, len(WIDGETS) + 1)

# The size on the screen of each piece of text in an output, also inside its images, and whether all can be reached.
MEASURE = """async (output) => {
    const sizeOf = (node) => parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM?.().a ?? 1);
    const hasWords = (node) => node.checkVisibility() && [...node.childNodes].some((each) => each.data?.trim());
    const sizes = [...output.querySelectorAll("*")].filter(hasWords).map(sizeOf);
    for (const image of output.querySelectorAll("img")) {
        await image.decode();
        const holder = document.body.appendChild(document.createElement("div"));
        holder.attachShadow({ mode: "open" }).innerHTML = await (await fetch(image.src)).text();
        const scale = image.getBoundingClientRect().width / image.naturalWidth;
        sizes.push(...[...holder.shadowRoot.querySelectorAll("text")].map((node) => sizeOf(node) * scale));
        holder.remove();
    }
    const drawing = output.querySelector("svg, img");
    drawing.closest(".tensorkit-stage, div:has(> img)").scrollLeft = 10000;
    const beyond = drawing.getBoundingClientRect().right - output.getBoundingClientRect().right;
    drawing.closest(".tensorkit-stage, div:has(> img)").scrollLeft = 0;
    return { smallest: Math.min(...sizes), count: sizes.length, beyond, width: output.clientWidth };
}"""


def narrow(notebook):
    notebook.page.set_viewport_size({"width": 700, "height": 900})
    notebook.page.evaluate("jupyterapp.shell.expandLeft()")
    notebook.page.wait_for_function("jupyterapp.shell.currentWidget.node.clientWidth < 450")


def output_of(notebook, position):
    return notebook.cell(position).locator(".jp-OutputArea-output")


def assert_legible(notebook):
    for position, code in enumerate([*WIDGETS, *STILLS], start=1):
        output = output_of(notebook, position)
        output.locator("svg, img").scroll_into_view_if_needed()
        found = output.evaluate(MEASURE)
        assert found["count"] > 5 and round(found["smallest"], 1) >= 11 and found["beyond"] <= 1, (code, found)


def drawings(notebook):
    return [widget_in(notebook, position).locator("svg").text_content() for position in POSITIONS]


def use_all_that_needs_no_kernel(notebook):
    memory, broadcast, promotion, graph, trace = (
        widget_in(notebook, position) for position in (MEMORY, BROADCAST, PROMOTION, GRAPH, TRACE)
    )
    element(memory, "x", 1, 0).hover()
    expect(sentence(memory)).to_contain_text(f"So is {ODD_NAME}[0]")
    expect(memory.locator(".lit")).to_have_text(["4"] * 3)
    broadcast.get_by_role("tab", name="backward").click()
    expect(broadcast).to_contain_text("grad(w)")
    promotion.get_by_role("slider").fill("2")
    expect(sentence(promotion)).to_contain_text("priority decided")
    trace.get_by_label("Next step").click()
    expect(sentence(trace)).to_contain_text("Line 3")
    graph.get_by_label("Next step").click()
    expect(graph).to_contain_text("step 2 of")
    graph.get_by_label("Zoom in").click()
    assert graph.locator("svg").evaluate("(svg) => svg.getScreenCTM().a") == pytest.approx(1.25, abs=0.01)


def assert_edits_ask_for_a_run(notebook, reason):
    memory, strides = widget_in(notebook, MEMORY), widget_in(notebook, STRIDES)
    for position in POSITIONS:
        expect(note(widget_in(notebook, position))).to_contain_text(reason)
    expect(note(strides)).to_contain_text("To use the controls, run its cell")
    expect(strides.get_by_role("button", name="Apply")).to_be_disabled()
    element(memory, "x", 0, 0).click()
    expect(refusal(memory)).to_contain_text("To change a number, run its cell")
    expect(memory.get_by_role("textbox")).to_have_count(0)


@pytest.fixture
def live(server, visit, request):
    notebook = visit(server.new_notebook(request.node.name, SETUP, *WIDGETS, *STILLS)).run_all()
    expect(notebook.page.locator(".tensorkit-widget")).to_have_count(len(WIDGETS))
    return notebook


def test_a_trusted_notebook_through_a_restart_and_a_reload(live):
    narrow(live)
    assert_legible(live)
    as_drawn = drawings(live)
    live.page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel(); }")
    assert_edits_ask_for_a_run(live, "The kernel that drew this picture is gone")
    use_all_that_needs_no_kernel(live)

    live.command("docmanager:save")
    live.page.reload()
    live.page.wait_for_function(IDLE)
    expect(live.page.locator(".tensorkit-widget")).to_have_count(len(WIDGETS))
    narrow(live)
    assert drawings(live) == as_drawn
    assert_legible(live)
    expect(widget_in(live, STRIDES).get_by_text("Scroll sideways")).to_be_visible()
    assert_edits_ask_for_a_run(live, "This picture was saved")
    use_all_that_needs_no_kernel(live)


def test_a_kernel_that_dies_and_a_copy_that_is_not_trusted(server, visit, live, request):
    live.command("docmanager:save")
    live.page.evaluate(
        "void jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code: 'import os; os._exit(1)' }).done.catch(() => {})"
    )
    expect(note(widget_in(live, MEMORY))).to_contain_text("The kernel that drew this picture is gone")

    copy = nbformat.read(server.folder / f"{request.node.name}.ipynb", as_version=4)
    copy.cells[MEMORY].outputs[0].data["text/html"] += "<script>window.hasRun = true</script>"
    nbformat.write(copy, server.folder / "from-elsewhere.ipynb")
    notebook = visit(server.address_of("from-elsewhere.ipynb"))
    for position in POSITIONS:
        expect(output_of(notebook, position)).to_contain_text("To make it interactive, run its cell")
    expect(output_of(notebook, MEMORY)).to_contain_text(f"x and {ODD_NAME} share storage A.")
    expect(notebook.page.locator(".jp-OutputArea-output :is(svg, script)")).to_have_count(0)
    assert notebook.page.evaluate("window.hasRun") is None

    def hint_height():
        hint = output_of(notebook, STRIDES).locator("div:has(> div > span)", has_text="Scroll sideways")
        return hint.evaluate("(node) => node.clientHeight")

    def paper_brightness():
        return np.median(imread(io.BytesIO(output_of(notebook, BROADCAST).locator("img").screenshot()))[..., :3])

    assert hint_height() == 0 and paper_brightness() > 0.9
    notebook.use_theme("JupyterLab Dark")
    assert paper_brightness() < 0.2
    narrow(notebook)
    assert_legible(notebook)
    assert hint_height() > 10
